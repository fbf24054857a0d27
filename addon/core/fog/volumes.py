"""Shadow volumes: all that a triangle hides from an eye, as the common part of four half-spaces.

Three are bounded by the planes through the eye and each edge, and the fourth is the far side of the triangle.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry import cross, dot, length, unit
from .shadows import Eye
from .tolerances import ON_SURFACE
from .triangles import edge_normals, normals


@dataclass(frozen=True, eq=False)
class ShadowVolumes:
    """All is counted from the eye."""

    corners: Floats  # (T, 3, 3), turned so that the normals point away from the eye
    planes: Floats  # (T, 4, 4): for each half-space, A to D of A x + B y + C z + D >= 0. The triangle's own is last

    @staticmethod
    def cast_by(triangles: Floats, eye: Eye, rounding: float) -> "ShadowVolumes":
        """Those of (T, 3, 3) triangles, but for any that the eye sees edge-on."""
        corners = triangles - eye.place
        # The length of the normal times the distance of the plane, and negative if the normal points toward the eye.
        triple = dot(corners[:, 0], cross(corners[:, 1], corners[:, 2]))
        corners[triple < 0] = corners[triple < 0, ::-1]
        normal = normals(corners)
        casts = np.abs(triple) > rounding * length(normal)
        corners = corners[casts]
        normal = unit(normal[casts])

        planes = np.zeros((len(corners), 4, 4))
        planes[:, :3, :3] = edge_normals(corners)
        planes[:, :3, 3] = rounding  # a little wider, to leave no crack between triangles
        planes[:, 3, :3] = normal
        planes[:, 3, 3] = -dot(normal, corners[:, 0]) - ON_SURFACE * rounding
        return ShadowVolumes(corners, planes)

    def hold(self, point: Floats) -> bool:
        """Whether a (3,) point is in any of them."""
        return bool((self.planes @ np.append(point, 1) >= 0).all(axis=1).any())

    def half_planes_at(self, z: float) -> Floats:
        """(3, 4, T): their cross-sections at a height, as `scanlines.inside` takes them."""
        a, b, c, d = self.planes.T
        return np.array([a, b, c * z + d])
