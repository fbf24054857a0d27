"""A material's image at a hit."""

from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from ...core.arrays import Array, Complexes, Floats, Ints, columns
from ...core.geometry import transform
from ...host import images
from ...host.evaluated import Piece


def uv_at(piece: Piece, triangle: Ints, weights: Floats, name: str = "") -> Floats:
    """(N, 2) UVs at (3, N) weights of triangles' corners, or NaN if it has no UV map."""
    maps = piece.skin.uv_maps if piece.skin else {}
    if not maps:
        return np.full((len(triangle), 2), np.nan)
    pairs = maps.get(name, maps[""]).view(np.complex64)[:, 0]  # a pair is quicker to fetch as one number
    corners: Complexes = columns(pairs, piece.shape.corners.take(triangle, axis=0).T)
    return np.array([np.einsum("kn,kn->n", axis.astype(float), weights) for axis in (corners.real, corners.imag)]).T


def slots_at(piece: Piece, triangle: Ints) -> Ints:
    index = piece.skin.material_index if piece.skin else None
    slots = np.zeros(len(triangle), np.int64) if index is None else index[piece.shape.faces[triangle]]
    return np.clip(slots, 0, max(len(piece.materials) - 1, 0))


def texture_of(material: Any) -> Any:
    """The image node that gives a material its alpha, else its main one."""
    node = images.image_node(material)
    nodes = material.node_tree.nodes if node else ()
    return next((n for n in nodes if n.type == "TEX_IMAGE" and n.image and n.outputs["Alpha"].is_linked), node)


def texels_at(node: Any, piece: Piece, triangle: Ints, weights: Floats) -> Ints:
    """(N, 2) columns and rows of an image node's image. -1 is outside a clipped image; -2 is unknown."""
    source, matrix = _feeding(node), np.eye(4)
    if source and source.type == "MAPPING" and source.vector_type in ("POINT", "TEXTURE"):
        move, turn, scale = (source.inputs[name].default_value for name in ("Location", "Rotation", "Scale"))
        mapping = Matrix.LocRotScale(move, Euler(turn), scale)
        source, matrix = (
            _feeding(source),
            np.array(mapping if source.vector_type == "POINT" else mapping.inverted_safe()),
        )
    uv = uv_at(piece, triangle, weights, source.uv_map if source and source.type == "UVMAP" else "")
    size = np.array(node.image.size)
    known = np.isfinite(uv).all(axis=1) & size.all()
    uv = transform(matrix, np.pad(np.where(known[:, None], uv, 0), ((0, 0), (0, 1))))[:, :2]
    wrapped = {"REPEAT": uv % 1, "MIRROR": 1 - np.abs(uv % 2 - 1)}.get(node.extension, uv)
    texels = np.clip(wrapped * size, 0, size - 1).astype(np.int64)
    if node.extension == "CLIP":
        texels[(np.abs(uv - 0.5) > 0.5).any(axis=1)] = -1
    texels[~known] = -2
    return texels


def alpha_at(piece: Piece, triangle: Ints, weights: Floats, alphas: dict[Any, Array]) -> Floats:
    """The image's alpha at each hit, or 1 where there is no image. `alphas` keeps the images read so far."""
    result, slots = np.ones(len(triangle)), slots_at(piece, triangle)
    for slot in np.unique(slots) if piece.materials else ():
        node = texture_of(piece.materials[slot])
        if node is None or node.image.alpha_mode == "NONE":
            continue
        if node.image not in alphas:
            alphas[node.image] = images.pixels(node.image)[..., 3].copy()
        rows = np.flatnonzero(slots == slot)
        x, y = texels_at(node, piece, triangle[rows], weights[:, rows]).T
        result[rows[x == -1]] = 0
        result[rows[x >= 0]] = alphas[node.image][y[x >= 0], x[x >= 0]]
    return result


def _feeding(node: Any) -> Any:
    links = node.inputs["Vector"].links
    return links[0].from_node if links else None
