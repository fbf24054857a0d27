"""What lies under one pixel, front first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.geometry import transform
from ....core.messages import Message
from ....host.alphas import Alphas
from ....host.evaluated import Piece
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
        return Message("'{}', face {}", name, self.face)


def stack_at(
    picker: Picker, pixel: Sequence[float] | Floats, alpha: float, backfaces: bool, most: int | None = None
) -> list[Layer]:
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


def _layer(piece: Piece, face: int, triangle: Ints, weights: Floats, alphas: Alphas) -> Layer:
    first, stop = np.searchsorted(piece.shape.faces, np.array([face, face + 1], piece.shape.faces.dtype))
    triangles = piece.shape.triangles[first:stop]
    sides = {side for a, b, c in triangles.tolist() for side in ((a, b), (b, c), (c, a))}
    rim = np.array([(a, b) for a, b in sides if (b, a) not in sides], np.int64).reshape(-1, 2)
    corners, border = (transform(piece.matrix, piece.shape.vertices[part]) for part in (triangles, rim))
    return Layer(piece.owner.name, piece.instance, face, corners, border, _details(piece, triangle, weights, alphas))


def _details(piece: Piece, triangle: Ints, weights: Floats, alphas: Alphas) -> list[str]:
    """The UV and the texel at a hit, where it has them."""
    u, v = uv = textures.uv_at(piece, triangle, weights)[0]
    if not np.isfinite(uv).all():
        return []
    details: list[str] = [Message("UV {:.3f}, {:.3f}", u, v)]
    node = textures.texture_of(piece.materials[textures.slots_at(piece, triangle)[0]]) if piece.materials else None
    if node and (texel := textures.texel_at(node, piece, triangle, weights, alphas)) is not None:
        details.append(Message("Texel {}, {}", *texel))
    return details
