"""Convex shadows, cut into spans row by row. Coordinates are relative to the eye."""

from dataclasses import dataclass
from functools import cached_property
from math import pi

import numpy as np

from ..arrays import Floats, Ints, ranges
from ..geometry import cross2, length, unit
from .texels import Spans, Texels


@dataclass(frozen=True)
class Eye:
    """A viewer in the plane's frame."""

    x: float
    y: float
    z: float
    sight_range: float
    heading: float = 0.0
    cone: float = 2 * pi

    @property
    def place(self) -> Floats:
        return np.array([self.x, self.y, self.z])


@dataclass(frozen=True, eq=False)
class Rows:
    """Pairs of a shape and a row of texels that it may reach."""

    shape: Ints
    row: Ints
    y: Floats

    def take(self, pairs: Ints) -> "Rows":
        return Rows(self.shape[pairs], self.row[pairs], self.y[pairs])


@dataclass(frozen=True, eq=False)
class Canvas:
    """The texels within `reach` of an eye."""

    texels: Texels
    eye: Eye
    reach: float

    def rows(self, low: Floats, high: Floats) -> Rows:
        first = self.texels.first_from(np.maximum(low, -self.reach) + self.eye.y, 1)
        stop = self.texels.first_after(np.minimum(high, self.reach) + self.eye.y, 1)
        shape, row = ranges(first, np.maximum(stop - first, 0))
        return Rows(shape, row, (row + 0.5) * self.texels.step[1] - self.eye.y)

    def spans(self, row: Ints, left: Floats, right: Floats) -> Spans:
        """The texels whose centres lie from left to right, both included."""
        base, texels = row * self.texels.columns, self.texels
        return Spans(base + texels.first_from(left + self.eye.x, 0), base + texels.first_after(right + self.eye.x, 0))

    @cached_property
    def field(self) -> Spans:
        """What is in range and in the cone."""
        rows = self.rows(np.array([-np.inf]), np.array([np.inf]))
        half = np.sqrt(np.maximum(self.reach**2 - rows.y**2, 0))
        disc = Spans.union([self.spans(rows.row, -half, half)])
        if self.eye.cone >= 2 * pi - 1e-6:
            return disc
        # The rest of the turn is the shadow of three tiny walls around the eye.
        turns = self.eye.heading + np.linspace(self.eye.cone / 2, 2 * pi - self.eye.cone / 2, 4)
        posts = np.stack([np.cos(turns), np.sin(turns)], axis=1) * self.texels.step.min() * 1e-6
        rows, left, right = self.behind(posts[:-1], posts[1:])
        return disc.without(self.spans(rows.row, left, right))

    def behind(self, a: Floats, b: Floats) -> tuple[Rows, Floats, Floats]:
        """The shadows of walls that run counter-clockwise about the eye from (N, 2) a to b: each row's two ends."""
        lines = np.stack([_left_of(0 * a, a), _left_of(b, 0 * b), _left_of(b, a)], axis=1)
        rows = self.rows(*self.extent(a, b))
        return rows, *inside(lines, rows)

    def extent(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """The least and greatest y that those shadows have within reach."""
        ys = np.array([a[:, 1], b[:, 1], unit(a)[:, 1] * self.reach, unit(b)[:, 1] * self.reach])
        down, up = (a[:, 0] <= 0) & (b[:, 0] >= 0), (a[:, 0] >= 0) & (b[:, 0] <= 0)
        slack = self.texels.step[1] * 1e-6
        return np.where(down, -np.inf, ys.min(axis=0) - slack), np.where(up, np.inf, ys.max(axis=0) + slack)


def _left_of(a: Floats, b: Floats) -> Floats:
    """A, B and C of the half-plane A x + B y + C >= 0 to the left of a->b."""
    return np.stack([a[:, 1] - b[:, 1], b[:, 0] - a[:, 0], cross2(a, b)], axis=1)


def inside(lines: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves its shape, which is (N, K, 3) half-planes A x + B y + C >= 0."""
    left, right = np.full(len(rows.y), -np.inf), np.full(len(rows.y), np.inf)
    for a, b, c in lines.transpose(1, 2, 0):
        rest = b[rows.shape] * rows.y + c[rows.shape]
        bound = rest * (-1 / np.where(np.abs(a) < 1e-200, 1, a))[rows.shape]
        np.maximum(left, bound, out=left, where=(a >= 1e-200)[rows.shape])
        np.minimum(right, bound, out=right, where=(a <= -1e-200)[rows.shape])
        if (level := np.abs(a) < 1e-200).any():
            right[level[rows.shape] & (rest < 0)] = -np.inf
    return left, right


def near(a: Floats, b: Floats, distance: float, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves the points within `distance` of its segment. Left is past right if it misses."""
    along = unit(b - a)
    out = along[:, ::-1] * [distance, -distance]
    corners = [a + out, b + out, b - out, a - out]
    left, right = inside(np.stack([_left_of(p, q) for p, q in zip(corners, corners[1:] + corners[:1])], axis=1), rows)
    left, right = np.where(left <= right, left, np.inf), np.where(left <= right, right, -np.inf)
    for end in (a, b):
        square = distance**2 - (rows.y - end[rows.shape, 1]) ** 2
        half = np.where(square >= 0, np.sqrt(np.abs(square)), -np.inf)
        left, right = np.minimum(left, end[rows.shape, 0] - half), np.maximum(right, end[rows.shape, 0] + half)
    return left, right


def lengthened(a: Floats, b: Floats, extra: float) -> tuple[Floats, Floats]:
    along = (b - a) * (extra / np.maximum(length(b - a), 1e-300))[:, None]
    return a - along, b + along
