"""From world space to pixels, and from a pixel back to its place in a triangle.

Points are kept in homogeneous coordinates (x w, y w, w), in which a triangle stays flat even where it reaches behind
the eye. For its outline on screen it is first cut at the near plane, and only then divided by w. A pixel's place in it
needs neither: its barycentric coordinates come from the homogeneous corners, as in 2D homogeneous rasterisation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, gather, offsets, ranges
from ..clipping import clip
from ..geometry import TINY

# The rows of `View.matrix`, and so of projected points: the homogeneous pixel, the clearance of the near plane and of
# the far plane, which is negative for what they cut off, and the depth along the view's axis.
XW, YW, W, NEAR, FAR, DEPTH = range(6)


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
        """(6, 4): from a world point to the rows XW to DEPTH."""
        x, y, z, w = self.projection @ self.view
        width, height = self.size
        return np.array([(x + w) * width / 2, (y + w) * height / 2, w, w + z, w - z, -self.view[2]])

    def project(self, points: Floats) -> Floats:
        """(6, N): `matrix` applied to (N, 3) points."""
        return self.matrix[:, :3] @ points.T + self.matrix[:, 3:]

    def far_and_depth(self, locations: Floats) -> Floats:
        """(2, N): only the rows FAR and DEPTH, for (3, N) points."""
        return self.matrix[FAR:, :3] @ locations + self.matrix[FAR:, 3:]


def pixel_outlines(projected: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """The parts of (3, T) triangles beyond the near plane: all their (N, 2) pixel corners, and how many each has.

    Each triangle must have a corner beyond the plane.
    """
    vertex = triangles.T.ravel()
    if (projected[NEAR][vertex] >= 0).all():
        corners = projected[: W + 1].take(vertex, axis=1)
        return (corners[:W] / corners[W]).T, np.full(triangles.shape[1], 3)
    corners = projected[: NEAR + 1].T[vertex]
    corners, sizes = clip(corners, np.full(triangles.shape[1], 3), corners[:, NEAR], keep_touching=True)
    return corners[:, :W] / corners[:, W, None], sizes


def pixel_triangles(projected: Floats, triangles: Ints) -> tuple[Floats, Ints]:
    """As `pixel_outlines`, but as (2, 3, N) triangles, with the one that each is part of."""
    xw, yw, w, clearance = gather(projected[: NEAR + 1], triangles)
    if clearance.min(initial=0) >= 0:
        return np.array([xw / w, yw / w]), np.arange(len(triangles.T))
    # An outline is convex, so it is a fan of triangles around its first corner.
    points, sizes = pixel_outlines(projected, triangles)
    first = offsets(sizes)[:-1]
    owner, second = ranges(first + 1, np.maximum(sizes - 2, 0))
    return points.T[:, np.array([first[owner], second, second + 1])], owner


def barycentric(projected: Floats, triangles: Ints, pixel_x: Floats, pixel_y: Floats) -> tuple[Floats, Floats]:
    """Where pixels lie in (3, N) triangles that hold them: (3, N) weights of the corners, and the winding on screen.

    The weights are right in perspective, also for a triangle that reaches behind the eye. The winding is positive
    counter-clockwise, and 0 for a triangle seen edge-on.
    """
    xw, yw, w = gather(projected[: W + 1], triangles)
    xw -= pixel_x * w
    yw -= pixel_y * w
    areas = np.array(edge_functions(xw, yw))
    winding = areas.sum(axis=0)
    weights = np.abs(areas)
    weights *= 1 / (weights.sum(axis=0) + TINY)
    return weights, winding


def edge_functions(x: Floats, y: Floats) -> list[Floats]:
    """For each corner of (3, N) triangles, twice the signed area between the origin and the opposite edge."""
    return [x[j] * y[k] - y[j] * x[k] for j, k in ((1, 2), (2, 0), (0, 1))]
