"""Colour values, and reading an image between its texels."""

import numpy as np

from .arrays import Array
from .geometry import lerp


def to_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4)


def sample(image: Array, u: Array, v: Array) -> Array:
    """An (H, W, K) image at UVs, blended between texels."""
    height, width = image.shape[:2]
    x, y = np.clip(u * width - 0.5, 0, width - 1), np.clip(v * height - 0.5, 0, height - 1)
    left = x.astype(np.int64)
    low = y.astype(np.int64)
    flat = image.reshape(height * width, -1)
    right, high = np.minimum(left + 1, width - 1), np.minimum(low + 1, height - 1)
    a, b, c, d = (
        flat.take(row * width + column, 0).astype(np.float32) for row in (low, high) for column in (left, right)
    )
    return lerp(lerp(a, b, x % 1), lerp(c, d, x % 1), y % 1)
