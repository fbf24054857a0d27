"""A fog plane's own frame."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.arrays import Bools, Floats, following, owners
from ....core.checks import finite_vertices
from ....core.errors import FlatworkError
from ....core.fog.raster import filled
from ....core.fog.texels import Spans, Texels
from ....core.geometry import Polygons, basis, cross2, extent, length, transform, unit
from ....core.messages import Message
from ....host import mesh as meshes
from ....host.scene import world_matrix

# A mesh is flat if it is no thicker than this share of its size.
FLAT = 1e-4
# A plane has the same size while it differs by no more than this share.
SAME_SIZE = 1e-4
# Axes with a sine below this have been scaled into one line, and a plane this narrow for its length is a line too.
IN_LINE = 1e-9
NARROWEST = 1e-6
# A 32-bit coordinate is off by up to this share of itself, after a few sums.
ROUNDING = 2e-7


@dataclass(frozen=True, eq=False)
class PlaneFrame:
    """World lengths along the plane's X, Y and normal, from the lowest corner of its bounds."""

    from_world: Floats
    from_object: Floats
    size: tuple[float, float]
    world: Floats  # the object's transform

    @staticmethod
    def of(obj: Object) -> "PlaneFrame":
        world = world_matrix(meshes.require_mesh(obj, "fog plane"))
        with meshes.readable(obj) as mesh:
            faces = meshes.polygons(mesh)
        vertices = finite_vertices(obj.name, faces.vertices)
        degenerate = FlatworkError(
            Message("'{}' has no area to put fog on. Give it faces, and a scale above 0.", obj.name)
        )
        if not faces.face_count:
            raise degenerate
        own = _own_axes(faces, length(world[:3, :3].T))
        x, y, z = own @ world[:3, :3].T
        normal = np.cross(x, y)
        if length(normal) <= IN_LINE * length(x) * length(y):
            raise degenerate
        x = unit(x)
        from_world = np.eye(4)
        from_world[:3, :3] = x, unit(y - x * (y @ x)), unit(normal) * (-1 if normal @ z < 0 else 1)
        points = transform(from_world @ world, vertices)
        width, height, _ = extent(points).tolist()
        if min(width, height) <= NARROWEST * max(width, height):
            raise degenerate
        from_world[:3, 3] = -np.append(points[:, :2].min(axis=0), points[:, 2].max())
        return PlaneFrame(from_world, from_world @ world, (width, height), world)

    def following(self, obj: Object) -> "PlaneFrame":
        """The frame for where the object now is, if it is animated."""
        if np.array_equal(world_matrix(obj), self.world):
            return self
        moved = PlaneFrame.of(obj)
        if not np.allclose(moved.size, self.size, rtol=SAME_SIZE):
            raise FlatworkError(
                Message("'{}' changes its size during the bake. Its fog can move, but not grow.", obj.name)
            )
        return moved

    @property
    def rounding(self) -> float:
        """The error of 32-bit coordinates around here."""
        return ROUNDING * (max(self.size) + float(np.abs(self.from_world[:3, 3]).max()))


def on_mesh(obj: Object, frame: PlaneFrame, texels: Texels) -> Bools | None:
    """(H, W): which texels lie on a plane's faces. None if it is a rectangle, which has them all."""
    with meshes.readable(obj) as mesh:
        faces = meshes.polygons(mesh)
        corners = transform(frame.from_object, faces.vertices)[meshes.per_corner(mesh, ".corner_vert"), :2]
        starts = meshes.face_starts(mesh)
    edges = np.stack([corners, corners[following(starts)]], axis=1)
    if abs(cross2(edges[:, 0], edges[:, 1]).sum()) / 2 >= (1 - SAME_SIZE) * frame.size[0] * frame.size[1]:
        return None
    return Spans.union([filled(edges, owners(np.diff(starts)), texels)[1]]).mask(texels)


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
