"""Sight in 3D: from an eye, past triangles, to a target above each texel.

A target is hidden if it is in the shadow volume of a triangle (`volumes.py`). Over flat ground all targets are in one
level plane. That cuts each volume in a convex polygon, which is filled by scanlines and taken away. Over uneven ground
each target is tested as a point, against the few volumes in its direction (`bins.py`).
"""

import numpy as np

from ..arrays import Floats, batches
from ..geometry import as_complex
from .bins import hidden_points
from .scanlines import inside, left_of
from .shadows import Canvas
from .texels import Spans
from .volumes import ShadowVolumes

# How many targets, and how many rows of shadows, are held at once.
TARGETS_AT_ONCE = 1 << 21
ROWS_AT_ONCE = 1 << 14


def seen(
    canvas: Canvas, field: Spans, triangles: Floats, heights: Floats | None, target_height: float, rounding: float
) -> Spans:
    """The part of `field` where none of (T, 3, 3) triangles lies between the canvas's one eye and the target.

    A target is `target_height` above the ground, which has (H W,) `heights`, or is flat at 0.
    """
    eye = canvas.eyes[0]
    volumes = ShadowVolumes.cast_by(triangles, eye, rounding)
    if heights is None:
        return _over_flat_ground(canvas, field, volumes, target_height - eye.z)
    texel = field.indices()
    hidden = np.zeros(len(texel), bool)
    for start in range(0, len(texel), TARGETS_AT_ONCE):
        part = slice(start, start + TARGETS_AT_ONCE)
        targets = np.column_stack([canvas.texels.centres(texel[part]), heights[texel[part]] + target_height])
        targets -= eye.place
        hidden[part] = hidden_points(targets, volumes, rounding)
    return Spans.of(texel[~hidden])


def _over_flat_ground(canvas: Canvas, field: Spans, volumes: ShadowVolumes, z: float) -> Spans:
    """`field` less the shadows on the plane of the targets, which is `z` above the eye."""
    half_planes = volumes.half_planes_at(z)
    low, high = _shadow_extents(canvas, volumes.corners, z)
    row_counts = np.clip((high - low) / canvas.texels.step[1], 1, canvas.texels.rows).astype(np.int64)
    for part in batches(row_counts, ROWS_AT_ONCE):
        rows = canvas.rows(low[part], high[part])
        field = field.without(canvas.spans(rows, *inside(half_planes[..., part], rows)))
    return field


def _shadow_extents(canvas: Canvas, corners: Floats, z: float) -> tuple[Floats, Floats]:
    """Bounds on the y of each triangle's shadow on that plane. They only save work, so they may be generous."""
    # Seen from above, a triangle hides no more than its three edges would as walls.
    start = as_complex(corners).T
    end = start[[1, 2, 0]]
    counter_clockwise = left_of(start, end)[2] > 0
    start, end = np.where(counter_clockwise, start, end), np.where(counter_clockwise, end, start)
    low, high = canvas.shadow_extent(start, end, canvas.reach)
    low = low.min(axis=0)
    high = high.max(axis=0)
    # A triangle wholly on the targets' side of the eye throws a shadow that ends, at the shadows of its corners.
    bounded = (corners[..., 2] * z > 0).all(axis=1)
    thrown_y = corners[bounded, :, 1] * z / corners[bounded, :, 2]
    one_row = canvas.texels.step[1]
    low[bounded] = np.maximum(low[bounded], thrown_y.min(axis=1) - one_row)
    high[bounded] = np.minimum(high[bounded], thrown_y.max(axis=1) + one_row)
    return low, high
