"""Shapes around an eye, cut into spans row by row. Points are complex numbers, counted from the eye."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import pi

import numpy as np

from ..arrays import Array, Complexes, Floats, Ints, batches, items
from ..geometry import as_complex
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
    height: float = 0.0  # above its feet

    @property
    def place(self) -> Floats:
        return np.array([self.x, self.y, self.z])


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of texels that each of N shapes may reach, one shape after another."""

    counts: Ints  # (N,)
    first: Ints  # per row: the number of its first texel
    y: Floats
    eye_x: Floats
    reach: Floats

    def spread(self, values: Array) -> Array:
        """From (..., N) values of the shapes, those of the rows."""
        return values.repeat(self.counts, axis=-1)

    @property
    def half(self) -> Floats:
        """How far to each side of the eye a row is in range."""
        return np.sqrt(np.maximum(self.reach**2 - self.y**2, 0))


class Canvas:
    """A sheet of texels for each of some eyes, numbered one sheet after another. `who` tells each shape's eye."""

    def __init__(self, texels: Texels, eyes: Sequence[Eye]) -> None:
        self.texels = texels
        self.eyes = eyes
        self.x, self.y, sight_range = np.array([(eye.x, eye.y, eye.sight_range) for eye in eyes], float).T
        furthest = np.hypot(np.abs(self.x) + texels.size[0], np.abs(self.y) + texels.size[1])
        self.reach: Floats = np.minimum(sight_range, furthest) * (1 + 1e-12)  # a centre at the very range is in it
        self._sheet = texels.count + 1  # with a spare texel, so that no span runs from one sheet into the next

    def rows(self, low: Floats, high: Floats, who: Ints | int = 0) -> Rows:
        """The rows whose centres lie from low to high, both included."""
        first = self.texels.first_from(np.maximum(low, -self.reach[who]) + self.y[who], 1)
        stop = self.texels.first_after(np.minimum(high, self.reach[who]) + self.y[who], 1)
        return self._rows(first, np.maximum(stop - first, 0), who + 0 * first)

    def _rows(self, first: Ints, counts: Ints, who: Ints) -> Rows:
        row = items(first, counts)
        x, y, reach = np.array([self.x, self.y, self.reach])[:, who].repeat(counts, axis=1)
        start = row * self.texels.columns + (who.astype(np.int64) * self._sheet).repeat(counts)
        return Rows(counts, start, (row + 0.5) * self.texels.step[1] - y, x, reach)

    def spans(self, rows: Rows, left: Floats, right: Floats) -> Spans:
        """The texels whose centres lie from left to right, both included."""
        start, stop = self.texels.first_from(left + rows.eye_x, 0), self.texels.first_after(right + rows.eye_x, 0)
        return Spans(rows.first + start, rows.first + stop)

    def by_eye(self, spans: Spans) -> list[Spans]:
        """Sorted spans, as each eye's own."""
        bounds = spans.start.searchsorted(self._sheet * np.arange(len(self.eyes) + 1, dtype=np.int64)).tolist()
        parts = enumerate(slice(start, stop) for start, stop in pairwise(bounds))
        return [Spans(spans.start[part] - n * self._sheet, spans.stop[part] - n * self._sheet) for n, part in parts]

    def raster(self, rows: Rows, spans: Spans, planes: Floats) -> Iterator[tuple[Ints, Floats]]:
        """In batches, the texels within range of shapes' spans, and A x + B y + C there. `planes` is (3, N)."""
        disc = self.spans(rows, -rows.half, rows.half)
        step = self.texels.step[0]
        start = np.maximum(spans.start, disc.start)
        counts = np.maximum(np.minimum(spans.stop, disc.stop) - start, 0)
        a, b, c = rows.spread(planes)
        first = a * ((start - rows.first + 0.5) * step - rows.eye_x) + b * rows.y + c
        for part in batches(counts, BATCH):
            size = counts[part]
            along = items(0 * size, size)
            yield start[part].repeat(size) + along, first[part].repeat(size) + (a[part] * step).repeat(size) * along

    def fill(self, a: Complexes, b: Complexes, who: Ints) -> Spans:
        """What is in range, in the cone, and in each eye's polygon, whose edges run counter-clockwise from a to b."""
        reach = self.reach[who]
        low, high = (self.texels.first_from(np.clip(end.imag, -reach, reach) + self.y[who], 1) for end in (a, b))
        rows = self._rows(np.minimum(low, high), np.abs(high - low), who)
        slope = (b - a).real / np.where(high == low, 1, (b - a).imag)
        x, y, slope = rows.spread(np.array([a.real, a.imag, slope]))
        half = rows.half
        leaves = rows.spread(high > low)
        x = np.minimum(np.maximum(x + (rows.y - y) * slope, -half), half)
        texel = rows.first + self.texels.first_from(x + rows.eye_x, 0)
        result = Spans.between(texel[~leaves], texel[leaves])
        if not (narrow := [n for n, eye in enumerate(self.eyes) if eye.cone < 2 * pi - 1e-6]):
            return result
        # The rest of the turn is the shadow of three tiny walls around the eye.
        heading, cone = np.array([(self.eyes[n].heading, self.eyes[n].cone) for n in narrow], float).T
        turns: Floats = heading + cone / 2 + (2 * pi - cone) * np.arange(4)[:, None] / 3
        posts = as_complex(np.stack([np.cos(turns), np.sin(turns)], axis=2) * self.texels.step.min() * 1e-6)
        who = np.tile(narrow, 3)
        return result.without(self.behind(posts[:-1].ravel(), posts[1:].ravel(), self.reach[who], who)[1])

    def behind(self, a: Complexes, b: Complexes, reach: Floats, who: Ints | int = 0) -> tuple[Rows, Spans]:
        """The shadows, at least as far as `reach`, of walls that run counter-clockwise about the eye from a to b."""
        rows = self.rows(*self.extent(a, b, reach), who)
        eye = 0 * a
        return rows, self.spans(rows, *inside(left_of(np.array([eye, b, b]), np.array([a, eye, a])), rows))

    def extent(self, a: Complexes, b: Complexes, reach: Floats) -> tuple[Floats, Floats]:
        """The least and greatest y that those shadows have."""
        ends = np.array([a, b])
        ys = np.concatenate([ends.imag, ends.imag * reach / np.maximum(np.abs(ends), 1e-300)])
        down = (a.real <= 0) & (b.real >= 0)
        up = (a.real >= 0) & (b.real <= 0)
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
    x, y = rows.spread(np.array([[a.real, b.real], [a.imag, b.imag]]))
    square = distance**2 - (rows.y - y) ** 2
    half = np.where(square >= 0, np.sqrt(np.abs(square)), -np.inf)
    return np.minimum(left, (x - half).min(axis=0)), np.maximum(right, (x + half).max(axis=0))
