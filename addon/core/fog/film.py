"""An animation's pictures, each made from the one before by redoing only what has changed.

The method is that of dirty rectangles. A viewer that has moved can change only the texels that it saw or now sees, and
those that the blur reaches from them. The pictures are redone in a window around these, and a window stays on the list
until its fade has ended. Every frame is the same as if the whole map had been redone.
"""

import numpy as np

from ..arrays import Array, Bools
from .marks import NO_MARKS, Marks
from .picture import Knowledge, blur_margin, fade, soften
from .texels import Spans, Texels, coverage
from .windows import Window, merged


def at_once(
    texels: Texels, blur: float, frame: int, seen: list[Spans], marks: Marks, first_seen: Array | None = None
) -> Knowledge:
    """What is known from one moment, and from `first_seen` before it."""
    viewers = coverage(seen, texels)
    now = np.where(viewers > 0, np.float32(frame), np.float32(np.inf))
    Spans.union([marks.explored, marks.shown]).lower(now, frame)
    if first_seen is not None:
        now = np.minimum(now, first_seen)
        now[marks.hidden.mask(texels)] = np.inf
    return Knowledge(texels, viewers, now, blur, marks.shown)


class Film:
    def __init__(self, texels: Texels, blur: float, fade_frames: int) -> None:
        self._texels = texels
        self._blur = blur
        self._fade_frames = fade_frames
        self._radius = texels.across(blur)
        self._seen: list[Spans] = []
        self._marks = NO_MARKS
        # As `_first_seen`, but it keeps what a region has hidden again. None until one does.
        self._ever_seen: Array | None = None
        self._fading: list[Window] = []
        self._viewers = np.zeros(texels.shape, np.uint16)
        self._first_seen = np.full(texels.shape, np.inf, np.float32)
        # From 0 to 255: what is in sight; that, as far as it has faded; and what has ever been in sight.
        self._visible = np.zeros(texels.shape, np.uint8)
        self.shown: Array = self._visible.copy()
        self.explored: Array = self._visible.copy()

    @property
    def knowledge(self) -> Knowledge:
        shown = self._marks.shown
        viewers = self._viewers - shown.mask(self._texels) if len(shown.start) else self._viewers
        return Knowledge(self._texels, viewers, self._first_seen, self._blur, shown)

    @property
    def ever_seen(self) -> Array:
        """(H, W): the frame at which each texel first showed, even if it was hidden again later."""
        return self._first_seen if self._ever_seen is None else np.minimum(self._ever_seen, self._first_seen)

    def advance(self, frame: int, seen: list[Spans], passed: list[Spans], marks: Marks = NO_MARKS) -> None:
        """Go on to a frame. `seen` has each viewer's texels, and `passed` any that were seen since the last frame.

        A viewer whose spans are the same object as before costs nothing.
        """
        before = self._seen
        self._seen = seen = [*seen, marks.shown]  # counted as one more viewer
        has_new_marks = marks is not self._marks
        self._marks = marks
        if not before:
            self._begin(frame)
            return
        if has_new_marks:
            self._forget(marks.hidden)
            passed = [*passed, marks.explored]
        if len(marks.hidden.start):
            passed = [spans.without(marks.hidden) for spans in passed]
        moved = [(old, new) for old, new in zip(before, seen) if old is not new]
        changed = self._windows([[old, new] for old, new in moved])
        self._count_viewers(moved, changed)
        for window in changed:
            self._visible[window] = self._softened(self._viewers[self._widened(window)] > 0, window)
        self._explore(frame, [*passed, *(new for _, new in moved)])
        self._fade(changed)

    def _begin(self, frame: int) -> None:
        """The first frame has nothing to fade from."""
        self._viewers = coverage(self._seen, self._texels)
        self._visible = soften(self._viewers > 0, self._radius)
        Spans.union(self._seen).lower(self._first_seen, frame)
        self.shown = self._visible.copy()
        self.explored = self._visible.copy()
        self._explore(frame, [self._marks.explored])

    def _forget(self, hidden: Spans) -> None:
        if not len(hidden.start):
            return
        self._ever_seen = self.ever_seen.copy()
        self._first_seen[hidden.mask(self._texels)] = np.inf
        self._soften_explored([hidden])

    def _count_viewers(self, moved: list[tuple[Spans, Spans]], changed: list[Window]) -> None:
        if changed == [Window.whole(self._texels)]:
            self._viewers = coverage(self._seen, self._texels)
            return
        for old, new in moved:
            self._viewers.ravel()[old.without(new).indices()] -= 1
            self._viewers.ravel()[new.without(old).indices()] += 1

    def _explore(self, frame: int, fresh: list[Spans]) -> None:
        Spans.union(fresh).lower(self._first_seen, frame)
        self._soften_explored(fresh)

    def _soften_explored(self, changed: list[Spans]) -> None:
        for window in self._windows([[spans] for spans in changed]):
            self.explored[window] = self._softened(self._first_seen[self._widened(window)] < np.inf, window)

    def _fade(self, changed: list[Window]) -> None:
        windows = merged(self._fading + changed, self._texels)
        # Windows overlap, so all are read before any is written.
        faded = [fade(self.shown[window], self._visible[window], self._fade_frames) for window in windows]
        self._fading = []
        for window, values in zip(windows, faded):
            self.shown[window] = values
            if not np.array_equal(values, self._visible[window]):
                self._fading.append(window)

    def _windows(self, groups: list[list[Spans]]) -> list[Window]:
        """Windows that hold all that a change within each group of spans can soften."""
        tight = (Window.around(group, self._texels) for group in groups)
        return merged([self._widened(window) for window in tight if window is not None], self._texels)

    def _widened(self, window: Window) -> Window:
        return window.widened(blur_margin(self._radius), self._texels)

    def _softened(self, mask: Bools, window: Window) -> Array:
        """The window's part of a mask that was cut with a margin around it, softened."""
        return soften(mask, self._radius)[window.within(self._widened(window))]
