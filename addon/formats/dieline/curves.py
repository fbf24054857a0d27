"""Exact geometry, before it is flattened. A point is a complex number.

An outline is a row of corners, joined by straight lines except where it names a curve. Flattening only puts points
between corners, so the corners stay exactly as the file has them.

A curve is cut into equal steps of its parameter. Over a step h, it strays from its chord by at most h² / 8 times its
second derivative, which gives the number of steps.
"""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from ...core.arrays import Complexes, Floats

# The widest step round an arc, so that a pinhole is still round.
WIDEST_STEP = math.pi / 4
# The steps in which a Bézier curve is sampled to find how sharply it bends.
BEND_SAMPLES = 32

Points = TypeVar("Points", complex, Complexes)


class Transform(NamedTuple):
    """An affine map, as where it takes the axes and the origin."""

    x_axis: complex = 1
    y_axis: complex = 1j
    origin: complex = 0

    def apply(self, points: Points) -> Points:
        return self.x_axis * points.real + self.y_axis * points.imag + self.origin

    def after(self, inner: "Transform") -> "Transform":
        linear = Transform(self.x_axis, self.y_axis)
        return Transform(linear.apply(inner.x_axis), linear.apply(inner.y_axis), self.apply(inner.origin))

    @property
    def stretch(self) -> float:
        """The most that it lengthens anything by."""
        return (abs(self.x_axis - 1j * self.y_axis) + abs(self.x_axis + 1j * self.y_axis)) / 2


def shift(offset: complex) -> Transform:
    return Transform(origin=offset)


def scaling(x: float, y: float) -> Transform:
    return Transform(x, y * 1j)


def rotation(degrees: float) -> Transform:
    return Transform(direction(degrees), direction(degrees) * 1j)


def direction(degrees: float) -> complex:
    """The unit vector at this angle, exact at right angles."""
    quarters, rest = divmod(degrees, 90)
    return (1, 1j, -1, -1j)[int(quarters) % 4] * complex(math.cos(math.radians(rest)), math.sin(math.radians(rest)))


@dataclass(frozen=True)
class Arc:
    """A part of an ellipse. It is measured from its start, since the centre of a nearly straight arc is far away."""

    start: complex
    radius: complex  # from the centre to the start
    next_radius: complex  # from the centre to the point a quarter turn on
    sweep: float  # in radians, and negative to go the other way

    def steps(self, tolerance: float) -> int:
        longest_radius = Transform(self.radius, self.next_radius).stretch
        per_radian = max(math.sqrt(longest_radius / (8 * tolerance)), 1 / WIDEST_STEP)
        return max(1, math.ceil(abs(self.sweep) * per_radian))

    def points(self, steps: int) -> Complexes:
        """Its (steps + 1,) points."""
        angles = np.arange(steps + 1) * (self.sweep / steps)
        return self.start - 2 * np.sin(angles / 2) ** 2 * self.radius + np.sin(angles) * self.next_radius


@dataclass(frozen=True)
class Bezier:
    """A Bézier curve of any degree, which is rational if it has weights."""

    controls: list[complex]
    weights: list[float] | None = None

    def steps(self, tolerance: float) -> int:
        start, *handles, end = self.controls
        if all(_distance(handle, start, end) <= tolerance for handle in handles):
            return 1  # a straight line, written as a curve
        second_derivative = float(np.abs(np.diff(self.points(BEND_SAMPLES), 2)).max()) * BEND_SAMPLES**2
        return max(1, math.ceil(math.sqrt(second_derivative / (8 * tolerance))))

    def points(self, steps: int) -> Complexes:
        """Its (steps + 1,) points."""
        shares = _bernstein(len(self.controls) - 1, steps)
        if self.weights:
            shares = shares * np.array(self.weights)
            shares /= shares.sum(axis=1, keepdims=True)
        return shares @ np.array(self.controls, np.complex128)


@lru_cache(maxsize=256)
def _bernstein(degree: int, steps: int) -> Floats:
    """(steps + 1, degree + 1): the share that each control point has in each point of a curve."""
    along = np.linspace(0.0, 1.0, steps + 1)[:, None]
    powers = np.arange(degree + 1)
    binomials = np.array([math.comb(degree, power) for power in range(degree + 1)], np.float64)
    return binomials * along**powers * (1 - along) ** (degree - powers)


def _distance(point: complex, start: complex, end: complex) -> float:
    """From a point to a segment."""
    share = 0.0 if start == end else min(max(((point - start) / (end - start)).real, 0.0), 1.0)
    return abs(start + share * (end - start) - point)


Curve = Arc | Bezier


@dataclass
class Outline:
    corners: list[complex]
    curves: dict[int, Curve] = field(default_factory=dict[int, Curve])  # by the corner that each ends on

    def add(self, end: complex, curve: Curve | None = None) -> None:
        """Go on to `end`. A straight line of no length is left out."""
        if curve:
            self.curves[len(self.corners)] = curve
        if curve or end != self.corners[-1]:
            self.corners.append(end)

    def close(self) -> None:
        self.add(self.corners[0])

    def flattened(self, steps: list[int]) -> Complexes:
        """Its points, with each of its curves in so many steps."""
        points: list[complex] = []
        done = 0
        for (end, curve), count in zip(self.curves.items(), steps):
            points += self.corners[done:end]
            points += curve.points(count)[1:-1].tolist()
            done = end
        return np.array(points + self.corners[done:], np.complex128)


def polyline(points: list[complex], closed: bool = False) -> Outline:
    outline = Outline(points[:1])
    for point in points[1:]:
        outline.add(point)
    if closed and points:
        outline.close()
    return outline


def ellipse(centre: complex, major: complex, minor: complex, start: float = 0.0, sweep: float = 360.0) -> Outline:
    """An ellipse with these half axes, or the part of it from `start` through `sweep` degrees towards `minor`."""
    axes = Transform(major, minor)
    radius = axes.apply(direction(start))
    outline = Outline([centre + radius])
    if radius and sweep:
        end = centre + (radius if sweep == 360 else axes.apply(direction(start + sweep)))
        outline.add(end, Arc(centre + radius, radius, axes.apply(direction(start + 90)), math.radians(sweep)))
    return outline
