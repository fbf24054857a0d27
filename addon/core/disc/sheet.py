"""Sprites' pixels, and the frames of an animation laid out in a grid.

In an atlas the frames differ in size, trim, turn and page. In the grid they are all upright and in cells of one size,
so that moving the UVs is enough to go from one to the next. Pixels here have row 0 at the top, as an atlas counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from ..arrays import Array, Floats
from ..errors import FlatworkError
from ..messages import Message
from .mapping import Sprite

# Clear pixels round a cell, so that filtering does not reach the next.
PADDING = 2
# What graphics cards take.
MAX_SIDE = 16_384


def stored_pixels(page: Array, sprite: Sprite, scale: float) -> Array:
    """A sprite's rectangle of its page, which has `scale` pixels to each of the sprite's."""
    left, top = round(sprite.x * scale), round(sprite.y * scale)
    width, height = (max(1, round(side * scale)) for side in sprite.stored_size)
    return page[top : top + height, left : left + width]


def upright(stored: Array, sprite: Sprite) -> Array:
    return np.rot90(stored, sprite.rotated + 2 * sprite.upside_down)


@dataclass(frozen=True, eq=False)
class Grid:
    pixels: Array  # (H, W, 4)
    first: Sprite
    shifts: Floats  # (N, 2): from the first cell's UVs to those of each
    most_alpha: Array  # over all cells


def grid_of(pictures: Sequence[Array], sprites: Sequence[Sprite]) -> Grid:
    """From the sprites' upright pixels. Their pivots, or else their centres, come to lie at one spot of each cell."""
    sizes = np.array([picture.shape[1::-1] for picture in pictures])
    scale = sizes / [(sprite.width, sprite.height) for sprite in sprites]
    full = np.array([sprite.full_size for sprite in sprites]) * scale
    pivots = np.array([sprite.pivot or np.divide(sprite.full_size, 2) for sprite in sprites]) * scale
    # All in pixels from the top left of the first sprite's untrimmed picture.
    full_corners = np.rint(pivots[0] - pivots)
    corners = np.rint(full_corners + np.array([sprite.margins[:2] for sprite in sprites]) * scale).astype(np.int64)
    low, high = corners.min(axis=0), (corners + sizes).max(axis=0)
    full_low, full_high = full_corners.min(axis=0), (full_corners + full).max(axis=0)

    cells = _cells(high - low + 2 * PADDING, len(pictures))
    width, height = cells.max(axis=0) + high - low + 2 * PADDING
    pixels = np.zeros((height, width, 4), np.uint8)
    most_alpha = np.zeros((high - low)[::-1], np.uint8)
    for picture, cell, corner in zip(pictures, cells, corners - low):
        _part(pixels, cell + PADDING + corner, picture)[:] = picture
        np.maximum(alpha := _part(most_alpha, corner, picture), picture[..., 3], out=alpha)

    left, top, right, bottom = np.concatenate([low - full_low, full_high - high]).tolist()
    x, y = (pivots[0] - full_low).tolist()
    size = (high - low).tolist()
    first = Sprite(
        PADDING, PADDING, size[0], size[1], margins=(left, top, right, bottom), pivot=sprites[0].pivot and (x, y)
    )
    return Grid(pixels, first, cells / [width, -height], most_alpha)


def _cells(size: Array, count: int) -> Array:
    """(N, 2): the top left corners of cells in a grid that is about square."""
    width, height = size.tolist()
    columns = min(count, ceil(sqrt(count * height / width)))
    if max(columns * width, ceil(count / columns) * height) > MAX_SIDE:
        raise FlatworkError(
            Message("The animation's {:,} sprites do not fit in the limit of {:,} pixels a side.", count, MAX_SIDE)
        )
    row, column = np.divmod(np.arange(count), columns)
    return np.column_stack([column, row]) * size


def _part(canvas: Array, corner: Array, picture: Array) -> Array:
    x, y = corner
    return canvas[y : y + picture.shape[0], x : x + picture.shape[1]]
