"""What the examples are built from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Image, Material, Object

from ..core.arrays import Floats
from ..host import mesh as meshes
from ..host import scene
from ..host.mesh import mesh_of
from ..host.nodes import MaterialGraph
from .art import linear


@contextmanager
def building_in(name: str) -> Iterator[Collection]:
    """A new collection, which takes all objects that are made meanwhile."""
    layer: Any = bpy.context.view_layer
    collection = scene.add_collection(name)
    before = layer.active_layer_collection
    layer.active_layer_collection = layer.layer_collection.children[collection.name]
    try:
        yield collection
    finally:
        layer.active_layer_collection = before


def paint(look: str | Image, lit: bool = True, repeat: bool = False) -> Material:
    """A material of an image, or of a colour in hexadecimal."""
    material: Any = bpy.data.materials.new(look.name if isinstance(look, Image) else "Paint")
    graph = MaterialGraph(material)
    if isinstance(look, Image):
        colour = graph.out("ShaderNodeTexImage", image=look, extension="REPEAT" if repeat else "EXTEND")
    else:
        colour = graph.out("ShaderNodeRGB")
        colour.default_value = material.diffuse_color = linear(look)
    inputs = {"Base Color": colour, "Roughness": 0.8, "Specular IOR Level": 0.1}
    if lit:
        graph.finish(graph.out("ShaderNodeBsdfPrincipled", inputs))
    else:
        graph.finish_unlit(colour)
    return material


def shape(name: str, rings: Sequence[Any], material: Material) -> Object:
    """Flat faces from counter-clockwise (N, 2) rings, with UVs over their bounds."""
    points: Floats = np.concatenate(rings).astype(float)
    unique, corners = np.unique(points.round(6), axis=0, return_inverse=True)
    faces = np.split(corners.ravel(), np.cumsum([len(ring) for ring in rings])[:-1])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.pad(unique, ((0, 0), (0, 1))).tolist(), [], [face.tolist() for face in faces])
    meshes.put(
        mesh, "UVMap", meshes.Attribute("CORNER", "FLOAT2", (points - points.min(axis=0)) / np.ptp(points, axis=0))
    )
    mesh.materials.append(material)
    return scene.add_object(name, mesh)


def rectangle(left: float, bottom: float, right: float, top: float) -> Floats:
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])


def prism(name: str, ring: Floats, height: float, sides: Material, top: Material) -> Object:
    """The sides' picture repeats every unit."""
    rings = np.array([np.column_stack([ring, np.full(len(ring), z)]) for z in (0, height)])
    run = np.append(0, np.linalg.norm(np.roll(ring, -1, axis=0) - ring, axis=1).cumsum())
    obj = _lofted(name, rings, run, np.array([0, height]), sides)
    mesh_of(obj).materials.append(top)
    mesh_of(obj).polygons[-1].material_index = 1
    return obj


def lathe(name: str, outline: Sequence[tuple[float, float]], material: Material, sides: int = 12) -> Object:
    """An outline of radii and heights, turned about Z. The picture goes round it once."""
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = np.array([np.column_stack([r * np.cos(turns), r * np.sin(turns), 0 * turns + z]) for r, z in outline])
    return _lofted(name, rings, np.linspace(0, 1, sides + 1), rings[:, 0, 2] / rings[-1, 0, 2], material)


def _lofted(name: str, rings: Floats, u: Floats, v: Floats, material: Material) -> Object:
    """A solid through (R, N, 3) rings, from the bottom up. `u` has a value for each corner and the first again."""
    levels, count, _ = rings.shape
    quads = [[(r, n), (r, n + 1), (r + 1, n + 1), (r + 1, n)] for r in range(levels - 1) for n in range(count)]
    faces = [*quads, [(0, n) for n in reversed(range(count))], [(levels - 1, n) for n in range(count)]]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(rings.reshape(-1, 3).tolist(), [], [[r * count + n % count for r, n in face] for face in faces])
    uv = np.array([(u[n], v[r]) for face in faces for r, n in face])
    meshes.put(mesh, "UVMap", meshes.Attribute("CORNER", "FLOAT2", uv))
    mesh.materials.append(material)
    return scene.add_object(name, mesh)
