"""The scene's geometry as Blender evaluates it: modifiers, instances, curves and text."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, Object

from ..core.arrays import Array, Floats, Ints, marked
from ..core.checks import finite_vertices
from ..core.errors import FlatworkError
from ..core.messages import Message
from . import mesh as meshes

CONVERTIBLE = {"MESH", "CURVE", "FONT", "SURFACE", "META"}
SHADED = ("FLOAT", "FLOAT2", "FLOAT_VECTOR", "FLOAT_COLOR", "BYTE_COLOR")
NO_LEVEL = 2**31 - 1  # in an instance's persistent_id


@dataclass(frozen=True, eq=False)
class Shape:
    """A mesh as Blender triangulates it. A reader returns the same Shape for as long as the mesh is the same."""

    vertices: Floats
    triangles: Ints  # (T, 3) vertices
    corners: Ints  # (T, 3)
    faces: Ints  # (T,)
    loose_edges: Ints  # (E, 2)


@dataclass(frozen=True, eq=False)
class Texturing:
    uv_maps: dict[str, Array]  # by name; "" is the one that renders
    material_index: Ints | None  # per face
    # Those of points and corners that a shader can read, named likewise, each with its domain.
    attributes: dict[str, tuple[str, Array]] = field(default_factory=dict)
    space: Floats | None = None  # the mesh's texture space


Geometry = tuple[Shape, Texturing | None]


@dataclass(frozen=True, eq=False)
class Piece:
    owner: Object  # what the user selects: the object, or its instancer
    source: Object
    instance: int  # counted within the owner; -1 for the owner's own geometry
    matrix: Floats
    shape: Shape
    texturing: Texturing | None
    materials: list[Material | None]


def is_own_geometry(instance: Any, owner: Object) -> bool:
    """Whether an instance is only how Blender lists what an object's modifiers, or a curve's faces, make."""
    return instance.object.original == owner and instance.persistent_id[1] == NO_LEVEL


def matrix_of(owner: Object, matrix: Any) -> Floats:
    result = np.array(matrix, np.float64)
    if not np.isfinite(result).all():
        raise FlatworkError(Message("The transform of '{}' is NaN or infinite.", owner.name))
    return result


class Reader:
    """Reads every mesh each time, which is quick and never stale, and triangulates only those that changed."""

    def __init__(self, for_picking: bool = False) -> None:
        """For picking, a shape comes with its texturing."""
        self._for_picking = for_picking
        self._shapes: dict[tuple[bytes, ...], Shape] = {}
        self._previous: dict[tuple[bytes, ...], Shape] = {}

    def begin(self) -> None:
        """Start on the scene as it now is. Shapes that are not met again before the next time are forgotten."""
        self._previous = self._shapes
        self._shapes = {}

    def geometry(self, obj: Object, shared: dict[int, Geometry]) -> Geometry | None:
        """That of an evaluated object. Instances of one mesh share theirs."""
        if obj.type != "MESH":
            shape, texturing = self.converted(obj)
            # Blender lists a curve's faces again, as an instance that is a mesh.
            return None if len(shape.triangles) else (shape, texturing)
        if (key := obj.data.as_pointer()) not in shared:
            shared[key] = self.converted(obj)
        return shared[key]

    def being_edited(self, obj: Object) -> Geometry:
        """An object's edit mesh, less the hidden faces."""
        with meshes.readable(obj) as mesh:
            return self._take(mesh, obj.name, ~meshes.flags(mesh, ".hide_poly", len(mesh.polygons)))

    def converted(self, obj: Object) -> Geometry:
        try:
            return self._take(obj.to_mesh(), obj.name)
        finally:
            obj.to_mesh_clear()

    def _take(self, mesh: Mesh | None, name: str, shown: Array | None = None) -> Geometry:
        if mesh is None:
            none = np.empty((0, 3), np.int64)
            return Shape(np.empty((0, 3)), none, none, none[:, 0], none[:, :2]), None
        stored = [meshes.values(mesh, key) for key in ("position", ".corner_vert", ".corner_edge", ".edge_verts")]
        key = tuple(b"" if values is None else values.tobytes() for values in (*stored, shown))
        shape = self._shapes.get(key) or self._previous.get(key) or _triangulate(mesh, name, shown)
        self._shapes[key] = shape
        return shape, _texturing(mesh) if self._for_picking else None


def _triangulate(mesh: Mesh, name: str, shown: Array | None) -> Shape:
    vertices = finite_vertices(name, meshes.positions(mesh))
    corners = meshes.fetch(mesh.loop_triangles, "loops", np.uint32, 3).view(np.int32)
    faces = meshes.fetch(mesh.loop_triangle_polygons, "value", np.int32)
    if shown is not None:
        corners, faces = corners[shown[faces]], faces[shown[faces]]
    edges = meshes.edges(mesh)
    loose = edges[~marked(len(edges), meshes.per_corner(mesh, ".corner_edge"))]
    return Shape(vertices, meshes.per_corner(mesh, ".corner_vert")[corners], corners, faces, loose)


def _texturing(mesh: Mesh) -> Texturing:
    uv_maps: dict[str, Any] = {layer.name: meshes.values(mesh, layer.name) for layer in mesh.uv_layers}
    if uv_maps:
        uv_maps[""] = uv_maps[next((layer for layer in mesh.uv_layers if layer.active_render), mesh.uv_layers[0]).name]
    index = meshes.values(mesh, "material_index")
    attributes: dict[str, Any] = {
        own.name: (own.domain, uv_maps[own.name] if own.name in uv_maps else meshes.values(mesh, own.name))
        for own in mesh.attributes
        if own.domain in ("POINT", "CORNER") and own.data_type in SHADED and not own.is_required
    }
    if colours := mesh.color_attributes:
        attributes[""] = attributes.get(colours.default_color_name) or attributes[colours[0].name]
    return Texturing(uv_maps, None if index is None else index[:, 0], attributes, meshes.texture_space(mesh))
