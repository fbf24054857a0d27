"""Sight in 3D: from an eye to points above the ground, past triangles."""

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, ranges
from ..geometry import cross2, dot, length, lerp, unit
from .shadows import Canvas, Eye, inside
from .texels import Spans, Texels

BATCH = 1 << 18


def ground_heights(texels: Texels, triangles: Floats) -> Floats:
    """Flat (H W,): the highest of (T, 3, 3) triangles over each texel's centre, or 0 where there is none."""
    heights = np.full(texels.count, -np.inf)
    normal = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    level = np.abs(normal[:, 2]) > 1e-9 * length(normal)
    triangles, normal = triangles[level], normal[level]
    a, b = triangles[..., :2], np.roll(triangles[..., :2], -1, axis=1)
    lines = np.stack([a[..., 1] - b[..., 1], b[..., 0] - a[..., 0], cross2(a, b)], axis=2) * np.sign(
        normal[:, 2:, None]
    )
    lines[..., 2] += length(b - a) * texels.step.min() * 1e-6  # a centre on an edge belongs to both triangles
    canvas, slack = Canvas(texels, Eye(0, 0, 0, np.inf), np.inf), texels.step[1] * 1e-6
    size = np.minimum(np.ptp(a, axis=1) / texels.step + 1, (texels.columns, texels.rows))
    for part in batches(size.prod(axis=1).astype(np.int64), 4 * BATCH):
        rows = canvas.rows(a[part, :, 1].min(axis=1) - slack, a[part, :, 1].max(axis=1) + slack)
        spans = canvas.spans(rows.row, *inside(lines[part], rows))
        span, texel = ranges(spans.start, np.maximum(spans.stop - spans.start, 0))
        corner, slope = triangles[part][rows.shape[span], 0], normal[part][rows.shape[span]]
        z = corner[:, 2] - dot(texels.centres(texel) - corner[:, :2], slope[:, :2]) / slope[:, 2]
        order = np.argsort(z)
        heights[texel[order]] = np.maximum(heights[texel[order]], z[order])
    return np.where(np.isfinite(heights), heights, 0)


def seen(texels: Texels, eye: Eye, field: Spans, triangles: Floats, targets: Floats | float, rounding: float) -> Spans:
    """The part of `field` where no triangle lies between the eye and the target: a height, or one for each texel."""
    corners = triangles - eye.place
    low, high = corners.min(axis=1), corners.max(axis=1)
    corners = corners[((low[:, :2] <= eye.sight_range) & (high[:, :2] >= -eye.sight_range)).all(axis=1)]
    volume = dot(corners[:, 0], np.cross(corners[:, 1], corners[:, 2]))
    corners[volume < 0] = corners[volume < 0, ::-1]
    normal = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facing = np.abs(volume) > rounding * length(normal)  # a triangle seen edge-on hides nothing
    corners, normal = corners[facing], unit(normal[facing])

    # A shadow is four half-spaces: one through the eye and each edge, and the far side of the triangle.
    planes = np.zeros((len(corners), 4, 4))
    planes[:, :3, :3], planes[:, 3, :3] = unit(np.cross(corners, np.roll(corners, -1, axis=1))), normal
    planes[:, :3, 3] = rounding  # no crack between triangles
    planes[:, 3, 3] = -dot(normal, corners[:, 0]) - 4 * rounding  # a target on a surface is not behind it
    if isinstance(targets, np.ndarray):
        texel = field.indices()
        hidden = np.zeros(len(texel), bool)
        for start in range(0, len(texel), 8 * BATCH):
            part = texel[start : start + 8 * BATCH]
            points = np.column_stack([texels.centres(part), targets[part]]) - eye.place
            hidden[start : start + 8 * BATCH] = _hidden_points(points, corners, planes, rounding)
        return Spans.of(texel[~hidden])
    return _on_level(Canvas(texels, eye, eye.sight_range), field, corners, planes, targets - eye.z)


def _on_level(canvas: Canvas, field: Spans, corners: Floats, planes: Floats, z: float) -> Spans:
    """On a level plane each shadow is a convex polygon."""
    between = (corners[..., 2].max(axis=1) >= min(z, 0)) & (corners[..., 2].min(axis=1) <= max(z, 0))
    corners, planes = corners[between], planes[between]
    lines = np.stack([planes[..., 0], planes[..., 1], planes[..., 2] * z + planes[..., 3]], axis=2)
    a, b = corners[..., :2].reshape(-1, 2), np.roll(corners[..., :2], -1, axis=1).reshape(-1, 2)
    forward = cross2(a, b)[:, None] > 0
    low, high = canvas.extent(np.where(forward, a, b), np.where(forward, b, a))
    low, high = low.reshape(-1, 3).min(axis=1), high.reshape(-1, 3).max(axis=1)
    # A triangle wholly on the targets' side of the eye throws a shadow that ends.
    ends = (corners[..., 2] * z > 0).all(axis=1)
    thrown, slack = corners[ends, :, 1] * z / corners[ends, :, 2], canvas.texels.step[1]
    low[ends], high[ends] = (
        np.maximum(low[ends], thrown.min(axis=1) - slack),
        np.minimum(high[ends], thrown.max(axis=1) + slack),
    )
    for part in batches(np.full(len(lines), canvas.texels.rows), 8 * BATCH):
        rows = canvas.rows(low[part], high[part])
        field = field.without(canvas.spans(rows.row, *inside(lines[part], rows)))
    return field


def _hidden_points(points: Floats, corners: Floats, planes: Floats, rounding: float) -> Bools:
    """Sort the points by direction from the eye, so that each triangle tests only those in line with it."""
    hidden = np.zeros(len(points), bool)
    flat = np.abs(points[:, :2])
    overhead = flat.max(axis=1) <= 100 * rounding
    for point in np.flatnonzero(overhead):
        hidden[point] = (planes @ np.append(points[point], 1) >= 0).all(axis=1).any()
    for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1)):
        chosen = np.flatnonzero(~overhead & (flat.argmax(axis=1) == axis) & (points[:, axis] * sign > 0))
        if not len(chosen):
            continue
        # In this quarter of the turn, a direction is its sideways and upward slope.
        frame = np.eye(3)[[axis, 1 - axis, 2]] * [[sign], [1], [1]]
        ahead = np.flatnonzero((corners[..., axis] * sign).max(axis=1) > rounding)
        low, high = _slopes(corners[ahead] @ frame.T, rounding)
        depth, side, rise = frame @ points[chosen].T
        columns = max(1, int(np.sqrt(min(len(chosen), 2 * len(ahead)))))
        key = 4 * _column(side / depth, columns) + np.arctan(rise / depth)
        order = np.argsort(key)
        key, chosen = key[order], chosen[order]
        first = _column(low[:, 0], columns)
        counts = (_column(high[:, 0], columns) - first + 1) * ((low[:, 0] <= 1) & (high[:, 0] >= -1))
        triangle, column = ranges(first, counts)
        start = _place(key, column, low[triangle, 1], -1e-9)
        counts = _place(key, column, high[triangle, 1], 1e-9) - start
        triangle, (x, y, z) = ahead[triangle], points[chosen].T.copy()
        by_plane = np.ascontiguousarray(planes.transpose(1, 2, 0))
        for part in batches(counts, BATCH // 4):
            run, point = ranges(start[part], counts[part])
            blocker = triangle[part][run]
            for a, b, c, d in by_plane[::-1]:
                within = a[blocker] * x[point] + b[blocker] * y[point] + c[blocker] * z[point] + d[blocker] >= 0
                point, blocker = point[within], blocker[within]
            hidden[chosen[point]] = True
    return hidden


def _place(keys: Floats, columns: Ints, slopes: Floats, slack: float) -> Ints:
    """Where directions fall among sorted keys, which are 4 times a column plus an angle upward."""
    return keys.searchsorted(np.arctan(slopes) + 4.0 * columns + slack)


def _column(slopes: Floats, columns: int) -> Ints:
    return np.clip((slopes + 1) * (columns / 2), 0, columns - 1).astype(np.int64)


def _slopes(corners: Floats, nearest: float) -> tuple[Floats, Floats]:
    """The least and greatest (T, 2) slopes of triangles given as depth, side and rise, beyond a `nearest` depth."""
    depth, ahead = corners[..., 0], np.roll(corners, -1, axis=1)
    crosses = (depth > nearest) != (ahead[..., 0] > nearest)
    cuts = lerp(corners, ahead, (depth - nearest) / np.where(crosses, depth - ahead[..., 0], 1))
    points, real = np.hstack([corners, cuts]), np.hstack([depth > nearest, crosses])[..., None]
    slopes = points[..., 1:] / np.maximum(points[..., :1], nearest)
    return np.where(real, slopes, np.inf).min(axis=1) - 1e-9, np.where(real, slopes, -np.inf).max(axis=1) + 1e-9
