"""Tagging points by the region that each lies over."""

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats, Ints
from ....core.errors import FlatworkError
from ....core.geometry import basis, cross, length, transform, unit
from ....core.grid import Grid, Outlines
from ....core.messages import Message
from ....host import mesh as meshes
from ....host.batches import read_pieces
from ....host.evaluated import Piece
from ....host.mesh import mesh_of
from ....host.scene import existing, world_matrix
from ....host.storage import check_writable

# Blender's limit for an attribute's name, in bytes.
LONGEST_NAME = 63


def tag_points(obj: Object, regions: Object, *, name: str = "region") -> Ints:
    """Write, for each point of a mesh or point cloud, the face of `regions` that it lies over, or -1. Returns those.

    Points are dropped onto the regions along their mean normal. On a border the highest face wins.
    """
    _check_target(obj, name)
    piece = _read_regions(regions)
    corners = piece.shape.vertices[piece.shape.triangles]
    flatten = basis(_mean_normal(corners))[:2].T
    own = world_matrix(obj)
    # Objects at one transform must not be set apart by the rounding of an inverse.
    to_regions = np.eye(4) if np.array_equal(piece.matrix, own) else np.linalg.solve(piece.matrix, own)
    with meshes.object_mode(obj):
        points = transform(to_regions, meshes.positions(obj.data)) @ flatten
        faces = np.append(piece.shape.faces, -1)[Grid(Outlines.from_corners(corners @ flatten)).highest(points)]
        meshes.put(meshes.own_data(obj), name, meshes.Attribute("POINT", "INT", faces))
        obj.data.update_tag()
    return faces


def _check_target(obj: Object, name: str) -> None:
    if not isinstance(existing("object", obj), Object) or obj.type not in ("MESH", "POINTCLOUD"):
        raise FlatworkError("The points must be a mesh or a point cloud.")
    check_writable(obj)
    if not isinstance(name, str) or not 0 < len(name.encode()) <= LONGEST_NAME or name.startswith("."):
        raise FlatworkError("The attribute's name must have 1 to 63 letters, and not start with a dot.")
    if (old := mesh_of(obj).attributes.get(name)) and (old.domain, old.data_type) != ("POINT", "INT"):
        raise FlatworkError(
            Message("'{}' has another kind of attribute named '{}'. Choose a different name.", obj.name, name)
        )


def _read_regions(regions: Object) -> Piece:
    meshes.require_mesh(regions, "regions")
    pieces = [piece for piece in read_pieces([regions]) if piece.instance < 0]
    if not pieces or not len(pieces[0].shape.triangles) or not np.linalg.det(pieces[0].matrix):
        raise FlatworkError(Message("'{}' has no faces, has a scale of 0, or is disabled in viewports.", regions.name))
    return pieces[0]


def _mean_normal(corners: Floats) -> Floats:
    """Of (N, 3, 3) triangles, each turned to face the way that the largest does."""
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normal = unit(np.sign(normals @ normals[length(normals).argmax()]) @ normals)
    return normal if normal.any() else np.eye(3)[2]
