"""Which of many points lie in shadow volumes, without testing every point against every volume.

All that a triangle hides lies in the directions that it covers, so the points are binned by direction:

1. The turn is divided into four quadrants, around +x, -x, +y and -y, as for the sides of a cube map. In a quadrant a
   point has a *depth*, and its direction is two slopes: sideways and upward, each over the depth.
2. The points are put in columns by their sideways slope, and sorted within a column by their upward one.
3. The slopes of a triangle fill a rectangle at most. In each column that is one run of the sorted points.
4. Only the points of those runs are tested against the triangle's four planes.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, ranges
from ..geometry import lerp
from .volumes import ShadowVolumes

# The axis that each quadrant looks along, and which way.
QUADRANTS = ((0, 1), (0, -1), (1, 1), (1, -1))
# In roundings. The slopes of a point this nearly over or under the eye are unsteady, so it is tested against all.
OVERHEAD = 100
# In radians, and more than the pi that upward angles span: added for each column, so that one sort serves all columns.
COLUMN_STRIDE = 4.0
# A triangle's slopes, and their angles, are widened by this. It is far above their error, and only adds a few tests.
SLOPE_SLACK = 1e-9
# Pairs of a point and a triangle in one pass.
PAIRS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class _Bins:
    """The points of one quadrant, sorted by column and then by upward angle."""

    columns: int
    order: Ints
    keys: Floats  # sorted

    @staticmethod
    def of(points: Floats, triangle_count: int) -> "_Bins":
        """From (3, N) depths, sideways offsets and heights."""
        depth, side, rise = points
        # More columns make shorter runs, but more runs for each triangle.
        columns = max(1, int(np.sqrt(min(len(depth), 2 * triangle_count))))
        keys = COLUMN_STRIDE * _column(side / depth, columns) + np.arctan(rise / depth)
        order = np.argsort(keys)
        return _Bins(columns, order, keys[order])

    def place(self, column: Ints, upward_slope: Floats, slack: float) -> Ints:
        """Where directions fall among the sorted points."""
        return self.keys.searchsorted(np.arctan(upward_slope) + COLUMN_STRIDE * column + slack)


@dataclass(frozen=True, eq=False)
class _Runs:
    """Runs of sorted points that a triangle may hide."""

    triangle: Ints
    first: Ints
    counts: Ints


def hidden_points(points: Floats, volumes: ShadowVolumes, rounding: float) -> Bools:
    """Which of (N, 3) points, counted from the eye, are in a shadow volume."""
    hidden = np.zeros(len(points), bool)
    distances = np.abs(points[:, :2])
    overhead = distances.max(axis=1) <= OVERHEAD * rounding
    for point in np.flatnonzero(overhead):
        hidden[point] = volumes.hold(points[point])
    main_axis = distances.argmax(axis=1)
    for axis, sign in QUADRANTS:
        own = np.flatnonzero(~overhead & (main_axis == axis) & (points[:, axis] * sign > 0))
        if len(own):
            hidden[own] = _hidden_in_quadrant(points[own], volumes, axis, sign, rounding)
    return hidden


def _hidden_in_quadrant(points: Floats, volumes: ShadowVolumes, axis: int, sign: int, rounding: float) -> Bools:
    to_quadrant = np.eye(3)[[axis, 1 - axis, 2]] * [[sign], [1], [1]]  # gives depth, sideways offset and height
    ahead = np.flatnonzero((volumes.corners[..., axis] * sign).max(axis=1) > rounding)
    low, high = _slope_bounds(volumes.corners[ahead] @ to_quadrant.T, rounding)
    bins = _Bins.of(to_quadrant @ points.T, len(ahead))
    hidden = np.empty(len(points), bool)
    hidden[bins.order] = _hidden_in_runs(points[bins.order], volumes, _runs(bins, ahead, low, high))
    return hidden


def _slope_bounds(corners: Floats, least_depth: float) -> tuple[Floats, Floats]:
    """The least and greatest (T, 2) slopes of triangles in a quadrant's frame, clipped to beyond `least_depth`."""
    depth = corners[..., 0]
    next_corners = np.roll(corners, -1, axis=1)
    next_depth = next_corners[..., 0]
    crosses = (depth > least_depth) != (next_depth > least_depth)
    cuts = lerp(corners, next_corners, (depth - least_depth) / np.where(crosses, depth - next_depth, 1))
    points = np.hstack([corners, cuts])
    kept = np.hstack([depth > least_depth, crosses])[..., None]
    slopes = points[..., 1:] / np.maximum(points[..., :1], least_depth)
    low = np.where(kept, slopes, np.inf).min(axis=1)
    high = np.where(kept, slopes, -np.inf).max(axis=1)
    return low - SLOPE_SLACK, high + SLOPE_SLACK


def _runs(bins: _Bins, triangles: Ints, low: Floats, high: Floats) -> _Runs:
    """The points within the (T, 2) bounds of some triangles' slopes."""
    first_column = _column(low[:, 0], bins.columns)
    last_column = _column(high[:, 0], bins.columns)
    in_quadrant = (low[:, 0] <= 1) & (high[:, 0] >= -1)
    own, column = ranges(first_column, (last_column - first_column + 1) * in_quadrant)
    first = bins.place(column, low[own, 1], -SLOPE_SLACK)
    stop = bins.place(column, high[own, 1], SLOPE_SLACK)
    return _Runs(triangles[own], first, stop - first)


def _column(sideways_slope: Floats, columns: int) -> Ints:
    """In a quadrant those slopes go from -1 to 1."""
    return np.clip((sideways_slope + 1) * (columns / 2), 0, columns - 1).astype(np.int64)


def _hidden_in_runs(points: Floats, volumes: ShadowVolumes, runs: _Runs) -> Bools:
    """Which of the sorted points are in the volume of a run that holds them."""
    hidden = np.zeros(len(points), bool)
    x, y, z = points.T.copy()
    # One plane at a time, each on the pairs that are left. The triangle's own goes first, as the bins know no depth.
    planes = np.ascontiguousarray(volumes.planes.transpose(1, 2, 0))[::-1]
    for part in batches(runs.counts, PAIRS_AT_ONCE):
        run, point = ranges(runs.first[part], runs.counts[part])
        triangle = runs.triangle[part][run]
        for a, b, c, d in planes:
            within = a[triangle] * x[point] + b[triangle] * y[point] + c[triangle] * z[point] + d[triangle] >= 0
            point = point[within]
            triangle = triangle[within]
        hidden[point] = True
    return hidden
