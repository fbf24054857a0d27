"""What is in a camera's frame.

A lens is the matrix from the plane's frame to OpenGL's clip space, where the frame holds a point if none of its x, y
and z is further from 0 than its w. An orthographic lens has parallel rays, and so no one point that shadows fall from.
For it the triangles are drawn into the picture, and a point is hidden where one of them is nearer.
"""

import numpy as np

from ..arrays import Bools, Floats, marked
from ..geometry import cross2, length, transform
from ..grid import Grid, Outlines
from .shadows import Eye
from .tolerances import ON_SURFACE


def matrix_of(eye: Eye) -> Floats:
    return np.array(eye.lens).reshape(4, 4)


def is_parallel(eye: Eye) -> bool:
    return bool(eye.lens) and not matrix_of(eye)[3, :3].any()


def in_frame(eye: Eye, points: Floats) -> Bools:
    """Which of (N, 3) points an eye's lens takes in: all, if it has none."""
    if not eye.lens:
        return np.ones(len(points), bool)
    matrix = matrix_of(eye)
    *across, w = matrix[:, :3] @ points.T + matrix[:, 3:]
    return (np.abs(across) <= w).all(axis=0)


def ray_start(eye: Eye, point: Floats) -> Floats:
    """Where the line of sight to a (3,) point starts."""
    if not is_parallel(eye):
        return eye.place
    x, y, _ = transform(matrix_of(eye), point)
    return transform(np.linalg.inv(matrix_of(eye)), np.array([x, y, -1]))


def hidden_in_parallel(eye: Eye, points: Floats, triangles: Floats, rounding: float) -> Bools:
    """Which of (N, 3) points an orthographic lens has behind one of (T, 3, 3) triangles."""
    matrix = matrix_of(eye)
    corners = transform(matrix, triangles)
    areas = cross2(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    in_picture = (corners.min(axis=1) <= 1).all(axis=1) & (corners.max(axis=1) >= -1).all(axis=1)
    corners = corners[in_picture & (areas != 0)]
    if not len(corners) or not len(points):
        return np.zeros(len(points), bool)
    places = transform(matrix, points)
    point, triangle = Grid(Outlines.from_corners(corners[..., :2])).pairs(places[:, :2].copy())
    from_point = corners[triangle] - places[point, None]
    weights = np.abs(cross2(from_point[:, [1, 2, 0]], from_point[:, [2, 0, 1]]))
    nearer_by = -(weights * from_point[..., 2]).sum(axis=1) / np.maximum(weights.sum(axis=1), np.finfo(float).tiny)
    is_in_front = nearer_by > ON_SURFACE * rounding * length(matrix[2, :3])
    is_past_near_plane = places[point, 2] - nearer_by >= -1
    return marked(len(points), point[is_in_front & is_past_near_plane])


def turn_between(one: Eye, other: Eye) -> float:
    """About the largest angle by which a side of the frame differs between two eyes, through turning or zooming."""
    if not (one.lens and other.lens):
        return 0.0
    matrices = np.array([matrix_of(one), matrix_of(other)])[..., :3]
    sides = np.concatenate([matrices[:, 3:] + matrices[:, :2], matrices[:, 3:] - matrices[:, :2]], axis=1)
    sides /= length(sides)[..., None]
    return float(length(sides[0] - sides[1]).max())
