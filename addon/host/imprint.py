"""Noticing hand edits to a mesh that Flatwork built."""

import zlib
from collections.abc import Collection
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..core.arrays import Array
from . import mesh as meshes
from .mesh import mesh_of

# Attributes that Blender adds and drops as it likes while they are all zero.
BLENDERS_OWN = ("position", "sharp_face", "sharp_edge", "material_index", "uv_seam")


class Imprint:
    """Checksums of an object's mesh, all but its vertices' positions."""

    def __init__(self, obj: Object, mesh: Mesh | None = None) -> None:
        mesh = mesh or mesh_of(obj)
        self._edges = len(mesh.edges)
        self._corners = _corners(mesh)
        self._rest = int(bool(mesh.shape_keys))
        self._attributes = meshes.attributes(mesh)
        for name, attribute in self._attributes.items():
            # Blender reorders attributes. Those that are all zero are left to `has_more_than`.
            # The first rows mostly tell already, which saves reading a large one twice.
            if attribute.values[:64].any() or attribute.values.any():
                self._rest += zlib.crc32(attribute.values.data, zlib.crc32(name.lstrip(".").encode()))
        if obj.vertex_groups:
            self._rest += zlib.crc32(meshes.weights(mesh, len(obj.vertex_groups)).data)

    def matches(self, obj: Object) -> bool:
        """A quick way to tell that nothing has changed. Vertex weights are slow to read, so with any it says no."""
        mesh = mesh_of(obj)
        if obj.vertex_groups or mesh.shape_keys or len(mesh.edges) != self._edges:
            return False
        return holds(mesh, self._attributes) and np.array_equal(_corners(mesh), self._corners)

    def fingerprint(self, positions: Array) -> str:
        """Changes with any hand edit that a rebuild would lose, but not with a visit to Edit Mode or a save.

        It is stored in files, so it must stay what it is for the same mesh.
        """
        geometry = zlib.crc32(self._wide_corners.data, _checksum(positions))
        return f"{self._edges}:{geometry + self._rest:x}"

    @cached_property
    def _wide_corners(self) -> Array:
        return self._corners.astype(np.int64)


def holds(mesh: Mesh, attributes: dict[str, meshes.Attribute]) -> bool:
    now = meshes.attributes(mesh)
    return now.keys() == attributes.keys() and all(np.array_equal(now[n].values, attributes[n].values) for n in now)


def has_more_than(mesh: Mesh, names: Collection[str]) -> bool:
    """Whether a mesh has data that no checksum shows and no rebuild writes, beside the attributes with these names."""
    if mesh.has_custom_normals or len(mesh.skin_vertices):
        return True
    if any(name[0] != "." and name not in names and name not in BLENDERS_OWN for name in mesh.attributes.keys()):  # noqa: SIM118
        return True
    marks = [meshes.values(mesh, name) for name in (".sculpt_mask", ".sculpt_face_set")]
    if bpy.app.version < (5, 0):  # from then on these are attributes
        marks += [meshes.fetch(elements, "use_freestyle_mark", np.bool_) for elements in (mesh.edges, mesh.polygons)]
    return any(values is not None and values.any() for values in marks)


def fingerprint(obj: Object) -> str:
    return Imprint(obj).fingerprint(meshes.positions(mesh_of(obj)))


def _corners(mesh: Mesh) -> Array:
    found = meshes.values(mesh, ".corner_vert")
    return np.empty(0, np.int32) if found is None else found


def _checksum(positions: Array) -> int:
    return zlib.crc32(np.asarray(positions, np.float64).data)
