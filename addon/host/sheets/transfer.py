"""Writing folded paper to a mesh, with all that the flat sheet carried."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Material, Mesh, Object, VertexGroup

from ...core.arrays import Array, Bools, Floats, Ints, group, marked
from ...core.fold.paper import Paper
from ...core.fold.pattern import extend
from ...core.geometry import dot, unit
from .. import mesh as meshes
from ..mesh import Attribute, mesh_of
from ..storage import owner_of
from .settings import LAYER, SCORED, STRIP, FoldSettings, source_mesh

# Custom normals describe the flat sheet, and would be wrong on the folded one.
DROPPED = ("custom_normal", STRIP, LAYER, SCORED)
# An edge material repeats along the rim after this many thicknesses, as the flutes of corrugated board do.
PITCH = 2.4
COLOUR_ROLES = ("active_color_name", "default_color_name")


def write(obj: Object, settings: FoldSettings, paper: Paper, to_object: Callable[[Floats], Floats]) -> None:
    """`settings` are the sheet's, which may be another object than the one that gets the mesh."""
    source = source_mesh(owner_of(settings))
    # What the user has chosen on the mesh, which writing it anew would lose.
    groups = [(group.name, group.lock_weight) for group in obj.vertex_groups]
    uv_maps = meshes.chosen_uv_maps(source) | meshes.chosen_uv_maps(mesh_of(obj))
    colours = {
        role: getattr(mesh_of(obj).attributes, role) or getattr(source.attributes, role) for role in COLOUR_ROLES
    }

    mesh = meshes.rewrite(obj, replace(paper.mesh, vertices=to_object(paper.mesh.vertices)))
    found = {name: own for name, own in meshes.attributes(source).items() if name not in DROPPED}
    for name in sorted(found, key=source.uv_layers.find):
        meshes.put(
            mesh, name, replace(found[name], values=_carried(mesh, paper, found[name].domain, found[name].values))
        )
    _mark_creases(mesh, paper)
    if settings.back_material:
        _dress_back(mesh, paper, settings.back_material)
    if settings.edge_material and paper.stock.rim:
        _dress_rim(mesh, paper, settings.edge_material)

    meshes.choose_uv_maps(mesh, uv_maps)
    for role, name in colours.items():
        if name in mesh.attributes:
            setattr(mesh.attributes, role, name)
    if groups:
        _write_groups(obj, groups, _carried(mesh, paper, "POINT", meshes.weights(source, len(groups))))
    mesh.update()


def _carried(mesh: Mesh, paper: Paper, domain: str, values: Array) -> Array:
    """The rows of an attribute of the flat sheet, for the elements of the folded mesh."""
    pattern = paper.surface.sheet.pattern
    origins = paper.origins
    if domain == "POINT":
        return extend(values, pattern.vertex_blends).take(origins.vertex, axis=0)
    if domain == "CORNER":
        return extend(values, pattern.corner_blends).take(pattern.sample.take(origins.corner), axis=0)
    pattern = paper.sheet.pattern
    if domain == "FACE":
        return values.take(pattern.face_origin[origins.face], axis=0)
    edge_origin = np.full(len(mesh.edges), -1)  # a new edge gets a row of zeros
    along = np.flatnonzero(origins.edge >= 0)
    edge_origin[meshes.per_corner(mesh, ".corner_edge")[along]] = pattern.edge_origin[origins.edge[along]]
    return np.concatenate([values, np.zeros_like(values[:1])])[edge_origin]


def _mark_creases(mesh: Mesh, paper: Paper) -> None:
    """Strips and bends are shaded smoothly, and that does not spread to their panels."""
    flat = meshes.flags(mesh, "sharp_face", paper.mesh.face_count) & ~paper.is_round
    beside_strips = marked(len(mesh.edges), meshes.per_corner(mesh, ".corner_edge")[paper.sharp])
    sharp = meshes.flags(mesh, "sharp_edge", len(mesh.edges)) | beside_strips
    meshes.put(mesh, "sharp_face", Attribute("FACE", "BOOLEAN", flat))
    meshes.put(mesh, "sharp_edge", Attribute("EDGE", "BOOLEAN", sharp))
    meshes.put(mesh, STRIP, Attribute("FACE", "BOOLEAN", paper.is_strip))


def _write_groups(obj: Object, groups: list[tuple[str, bool]], weights: Floats) -> None:
    made = [obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name) for name, _ in groups]
    vertex, number = np.nonzero(weights)
    add_weights(made, number, vertex, weights[vertex, number])
    for own, (_, locked) in zip(made, groups):
        own.lock_weight = locked


def add_weights(groups: list[VertexGroup], number: Ints, vertex: Ints, weight: Floats) -> None:
    """Blender takes one weight a call, so vertices are added in sets of equal weight."""
    kind, first = group(np.column_stack([number, weight.astype(np.float32)]))
    members = np.split(vertex[np.argsort(kind, kind="stable")], np.cumsum(np.bincount(kind))[:-1])
    for row, own in zip(first, members):
        groups[number[row]].add(own.tolist(), float(weight[row]), "ADD")


def _assign(mesh: Mesh, faces: Bools, material: Material) -> None:
    if not mesh.materials:
        mesh.materials.append(None)
    if material not in list(mesh.materials):
        mesh.materials.append(material)
    index = meshes.values(mesh, "material_index")
    index = np.where(faces, list(mesh.materials).index(material), 0 if index is None else index[:, 0])
    meshes.put(mesh, "material_index", Attribute("FACE", "INT", index))


def _dress_rim(mesh: Mesh, paper: Paper, material: Material) -> None:
    _assign(mesh, paper.is_rim, material)
    corners = paper.is_rim[paper.mesh.face]
    origins = paper.origins.vertex[paper.mesh.corners[corners]]
    flat = paper.surface.sheet.pattern.mesh.vertices[origins].reshape(-1, 4, 3)
    along = dot(flat, unit(flat[:, :1] - flat[:, 1:2])) / (PITCH * paper.stock.thickness)
    for name in mesh.uv_layers.keys()[:1]:
        uv: Any = meshes.values(mesh, name)
        uv[corners] = np.column_stack([along.ravel(), np.tile([1, 1, 0, 0], len(flat))])
        meshes.put(mesh, name, Attribute("CORNER", "FLOAT2", uv))


def _dress_back(mesh: Mesh, paper: Paper, material: Material) -> None:
    _assign(mesh, paper.is_back, material)
    back = paper.is_back[paper.mesh.face]
    for name in mesh.uv_layers.keys():  # noqa: SIM118
        uv: Any = meshes.values(mesh, name)
        uv[back, 0] = uv[:, 0].min() + uv[:, 0].max() - uv[back, 0]
        meshes.put(mesh, name, Attribute("CORNER", "FLOAT2", uv))
