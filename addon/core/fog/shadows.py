"""Shapes around an eye, cut into spans row by row. Points are complex numbers, counted from the eye."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor, pi

import numpy as np

from ..arrays import Array, Complexes, Floats, Ints, batches, items
from .texels import Spans, Texels

# Texels in one pass: few enough to stay in the processor's cache.
BATCH = 1 << 15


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
    """The rows of texels that each of N shapes may reach, one shape after another."""

    counts: Ints  # (N,)
    row: Ints
    y: Floats

    def spread(self, values: Array) -> Array:
        """From (..., N) values of the shapes, those of the rows."""
        return values.repeat(self.counts, axis=-1)


@dataclass(frozen=True, eq=False)
class Canvas:
    """The texels within `reach` of an eye."""

    texels: Texels
    eye: Eye
    reach: float

    def rows(self, low: Floats, high: Floats) -> Rows:
        """The rows whose centres lie from low to high, both included."""
        first = self.texels.first_from(np.maximum(low, -self.reach) + self.eye.y, 1)
        stop = self.texels.first_after(np.minimum(high, self.reach) + self.eye.y, 1)
        return self._rows(first, np.maximum(stop - first, 0))

    def _rows(self, first: Ints, counts: Ints) -> Rows:
        row = items(first, counts)
        return Rows(counts, row, (row + 0.5) * self.texels.step[1] - self.eye.y)

    def spans(self, row: Ints, left: Floats, right: Floats) -> Spans:
        """The texels whose centres lie from left to right, both included."""
        base, texels = row * self.texels.columns, self.texels
        return Spans(base + texels.first_from(left + self.eye.x, 0), base + texels.first_after(right + self.eye.x, 0))

    def _reached(self, row: Ints, y: Floats) -> Spans:
        half = np.sqrt(np.maximum(self.reach**2 - y**2, 0))
        return self.spans(row, -half, half)

    def raster(self, rows: Rows, spans: Spans, planes: Floats) -> Iterator[tuple[Ints, Floats]]:
        """In batches, the texels within reach of shapes' spans, and A x + B y + C there. `planes` is (3, N)."""
        disc, step = self._reached(rows.row, rows.y), self.texels.step[0]
        start = np.maximum(spans.start, disc.start)
        counts = np.maximum(np.minimum(spans.stop, disc.stop) - start, 0)
        a, b, c = rows.spread(planes)
        first = a * ((start - rows.row * self.texels.columns + 0.5) * step - self.eye.x) + b * rows.y + c
        for part in batches(counts, BATCH):
            size = counts[part]
            along = items(0 * size, size)
            yield start[part].repeat(size) + along, first[part].repeat(size) + (a[part] * step).repeat(size) * along

    def fill(self, corners: Complexes) -> Spans:
        """What is in range, in the cone, and in a counter-clockwise polygon whose last corner repeats its first."""
        step = float(self.texels.step[1])
        bottom = max(ceil((self.eye.y - self.reach) / step - 0.5), 0)
        row = np.arange(bottom, min(floor((self.eye.y + self.reach) / step + 0.5), self.texels.rows))
        if not len(row):
            return Spans.none()
        disc = self._reached(row, (row + 0.5) * step - self.eye.y)
        level = self.texels.first_from(corners.imag + self.eye.y, 1)
        level = np.minimum(np.maximum(level, bottom), bottom + len(row))
        rise, along = level[1:] - level[:-1], corners[1:] - corners[:-1]
        rows = self._rows(np.minimum(level[1:], level[:-1]), np.abs(rise))
        slope = along.real / np.where(rise, along.imag, 1)
        x, y, slope = rows.spread(np.array([corners.real[:-1] + self.eye.x, corners.imag[:-1], slope]))
        texel = rows.row * self.texels.columns + self.texels.first_from(x + (rows.y - y) * slope, 0)
        row = rows.row - bottom
        texel = np.minimum(np.maximum(texel, disc.start[row]), disc.stop[row])
        leaves = rows.spread(rise > 0)
        result = Spans.between(texel[~leaves], texel[leaves])
        if self.eye.cone >= 2 * pi - 1e-6:
            return result
        # The rest of the turn is the shadow of three tiny walls around the eye.
        turns = self.eye.heading + np.linspace(self.eye.cone / 2, 2 * pi - self.eye.cone / 2, 4)
        posts: Complexes = np.exp(1j * turns) * self.texels.step.min() * 1e-6
        return result.without(self.behind(posts[:-1], posts[1:], self.reach)[1])

    def behind(self, a: Complexes, b: Complexes, reach: Floats | float) -> tuple[Rows, Spans]:
        """The shadows, at least as far as `reach`, of walls that run counter-clockwise about the eye from a to b."""
        rows, eye = self.rows(*self.extent(a, b, reach)), 0 * a
        return rows, self.spans(rows.row, *inside(left_of(np.array([eye, b, b]), np.array([a, eye, a])), rows))

    def extent(self, a: Complexes, b: Complexes, reach: Floats | float) -> tuple[Floats, Floats]:
        """The least and greatest y that those shadows have."""
        ends = np.array([a, b])
        ys = np.concatenate([ends.imag, ends.imag * reach / np.maximum(np.abs(ends), 1e-300)])
        down, up = (a.real <= 0) & (b.real >= 0), (a.real >= 0) & (b.real <= 0)
        slack = self.texels.step[1] * 1e-6
        return np.where(down, -reach, ys.min(axis=0)) - slack, np.where(up, reach, ys.max(axis=0)) + slack


def left_of(a: Complexes, b: Complexes) -> Floats:
    """(3, ...): A, B and C of the half-planes A x + B y + C >= 0 to the left of a->b."""
    return np.array([a.imag - b.imag, b.real - a.real, a.real * b.imag - a.imag * b.real])


def inside(lines: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves its shape. `lines` is (3, K, N): K half-planes for each, as from `left_of`."""
    # A level line is given the least of tilts, so that it bounds a row far to its left or far to its right.
    a = np.where(np.abs(lines[0]) < 1e-200, 1e-200, lines[0])
    scale, b, c, side = rows.spread(np.array([-1 / a, lines[1], lines[2], a * np.inf]))
    bound = (b * rows.y + c + 1e-100) * scale
    return np.minimum(bound, side).max(axis=0), np.maximum(bound, side).min(axis=0)


def near(a: Complexes, b: Complexes, distance: float, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves the points within `distance` of its segment. Left is past right if it misses."""
    out = (a - b) * (1j * distance / np.abs(b - a))
    corners = np.array([a + out, b + out, b - out, a - out, a + out])
    left, right = inside(left_of(corners[:-1], corners[1:]), rows)
    left, right = np.where(left <= right, left, np.inf), np.where(left <= right, right, -np.inf)
    ends = rows.spread(np.array([a, b]))
    square = distance**2 - (rows.y - ends.imag) ** 2
    half = np.where(square >= 0, np.sqrt(np.abs(square)), -np.inf)
    return np.minimum(left, (ends.real - half).min(axis=0)), np.maximum(right, (ends.real + half).max(axis=0))
