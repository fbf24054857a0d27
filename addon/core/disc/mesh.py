"""A disc's faces as a welded mesh with UVs. Corners that round to one point of a fine lattice become one vertex."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Floats, Ints, following, group, offsets, owners
from ..geometry import Polygons
from .faces import BORDER, Faces, Picture
from .mapping import apply

# Corners closer than this share of the radius are one vertex.
WELD = 1e-9


@dataclass(frozen=True, eq=False)
class DiscMesh:
    polygons: Polygons
    uv: Floats  # (C, 2)
    sweep: Floats  # (C, 2): along the turn, and across the width
    paint: Ints  # (F,)

    def moved(self, x: float, y: float) -> "DiscMesh":
        vertices = self.polygons.vertices + np.array([x, y, 0]) if x or y else self.polygons.vertices
        return replace(self, polygons=replace(self.polygons, vertices=vertices))


def vertex_labels(faces: Faces, radius: float, *apart: Array) -> Ints:
    """Numbers that are equal for corners to be welded: those at one place that agree in all that keeps them `apart`."""
    return group(np.column_stack([np.rint(faces.positions / (WELD * radius)), *apart]))[0]


def without_repeats(faces: Faces, vertex: Ints) -> tuple[Faces, Ints]:
    """Drop each corner that has the `vertex` of the next, and the faces left with fewer than three corners."""
    face = owners(faces.sizes)
    distinct = vertex != vertex[following(offsets(faces.sizes))]
    sizes = np.bincount(face[distinct], minlength=len(faces.sizes))
    is_polygon = sizes >= 3
    keep = distinct & is_polygon[face]
    return Faces(faces.values.compress(keep, axis=0), sizes[is_polygon], faces.paint[is_polygon]), vertex[keep]


def welded(faces: Faces, vertex: Ints, picture: Picture) -> DiscMesh:
    """The mesh in which corners with one `vertex` label share a vertex."""
    _, first_corner, vertex = np.unique(vertex, return_index=True, return_inverse=True)
    order = np.argsort(first_corner)  # number the vertices along the sweep
    vertices = np.column_stack([faces.positions[first_corner[order]], np.zeros(len(order))])
    polygons = Polygons(vertices, np.argsort(order)[vertex], offsets(faces.sizes))
    return DiscMesh(polygons, apply(picture.to_image, faces.picture_places), faces.sweep_places, faces.paint)


def thickened(flat: DiscMesh, thickness: float) -> DiscMesh:
    """A closed solid: the flat mesh, the same turned over further down, and a rim at every open edge."""
    front = flat.polygons
    if not (thickness and front.face_count):
        return flat
    edge, _ = group(np.sort(np.column_stack([front.corners, front.ends]), axis=1))
    is_open = np.flatnonzero(np.bincount(edge)[edge] == 1)
    rim = np.column_stack([front.next[is_open], is_open, is_open, front.next[is_open]]).ravel()

    # Every corner repeats one of the front's, there or at the back.
    count = len(front.corners)
    source = np.concatenate([np.arange(count), front.reversed_corners(), rim])
    at_back = np.concatenate([np.arange(2).repeat(count), np.tile([0, 0, 1, 1], len(is_open))])
    vertices = np.concatenate([front.vertices, front.vertices - np.array([0, 0, thickness])])
    sizes = np.concatenate([front.sizes, front.sizes, np.full(len(is_open), 4)])
    solid = Polygons(vertices, front.corners[source] + at_back * len(front.vertices), offsets(sizes))
    paint = np.concatenate([flat.paint, flat.paint, np.full(len(is_open), BORDER)])
    return DiscMesh(solid, flat.uv[source], flat.sweep[source], paint)
