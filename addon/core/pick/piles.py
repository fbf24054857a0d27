"""Many pixels through a deep pile of triangles, in bounded memory.

The triangles are taken in *slabs*, from the front, each with about as many tests as fit in memory. A pixel is asked
about only while a triangle that is still to come could be in front of the best that it has. Under an opaque pile, the
first slab settles nearly all.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints, batches
from .crossings import DEPTH_TIE, Crossings

# Pixels within triangles' boxes, for one slab. Each may become a crossing, at some hundred bytes.
TESTS_IN_SLAB = 1 << 18
# Pixels are counted in this many cells along each side of their box.
CELLS = 64


def pixels_within(x: Floats, y: Floats, box: Floats, boxes: Floats) -> Ints:
    """At most how many pixels lie in each of (4, T) boxes, from a table of their running sums."""
    low = np.tile(box[:2], 2)[:, None]
    scale = CELLS / np.maximum(np.tile(box[2:], 2)[:, None] - low, 1e-9)
    column, row = ((np.array([x, y]) - low[:2]) * scale[:2]).clip(0, CELLS - 1).astype(np.int64)
    table = np.zeros((CELLS + 1, CELLS + 1), np.int64)
    table[1:, 1:] = np.bincount(row * CELLS + column, minlength=CELLS**2).reshape(CELLS, CELLS).cumsum(0).cumsum(1)
    left, bottom, right, top = ((boxes - low) * scale).clip(0, CELLS - 1).astype(np.int64)
    return table[top + 1, right + 1] - table[bottom, right + 1] - table[top + 1, left] + table[bottom, left]


def nearest(
    pixel_count: int, tests: Ints, depths: Floats, ranks: Ints, cross: Callable[[Ints, Ints], Crossings]
) -> Crossings:
    """Each pixel's first crossing. Triangles have their `tests`, least depths and `Crossings.rank`s.

    `cross` gives the crossings that count, of some of the pixels with some of the triangles.
    """
    order = np.lexsort((-ranks, depths.astype(np.float32)))
    nearest_to_come = np.minimum.accumulate(depths[order][::-1])[::-1]
    highest_to_come = np.maximum.accumulate(ranks[order][::-1])[::-1]
    depth = np.full(pixel_count, np.inf)
    rank = np.full(pixel_count, -1, np.int64)
    best = cross(order[:0], order[:0])
    for slab in batches(tests[order], TESTS_IN_SLAB):
        least = nearest_to_come[slab.start]
        tie = DEPTH_TIE * abs(least)
        is_open = (depth > least + tie) | ((depth >= least - tie) & (rank < highest_to_come[slab.start]))
        if not is_open.any():
            break
        found = Crossings.joined([best, cross(np.flatnonzero(is_open), order[slab])])
        best = found.take(found.nearest())
        depth[best.pixel] = best.depth
        rank[best.pixel] = best.rank
    return best
