"""Flat regions as a few convex quads, whatever the number of their faces, and how such quads meet."""

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, extremes, group, owners, ranges
from ..clipping import clip
from ..geometry import basis, cross2, dot, length, lerp, touching_boxes, unit
from ..segments import straightened
from .pattern import Pattern


def quads_of(pattern: Pattern, label: Ints, normals: Floats, tolerance: float) -> tuple[Floats, Ints]:
    """(N, 4, 3) trapezoids that tile each label's faces, and their labels. Faces labelled -1 are left out."""
    border = pattern.border(label)
    border = border[label[pattern.mesh.face[border]] >= 0]
    segments = pattern.segments(border)
    owner = label[pattern.mesh.face[border]]
    if not len(border):
        return np.empty((0, 4, 3)), owner
    ends = np.column_stack([pattern.mesh.corners[border], pattern.mesh.ends[border]])
    nodes = group((owner[:, None].astype(np.int64) * len(pattern.mesh.vertices) + ends).ravel())[0].reshape(-1, 2)
    segments, original = straightened(segments, nodes, owner, tolerance / 4)
    owner = owner[original]
    kind, first = group(normals)
    heights = dot(segments, np.array([basis(normal)[1] for normal in normals[first]])[kind[owner], None])
    across = np.array([basis(normal)[0] for normal in normals[first]])[kind]

    # Each region is sliced at the height of each of its corners. In a slice, its edges pair up from the left.
    level, first = group(np.column_stack([owner.repeat(2), heights.ravel()]))
    level_height = heights.ravel()[first]
    level = np.sort(level.reshape(-1, 2), axis=1)
    edge, slab = ranges(level[:, 0], level[:, 1] - level[:, 0])

    def at(edges: Ints, height: Floats) -> Floats:
        share = (height - heights[edges, 0]) / (heights[edges, 1] - heights[edges, 0])
        return lerp(segments[edges, 0], segments[edges, 1], share)

    x = dot(at(edge, (level_height[slab] + level_height[slab + 1]) / 2), across[owner[edge]])
    order = np.lexsort((x, slab))
    left = edge[order][::2]
    right = edge[order][1::2]
    slab = slab[order][::2]
    order = np.lexsort((slab, right, left))
    left, right, slab = left[order], right[order], slab[order]
    fresh = np.flatnonzero(
        (np.diff(left, prepend=-1) != 0) | (np.diff(right, prepend=-1) != 0) | (np.diff(slab, prepend=0) != 1)
    )
    low = level_height[slab[fresh]]
    high = level_height[slab[np.append(fresh[1:], len(slab)) - 1] + 1]
    thick = high - low > tolerance * 1e-3
    left = left[fresh][thick]
    right = right[fresh][thick]
    low = low[thick]
    high = high[thick]
    return np.stack([at(left, low), at(right, low), at(right, high), at(left, high)], axis=1), owner[left]


def overlapping(a: Floats, b: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """The pairs of (N, 4, 2) quads of a and of b that share more than an edge."""
    if not len(a) or not len(b):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    # The layers of a thick stack are mostly the same few shapes.
    (a_kind, a_first), (b_kind, b_first) = (group(_signature(quads, tolerance)) for quads in (a, b))
    a = a[a_first]
    b = b[b_first]
    i, j = touching_boxes(a.min(axis=1) + tolerance, a.max(axis=1), b.min(axis=1) + tolerance, b.max(axis=1))
    meet = np.zeros(len(i), bool)
    for part in batches(np.ones(len(i), np.int64), 1 << 15):
        p = a[i[part]]
        q = b[j[part]]
        meet[part] = ~(_apart(p, q, tolerance) | _apart(q, p, tolerance))
    i, j = i[meet], j[meet]
    for kind, side in ((a_kind, 0), (b_kind, 1)):
        counts = np.bincount(kind)
        chosen = (i, j)[side]
        pair, place = ranges((np.cumsum(counts) - counts)[chosen], counts[chosen])
        members = np.argsort(kind, kind="stable")[place]
        i, j = (members, j[pair]) if side == 0 else (i[pair], members)
    return i, j


def _signature(quads: Floats, tolerance: float) -> Floats:
    cells = np.rint(quads / (tolerance / 4))
    return np.sort(cells[..., 0] + 1j * cells[..., 1], axis=1).view(np.float64)


def _apart(p: Floats, q: Floats, tolerance: float) -> Bools:
    """Whether an edge of each quad p is a line that q at most touches."""
    along = np.roll(p, -1, axis=1) - p
    normals = unit(along[..., ::-1] * [1, -1]).swapaxes(1, 2)
    on_p, on_q = p @ normals, q @ normals
    shared = np.minimum(on_p.max(axis=1) - on_q.min(axis=1), on_q.max(axis=1) - on_p.min(axis=1))
    return ((shared <= tolerance) & (length(along) > tolerance * 1e-3)).any(axis=1)


def distances(quads: Floats, point: Floats) -> Floats:
    """How far a point is from each of (N, 4, 3) convex quads."""
    along = np.roll(quads, -1, axis=1) - quads
    to_point = point - quads
    normal = unit(np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]))
    share = np.clip(dot(to_point, along) / np.maximum(dot(along, along), 1e-300), 0, 1)
    to_edges = length(to_point - along * share[..., None])
    real = length(along) > 1e-9 * length(along).max(axis=1, keepdims=True)
    over = ((dot(np.cross(along, to_point), normal[:, None]) >= 0) | ~real).all(axis=1)
    return np.where(over, np.abs(dot(to_point[:, 0], normal)), to_edges.min(axis=1))


def _part_of(polygon: Floats, inside: Floats) -> Floats:
    return clip(polygon, np.array([len(polygon)]), inside)[0] if len(polygon) else polygon


def covered(quads: Floats, covers: Floats, count: int, tolerance: float) -> bool:
    """Whether some spot of the (N, 4, 2) quads lies under `count` of the covers."""
    regions = [(quad, 0) for quad in quads]
    for cover in covers:
        cover = cover if cross2(cover[2] - cover[0], cover[3] - cover[1]) > 0 else cover[::-1]
        edges = [
            (a, unit(b - a)) for a, b in zip(cover, np.roll(cover, -1, axis=0)) if length(b - a) > tolerance * 1e-3
        ]
        parts: list[tuple[Floats, int]] = []
        for region, depth in regions:
            rest = region
            outside = list[tuple[Floats, int]]()
            for start, along in edges:
                inside = cross2(along, rest - start)
                inside[np.abs(inside) <= tolerance] = 0
                outside.append((_part_of(rest, -inside), depth))
                rest = _part_of(rest, inside)
            if len(rest) and depth + 1 >= count:
                return True
            parts += [*outside, (rest, depth + 1)] if len(rest) else [(region, depth)]
        regions = [part for part in parts if len(part[0])]
    return False


def crossings(a: Floats, b: Floats, tolerance: float) -> Floats:
    """(N, 2, 3): the segments along which (N, 4, 3) quads of a pass through quads of b."""
    i, j = touching_boxes(a.min(axis=1), a.max(axis=1), b.min(axis=1), b.max(axis=1))
    a = a[i]
    b = b[j]
    normals = [unit(np.cross(q[:, 2] - q[:, 0], q[:, 3] - q[:, 1])) for q in (a, b)]
    heights = [dot(a - b[:, :1], normals[1][:, None]), dot(b - a[:, :1], normals[0][:, None])]
    both = np.logical_and(*((h.min(axis=1) < -tolerance) & (h.max(axis=1) > tolerance) for h in heights))
    if not both.any():
        return np.empty((0, 2, 3))
    line = unit(np.cross(normals[0], normals[1]))[both]
    spans: list[tuple[Floats, Floats]] = []
    origin = np.zeros_like(line)
    for quads, height in zip((a[both], b[both]), (h[both] for h in heights)):
        ahead = np.roll(height, -1, axis=1)
        through = (height > 0) != (ahead > 0)
        points = lerp(quads, np.roll(quads, -1, axis=1), height / np.where(through, height - ahead, 1))[through]
        pair = owners(through.sum(axis=1))
        origin[pair] = points - line[pair] * dot(points, line[pair])[:, None]
        spans.append(extremes(pair, dot(points, line[pair]), len(line)))
    low = np.maximum(spans[0][0], spans[1][0])
    high = np.minimum(spans[0][1], spans[1][1])
    return (origin[:, None] + line[:, None] * np.stack([low, high], axis=1)[..., None])[high - low > tolerance]
