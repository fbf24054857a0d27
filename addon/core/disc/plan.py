"""All that decides a disc's mesh, and the meshes that are made from it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Complexes, Floats
from ..geometry import cross2
from . import faces as cutting
from .faces import BORDER, PICTURE, Faces, Picture
from .mapping import apply
from .mesh import WELD, DiscMesh, thickened, vertex_labels, welded, without_repeats
from .shape import Corners, Shape, bands, sweep

# A face has collapsed if twice its area is within this share of a strip one weld wide and one radius long.
COLLAPSED = 1e-3
# Angles (in radians) that agree to this many decimals belong to one rung.
ANGLE_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Traced:
    """(F, 3) counter-clockwise triangles, in the sprite's unit square."""

    picture: Complexes
    border: Complexes
    inset: tuple[float, float]  # how far UVs keep from the square's sides. Only the corners that are nearer move


@dataclass(frozen=True)
class Plan:
    shape: Shape  # of a traced disc, just the radius and the sweep
    picture: Picture
    traced: Traced | None = None
    thickness: float = 0.0
    centre: tuple[float, float] = (0.0, 0.0)  # from the object's origin

    def faces(self, fill: float = 1.0) -> Faces:
        """The front at one fill, about the centre."""
        if self.traced:
            full = self._triangles(self.traced)
            cut = full if fill >= 1 else cutting.cut_to(cutting.quartered(full, self.shape), self.shape, fill)
            return cutting.with_sweep_places(cut, self.shape)
        return cutting.framed(self._strips(bands(self.shape, fill), fill, keep_collapsed=False), self.picture)

    def still(self, fill: float) -> DiscMesh:
        return self.finished(self.faces(fill))

    def finished(self, faces: Faces, *apart: Array) -> DiscMesh:
        return self._solid(*without_repeats(faces, vertex_labels(faces, self.shape.radius, *apart)))

    @property
    def reaches_past_picture(self) -> bool:
        return not self.traced and cutting.reaches_past(self._strips(bands(self.shape), 1), self.picture)

    def quartered(self) -> DiscMesh:
        """The full disc, for the node group that cuts it to a keyed fill."""
        quarters = cutting.quartered(self.faces(), self.shape)
        return self.finished(cutting.with_sweep_places(quarters, self.shape) if self.traced else quarters)

    def whole(self) -> DiscMesh:
        """The full disc with every corner of its `bands`, for the node group that clamps them to a keyed fill."""
        shape = self.shape
        corners = bands(shape)
        # A single ring's caps are flat when it is full, so it is left open enough for them to have their shape.
        faces = self._strips(corners, 1 - shape.cap_angle / np.pi if shape.parts == 1 else 1)
        # Faces that have collapsed under a cap or in a gap keep vertices of their own.
        rung = np.concatenate([np.round(own.angle, ANGLE_DECIMALS).ravel() for own in corners])
        has_collapsed = shape.round_caps or (shape.parts > 1 and shape.outline is not None)
        return self._solid(faces, vertex_labels(faces, shape.radius, rung * has_collapsed))

    def _solid(self, faces: Faces, vertex: Array) -> DiscMesh:
        return thickened(welded(faces, vertex, self.picture), self.thickness).moved(*self.centre)

    def _strips(self, corners: list[Corners], fill: float, keep_collapsed: bool = True) -> Faces:
        parts: list[Faces] = []
        for band in corners:
            positions, sweep_places = sweep(self.shape, band, fill)
            own = Faces.of(
                positions, sweep_places, self.picture.places(positions, sweep_places), BORDER if parts else PICTURE
            )
            parts.append(own if keep_collapsed else own.where(_has_area(positions, self.shape.radius)))
        return Faces.joined(parts)

    def _triangles(self, traced: Traced) -> Faces:
        to_disc = np.linalg.inv(self.picture.to_sprite)
        inset = np.array(traced.inset)
        parts: list[Faces] = []
        for paint, triangles in ((PICTURE, traced.picture), (BORDER, traced.border)):
            places = np.stack([triangles.real, triangles.imag], axis=-1)
            parts.append(Faces.of(apply(to_disc, places), np.zeros_like(places), places.clip(inset, 1 - inset), paint))
        return Faces.joined(parts)


def _has_area(positions: Floats, radius: float) -> Bools:
    """Which of (F, K, 2) faces have not collapsed."""
    spokes = positions - positions[:, :1]
    twice_area = cross2(spokes[:, :-1], spokes[:, 1:]).sum(axis=1)
    return twice_area > (WELD * radius) * radius * COLLAPSED
