"""Rotations as (..., 4) unit quaternions: w, x, y, z."""

import numpy as np

from .arrays import Floats
from .geometry import length, unit

# The product of the units i and j is _SIGNS[i, j] times the unit i ^ j.
_SIGNS = np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, -1, -1, 1], [1, 1, -1, -1]])
_UNITS = np.arange(4)
_PRODUCT = _SIGNS[:, :, None] * ((_UNITS[:, None] ^ _UNITS)[:, :, None] == _UNITS).astype(np.float64)


def of_turns(vectors: Floats) -> Floats:
    """From (..., 3) axes that are each as long as their angle."""
    half = length(vectors)[..., None] / 2
    return np.concatenate([np.cos(half), np.sin(half) * unit(vectors)], axis=-1)


def followed_by(q: Floats) -> Floats:
    """(..., 4, 4): the matrices that take any p to the product p q."""
    return (q @ _PRODUCT.transpose(1, 2, 0).reshape(4, 16)).reshape(*q.shape[:-1], 4, 4)


def product(p: Floats, q: Floats) -> Floats:
    return (followed_by(q) @ p[..., None])[..., 0]


def inverse(q: Floats) -> Floats:
    return q * np.array([1, -1, -1, -1])


def matrices(q: Floats) -> Floats:
    w, x, y, z = np.moveaxis(q, -1, 0)
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
        [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
        [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def agreement(m: Floats) -> Floats:
    """For (..., 3, 3) matrices, the (..., 4, 4) form whose value at q is the sum of `matrices(q) * m` (Horn, 1987)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(m, (-2, -1), (0, 1))
    rows = [
        [xx + yy + zz, zy - yz, xz - zx, yx - xy],
        [zy - yz, xx - yy - zz, xy + yx, xz + zx],
        [xz - zx, xy + yx, yy - xx - zz, yz + zy],
        [yx - xy, xz + zx, yz + zy, zz - xx - yy],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def of_matrices(rotations: Floats) -> Floats:
    """From (N, 3, 3) rotations. Each row of their form plus the identity is a multiple of the quaternion."""
    rows = agreement(rotations) + np.eye(4)
    return unit(rows[np.arange(len(rows)), length(rows).argmax(axis=1)])
