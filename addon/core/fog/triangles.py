"""The planes of triangles, given as (T, 3, 3) corners."""

import numpy as np

from ..arrays import Floats
from ..geometry import cross, unit


def normals(corners: Floats) -> Floats:
    """(T, 3): each triangle's normal times twice its area."""
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def edge_normals(corners: Floats) -> Floats:
    """(T, 3, 3): the unit normals of the planes through the origin and each edge.

    They point toward the triangle if its own normal points away from the origin.
    """
    return unit(cross(corners, np.roll(corners, -1, axis=1)))


def slopes(normal: Floats) -> Floats:
    """(N, 2): how the planes with (N, 3) normals rise along x and y. An upright plane gets finite, useless values."""
    return -normal[:, :2] / np.where(normal[:, 2:] == 0, 1, normal[:, 2:])
