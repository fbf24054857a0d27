"""From world space to pixels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, gather, offsets, ranges
from ..clipping import clip


@dataclass(frozen=True, eq=False)
class View:
    """An OpenGL-style view and projection matrix, and the frame's size in pixels."""

    view: Floats
    projection: Floats
    size: tuple[float, float]

    def same_as(self, other: "View") -> bool:
        return self.size == other.size and np.array_equal(self.matrix, other.matrix)

    @cached_property
    def matrix(self) -> Floats:
        """(6, 4): a world point to x w, y w and w of its pixel, its clearance of the near and far planes, its depth."""
        x, y, z, w = self.projection @ self.view
        return np.array([(x + w) * self.size[0] / 2, (y + w) * self.size[1] / 2, w, w + z, w - z, -self.view[2]])

    def project(self, points: Floats) -> Floats:
        """(6, N): `matrix` applied to (N, 3) points."""
        return self.matrix[:, :3] @ points.T + self.matrix[:, 3:]


def pixel_outlines(projected: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """The parts of (3, T) triangles beyond the near plane: all their (N, 2) pixel corners, and how many each has.

    Each triangle must have a corner beyond the plane.
    """
    seen = projected[3][triangles.T] >= 0
    if seen.all():
        corners = projected[:3].take(triangles.T.ravel(), axis=1)
        return (corners[:2] / corners[2]).T, np.full(triangles.shape[1], 3)
    corners = projected[:4].T[triangles.T.ravel()]
    corners, sizes = clip(corners, np.full(triangles.shape[1], 3), corners[:, 3], keep_touching=True)
    return corners[:, :2] / corners[:, 2:3], sizes


def pixel_triangles(projected: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """As `pixel_outlines`, but as (2, 3, N) triangles, with the one that each is part of."""
    x, y, w, clearance = gather(projected[:4], triangles)
    if clearance.min(initial=0) >= 0:
        return np.array([x / w, y / w]), np.arange(len(triangles.T))
    points, sizes = pixel_outlines(projected, triangles)
    owner, second = ranges(offsets(sizes)[:-1] + 1, np.maximum(sizes - 2, 0))
    return points.T[:, np.array([offsets(sizes)[owner], second, second + 1])], owner


def weights(projected: Floats, triangles: Ints, pixel_x: Floats, pixel_y: Floats) -> tuple[Floats, Floats]:
    """Where pixels lie in (3, N) triangles: (3, N) weights of the corners, and the winding on screen.

    The weights are right in perspective, also for a triangle that reaches behind the eye. The winding is positive
    counter-clockwise, and 0 for a triangle seen edge-on.
    """
    x, y, w = gather(projected[:3], triangles)
    x -= pixel_x * w
    y -= pixel_y * w
    areas = np.array([x[j] * y[k] - y[j] * x[k] for j, k in ((1, 2), (2, 0), (0, 1))])
    total = areas.sum(axis=0)
    shares = np.abs(areas)
    shares *= 1 / (shares.sum(axis=0) + 1e-300)
    return shares, total
