"""Colour values, and reading an image between its texels."""

import numpy as np

from .arrays import Array
from .geometry import lerp


def to_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Array) -> Array:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.maximum(srgb, 0) + 0.055) / 1.055) ** 2.4)


def over(front: Array, behind: Array) -> Array:
    """(..., 4) linear colours with straight alpha, in front of others."""
    under = behind[..., 3:] * (1 - front[..., 3:])
    alpha = front[..., 3:] + under
    mixed = (front[..., :3] * front[..., 3:] + behind[..., :3] * under) / np.where(alpha > 0, alpha, 1)
    return np.concatenate([mixed, alpha], axis=-1)


def backed(pixels: Array, tint: Array, behind: Array) -> Array:
    """(H, W, 4) sRGB bytes times a linear tint, in front of a linear colour. Opaque ones are looked up."""

    def worked_out(values: Array) -> Array:
        shares = values / 255
        result = over(np.column_stack([to_linear(shares[:, :3]), shares[:, 3]]) * tint, behind)
        return np.rint(255 * np.column_stack([to_srgb(result[:, :3]), result[:, 3]])).astype(np.uint8)

    opaque = worked_out(np.column_stack([*[np.arange(256)] * 3, np.full(256, 255)]))
    result = np.stack([opaque[:, channel].take(pixels[..., channel]) for channel in range(4)], axis=-1)
    result[pixels[..., 3] == 0] = worked_out(np.zeros((1, 4)))
    is_partial = (pixels[..., 3] > 0) & (pixels[..., 3] < 255)
    result[is_partial] = worked_out(pixels[is_partial])
    return result


def distinct(count: int) -> Array:
    """(count, 3) sRGB bytes. Each hue is a golden angle on from the last, so near numbers never look alike."""
    number = np.arange(count)[:, None]
    hue = number * 0.6180339887 + np.arange(3) / 3
    return np.rint(150 + 25 * (number % 3) + 55 * np.cos(2 * np.pi * hue)).astype(np.uint8)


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
