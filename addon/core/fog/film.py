"""An animation's pictures, each made from the one before by redoing only what has changed."""

import numpy as np

from ..arrays import Array
from .picture import Knowledge, fade, reach_of, soften
from .texels import Spans, Texels, coverage

Window = tuple[slice, slice]


class Film:
    def __init__(self, texels: Texels, blur: float, fade_frames: int) -> None:
        self._texels = texels
        self._blur = blur
        self._fade_frames = fade_frames
        self._radius = texels.across(blur)
        self._seen: list[Spans] | None = None
        self._fading: list[Window] = []
        self._viewers = np.zeros(texels.shape, np.uint16)
        self._first_seen = np.full(texels.shape, np.inf, np.float32)
        self._visible = np.zeros(texels.shape, np.uint8)
        # From 0 to 255: what is in sight, as far as it has faded, and what has ever been.
        self.shown: Array = self._visible.copy()
        self.explored: Array = self._visible.copy()

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self._texels, self._viewers, self._first_seen, self._blur)

    def advance(self, frame: int, seen: list[Spans], passed: list[Spans]) -> None:
        """Go on to a frame. `seen` has each viewer's texels, and `passed` any that were seen since the last frame.

        A viewer whose spans are the same object as before costs nothing.
        """
        before = self._seen
        self._seen = seen
        moved = [(old, new) for old, new in zip(before or (), seen) if old is not new]
        windows = self._windows([[*pair] for pair in moved]) if before else [self._whole]
        if windows == [self._whole]:
            self._viewers = coverage(seen, self._texels)
        else:
            for old, new in moved:
                self._viewers.ravel()[old.without(new).indices()] -= 1
                self._viewers.ravel()[new.without(old).indices()] += 1
        for window in windows:
            self._visible[window] = self._softened(self._viewers[self._widened(window)] > 0, window)

        fresh = [*passed, *(new for _, new in moved)] if before else seen
        Spans.union(fresh).lower(self._first_seen, frame)
        if not before:
            self.shown, self.explored = self._visible.copy(), self._visible.copy()
            return
        for window in self._windows([[spans] for spans in fresh]):
            self.explored[window] = self._softened(self._first_seen[self._widened(window)] < np.inf, window)

        # Windows overlap, so all are read before any is written.
        windows = self._merged(self._fading + windows)
        faded = [fade(self.shown[window], self._visible[window], self._fade_frames) for window in windows]
        for window, values in zip(windows, faded):
            self.shown[window] = values
        self._fading = [w for w, values in zip(windows, faded) if not np.array_equal(values, self._visible[w])]

    @property
    def _whole(self) -> Window:
        return slice(0, self._texels.rows), slice(0, self._texels.columns)

    def _windows(self, groups: list[list[Spans]]) -> list[Window]:
        """Rectangles that hold all that a change within each group of spans can soften."""
        windows: list[Window] = []
        for group in groups:
            first = np.concatenate([s.start for s in group])
            last = np.concatenate([s.stop for s in group]) - 1
            if len(first):
                (low, left), (high, right) = (
                    np.divmod(first, self._texels.columns),
                    np.divmod(last, self._texels.columns),
                )
                columns = slice(left.min(), right.max() + 1) if (low == high).all() else self._whole[1]
                windows.append(self._widened((slice(low.min(), high.max() + 1), columns)))
        return self._merged(windows)

    def _merged(self, windows: list[Window]) -> list[Window]:
        """Fewer windows that cover the same: two become one where that is no more work."""
        result: list[Window] = []
        for window in windows:
            for other in result[-8:]:
                rows, columns = (slice(min(a.start, b.start), max(a.stop, b.stop)) for a, b in zip(window, other))
                if _area((rows, columns)) <= _area(window) + _area(other):
                    result.remove(other)
                    window = rows, columns
            result.append(window)
        return result if sum(map(_area, result)) < self._texels.count else [self._whole]

    def _widened(self, window: Window) -> Window:
        reach = reach_of(self._radius)
        rows, columns = (
            slice(max(s.start - reach, 0), min(s.stop + reach, n)) for s, n in zip(window, self._texels.shape)
        )
        return rows, columns

    def _softened(self, mask: Array, window: Window) -> Array:
        """The window's part of a mask that was cut with a margin around it."""
        rows, columns = (
            slice(s.start - wide.start, s.stop - wide.start) for s, wide in zip(window, self._widened(window))
        )
        return soften(mask, self._radius)[rows, columns]


def _area(window: Window) -> int:
    return (window[0].stop - window[0].start) * (window[1].stop - window[1].start)
