"""What an eye sees among one arrangement of obstacles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from typing import Literal

import numpy as np

from ..arrays import Floats
from . import height, level
from .ground import Ground
from .obstacles import Obstacles, Walls, boxes_near
from .shadows import Canvas, Eye
from .texels import Spans, Texels
from .walls import simplified, welded

# Eyes and eye heights whose answers are kept.
REMEMBERED_EYES, REMEMBERED_HEIGHTS = 256, 16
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
        self.rules, self.obstacles, self.ground = rules, obstacles, ground
        self._walls = lru_cache(REMEMBERED_HEIGHTS)(partial(_walls, obstacles))
        self._slab = lru_cache(REMEMBERED_HEIGHTS)(partial(_slab, obstacles))
        self._seen: dict[Eye, Spans] = {}

    def walls(self, eye_height: float) -> tuple[Walls, Floats]:
        """The walls that block sight in the plane, and their (N, 2) open ends."""
        return self._walls(self.rules.weld, eye_height) if self.rules.sight == "LEVEL" else self._walls(0, None)

    def seen(self, eyes: Sequence[Eye]) -> Iterator[Spans]:
        """What each eye sees. An eye that has not changed gets the very same spans as before."""
        for done, eye in enumerate(eyes):
            if eye in self._seen:
                self._seen[eye] = self._seen.pop(eye)
            elif eye.sight_range <= 0 or eye.cone <= 0:
                self._seen[eye] = Spans.none()
            elif self.rules.sight == "HEIGHT":
                self._seen[eye] = self._over_heights(eye)
            else:
                alike = (e for e in eyes[done:] if e.z == eye.z and e.sight_range > 0 < e.cone and e not in self._seen)
                canvas = Canvas(self.rules.texels, list(islice(alike, AT_ONCE)))
                found = level.seen(canvas, self.walls(eye.z)[0], self.obstacles.rounding, reveal=self.rules.reveal)
                self._seen.update(zip(canvas.eyes, found))
            while len(self._seen) > max(REMEMBERED_EYES, 3 * len(eyes)):
                del self._seen[next(iter(self._seen))]
            yield self._seen[eye]

    def _over_heights(self, eye: Eye) -> Spans:
        rules, rounding, ground = self.rules, self.obstacles.rounding, self.ground
        # Every line of sight runs between two heights. What is upright all through them is a plain wall.
        ends = (eye.z, *(z + rules.target_height for z in (ground.span if ground else [0])))
        walls, triangles, boxes = self._slab(min(ends), max(ends))
        canvas = Canvas(rules.texels, [eye])
        (field,) = level.seen(canvas, walls, rounding, fine=True)
        if len((lines := self.walls(eye.z)[0]).ends):
            field = field.without(field.without(level.seen(canvas, lines, rounding)[0]))
        triangles = triangles[boxes_near(boxes, eye.x, eye.y, eye.sight_range)]
        if ground and (clear := ground.unhidden(canvas, field, rules.target_height)):
            field = clear
        elif ground:
            close = ground.mesh.near(eye.x, eye.y, eye.sight_range)
            triangles = np.concatenate([triangles, ground.mesh.corners[close]])
        if not len(triangles):
            return field
        return height.seen(canvas, field, triangles, ground.heights if ground else None, rules.target_height, rounding)


def _walls(obstacles: Obstacles, weld: float, eye_height: float | None) -> tuple[Walls, Floats]:
    """The walls at a height, or with None those of any height, and their (N, 2) open ends."""
    walls = obstacles.lines() if eye_height is None else obstacles.walls_at(eye_height)
    return welded(simplified(walls, obstacles.rounding), weld, obstacles.rounding)


def _slab(obstacles: Obstacles, low: float, high: float) -> tuple[Walls, Floats, Floats]:
    """All that lies between two heights: as walls, and as triangles with their boxes."""
    walls, uneven = obstacles.upright(low, high)
    # In 3D a face blocks also where it lies between two solids.
    walls = simplified(replace(walls, solid=np.zeros_like(walls.solid)), obstacles.rounding)
    return walls, obstacles.corners[uneven], obstacles.boxes[:, uneven]
