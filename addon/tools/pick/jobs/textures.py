"""A material's image at a hit."""

from functools import partial
from typing import Any, cast

import numpy as np
from bpy.types import Material, ShaderNodeTexImage

from ....core.arrays import Bools, Complexes, Floats, Ints, gather
from ....core.pick import sampling
from ....host import images
from ....host import mesh as meshes
from ....host.alphas import Alphas
from ....host.evaluated import Piece
from ....host.shading import Points, Shading, in_texture_space
from .empties import is_picture

# The modifiers that only move vertices. Generated coordinates stay as they were before those.
DEFORMING = {
    "ARMATURE", "CAST", "CLOTH", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LAPLACIANSMOOTH",
    "LATTICE", "MESH_CACHE", "MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "SURFACE_DEFORM",
    "WARP", "WAVE",
}  # fmt: skip


def uv_at(piece: Piece, triangle: Ints, weights: Floats, name: str = "") -> Floats:
    """(N, 2) UVs at (3, N) weights of triangles' corners, or NaN if it has no UV map."""
    maps = piece.texturing.uv_maps if piece.texturing else {}
    if not maps:
        return np.full((len(triangle), 2), np.nan)
    pairs = maps.get(name, maps[""]).view(np.complex64)[:, 0]  # a pair is quicker to fetch as one number
    corners: Complexes = gather(pairs, piece.shape.corners.take(triangle, axis=0).T)
    return np.array([np.einsum("kn,kn->n", axis.astype(float), weights) for axis in (corners.real, corners.imag)]).T


def slots_at(piece: Piece, triangle: Ints) -> Ints:
    index = piece.texturing.material_index if piece.texturing else None
    slots = np.zeros(len(triangle), np.int64) if index is None else index[piece.shape.faces[triangle]]
    return np.clip(slots, 0, max(len(piece.materials) - 1, 0))


def texture_of(material: Material | None) -> ShaderNodeTexImage | None:
    """The image node that gives a material its alpha, else its main one."""
    with_alpha = (node for node in images.image_nodes(material) if cast(Any, node).outputs["Alpha"].is_linked)
    return next(with_alpha, None) or images.image_node(material)


def texel_at(node: ShaderNodeTexImage, piece: Piece, triangle: Ints, weights: Floats, alphas: Alphas) -> Ints | None:
    """The column and row of an image node's image at one hit, if it has one there."""
    uv = _shading(piece, triangle, weights, alphas).coordinates(node)
    size = images.stored_size(node.image) if node.image else (0, 0)
    if not np.isfinite(uv).all() or not all(size):
        return None
    texel = sampling.texels(uv, size, node.extension)[0]
    return texel if texel.min() >= 0 else None


def alpha_at(piece: Piece, triangle: Ints, weights: Floats, front: Bools, alphas: Alphas) -> tuple[Floats, str]:
    """How opaque the piece draws at each hit, and the name of a node that could not be followed, if there is one."""
    source: Any = piece.source
    if source.type == "EMPTY" and is_picture(source):
        alpha = alphas.of(source.data, source.image_user)
        return sampling.filtered(alpha, uv_at(piece, triangle, weights), "Linear", "EXTEND"), ""
    result = np.ones(len(triangle))
    unfollowed = ""
    slots = slots_at(piece, triangle)
    for slot, material in enumerate(piece.materials):
        if not len(rows := np.flatnonzero(slots == slot)):
            continue
        if material in alphas.even:
            result[rows], node = alphas.even[material]
        else:
            result[rows], node = _opacity(material, piece, triangle[rows], weights[:, rows], front[rows], alphas)
        unfollowed = unfollowed or node
    return result, unfollowed


def _opacity(
    material: Material | None, piece: Piece, triangle: Ints, weights: Floats, front: Bools, alphas: Alphas
) -> tuple[Floats, str]:
    """A single hit is asked about twice, so that a single answer still tells that the material is even."""
    rows = np.arange(len(triangle)) if len(triangle) > 1 else np.zeros(2, np.int64)
    shading = _shading(piece, triangle[rows], weights[:, rows], alphas, front[rows])
    opacity = shading.opacity(material)
    if len(opacity) == 1:
        alphas.even[material] = float(opacity[0]), shading.unfollowed
    return opacity[: len(triangle)], shading.unfollowed


def _shading(piece: Piece, triangle: Ints, weights: Floats, alphas: Alphas, front: Bools | None = None) -> Shading:
    shape = piece.shape

    def blended(values: Floats, corners: Ints) -> Floats:
        return np.einsum("nki,kn->ni", values[corners[triangle]], weights)

    def colours(name: str) -> Floats | None:
        if not piece.texturing or name not in piece.texturing.attributes:
            return None
        domain, values = piece.texturing.attributes[name]
        found = blended(values, shape.triangles if domain == "POINT" else shape.corners)
        rgba = np.tile([0.0, 0, 0, 1], (len(found), 1))
        rgba[:, : found.shape[1] if found.shape[1] > 1 else 3] = found
        return rgba

    def generated() -> Floats | None:
        space = piece.texturing and piece.texturing.space
        rest = _undeformed(piece)
        return None if space is None or rest is None else in_texture_space(blended(rest, shape.triangles), space)

    uv = partial(uv_at, piece, triangle, weights)
    position = partial(blended, shape.vertices, shape.triangles)
    return Shading(Points(len(triangle), uv, position, generated, colours, front, piece.source, piece.matrix), alphas)


def _undeformed(piece: Piece) -> Floats | None:
    """Its vertices as they were before anything bent them. That is lost if other modifiers have added some."""
    source: Any = piece.source
    is_bent = any(own.show_viewport and own.type in DEFORMING for own in source.modifiers)
    if not (is_bent or getattr(source.data, "shape_keys", None)) or source.mode == "EDIT":
        return piece.shape.vertices
    is_alike = source.type == "MESH" and len(source.data.vertices) == len(piece.shape.vertices)
    return meshes.positions(source.data) if is_alike else None
