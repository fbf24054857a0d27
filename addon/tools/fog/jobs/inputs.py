"""What one bake works from: its settings, and the scene as it is at each moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import Collection, Object

from ....core.arrays import Bools, Floats
from ....core.cache import Cache
from ....core.checks import LONGEST, choice, number, whole
from ....core.errors import FlatworkError
from ....core.fog.bodies import Body, joined
from ....core.fog.ground import Ground
from ....core.fog.layout import Layout, Stature
from ....core.fog.marks import Marks
from ....core.fog.relief import Relief
from ....core.fog.scenery import Scenery
from ....core.fog.shadows import Eye
from ....core.fog.sight import Rules, Sight
from ....core.fog.surroundings import Look
from ....core.fog.texels import MAX_TEXELS, Spans, Texels
from ....core.fog.timeline import Eyes
from ....core.fog.tolerances import FLUSH, SLAB
from ....core.geometry import length, transform
from ....core.messages import Message
from ....host import animation
from ....host import mesh as meshes
from ....host.batches import read_pieces
from ....host.caches import Kept
from ....host.evaluated import Reader
from ....host.scene import ancestry, named, objects_in
from ..data import digests
from ..data.roles import lamp_settings, obstacle_settings, viewer_settings
from ..data.settings import FogSettings, fog_settings
from ..data.stored_bake import StoredBake
from .obstacles import ObstacleReader, kind_holder, plain_body
from .plane_frame import FLAT, PlaneFrame
from .regions import RegionReader, is_region, regions_of
from .surface import is_fog_surface
from .viewers import eye_of, is_viewer, light_of, scene_lamps, scene_viewers

Value = TypeVar("Value")
NOTHING = Spans.none()
# On an object: a digest of the visibility keys that Flatwork wrote, so that any others count as the user's.
UNIT_TAG = "flatwork_fog_keys"
# A level's relief takes longer than its sight, and mostly stays the same from bake to bake. Two, for two storeys.
_reliefs = Kept(lambda: Cache[Relief](2))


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
        self.lamps = scene_lamps() if self.rules.dark else []
        self.regions = regions_of(obj)
        self._own, tokens = _own_obstacles(self.viewers, self.lamps, self.obstacles)
        self._obstacle_reader = ObstacleReader(obj, self.ground, self.obstacles, tokens, reader or Reader())
        self.region_reader = RegionReader(self.regions, self.rules.texels, self.rules.storey_height)

        # The scene as last read, and what has been worked out for it.
        self.scenery = Scenery(self.rules, [], None, self.plane.rounding)
        self._terrain: list[Body] = []
        self._lights: list[Look] = []
        self._digests: dict[Body, int] = {}
        self._stature: Stature | None = None

    def continuing(self, earlier: "Inputs | None") -> "Inputs":
        """Take over what was worked out by the same rules. `read` then keeps all of it that still holds."""
        if earlier and earlier.rules == self.rules and earlier.scenery.rounding == self.plane.rounding:
            self._obstacle_reader.continue_from(earlier._obstacle_reader)
            self.scenery, self._terrain, self._digests = earlier.scenery, earlier._terrain, earlier._digests
        return self

    @staticmethod
    def like(obj: Object, stored: StoredBake) -> "Inputs":
        """The scene as it now is, read on the texels of a bake, and with the obstacles that a script gave to that."""
        texels = stored.knowledge.texels
        inputs = Inputs(obj, **arguments_of(stored), resolution=max(texels.shape), blur=stored.knowledge.blur)
        if inputs.rules.texels.shape != texels.shape:
            raise FlatworkError(Message("'{}' has changed its shape since the bake. Bake it again.", obj.name))
        with animation.enabled_in_viewports(inputs.concealed()):
            inputs.read()
        return inputs

    @property
    def is_empty(self) -> bool:
        """Whether, as last read, there is nothing to block sight."""
        return not self._in_the_way()

    @property
    def has_height(self) -> bool:
        """Whether, as last read, the level is one in 3D, and no flat map."""
        heights = (np.ptp(body.bounds[:, 2]) for body in self.scenery.bodies if len(body.triangles))
        return bool(self._terrain) or any(height > FLAT * max(self.plane.size) for height in heights)

    @property
    def marks(self) -> Marks:
        return self.region_reader.marks

    def concealed(self) -> list[Object]:
        """The obstacles that Key Visibility hides from the players. They block sight all the same."""
        return [obj for obj in self.obstacles if UNIT_TAG in obj and animation.curves_on(obj, "hide_viewport")]

    def party(self) -> Eyes:
        """Each viewer as it now is, or None while it is off or on another team."""
        self.plane = self.plane.following(self.obj)
        return tuple(eye_of(viewer, self.plane) if self._is_on(viewer) else None for viewer in self.viewers)

    def eyes(self) -> Eyes:
        """The same, and None for one on another storey."""
        return tuple(self._clear_of_floors(eye) if eye and self._is_on_storey(eye) else None for eye in self.party())

    def _clear_of_floors(self, eye: Eye) -> Eye:
        """On the stairs an eye passes through the floor. Level with that, it would see over walls and under doors."""
        storey = self.rules.storey_height
        if not storey or eye.lens:
            return eye
        lowest = SLAB * storey if eye.z - eye.height < -SLAB * storey else 0
        return replace(eye, z=min(max(eye.z, lowest), (1 - SLAB - FLUSH) * storey))

    def _is_on(self, viewer: Object) -> bool:
        """An object that is passed in is a viewer whatever its team, and is off only if that is animated."""
        settings = viewer_settings(viewer)
        if self._viewers_are_given:
            return settings.enabled or not is_viewer(viewer)
        return settings.enabled and settings.team == self.team

    def _is_on_storey(self, eye: Eye) -> bool:
        return not self.rules.storey_height or 0 <= eye.z + self.plane.rounding < self.rules.storey_height

    def read(self, just_read: "Inputs | None" = None) -> None:
        """Take obstacles, lamps and regions as they now are. What was worked out is kept if they are the same.

        The obstacles may come from the same plane's inputs at another resolution.
        """
        if just_read:
            bodies, terrain = just_read.scenery.bodies, just_read._terrain
        else:
            use_scatter = fog_settings(self.obj).use_scatter
            bodies, terrain = self._obstacle_reader.read(self.plane, self.rules.storey_height, use_scatter)
        ground = self.scenery.ground
        if terrain != self._terrain:
            self._terrain = terrain
            ground = Ground(self.rules.texels, joined(terrain, self.plane.rounding)) if terrain else None
        if bodies != self.scenery.bodies or ground is not self.scenery.ground:
            self.scenery = Scenery(self.rules, bodies, ground, self.plane.rounding, before=self.scenery)
            self._digests = {body: self._digests[body] for body in (*bodies, *terrain) if body in self._digests}
        self._lights = [self._look(lamp, light) for lamp, light in self.shining(self.lamps).items()]
        self.region_reader.read(self.plane)

    def shining(self, lamps: list[Object]) -> dict[Object, Eye]:
        """Those of some lamps that are on now, and on the storey."""
        lights = {lamp: light_of(lamp, self.plane) for lamp in lamps if lamp_settings(lamp).enabled}
        return {lamp: light for lamp, light in lights.items() if self._is_on_storey(light)}

    def smothered(self) -> list[Object]:
        """The lamps that, as last seen, shine from within an obstacle."""
        lights = self.shining(self.lamps).items()
        return [lamp for lamp, light in lights if self.scenery.is_smothered(self._look(lamp, light))]

    @property
    def ownership(self) -> list[frozenset[int] | None]:
        """Which obstacles are part of each viewer and lamp."""
        return [self._own.get(obj) for obj in (*self.viewers, *self.lamps)]

    def _look(self, obj: Object, eye: Eye) -> Look:
        return Look(eye, self._own.get(obj, frozenset()))

    def sight(self, viewer: Object | None = None, eye: Eye | None = None) -> Sight:
        """The obstacles as last read: all, or those that block one viewer."""
        return self.scenery.sight(self._look(viewer, eye) if viewer and eye else None)

    def sight_in_range(self, viewer: Object, eye: Eye) -> Sight:
        return self.scenery.sight_in_range(self._look(viewer, eye))

    def seen(self, eyes: Eyes) -> Iterator[Spans]:
        """What each viewer sees of the scene as last read."""
        scenery = self.scenery
        looks = [self._look(viewer, eye) for viewer, eye in zip(self.viewers, eyes) if eye]
        lit = scenery.lit(self._lights, looks) if self.rules.dark else None
        stature = self.stature()
        known = (
            scenery.known(look, in_sight, lit, self.marks.hidden, stature)
            for look, in_sight in zip(looks, scenery.in_sight(looks))
        )
        return (next(known) if eye else NOTHING for eye in eyes)

    def sees(self, eyes: Eyes, points: Floats, point_of: dict[Object, int]) -> tuple[Bools, Bools]:
        """Which of (N, 3) world points the team sees, and which a region explores. No object hides its own point."""
        points = transform(self.plane.from_world, points)
        spared = {obj.session_uid: point for obj, point in point_of.items()}
        lit = np.full(len(points), not self.rules.dark)
        for light in self._lights:
            lit |= self.scenery.sees(light, points, spared)
        texel = self.rules.texels.at(points[:, :2])
        seen = self.marks.shown.holds(texel)
        for viewer, eye in zip(self.viewers, eyes):
            if eye:
                is_near = (length(points[:, :2] - (eye.x, eye.y)) <= eye.dark_range) & (eye.dark_range > 0)
                seen |= self.scenery.sees(self._look(viewer, eye), points, spared) & (lit | is_near)
        counts = (texel >= 0) & ~self.marks.hidden.holds(texel)
        if storey := self.rules.storey_height:
            counts &= (points[:, 2] >= -SLAB * storey) & (points[:, 2] < (1 - SLAB) * storey)
        return seen & counts, self.marks.explored.holds(texel) & counts

    def stature(self) -> Stature | None:
        """That of the middle viewer, when one is first on. It then holds for the whole bake."""
        if self._stature is None and (found := list(filter(None, map(self._stature_of, self.party())))):
            self._stature = sorted(found, key=lambda own: own.cut)[len(found) // 2]
        return self._stature

    def _stature_of(self, eye: Eye | None) -> Stature | None:
        if eye is None or eye.lens:
            return None
        ground = self.scenery.ground
        ground_z = float(ground.heights[self.rules.texels.at(eye.place[None, :2])][0]) if ground else 0
        # A storey's floor is its plane, and an eye that has just come up the stairs is barely over that.
        cut = max(eye.height, 0 if self.rules.storey_height and eye.height > 0 else eye.z - ground_z)
        return Stature(eye.height if eye.height > 0 else cut, cut) if cut > 0 else None

    def layout(self) -> Layout:
        """The floor plan of the obstacles as last read."""
        return self.scenery.laid_out(self.stature())[0]

    def relief(self) -> Relief:
        level = [body for body in (*self.scenery.bodies, *self._terrain, *self.overhead) if not body.is_token]
        shapes = sum(digests.of_role(f"{body.kind} {body.blocks}", self._digest_of(body)) for body in level)
        key = self.rules, self.blur, self.stature(), shapes
        return _reliefs().get(key, lambda: Relief(*self.scenery.laid_out(self.stature()), self.overhead, self.blur))

    @cached_property
    def overhead(self) -> list[Body]:
        """All in the scene that starts at the top of the storey, and that renders."""
        if not (storey := self.rules.storey_height):
            return []
        objects = bpy.context.scene.objects
        rendered = {obj for obj in objects if not (obj.hide_render or is_region(obj) or is_fog_surface(obj))}
        pieces = read_pieces(rendered, also_hidden=False)
        bodies = (plain_body(piece, self.plane) for piece in pieces)
        return [body for body in bodies if body.bounds[0, 2] > storey / 2 and body.bounds[1, 2] >= (1 - SLAB) * storey]

    def _in_the_way(self) -> list[Body]:
        """Level sight takes no notice of a terrain."""
        return [*self.scenery.blocking, *(self._terrain if self.rules.sight == "HEIGHT" else ())]

    def top(self) -> float:
        """The height of the tallest obstacle or hill."""
        return max([0.0, *(float(body.bounds[1, 2]) for body in self._in_the_way())])

    def _digest_of(self, body: Body) -> int:
        if body not in self._digests:
            self._digests[body] = digests.of_mesh(body.vertices, body.triangles, body.edges, self.plane.size)
        return self._digests[body]

    def digest(self, eyes: Eyes) -> int:
        """Changes with all that decides this moment's fog, as last read."""
        size = self.plane.size
        total = digests.of_rules(self.rules, self.blur, size) + self.region_reader.digest
        total += sum(digests.of_eye(eye, size) for eye in eyes if eye)
        total += sum(digests.of_role("LAMP", digests.of_eye(light.eye, size)) for light in self._lights)
        for body in self._in_the_way():
            own = self._digest_of(body)
            total += digests.of_role(body.kind, own) if body.kind in ("PROP", "COVER") else own
        return total

    def timing_digest(self) -> int:
        """Changes with the keys that move the scene, and the settings of an animated bake."""
        settings = fog_settings(self.obj)
        actors = self.obj, *self.viewers, *self.obstacles, *self.lamps, *self.regions
        movers = {own for obj in actors for own in ancestry(obj)}
        curves = [curve for obj in movers for group in animation.all_curves(obj) for curve in group]
        keys = [animation.key_values(curve) for curve in curves if not curve.data_path.startswith("hide_")]
        return digests.of_timing(keys, settings.fade, settings.travel_step, settings.turn_step)

    def no_viewer(self) -> FlatworkError:
        return FlatworkError(Message("There is no viewer on team {}. Add a viewer, or switch one on.", self.team))


def arguments_of(stored: StoredBake | None) -> dict[str, Any]:
    """The obstacles and the ground that a script gave to a bake."""
    if stored is None:
        return {}
    return {"obstacles": named(stored.obstacles) or None, "ground": bpy.data.objects.get(stored.ground)}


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
        dark=settings.dark,
        storey_height=number("storey_height", settings.storey_height, 0, LONGEST),
    )


def _own_obstacles(
    viewers: list[Object], lamps: list[Object], obstacles: list[Object]
) -> tuple[dict[Object, frozenset[int]], set[Object]]:
    """The obstacles that are part of each viewer and lamp, and so do not block it; and all those of the viewers.

    Nor is a lamp blocked by the viewer that carries it, or by the prop that is its parent, as a torch is.
    """
    chosen = {*viewers, *lamps}
    parts: dict[Object, set[Object]] = {}
    for obstacle in obstacles:
        for holder in chosen.intersection(ancestry(obstacle)):
            parts.setdefault(holder, set()).add(obstacle)
    for lamp in lamps:
        for carrier in parts.keys() & set(ancestry(lamp)):
            parts[lamp] = parts.get(lamp, set()) | parts[carrier]
        if lamp.parent and (holder := kind_holder(lamp.parent)) and obstacle_settings(holder).kind == "PROP":
            parts.setdefault(lamp, set()).add(lamp.parent)
    own = {holder: frozenset(obj.session_uid for obj in found) for holder, found in parts.items()}
    return own, {obj for viewer in viewers for obj in parts.get(viewer, ())}
