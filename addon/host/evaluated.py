"""The scene's geometry as Blender evaluates it: modifiers, instances, curves and text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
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
    colours: dict[str, tuple[str, Array]] = field(default_factory=dict)  # named likewise, each with its domain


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

    def read(self, wanted: Callable[[Object], bool], hidden: Iterable[Object] = ()) -> list[Piece]:
        """The pieces of the `wanted` objects that show, and of the `hidden` ones that Blender still evaluates."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self.begin()
        pieces: list[Piece] = []
        shared: dict[int, Geometry] = {}
        counts: dict[Object, int] = {}
        instances: Any = depsgraph.object_instances
        for item in instances:
            obj = item.object
            owner: Any = (item.parent if item.is_instance else obj).original
            if not wanted(owner):
                continue
            counts.setdefault(owner, 0)
            if obj.type not in CONVERTIBLE or not item.show_self or not (geometry := self.geometry(obj, shared)):
                continue
            number = -1
            if item.is_instance and not is_own_geometry(item, owner):
                number = counts[owner]
                counts[owner] += 1
            pieces.append(_piece(owner, obj, number, item.matrix_world, geometry))
        for owner in hidden:
            obj = owner.evaluated_get(depsgraph)
            if owner not in counts and obj.is_evaluated and obj.type in CONVERTIBLE:
                pieces.append(_piece(owner, obj, -1, obj.matrix_world, self.converted(obj)))
        self._previous = {}
        return pieces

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


def _piece(owner: Object, obj: Object, number: int, matrix: Any, geometry: Geometry) -> Piece:
    return Piece(owner, cast(Object, obj.original), number, matrix_of(owner, matrix), *geometry, [])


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
    colours: dict[str, Any] = {own.name: (own.domain, meshes.values(mesh, own.name)) for own in mesh.color_attributes}
    if colours:
        colours[""] = colours.get(mesh.color_attributes.default_color_name) or next(iter(colours.values()))
    return Texturing(uv_maps, None if index is None else index[:, 0], colours)
