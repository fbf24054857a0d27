"""Directed graphs whose edges lead from a `lower` node to an `upper` one."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Bools, Floats, Ints, items, marked, offsets

# Up to this many nodes, a table of all pairs is the quickest way to the cycles.
SMALL = 300


def upward(count: int, upper: Ints, lower: Ints) -> Iterator[Ints]:
    """The edges in batches, each after all that lead to its lower nodes. Those on or above a cycle never come."""
    by_lower = np.argsort(lower, kind="stable")
    leaving = np.bincount(lower, minlength=count)
    starts = offsets(leaving)
    waiting = np.bincount(upper, minlength=count)
    ready = np.flatnonzero(waiting == 0)
    while len(edges := by_lower[items(starts[ready], leaving[ready])]):
        yield edges
        reached, arrivals = np.unique(upper[edges], return_counts=True)
        waiting[reached] -= arrivals
        ready = reached[waiting[reached] == 0]


def lifted(base: Floats, upper: Ints, lower: Ints, gaps: Floats) -> Floats:
    """The least heights from `base` up that leave each edge its gap."""
    heights = base.copy()
    for edges in upward(len(base), upper, lower):
        np.maximum.at(heights, upper[edges], heights[lower[edges]] + gaps[edges])
    return heights


def levelled(base: Floats, upper: Ints, lower: Ints, gaps: Floats) -> Floats:
    """Heights near `base` that leave each edge its gap: the mean of pushing up and of pushing down."""
    return (lifted(base, upper, lower, gaps) - lifted(-base, lower, upper, gaps)) / 2


def on_cycles(count: int, upper: Ints, lower: Ints) -> Bools:
    """Which edges lie on a cycle.

    Each node takes the number of the highest that leads to it. Those of one number that also lead back to that node
    reach each other, and are set aside for the next round.
    """
    if count <= SMALL:
        return _reaches(count, upper, lower)[upper, lower]
    result = np.zeros(len(upper), bool)
    edges = np.arange(len(upper))
    while len(edges := _trimmed(count, upper, lower, edges)):
        colour = _flooded(np.arange(count), upper[edges], lower[edges])
        edges = edges[colour[upper[edges]] == colour[lower[edges]]]
        leads_back = _flooded((colour == np.arange(count)).astype(np.int64), lower[edges], upper[edges]) > 0
        result[edges[leads_back[upper[edges]]]] = True
        edges = edges[~leads_back[lower[edges]]]
    return result


def short_cycle(upper: Ints, lower: Ints, edge: int) -> list[int]:
    """The edges of the shortest cycle through one, which must lie on a cycle."""
    count = int(max(upper.max(), lower.max())) + 1
    arrival = np.full(count, -1)
    arrival[upper[edge]] = edge
    while arrival[lower[edge]] < 0:
        onward = np.flatnonzero((arrival[lower] >= 0) & (arrival[upper] < 0))
        arrival[upper[onward]] = onward
    cycle = [int(arrival[lower[edge]])]
    while cycle[-1] != edge:
        cycle.append(int(arrival[lower[cycle[-1]]]))
    return cycle


def _reaches(count: int, upper: Ints, lower: Ints) -> Bools:
    """(N, N): whether one node leads to another. Each squaring doubles the length of the ways that are known."""
    ways = np.eye(count, dtype=np.float32)
    ways[lower, upper] = 1
    while not np.array_equal(longer := np.minimum(ways @ ways, 1), ways):
        ways = longer
    return ways > 0


def _trimmed(count: int, upper: Ints, lower: Ints, edges: Ints) -> Ints:
    """Those of the edges that have a cycle both below and above them."""
    for to, start in ((upper, lower), (lower, upper)):
        edges = edges[~marked(len(edges), np.concatenate([edges[:0], *upward(count, to[edges], start[edges])]))]
    return edges


def _flooded(values: Ints, to: Ints, start: Ints) -> Ints:
    """For each node, the highest of the values that lead to it."""
    while len(rising := np.flatnonzero(values[start] > values[to])):
        np.maximum.at(values, to[rising], values[start[rising]])
    return values
