"""What an eye sees among one arrangement of obstacles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats, Ints
from . import height, level, rays
from .floors import Floors, ground_at, surfaces_at
from .ground import Ground
from .obstacles import Obstacles, Walls, boxes_near
from .plan import Plan, Storey
from .shadows import Canvas, Eye
from .texels import Spans, Texels
from .walls import simplified, welded

# Eyes and eye heights whose answers are kept.
REMEMBERED_EYES = 256
REMEMBERED_HEIGHTS = 16
# Eyes that are worked out together. With more, the arrays outgrow the processor's cache.
AT_ONCE = 8


@dataclass(frozen=True)
class Rules:
    texels: Texels
    sight: Literal["LEVEL", "HEIGHT"]
    reveal: float
    weld: float
    target_height: float


class Sight:
    def __init__(self, rules: Rules, obstacles: Obstacles, ground: Ground | None) -> None:
        self.rules = rules
        self.obstacles = obstacles
        self.ground = ground
        self._storey = lru_cache(REMEMBERED_HEIGHTS)(partial(Storey, obstacles, rules.weld))
        self._between = lru_cache(REMEMBERED_HEIGHTS)(partial(_between, obstacles))
        self._floors = Floors(obstacles, ground, rules.texels)
        self._seen: dict[Eye, Spans] = {}

    def plan(self, eye: Eye) -> Plan:
        """The walls that an eye meets if it looks horizontally."""
        return self._storey(eye.z).plan_for(self._off_walls(eye))

    def seen(self, eyes: Sequence[Eye]) -> Iterator[Spans]:
        """What each eye sees. An eye that has not changed gets the very same spans as before."""
        for done, eye in enumerate(eyes):
            if eye in self._seen:
                self._seen[eye] = self._seen.pop(eye)
            elif eye.sight_range <= 0 or eye.cone <= 0:
                self._seen[eye] = Spans.none()
            elif self.rules.sight == "HEIGHT":
                self._seen[eye] = self._over_heights(self._off_walls(eye))
            else:
                alike = (e for e in eyes[done:] if e.z == eye.z and e.sight_range > 0 < e.cone and e not in self._seen)
                self._look_level(list(islice(alike, AT_ONCE)))
            while len(self._seen) > max(REMEMBERED_EYES, 3 * len(eyes)):
                del self._seen[next(iter(self._seen))]
            yield self._seen[eye]

    def sees(self, eye: Eye, points: Floats, point_of_object: Ints) -> Bools:
        """Which of (N, 3) points an eye sees. Each object names the point that it does not hide, or has -1.

        In 3D the eye looks at a point, or at the target height above the ground there if that is higher.
        """
        obstacles = self.obstacles
        result = rays.in_field(eye, points[:, :2])
        if not result.any():
            return result
        eye = self._off_walls(eye)
        rounding = obstacles.rounding
        in_3d = self.rules.sight == "HEIGHT"
        plan = Plan(self._lines, self._lines.piece, np.empty((0, 2)), None) if in_3d else self._storey(eye.z).whole
        close = boxes_near(plan.walls.boxes, eye.x, eye.y, eye.sight_range)
        spared = point_of_object[obstacles.owner]
        walls = plan.walls.take(close)
        far_piece = plan.far_piece[close]
        floors = self._floors.for_eye(eye) if in_3d else None
        for number in np.flatnonzero(result):
            x, y, z = points[number]
            others = walls.ends[(spared[walls.piece] != number) & (spared[far_piece] != number)]
            result[number] = not rays.crosses_wall(eye.place[:2], points[number, :2], others, rounding)
            if in_3d and result[number]:
                under = ground_at(self.ground, x, y)
                under = max(under, ground_at(floors, x, y, under))
                target = np.array([x, y, max(z, under + self.rules.target_height)])
                triangles = self._triangles_between(eye.place, target, spared != number)
                result[number] = not rays.crosses_triangle(eye.place, target, triangles, rounding)
        return result

    def is_ground_covered(self, eye: Eye) -> bool:
        """Whether, in 3D, an obstacle that is no floor hides the very spot under an eye."""
        under = ground_at(self.ground, eye.x, eye.y)
        target = max(under, ground_at(self._floors.for_eye(eye), eye.x, eye.y, under)) + self.rules.target_height
        heights = surfaces_at(self.obstacles, eye.x, eye.y)[1]
        return bool(((heights > target + 4 * self.obstacles.rounding) & (heights < eye.z)).any())

    def _triangles_between(self, start: Floats, end: Floats, pieces: Bools) -> Floats:
        """The corners of those triangles of some pieces, and of the ground, that may lie between two points."""
        obstacles = self.obstacles
        x, y, _ = (start + end) / 2
        reach = float(np.abs(end - start)[:2].max()) / 2 + obstacles.rounding
        close = obstacles.near(x, y, reach)
        found = [obstacles.corners[close[pieces[obstacles.piece[obstacles.triangles[close, 0]]]]]]
        if self.ground:
            found.append(self.ground.mesh.corners[self.ground.mesh.near(x, y, reach)])
        return np.concatenate(found)

    def _off_walls(self, eye: Eye) -> Eye:
        if self.rules.sight == "HEIGHT":
            # Eyes in 3D are at many heights, and most are near no wall: those need no cross-section.
            obstacles = self.obstacles
            rounding = self.obstacles.rounding
            z = obstacles.corners[obstacles.near(eye.x, eye.y, rounding), :, 2]
            level_with = (z.min(axis=1) <= eye.z + rounding) & (z.max(axis=1) >= eye.z - rounding)
            if not level_with.any() and not len(boxes_near(self._lines.boxes, eye.x, eye.y, rounding)):
                return eye
        return self._storey(eye.z).off_walls(eye)

    def _look_level(self, eyes: list[Eye]) -> None:
        """Work out and remember what some eyes at one height see."""
        storey = self._storey(eyes[0].z)
        rules = self.rules
        rounding = self.obstacles.rounding
        by_plan: dict[Plan, dict[Eye, Eye]] = {}
        for eye in eyes:
            placed = storey.off_walls(eye)
            by_plan.setdefault(storey.plan_for(placed), {})[eye] = placed
        for plan, own in by_plan.items():
            canvas = Canvas(rules.texels, list(own.values()))
            found = level.seen(canvas, plan.walls, rounding, reveal=rules.reveal)
            if plan.with_lids and rules.reveal > 0:
                entered = level.seen(canvas, plan.with_lids, rounding, reveal=rules.reveal)
                found = [Spans.union([*pair]) for pair in zip(found, entered)]
            self._seen.update(zip(own, found))

    @cached_property
    def _lines(self) -> Walls:
        rounding = self.obstacles.rounding
        return welded(simplified(self.obstacles.lines(), rounding), 0, rounding)[0]

    def _over_heights(self, eye: Eye) -> Spans:
        rules = self.rules
        rounding = self.obstacles.rounding
        ground = self.ground
        floors = self._floors.for_eye(eye)
        surface = floors or ground
        # Every line of sight runs between two heights. What is upright all through them is a plain wall.
        ends = (eye.z, *(z + rules.target_height for z in (surface.span if surface else [0])))
        walls, triangles, boxes = self._between(min(ends), max(ends))
        canvas = Canvas(rules.texels, [eye])
        (field,) = level.seen(canvas, walls, rounding, fine=True)
        if len(self._lines.ends):
            field = field.without(field.without(level.seen(canvas, self._lines, rounding)[0]))
        triangles = triangles[boxes_near(boxes, eye.x, eye.y, eye.sight_range)]
        if ground and not floors and (clear := ground.unhidden(canvas, field, rules.target_height)):
            field = clear
        elif ground:
            close = ground.mesh.near(eye.x, eye.y, eye.sight_range)
            triangles = np.concatenate([triangles, ground.mesh.corners[close]])
        if not len(triangles):
            return field
        heights = surface.heights if surface else None
        return height.seen(canvas, field, triangles, heights, rules.target_height, rounding)


def _between(obstacles: Obstacles, low: float, high: float) -> tuple[Walls, Floats, Floats]:
    """All that lies between two heights: as walls, and as triangles with their boxes."""
    walls, uneven = obstacles.upright(low, high)
    # In 3D a face blocks also where it lies between two solids.
    walls = simplified(replace(walls, solid=np.zeros_like(walls.solid)), obstacles.rounding, across_pieces=True)
    return walls, obstacles.corners[uneven], obstacles.boxes[:, uneven]
