"""The texels of a fog map, and sets of them as spans of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, batches, items

MAX_TEXELS = 16_384
MAX_FRAMES = 100_000


@dataclass(frozen=True)
class Texels:
    """A rectangle from (0, 0) to `size` in the plane's frame, each value taken at its texel's centre."""

    size: tuple[float, float]
    columns: int
    rows: int

    @staticmethod
    def over(size: tuple[float, float], resolution: int) -> "Texels":
        columns, rows = (max(1, round(resolution * side / max(size))) for side in size)
        return Texels(size, columns, rows)

    @property
    def count(self) -> int:
        return self.columns * self.rows

    @cached_property
    def step(self) -> Floats:
        return np.array([self.size[0] / self.columns, self.size[1] / self.rows])

    def across(self, distance: float) -> float:
        """A length in texels."""
        return distance / float(self.step.mean())

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def first_from(self, values: Floats, axis: int) -> Ints:
        """The first column (axis 0) or row (axis 1) whose centre is at or beyond each value."""
        return self._within(np.ceil(values / self.step[axis] - 0.5), axis)

    def first_after(self, values: Floats, axis: int) -> Ints:
        return self._within(np.floor(values / self.step[axis] + 0.5), axis)

    def _within(self, places: Floats, axis: int) -> Ints:
        return np.minimum(np.maximum(places, 0), self.shape[1 - axis]).astype(np.int64)

    def at(self, points: Floats) -> Ints:
        """The texels under (N, 2) points, or -1."""
        column, row = np.clip(points / self.step, 0, (self.columns - 1, self.rows - 1)).astype(np.int64).T
        return np.where(((points >= 0) & (points <= self.size)).all(axis=1), row * self.columns + column, -1)

    def centres(self, indices: Ints) -> Floats:
        row, column = np.divmod(indices, self.columns)
        return (np.stack([column, row], axis=1) + 0.5) * self.step


@dataclass(frozen=True, eq=False)
class Spans:
    """Texels start[i] to stop[i], numbered row by row."""

    start: Ints
    stop: Ints

    @staticmethod
    def none() -> "Spans":
        return Spans(np.empty(0, np.int64), np.empty(0, np.int64))

    @staticmethod
    def of(indices: Ints) -> "Spans":
        """The spans of rising (N,) texels."""
        gap = np.flatnonzero(np.diff(indices) > 1)
        return Spans(np.concatenate([indices[:1], indices[gap + 1]]), np.concatenate([indices[gap], indices[-1:]]) + 1)

    @staticmethod
    def union(parts: list["Spans"]) -> "Spans":
        """Sorted spans that neither touch nor overlap."""
        parts = parts or [Spans.none()]
        start, stop = np.concatenate([p.start for p in parts]), np.concatenate([p.stop for p in parts])
        real = start < stop
        return Spans.between(start[real], stop[real])

    @staticmethod
    def between(starts: Ints, stops: Ints) -> "Spans":
        """The texels that have more `starts` than `stops` at or before them. There are as many of each."""
        # The stable sort merges runs, and each edge of a shadow is one.
        start, stop = np.sort(starts, kind="stable"), np.sort(stops, kind="stable")
        real = start < stop
        start, stop = start[real], stop[real]
        gap = np.flatnonzero(start[1:] > stop[:-1])
        return Spans(np.concatenate([start[:1], start[gap + 1]]), np.concatenate([stop[gap], stop[-1:]]))

    def without(self, other: "Spans") -> "Spans":
        """These spans, which must be sorted and apart, less any others."""
        real = other.start < other.stop
        # Each of the others counts once against a texel, and each of these once for it.
        return Spans.between(
            *(np.concatenate(ends) for ends in ([self.start, other.stop[real]], [self.stop, other.start[real]]))
        )

    def indices(self) -> Ints:
        return items(self.start, self.stop - self.start)

    def holds(self, indices: Ints) -> Bools:
        return np.searchsorted(self.start, indices, "right") > np.searchsorted(self.stop, indices, "right")

    def mask(self, texels: Texels) -> Bools:
        edges = np.concatenate([[0], np.stack([self.start, self.stop], axis=1).ravel(), [texels.count]])
        return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges)).reshape(texels.shape)

    def lower(self, image: Array, value: float) -> None:
        """Bring an image's texels in these spans down to a value."""
        for part in batches(self.stop - self.start, 1 << 16):
            texel = Spans(self.start[part], self.stop[part]).indices()
            image.ravel()[texel[image.ravel()[texel] > value]] = value


def coverage(parts: list[Spans], texels: Texels) -> Array:
    """(H, W): how many of the sets hold each texel."""
    # The lowest bit tells a start from a stop. The first and the last mark only frame the image.
    marks = np.concatenate([[0], *(2 * p.start + 1 for p in parts), *(2 * p.stop for p in parts), [2 * texels.count]])
    marks = np.sort(marks.astype(np.int32), kind="stable")
    level = (2 * (marks[:-1] & 1) - 1).cumsum(dtype=np.uint16) + np.uint16(1)
    return level.repeat(np.diff(marks >> 1)).reshape(texels.shape)
