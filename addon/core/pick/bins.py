"""Many pixels against small triangles: the pixels are sorted into cells, and each triangle tests those under its box.

That needs no index of the triangles, which would take longer to build than to ask.

Each axis is cut into *bands* of about equally many pixels, as in histogram equalisation, so that clustered pixels get
narrow cells. With the pixels sorted by cell, row by row, those under a box in one row of cells lie side by side: a
*span*. Every pixel of a triangle's spans is then tested by the signs of its three edge functions, as in a rasteriser.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches, gather, items, offsets, owners
from .projection import edge_functions

# Pixels in one call: few enough for the processor's cache, and for their cells to be numbered in 16 bits.
BATCH = 1 << 15
TESTS_IN_PASS = BATCH // 2
# Bands along an axis, as a multiple of those that would give each pixel a cell. BATCH times its square fits 16 bits.
FINENESS = 1.1
# Even steps for each band, by which a coordinate finds its band.
STEPS = 6
# Pixels in one row or column are taken to spread this many pixels across it, so that there is a size to divide by.
LEAST_SPREAD = 1e-9


@dataclass(frozen=True, eq=False)
class _Bands:
    """One axis, cut so that each band holds about as many pixels and none is empty."""

    origin: float
    scale: float  # steps to a unit of length
    first: Ints  # per step: the band of the first pixel in or after it
    stop: Ints  # and the one after that of the last pixel in or before it
    of_pixel: Ints

    @staticmethod
    def of(values: Floats, low: float, high: float, count: int) -> "_Bands":
        """At most about `count` bands for coordinates from `low` to `high`."""
        scale = STEPS * count / max(high - low, LEAST_SPREAD)
        step = ((values - low) * scale).astype(np.int64)
        pixels_before = offsets(np.bincount(step))
        # A new band starts wherever the pixels so far pass another 1 / count of them all.
        quantile = (pixels_before * (count / len(values))).astype(np.int64)
        first = offsets(quantile[1:-1] > quantile[:-2])
        has_pixels = pixels_before[1:] > pixels_before[:-1]
        last = np.maximum.accumulate(first * has_pixels)
        return _Bands(low, scale, first, last + 1, gather(first, step))

    @property
    def count(self) -> int:
        return int(self.stop[-1])

    def under(self, corners: Floats) -> tuple[Ints, Ints]:
        """The first band under each of (3, T) triangles, and the one after its last."""
        ends = np.array([corners.min(axis=0), corners.max(axis=0)])
        low, high = np.clip((ends - self.origin) * self.scale, 0, len(self.first) - 1).astype(np.int64)
        return self.first[low], self.stop[high]


@dataclass(frozen=True, eq=False)
class _Bins:
    """Pixels sorted by their cells, which are numbered row by row."""

    columns: _Bands
    rows: _Bands
    first_pixel: Ints  # per cell, and one more for the end
    # Per sorted pixel.
    number: Ints  # in the order given
    x: Floats
    y: Floats

    @staticmethod
    def of(x: Floats, y: Floats, box: Floats) -> "_Bins":
        left, bottom, right, top = box.tolist()
        aspect = np.clip((right - left) / max(top - bottom, LEAST_SPREAD), 1 / len(x), len(x))
        columns = _Bands.of(x, left, right, int(FINENESS * np.sqrt(len(x) * aspect)))
        rows = _Bands.of(y, bottom, top, int(FINENESS * np.sqrt(len(x) / aspect)))
        cell = rows.of_pixel * columns.count + columns.of_pixel
        order = cell.astype(np.uint16).argsort(kind="stable")  # NumPy sorts 16-bit keys in linear time
        first_pixel = offsets(np.bincount(cell, minlength=columns.count * rows.count))
        return _Bins(columns, rows, first_pixel, order, gather(x, order), gather(y, order))


@dataclass(frozen=True, eq=False)
class _Spans:
    """For each triangle and each row of cells under its box, the sorted pixels in those cells."""

    first_pixel: Ints
    count: Ints
    # Per triangle.
    first_span: Ints  # and one more for the end
    tests: Ints  # the pixels in all its spans


def pairs(x: Floats, y: Floats, box: Floats, corners: Floats, most: float) -> tuple[Ints, Ints] | None:
    """Every (pixel, triangle) where one of (2, 3, T) triangles holds the pixel; None if that takes over `most` tests.

    `box` is that of the pixels, of which there are at most BATCH.
    """
    bins = _Bins.of(x, y, box)
    spans = _spans_under(bins, corners, most)
    if spans is None or spans.tests.sum() > most:
        return None
    return _hits(bins, spans, corners)


def _spans_under(bins: _Bins, corners: Floats, most: float) -> _Spans | None:
    """The spans of (2, 3, T) triangles, or None if there are over `most`."""
    left, right = bins.columns.under(corners[0])
    bottom, top = bins.rows.under(corners[1])
    heights = np.maximum(top - bottom, 0) * (right > left)
    if heights.sum() > most:
        return None
    row_cell = items(bottom, heights) * bins.columns.count
    first_pixel = bins.first_pixel[row_cell + left.repeat(heights)]
    count = bins.first_pixel[row_cell + right.repeat(heights)] - first_pixel
    first_span = offsets(heights)
    return _Spans(first_pixel, count, first_span, tests=np.diff(offsets(count)[first_span]))


def _hits(bins: _Bins, spans: _Spans, corners: Floats) -> tuple[Ints, Ints]:
    """Test each triangle against the pixels of its spans."""
    pixels = [np.empty(0, np.int64)]
    triangles = [np.empty(0, np.int64)]
    for batch in batches(spans.tests, TESTS_IN_PASS):
        own = slice(spans.first_span[batch.start], spans.first_span[batch.stop])
        pixel = items(spans.first_pixel[own], spans.count[own])
        dx, dy = corners[..., batch].repeat(spans.tests[batch], axis=2)
        dx -= gather(bins.x, pixel)
        dy -= gather(bins.y, pixel)
        hit = _around_origin(dx, dy)
        pixels.append(gather(bins.number, gather(pixel, hit)))
        triangles.append(gather(owners(spans.tests[batch]), hit) + batch.start)
    return np.concatenate(pixels), np.concatenate(triangles)


def _around_origin(x: Floats, y: Floats) -> Ints:
    """Which of (3, N) triangles hold the origin. Two work their shared edge out alike, so nothing falls between."""
    a, b, c = edge_functions(x, y)
    none_negative = np.minimum(np.minimum(a, b), c) >= 0
    none_positive = np.maximum(np.maximum(a, b), c) <= 0
    return np.flatnonzero(none_negative != none_positive)  # both hold for a triangle without area
