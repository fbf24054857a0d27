"""The texels of a fog map, and sets of them as spans.

Texels are numbered row by row, and a set of them is run-length encoded, so that its cost goes by its outline and not by
its area. Sets are combined as intervals on a line are: sort the starts and the stops, and keep what is inside.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, batches, items, ranges

MAX_TEXELS = 16_384
MAX_FRAMES = 100_000
# Texels whose numbers are listed at once.
LISTED_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Texels:
    """A rectangle from (0, 0) to `size` in the plane's frame, each value taken at its texel's centre."""

    size: tuple[float, float]
    columns: int
    rows: int

    @staticmethod
    def over(size: tuple[float, float], resolution: int) -> "Texels":
        """Texels as square as can be, `resolution` of them along the longer side."""
        columns, rows = (max(1, round(resolution * side / max(size))) for side in size)
        return Texels(size, columns, rows)

    @property
    def count(self) -> int:
        return self.columns * self.rows

    @cached_property
    def step(self) -> Floats:
        """A texel's width and height."""
        return np.array([self.size[0] / self.columns, self.size[1] / self.rows])

    def across(self, distance: float) -> float:
        """A length in texels."""
        return distance / float(self.step.mean())

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def rows_within(self, extents: Floats) -> Ints:
        """The most rows that shapes of some extents along y can meet."""
        return np.minimum(extents / self.step[1] + 1, self.rows).astype(np.int64)

    def first_from(self, values: Floats, axis: int) -> Ints:
        """The first column (axis 0) or row (axis 1) whose centre is at or beyond each value."""
        return self._clamped(np.ceil(values / self.step[axis] - 0.5), axis)

    def first_after(self, values: Floats, axis: int) -> Ints:
        """The first column or row whose centre is beyond each value."""
        return self._clamped(np.floor(values / self.step[axis] + 0.5), axis)

    def _clamped(self, places: Floats, axis: int) -> Ints:
        count = self.rows if axis else self.columns
        return np.minimum(np.maximum(places, 0), count).astype(np.int64)

    def at(self, points: Floats) -> Ints:
        """The texels under (N, 2) points, or -1."""
        column, row = np.clip(points / self.step, 0, (self.columns - 1, self.rows - 1)).astype(np.int64).T
        on_map = ((points >= 0) & (points <= self.size)).all(axis=1)
        return np.where(on_map, row * self.columns + column, -1)

    def centres(self, indices: Ints) -> Floats:
        row, column = np.divmod(indices, self.columns)
        return (np.stack([column, row], axis=1) + 0.5) * self.step


@dataclass(frozen=True, eq=False)
class Spans:
    """The texels from start[i] up to, but not with, stop[i].

    Spans are *tidy* if they are sorted, none is empty, and none touches the next. Every method here gives tidy spans,
    and needs its own to be so. Those that it is given may be any, such as the shadows of many walls.
    """

    start: Ints
    stop: Ints

    @staticmethod
    def none() -> "Spans":
        return Spans(np.empty(0, np.int64), np.empty(0, np.int64))

    @staticmethod
    def of(indices: Ints) -> "Spans":
        """The spans of rising (N,) texels."""
        gap = np.flatnonzero(np.diff(indices) > 1)
        first = np.concatenate([indices[:1], indices[gap + 1]])
        last = np.concatenate([indices[gap], indices[-1:]])
        return Spans(first, last + 1)

    @staticmethod
    def of_mask(mask: Bools) -> "Spans":
        bounds = np.flatnonzero(np.diff(mask.ravel(), prepend=False, append=False))
        return Spans(bounds[::2], bounds[1::2])

    @staticmethod
    def union(parts: list["Spans"]) -> "Spans":
        parts = parts or [Spans.none()]
        start = np.concatenate([part.start for part in parts])
        stop = np.concatenate([part.stop for part in parts])
        filled = start < stop
        return Spans.between(start[filled], stop[filled])

    @staticmethod
    def between(starts: Ints, stops: Ints) -> "Spans":
        """The texels that have more `starts` than `stops` at or before them. There are as many of each."""
        # Those are the texels from the k-th start to the k-th stop, for any k. The stable sort is the quicker here: it
        # merges runs that are already sorted, and each edge of a shadow is one.
        start = np.sort(starts, kind="stable")
        stop = np.sort(stops, kind="stable")
        filled = start < stop
        start = start[filled]
        stop = stop[filled]
        gap = np.flatnonzero(start[1:] > stop[:-1])
        return Spans(np.concatenate([start[:1], start[gap + 1]]), np.concatenate([stop[gap], stop[-1:]]))

    def without(self, other: "Spans") -> "Spans":
        # Each of these counts once for a texel. Each of the others, with its ends swapped, counts once against it.
        filled = other.start < other.stop
        starts = np.concatenate([self.start, other.stop[filled]])
        stops = np.concatenate([self.stop, other.start[filled]])
        return Spans.between(starts, stops)

    def intersection(self, other: "Spans") -> "Spans":
        return self.within(Spans.union([other]))

    def within(self, other: "Spans") -> "Spans":
        """The intersection with tidy spans, of which it touches only those that meet one of its own."""
        first = other.stop.searchsorted(self.start, "right")
        own, met = ranges(first, other.start.searchsorted(self.stop) - first)
        return Spans(np.maximum(self.start[own], other.start[met]), np.minimum(self.stop[own], other.stop[met]))

    @property
    def size(self) -> int:
        return int((self.stop - self.start).sum())

    def indices(self) -> Ints:
        return items(self.start, self.stop - self.start)

    def holds(self, indices: Ints) -> Bools:
        return np.searchsorted(self.start, indices, "right") > np.searchsorted(self.stop, indices, "right")

    def mask(self, texels: Texels) -> Bools:
        """(H, W): which texels they hold."""
        bounds = np.concatenate([[0], np.stack([self.start, self.stop], axis=1).ravel(), [texels.count]])
        is_span = np.arange(len(bounds) - 1) % 2 == 1  # gaps and spans take turns
        return np.repeat(is_span, np.diff(bounds)).reshape(texels.shape)

    def lower(self, image: Array, value: float) -> None:
        """Bring an image's texels in these spans down to a value."""
        flat = image.ravel()
        for part in batches(self.stop - self.start, LISTED_AT_ONCE):
            texel = Spans(self.start[part], self.stop[part]).indices()
            flat[texel[flat[texel] > value]] = value


def coverage(parts: list[Spans], texels: Texels) -> Array:
    """(H, W): how many of the sets hold each texel. That is a running sum, up at each start and down at each stop."""
    # An event is twice its texel, plus 1 for a start, so that one sort orders all. Two more stops frame the image.
    starts = [2 * part.start + 1 for part in parts]
    stops = [2 * part.stop for part in parts]
    events = np.concatenate([[0], *starts, *stops, [2 * texels.count]])
    events = np.sort(events.astype(np.int32), kind="stable")
    change = 2 * (events[:-1] & 1) - 1
    count = change.cumsum(dtype=np.uint16) + np.uint16(1)  # the sum wraps round, and the 1 undoes the framing stop
    return count.repeat(np.diff(events >> 1)).reshape(texels.shape)
