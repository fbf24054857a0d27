"""The faces of a planar graph, as polygons that a mesh can hold: no holes, and no vertex twice.

Walking every edge with the face on its left gives loops. A face with a hole, a slit or a pinch has several loops, or
meets a vertex twice. Such a face is *regularised*, as for a monotone decomposition: each vertex that has no neighbour
before it in (x, y) order, or none after it, is joined to the nearest one that it can see. Every face is then simple.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, components, following, group, in_ring_order, marked, offsets
from ..geometry import basis, cross2, dot, length, unit
from ..grid import Grid, Outlines

# How far in from an edge a face is sampled, as a share of the edge's length.
INSET = 1e-7
# A vertex this near a line, as a share of the line's length, is on it.
ON_LINE = 1e-9


def flattened(vertices: Floats) -> Floats:
    """(N, 2): points in their own plane, seen from the positive end of the axis that it faces most."""
    normal = np.linalg.eigh(np.cov(vertices.T))[1][:, 0] if len(vertices) > 2 else np.eye(3)[2]
    return vertices @ basis(normal * np.sign(normal[np.abs(normal).argmax()]))[:2].T


def paper_of_graph(points: Floats, edges: Ints, is_border: Bools, matters: Bools) -> list[Ints]:
    """The counter-clockwise faces that edges enclose. Border edges inside the sheet enclose holes.

    Edges that end nowhere are passed over, but for those that `matters` marks.
    """
    kept = _without_loose_ends(edges, matters)
    if not kept.any():
        return []
    directed = _both_ways(edges[kept])
    loop, after = _loops(points, edges[kept])
    region = _regions(points, directed, loop)
    region_of_loop = region[np.unique(loop, return_index=True)[1]]
    loops_in_region = np.bincount(region_of_loop)
    is_paper = borders_crossed(region.reshape(2, -1), is_border[kept], len(loops_in_region)) % 2 == 1
    faces: list[Ints] = []
    for number, (ring, own) in enumerate(zip(_rings(directed, after), region_of_loop)):
        if is_paper[own] and loops_in_region[own] == 1 and _is_simple(ring):
            faces.append(ring)
        elif is_paper[own] and own == number + 1:  # the loop round the region, and not one round a hole in it
            faces += _regularised(points, directed[region == own])
    return faces


def regions_beside(points: Floats, edges: Ints) -> Ints:
    """(2, E): the regions to the left and to the right of the edges of a plane graph. The outside is region 0."""
    region = _regions(points, _both_ways(edges), _loops(points, edges)[0])
    return np.unique(region, return_inverse=True)[1].reshape(2, -1)


def _without_loose_ends(edges: Ints, matters: Bools) -> Bools:
    kept = np.ones(len(edges), bool)
    while True:
        degree = np.bincount(edges[kept].ravel(), minlength=int(edges.max(initial=0)) + 1)
        loose = kept & ~matters & (degree[edges] == 1).any(axis=1)
        if not loose.any():
            return kept
        kept &= ~loose


def _is_simple(ring: Ints) -> bool:
    return len(set(ring.tolist())) == len(ring)


def simple_faces(vertices: Floats, ring: Ints) -> list[Ints]:
    """A face that meets some vertex twice, as simple ones that face the same way."""
    used, local = np.unique(ring, return_inverse=True)
    points = flattened(vertices[used])
    directed = np.column_stack([local, np.roll(local, -1)])
    way = 1 if cross2(points[directed[:, 0]], points[directed[:, 1]]).sum() > 0 else -1
    return [used[face[::way]] for face in _regularised(points, directed)]


def _both_ways(edges: Ints) -> Ints:
    return np.concatenate([edges, edges[:, ::-1]])


def _loops(points: Floats, edges: Ints) -> tuple[Ints, Ints]:
    """For each edge, one way and then the other: the loop that has it, and the next edge in that loop."""
    start, end = _both_ways(edges).T
    along = points[end] - points[start]
    order = np.lexsort((np.arctan2(along[:, 1], along[:, 0]), start))
    place = np.argsort(order)
    degree = np.bincount(start, minlength=len(points))
    first = offsets(degree)[end]
    back = np.roll(place, len(edges))
    after = order[first + (back - first - 1) % degree[end]]  # the next edge clockwise from the way back
    return components(len(start), np.arange(len(start)), after), after


def _rings(directed: Ints, after: Ints) -> list[Ints]:
    """The vertices round each loop, from the start of its lowest edge."""
    order, sizes = in_ring_order(after)
    before = np.argsort(after)
    return np.split(directed[before[order], 0], offsets(sizes)[1:-1])


def _regions(points: Floats, directed: Ints, loop: Ints) -> Ints:
    """The region on each edge's left: 0 outside, else one more than the number of the loop around that region."""
    a, b = points[directed].swapaxes(0, 1)
    walked_back = loop == np.roll(loop, len(loop) // 2)  # such an edge adds nothing but rounding
    area = np.bincount(loop, np.where(walked_back, 0.0, cross2(a - a[0], b - a[0])))
    result = np.where(area > 0, np.arange(len(area)) + 1, 0)
    # A clockwise loop runs round the outside of a part of the graph. It lies in the smallest loop that holds it.
    outer = np.flatnonzero(area <= 0)
    inner = np.flatnonzero(area > 0)
    if len(outer) > 1 and len(inner):
        inner = inner[np.argsort(-area[inner], kind="stable")]
        every = Outlines(np.hstack([a, b])[np.argsort(loop, kind="stable")].T.copy(), offsets(np.bincount(loop)))
        edge = np.unique(loop, return_index=True)[1][outer]
        result[outer] = np.append(inner + 1, 0)[Grid(every.take(inner)).highest(_beside(a[edge], b[edge]))]
    return result[loop]


def borders_crossed(sides: Ints, is_border: Bools, count: int) -> Ints:
    """Per region: the fewest borders on a way to it from outside. Any edge next to the outside is one."""
    cost = (is_border | (sides == 0).any(axis=0)).astype(np.int64)
    crossed = np.full(count, len(cost) + 1, np.int64)
    crossed[0] = 0
    while (shorter := crossed[sides] + cost < crossed[sides[::-1]]).any():
        np.minimum.at(crossed, sides[::-1][shorter], (crossed[sides] + cost)[shorter])
    return np.where(crossed > len(cost), 0, crossed)


def _regularised(points: Floats, directed: Ints) -> list[Ints]:
    """Counter-clockwise simple faces that tile the inside of some loops."""
    used = np.unique(directed)
    used = used[np.lexsort(points[used].T[::-1])]
    rank = np.zeros(len(points), np.int64)
    own = points[used]
    rank[used] = np.arange(len(used))
    edges = np.sort(rank[directed], axis=1)
    edges = edges[group(edges)[1]]
    edges = _with_diagonals(own, edges)
    rings = _rings(_both_ways(edges), _loops(own, edges)[1])
    corners = np.concatenate(rings)
    starts = offsets(np.array([len(ring) for ring in rings]))
    a = own[corners]
    b = own[corners[following(starts)]]
    outline = Outlines(points[directed].reshape(-1, 4).T.copy(), np.array([0, len(directed)]))
    inside = Grid(outline).highest(_beside(a[starts[:-1]], b[starts[:-1]])) == 0
    return [used[ring] for ring, keep in zip(rings, inside) if keep and len(ring) > 2 and _is_simple(ring)]


def _with_diagonals(points: Floats, edges: Ints) -> Ints:
    """Give each of some sorted points an edge to a later one and to an earlier one, where it can see one."""
    for end in (0, 1):
        for vertex in np.flatnonzero(~marked(len(points), edges[:, end])).tolist():
            others = np.arange(vertex) if end else np.arange(vertex + 1, len(points))
            others = others[np.argsort(length(points[others] - points[vertex]), kind="stable")]
            seen = next((other for other in others if _sees(points, edges, vertex, other)), None)
            if seen is not None and vertex not in edges[:, end]:
                edges = np.vstack([edges, sorted((vertex, seen))])
    return edges


def _sees(points: Floats, edges: Ints, start: int, end: int) -> bool:
    """Whether the line between two vertices meets no other vertex and crosses no edge."""
    along = unit(points[end] - points[start])
    reach = float(length(points[end] - points[start]))
    aside = cross2(along, points - points[start])
    ahead = dot(points - points[start], along)
    aside[np.abs(aside) <= ON_LINE * reach] = 0
    if ((aside == 0) & (ahead > ON_LINE * reach) & (ahead < (1 - ON_LINE) * reach)).any():
        return False
    a, b = edges[aside[edges[:, 0]] * aside[edges[:, 1]] < 0].T
    crossing = ahead[a] + (ahead[b] - ahead[a]) * aside[a] / (aside[a] - aside[b])
    return not ((crossing > 0) & (crossing < reach)).any()


def _beside(a: Floats, b: Floats) -> Floats:
    """Points just to the left of the middles of edges."""
    return (a + b) / 2 + (b - a)[:, ::-1] * (-INSET, INSET)
