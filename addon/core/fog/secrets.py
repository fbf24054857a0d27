"""Which points between texel centres may be behind a wall, for a picture that is finer than its fog.

A bake knows only its centres. A straight wall cannot pass between a point and all four centres around it, so a point is
safe if those four were seen. The corner of a hidden room can, but it then holds a centre close by that lies between two
seen ones. The points around such a *tip* are kept dark too.
"""

from itertools import product

import numpy as np

from ..arrays import Bools, Floats, Ints

# From a tip to the two seen centres that it lies between, in texels, one way.
FLANKS = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))
# The furthest that those lie along an axis.
LONGEST_SHIFT = 2
# A point this close to a centre, in texels, is on it: a picture at the fog's own resolution loses nothing.
ON_CENTRE = 1e-3
# Beyond the outermost centres a slanted wall runs on unseen. A hidden centre counts this many texels along the border.
BORDER_REACH = 2


class Secrets:
    def __init__(self, seen: Bools) -> None:
        hidden = ~seen
        # Both masks get one more centre all round, for the points beyond the outermost ones.
        self._hidden = np.pad(hidden, 1, "edge")
        self._doubtful = np.pad(hidden | _with_neighbours(_tips(seen)), 1, "edge")
        _spread_along_borders(self._doubtful)

    def may_hold(self, u: Floats, v: Floats) -> Bools:
        """Whether the points at some UVs may be ones that nobody saw."""
        left, right = _around(u, self._hidden.shape[1] - 2)
        low, high = _around(v, self._hidden.shape[0] - 2)
        doubtful = self._doubtful
        between = doubtful[low, left] | doubtful[low, right] | doubtful[high, left] | doubtful[high, right]
        on_centre = (left == right) & (low == high)
        between[on_centre] = self._hidden[low[on_centre], left[on_centre]]
        return between


def _tips(seen: Bools) -> Bools:
    """The hidden centres that lie between two seen ones."""
    flanked = np.zeros_like(seen)
    for up, right in FLANKS:
        flanked |= _shifted(seen, up, right) & _shifted(seen, -up, -right)
    return flanked & ~seen


def _with_neighbours(mask: Bools) -> Bools:
    """A mask and the eight texels around each of its own."""
    result = np.zeros_like(mask)
    for up, right in product((-1, 0, 1), repeat=2):
        result |= _shifted(mask, up, right)
    return result


def _spread_along_borders(mask: Bools) -> None:
    for border in (mask[0], mask[-1], mask[:, 0], mask[:, -1]):
        within_reach = np.convolve(border, np.ones(2 * BORDER_REACH + 1))[BORDER_REACH:-BORDER_REACH]
        border |= within_reach > 0


def _around(shares: Floats, count: int) -> tuple[Ints, Ints]:
    """The centres before and after some places along one axis, counted from one outside the map."""
    places = np.clip(shares, 0, 1) * count + 0.5
    before = np.floor(places + ON_CENTRE).astype(np.int64)
    after = np.ceil(places - ON_CENTRE).astype(np.int64)
    return before, after


def _shifted(mask: Bools, up: int, right: int) -> Bools:
    """Each texel takes the value of the one that far from it, or False from outside."""
    height, width = mask.shape
    row = LONGEST_SHIFT + up
    column = LONGEST_SHIFT + right
    return np.pad(mask, LONGEST_SHIFT)[row : row + height, column : column + width]
