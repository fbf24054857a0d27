"""The texels of a fog map, and sets of them as spans of rows."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, batches, ranges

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

    @property
    def step(self) -> Floats:
        return np.array([self.size[0] / self.columns, self.size[1] / self.rows])

    def first_from(self, values: Floats, axis: int) -> Ints:
        """The first column (axis 0) or row (axis 1) whose centre is at or beyond each value."""
        return np.clip(np.ceil(values / self.step[axis] - 0.5), 0, (self.columns, self.rows)[axis]).astype(np.int64)

    def first_after(self, values: Floats, axis: int) -> Ints:
        return np.clip(np.floor(values / self.step[axis] + 0.5), 0, (self.columns, self.rows)[axis]).astype(np.int64)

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
        return Spans.union([Spans(indices, indices + 1)])

    @staticmethod
    def union(parts: list["Spans"]) -> "Spans":
        """Sorted spans that neither touch nor overlap."""
        start, stop = (
            np.concatenate([Spans.none().start, *ends]) for ends in ([p.start for p in parts], [p.stop for p in parts])
        )
        real = start < stop
        # Each start crosses into a shadow and each stop out of one. Where they balance, there is a gap.
        # The stable sort merges runs, and each shadow is one.
        start, stop = np.sort(start[real], kind="stable"), np.sort(stop[real], kind="stable")
        gap = np.flatnonzero(start[1:] > stop[:-1])
        return Spans(np.append(start[:1], start[gap + 1]), np.append(stop[gap], stop[-1:]))

    def without(self, other: "Spans") -> "Spans":
        """These spans, which must be sorted and apart, less any others."""
        if not len(self.start):
            return self
        outside = Spans(np.append(-1, self.stop), np.append(self.start, 1 << 40))
        hidden = Spans.union([outside, other])
        return Spans(hidden.stop[:-1], hidden.start[1:])

    def indices(self) -> Ints:
        return ranges(self.start, self.stop - self.start)[1]

    def holds(self, indices: Ints) -> Bools:
        return np.searchsorted(self.start, indices, "right") > np.searchsorted(self.stop, indices, "right")

    def mask(self, texels: Texels) -> Bools:
        edges = np.concatenate([[0], np.stack([self.start, self.stop], axis=1).ravel(), [texels.count]])
        return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges)).reshape(texels.rows, texels.columns)

    def paint(self, image: Array, value: float) -> None:
        for part in batches(self.stop - self.start, 1 << 20):
            image.ravel()[Spans(self.start[part], self.stop[part]).indices()] = value


def coverage(parts: list[Spans], texels: Texels) -> Array:
    """(H, W): how many of the sets hold each texel."""
    places = np.concatenate([[0], *(part.start for part in parts), *(part.stop for part in parts)]).astype(np.int64)
    change = np.concatenate([[0], np.repeat([1, -1], (len(places) - 1) // 2)])
    order = np.argsort(places, kind="stable")
    level = np.cumsum(change[order]).astype(np.uint16)
    return np.repeat(level, np.diff(places[order], append=texels.count)).reshape(texels.rows, texels.columns)
