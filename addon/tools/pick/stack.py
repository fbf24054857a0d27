"""What lies under one pixel, front first, and selecting from it."""

from dataclasses import dataclass
from typing import Any

import bmesh
import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.geometry import transform
from ...host.alphas import Alphas
from ...host.evaluated import Piece
from . import textures
from .picker import Picker

# A hit with less than this weight of a triangle's corner is on the edge across from it.
ON_EDGE = 1e-9


@dataclass(frozen=True, eq=False)
class Layer:
    """One face under the pixel. It holds no Blender data, so it is safe to draw after that has gone."""

    name: str
    instance: int
    face: int
    triangles: Floats  # (N, 3, 3), in the world
    border: Floats  # (N, 2, 3)
    details: list[str]

    @property
    def title(self) -> str:
        name = f"{self.name} [{self.instance}]" if self.instance >= 0 else self.name
        return f"'{name}', face {self.face}"


def stack_at(picker: Picker, pixel: Any, alpha: float, backfaces: bool, most: int | None = None) -> list[Layer]:
    found = picker.crossings(np.array([pixel], float), alpha, backfaces).front_to_back()
    layers: dict[tuple[int, int], Layer] = {}
    spots: set[tuple[int, ...]] = set()
    for row, part in enumerate(found.part.tolist()):
        if len(layers) == most:
            break
        piece = picker.pieces[part]
        triangle = found.triangle[row]
        face = int(piece.shape.faces[triangle])
        # A pixel on an edge or a vertex is in each face there, and those are one layer.
        spot = (part, *sorted(piece.shape.triangles[triangle][found.weights[:, row] > ON_EDGE].tolist()))
        if (part, face) not in layers and spot not in spots:
            layers[part, face] = _layer(piece, face, found.triangle[[row]], found.weights[:, [row]], picker.alphas)
        spots.add(spot)
    return list(layers.values())


def _layer(piece: Piece, face: int, triangle: Any, weights: Floats, alphas: Alphas) -> Layer:
    first, stop = np.searchsorted(piece.shape.faces, np.array([face, face + 1], piece.shape.faces.dtype))
    triangles = piece.shape.triangles[first:stop]
    sides = {side for a, b, c in triangles.tolist() for side in ((a, b), (b, c), (c, a))}
    rim = np.array([(a, b) for a, b in sides if (b, a) not in sides], np.int64).reshape(-1, 2)
    details = []
    if np.isfinite(uv := textures.uv_at(piece, triangle, weights)[0]).all():
        details.append(f"UV {uv[0]:.3f}, {uv[1]:.3f}")
        node = piece.materials and textures.texture_of(piece.materials[textures.slots_at(piece, triangle)[0]])
        if node and (texel := textures.texel_at(node, piece, triangle, weights, alphas)) is not None:
            details.append(f"Texel {texel[0]}, {texel[1]}")
    corners, border = (transform(piece.matrix, piece.shape.vertices[part]) for part in (triangles, rim))
    return Layer(piece.owner.name, piece.instance, face, corners, border, details)


def choose(layers: list[Layer], extend: bool, step: bool, same_spot: bool = False) -> Layer | None:
    """Select the front layer, or with `step` the one behind the last choice.

    That takes a click on the same faces as the last one, or at about the `same_spot`, where faces may be others.
    """
    settings = bpy.context.window_manager.flatwork_pick  # pyright: ignore[reportAttributeAccessIssue]
    before, now = ([(e.name, e.instance, e.face) for e in entries] for entries in (settings.stack, layers))
    again = step and (same_spot or before == now) and 0 <= settings.chosen < len(before)
    settings.chosen = _behind(settings.chosen, before, now) if again else 0
    settings.stack.clear()
    for values in now:
        entry = settings.stack.add()
        entry.name, entry.instance, entry.face = values
    layer = layers[settings.chosen] if layers else None
    _select(layer, extend)
    return layer


def _behind(chosen: int, before: list[tuple[str, int, int]], now: list[tuple[str, int, int]]) -> int:
    """The place in a new stack after that of an old one's choice, which is some layer of some object."""
    thing = before[chosen][:2]
    depth = sum(entry[:2] == thing for entry in before[:chosen])
    places = [place for place, entry in enumerate(now) if entry[:2] == thing]
    return (places[min(depth, len(places) - 1)] + 1) % len(now) if places else 0


def _select(layer: Layer | None, extend: bool) -> None:
    context: Any = bpy.context
    obj = layer and context.view_layer.objects[layer.name]
    if context.mode == "EDIT_MESH":
        if not extend:
            bpy.ops.mesh.select_all(action="DESELECT")
        if layer and obj:
            mesh = bmesh.from_edit_mesh(obj.data)
            mesh.faces.ensure_lookup_table()
            mesh.faces[layer.face].select_set(True)
            mesh.faces.active = mesh.faces[layer.face]
            bmesh.update_edit_mesh(obj.data, loop_triangles=False, destructive=False)
    else:
        for other in () if extend else context.selected_objects:
            other.select_set(False)
        if obj:
            obj.select_set(True)
    if obj:
        context.view_layer.objects.active = obj
