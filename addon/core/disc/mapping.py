"""Where the picture lies on a disc."""

from dataclasses import dataclass
from math import cos, sin
from typing import Literal

import numpy as np

from ..arrays import Floats

Fit = Literal["COVER", "CONTAIN", "STRETCH"]
Mapping = Literal["PLANAR", "POLAR"]
# By EXIF orientation: the stored image's u and v, each from an upright (u, v, 1).
U = (1, 0, 0)
V = (0, 1, 0)
NOT_U = (-1, 0, 1)
NOT_V = (0, -1, 1)
STORED_AS = dict(
    enumerate([(U, V), (NOT_U, V), (NOT_U, NOT_V), (U, NOT_V), (NOT_V, NOT_U), (NOT_V, U), (V, U), (V, NOT_U)], 1)
)


@dataclass(frozen=True)
class Sprite:
    """A picture within an image, in pixels from the top left. A whole image is its own sprite."""

    x: float
    y: float
    width: float  # upright, also where it is stored rotated
    height: float
    rotated: bool = False  # stored a quarter turn clockwise
    margins: tuple[float, float, float, float] = (0, 0, 0, 0)  # trimmed off the left, top, right and bottom

    @property
    def full_size(self) -> tuple[float, float]:
        return self.width + self.margins[0] + self.margins[2], self.height + self.margins[1] + self.margins[3]

    @property
    def stored_size(self) -> tuple[float, float]:
        return (self.height, self.width) if self.rotated else (self.width, self.height)


@dataclass(frozen=True)
class Placement:
    mapping: Mapping = "PLANAR"
    fit: Fit = "COVER"
    pan: tuple[float, float] = (0, 0)  # in diameters
    zoom: float = 1
    rotation: float = 0
    repeat: int = 1


def to_sprite(placement: Placement, sprite: Sprite, radius: float) -> Floats:
    """The 3 x 3 map to the sprite's kept pixels, as a unit square: from a position, or if polar from a sweep place."""
    full = np.array(sprite.full_size)
    if placement.mapping == "POLAR":
        result = _box((0, 0), (placement.repeat, 1))
    else:
        share = {"COVER": full.min() / full, "CONTAIN": full.max() / full, "STRETCH": np.ones(2)}[placement.fit]
        c, s = cos(placement.rotation), sin(placement.rotation)
        centred = _box((-placement.pan[0], -placement.pan[1]), (0.5 / radius, 0.5 / radius))
        result = _box((0.5, 0.5), share / placement.zoom) @ np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]]) @ centred
    kept = np.array([sprite.width, sprite.height])
    return _box(-np.array([sprite.margins[0], sprite.margins[3]]) / kept, full / kept) @ result


def to_image(sprite: Sprite, image_size: tuple[float, float], inset: float, orientation: int = 1) -> Floats:
    """The 3 x 3 map from a sprite's unit square to UVs, keeping `inset` pixels clear of its neighbours."""
    size = np.array(image_size)
    stored = np.array(sprite.stored_size)
    corner = np.array([sprite.x, size[1] - sprite.y - stored[1]])
    # A sprite one pixel wide must keep some width, or its map could not be undone.
    insets = np.minimum(inset, stored * 0.499)
    upright = np.array([[0, 1, 0], [-1, 0, 1], [0, 0, 1]]) if sprite.rotated else np.eye(3)
    to_stored = np.array([*STORED_AS[orientation], (0, 0, 1)])
    return to_stored @ _box((corner + insets) / size, (stored - 2 * insets) / size) @ upright


def apply(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def _box(origin: tuple[float, float] | Floats, size: tuple[float, float] | Floats) -> Floats:
    return np.array([[size[0], 0, origin[0]], [0, size[1], origin[1]], [0, 0, 1]], float)
