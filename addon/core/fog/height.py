"""Sight in 3D: from an eye to points above the ground, past triangles."""

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, ranges
from ..geometry import as_complex, cross, dot, length, lerp, unit
from .shadows import Canvas, inside, left_of
from .texels import Spans

BATCH = 1 << 18


def seen(canvas: Canvas, field: Spans, triangles: Floats, ground: Floats | None, lift: float, rounding: float) -> Spans:
    """The part of `field` where no triangle lies between the eye and a target `lift` above each texel's `ground`."""
    texels = canvas.texels
    eye = canvas.eyes[0]
    corners = triangles - eye.place
    volume = dot(corners[:, 0], cross(corners[:, 1], corners[:, 2]))
    corners[volume < 0] = corners[volume < 0, ::-1]
    normal = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facing = np.abs(volume) > rounding * length(normal)  # a triangle seen edge-on hides nothing
    corners = corners[facing]
    normal = unit(normal[facing])

    # A shadow is four half-spaces: one through the eye and each edge, and the far side of the triangle.
    planes = np.zeros((len(corners), 4, 4))
    planes[:, :3, :3] = unit(cross(corners, np.roll(corners, -1, axis=1)))
    planes[:, 3, :3] = normal
    planes[:, :3, 3] = rounding  # no crack between triangles
    planes[:, 3, 3] = -dot(normal, corners[:, 0]) - 4 * rounding  # a target on a surface is not behind it
    if ground is not None:
        texel = field.indices()
        hidden = np.zeros(len(texel), bool)
        for start in range(0, len(texel), 8 * BATCH):
            part = texel[start : start + 8 * BATCH]
            points = np.column_stack([texels.centres(part), ground[part] + lift]) - eye.place
            hidden[start : start + 8 * BATCH] = _hidden_points(points, corners, planes, rounding)
        return Spans.of(texel[~hidden])
    return _on_level(canvas, field, corners, planes, lift - eye.z)


def _on_level(canvas: Canvas, field: Spans, corners: Floats, planes: Floats, z: float) -> Spans:
    """On a level plane each shadow is a convex polygon."""
    lines = np.array([planes[..., 0].T, planes[..., 1].T, (planes[..., 2] * z + planes[..., 3]).T])
    a = as_complex(corners).T
    b = a[[1, 2, 0]]
    forward = left_of(a, b)[2] > 0
    low, high = canvas.extent(np.where(forward, a, b), np.where(forward, b, a), canvas.reach)
    low = low.min(axis=0)
    high = high.max(axis=0)
    # A triangle wholly on the targets' side of the eye throws a shadow that ends.
    ends = (corners[..., 2] * z > 0).all(axis=1)
    thrown = corners[ends, :, 1] * z / corners[ends, :, 2]
    slack = canvas.texels.step[1]
    low[ends] = np.maximum(low[ends], thrown.min(axis=1) - slack)
    high[ends] = np.minimum(high[ends], thrown.max(axis=1) + slack)
    for part in batches(
        np.maximum(np.minimum((high - low) / slack, canvas.texels.rows), 1).astype(np.int64), BATCH // 16
    ):
        rows = canvas.rows(low[part], high[part])
        field = field.without(canvas.spans(rows, *inside(lines[..., part], rows)))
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
        triangle = ahead[triangle]
        x, y, z = points[chosen].T.copy()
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
    depth = corners[..., 0]
    ahead = np.roll(corners, -1, axis=1)
    crosses = (depth > nearest) != (ahead[..., 0] > nearest)
    cuts = lerp(corners, ahead, (depth - nearest) / np.where(crosses, depth - ahead[..., 0], 1))
    points = np.hstack([corners, cuts])
    real = np.hstack([depth > nearest, crosses])[..., None]
    slopes = points[..., 1:] / np.maximum(points[..., :1], nearest)
    return np.where(real, slopes, np.inf).min(axis=1) - 1e-9, np.where(real, slopes, -np.inf).max(axis=1) + 1e-9
