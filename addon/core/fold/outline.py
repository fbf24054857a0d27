"""Flat regions as a few convex quads, whatever the number of their faces, and how such quads meet."""

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, components, extremes, group, marked, owners, ranges
from ..geometry import basis, cross, cross2, dot, length, lerp, touching_boxes, unit
from .pattern import Pattern


def quads_of(pattern: Pattern, label: Ints, normals: Floats, tolerance: float) -> tuple[Floats, Ints]:
    """(N, 4, 3) trapezoids that tile each label's faces, and their labels. Faces labelled -1 are left out."""
    border = pattern.border(label)
    border = border[label[pattern.mesh.face[border]] >= 0]
    segments, owner = pattern.segments(border), label[pattern.mesh.face[border]]
    if not len(border):
        return np.empty((0, 4, 3)), owner
    segments, owner = _straightened(pattern, border, segments, owner, tolerance)
    kind, first = group(normals)
    heights = dot(segments, np.array([basis(normal)[1] for normal in normals[first]])[kind[owner], None])
    across = np.array([basis(normal)[0] for normal in normals[first]])[kind]

    # Each region is sliced at the height of each of its corners. In a slice, its edges pair up from the left.
    level, first = group(np.column_stack([owner.repeat(2), heights.ravel()]))
    level_height, level = heights.ravel()[first], np.sort(level.reshape(-1, 2), axis=1)
    edge, slab = ranges(level[:, 0], level[:, 1] - level[:, 0])

    def at(edges: Ints, height: Floats) -> Floats:
        share = (height - heights[edges, 0]) / (heights[edges, 1] - heights[edges, 0])
        return lerp(segments[edges, 0], segments[edges, 1], share)

    x = dot(at(edge, (level_height[slab] + level_height[slab + 1]) / 2), across[owner[edge]])
    order = np.lexsort((x, slab))
    left, right, slab = edge[order][::2], edge[order][1::2], slab[order][::2]
    order = np.lexsort((slab, right, left))
    left, right, slab = left[order], right[order], slab[order]
    fresh = np.flatnonzero(
        (np.diff(left, prepend=-1) != 0) | (np.diff(right, prepend=-1) != 0) | (np.diff(slab, prepend=0) != 1)
    )
    low, high = level_height[slab[fresh]], level_height[slab[np.append(fresh[1:], len(slab)) - 1] + 1]
    thick = high - low > tolerance * 1e-3
    left, right, low, high = left[fresh][thick], right[fresh][thick], low[thick], high[thick]
    return np.stack([at(left, low), at(right, low), at(right, high), at(left, high)], axis=1), owner[left]


def _straightened(
    pattern: Pattern, border: Ints, segments: Floats, owner: Ints, tolerance: float
) -> tuple[Floats, Ints]:
    """Join border edges that continue in a straight line, so that a dense grid has the outline of one quad."""
    count, owner = len(pattern.mesh.vertices), owner.astype(np.int64)
    starts, ends = owner * count + pattern.mesh.corners[border], owner * count + pattern.mesh.ends[border]
    order = np.argsort(starts)
    first, stop = np.searchsorted(starts[order], ends), np.searchsorted(starts[order], ends, "right")
    after, along = order[np.minimum(first, len(order) - 1)], segments[:, 1] - segments[:, 0]
    straight = (stop - first == 1) & (length(unit(along) - unit(along[after])) < 1e-3)
    run = components(len(border), np.flatnonzero(straight), after[straight])
    joined = np.zeros((run.max() + 1, 2, 3))
    opens = ~marked(len(border), after[straight])
    joined[run[opens], 0], joined[run[~straight], 1] = segments[opens, 0], segments[~straight, 1]
    # Many slight bends make a curve, which keeps its edges.
    direction = unit(joined[:, 1] - joined[:, 0])
    bent = length(cross(segments[:, 0] - joined[run, 0], direction[run])) > tolerance / 4
    bent |= ~direction.any(axis=1)[run]
    curved = marked(len(joined), run[bent])
    run_owner = owner[np.unique(run, return_index=True)[1]]
    return np.concatenate([joined[~curved], segments[curved[run]]]), np.concatenate(
        [run_owner[~curved], owner[curved[run]]]
    )


def overlapping(a: Floats, b: Floats, tolerance: float) -> tuple[Ints, Ints]:
    """The pairs of (N, 4, 2) quads of a and of b that share more than an edge."""
    if not len(a) or not len(b):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    # The layers of a thick stack are mostly the same few shapes.
    (a_kind, a_first), (b_kind, b_first) = (group(_signature(quads, tolerance)) for quads in (a, b))
    a, b = a[a_first], b[b_first]
    i, j = touching_boxes(a.min(axis=1) + tolerance, a.max(axis=1), b.min(axis=1) + tolerance, b.max(axis=1))
    meet = np.zeros(len(i), bool)
    for part in batches(np.ones(len(i), np.int64), 1 << 15):
        p, q = a[i[part]], b[j[part]]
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
    along, to_point = np.roll(quads, -1, axis=1) - quads, point - quads
    normal = unit(np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1]))
    share = np.clip(dot(to_point, along) / np.maximum(dot(along, along), 1e-300), 0, 1)
    to_edges = length(to_point - along * share[..., None])
    real = length(along) > 1e-9 * length(along).max(axis=1, keepdims=True)
    over = ((dot(np.cross(along, to_point), normal[:, None]) >= 0) | ~real).all(axis=1)
    return np.where(over, np.abs(dot(to_point[:, 0], normal)), to_edges.min(axis=1))


def clip(polygon: Floats, inside: Floats) -> Floats:
    """The part of one convex polygon where `inside`, given at its corners, is positive."""
    ahead = np.roll(inside, -1)
    crosses = inside * ahead < 0
    cuts = lerp(polygon, np.roll(polygon, -1, axis=0), inside / np.where(crosses, inside - ahead, 1))
    return np.stack([polygon, cuts], axis=1)[np.stack([inside >= 0, crosses], axis=1) & (inside > 0).any()]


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
            rest, outside = region, list[tuple[Floats, int]]()
            for start, along in edges:
                inside = cross2(along, rest - start)
                inside[np.abs(inside) <= tolerance] = 0
                outside.append((clip(rest, -inside), depth))
                rest = clip(rest, inside)
            if len(rest) and depth + 1 >= count:
                return True
            parts += [*outside, (rest, depth + 1)] if len(rest) else [(region, depth)]
        regions = [part for part in parts if len(part[0])]
    return False


def crossings(a: Floats, b: Floats, tolerance: float) -> Floats:
    """(N, 2, 3): the segments along which (N, 4, 3) quads of a pass through quads of b."""
    i, j = touching_boxes(a.min(axis=1), a.max(axis=1), b.min(axis=1), b.max(axis=1))
    a, b = a[i], b[j]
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
    low, high = np.maximum(spans[0][0], spans[1][0]), np.minimum(spans[0][1], spans[1][1])
    return (origin[:, None] + line[:, None] * np.stack([low, high], axis=1)[..., None])[high - low > tolerance]
