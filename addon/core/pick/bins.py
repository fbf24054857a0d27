"""Many pixels against small triangles: the pixels are sorted into cells, and each triangle tests those under its box.

That needs no index of the triangles, which would take longer to build than to ask.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches, gather, items, offsets, owners

# Pixels in one call: few enough for the processor's cache, and for their cells to be numbered in 16 bits.
BATCH = 1 << 15
# Slots for each band of cells, by which a coordinate finds its band.
SLOTS = 6


@dataclass(frozen=True, eq=False)
class _Bands:
    """One axis, cut so that each band holds about as many pixels and none is empty."""

    origin: float
    scale: float
    first: Ints  # per slot: the band of the first pixel in or after it
    stop: Ints  # and the one after that of the last pixel in or before it
    own: Ints  # per pixel

    @staticmethod
    def of(values: Floats, bounds: Floats, count: int) -> "_Bands":
        origin = float(bounds[0])
        scale = SLOTS * count / max(float(bounds[1] - bounds[0]), 1e-9)
        slot = ((values - origin) * scale).astype(np.int64)
        total = offsets(np.bincount(slot))
        # Slots are put in bands by the share of the pixels that lie before them.
        share = (total * (count / len(values))).astype(np.int64)
        first = offsets(share[1:-1] > share[:-2])
        before = np.maximum.accumulate(first * (total[1:] > total[:-1]))
        return _Bands(origin, scale, first, before + 1, gather(first, slot))

    def under(self, corners: Floats) -> tuple[Ints, Ints]:
        """The first band under each of (3, T) triangles, and the one after its last."""
        ends = np.array([corners.min(axis=0), corners.max(axis=0)])
        a, b = np.clip((ends - self.origin) * self.scale, 0, len(self.first) - 1).astype(np.int64)
        return self.first[a], self.stop[b]


def pairs(x: Floats, y: Floats, box: Floats, corners: Floats, most: int) -> tuple[Ints, Ints] | None:
    """Every (pixel, triangle) where one of (2, 3, T) triangles holds the pixel; None if that takes over `most` tests.

    `box` is that of the pixels.
    """
    shape = np.clip((box[2] - box[0]) / max(box[3] - box[1], 1e-9), 1 / len(x), len(x))
    across = _Bands.of(x, box[::2], int(1.1 * np.sqrt(len(x) * shape)))
    rows = _Bands.of(y, box[1::2], int(1.1 * np.sqrt(len(x) / shape)))
    width = int(across.stop[-1])
    cell = rows.own * width + across.own
    order = cell.astype(np.uint16).argsort(kind="stable")
    x, y = gather(x, order), gather(y, order)
    cell_start = offsets(np.bincount(cell, minlength=width * int(rows.stop[-1])))

    left, right = across.under(corners[0])
    bottom, top = rows.under(corners[1])
    heights = np.maximum(top - bottom, 0) * (right > left)
    if heights.sum() > most:
        return None
    row = items(bottom, heights) * width
    first = cell_start[row + left.repeat(heights)]
    counts = cell_start[row + right.repeat(heights)] - first
    first_row = offsets(heights)
    tests = np.diff(offsets(counts)[first_row])
    if tests.sum() > most:
        return None
    pixels, triangles = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for part in batches(tests, BATCH // 2):
        spans = slice(first_row[part.start], first_row[part.stop])
        pixel = items(first[spans], counts[spans])
        dx, dy = corners[..., part].repeat(tests[part], axis=2)
        dx -= gather(x, pixel)
        dy -= gather(y, pixel)
        hit = _around_origin(dx, dy)
        pixels.append(gather(order, gather(pixel, hit)))
        triangles.append(gather(owners(tests[part]), hit) + part.start)
    return np.concatenate(pixels), np.concatenate(triangles)


def _around_origin(x: Floats, y: Floats) -> Ints:
    """Which of (3, N) triangles hold the origin. Two work their shared edge out alike, so nothing falls between."""
    a, b, c = (x[j] * y[k] - y[j] * x[k] for j, k in ((1, 2), (2, 0), (0, 1)))
    return np.flatnonzero((np.minimum(np.minimum(a, b), c) >= 0) != (np.maximum(np.maximum(a, b), c) <= 0))
