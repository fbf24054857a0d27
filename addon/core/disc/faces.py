"""A disc's faces before they are welded, and the cuts that are made in them.

Each face is convex and has corners of its own, so it can be cut by the Sutherland-Hodgman method. Where both sides of a
cut stay, every face that the line crosses is cut, so that no vertex comes to lie in the middle of a neighbour's edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import pi, tau

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, items, offsets, owners
from ..clipping import clip
from ..geometry import TINY, as_complex
from .mapping import apply
from .shape import Shape

# What a face shows.
PICTURE, BORDER, BACKGROUND = range(3)
# A corner this close to a cut, as a share of the picture or of the radius, is on it.
ON_EDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Picture:
    """The maps of `mapping.to_sprite` and `mapping.to_image`, and what becomes of the disc where the picture ends."""

    to_sprite: Floats
    to_image: Floats
    polar: bool
    bounded: bool  # the picture ends at its unit square
    backed: bool = False  # and the background shows beyond that, where the disc would else be cut off

    def places(self, positions: Floats, sweep_places: Floats) -> Floats:
        """Where corners lie in the sprite's unit square."""
        return apply(self.to_sprite, sweep_places if self.polar else positions)


@dataclass(frozen=True, eq=False)
class Faces:
    """Convex faces with their corners end to end. A corner's values share a row, so that a cut blends them all."""

    values: Floats  # (C, 6): x and y of the three properties below
    sizes: Ints
    paint: Ints

    @staticmethod
    def of(positions: Floats, sweep_places: Floats, picture_places: Floats, paint: int) -> "Faces":
        """From (F, K, 2) values."""
        values = np.concatenate([positions, sweep_places, picture_places], axis=-1)
        count, size, columns = values.shape
        return Faces(values.reshape(-1, columns), np.full(count, size), np.full(count, paint))

    @staticmethod
    def joined(parts: Sequence["Faces"]) -> "Faces":
        return Faces(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("values", "sizes", "paint"))
        )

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

    def where(self, keep: Bools) -> "Faces":
        return Faces(self.values.compress(keep.repeat(self.sizes), axis=0), self.sizes[keep], self.paint[keep])

    def taken(self, faces: Ints) -> "Faces":
        return Faces(
            self.values[items(offsets(self.sizes)[faces], self.sizes[faces])], self.sizes[faces], self.paint[faces]
        )

    def clipped(self, inside: Floats) -> "Faces":
        """What is left where `inside`, which is given at the corners, is not negative."""
        values, sizes = clip(self.values, self.sizes, np.where(np.abs(inside) < ON_EDGE, 0, inside))
        return Faces(values, sizes[sizes > 0], self.paint[sizes > 0])

    def split(self, side: Floats) -> "Faces":
        return Faces.joined([self.clipped(side), self.clipped(-side)])

    def means(self, values: Floats | Complexes) -> Floats:
        """For each face, the mean of its corners' values."""
        return np.add.reduceat(values, offsets(self.sizes)[:-1]) / self.sizes


def overhang(places: Floats) -> bool:
    """Whether any of these places lies outside the picture's unit square."""
    return bool((np.abs(places - 0.5) > 0.5 + ON_EDGE).any())


def reaches_past(faces: Faces, picture: Picture) -> bool:
    """Whether any face that shows the picture goes on where that ends."""
    return picture.bounded and overhang(faces.where(faces.paint == PICTURE).picture_places)


def framed(faces: Faces, picture: Picture) -> Faces:
    """The faces, ending where the picture does or turning into background there. A border stays whole."""
    if not reaches_past(faces, picture):
        return faces
    cut = Faces.split if picture.backed or (faces.paint == BORDER).any() else Faces.clipped
    for axis in (0, 1):
        faces = cut(faces, faces.picture_places[:, axis])
        faces = cut(faces, 1 - faces.picture_places[:, axis])
    u, v = (np.abs(faces.means(places) - 0.5) for places in faces.picture_places.T)
    is_beyond = (faces.paint == PICTURE) & (np.maximum(u, v) > 0.5)
    return replace(faces, paint=np.where(is_beyond, BACKGROUND, faces.paint)).where(picture.backed | ~is_beyond)


def along_sweep(positions: Floats, shape: Shape) -> Complexes:
    """Points in radii, turned and mirrored so that the sweep starts at +X and runs counter-clockwise."""
    turned = as_complex(positions) * np.exp(-1j * shape.start_angle) / shape.radius
    return turned.conj() if shape.clockwise else turned


def ahead_of(faces: Faces, shape: Shape, angle: float | Floats) -> Floats:
    """For each corner, how far it is ahead of the line through the centre at an angle of the sweep."""
    return (along_sweep(faces.positions, shape) * np.exp(-1j * angle)).imag


def angles(faces: Faces, shape: Shape) -> Floats:
    """Each corner's angle along the sweep, within half a turn of its face's middle. The centre has that middle's."""
    points = along_sweep(faces.positions, shape)
    middle = np.angle(faces.means(points))[owners(faces.sizes)] % tau
    return middle + np.angle(points * np.exp(-1j * middle)) * (np.abs(points) > ON_EDGE)


def quartered(faces: Faces, shape: Shape) -> Faces:
    """No face then lies across the start of the sweep, and the centre is a vertex."""
    for angle in (0, pi / 2):
        faces = faces.split(ahead_of(faces, shape, angle))
    return faces


def cut_to(quarters: Faces, shape: Shape, fill: float) -> Faces:
    """What a fill leaves of quartered faces. Within either half turn, that is what lies behind one line."""
    half = np.where(quarters.means(ahead_of(quarters, shape, 0)) > 0, 0, pi)
    end = np.clip(fill * tau, half, half + pi)
    return quarters.clipped(-ahead_of(quarters, shape, end[owners(quarters.sizes)]))


def with_sweep_places(faces: Faces, shape: Shape) -> Faces:
    """For faces that do not lie between rungs. Across the width runs from the centre to the furthest corner."""
    distance = np.abs(as_complex(faces.positions))
    places = np.column_stack([angles(faces, shape) / tau, distance / distance.max(initial=TINY)])
    return replace(faces, values=np.hstack([faces.positions, places, faces.picture_places]))
