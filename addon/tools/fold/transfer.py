"""Writing folded paper to a mesh, with all that the flat sheet carried."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array, Floats, Ints, group, marked
from ...core.fold.paper import Paper
from ...core.fold.pattern import Pattern, extend
from ...host import mesh as meshes
from ...host.mesh import Attribute
from .history import LAYER, STRIP

# Custom normals describe the flat sheet, and would be wrong on the folded one.
DROPPED = ("custom_normal", STRIP, LAYER)
COLOUR_ROLES = ("active_color_name", "default_color_name")


def write(obj: Any, settings: Any, pattern: Pattern, paper: Paper, to_object: Callable[[Floats], Floats]) -> None:
    source = settings.source
    origins = paper.origins
    groups = [(group.name, group.lock_weight) for group in obj.vertex_groups]
    uv_maps = meshes.chosen_uv_maps(source) | meshes.chosen_uv_maps(obj.data)
    colours = {role: getattr(obj.data.attributes, role) or getattr(source.attributes, role) for role in COLOUR_ROLES}
    mesh = meshes.rewrite(obj, replace(paper.mesh, vertices=to_object(paper.mesh.vertices)))
    corner_edge = meshes.per_corner(mesh, ".corner_edge")

    def carried(domain: str, values: Array) -> Array:
        if domain == "POINT":
            return extend(values, pattern.vertex_blends).take(origins.vertex, axis=0)
        if domain == "CORNER":
            return extend(values, pattern.corner_blends).take(pattern.sample.take(origins.corner), axis=0)
        if domain == "FACE":
            return values.take(pattern.face_origin[origins.face], axis=0)
        edge_origin = np.full(len(mesh.edges), -1)
        along = np.flatnonzero(origins.edge >= 0)
        edge_origin[corner_edge[along]] = pattern.edge_origin[origins.edge[along]]
        return np.concatenate([values, np.zeros_like(values[:1])])[edge_origin]

    found = {name: found for name, found in meshes.attributes(source).items() if name not in DROPPED}
    for name in sorted(found, key=lambda name: source.uv_layers.find(name)):
        meshes.put(mesh, name, replace(found[name], values=carried(found[name].domain, found[name].values)))
    flat = meshes.flags(mesh, "sharp_face", paper.mesh.face_count) & ~paper.is_strip
    sharp = meshes.flags(mesh, "sharp_edge", len(mesh.edges)) | marked(len(mesh.edges), corner_edge[paper.sharp])
    for name, domain, values in (
        ("sharp_face", "FACE", flat),
        ("sharp_edge", "EDGE", sharp),
        (STRIP, "FACE", paper.is_strip),
    ):
        meshes.put(mesh, name, Attribute(domain, "BOOLEAN", values))
    if settings.back_material:
        _dress_back(mesh, paper, settings.back_material)
    meshes.choose_uv_maps(mesh, uv_maps)
    for role, name in colours.items():
        if name in mesh.attributes:
            setattr(mesh.attributes, role, name)
    if groups:
        _write_groups(obj, groups, carried("POINT", meshes.weights(source, len(groups))))
    mesh.update()


def _write_groups(obj: Any, groups: list[tuple[str, bool]], weights: Floats) -> None:
    made = [obj.vertex_groups.get(name) or obj.vertex_groups.new(name=name) for name, _ in groups]
    vertex, number = np.nonzero(weights)
    add_weights(made, number, vertex, weights[vertex, number])
    for own, (_, locked) in zip(made, groups):
        own.lock_weight = locked


def add_weights(groups: list[Any], number: Ints, vertex: Ints, weight: Floats) -> None:
    """Blender takes one weight a call, so vertices are added in sets of equal weight."""
    kind, first = group(np.column_stack([number, weight.astype(np.float32)]))
    members = np.split(vertex[np.argsort(kind, kind="stable")], np.cumsum(np.bincount(kind))[:-1])
    for row, own in zip(first, members):
        groups[number[row]].add(own.tolist(), float(weight[row]), "ADD")


def _dress_back(mesh: Any, paper: Paper, material: Any) -> None:
    if not mesh.materials:
        mesh.materials.append(None)
    if material not in list(mesh.materials):
        mesh.materials.append(material)
    index = meshes.values(mesh, "material_index")
    index = np.where(paper.is_back, list(mesh.materials).index(material), 0 if index is None else index[:, 0])
    meshes.put(mesh, "material_index", Attribute("FACE", "INT", index))
    back = paper.is_back[paper.mesh.face]
    for name in mesh.uv_layers.keys():  # noqa: SIM118
        uv: Any = meshes.values(mesh, name)
        uv[back, 0] = uv[:, 0].min() + uv[:, 0].max() - uv[back, 0]
        meshes.put(mesh, name, Attribute("CORNER", "FLOAT2", uv))
