"""What one bake works from: its settings, and the scene as it is at each moment."""

import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.errors import FlatworkError, choice, number, whole
from ...core.fog.ground import Ground
from ...core.fog.obstacles import Obstacles
from ...core.fog.shadows import Eye
from ...core.fog.sight import Rules, Sight
from ...core.fog.texels import MAX_TEXELS, Spans, Texels
from ...core.fog.timeline import Eyes
from ...core.geometry import transform
from ...host import animation
from ...host import mesh as meshes
from ...host.evaluated import Piece, Reader
from ...host.scene import ancestry, objects_in
from .display import is_fog_surface
from .plane import Plane
from .viewers import eye_of, is_viewer, scene_viewers

NOTHING = Spans.none()


class Setup:
    def __init__(self, obj: Any, reader: Reader | None = None, **given: Any) -> None:
        """`given` holds the arguments of `bake_fog`. One that is None comes from the plane."""
        self.obj, self.plane = obj, Plane.of(obj)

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
        wanted = {*self.obstacles, *filter(None, [self.ground])}
        found = self._reader.read(wanted.__contains__, wanted)
        sources: set[Any] = {obj for piece in found for obj in (piece.owner, piece.source)}
        switched = (obj for obj in sources if obj.is_property_set("flatwork_obstacle"))
        passable = {obj for obj in switched if not obj.flatwork_obstacle.blocks_sight}
        found = [piece.moved(self.plane.from_world) for piece in found]
        terrain = [piece for piece in found if piece.owner == self.ground]
        pieces = [p for p in found if p.owner != self.ground and p.owner not in passable and p.source not in passable]
        if self.ground and not any(len(piece.shape.triangles) for piece in terrain):
            raise FlatworkError(f"The ground '{self.ground.name}' has no faces, or is disabled in viewports.")
        if not _same(terrain, self._terrain):
            self._ground = Ground(self.rules.texels, self._joined(terrain))
        if not _same([*pieces, *terrain], [*self._pieces, *self._terrain]):
            self._sights, self._surveyed = {}, None
        self._pieces, self._terrain = pieces, terrain

    def sight(self, viewer: Object | None = None) -> Sight:
        """The obstacles as last read, less the viewer's own."""
        key = viewer if viewer in self._body else None
        if key not in self._sights:
            pieces = [p for p in self._pieces if key is None or p.owner not in self._body[key]]
            self._sights[key] = Sight(self.rules, self._joined(pieces), self._ground)
        return self._sights[key]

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
        moving = np.array([list(vars(eye).values()) for eye in eyes if eye]).reshape(-1, 6) / [*[grain] * 4, 1e-4, 1e-4]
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

    def warning(self, eyes: Eyes) -> str:
        """What the user may not have meant."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        if absent := [obj.name for obj in self.obstacles if not obj.evaluated_get(depsgraph).is_evaluated]:
            return f"'{absent[0]}' is disabled in viewports or not in the view layer, so it blocks nothing."
        if not self._pieces and not self.ground:
            return "There are no obstacles, so nothing blocks sight."
        walls = (len(self.sight(viewer).walls(eye.z)[0].ends) for viewer, eye in zip(self.viewers, eyes) if eye)
        if self.rules.sight == "LEVEL" and any(eyes) and not any(walls):
            return "No obstacle is at eye height, so nothing blocks sight. Change the viewers' Eye Height."
        return ""


def _same(a: list[Piece], b: list[Piece]) -> bool:
    return len(a) == len(b) and all(
        p.shape is q.shape and p.owner == q.owner and p.matrix.tobytes() == q.matrix.tobytes() for p, q in zip(a, b)
    )


def _digest(*arrays: Array) -> int:
    # The odd offset keeps round numbers away from the border between two grains.
    return zlib.crc32(b"".join(np.floor(values + 0.382).astype(np.int64).tobytes() for values in arrays))
