"""Where the picture lies on a disc, as two affine maps in 3 x 3 homogeneous matrices.

`to_sprite` holds all that the user chooses: fit, pan, zoom and rotation. It ends in the *unit square* of the sprite,
upright and with v up, so whatever falls outside that square is outside the picture. `to_image` holds all that the files
dictate: where the sprite lies in its image, and how either is stored turned.
"""

from dataclasses import dataclass
from math import cos, sin
from typing import Literal

import numpy as np

from ..arrays import Floats

Fit = Literal["COVER", "CONTAIN", "STRETCH"]
Mapping = Literal["PLANAR", "POLAR"]
# Rows of a map that acts on (u, v, 1).
U = (1, 0, 0)
V = (0, 1, 0)
NOT_U = (-1, 0, 1)  # 1 - u
NOT_V = (0, -1, 1)
ONE = (0, 0, 1)
# By EXIF orientation: the stored image's u and v, each from the upright one's.
STORED_AS = {
    1: (U, V),
    2: (NOT_U, V),
    3: (NOT_U, NOT_V),
    4: (U, NOT_V),
    5: (NOT_V, NOT_U),
    6: (NOT_V, U),
    7: (V, U),
    8: (V, NOT_U),
}
# An inset takes at most this share of a sprite from each side. Without some width left, its map could not be undone.
WIDEST_INSET = 0.499


@dataclass(frozen=True)
class Sprite:
    """A picture within an image, in pixels from the top left. A whole image is its own sprite."""

    x: float
    y: float
    width: float  # upright, also where it is stored rotated
    height: float
    rotated: bool = False  # stored a quarter turn clockwise
    margins: tuple[float, float, float, float] = (0, 0, 0, 0)  # trimmed off the left, top, right and bottom
    upside_down: bool = False  # stored half a turn further
    pivot: tuple[float, float] | None = None  # from the top left of the untrimmed picture

    @property
    def full_size(self) -> tuple[float, float]:
        """Before it was trimmed."""
        left, top, right, bottom = self.margins
        return self.width + left + right, self.height + top + bottom

    @property
    def stored_size(self) -> tuple[float, float]:
        return (self.height, self.width) if self.rotated else (self.width, self.height)


@dataclass(frozen=True)
class Placement:
    """How the user lays the picture on the disc. A polar one only repeats, and a planar one never does."""

    mapping: Mapping = "PLANAR"
    fit: Fit = "COVER"
    pan: tuple[float, float] = (0, 0)  # in diameters
    zoom: float = 1
    rotation: float = 0
    repeat: int = 1
    # What a border leaves for the picture: half of its width and height in radii, and its span across a polar sweep.
    opening: tuple[float, float] = (1, 1)
    across: tuple[float, float] = (0, 1)


def to_sprite(placement: Placement, sprite: Sprite, radius: float) -> Floats:
    """The 3 x 3 map to the sprite's kept pixels, as a unit square: from a position, or if polar from a sweep place."""
    full = np.array(sprite.full_size)
    to_full = _polar(placement) if placement.mapping == "POLAR" else _planar(placement, full, radius)
    kept = np.array([sprite.width, sprite.height])
    left, _, _, bottom = sprite.margins
    return _box(-np.array([left, bottom]) / kept, full / kept) @ to_full


def _polar(placement: Placement) -> Floats:
    inner, outer = placement.across
    return _box((0, -inner / (outer - inner)), (placement.repeat, 1 / (outer - inner)))


def _planar(placement: Placement, size: Floats, radius: float) -> Floats:
    """From a position to the unit square of an untrimmed picture of this size."""
    pan_x, pan_y = placement.pan
    to_diameters = _box((-pan_x, -pan_y), (0.5 / radius, 0.5 / radius))
    c, s = cos(placement.rotation), sin(placement.rotation)
    turn_back = np.array([[c, s, 0], [-s, c, 0], [0, 0, 1]])
    # How much of the picture's width, and of its height, a diameter spans.
    texels = size / placement.opening
    share = {"COVER": texels.min(), "CONTAIN": texels.max(), "STRETCH": texels}[placement.fit] / size
    return _box((0.5, 0.5), share / placement.zoom) @ turn_back @ to_diameters


def to_image(sprite: Sprite, image_size: tuple[float, float], inset: float, orientation: int = 1) -> Floats:
    """The 3 x 3 map from a sprite's unit square to UVs, keeping `inset` pixels clear of its neighbours."""
    size = np.array(image_size)
    stored = np.array(sprite.stored_size)
    bottom_left = np.array([sprite.x, size[1] - sprite.y - stored[1]])
    insets = np.minimum(inset, stored * WIDEST_INSET)
    as_packed = np.array([V, NOT_U, ONE]) if sprite.rotated else np.eye(3)
    if sprite.upside_down:
        as_packed = np.array([NOT_U, NOT_V, ONE]) @ as_packed
    into_image = _box((bottom_left + insets) / size, (stored - 2 * insets) / size)
    as_stored = np.array([*STORED_AS[orientation], ONE])
    return as_stored @ into_image @ as_packed


def apply(matrix: Floats, points: Floats) -> Floats:
    """(..., 2) points through a 3 x 3 map."""
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def _box(origin: tuple[float, float] | Floats, size: tuple[float, float] | Floats) -> Floats:
    """The map that takes the unit square to this box."""
    return np.array([[size[0], 0, origin[0]], [0, size[1], origin[1]], [0, 0, 1]], float)
