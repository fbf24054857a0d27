"""Level sight: what eyes see among walls in the plane.

The method is a visibility polygon, filled by scanlines:

1. Find the walls that each eye faces (`occluders.py`). If they are many, drop the plainly hidden ones (`sectors.py`).
2. Sweep round each eye for the polygon of the nearest opaque walls (`sweep.py`), and fill it.
3. Take away the shadows of the few walls that reach into that polygon. Those are walls that cross others, and walls
   through which sight enters a solid. The shadow of the second kind spares all that is within `reveal` of its wall.
"""

import numpy as np

from ..arrays import Bools, Floats, batches
from . import occluders, sectors, sweep
from .occluders import Occluders
from .scanlines import near
from .shadows import Canvas
from .texels import Spans
from .walls import Walls

# With more walls than this for each eye, culling them saves more than it costs.
MANY = 1500
# Pairs of a wall and a wedge that are held at once.
PAIRS = 1 << 20
# A row of a shadow takes the memory of about this many of those.
PAIRS_A_ROW = 4


def seen(canvas: Canvas, walls: Walls, rounding: float, reveal: float = 0, as_in_3d: bool = False) -> list[Spans]:
    """For each eye, the texels whose centres it sees.

    Sight goes up to `reveal` into a solid, but never out of it. With `as_in_3d` the walls are taken as sight in 3D
    takes triangles: a centre on one is seen, and `rounding` is allowed for at the edge of the range, not at the wall.
    """
    faced = occluders.facing(canvas, walls, rounding, enter_solids=reveal > 0, as_in_3d=as_in_3d)
    if len(faced) > MANY * len(canvas.eyes):
        faced = faced.take(sectors.may_show(faced))
    polygons = sweep.polygons(faced, canvas.reach, rounding, budget=PAIRS)
    visible = canvas.fill(polygons.corners, polygons.next_corners, polygons.eye_id)

    casting = np.flatnonzero(polygons.shadow_reach)
    distance = polygons.shadow_reach[casting]
    for part in batches(canvas.texels.rows_within(2 * distance), PAIRS // PAIRS_A_ROW):
        visible = visible.without(_shadows(canvas, faced.take(casting[part]), distance[part], reveal))
    return canvas.by_eye(visible)


def _shadows(canvas: Canvas, walls: Occluders, distance: Floats, reveal: float) -> Spans:
    """What walls hide, at least to `distance` from the eye."""
    rows, shadow = canvas.behind(walls.start, walls.end, distance, walls.eye_id)
    if walls.opaque.all():
        return shadow
    revealed = canvas.spans(rows, *near(walls.start, walls.end, reveal, rows))
    return _cut_out(shadow, revealed, rows.spread(~walls.opaque) & (revealed.start < revealed.stop))


def _cut_out(spans: Spans, holes: Spans, has_hole: Bools) -> Spans:
    """Each span less its own hole, which leaves a part before it and a part after it. Either may be empty."""
    before_stop = np.where(has_hole, np.minimum(spans.stop, holes.start), spans.stop)
    after_start = np.maximum(holes.stop, spans.start)[has_hole]
    return Spans(np.concatenate([spans.start, after_start]), np.concatenate([before_stop, spans.stop[has_hole]]))
