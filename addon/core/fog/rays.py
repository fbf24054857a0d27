"""Single lines of sight, for points that need not be the centres of texels."""

import numpy as np

from ..arrays import Bools, Floats
from ..geometry import cross, cross2, dot, length, unit
from .shadows import Eye


def in_field(eye: Eye, points: Floats) -> Bools:
    """Which of (N, 2) points are in an eye's range and cone."""
    x, y = (points - (eye.x, eye.y)).T
    off_axis = np.abs((np.arctan2(y, x) - eye.heading + np.pi) % (2 * np.pi) - np.pi)
    return (np.hypot(x, y) <= eye.sight_range) & (off_axis <= eye.cone / 2 + 1e-6) & (eye.sight_range > 0 < eye.cone)


def crosses_wall(start: Floats, end: Floats, walls: Floats, rounding: float) -> bool:
    """Whether one of (N, 2, 2) walls lies between two points. A point on a wall is not behind it."""
    along = unit(end - start)
    ends = walls - start
    aside = cross2(along, ends)
    ahead = ends @ along
    # Walls that meet only within rounding leave no crack.
    across = (aside.min(axis=1) <= rounding) & (aside.max(axis=1) >= -rounding) & (np.ptp(aside, axis=1) > rounding)
    aside, ahead = aside[across], ahead[across]
    share = np.clip(aside[:, 0] / (aside[:, 0] - aside[:, 1]), 0, 1)
    reach = ahead[:, 0] + share * (ahead[:, 1] - ahead[:, 0])
    return bool(((reach > 0) & (reach < length(end - start) - 4 * rounding)).any())


def crosses_triangle(start: Floats, end: Floats, triangles: Floats, rounding: float) -> bool:
    """Whether one of (N, 3, 3) triangles lies between two points. A point on a triangle is not behind it."""
    corners, ray = triangles - start, end - start
    normal = unit(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    plane = dot(normal, corners[:, 0])
    side = np.sign(plane)
    beyond = (np.abs(plane) > rounding) & (side * (normal @ ray - plane) > 4 * rounding)
    # The ray is within the three planes through the start and each edge.
    clearance = side[:, None] * (unit(cross(corners, np.roll(corners, -1, axis=1))) @ ray)
    return bool((beyond & (clearance >= -rounding).all(axis=1)).any())
