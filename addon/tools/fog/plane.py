"""A fog plane's own frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.checks import finite_vertices
from ...core.errors import FlatworkError
from ...core.geometry import Polygons, basis, extent, length, transform, unit
from ...host import mesh as meshes
from ...host.scene import world_matrix

# A mesh is flat if it is no thicker than this share of its size.
FLAT = 1e-4


@dataclass(frozen=True, eq=False)
class Plane:
    """World lengths along the plane's X, Y and normal, from the lowest corner of its bounds."""

    from_world: Floats
    from_object: Floats
    size: tuple[float, float]
    world: Floats  # the object's transform

    @staticmethod
    def of(obj: Any) -> "Plane":
        world = world_matrix(meshes.require_mesh(obj, "fog plane"))
        with meshes.readable(obj) as mesh:
            faces = meshes.polygons(mesh)
        vertices = finite_vertices(obj.name, faces.vertices)
        degenerate = FlatworkError(f"'{obj.name}' has no area to put fog on. Give it faces, and a scale above 0.")
        if not faces.face_count:
            raise degenerate
        own = _own_axes(faces, length(world[:3, :3].T))
        x, y, z = own @ world[:3, :3].T
        normal = np.cross(x, y)
        if length(normal) <= 1e-9 * length(x) * length(y):
            raise degenerate
        x = unit(x)
        from_world = np.eye(4)
        from_world[:3, :3] = x, unit(y - x * (y @ x)), unit(normal) * (-1 if normal @ z < 0 else 1)
        points = transform(from_world @ world, vertices)
        width, height, _ = extent(points).tolist()
        if min(width, height) <= 1e-6 * max(width, height):
            raise degenerate
        from_world[:3, 3] = -np.append(points[:, :2].min(axis=0), points[:, 2].max())
        return Plane(from_world, from_world @ world, (width, height), world)

    def following(self, obj: Any) -> "Plane":
        """The frame for where the object now is, if it is animated."""
        if np.array_equal(world_matrix(obj), self.world):
            return self
        moved = Plane.of(obj)
        if not np.allclose(moved.size, self.size, rtol=1e-4):
            raise FlatworkError(f"'{obj.name}' changes its size during the bake. Its fog can move, but not grow.")
        return moved

    @property
    def rounding(self) -> float:
        """The error of 32-bit coordinates around here."""
        return 2e-7 * (max(self.size) + float(np.abs(self.from_world[:3, 3]).max()))


def _own_axes(faces: Polygons, scale: Floats) -> Floats:
    """Rows x, y and up in a mesh's own space. A flat mesh has its normal; a terrain, the axis that it faces most."""
    size = extent(faces.vertices)
    facing = faces.areas.sum(axis=0)
    # A closed mesh, such as a floor slab, faces no way at all.
    if size[2] <= FLAT * size.max() or length(facing) <= FLAT * length(faces.areas).sum():
        return np.eye(3)
    if np.ptp(faces.vertices @ unit(facing)) <= FLAT * size.max():
        return basis(unit(facing))
    axis = np.abs(facing * np.roll(scale, 1) * np.roll(scale, 2)).argmax()  # by its areas as the object is scaled
    return basis(np.eye(3)[axis] * np.sign(facing[axis]))
