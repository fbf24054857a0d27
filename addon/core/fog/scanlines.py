"""Where convex shapes meet rows of texels, as in a scanline fill.

A convex shape is the common part of some half-planes, and meets a row in one interval. Each half-plane bounds that
interval on the left or on the right, so the interval runs from the greatest left bound to the least right bound. All
the rows of all the shapes are laid end to end in one array. Points are complex numbers, counted from the eye.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Complexes, Floats, Ints

# A line along the rows gives no bound on x. With this as its A, it bounds a row far to the left or far to the right,
# which keeps all of the row or none of it. Any real B y + C divided by it is still finite.
LEAST_TILT = 1e-200
# Added to B y + C, so that a row exactly on such a line is inside. It is lost in any real value, and is still huge when
# divided by the tilt.
ON_LINE = 1e-100


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of texels that each of N shapes may reach, one shape after another."""

    counts: Ints  # (N,): how many rows each shape has. The other fields have a value for each row
    first_texel: Ints
    y: Floats  # counted from the eye
    eye_x: Floats
    reach: Floats  # the eye's

    def spread(self, values: Array) -> Array:
        """From (..., N) values of the shapes, those of the rows."""
        return values.repeat(self.counts, axis=-1)

    @property
    def half_chord(self) -> Floats:
        """How far to each side of the eye a row is in range."""
        return np.sqrt(np.maximum(self.reach**2 - self.y**2, 0))


def left_of(start: Complexes, end: Complexes) -> Floats:
    """(3, ...): A, B and C of the half-planes A x + B y + C >= 0 to the left of the lines from start to end.

    C is the cross product of the two points, and is positive where the line runs counter-clockwise about the origin.
    """
    return np.array([start.imag - end.imag, end.real - start.real, start.real * end.imag - start.imag * end.real])


def inside(half_planes: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves its shape. `half_planes` is (3, K, N): K for each shape, as from `left_of`."""
    a = np.where(np.abs(half_planes[0]) < LEAST_TILT, LEAST_TILT, half_planes[0])
    scale, b, c, open_end = rows.spread(np.array([-1 / a, half_planes[1], half_planes[2], a * np.inf]))
    # Along a row, each half-plane runs from its bound to the infinity of A's sign.
    bound = (b * rows.y + c + ON_LINE) * scale
    left = np.minimum(bound, open_end).max(axis=0)
    right = np.maximum(bound, open_end).min(axis=0)
    return left, right


def near(start: Complexes, end: Complexes, distance: float, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves the points within `distance` of its segment. Left is past right if it misses.

    Those points are a capsule: a rectangle along the segment, and a disc at each end.
    """
    left, right = _in_rectangles(start, end, distance, rows)
    x, y = rows.spread(np.array([[start.real, end.real], [start.imag, end.imag]]))
    square = distance**2 - (rows.y - y) ** 2
    half_chord = np.where(square >= 0, np.sqrt(np.abs(square)), -np.inf)
    left = np.minimum(left, (x - half_chord).min(axis=0))
    right = np.maximum(right, (x + half_chord).max(axis=0))
    return left, right


def _in_rectangles(start: Complexes, end: Complexes, half_width: float, rows: Rows) -> tuple[Floats, Floats]:
    """Where each row enters and leaves the rectangle along its segment: at infinity and minus infinity if it misses."""
    aside = (start - end) * (1j * half_width / np.abs(end - start))
    ring = np.array([start + aside, end + aside, end - aside, start - aside, start + aside])
    left, right = inside(left_of(ring[:-1], ring[1:]), rows)
    meets = left <= right
    return np.where(meets, left, np.inf), np.where(meets, right, -np.inf)
