"""Making drawn edges a plane graph, in which they meet only at shared vertices. GEOS calls this *noding*.

A vertex is added wherever two edges cross. Then vertices at one place are merged, and each edge is divided at the
vertices that lie on it. A drawing that is a plane graph already keeps the numbers of its vertices and edges.
"""

from math import inf

import numpy as np

from ..arrays import Floats, Ints, components
from ..errors import FlatworkError
from ..geometry import cross2, dot, extent, length, lerp, nearest_on_segments, touching_boxes, unit
from ..messages import Message
from .planar import flattened

# Points nearer than this share of the drawing's size are one point. Files give them to six or seven digits.
SAME_POINT = 1e-6


def noded(
    vertices: Floats, edges: Ints, same_point: float = SAME_POINT, most_crossings: float = inf
) -> tuple[Floats, Ints, Ints]:
    """The graph's vertices and (E, 2) edges, and the drawn edge that each is part of."""
    tolerance = same_point * float(extent(vertices).max())
    given = len(vertices)
    vertices = np.concatenate([vertices, _crossings(vertices, edges, tolerance)])
    if len(vertices) - given > most_crossings:
        raise FlatworkError(Message("The lines cross each other more than {:,} times.", most_crossings))
    same = _merged(vertices, tolerance)
    edges = same[edges]
    nodes = np.union1d(edges, same[given:])
    return vertices, *_divided(vertices, edges, nodes, tolerance)


def _crossings(vertices: Floats, edges: Ints, tolerance: float) -> Floats:
    """The points at which one edge passes clean through another."""
    segments = flattened(vertices)[edges]
    low, high = segments.min(axis=1), segments.max(axis=1)
    one, other = touching_boxes(low, high, low, high)
    one, other = one[one < other], other[one < other]

    def aside(ends: Ints, line: Ints) -> Floats:
        """(N, 2): how far the ends of some edges are to the left of others."""
        along = unit(segments[line, 1] - segments[line, 0])
        return cross2(along[:, None], segments[ends] - segments[line, :1])

    distances = np.stack([aside(one, other), aside(other, one)])
    through = ((distances.min(axis=2) < -tolerance) & (distances.max(axis=2) > tolerance)).all(axis=0)
    start, end = distances[0, through].T
    crossed = edges[one[through]]
    return lerp(vertices[crossed[:, 0]], vertices[crossed[:, 1]], start / (start - end))


def _merged(vertices: Floats, tolerance: float) -> Ints:
    """For each vertex, the first at its place."""
    place = components(len(vertices), *touching_boxes(vertices, vertices + tolerance, vertices, vertices + tolerance))
    return np.unique(place, return_index=True)[1][place]


def _divided(vertices: Floats, edges: Ints, nodes: Ints, tolerance: float) -> tuple[Ints, Ints]:
    """The parts of the edges between the nodes that lie on them, and the edge of each part."""
    start, end = vertices[edges[:, 0]], vertices[edges[:, 1]]
    low = np.minimum(start, end) - tolerance
    high = np.maximum(start, end) + tolerance
    edge, node = touching_boxes(low, high, vertices[nodes], vertices[nodes])
    points = vertices[nodes[node]]
    on_edge = length(nearest_on_segments(points, start[edge], end[edge]) - points) <= tolerance
    along = dot(points - start[edge], end[edge] - start[edge])
    order = np.lexsort((along[on_edge], edge[on_edge]))
    edge = edge[on_edge][order]
    stops = nodes[node][on_edge][order]
    continues = edge[1:] == edge[:-1]
    return np.column_stack([stops[:-1], stops[1:]])[continues], edge[1:][continues]
