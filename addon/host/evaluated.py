"""The scene's geometry as Blender evaluates it: modifiers, instances, curves and text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, cast

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from ..core.arrays import Array, Floats, Ints, marked
from ..core.checks import finite_vertices
from ..core.errors import FlatworkError
from ..core.messages import Message
from . import mesh as meshes

CONVERTIBLE = {"MESH", "CURVE", "FONT", "SURFACE", "META"}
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

    def moved(self, matrix: Floats) -> "Piece":
        return replace(self, matrix=matrix @ self.matrix)


class Reader:
    """Reads every mesh each time, which is quick and never stale, and triangulates only those that changed."""

    def __init__(self, for_picking: bool = False) -> None:
        """For picking, a piece has its texturing, and an object in Edit Mode is its edit mesh less the hidden faces."""
        self._for_picking = for_picking
        self._shapes: dict[tuple[bytes, ...], Shape] = {}
        self._previous: dict[tuple[bytes, ...], Shape] = {}

    def read(self, wanted: Callable[[Object], bool], hidden: Iterable[Object] = ()) -> list[Piece]:
        """The pieces of the `wanted` objects that show, and of the `hidden` ones that Blender still evaluates."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self._previous = self._shapes
        self._shapes = {}
        pieces: list[Piece] = []
        shared: dict[int, Geometry] = {}
        counts: dict[Object, int] = {}
        edited: list[Object] = []
        instances: Any = depsgraph.object_instances
        for item in instances:
            obj = item.object
            owner: Any = (item.parent if item.is_instance else obj).original
            if not wanted(owner):
                continue
            counts.setdefault(owner, 0)
            if self._for_picking and owner.type == "MESH" and owner.mode == "EDIT":
                edited += [] if item.is_instance else [owner]
                continue
            if obj.type not in CONVERTIBLE or not item.show_self or not (geometry := self._geometry(obj, shared)):
                continue
            number = -1
            if item.is_instance and not (obj.original == owner and item.persistent_id[1] == NO_LEVEL):
                number = counts[owner]
                counts[owner] += 1
            pieces.append(self._piece(owner, obj, number, item.matrix_world, *geometry))
        for owner in hidden:
            obj = owner.evaluated_get(depsgraph)
            if owner not in counts and obj.is_evaluated and obj.type in CONVERTIBLE:
                pieces.append(self._piece(owner, obj, -1, obj.matrix_world, *self._convert(obj)))
        pieces += map(self._being_edited, edited)
        self._previous = {}
        return pieces

    def _geometry(self, obj: Object, shared: dict[int, Geometry]) -> Geometry | None:
        """That of an evaluated object. Instances of one mesh share theirs."""
        if obj.type != "MESH":
            shape, texturing = self._convert(obj)
            # Blender lists a curve's faces again, as an instance that is a mesh.
            return None if len(shape.triangles) else (shape, texturing)
        if (key := obj.data.as_pointer()) not in shared:
            shared[key] = self._convert(obj)
        return shared[key]

    def _being_edited(self, obj: Object) -> Piece:
        with meshes.readable(obj) as mesh:
            shown = ~meshes.flags(mesh, ".hide_poly", len(mesh.polygons))
            return self._piece(obj, obj, -1, obj.matrix_world, *self._take(mesh, obj.name, shown))

    def _piece(
        self, owner: Object, obj: Object, number: int, matrix: Any, shape: Shape, texturing: Texturing | None
    ) -> Piece:
        matrix = np.array(matrix, np.float64)
        if not np.isfinite(matrix).all():
            raise FlatworkError(Message("The transform of '{}' is NaN or infinite.", owner.name))
        slots = obj.material_slots if texturing else ()
        materials = [slot.material and slot.material.original for slot in slots]
        return Piece(owner, cast(Object, obj.original), number, matrix, shape, texturing, materials)

    def _convert(self, obj: Object) -> Geometry:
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
    return Texturing(uv_maps, None if index is None else index[:, 0])
