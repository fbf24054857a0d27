"""Cutting convex polygons by a line or a plane: one pass of the Sutherland-Hodgman method, for many at once.

Walking round a polygon, each corner that is inside is kept, and a new one is made wherever an edge crosses over.
"""

import numpy as np

from .arrays import Floats, Ints, following, offsets, owners
from .geometry import lerp


def clip(corners: Floats, sizes: Ints, inside: Floats, keep_touching: bool = False) -> tuple[Floats, Ints]:
    """The parts of polygons where `inside`, which is linear and given at each corner, is not negative.

    The polygons lie end to end in the (N, K) `corners`, whose every column is blended. Returns the new corners, and
    how many each polygon has now. One that only touches the cut has none, unless `keep_touching` is set.
    """
    polygon = owners(sizes)
    ahead = following(offsets(sizes))
    crosses = np.sign(inside) * np.sign(inside[ahead]) < 0

    # Always from the inner end, so that two polygons cut their shared edge at the very same point.
    inner = np.where(inside > 0, np.arange(len(inside)), ahead)
    outer = np.where(inside > 0, ahead, np.arange(len(inside)))
    share = inside[inner] / np.where(crosses, inside[inner] - inside[outer], 1)
    cuts = lerp(corners[inner], corners[outer], share)

    keep = np.stack([inside >= 0, crosses], axis=1)
    if not keep_touching:
        keep &= (np.bincount(polygon, inside > 0, len(sizes)) > 0)[polygon, None]
    new_sizes = np.bincount(polygon, keep.sum(axis=1), len(sizes)).astype(np.int64)
    return np.stack([corners, cuts], axis=1)[keep], new_sizes
