"""What lies under one pixel, front first."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ....core.arrays import Floats, Ints
from ....core.geometry import transform
from ....core.messages import Message
from ....core.pick.crossings import Crossings
from ....host.alphas import Alphas
from ....host.evaluated import Piece, Shape
from . import textures
from .picker import Picker

# A hit with less than this weight of a triangle's corner is on the edge across from it.
ON_EDGE = 1e-9


@dataclass(frozen=True, eq=False)
class Layer:
    """One face under the pixel, or an object that has none. It holds no Blender data, so it is safe to keep."""

    name: str
    instance: int = -1
    face: int = -1
    item: int = -1  # in the picker's stock
    shape: Shape | None = None
    matrix: Floats | None = None
    details: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return title_of(self.name, self.instance, self.face)

    @cached_property
    def _own(self) -> Ints:
        """(N, 3): the face's triangles."""
        if self.shape is None:
            return np.empty((0, 3), np.int64)
        first, stop = np.searchsorted(self.shape.faces, np.array([self.face, self.face + 1], self.shape.faces.dtype))
        return self.shape.triangles[first:stop]

    @cached_property
    def triangles(self) -> Floats:
        """(N, 3, 3), in the world."""
        return self._placed(self._own)

    @cached_property
    def border(self) -> Floats:
        """(N, 2, 3)."""
        sides = {side for a, b, c in self._own.tolist() for side in ((a, b), (b, c), (c, a))}
        return self._placed(np.array([(a, b) for a, b in sides if (b, a) not in sides], np.int64).reshape(-1, 2))

    def _placed(self, vertices: Ints) -> Floats:
        if self.shape is None or self.matrix is None:
            return np.empty((*vertices.shape, 3))
        return transform(self.matrix, self.shape.vertices[vertices])


def title_of(name: str, instance: int, face: int) -> str:
    name = f"{name} [{instance}]" if instance >= 0 else name
    return Message("'{}', face {}", name, face) if face >= 0 else Message("'{}'", name)


def stack_at(
    picker: Picker, pixel: Sequence[float] | Floats, alpha: float, backfaces: bool, most: int | None = None
) -> list[Layer]:
    """Only the front one has its details."""
    found = picker.crossings(np.array([pixel], float), alpha, backfaces).front_to_back()
    layers: dict[tuple[int, int], Layer] = {}
    spots: set[tuple[int, ...]] = set()
    for row, item in enumerate(found.part.tolist()):
        if len(layers) == most:
            break
        piece = picker.piece(item)
        triangle = found.triangle[row]
        face = -1 if piece.source.type == "EMPTY" else int(piece.shape.faces[triangle])
        # A pixel on an edge or a vertex is in each face there, and those are one layer.
        spot = (item, *sorted(piece.shape.triangles[triangle][found.weights[:, row] > ON_EDGE].tolist()))
        if (item, face) not in layers and spot not in spots:
            details = [] if layers else _details(piece, found.take(np.array([row])), picker.alphas)
            layers[item, face] = Layer(piece.owner.name, piece.instance, face, item, piece.shape, piece.matrix, details)
        spots.add(spot)
    return list(layers.values())


def _details(piece: Piece, hit: Crossings, alphas: Alphas) -> list[str]:
    """The UV and the texel at a hit, where it has them, and what is not known of its transparency."""
    triangle, weights = hit.triangle, hit.weights
    details: list[str] = []
    u, v = uv = textures.uv_at(piece, triangle, weights)[0]
    if np.isfinite(uv).all():
        details.append(Message("UV {:.3f}, {:.3f}", u, v))
        node = textures.texture_of(piece.materials[textures.slots_at(piece, triangle)[0]]) if piece.materials else None
        if node and (texel := textures.texel_at(node, piece, triangle, weights, alphas)) is not None:
            details.append(Message("Texel {}, {}", *texel))
    if unfollowed := textures.alpha_at(piece, triangle, weights, hit.front, alphas)[1]:
        details.append(Message("Counts as opaque: cannot follow '{}'", unfollowed))
    return details
