"""A disc as a welded mesh with UVs.

Faces start out loose, each with corners of its own. Those that the fill has collapsed are dropped. The rest are cut to
the four sides of the picture by the Sutherland-Hodgman method. Last, corners are welded: those that round to one point
of a fine lattice become one vertex.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, following, group, offsets, owners
from ..clipping import clip
from ..geometry import Polygons, cross2
from .mapping import apply
from .shape import Corners, Shape, sweep

# Corners closer than this share of the radius are one vertex.
WELD = 1e-9
# A corner this close to the picture's edge, as a share of the picture, is on it.
ON_EDGE = 1e-6
# A face has collapsed if twice its area is within this share of a strip one weld wide and one radius long.
COLLAPSED = 1e-3
# Angles (in radians) that agree to this many decimals belong to one rung.
ANGLE_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Picture:
    """The maps of `mapping.to_sprite` and `mapping.to_image`, and whether the disc ends where the picture does."""

    to_sprite: Floats
    to_image: Floats
    polar: bool
    bounded: bool

    def places(self, positions: Floats, sweep_places: Floats) -> Floats:
        """Where corners lie in the sprite's unit square."""
        return apply(self.to_sprite, sweep_places if self.polar else positions)


@dataclass(frozen=True, eq=False)
class DiscMesh:
    polygons: Polygons
    uv: Floats  # (C, 2)
    sweep: Floats  # (C, 2): along the turn, and across the width


@dataclass(frozen=True, eq=False)
class _LooseFaces:
    """Convex faces with their corners end to end. A corner's values share a row, so that a cut blends them all."""

    values: Floats  # (C, 6): x and y of the three properties below
    sizes: Ints

    @staticmethod
    def of(positions: Floats, sweep_places: Floats, picture: Picture) -> "_LooseFaces":
        """From (F, K, 2) values."""
        values = np.concatenate([positions, sweep_places, picture.places(positions, sweep_places)], axis=-1)
        face_count, size, columns = values.shape
        return _LooseFaces(values.reshape(-1, columns), np.full(face_count, size))

    @property
    def positions(self) -> Floats:
        return self.values[:, 0:2]

    @property
    def sweep_places(self) -> Floats:
        return self.values[:, 2:4]

    @property
    def picture_places(self) -> Floats:
        """In the sprite's unit square."""
        return self.values[:, 4:6]

    def where(self, keep: Bools) -> "_LooseFaces":
        return _LooseFaces(self.values.compress(keep.repeat(self.sizes), axis=0), self.sizes[keep])

    def clipped(self, inside: Floats) -> "_LooseFaces":
        """What is left where `inside`, given at the corners as a share of the picture, is not negative."""
        values, sizes = clip(self.values, self.sizes, np.where(np.abs(inside) < ON_EDGE, 0, inside))
        return _LooseFaces(values, sizes[sizes > 0])


def still(shape: Shape, faces: Corners, fill: float, picture: Picture) -> DiscMesh:
    """The disc at one fill, cut off where its picture ends."""
    positions, sweep_places = sweep(shape, faces, fill)
    loose = _LooseFaces.of(positions, sweep_places, picture).where(_has_area(positions, shape.radius))
    if picture.bounded and overhang(loose.picture_places):
        for axis in (0, 1):
            loose = loose.clipped(loose.picture_places[:, axis])
            loose = loose.clipped(1 - loose.picture_places[:, axis])
    vertex, _ = group(_on_lattice(loose.positions, shape.radius))
    loose, vertex = _without_repeats(loose, vertex)
    return _welded(loose, vertex, picture)


def whole(shape: Shape, faces: Corners, picture: Picture) -> DiscMesh:
    """The full disc with every one of its corners, for the node group that plays a keyed fill."""
    # A single ring's caps are flat when it is full, so it is left open enough for them to have their shape.
    fill = 1 - shape.cap_angle / np.pi if shape.parts == 1 else 1
    loose = _LooseFaces.of(*sweep(shape, faces, fill), picture)
    # Faces that have collapsed under a cap keep vertices of their own.
    rung = np.round(faces.angle, ANGLE_DECIMALS).ravel() if shape.round_caps else np.zeros(faces.angle.size)
    vertex, _ = group(np.column_stack([_on_lattice(loose.positions, shape.radius), rung]))
    return _welded(loose, vertex, picture)


def overhang(places: Floats) -> bool:
    """Whether any of these places lies outside the picture's unit square."""
    return bool((np.abs(places - 0.5) > 0.5 + ON_EDGE).any())


def _has_area(positions: Floats, radius: float) -> Bools:
    """Which of (F, K, 2) faces have not collapsed."""
    spokes = positions - positions[:, :1]
    twice_area = cross2(spokes[:, :-1], spokes[:, 1:]).sum(axis=1)
    return twice_area > (WELD * radius) * radius * COLLAPSED


def _on_lattice(positions: Floats, radius: float) -> Floats:
    """Whole numbers that are equal for corners to be welded."""
    return np.rint(positions / (WELD * radius))


def _without_repeats(loose: _LooseFaces, vertex: Ints) -> tuple[_LooseFaces, Ints]:
    """Drop each corner that has the `vertex` of the next, and the faces left with fewer than three corners."""
    face = owners(loose.sizes)
    distinct = vertex != vertex[following(offsets(loose.sizes))]
    sizes = np.bincount(face[distinct], minlength=len(loose.sizes))
    is_polygon = sizes >= 3
    keep = distinct & is_polygon[face]
    return _LooseFaces(loose.values.compress(keep, axis=0), sizes[is_polygon]), vertex[keep]


def _welded(loose: _LooseFaces, vertex: Ints, picture: Picture) -> DiscMesh:
    """The mesh in which corners with one `vertex` label share a vertex."""
    _, first_corner, vertex = np.unique(vertex, return_index=True, return_inverse=True)
    order = np.argsort(first_corner)  # number the vertices along the sweep
    vertices = np.column_stack([loose.positions[first_corner[order]], np.zeros(len(order))])
    polygons = Polygons(vertices, np.argsort(order)[vertex], offsets(loose.sizes))
    return DiscMesh(polygons, apply(picture.to_image, loose.picture_places), loose.sweep_places)
