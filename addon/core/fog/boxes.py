"""The quick first test of what can matter to an eye: by bounding boxes in the plane."""

import numpy as np

from ..arrays import Floats, Ints


def boxes_around(boxes: Floats, x: float, y: float, radius: float) -> Ints:
    """Those of (4, N) boxes that meet the square of `radius` to each side of a point."""
    left, bottom, right, top = boxes
    return np.flatnonzero((left <= x + radius) & (right >= x - radius) & (bottom <= y + radius) & (top >= y - radius))


def boxes_within(boxes: Floats, x: float, y: float, radius: float) -> Ints:
    """Those of (4, N) boxes that meet the circle of `radius` about a point."""
    near = boxes_around(boxes, x, y, radius)
    left, bottom, right, top = boxes[:, near]
    return near[np.hypot(np.clip(x, left, right) - x, np.clip(y, bottom, top) - y) <= radius]
