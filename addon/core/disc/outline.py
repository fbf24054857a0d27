"""Regular polygons and rectangles with rounded corners, as a distance from the centre in each direction.

An outline has *contours*, which run parallel to it. Each is known by its *radius*: how far its nearest side is from the
centre. So a ring or a border is as wide at a long side as at a short one, and a circle's rules hold for all of them.

By symmetry every direction folds into the wedge from the middle of a nearest side, along +X, to the next mirror line.
That wedge holds half of the side, one corner's arc and, in a rectangle, half of a further side.
"""

from dataclasses import dataclass
from math import ceil, cos, hypot, pi, tan, tau

import numpy as np

from ..arrays import Floats
from ..geometry import TINY

MAX_SIDES = 1_024


@dataclass(frozen=True)
class Outline:
    sides: int
    radius: float  # of the outermost contour
    facing: float  # the heading of a nearest side
    rounding: float = 0.0  # the radius of the outermost corners
    stretch: float = 0.0  # how much further away a rectangle's short sides are

    @staticmethod
    def polygon(sides: int, to_corner: float, corner_heading: float, rounding: float) -> "Outline":
        radius = to_corner * cos(pi / sides)
        return Outline(sides, radius, corner_heading + pi / sides, min(rounding, radius))

    @staticmethod
    def rectangle(half_width: float, half_height: float, rounding: float) -> "Outline":
        radius = min(half_width, half_height)
        facing = 0 if half_width < half_height else pi / 2
        return Outline(4, radius, facing, min(rounding, radius), abs(half_width - half_height))

    @property
    def period(self) -> float:
        """The turn that brings it onto itself."""
        return pi if self.stretch else tau / self.sides

    @property
    def slope(self) -> float:
        """Of the line on which the contours' corners lie."""
        return tan(pi / self.sides)

    @property
    def furthest(self) -> float:
        """From the centre to a corner, were it sharp."""
        return hypot(self.radius, self.radius * self.slope + self.stretch)

    def _arc(self, radius: Floats) -> tuple[Floats, Floats, Floats]:
        """The x and y of the centre of a contour's arc, and the arc's radius."""
        rounding = np.maximum(self.rounding - (self.radius - radius), 0)
        return radius - rounding, (radius - rounding) * self.slope + self.stretch, rounding

    def reach(self, heading: Floats, radius: Floats) -> Floats:
        """How far from the centre a contour is. That of radius 0 is the centre. The fill's node group does the same."""
        angle = np.abs((heading - self.facing + self.period / 2) % self.period - self.period / 2)
        c, s = np.cos(angle), np.sin(angle)
        x, y, rounding = self._arc(radius)
        to_arc = x * c + y * s + np.sqrt(np.maximum(rounding**2 - (x * s - y * c) ** 2, 0))
        to_further_side = np.where((y + rounding) * c < x * s, (y + rounding) / np.maximum(s, TINY), to_arc)
        return np.where(radius * s <= y * c, radius / np.maximum(c, TINY), to_further_side) * (radius > 0)

    def bends(self, radius: float, segments: int) -> Floats:
        """The headings of a contour's vertices. Its arcs have as many segments together as a circle would."""
        x, y, rounding = self._arc(np.array(radius))
        steps = ceil(segments / self.sides) if rounding else 0
        corner = np.angle(x + 1j * y + rounding * np.exp(1j * np.linspace(0, tau / self.sides, steps + 1)))
        in_one_period = np.concatenate([corner, -corner]) if self.stretch else corner
        return (self.facing + np.arange(round(tau / self.period))[:, None] * self.period + in_one_period).ravel()
