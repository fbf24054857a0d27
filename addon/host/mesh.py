"""Meshes to arrays and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..core.arrays import Array, Bools, Floats, Ints, marked
from ..core.errors import FlatworkError
from ..core.geometry import Polygons, extent
from ..core.messages import Message
from .scene import existing

# An attribute's type: the name of its value, how many numbers that has, and their type.
TYPES: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT4": ("vector", 4, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "INT32_2D": ("value", 2, np.int32),
    "INT16_2D": ("value", 2, np.int32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),
}
SEAM = "uv_seam" if bpy.app.version >= (4, 5) else ".uv_seam"
# Before a UV map's name, for the attribute of its pins.
PINS = ".pn."


@dataclass(frozen=True, eq=False)
class Attribute:
    domain: str
    type: str
    values: Array  # (N, numbers)


def mesh_of(obj: Object) -> Mesh:
    """The data of an object that is known to be a mesh."""
    return cast(Mesh, obj.data)


def fetch(collection: Any, name: str, dtype: Any, width: int = 1) -> Array:
    """Blender copies in one go only if `dtype` is its own, sign and all. Any other is 200 times as slow."""
    values = np.empty(len(collection) * width, dtype)
    collection.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def values(data: Any, name: str) -> Array | None:
    """An attribute of a mesh or point cloud as (N, numbers), if there is one."""
    attribute = data.attributes.get(name)
    if attribute is None or attribute.data_type not in TYPES:
        return None
    key, width, dtype = TYPES[attribute.data_type]
    return fetch(attribute.data, key, dtype, width).reshape(-1, width)


def stored_positions(data: Any) -> Array:
    """(V, 3), in 32 bits."""
    found = values(data, "position")
    return np.empty((0, 3), np.float32) if found is None else found


def positions(data: Any) -> Floats:
    return stored_positions(data).astype(np.float64)


def texture_space(mesh: Mesh) -> Floats:
    return np.array([mesh.texspace_location, mesh.texspace_size])


def longest_side(obj: Object) -> float:
    """The greatest of an object's dimensions without its modifiers, which no tool here works on."""
    if obj.type != "MESH" or not obj.modifiers:
        return max(obj.dimensions[:])
    edited = bmesh.from_edit_mesh(mesh_of(obj)) if mesh_of(obj).is_editmode else None
    points = np.array([vertex.co for vertex in edited.verts]) if edited else positions(obj.data)
    return float((extent(points) * np.abs(obj.matrix_world.to_scale()[:])).max()) if len(points) else 0.0


def edges(mesh: Mesh) -> Ints:
    found = values(mesh, ".edge_verts")
    return np.empty((0, 2), np.int32) if found is None else found


def per_corner(mesh: Mesh, name: str) -> Ints:
    """Each corner's ".corner_vert" or ".corner_edge"."""
    found = values(mesh, name)
    return np.empty(0, np.int64) if found is None else found[:, 0].astype(np.int64)


def flags(mesh: Mesh, name: str, count: int) -> Bools:
    """A boolean attribute, which Blender leaves out where it is all false."""
    found = values(mesh, name)
    return np.zeros(count, bool) if found is None else found[:, 0]


def per_edge(mesh: Mesh, name: str) -> Floats:
    """A number on each edge, or zeros if the mesh has no such attribute."""
    found = values(mesh, name)
    return (
        found[:, 0].astype(np.float64)
        if found is not None and mesh.attributes[name].domain == "EDGE"
        else np.zeros(len(mesh.edges))
    )


def select_edges(mesh: Mesh, chosen: Bools) -> None:
    _select(mesh, marked(len(mesh.vertices), edges(mesh)[chosen].ravel()), chosen, np.zeros(len(mesh.polygons), bool))


def select_faces(mesh: Mesh, chosen: Bools) -> None:
    if chosen.all() or not chosen.any():
        _select(mesh, np.full(len(mesh.vertices), chosen.any()), np.full(len(mesh.edges), chosen.any()), chosen)
        return
    corners = chosen.repeat(np.diff(face_starts(mesh)))
    vertices = marked(len(mesh.vertices), per_corner(mesh, ".corner_vert")[corners])
    _select(mesh, vertices, marked(len(mesh.edges), per_corner(mesh, ".corner_edge")[corners]), chosen)


def _select(mesh: Mesh, vertices: Bools, edges: Bools, faces: Bools) -> None:
    for kind, domain, chosen in (("vert", "POINT", vertices), ("edge", "EDGE", edges), ("poly", "FACE", faces)):
        if len(chosen):
            put(mesh, f".select_{kind}", Attribute(domain, "BOOLEAN", chosen))


def face_starts(mesh: Mesh) -> Ints:
    return np.append(fetch(mesh.polygons, "loop_start", np.uint32), len(mesh.loops)).astype(np.int64)


def polygons(mesh: Mesh) -> Polygons:
    return Polygons(positions(mesh), per_corner(mesh, ".corner_vert"), face_starts(mesh))


def attributes(mesh: Mesh) -> dict[str, Attribute]:
    """All that the user has put on the mesh: not its geometry, selection or hiding."""
    found = {}
    for attribute in mesh.attributes:
        name = attribute.name
        if (
            (name == SEAM or name.startswith(PINS) or not name.startswith("."))
            and name != "position"
            and attribute.data_type in TYPES
        ):
            found[name] = Attribute(attribute.domain, attribute.data_type, values(mesh, name))  # pyright: ignore
    return found


def put(data: Any, name: str, attribute: Attribute) -> None:
    target = data.attributes.get(name)
    if target and (target.domain, target.data_type) != (attribute.domain, attribute.type):
        data.attributes.remove(target)
        target = None
    target = target or data.attributes.new(name, attribute.type, attribute.domain)
    key, _, dtype = TYPES[attribute.type]
    target.data.foreach_set(key, np.ascontiguousarray(attribute.values, dtype).ravel())


def chosen_uv_maps(mesh: Mesh) -> dict[str, str]:
    """The names of the UV map that is edited, and of the one that renders."""
    return {
        role: layer.name for layer in mesh.uv_layers for role in ("active", "active_render") if getattr(layer, role)
    }


def choose_uv_maps(mesh: Mesh, chosen: dict[str, str]) -> None:
    for role, name in chosen.items():
        if (layer := mesh.uv_layers.get(name)) and not getattr(layer, role):
            setattr(layer, role, True)


def move(mesh: Mesh, vertices: Floats) -> None:
    if len(vertices):
        put(mesh, "position", Attribute("POINT", "FLOAT_VECTOR", vertices))
    mesh.update()


def write(mesh: Mesh, faces: Polygons) -> None:
    """Replace the mesh's geometry and attributes. Its materials stay."""
    mesh.clear_geometry()
    if faces.face_count:
        mesh.vertices.add(len(faces.vertices))
        mesh.loops.add(len(faces.corners))
        mesh.polygons.add(faces.face_count)
        put(mesh, "position", Attribute("POINT", "FLOAT_VECTOR", faces.vertices))
        put(mesh, ".corner_vert", Attribute("CORNER", "INT", faces.corners))
        mesh.polygons.foreach_set("loop_start", faces.starts[:-1].astype(np.uint32))
    mesh.update(calc_edges=True)


def weights(mesh: Mesh, count: int) -> Floats:
    """(V, count): each vertex's weight in each vertex group."""
    result = np.zeros((len(mesh.vertices), count), np.float32)
    for vertex in mesh.vertices:
        for member in vertex.groups:
            if member.group < count:
                result[vertex.index, member.group] = member.weight
    return result


def rewrite(obj: Object, faces: Polygons) -> Mesh:
    """Give an object new geometry in a mesh of its own, and return that. Shape keys would no longer fit it."""
    mesh = own_data(obj)
    if mesh.shape_keys:
        obj.shape_key_clear()
    write(mesh, faces)
    return mesh


def require_mesh(obj: Object, role: str) -> Object:
    if isinstance(existing(role, obj), Object) and obj.type == "MESH":
        return obj
    raise FlatworkError(Message("The {} must be a mesh object, and {} is not.", role, repr(getattr(obj, "name", obj))))


def is_shared(data: Any) -> bool:
    return bool(data.library) or data.users - data.use_fake_user > 1


def own_data(obj: Object) -> Mesh:
    """The object's data, copied first if anything else uses it."""
    if is_shared(obj.data):
        obj.data = mesh_of(obj).copy()
    return mesh_of(obj)


@contextmanager
def readable(obj: Object) -> Iterator[Mesh]:
    """The object's mesh without modifiers, as it now is, also in Edit Mode."""
    mesh = mesh_of(obj)
    if not mesh.is_editmode:
        yield mesh
        return
    snapshot = bpy.data.meshes.new("Snapshot")
    try:
        bmesh.from_edit_mesh(mesh).to_mesh(snapshot)
        yield snapshot
    finally:
        bpy.data.meshes.remove(snapshot)


@contextmanager
def object_mode(obj: Object | None = None) -> Iterator[None]:
    """Leave Edit Mode or a paint mode for a while, if there is an `obj` only where it is in one."""
    active = bpy.context.view_layer.objects.active
    concerned = obj is None or obj.mode != "OBJECT" or getattr(obj.data, "is_editmode", False)
    if active is None or active.mode == "OBJECT" or not concerned:
        yield
        return
    mode: Any = active.mode
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if bpy.context.view_layer.objects.active == active:
            bpy.ops.object.mode_set(mode=mode)
