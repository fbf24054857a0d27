"""A material's image at a hit."""

from functools import partial
from typing import Any, cast

import numpy as np
from bpy.types import Material, ShaderNodeTexImage

from ....core.arrays import Complexes, Floats, Ints, gather
from ....core.pick import sampling
from ....host import images
from ....host.alphas import Alphas
from ....host.evaluated import Piece
from ....host.shading import Points, Shading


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


def alpha_at(piece: Piece, triangle: Ints, weights: Floats, alphas: Alphas) -> Floats:
    """How opaque the piece's materials draw at each hit."""
    result = np.ones(len(triangle))
    if not piece.materials:
        return result
    slots = slots_at(piece, triangle)
    for slot in np.unique(slots):
        rows = np.flatnonzero(slots == slot)
        result[rows] = _shading(piece, triangle[rows], weights[:, rows], alphas).opacity(piece.materials[slot])
    return result


def _shading(piece: Piece, triangle: Ints, weights: Floats, alphas: Alphas) -> Shading:
    def position() -> Floats:
        return np.einsum("nki,kn->ni", piece.shape.vertices[piece.shape.triangles[triangle]], weights)

    return Shading(
        Points(len(triangle), partial(uv_at, piece, triangle, weights), position, piece.shape.vertices), alphas
    )
