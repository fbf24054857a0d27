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


def paint(look: str | Image, lit: bool = True) -> Material:
    """A material of an image, or of a colour in hexadecimal."""
    material: Any = bpy.data.materials.new(look.name if isinstance(look, Image) else "Paint")
    graph = MaterialGraph(material)
    if isinstance(look, Image):
        colour = graph.out("ShaderNodeTexImage", image=look, extension="EXTEND")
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


def prism(name: str, ring: Floats, height: float, material: Material) -> Object:
    count = len(ring)
    mesh = bpy.data.meshes.new(name)
    sides = [(n, (n + 1) % count, (n + 1) % count + count, n + count) for n in range(count)]
    vertices = [(x, y, z) for z in (0, height) for x, y in ring.tolist()]
    mesh.from_pydata(vertices, [], [*sides, range(count)[::-1], range(count, 2 * count)])
    mesh.materials.append(material)
    return scene.add_object(name, mesh)
