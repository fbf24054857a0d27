"""What one bake works from: its settings, and the scene as it is at each moment."""

import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Array, Bools, Floats
from ...core.checks import choice, number, whole
from ...core.errors import FlatworkError
from ...core.fog.ground import Ground
from ...core.fog.obstacles import Obstacles
from ...core.fog.shadows import Eye
from ...core.fog.sight import Rules, Sight
from ...core.fog.texels import MAX_TEXELS, Spans, Texels
from ...core.fog.timeline import Eyes
from ...core.geometry import cross2, transform
from ...host import animation
from ...host import mesh as meshes
from ...host.evaluated import Piece, Reader
from ...host.scene import ancestry, objects_in
from .plane import FLAT, Plane
from .surface import is_fog_surface
from .viewers import eye_of, is_viewer, scene_viewers

NOTHING = Spans.none()
# On an object: a digest of the visibility keys that Flatwork wrote, so that any others count as the user's.
UNIT_TAG = "flatwork_fog_keys"


class Setup:
    def __init__(self, obj: Any, reader: Reader | None = None, **given: Any) -> None:
        """`given` holds the arguments of `bake_fog`. One that is None comes from the plane."""
        self.obj = obj
        self.plane = Plane.of(obj)

        def setting(name: str) -> Any:
            return getattr(obj.flatwork_fog, name) if given.get(name) is None else given[name]

        texels = Texels.over(self.plane.size, whole("resolution", setting("resolution"), 1, MAX_TEXELS))
        self.blur, reveal, weld = (number(name, setting(name), 0, 1e15) for name in ("blur", "reveal", "weld"))
        sight = choice("sight", setting("sight"), ("LEVEL", "HEIGHT"))
        self.rules = Rules(texels, sight, reveal, weld, number("target_height", setting("target_height")))
        self.team = whole("team", setting("team"), 0)
        ground = setting("ground") if sight == "HEIGHT" else None
        self.ground = None if ground is None else meshes.require_mesh(ground, "ground")

        self._listed = given.get("viewers") is not None
        self.viewers: list[Any] = objects_in("viewers", given["viewers"]) if self._listed else scene_viewers()
        listed = [] if setting("obstacles") is None else objects_in("obstacles", setting("obstacles"))
        self.obstacles = [o for o in listed if o not in (obj, self.ground) and not is_fog_surface(o)]
        # What is part of a viewer does not block that viewer.
        chosen = set(self.viewers)
        self._body: dict[Object, set[Object]] = {}
        for obstacle in self.obstacles:
            for holder in (o for o in ancestry(obstacle) if o in chosen):
                self._body.setdefault(holder, set()).add(obstacle)
        self._reader = reader or Reader()
        self._pieces: list[Piece] = []
        self._terrain: list[Piece] = []
        self._ground: Ground | None = None
        self._surveyed: tuple[float, int] | None = None
        self._sights: dict[Object | None, Sight] = {}

    def concealed(self) -> list[Object]:
        """The obstacles that Key Visibility hides from the players. They block sight all the same."""
        return [obj for obj in self.obstacles if UNIT_TAG in obj and animation.curves_on(obj, "hide_viewport")]

    def eyes(self) -> Eyes:
        """Each viewer as it now is, or None while it is off or on another team."""
        self.plane = plane = self.plane.following(self.obj)
        eyes: list[Eye | None] = []
        for viewer in self.viewers:
            settings = viewer.flatwork_viewer
            # An object that is passed in is a viewer whatever its team, and is off only if that is animated.
            on = (
                settings.enabled or not is_viewer(viewer)
                if self._listed
                else settings.enabled and settings.team == self.team
            )
            eyes.append(eye_of(viewer, plane) if on else None)
        return tuple(eyes)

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
            raise FlatworkError(f"The ground '{self.ground.name}' has no faces, or is disabled in viewports.")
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
        asked: dict[Any, list[Any]] = {}
        for sight, eye in zip(sights, eyes):
            asked.setdefault(sight, []).append(eye)
        answers = {sight: sight.seen(own) for sight, own in asked.items() if sight}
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
                total += _digest(vertices / self._grain, piece.shape.triangles, piece.shape.loose_edges)
            self._surveyed = top, total
        return self._surveyed

    @property
    def _grain(self) -> float:
        return max(self.plane.size) * 1e-4

    def digest(self, eyes: Eyes) -> int:
        """Changes with all that decides this moment's fog, as last read. Lengths count to about a tenth of a texel."""
        rules, grain = self.rules, self._grain
        poses = [(eye.x, eye.y, eye.z, eye.sight_range, eye.heading, eye.cone) for eye in eyes if eye]
        moving = np.array(poses).reshape(-1, 6) / [*[grain] * 4, 1e-4, 1e-4]
        lengths = np.array([*self.plane.size, self.blur, rules.reveal, rules.weld, rules.target_height]) / grain
        settings = _digest(lengths, np.array([rules.texels.count, len(rules.sight)]))
        return settings + sum(map(_digest, moving)) + self._survey()[1]

    def timing_digest(self) -> int:
        """Changes with the keys that move the scene, and the settings of an animated bake."""
        settings = self.obj.flatwork_fog
        movers = {o for obj in (self.obj, *self.viewers, *self.obstacles) for o in ancestry(obj)}
        curves = [curve for obj in movers for group in animation.all_curves(obj) for curve in group]
        keys = [animation.key_values(curve) for curve in curves if not curve.data_path.startswith("hide_")]
        return sum(
            map(zlib.crc32, [*keys, f"{settings.fade} {settings.travel_step:.3g} {settings.turn_step:.3g}".encode()])
        )

    def no_viewer(self) -> FlatworkError:
        return FlatworkError(f"There is no viewer on team {self.team}. Add a viewer, or switch one on.")

    def warning(self, eyes: Eyes, seen: list[Spans]) -> str:
        """What the user may not have meant."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        if absent := [obj.name for obj in self.obstacles if not obj.evaluated_get(depsgraph).is_evaluated]:
            return f"'{absent[0]}' is disabled in viewports or not in the view layer, so it blocks nothing."
        if not any(len(spans.start) for spans in seen):
            return "No viewer sees any of the plane. Check that they stand on it, and that nothing covers it."
        if not self._pieces and not self._terrain:
            return "There are no obstacles, so nothing blocks sight."
        for viewer, eye in zip(self.viewers, eyes) if self.rules.sight == "HEIGHT" else ():
            if eye and self.sight(viewer).is_ground_covered(eye):
                return f"An obstacle hides the ground under '{viewer.name}'. If it is a floor, stand the viewer on it."
        walls = (len(self.sight(viewer).plan(eye).walls.ends) for viewer, eye in zip(self.viewers, eyes) if eye)
        if self.rules.sight == "LEVEL" and any(eyes) and not any(walls):
            return "No obstacle is at eye height, so nothing blocks sight. Change the viewers' Eye Height."
        return ""


def _lets_sight_pass(obj: Any) -> bool:
    """Blocks Sight is off on the object or on a parent, such as the Empty that a door hangs on."""
    holders: list[Any] = ancestry(obj)
    return any(o.is_property_set("flatwork_obstacle") and not o.flatwork_obstacle.blocks_sight for o in holders)


def _same(a: list[Piece], b: list[Piece]) -> bool:
    return len(a) == len(b) and all(
        p.shape is q.shape and p.owner == q.owner and p.matrix.tobytes() == q.matrix.tobytes() for p, q in zip(a, b)
    )


def _digest(*arrays: Array) -> int:
    # The odd offset keeps round numbers away from the border between two grains.
    return zlib.crc32(b"".join(np.floor(values + 0.382).astype(np.int64).tobytes() for values in arrays))
