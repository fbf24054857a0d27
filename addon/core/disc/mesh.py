"""A disc as a welded mesh with UVs."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, following, group, offsets, owners
from ..clipping import clip
from ..geometry import Polygons, cross2
from .mapping import apply
from .shape import Corners, Shape, sweep

# Corners closer than this share of the radius are one vertex.
WELD = 1e-9
# A corner this close to the picture's edge, as a share of the picture, is on it.
ON_EDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Picture:
    """The maps of `mapping.to_sprite` and `mapping.to_image`, and whether the disc ends where the picture does."""

    to_sprite: Floats
    to_image: Floats
    polar: bool
    bounded: bool

    def places(self, positions: Floats, sweep_places: Floats) -> Floats:
        return apply(self.to_sprite, sweep_places if self.polar else positions)


@dataclass(frozen=True, eq=False)
class DiscMesh:
    polygons: Polygons
    uv: Floats  # (C, 2)
    sweep: Floats  # (C, 2): along the turn, and across the width


def still(shape: Shape, faces: Corners, fill: float, picture: Picture) -> DiscMesh:
    """The disc at one fill, cut off where its picture ends."""
    positions, places = sweep(shape, faces, fill)
    values = np.concatenate([positions, places, picture.places(positions, places)], axis=-1)
    spokes = positions - positions[:, :1]
    values = values[cross2(spokes[:, :-1], spokes[:, 1:]).sum(axis=1) > (WELD * shape.radius) * shape.radius * 1e-3]
    values, sizes = values.reshape(-1, 6), np.full(len(values), values.shape[1])
    if picture.bounded and overhang(values[:, 4:]):
        for column in (4, 5):
            values, sizes = _cut_down(values, sizes, values[:, column])
            values, sizes = _cut_down(values, sizes, 1 - values[:, column])

    vertex, _ = group(np.rint(values[:, :2] / (WELD * shape.radius)))
    face = owners(sizes)
    keep = vertex != vertex[following(offsets(sizes))]
    sizes = np.bincount(face[keep], minlength=len(sizes))
    values, vertex = values[keep & (sizes > 2)[face]], vertex[keep & (sizes > 2)[face]]
    return _welded(values, vertex, sizes[sizes > 2], picture)


def whole(shape: Shape, faces: Corners, picture: Picture) -> DiscMesh:
    """The full disc with every one of its corners, for the node group that plays a keyed fill."""
    # A single ring's caps are flat when it is full, so it is left open enough for them to have their shape.
    fill = 1 - shape.cap_angle / np.pi if shape.parts == 1 else 1
    positions, places = sweep(shape, faces, fill)
    values = np.concatenate([positions, places, picture.places(positions, places)], axis=-1).reshape(-1, 6)
    # Faces that have collapsed under a cap keep vertices of their own.
    apart = np.round(faces.angle, 9).ravel() if shape.round_caps else np.zeros(len(values))
    vertex, _ = group(np.column_stack([np.rint(values[:, :2] / (WELD * shape.radius)), apart]))
    return _welded(values, vertex, np.full(len(positions), positions.shape[1]), picture)


def overhang(places: Floats) -> bool:
    """Whether any of these places lies outside the picture's unit square."""
    return bool((np.abs(places - 0.5) > 0.5 + ON_EDGE).any())


def _welded(values: Floats, vertex: Ints, sizes: Ints, picture: Picture) -> DiscMesh:
    _, first, vertex = np.unique(vertex, return_index=True, return_inverse=True)
    order = np.argsort(first)  # number the vertices along the sweep
    vertices = np.column_stack([values[first[order], :2], np.zeros(len(first))])
    polygons = Polygons(vertices, np.argsort(order)[vertex], offsets(sizes))
    return DiscMesh(polygons, apply(picture.to_image, values[:, 4:]), values[:, 2:4])


def _cut_down(values: Floats, sizes: Ints, inside: Floats) -> tuple[Floats, Ints]:
    """Cut convex faces down to where `inside`, given at their corners, is not negative."""
    values, sizes = clip(values, sizes, np.where(np.abs(inside) < ON_EDGE, 0, inside))
    return values, sizes[sizes > 0]
