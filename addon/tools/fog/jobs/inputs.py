"""What one bake works from: its settings, and the scene as it is at each moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from bpy.types import Collection, Object

from ....core.arrays import Bools, Floats
from ....core.checks import LONGEST, choice, number, whole
from ....core.errors import FlatworkError
from ....core.fog.ground import Ground
from ....core.fog.obstacles import Obstacles
from ....core.fog.shadows import Eye
from ....core.fog.sight import Rules, Sight
from ....core.fog.texels import MAX_TEXELS, Spans, Texels
from ....core.fog.timeline import Eyes
from ....core.geometry import cross2, transform
from ....core.messages import Message
from ....host import animation
from ....host import mesh as meshes
from ....host.evaluated import Piece, Reader
from ....host.scene import ancestry, objects_in
from ..data import digests
from ..data.settings import FogSettings, fog_settings, obstacle_settings, viewer_settings
from .plane_frame import FLAT, PlaneFrame
from .surface import is_fog_surface
from .viewers import eye_of, is_viewer, scene_viewers

Value = TypeVar("Value")
NOTHING = Spans.none()
# On an object: a digest of the visibility keys that Flatwork wrote, so that any others count as the user's.
UNIT_TAG = "flatwork_fog_keys"


@dataclass(frozen=True)
class Overrides:
    """The arguments of `bake_fog`, not yet checked. One that is None comes from the plane's settings."""

    obstacles: Collection | Sequence[Object] | None = None
    viewers: Collection | Sequence[Object] | None = None
    resolution: int | None = None
    blur: float | None = None
    reveal: float | None = None
    weld: float | None = None
    sight: str | None = None
    ground: Object | None = None
    target_height: float | None = None
    team: int | None = None


class Inputs:
    def __init__(self, obj: Object, reader: Reader | None = None, **overrides: Any) -> None:
        given = Overrides(**overrides)
        self.obj = obj
        self.plane = PlaneFrame.of(obj)
        settings = fog_settings(obj)
        self.rules = _rules(self.plane, given, settings)
        self.blur = number("blur", _either(given.blur, settings.blur), 0, LONGEST)
        self.team = whole("team", _either(given.team, settings.team), 0)
        ground = _either(given.ground, settings.ground) if self.rules.sight == "HEIGHT" else None
        self.ground = None if ground is None else meshes.require_mesh(ground, "ground")

        self._viewers_are_given = given.viewers is not None
        self.viewers = objects_in("viewers", given.viewers) if self._viewers_are_given else scene_viewers()
        obstacles = _either(given.obstacles, settings.obstacles)
        listed = [] if obstacles is None else objects_in("obstacles", obstacles)
        self.obstacles = [own for own in listed if own not in (obj, self.ground) and not is_fog_surface(own)]
        self._body = _bodies(self.viewers, self.obstacles)

        # The scene as last read, and what has been worked out for it.
        self._reader = reader or Reader()
        self._pieces: list[Piece] = []
        self._terrain: list[Piece] = []
        self._ground: Ground | None = None
        self._surveyed: tuple[float, int] | None = None
        self._sights: dict[Object | None, Sight] = {}

    @property
    def is_empty(self) -> bool:
        """Whether, as last read, there is nothing to block sight."""
        return not self._pieces and not self._terrain

    def concealed(self) -> list[Object]:
        """The obstacles that Key Visibility hides from the players. They block sight all the same."""
        return [obj for obj in self.obstacles if UNIT_TAG in obj and animation.curves_on(obj, "hide_viewport")]

    def eyes(self) -> Eyes:
        """Each viewer as it now is, or None while it is off or on another team."""
        self.plane = self.plane.following(self.obj)
        return tuple(eye_of(viewer, self.plane) if self._is_on(viewer) else None for viewer in self.viewers)

    def _is_on(self, viewer: Object) -> bool:
        """An object that is passed in is a viewer whatever its team, and is off only if that is animated."""
        settings = viewer_settings(viewer)
        if self._viewers_are_given:
            return settings.enabled or not is_viewer(viewer)
        return settings.enabled and settings.team == self.team

    def read(self) -> None:
        """Take the obstacles as they now are. What was worked out for them is kept if they are the same."""
        # In 3D the plane is its own ground, if it is a terrain.
        ground = self.ground or (self.obj if self.rules.sight == "HEIGHT" else None)
        wanted = {*self.obstacles, *filter(None, [ground])}
        found = [piece.moved(self.plane.from_world) for piece in self._reader.read(wanted.__contains__, wanted)]
        passable = set(filter(_lets_sight_pass, {obj for piece in found for obj in (piece.owner, piece.source)}))
        terrain = [piece for piece in found if piece.owner == ground and (self.ground or self._is_uneven(piece))]
        pieces = [p for p in found if p.owner != ground and p.owner not in passable and p.source not in passable]
        if self.ground and not any(len(piece.shape.triangles) for piece in terrain):
            raise FlatworkError(Message("The ground '{}' has no faces, or is disabled in viewports.", self.ground.name))
        if not _same(terrain, self._terrain):
            self._ground = Ground(self.rules.texels, self._joined(terrain)) if terrain else None
        if not _same([*pieces, *terrain], [*self._pieces, *self._terrain]):
            self._sights = {}
            self._surveyed = None
        self._pieces = pieces
        self._terrain = terrain

    def _is_uneven(self, piece: Piece) -> bool:
        """Whether a piece is the plane's own mesh, and its top is not the plane. That of a slab is."""
        corners = transform(piece.matrix, piece.shape.vertices)[piece.shape.triangles]
        areas = cross2(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        level = (np.abs(corners[..., 2]) <= FLAT * max(self.plane.size)).all(axis=1)
        # Seen from above, a slab's faces cancel, and half of their area is its top.
        whole = np.abs(areas).sum()
        is_slab = abs(areas.sum()) <= FLAT * whole and np.abs(areas[level]).sum() >= (0.5 - FLAT) * whole
        return piece.instance < 0 and not level.all() and not is_slab

    def sight(self, viewer: Object | None = None) -> Sight:
        """The obstacles as last read, less the viewer's own."""
        key = viewer if viewer in self._body else None
        if key not in self._sights:
            self._sights[key] = Sight(self.rules, self._joined(self._blocking(viewer)), self._ground)
        return self._sights[key]

    def _blocking(self, viewer: Object | None) -> list[Piece]:
        body = self._body.get(viewer, ()) if viewer else ()
        return [piece for piece in self._pieces if piece.owner not in body]

    def sees(self, eyes: Eyes, points: Floats, point_of: dict[Object, int]) -> Bools:
        """Which of (N, 3) world points on the plane any viewer sees. An object never hides its own point."""
        points = transform(self.plane.from_world, points)
        seen = np.zeros(len(points), bool)
        for viewer, eye in zip(self.viewers, eyes):
            if eye:
                spared = np.array([point_of.get(piece.owner, -1) for piece in self._blocking(viewer)], np.int64)
                seen |= self.sight(viewer).sees(eye, points, spared)
        return seen & (self.rules.texels.at(points[:, :2]) >= 0)

    def _joined(self, pieces: list[Piece]) -> Obstacles:
        placed = [(transform(p.matrix, p.shape.vertices), p.shape.triangles, p.shape.loose_edges) for p in pieces]
        return Obstacles(placed, self.plane.rounding)

    def seen(self, eyes: Eyes) -> Iterator[Spans]:
        """What each viewer sees among the obstacles as last read."""
        sights = [eye and self.sight(viewer) for viewer, eye in zip(self.viewers, eyes)]
        asked: dict[Sight, list[Eye]] = {}
        for sight, eye in zip(sights, eyes):
            if sight and eye:
                asked.setdefault(sight, []).append(eye)
        # Eyes among the same obstacles are worked out together.
        answers = {sight: sight.seen(own) for sight, own in asked.items()}
        return (next(answers[sight]) if sight else NOTHING for sight in sights)

    def top(self) -> float:
        """The height of the tallest obstacle or hill."""
        return self._survey()[0]

    def _survey(self) -> tuple[float, int]:
        """The top and the digest of the obstacles and the ground as last read."""
        if self._surveyed is None:
            top, total = 0.0, 0
            for piece in (*self._pieces, *self._terrain):
                vertices = transform(piece.matrix, piece.shape.vertices)
                top = max(top, float(vertices[:, 2].max(initial=0)))
                total += digests.of_mesh(vertices, piece.shape.triangles, piece.shape.loose_edges, self.plane.size)
            self._surveyed = top, total
        return self._surveyed

    def digest(self, eyes: Eyes) -> int:
        """Changes with all that decides this moment's fog, as last read."""
        of_eyes = sum(digests.of_eye(eye, self.plane.size) for eye in eyes if eye)
        return digests.of_rules(self.rules, self.blur, self.plane.size) + of_eyes + self._survey()[1]

    def timing_digest(self) -> int:
        """Changes with the keys that move the scene, and the settings of an animated bake."""
        settings = fog_settings(self.obj)
        movers = {own for obj in (self.obj, *self.viewers, *self.obstacles) for own in ancestry(obj)}
        curves = [curve for obj in movers for group in animation.all_curves(obj) for curve in group]
        keys = [animation.key_values(curve) for curve in curves if not curve.data_path.startswith("hide_")]
        return digests.of_timing(keys, settings.fade, settings.travel_step, settings.turn_step)

    def no_viewer(self) -> FlatworkError:
        return FlatworkError(Message("There is no viewer on team {}. Add a viewer, or switch one on.", self.team))


def _either(given: Value | None, setting: Value) -> Value:
    return setting if given is None else given


def _rules(plane: PlaneFrame, given: Overrides, settings: FogSettings) -> Rules:
    return Rules(
        texels=Texels.over(
            plane.size, whole("resolution", _either(given.resolution, settings.resolution), 1, MAX_TEXELS)
        ),
        reveal=number("reveal", _either(given.reveal, settings.reveal), 0, LONGEST),
        weld=number("weld", _either(given.weld, settings.weld), 0, LONGEST),
        sight=choice("sight", _either(given.sight, settings.sight), ("LEVEL", "HEIGHT")),
        target_height=number("target_height", _either(given.target_height, settings.target_height)),
    )


def _bodies(viewers: list[Object], obstacles: list[Object]) -> dict[Object, set[Object]]:
    """The obstacles that are part of each viewer, and so do not block it."""
    chosen = set(viewers)
    bodies: dict[Object, set[Object]] = {}
    for obstacle in obstacles:
        for holder in chosen.intersection(ancestry(obstacle)):
            bodies.setdefault(holder, set()).add(obstacle)
    return bodies


def _lets_sight_pass(obj: Object) -> bool:
    """Blocks Sight is off on the object or on a parent, such as the Empty that a door hangs on."""
    holders = (own for own in ancestry(obj) if own.is_property_set("flatwork_obstacle"))
    return any(not obstacle_settings(own).blocks_sight for own in holders)


def _same(a: list[Piece], b: list[Piece]) -> bool:
    return len(a) == len(b) and all(
        p.shape is q.shape and p.owner == q.owner and p.matrix.tobytes() == q.matrix.tobytes() for p, q in zip(a, b)
    )
