"""Fewer vertices round a mask, with none of it cut off.

Two kinds of step take a vertex away, and each adds a triangle to the inside:

- a *bridge* goes straight across a vertex that points inward;
- a *peak* replaces two neighbours that point outward by the place where their other edges meet.

So what was inside stays inside, whatever the order. Rings may come to overlap, and then the inside is where their
winding number is above 0. Steps are taken in rounds, many at once, and those that add the least area first. Every
vertex has an *anchor* on the exact edge, and a step is refused if the exact edge between its anchors is too far from
it.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, offsets, ranges
from ..errors import FlatworkError
from ..messages import Message
from .rings import MAX_VERTICES, Rings, cross, distance, edge_of

# A cross product below this, in square texels, is of parallel edges.
PARALLEL = 1e-9
# Multiples of it spread evenly between 0 and 1, which orders equal steps so that many of them fit in a round.
GOLDEN = 0.6180339887498949


@dataclass(frozen=True, eq=False)
class _Progress:
    rings: Rings
    anchor: Ints  # for each vertex, a corner of the exact edge
    refused: Bools  # whether its step was tried, with the neighbours that it has now


@dataclass(frozen=True, eq=False)
class _Steps:
    """Each runs from the point before its `vertex` by way of `apex` to an `end`. A bridge's apex is its start."""

    vertex: Ints
    is_peak: Bools
    apex: Complexes
    end: Ints


def trace(mask: Bools, tolerance: float) -> Rings:
    """Rings that hold all of an (H, W) mask, and stay within its rectangle and within about `tolerance` of it."""
    exact = edge_of(mask)
    now = _Progress(exact, np.arange(len(exact.points)), np.zeros(len(exact.points), np.bool_))
    size = complex(mask.shape[1], mask.shape[0])
    while len((steps := _next_steps(now, tolerance, size)).vertex):
        now = _taken(now, steps, *_judged(exact, now, steps, tolerance))
    if len(now.anchor) > MAX_VERTICES:
        raise FlatworkError(
            Message("The picture's alpha is too noisy for an outline of {:,} vertices. ", MAX_VERTICES)
            + Message("It needs {:,}. Raise the tolerance, or clean it up.", len(now.anchor))
        )
    return now.rings


def _next_steps(now: _Progress, tolerance: float, size: complex) -> _Steps:
    """Steps that may be within the tolerance, of which no two change one edge."""
    points, ahead, behind = now.rings.points, now.rings.next, now.rings.previous
    leaving = points[ahead] - points
    arriving = leaving[behind]
    turn = cross(arriving, leaving)
    is_peak = turn > PARALLEL

    both_turns = cross(arriving, leaving[ahead])
    apex = points + arriving * (turn[ahead] / np.maximum(both_turns, PARALLEL))
    meets = is_peak[ahead] & (both_turns > PARALLEL) & _is_within(apex, size)

    twice_area = np.abs(np.where(is_peak, cross(apex - points, leaving), turn))
    base = np.abs(np.where(is_peak, leaving, arriving + leaving))
    is_open = ~now.refused & (meets | ~is_peak) & (twice_area <= tolerance * base + PARALLEL)
    rank = np.floor(np.log2(twice_area + PARALLEL)) + now.anchor * GOLDEN % 1
    vertex = np.flatnonzero(is_open & _has_its_edges(np.where(is_open, rank, np.inf), is_peak, now.rings))

    is_peak = is_peak[vertex]
    end = np.where(is_peak, ahead[ahead[vertex]], ahead[vertex])
    return _Steps(vertex, is_peak, np.where(is_peak, apex[vertex], points[behind[vertex]]), end)


def _is_within(points: Complexes, size: complex) -> Bools:
    """Beyond the mask lies another sprite, or nothing."""
    from_middle = points - size / 2
    return np.maximum(np.abs(from_middle.real) - size.real / 2, np.abs(from_middle.imag) - size.imag / 2) < PARALLEL


def _has_its_edges(rank: Floats, is_peak: Bools, rings: Rings) -> Bools:
    """Whether a vertex's step has the lowest rank of all that would change its two edges, or a peak's three."""
    ahead, behind = rings.next, rings.previous
    at_edge = np.minimum(np.minimum(rank, rank[ahead]), np.where(is_peak, rank, np.inf)[behind])
    return (at_edge[behind] == rank) & (at_edge == rank) & (~is_peak | (at_edge[ahead] == rank))


def _judged(exact: Rings, now: _Progress, steps: _Steps, tolerance: float) -> tuple[Bools, Ints]:
    """Whether each step stays near the exact edge, and the corner of that which is nearest to its apex."""
    before = now.rings.previous[steps.vertex]
    first = now.anchor[np.where(steps.is_peak, steps.vertex, before)]
    last = now.anchor[now.rings.next[steps.vertex]]
    step, corner, starts = _corners_between(exact, first, last)

    spot = exact.points[corner]
    start, apex, end = now.rings.points[before][step], steps.apex[step], now.rings.points[steps.end][step]
    furthest = np.maximum.reduceat(np.minimum(distance(spot, start, apex), distance(spot, apex, end)), starts)
    to_apex = np.abs(spot - apex)
    nearest = np.minimum.reduceat(to_apex, starts)
    anchor = np.maximum.reduceat(np.where(to_apex == nearest[step], corner, 0), starts)
    return (furthest <= tolerance) & (~steps.is_peak | (nearest <= tolerance)), anchor


def _corners_between(exact: Rings, first: Ints, last: Ints) -> tuple[Ints, Ints, Ints]:
    """The corners from each first round to its last, end to end: their runs, themselves, and where each run starts."""
    ring_start = exact.starts[exact.ring[first]]
    ring_size = exact.sizes[exact.ring[first]]
    counts = (last - first) % ring_size + 1
    run, corner = ranges(first, counts)
    corner -= np.where(corner >= (ring_start + ring_size)[run], ring_size[run], 0)
    return run, corner, offsets(counts)[:-1]


def _taken(now: _Progress, steps: _Steps, is_near: Bools, apex_anchor: Ints) -> _Progress:
    """The rings after the steps that are near enough. A hole that has closed is dropped."""
    rings = now.rings
    points, anchor, refused = rings.points.copy(), now.anchor.copy(), now.refused.copy()
    gone = steps.vertex[is_near]
    refused[steps.vertex] = True
    for neighbour in (rings.previous, rings.next):
        refused[neighbour[gone]] = refused[neighbour[neighbour[gone]]] = False

    is_peak = is_near & steps.is_peak
    moved = rings.next[steps.vertex[is_peak]]
    points[moved] = steps.apex[is_peak]
    anchor[moved] = apex_anchor[is_peak]

    sizes = rings.sizes - np.bincount(rings.ring[gone], minlength=len(rings.sizes))
    keep = (sizes >= 3)[rings.ring]
    keep[gone] = False
    return _Progress(Rings(points[keep], sizes[sizes >= 3]), anchor[keep], refused[keep])
