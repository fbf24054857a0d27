"""The transform that took some points to others, if there is one, to within 32-bit rounding."""

import numpy as np

from .arrays import Floats
from .geometry import cross, transform, unit

# Points that miss by more than this share of their size were moved by something else.
ROUNDING = 2e-6
# Points that are thinner than this share of their size are flat, and say nothing of the third direction.
FLAT = 1e-5


def similarity(before: Floats, after: Floats, mirrored: bool) -> Floats | None:
    """A 4 x 4 turn, shift and even scale, by the Procrustes method. Flat points are taken to be `mirrored` or not."""
    a = before - before.mean(axis=0)
    b = after - after.mean(axis=0)
    left, sizes, right = np.linalg.svd(b.T @ a)
    if sizes[2] <= FLAT**2 * sizes[0] and (np.linalg.det(left @ right) < 0) != mirrored:
        left[:, 2] *= -1
    scale = float(np.sum(sizes) / np.square(a).sum())
    return _checked(np.asarray(left @ right * scale, np.float64), before, after)


def affine(before: Floats, after: Floats) -> Floats | None:
    """Any 4 x 4 map that can be undone. Flat points keep their normal."""
    a = before - before.mean(axis=0)
    b = after - after.mean(axis=0)
    linear = np.asarray(np.linalg.lstsq(a, b, rcond=FLAT)[0].T, np.float64)
    _, sizes, axes = np.linalg.svd(a, full_matrices=False)
    x, y, _ = np.asarray(axes, np.float64)
    if sizes[2] <= FLAT * sizes[0]:
        linear += np.outer(unit(cross(linear @ x, linear @ y)), cross(x, y))
    return _checked(linear, before, after)


def explains(matrix: Floats, before: Floats, after: Floats) -> bool:
    """Whether a 4 x 4 map takes the one set of points to the other."""
    size = max(np.abs(after).max(), np.linalg.norm(matrix[:3, :3], 2) * np.abs(before).max())
    return bool(np.abs(transform(matrix, before) - after).max() <= ROUNDING * size)


def _checked(linear: Floats, before: Floats, after: Floats) -> Floats | None:
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    matrix[:3, 3] = after.mean(axis=0) - linear @ before.mean(axis=0)
    scales = np.linalg.svd(linear, compute_uv=False)
    return matrix if explains(matrix, before, after) and scales[2] > FLAT * scales[0] else None
