"""Closing the gaps in a crowd of small walls, such as grass, with a few bridges for each.

In a crowd every end has a gap to hundreds of walls. But a gap needs no bridge if a third wall is nearer to both of its
sides than they are to each other: the two narrower gaps are closed in their turn, and together they close the wide one.
What is left is a *relative neighbourhood graph*. Sight goes a little way into its notches, and never through.

Of two walls in the same sixth of a turn about an end, the nearer is always such a third. So only the nearest in each
sixth is weighed, and an end that has one in all six need look no further.
"""

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, group

SECTORS = 6
# About so many ends are within the radius that is tried first, and mostly fill all sectors.
FIRST_NEIGHBOURS = 24


def first_radii(points: Floats, most: float) -> Floats:
    """How far each of (N, 2) ends looks at first: less than `most` where they are many to a square of that side."""
    square, _ = group(np.floor(points / most))
    return most * np.minimum(np.sqrt(FIRST_NEIGHBOURS / (np.pi * np.bincount(square)[square])), 1)


def thinned(end: Ints, span: Complexes, count: int) -> tuple[Bools, Bools]:
    """Which bridges are needed, and which of `count` ends have one in every sector.

    A bridge leads from its `end` by its `span`. An end with fewer bridges than sectors keeps all.
    """
    is_crowded = np.bincount(end, minlength=count) >= SECTORS
    is_needed = ~is_crowded[end]
    is_surrounded = np.zeros(count, bool)
    weighed = np.flatnonzero(~is_needed)
    if len(weighed):
        row = (np.cumsum(is_crowded) - 1)[end[weighed]]
        nearest = _nearest_by_sector(row, span[weighed])
        is_surrounded[is_crowded] = (nearest >= 0).all(axis=0)
        spans = np.where(nearest >= 0, span[weighed[nearest]], np.inf)
        is_needed[weighed[nearest[(nearest >= 0) & ~_has_third(spans)]]] = True
    return is_needed, is_surrounded


def _nearest_by_sector(end: Ints, span: Complexes) -> Ints:
    """(SECTORS, ends): the shortest bridge in each, or -1."""
    count = int(end.max()) + 1
    slot = np.floor(np.angle(span) * SECTORS / (2 * np.pi)).astype(np.int64) % SECTORS * count + end
    width = np.abs(span)
    least = np.full(SECTORS * count, np.inf)
    np.minimum.at(least, slot, width)
    shortest = np.flatnonzero(width == least[slot])
    nearest = np.full(SECTORS * count, -1)
    nearest[slot[shortest]] = shortest
    return nearest.reshape(SECTORS, count)


def _has_third(spans: Complexes) -> Bools:
    """Which of (SECTORS, ends) bridges have one beside them that ends nearer to both of their sides."""
    width = np.abs(spans)
    found = np.zeros(spans.shape, bool)
    for turn in (-2, -1, 1, 2):  # one in the opposite sector is too far round
        other = np.roll(spans, turn, axis=0)
        with np.errstate(invalid="ignore"):  # two empty sectors
            found |= (np.roll(width, turn, axis=0) < width) & (np.abs(other - spans) < width)
    return found
