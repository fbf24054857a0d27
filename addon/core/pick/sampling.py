"""Reading a picture at UVs as a renderer does.

The filters are separable: along each axis a UV has 1, 2 or 4 *taps*, which are texels with weights, and its value is
the weighted sum over all pairs of them. The names of interpolations and extensions are those of Blender's image node.
"""

import numpy as np

from ..arrays import Array, Floats, Ints

# UVs beyond this have no fraction left in a shader's 32 bits.
FURTHEST = 1e7


def texels(uv: Floats, size: tuple[int, int], extension: str) -> Ints:
    """(N, 2): the columns and rows at finite UVs, or -1 outside a clipped picture."""
    places = np.floor(uv.clip(-FURTHEST, FURTHEST) * size).astype(np.int64)
    return np.column_stack([_wrapped(places[:, axis], size[axis], extension) for axis in (0, 1)])


def filtered(values: Array, uv: Floats, interpolation: str, extension: str) -> Floats:
    """(H, W) values at (N, 2) finite UVs, by an image node's settings."""
    uv = uv.clip(-FURTHEST, FURTHEST)
    columns, column_weights = _taps(uv[:, 0], values.shape[1], interpolation, extension)
    rows, row_weights = _taps(uv[:, 1], values.shape[0], interpolation, extension)
    return np.einsum("jn,in,jin->n", row_weights, column_weights, values[rows[:, None], columns[None]])


def _taps(shares: Floats, count: int, interpolation: str, extension: str) -> tuple[Ints, Floats]:
    """Along one axis: the (K, N) texels that are blended, and their weights."""
    place = shares * count - (0 if interpolation == "Closest" else 0.5)  # blending runs between texels' centres
    first = np.floor(place).astype(np.int64)
    t = place % 1
    if interpolation == "Closest":
        weights = np.ones((1, len(t)))
    elif interpolation == "Linear":
        weights = np.array([1 - t, t])
    else:  # a uniform cubic B-spline
        first -= 1
        weights = np.array([(1 - t) ** 3, 4 - 6 * t**2 + 3 * t**3, 1 + 3 * t + 3 * t**2 - 3 * t**3, t**3]) / 6
    taps = _wrapped(first + np.arange(len(weights))[:, None], count, extension)
    return taps, weights * (taps >= 0)


def _wrapped(places: Ints, count: int, extension: str) -> Ints:
    """The texel that is shown at each place along an endless axis, or -1 for none."""
    if extension == "REPEAT":
        return places % count
    if extension == "MIRROR":
        return np.minimum(places % (2 * count), (-1 - places) % (2 * count))
    inside = places.clip(0, count - 1)
    return np.where(inside == places, places, -1) if extension == "CLIP" else inside
