"""Areas as heaps of directed edges. A point is inside where their winding number is above 0, so they may overlap."""

from math import tau

import numpy as np

from ..arrays import Bools, Complexes, Ints, batches, ranges
from ..geometry import BATCH
from .rings import Rings


def encloses(edges: Complexes, points: Complexes) -> Bools:
    """Whether (N, 2) edges wind round each point: more of those to its right run up than down."""
    order = np.argsort(points.imag)
    ordered = points[order]
    first: Ints = np.searchsorted(ordered.imag, edges.imag.min(axis=1))
    stop: Ints = np.searchsorted(ordered.imag, edges.imag.max(axis=1))
    winding = np.zeros(len(points))
    for part in batches(stop - first, 16 * BATCH):
        edge, point = ranges(first[part], (stop - first)[part])
        start, end = edges[part][edge].T
        rise = np.sign((end - start).imag)
        is_to_the_right = ((ordered[point] - start) * (end - start).conj()).imag * rise > 0
        winding[order] += np.bincount(point, rise * is_to_the_right, len(points))
    return winding > 0


def grown(rings: Rings, distance: float, segments: int) -> Complexes:
    """(N, 2) edges that enclose all within a distance of the inside, with arcs of `segments` to a whole turn.

    Each edge moves outward. Where a ring turns left, an arc joins two edges. Where it turns right they are joined
    through their old vertex. That adds a rectangle on each edge and a sector at each such vertex, and takes nothing
    away.
    """
    leaving = rings.points[rings.next] - rings.points
    outward = -1j * distance * leaving / np.abs(leaving)
    turn = np.angle(outward / outward[rings.previous])
    pieces = np.where(turn > 0, np.ceil(turn * segments / tau), 2).astype(np.int64)
    vertex, step = ranges(np.zeros_like(pieces), pieces + 1)
    offset = outward[rings.previous][vertex] * np.exp(1j * turn[vertex] * step / pieces[vertex])
    offset[(turn[vertex] <= 0) & (step == 1)] = 0
    sizes = np.bincount(rings.ring[vertex], minlength=len(rings.sizes))
    return Rings(rings.points[vertex] + offset, sizes).edges
