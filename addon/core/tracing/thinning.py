"""Fewer nodes on borders, with neighbours still sharing theirs and no border coming to cross another.

It is the Douglas-Peucker method on all rings at once. Nodes are kept or dropped for all rings that pass them. A *chord*
from one kept node to the next is split at the node furthest from it while that is too far. It is also split while it
could have swept over another kept node, or lies on another chord.
"""

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, following, group, offsets, owners
from ..geometry import touching_boxes
from .borders import Borders
from .rings import distance

# A kept node this near a chord, beyond how far that strays, counts as swept over.
CLEARANCE = 1e-3


def thinned(borders: Borders, tolerance: float) -> Bools:
    """Which nodes to keep."""
    nodes, ring = borders.nodes, owners(borders.sizes)
    points = borders.places[nodes]
    kept = borders.is_junction | _anchors(borders, ring)
    while True:
        is_kept = kept[nodes]
        first, last = _chords(is_kept, ring)
        chord = (np.cumsum(is_kept) - 1).clip(0)
        # The nodes before a ring's first kept one belong to the chord from its last.
        last_of_ring = np.cumsum(np.bincount(ring[first])) - 1
        chord = np.where((ring[first[chord]] != ring) | (np.arange(len(ring)) < first[0]), last_of_ring[ring], chord)
        stray = np.where(is_kept, -1, distance(points, points[first][chord], points[last][chord]))
        order = np.lexsort((nodes, stray, chord))
        furthest = order[np.cumsum(np.bincount(chord)) - 1]

        is_split = stray[furthest] > tolerance
        if not is_split.any():
            is_split = _is_in_the_way(borders.places, kept, nodes[first], nodes[last], stray[furthest])
        if not is_split.any():
            return kept
        kept[nodes[furthest[is_split]]] = True


def _anchors(borders: Borders, ring: Ints) -> Bools:
    """A ring with no junction starts from the node that is furthest in some direction, which is a corner."""
    height = (borders.places * np.exp(0.7j)).real[borders.nodes]
    extreme = borders.nodes[np.lexsort((borders.nodes, height, ring))[offsets(borders.sizes)[:-1]]]
    result = np.zeros(len(borders.places), np.bool_)
    result[extreme[np.bincount(ring, borders.is_junction[borders.nodes]) == 0]] = True
    return result


def _chords(is_kept: Bools, ring: Ints) -> tuple[Ints, Ints]:
    first = np.flatnonzero(is_kept)
    return first, first[following(offsets(np.bincount(ring[first])))]


def _is_in_the_way(places: Complexes, kept: Bools, start: Ints, end: Ints, stray: Floats) -> Bools:
    """Of the chords that can still be split. Each border is in two rings, once each way."""
    same_way, _ = group(np.column_stack([start, end]))
    result = (np.bincount(same_way)[same_way] > 1) | (start == end)
    ends = np.column_stack([places[start], places[end]])
    corners = np.stack([ends.real, ends.imag], axis=2)
    reach = (stray + CLEARANCE)[:, None]
    others = np.flatnonzero(kept)
    spots = np.column_stack([places.real[others], places.imag[others]])
    chord, other = touching_boxes(corners.min(axis=1) - reach, corners.max(axis=1) + reach, spots, spots)
    other = others[other]
    is_near = distance(places[other], ends[chord, 0], ends[chord, 1]) <= reach[chord, 0]
    result[chord[is_near & (other != start[chord]) & (other != end[chord])]] = True
    return result & (stray >= 0)
