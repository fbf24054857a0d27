"""What an eye sees among one arrangement of obstacles."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats
from . import height, level
from .obstacles import Obstacles, Walls
from .shadows import Eye
from .texels import Spans, Texels
from .walls import simplified, welded

# Eyes and eye heights whose answers are kept.
REMEMBERED_EYES, REMEMBERED_HEIGHTS = 1024, 16


@dataclass(frozen=True)
class Rules:
    texels: Texels
    sight: Literal["LEVEL", "HEIGHT"]
    reveal: float
    weld: float
    target_height: float


class Ground:
    """A terrain's triangles, and its height at each texel."""

    def __init__(self, texels: Texels, triangles: Floats) -> None:
        self._texels, self.triangles = texels, triangles

    @cached_property
    def heights(self) -> Floats:
        return height.ground_heights(self._texels, self.triangles)


class Sight:
    def __init__(self, rules: Rules, obstacles: Obstacles, ground: Ground | None) -> None:
        self.rules, self.obstacles, self.ground = rules, obstacles, ground
        self._walls: dict[float, tuple[Walls, Floats]] = {}
        self._seen: dict[Eye, Spans] = {}

    def walls(self, eye_height: float) -> tuple[Walls, Floats]:
        """The walls that block sight in the plane, and their (N, 2) open ends."""
        is_level, rounding = self.rules.sight == "LEVEL", self.obstacles.rounding
        key = eye_height if is_level else 0
        if key not in self._walls:
            if len(self._walls) >= REMEMBERED_HEIGHTS:
                del self._walls[next(iter(self._walls))]
            walls = self.obstacles.walls_at(eye_height) if is_level else self.obstacles.lines()
            self._walls[key] = welded(simplified(walls, rounding), self.rules.weld if is_level else 0, rounding)
        return self._walls[key]

    def seen(self, eye: Eye) -> Spans:
        result = self._seen.pop(eye, None) or self._look(eye)
        self._seen[eye] = result
        if len(self._seen) > REMEMBERED_EYES:
            del self._seen[next(iter(self._seen))]
        return result

    def _look(self, eye: Eye) -> Spans:
        rules, rounding = self.rules, self.obstacles.rounding
        if eye.sight_range <= 0 or eye.cone <= 0:
            return Spans.none()
        field = level.seen(rules.texels, eye, self.walls(eye.z)[0], rules.reveal, rounding)
        if rules.sight == "LEVEL":
            return field
        return height.seen(rules.texels, eye, field, self._triangles, self._targets, rounding)

    @cached_property
    def _triangles(self) -> Floats:
        own = self.obstacles.vertices[self.obstacles.triangles]
        return np.concatenate([own, self.ground.triangles]) if self.ground else own

    @cached_property
    def _targets(self) -> Floats | float:
        return self.ground.heights + self.rules.target_height if self.ground else self.rules.target_height
