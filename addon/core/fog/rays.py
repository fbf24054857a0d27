"""Single lines of sight, for points that need not be the centres of texels.

Each is a plain test of one segment against all the walls or triangles that it is given.
"""

import numpy as np

from ..arrays import Bools, Floats
from ..geometry import cross2, dot, length, unit
from .shadows import Eye
from .tolerances import ANGLE_SLACK, ON_SURFACE
from .triangles import edge_normals, normals


def in_field(eye: Eye, points: Floats) -> Bools:
    """Which of (N, 2) points are in an eye's range and cone."""
    x, y = (points - (eye.x, eye.y)).T
    in_range = np.hypot(x, y) <= eye.sight_range
    off_axis = np.abs((np.arctan2(y, x) - eye.heading + np.pi) % (2 * np.pi) - np.pi)
    return in_range & (off_axis <= eye.cone / 2 + ANGLE_SLACK) & eye.is_open


def crosses_wall(start: Floats, end: Floats, walls: Floats, rounding: float) -> bool:
    """Whether one of (N, 2, 2) walls lies between two points. A point on a wall is not behind it."""
    direction = unit(end - start)
    ends = walls - start
    aside = cross2(direction, ends)
    ahead = ends @ direction
    # A wall that comes within rounding of the line meets it, so that walls leave no crack.
    meets = (aside.min(axis=1) <= rounding) & (aside.max(axis=1) >= -rounding)
    across = meets & (np.ptp(aside, axis=1) > rounding)  # one along the line hides nothing
    aside = aside[across]
    ahead = ahead[across]
    share = np.clip(aside[:, 0] / (aside[:, 0] - aside[:, 1]), 0, 1)
    distance = ahead[:, 0] + share * (ahead[:, 1] - ahead[:, 0])
    return bool(((distance > 0) & (distance < length(end - start) - ON_SURFACE * rounding)).any())


def crosses_triangle(start: Floats, end: Floats, triangles: Floats, rounding: float) -> bool:
    """Whether one of (N, 3, 3) triangles lies between two points. A point on a triangle is not behind it.

    It asks whether the end is in a triangle's shadow volume, with the tolerances of `volumes.py`.
    """
    corners = triangles - start
    ray = end - start
    normal = unit(normals(corners))
    plane_offset = dot(normal, corners[:, 0])
    away = np.sign(plane_offset)  # 1 where the normal points away from the start
    casts = np.abs(plane_offset) > rounding  # a triangle seen edge-on does not
    beyond = away * (normal @ ray - plane_offset) > ON_SURFACE * rounding
    within_edges = (away[:, None] * (edge_normals(corners) @ ray) >= -rounding).all(axis=1)
    return bool((casts & beyond & within_edges).any())
