"""What eyes see among one arrangement of obstacles. It chooses a method, and keeps the answers.

`LEVEL` sight cuts the obstacles at the eye's height (`plan.py`), and looks among those walls (`level.py`).

`HEIGHT` sight starts from the whole field of view, and narrows it by the cheapest method that fits each obstacle:

1. Every line of sight runs between the eye's height and the targets'. A piece that is upright all through that band
   hides just what its walls do, and so does a loose edge (`level.py`).
2. A plain terrain hides by its ridges (`ridges.py`).
3. Every other triangle casts a shadow volume (`height.py`).
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import height, lens, level, rays
from .bins import hidden_points
from .boxes import boxes_around
from .floors import Floors, ground_at, surfaces_at
from .ground import Ground
from .obstacles import Obstacles
from .plan import Plan, Storey
from .shadows import Canvas, Eye
from .texels import Spans, Texels
from .tolerances import ON_SURFACE
from .volumes import ShadowVolumes
from .walls import Walls, simplified

# Eyes and eye heights whose answers are kept.
REMEMBERED_EYES = 256
REMEMBERED_HEIGHTS = 16
# However many eyes are asked for at once, there is room for this many poses of each.
REMEMBERED_POSES = 3
# Eyes that are worked out together. With more, the arrays outgrow the processor's cache.
EYES_AT_ONCE = 8


@dataclass(frozen=True)
class Rules:
    texels: Texels
    sight: Literal["LEVEL", "HEIGHT"]
    reveal: float  # how far level sight goes into a solid
    weld: float  # the widest gap between walls that level sight does not pass
    target_height: float  # how far above the ground sight in 3D looks
    dark: bool = False  # whether only what is lit can be seen
    storey_height: float = 0.0  # 0 for a plane that takes in all heights


@dataclass(frozen=True, eq=False)
class _Band:
    """All of the obstacles that lies between two heights."""

    walls: Walls  # of the pieces that are upright there
    triangles: Floats  # (T, 3, 3): of the others
    boxes: Floats  # (4, T)

    @staticmethod
    def of(obstacles: Obstacles, low: float, high: float) -> "_Band":
        walls, is_uneven = obstacles.upright(low, high)
        # In 3D a face blocks also where it lies between two solids.
        walls = replace(walls, solid=np.zeros_like(walls.solid))
        walls = simplified(walls, obstacles.rounding, across_pieces=True)
        return _Band(walls, obstacles.corners[is_uneven], obstacles.boxes[:, is_uneven])


class Sight:
    def __init__(self, rules: Rules, obstacles: Obstacles, ground: Ground | None) -> None:
        self.rules = rules
        self.obstacles = obstacles
        self.ground = ground
        self._in_3d = rules.sight == "HEIGHT"
        self._storey_at = lru_cache(REMEMBERED_HEIGHTS)(partial(Storey, obstacles, rules.weld))
        self._band = lru_cache(REMEMBERED_HEIGHTS)(partial(_Band.of, obstacles))
        self._floors = Floors(obstacles, ground, rules.texels)
        self._floors_for: Callable[[Eye], Ground | None] = self._floors.for_eye
        self._seen: dict[Eye, Spans] = {}  # the least recently used first

    def among(self, pieces: Bools, absent: Bools) -> "Sight":
        """Among some pieces, less the `absent` objects. It shares the floors, as a whole object may be one slab."""
        narrow = Sight(self.rules, self.obstacles.only(pieces & ~absent[self.obstacles.object_of_piece]), self.ground)
        narrow._floors_for = partial(self._floors.for_eye, absent=absent)
        return narrow

    def cut_for(self, eye: Eye) -> Hashable:
        """Equal for eyes that share the work of cutting the obstacles."""
        return self._band_for(eye, self.ground) if self._in_3d else self.obstacles.alike_height(eye.z)

    def _band_for(self, eye: Eye, surface: Ground | None) -> tuple[float, float]:
        """The heights between which all of an eye's lines of sight run."""
        lowest, highest = surface.height_range if surface else (0, 0)
        return min(eye.z, lowest + self.rules.target_height), max(eye.z, highest + self.rules.target_height)

    def _storey(self, z: float) -> Storey:
        return self._storey_at(self.obstacles.alike_height(z))

    def plan(self, eye: Eye) -> Plan:
        """The walls that an eye meets if it looks horizontally."""
        return self._storey(eye.z).plan_for(self._off_walls(eye))

    def seen(self, eyes: Sequence[Eye]) -> Iterator[Spans]:
        """What each eye sees. An eye that has not changed gets the very same spans as before."""
        for done, eye in enumerate(eyes):
            if eye in self._seen:
                self._seen[eye] = self._seen.pop(eye)
            elif not eye.is_open:
                self._seen[eye] = Spans.none()
            elif self._in_3d:
                self._seen[eye] = self._look_in_3d(self._off_walls(eye))
            else:
                self._seen.update(self._look_level(self._next_at_height(eyes[done:], eye.z)))
            while len(self._seen) > max(REMEMBERED_EYES, REMEMBERED_POSES * len(eyes)):
                del self._seen[next(iter(self._seen))]
            yield self._seen[eye]

    def sees(self, eye: Eye, points: Floats, point_of_object: Ints) -> Bools:
        """Which of (N, 3) points an eye sees. Each object names the point that it does not hide, or has -1.

        In 3D the eye looks at a point, or at the target height above the ground there if that is higher.
        """
        result = rays.in_field(eye, points[:, :2])
        if not result.any():
            return result
        eye = self._off_walls(eye)
        rounding = self.obstacles.rounding
        walls, far_piece = self._walls_around(eye)
        floors = self._floors_for(eye) if self._in_3d else None
        point_of_piece = point_of_object[self.obstacles.object_of_piece]
        for number in np.flatnonzero(result):
            blocks = point_of_piece != number
            blocking_walls = walls.ends[blocks[walls.piece] & blocks[far_piece]]
            result[number] = not rays.crosses_wall(eye.place[:2], points[number, :2], blocking_walls, rounding)
            if self._in_3d and result[number]:
                x, y, z = points[number]
                target = np.array([x, y, max(z, self._target_z(floors, x, y))])
                start = lens.ray_start(eye, target)
                is_hidden = rays.crosses_triangle(
                    start, target, self._triangles_between(start, target, blocks), rounding
                )
                result[number] = not is_hidden and lens.in_frame(eye, target[None])[0]
        return result

    def reaches(self, eye: Eye, points: Floats) -> Bools:
        """Which of many (N, 3) points an eye sees in 3D, just where they are."""
        result = rays.in_field(eye, points[:, :2]) & lens.in_frame(eye, points)
        if not result.any():
            return result
        eye = self._off_walls(eye)
        rounding = self.obstacles.rounding
        if lens.is_parallel(eye):
            result[result] = ~lens.hidden_in_parallel(
                eye, points[result], self._triangles_around(eye, np.inf), rounding
            )
        else:
            volumes = ShadowVolumes.cast_by(self._triangles_around(eye, eye.sight_range), eye, rounding)
            result[result] = ~hidden_points(points[result] - eye.place, volumes, rounding)
        for number in np.flatnonzero(result) if len(self._lines.ends) else ():
            result[number] = not rays.crosses_wall(eye.place[:2], points[number, :2], self._lines.ends, rounding)
        return result

    def is_in_solid(self, eye: Eye) -> bool:
        return self._storey(eye.z).is_in_solid(eye.x, eye.y)

    def is_ground_covered(self, eye: Eye) -> bool:
        """Whether, in 3D, an obstacle that is no floor hides the very spot under an eye."""
        target_z = self._target_z(self._floors_for(eye), eye.x, eye.y)
        _, heights = surfaces_at(self.obstacles, eye.x, eye.y)
        above_target = heights > target_z + ON_SURFACE * self.obstacles.rounding
        return bool((above_target & (heights < eye.z)).any())

    def _next_at_height(self, eyes: Sequence[Eye], z: float) -> list[Eye]:
        """The first few eyes that have no answer yet, among the walls of one height."""
        alike = self.obstacles.alike_height
        waiting = (
            eye for eye in eyes if eye.is_open and eye not in self._seen and (eye.z == z or alike(eye.z) == alike(z))
        )
        return list(islice(waiting, EYES_AT_ONCE))

    def _look_level(self, eyes: list[Eye]) -> dict[Eye, Spans]:
        """What some eyes at one height see. Those that share a plan are worked out together."""
        storey = self._storey(eyes[0].z)
        by_plan: dict[Plan, dict[Eye, Eye]] = {}
        for eye in eyes:
            stepped = storey.off_walls(eye)
            by_plan.setdefault(storey.plan_for(stepped), {})[eye] = stepped
        result: dict[Eye, Spans] = {}
        for plan, stepped_of in by_plan.items():
            result.update(zip(stepped_of, self._look_in_plan(plan, list(stepped_of.values()))))
        return result

    def _look_in_plan(self, plan: Plan, eyes: list[Eye]) -> list[Spans]:
        canvas = Canvas(self.rules.texels, eyes)
        rounding = self.obstacles.rounding
        reveal = self.rules.reveal
        first_look = level.seen(canvas, plan.walls, rounding, reveal)
        if plan.with_lids is None or reveal <= 0:
            return first_look
        second_look = level.seen(canvas, plan.with_lids, rounding, reveal)
        return [Spans.union([first, second]) for first, second in zip(first_look, second_look)]

    def _look_in_3d(self, eye: Eye) -> Spans:
        target_height = self.rules.target_height
        canvas = Canvas(self.rules.texels, [eye])
        floors = self._floors_for(eye)
        surface = floors or self.ground
        if lens.is_parallel(eye):
            (field,) = level.seen(canvas, self._lines, self.obstacles.rounding)
            return self._in_frame(eye, field, surface)
        band = self._band(*self._band_for(eye, surface))
        field = self._before_walls(canvas, band.walls)
        if eye.lens:
            field = self._in_frame(eye, field, surface)
        triangles = band.triangles[boxes_around(band.boxes, eye.x, eye.y, eye.sight_range)]
        if self.ground:
            # Ridges answer only for targets over the terrain itself, and floors raise the targets.
            unhidden = None if floors else self.ground.unhidden(canvas, field, target_height)
            if unhidden is None:
                terrain = self.ground.mesh
                in_range = terrain.triangles_around(eye.x, eye.y, eye.sight_range)
                triangles = np.concatenate([triangles, terrain.corners[in_range]])
            else:
                field = unhidden
        if not len(triangles):
            return field
        heights = surface.heights if surface else None
        return height.seen(canvas, field, triangles, heights, target_height, self.obstacles.rounding)

    def _in_frame(self, eye: Eye, field: Spans, surface: Ground | None) -> Spans:
        """The texels of a field whose targets a camera has in its frame. An orthographic one casts shadows too."""
        rounding = self.obstacles.rounding
        texel = field.indices()
        shows = np.zeros(len(texel), bool)
        for start in range(0, len(texel), height.TARGETS_AT_ONCE):
            part = slice(start, start + height.TARGETS_AT_ONCE)
            ground_z = surface.heights[texel[part]] if surface else np.zeros(len(texel[part]))
            targets = np.column_stack([self.rules.texels.centres(texel[part]), ground_z + self.rules.target_height])
            framed = lens.in_frame(eye, targets)
            if lens.is_parallel(eye):
                triangles = self._triangles_around(eye, np.inf)
                framed[framed] = ~lens.hidden_in_parallel(eye, targets[framed], triangles, rounding)
            shows[part] = framed
        return Spans.of(texel[shows])

    def _triangles_around(self, eye: Eye, radius: float) -> Floats:
        """The corners of those of the obstacles and of the ground."""
        meshes = [self.obstacles, *([self.ground.mesh] if self.ground else [])]
        return np.concatenate([mesh.corners[mesh.triangles_around(eye.x, eye.y, radius)] for mesh in meshes])

    def _before_walls(self, canvas: Canvas, upright: Walls) -> Spans:
        """The field of view of one eye in 3D, less what upright pieces and loose edges hide."""
        rounding = self.obstacles.rounding
        (field,) = level.seen(canvas, upright, rounding, as_in_3d=True)
        if not len(self._lines.ends):
            return field
        (before_lines,) = level.seen(canvas, self._lines, rounding)
        return field.within(before_lines)

    @cached_property
    def _lines(self) -> Walls:
        """The loose edges, as sight in 3D takes them: with no gap closed."""
        return simplified(self.obstacles.lines(), self.obstacles.rounding)

    def _off_walls(self, eye: Eye) -> Eye:
        # Eyes in 3D are at many heights, and most are on no wall: those need no cross-section.
        if self._in_3d and not self._may_touch_obstacle(eye):
            return eye
        return self._storey(eye.z).off_walls(eye)

    def _may_touch_obstacle(self, eye: Eye) -> bool:
        """Whether an eye is in the box of a triangle, or in line with that of a loose edge."""
        obstacles = self.obstacles
        rounding = obstacles.rounding
        z = obstacles.corners[obstacles.triangles_around(eye.x, eye.y, rounding), :, 2]
        at_eye_height = (z.min(axis=1) <= eye.z + rounding) & (z.max(axis=1) >= eye.z - rounding)
        return bool(at_eye_height.any()) or len(boxes_around(self._lines.boxes, eye.x, eye.y, rounding)) > 0

    def _walls_around(self, eye: Eye) -> tuple[Walls, Ints]:
        """The walls that may stop a single line of sight, and the piece at each one's far end."""
        if self._in_3d:
            walls = self._lines
            far_piece = walls.piece
        else:
            plan = self._storey(eye.z).whole
            walls = plan.walls
            far_piece = plan.far_piece
        nearby = boxes_around(walls.boxes, eye.x, eye.y, eye.sight_range)
        return walls.take(nearby), far_piece[nearby]

    def _target_z(self, floors: Ground | None, x: float, y: float) -> float:
        """The height that sight in 3D looks at, over a point of the plane."""
        ground_z = ground_at(self.ground, x, y)
        floor_z = ground_at(floors, x, y, otherwise=ground_z)
        return max(ground_z, floor_z) + self.rules.target_height

    def _triangles_between(self, start: Floats, end: Floats, pieces: Bools) -> Floats:
        """The corners of those triangles of some pieces, and of the ground, that may lie between two points."""
        obstacles = self.obstacles
        x, y, _ = (start + end) / 2
        radius = float(np.abs(end - start)[:2].max()) / 2 + obstacles.rounding
        nearby = obstacles.triangles_around(x, y, radius)
        found = [obstacles.corners[nearby[pieces[obstacles.piece_of_triangle[nearby]]]]]
        if self.ground:
            terrain = self.ground.mesh
            found.append(terrain.corners[terrain.triangles_around(x, y, radius)])
        return np.concatenate(found)
