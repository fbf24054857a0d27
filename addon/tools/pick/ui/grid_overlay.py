"""The grid that a hover was looked up in, and the three stages of that query.

Drawn in place, the triangles of a stack would bury each other. So the viewport has only the cells, and each stage has
an enlarged picture of the pointer's cell, with what is left of the triangles in it.
"""

from collections.abc import Sequence

import numpy as np

from ....core.arrays import Bools, Floats, following, offsets
from ....core.clipping import clip
from ....core.messages import Message
from ....core.pick.screen import Screen
from ....host import overlay

# In pixels at UI scale 1: the narrowest cell that is drawn, the side of a stage's picture, and the room round that.
SMALLEST_CELL = 3
SIDE = 104
GAP = 6
CAPTION = 18
GREY = (0.8, 0.8, 0.8)


def draw(screen: Screen, pixel: Floats, below: float) -> None:
    """`below` is how far under the pointer the stages begin."""
    cells, loads = screen.cells(pixel, SMALLEST_CELL * overlay.ui_scale())
    share = np.sqrt(loads[loads > 0] / loads.max(initial=1)).repeat(2)
    shades = np.column_stack([np.tile(overlay.theme("axis_z")[:3], (len(share), 1)), 0.04 + 0.26 * share])
    overlay.triangles(overlay.quad_triangles(overlay.box_corners(cells[loads > 0])), shades)
    overlay.lines(_frames(cells), (1, 1, 1, 0.08), 1)
    if not (traced := screen.trace(pixel)):
        return
    trace, triangles = traced
    overlay.lines(_frames(trace.cell[None]), (1, 1, 1, 1), 2.5)

    scale = overlay.ui_scale()
    left, top = overlay.card(pixel - (0, below), (3 * SIDE + 4 * GAP) * scale, (SIDE + CAPTION + 2 * GAP) * scale)
    stages = (
        (Message("In the cell: {}", len(trace.in_cell)), trace.in_cell, GREY),
        (Message("In their box: {}", len(trace.in_box)), trace.in_box, overlay.theme("gizmo_primary")[:3]),
        (Message("Hit: {}", len(trace.hits)), trace.hits, overlay.theme("axis_y")[:3]),
    )
    for number, (caption, left_over, colour) in enumerate(stages):
        corner = np.array([left + (GAP + number * (SIDE + GAP)) * scale, top - (GAP + SIDE) * scale])
        overlay.text((corner[0], corner[1] - (CAPTION - 4) * scale), caption, (*colour, 1))
        in_cell = (np.concatenate([triangles.reshape(-1, 2), [pixel]]) - trace.cell[:2]) / (
            trace.cell[2:] - trace.cell[:2]
        )
        _draw_stage(in_cell, np.isin(trace.in_cell, left_over), corner, SIDE * scale, colour, is_filled=number == 2)


def _draw_stage(
    points: Floats, is_left: Bools, corner: Floats, side: float, colour: Sequence[float], is_filled: bool
) -> None:
    """The points are the triangles' corners and last the pointer, all as shares of the cell."""
    corners = points[:-1][is_left.repeat(3)]
    sizes = np.full(len(corners) // 3, 3)
    for axis, edge, sign in ((0, 0, 1), (0, 1, -1), (1, 0, 1), (1, 1, -1)):
        corners, sizes = clip(corners, sizes, sign * (corners[:, axis] - edge))
        sizes = sizes[sizes > 0]
    corners = corner + side * corners
    ahead = corners[following(offsets(sizes))]
    if is_filled and len(sizes):
        first = corners[offsets(sizes)[:-1]].repeat(sizes, axis=0)
        overlay.triangles(np.stack([first, corners, ahead], axis=1), (*colour, 0.4 / len(sizes)))
    overlay.lines(np.stack([corners, ahead], axis=1), (*colour, min(0.9, 3 / max(len(sizes), 1) ** 0.5)), 1)
    overlay.lines(_frames(np.concatenate([corner, corner + side])[None]), (1, 1, 1, 0.8), 1.5)
    dot = np.tile(corner + side * points[-1], 2) + 3 * overlay.ui_scale() * np.array([-1, -1, 1, 1])
    overlay.triangles(overlay.quad_triangles(overlay.box_corners(dot[None])), overlay.theme("axis_x"))


def _frames(boxes: Floats) -> Floats:
    return overlay.outlines(overlay.box_corners(boxes))
