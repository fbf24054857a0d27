"""Flat regions as a few convex quads, whatever the number of their faces, and how such quads meet.

A region is tiled by *trapezoidal decomposition*: it is sliced into slabs at the height of each corner of its border,
and within a slab the border's edges pair up from the left. Two convex quads overlap unless one of their edges is a
*separating axis*.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, extremes, group, members, owners, ranges
from ..clipping import clip
from ..geometry import basis, cross, cross2, dot, length, lerp, nearest_on_segments, touching_boxes, unit
from ..segments import straightened
from . import tolerances
from .pattern import Pattern

# Pairs of quads in one pass: few enough for the processor's cache.
BATCH = 1 << 15
# A side shorter than this share of its quad's longest has collapsed, as in a triangle.
COLLAPSED = 1e-9


class Tiling(NamedTuple):
    quads: Floats  # (N, 4, 3)
    label: Ints  # the region that each is part of


def normals(quads: Floats) -> Floats:
    """The normals of (..., 4, 3) quads, each as long as twice its quad's area."""
    return cross(quads[..., 2, :] - quads[..., 0, :], quads[..., 3, :] - quads[..., 1, :])


@dataclass(frozen=True, eq=False)
class _Edges:
    """Borders, each with the axes of its region's plane."""

    segments: Floats  # (N, 2, 3)
    across: Floats  # (N, 3)
    heights: Floats  # (N, 2)

    @staticmethod
    def of(segments: Floats, normals: Floats) -> "_Edges":
        plane, first = group(normals)
        axes = np.array([basis(normal) for normal in normals[first]])[plane]
        return _Edges(segments, axes[:, 0], dot(segments, axes[:, 1, None]))

    def at(self, edge: Ints, height: Floats) -> Floats:
        """Where edges pass heights."""
        start, end = self.heights[edge].T
        return lerp(self.segments[edge, 0], self.segments[edge, 1], (height - start) / (end - start))


def tile(pattern: Pattern, label: Ints, normal_of_label: Floats, tolerance: float) -> Tiling:
    """Trapezoids that tile the faces of each label. Faces labelled -1 are left out."""
    segments, region = borders(pattern, label, tolerance)
    if not len(segments):
        return Tiling(np.empty((0, 4, 3)), region)
    edges = _Edges.of(segments, normal_of_label[region])
    level, height = _levels(edges, region)
    left, right, bottom, top = _trapezoids(edges, level, height)
    thick = height[top] - height[bottom] > tolerances.SLIVER * tolerance
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    return Tiling(np.stack([edges.at(side, height[end]) for side, end in corners], axis=1)[thick], region[left[thick]])


def _levels(edges: _Edges, region: Ints) -> tuple[Ints, Floats]:
    """Number the heights of corners, upward in each region: each edge's two levels, and their heights."""
    level, first = group(np.column_stack([region.repeat(2), edges.heights.ravel()]))
    return np.sort(level.reshape(-1, 2), axis=1), edges.heights.ravel()[first]


def borders(pattern: Pattern, label: Ints, tolerance: float) -> tuple[Floats, Ints]:
    """The (N, 2, 3) straightened edges round each label's faces, and their labels."""
    mesh = pattern.mesh
    border = pattern.border(label)
    border = border[label[mesh.face[border]] >= 0]
    region = label[mesh.face[border]].astype(np.int64)
    if not len(border):
        return np.empty((0, 2, 3)), region
    ends = np.column_stack([mesh.corners[border], mesh.ends[border]])
    nodes = group((region[:, None] * len(mesh.vertices) + ends).ravel())[0].reshape(-1, 2)
    edges, original = straightened(pattern.segments(border), nodes, region, tolerances.STRAIGHT * tolerance)
    return edges, region[original]


def _trapezoids(edges: _Edges, level: Ints, height: Floats) -> tuple[Ints, Ints, Ints, Ints]:
    """Each trapezoid's left and right edge, and its bottom and top level. Slab s runs from level s to the next."""
    edge, slab = ranges(level[:, 0], level[:, 1] - level[:, 0])
    x = dot(edges.at(edge, (height[slab] + height[slab + 1]) / 2), edges.across[edge])
    from_the_left = np.lexsort((x, slab))
    left, right = edge[from_the_left].reshape(-1, 2).T
    slab = slab[from_the_left[::2]]
    # Slabs that follow each other between the same two edges are one trapezoid.
    order = np.lexsort((slab, right, left))
    left, right, slab = left[order], right[order], slab[order]
    other_edges = (np.diff(left, prepend=-1) != 0) | (np.diff(right, prepend=-1) != 0)
    first = np.flatnonzero(other_edges | (np.diff(slab, prepend=0) != 1))
    last = np.append(first[1:], len(slab)) - 1
    return left[first], right[first], slab[first], slab[last] + 1


def overlapping(a: Floats, b: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """The pairs of (N, 4, 2) quads of a and of b that share more than an edge."""
    if not len(a) or not len(b):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    # The layers of a thick stack are mostly the same few shapes, so each shape is tested once.
    a_shape, a_first = _shapes(a, tolerance)
    b_shape, b_first = _shapes(b, tolerance)
    i, j = _overlapping_shapes(a[a_first], b[b_first], tolerance)
    pair, a_quad = members(a_shape, i)
    pair, b_quad = members(b_shape, j[pair])
    return a_quad[pair], b_quad


def _shapes(quads: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """Group the quads that have the same corners, in any order."""
    cells = np.rint(quads / (tolerances.STRAIGHT * tolerance))
    return group(np.sort(cells[..., 0] + 1j * cells[..., 1], axis=1).view(np.float64))


def _overlapping_shapes(a: Floats, b: Floats, tolerance: float) -> tuple[Ints, Ints]:
    i, j = touching_boxes(a.min(axis=1) + tolerance, a.max(axis=1), b.min(axis=1) + tolerance, b.max(axis=1))
    meet = np.zeros(len(i), bool)
    for part in batches(np.ones(len(i), np.int64), BATCH):
        one, other = a[i[part]], b[j[part]]
        meet[part] = ~(_separates(one, other, tolerance) | _separates(other, one, tolerance))
    return i[meet], j[meet]


def _separates(own: Floats, other: Floats, tolerance: float) -> Bools:
    """Whether an edge of each quad is a line that the other at most touches."""
    along = np.roll(own, -1, axis=1) - own
    axes = unit(along[..., ::-1] * [1, -1]).swapaxes(1, 2)
    own_span, other_span = own @ axes, other @ axes
    shared = np.minimum(own_span.max(axis=1) - other_span.min(axis=1), other_span.max(axis=1) - own_span.min(axis=1))
    return ((shared <= tolerance) & (length(along) > tolerances.SLIVER * tolerance)).any(axis=1)


def distances(quads: Floats, point: Floats) -> Floats:
    """How far a point is from each of (N, 4, 3) convex quads."""
    ahead = np.roll(quads, -1, axis=1)
    along = ahead - quads
    to_point = point - quads
    normal = unit(normals(quads))
    to_edges = length(point - nearest_on_segments(point, quads, ahead))
    collapsed = length(along) <= COLLAPSED * length(along).max(axis=1, keepdims=True)
    over = ((dot(np.cross(along, to_point), normal[:, None]) >= 0) | collapsed).all(axis=1)
    return np.where(over, np.abs(dot(to_point[:, 0], normal)), to_edges.min(axis=1))


def covered(quads: Floats, covers: Floats, count: int, tolerance: float) -> bool:
    """Whether some spot of the (N, 4, 2) quads lies under `count` of the covers.

    The quads are cut into convex parts by each cover in turn, and each part counts the covers over it.
    """
    parts = [(quad, 0) for quad in quads]
    for cover in covers:
        divided: list[tuple[Floats, int]] = []
        for part, depth in parts:
            under, beside = _divided_by(cover, part, tolerance)
            if not len(under):
                divided.append((part, depth))
            elif depth + 1 >= count:
                return True
            else:
                divided += [*((own, depth) for own in beside), (under, depth + 1)]
        parts = divided
    return False


def _divided_by(cover: Floats, polygon: Floats, tolerance: float) -> tuple[Floats, list[Floats]]:
    """The part of a convex polygon that is under a quad, and the convex parts that are not."""
    cover = cover if cross2(cover[2] - cover[0], cover[3] - cover[1]) > 0 else cover[::-1]
    beside: list[Floats] = []
    for start, end in zip(cover, np.roll(cover, -1, axis=0)):
        if len(polygon) and length(end - start) > tolerances.SLIVER * tolerance:
            inside = cross2(unit(end - start), polygon - start)
            inside[np.abs(inside) <= tolerance] = 0
            size = np.array([len(polygon)])
            beside.append(clip(polygon, size, -inside)[0])
            polygon = clip(polygon, size, inside)[0]
    return polygon, [part for part in beside if len(part)]


def pass_through(a: Floats, b: Floats, tolerance: float) -> bool:
    """Whether any of the (N, 4, 3) quads of a passes through one of b."""
    return bool(len(crossing(a, b, tolerance)[0]))


def crossing(a: Floats, b: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """The pairs of (N, 4, 3) quads of a and of b that pass through each other.

    As in Möller's test for triangles, each of two quads must straddle the other's plane. Both then meet the line that
    the planes share, and they cross if their intervals on that line overlap.
    """
    i, j = touching_boxes(a.min(axis=1), a.max(axis=1), b.min(axis=1), b.max(axis=1))
    a, b = a[i], b[j]
    a_normal, b_normal = unit(normals(a)), unit(normals(b))
    a_height = dot(a - b[:, :1], b_normal[:, None])
    b_height = dot(b - a[:, :1], a_normal[:, None])
    both = np.flatnonzero(_straddles(a_height, tolerance) & _straddles(b_height, tolerance))
    if len(both):
        line = unit(cross(a_normal[both], b_normal[both]))
        a_low, a_high = _intervals(a[both], a_height[both], line)
        b_low, b_high = _intervals(b[both], b_height[both], line)
        both = both[np.minimum(a_high, b_high) - np.maximum(a_low, b_low) > tolerance]
    return i[both], j[both]


def _straddles(height: Floats, tolerance: float) -> Bools:
    return (height.min(axis=1) < -tolerance) & (height.max(axis=1) > tolerance)


def _intervals(quads: Floats, height: Floats, line: Floats) -> tuple[Floats, Floats]:
    """From where to where along its line each quad is at a height of 0."""
    ahead = np.roll(height, -1, axis=1)
    through = (height > 0) != (ahead > 0)
    points = lerp(quads, np.roll(quads, -1, axis=1), height / np.where(through, height - ahead, 1))[through]
    quad = owners(through.sum(axis=1))
    return extremes(quad, dot(points, line[quad]), len(line))
