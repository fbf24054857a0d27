"""Rectangles of texels, as the slices that cut them from an image."""

from typing import NamedTuple

import numpy as np

from .texels import Spans, Texels

# A window is tried against only this many before it, so that merging takes time in proportion to their number.
MERGE_LOOKBACK = 8


class Window(NamedTuple):
    rows: slice
    columns: slice

    @staticmethod
    def whole(texels: Texels) -> "Window":
        return Window(slice(0, texels.rows), slice(0, texels.columns))

    @staticmethod
    def around(sets: list[Spans], texels: Texels) -> "Window | None":
        """A window that holds some sets of texels, or None if they are empty."""
        first = np.concatenate([spans.start for spans in sets])
        last = np.concatenate([spans.stop for spans in sets]) - 1
        if not len(first):
            return None
        first_row, left = np.divmod(first, texels.columns)
        last_row, right = np.divmod(last, texels.columns)
        rows = slice(first_row.min(), last_row.max() + 1)
        if (first_row != last_row).any():  # a span that runs on into the next row touches both sides of the map
            return Window(rows, slice(0, texels.columns))
        return Window(rows, slice(left.min(), right.max() + 1))

    @property
    def area(self) -> int:
        return (self.rows.stop - self.rows.start) * (self.columns.stop - self.columns.start)

    def widened(self, margin: int, texels: Texels) -> "Window":
        """With a margin all round, as far as the map goes."""
        return Window(_widened(self.rows, margin, texels.rows), _widened(self.columns, margin, texels.columns))

    def joined(self, other: "Window") -> "Window":
        """The least window that holds both."""
        return Window(_joined(self.rows, other.rows), _joined(self.columns, other.columns))

    def within(self, outer: "Window") -> "Window":
        """The same texels, counted from the corner of a window around them."""
        return Window(_counted_from(self.rows, outer.rows.start), _counted_from(self.columns, outer.columns.start))


def merged(windows: list[Window], texels: Texels) -> list[Window]:
    """Fewer windows that cover at least the same: two become one where that is no more work."""
    result: list[Window] = []
    for window in windows:
        for other in result[-MERGE_LOOKBACK:]:
            both = window.joined(other)
            if both.area <= window.area + other.area:
                result.remove(other)
                window = both
        result.append(window)
    return result if sum(window.area for window in result) < texels.count else [Window.whole(texels)]


def _widened(part: slice, margin: int, count: int) -> slice:
    return slice(max(part.start - margin, 0), min(part.stop + margin, count))


def _joined(one: slice, other: slice) -> slice:
    return slice(min(one.start, other.start), max(one.stop, other.stop))


def _counted_from(part: slice, origin: int) -> slice:
    return slice(part.start - origin, part.stop - origin)
