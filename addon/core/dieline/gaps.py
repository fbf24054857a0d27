"""Lines across the gaps of a dieline. Nothing that was drawn moves, so a straight crease stays straight.

A crease that stops short is drawn on along its own line. The end of a cut is bridged to the nearest other end, or else
to the nearest line ahead of it. So is a corner of creases that just misses a cut. Whether a bridge is a cut, or paper
that was meant to hold, shows only once the faces are known: `blank` decides that.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, marked, sums
from ..fold.diagram import CUT, UNASSIGNED
from ..geometry import cross2, dot, length, touching_boxes, unit
from .graph import BRIDGE, EITHER, SAME_POINT, SPARE, Graph, Lines

# A crease is drawn on, and not bridged to a nearer line beside it, if the way is at most this many times as long.
DETOUR = 4
# Two creases make a corner if their unit directions from it add up to more than this: a turn of about 20 degrees.
CORNER = 0.35
# Directions whose sine is below this never meet.
PARALLEL = 1e-9


@dataclass(frozen=True, eq=False)
class _Ends:
    """Points at which a line stops."""

    point: Ints
    edge: Ints
    ahead: Floats  # (N, 2): the way that the line was going

    @staticmethod
    def of(graph: Graph, among: Bools) -> "_Ends":
        edge, side = np.nonzero((graph.degree(among) == 1)[graph.edges] & among[:, None])
        point = graph.edges[edge, side]
        return _Ends(point, edge, unit(graph.points[point] - graph.points[graph.edges[edge, 1 - side]]))

    def take(self, chosen: Bools) -> "_Ends":
        return _Ends(self.point[chosen], self.edge[chosen], self.ahead[chosen])


def stubs(graph: Graph, longest: float) -> Ints:
    """Per edge: the junction that it overshoots, if it is part of a short tail that ends nowhere. Else -1."""
    degree = graph.degree()
    ends = graph.edges.ravel()
    chain = graph.chains
    junction = np.full(len(graph.edges), -1)
    junction[chain.repeat(2)[degree[ends] > 2]] = ends[degree[ends] > 2]
    is_tail = marked(len(graph.edges), chain.repeat(2)[degree[ends] == 1])
    is_short = np.bincount(chain, graph.lines.lengths) <= longest
    return np.where(is_tail[chain] & is_short[chain], junction[chain], -1)


def across_gaps(graph: Graph, gap: float, shortfall: float) -> Lines:
    """The lines to add. None is longer than `gap`, or for a plain crease than the share `shortfall` of its path."""
    lines = graph.lines
    overshoots = stubs(graph, gap)
    loose = _Ends.of(graph, np.ones(len(graph.edges), bool))
    pairs, paired = _end_to_end(graph, overshoots, gap)
    loose = loose.take(~paired[loose.point] & (overshoots[loose.edge] < 0))

    start = graph.points[loose.point]
    path_lengths = sums(lines.path, lines.lengths * (lines.kind == UNASSIGNED))[lines.path[loose.edge]]
    reach = np.maximum(gap, shortfall * path_lengths)
    onward, beside = _ways_on(graph, loose, float(reach.max(initial=gap)))
    aside = length(beside - start)
    is_drawn_on = (lines.kind[loose.edge] != CUT) & (onward <= reach) & ((onward <= DETOUR * aside) | (aside > gap))
    is_bridged = ~is_drawn_on & (aside <= gap)
    edge = loose.edge[is_drawn_on]
    end = start[is_drawn_on] + loose.ahead[is_drawn_on] * onward[is_drawn_on, None]
    drawn_on = Lines.added(np.stack([start[is_drawn_on], end], axis=1), lines.kind[edge], lines.angle[edge])
    bridges = Lines.added(np.stack([start, beside], axis=1)[is_bridged], BRIDGE)
    return pairs + drawn_on + bridges + _from_corners(graph, gap)


def _end_to_end(graph: Graph, overshoots: Ints, gap: float) -> tuple[Lines, Bools]:
    """Bridges between ends of cuts, the shortest first, and the points that have one."""
    ends = _Ends.of(graph, np.isin(graph.lines.kind, (CUT, EITHER)))
    places = graph.points[ends.point]
    one, other = touching_boxes(places, places + gap, places, places + gap)
    apart = length(places[one] - places[other])
    root = overshoots[ends.edge]
    cross_already = (root[one] >= 0) & (root[one] == root[other])
    possible = (one < other) & (apart <= gap) & ~cross_already & (ends.edge[one] != ends.edge[other])

    paired = np.zeros(len(graph.points), bool)
    chosen: list[Ints] = []
    for pair in ends.point[np.column_stack([one, other])[possible][np.argsort(apart[possible], kind="stable")]]:
        if not paired[pair].any():
            paired[pair] = True
            chosen.append(pair)
    pairs = np.array(chosen, np.int64).reshape(-1, 2)
    kind = np.where((graph.degree()[pairs] == 1).any(axis=1), BRIDGE, SPARE)
    return Lines.added(graph.points[pairs], kind), paired


def _ways_on(graph: Graph, ends: _Ends, gap: float) -> tuple[Floats, Floats]:
    """Per end: how far straight on the next line is, and the nearest spot of a line that is not behind it."""
    lines = graph.lines
    tolerance = SAME_POINT * lines.size
    start = graph.points[ends.point]
    end, line, spot = lines.near(start, gap)
    ahead = ends.ahead[end]
    to_spot = spot - start[end]
    is_other = (line != ends.edge[end]) & (dot(to_spot, ahead) >= -tolerance)

    # The line may cross the way ahead, or begin on it, as the next dash of a dashed crease does.
    first, along = lines.segments[line, 0] - start[end], lines.segments[line, 1] - lines.segments[line, 0]
    sine = cross2(ahead, along)
    crosses = np.abs(sine) > PARALLEL * lines.lengths[line]
    distance, share = (cross2(first, own) / np.where(crosses, sine, 1) for own in (along, ahead))
    distance[~crosses | (share < 0) | (share > 1) | (distance <= 0)] = np.inf
    begins_ahead = is_other & (np.abs(cross2(ahead, to_spot)) <= tolerance)
    distance = np.where(begins_ahead, np.minimum(distance, length(to_spot)), distance)
    onward = np.full(len(start), np.inf)
    np.minimum.at(onward, end[line != ends.edge[end]], distance[line != ends.edge[end]])
    return onward, _nearest(start, end[is_other], spot[is_other])


def _nearest(points: Floats, point: Ints, spots: Floats) -> Floats:
    """For each point, the nearest of its spots. Infinitely far for one that has none."""
    result = np.full_like(points, np.inf)
    order = np.argsort(length(spots - points[point]), kind="stable")
    found, first = np.unique(point[order], return_index=True)
    result[found] = spots[order[first]]
    return result


def _from_corners(graph: Graph, gap: float) -> Lines:
    """Bridges from corners of creases to a cut close by. Two walls would hang together by the paper between them."""
    lines = graph.lines
    along = unit(lines.segments[:, 1] - lines.segments[:, 0])
    pull = np.zeros_like(graph.points)
    np.add.at(pull, graph.edges.T.ravel(), np.concatenate([along, -along]))
    degree = graph.degree()
    is_corner = (graph.degree(lines.kind == UNASSIGNED) == degree) & (degree > 1)
    corners = graph.points[is_corner & ((degree > 2) | (length(pull) > CORNER))]
    corner, _, spots = lines.take(lines.kind == CUT).near(corners, gap)
    bridges = np.stack([corners, _nearest(corners, corner, spots)], axis=1)
    return Lines.added(bridges[np.unique(corner)], BRIDGE)
