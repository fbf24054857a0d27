"""Sight in the plane: the shadows of walls."""

from math import pi

import numpy as np

from ..arrays import Bools, Floats, batches, ranges
from ..geometry import cross2, length, nearest_on_segments
from .obstacles import Walls
from .shadows import Canvas, Eye, lengthened, near
from .texels import Spans, Texels

# Directions in which the nearest wall is tracked, to pass over the walls behind it.
SECTORS = 512
# With fewer walls than this, drawing them all is quicker than finding the hidden ones.
FEW = 24


def seen(texels: Texels, eye: Eye, walls: Walls, reveal: float, rounding: float) -> Spans:
    """The texels whose centres the eye sees. Sight goes up to `reveal` into a solid, but never out of it."""
    left, bottom, right, top = walls.boxes
    reach = eye.sight_range
    walls = walls.take(
        (left <= eye.x + reach) & (right >= eye.x - reach) & (bottom <= eye.y + reach) & (top >= eye.y - reach)
    )
    # Walls that meet only within rounding must leave no crack.
    a, b = lengthened(walls.ends[:, 0] - (eye.x, eye.y), walls.ends[:, 1] - (eye.x, eye.y), rounding)
    winding = cross2(a, b)
    a, b = np.where(winding[:, None] > 0, a, b), np.where(winding[:, None] > 0, b, a)
    entered = walls.solid & (winding < 0) & (reveal > 0)
    keep = np.abs(winding) > 1e-6 * rounding * length(b - a)  # a wall seen edge-on hides nothing
    if len(a) > FEW:
        unhidden, furthest = _unhidden(a, b, keep & ~entered)
        keep, reach = keep & unhidden, min(reach, furthest + rounding)
    a, b, entered = a[keep], b[keep], entered[keep]

    canvas = Canvas(texels, eye, reach)
    visible = canvas.field
    height = min(texels.rows, int(2 * reach / texels.step[1]) + 2)
    for part in batches(np.full(len(a), height), 1 << 20):
        rows, left, right = canvas.behind(a[part], b[part])
        shadow = canvas.spans(rows.row, left, right)
        if entered[part].any():
            lit = np.flatnonzero(entered[part][rows.shape])
            skin = canvas.spans(rows.row[lit], *near(a[part], b[part], reveal, rows.take(lit)))
            lit, skin = (
                lit[skin.start < skin.stop],
                Spans(skin.start[skin.start < skin.stop], skin.stop[skin.start < skin.stop]),
            )
            start, stop = np.maximum(skin.stop, shadow.start[lit]), shadow.stop[lit]
            shadow.stop[lit] = np.minimum(stop, skin.start)
            shadow = Spans(np.concatenate([shadow.start, start]), np.concatenate([shadow.stop, stop]))
        visible = visible.without(shadow)
    return visible


def _unhidden(a: Floats, b: Floats, opaque: Bools) -> tuple[Bools, float]:
    """Which walls are not certainly behind `opaque` ones, and how far the eye can see at most."""
    start, stop = ((np.arctan2(p[:, 1], p[:, 0]) + pi) * (SECTORS / (2 * pi)) for p in (a, b))
    stop = np.where(stop < start - SECTORS / 4, stop + SECTORS, np.maximum(stop, start))
    first = np.ceil(start + 1e-6).astype(np.int64)
    wall, sector = ranges(first, np.maximum(np.floor(stop - 1e-6).astype(np.int64) - first, 0) * opaque)
    furthest = np.maximum(length(a), length(b))[wall]
    order = np.argsort(-furthest)
    limit = np.full(SECTORS, np.inf)
    limit[sector[order] % SECTORS] = furthest[order]  # the nearest is written last
    first = np.floor(start - 1e-6).astype(np.int64)
    wall, sector = ranges(first, np.floor(stop + 1e-6).astype(np.int64) - first + 1)
    nearest = length(nearest_on_segments(0 * a, a, b))
    return np.bincount(wall[nearest[wall] <= limit[sector % SECTORS]], minlength=len(a)) > 0, float(limit.max())
