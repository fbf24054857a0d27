"""Picking in a viewport, and drawing what is found."""

from math import dist

import bpy
import numpy as np
from bpy.types import Space

from ....core.arrays import Floats, Ints
from ....core.grid import Trace
from ....core.messages import Message
from ....core.pick.projection import View
from ....host import changes, overlay
from ....host.caches import Kept
from ....host.views import Pointer
from ..data.settings import pick_settings
from ..jobs.picker import Picker
from ..jobs.selection import choose
from ..jobs.stack import Layer, stack_at
from ..jobs.visibility import has_faces_drawn, pickable

# In pixels at UI scale 1: the narrowest cell that is drawn, and how near two clicks are on the same spot.
SMALLEST_CELL = 3
SAME_SPOT = 6


def refresh(picker: Picker, view: View, viewport: Space | None = None) -> None:
    """Read what a click may hit: in Edit Mode only what is being edited."""
    allowed = pickable(viewport)
    editing = bpy.context.mode == "EDIT_MESH"
    picker.read(lambda obj: allowed(obj) and (obj.mode == "EDIT" or not editing), has_faces_drawn)
    picker.look(view, _fixed_shape())


def _fixed_shape() -> tuple[int, int] | None:
    """Showing the grid changes nothing about it, unless its size is fixed."""
    settings = pick_settings()
    return (settings.grid_size, settings.grid_size) if settings.show_grid and settings.fixed_grid else None


class Hover:
    """Follows the pointer. The scene is read again only after a change, and never while drawing."""

    def __init__(self) -> None:
        self.picker = Picker()
        self.pointer: Pointer | None = None
        self.front: Layer | None = None
        self.chosen: Layer | None = None
        self._state: object = None
        self._revision = -1
        self._clicked_at = (np.inf, np.inf)
        self._cells: tuple[Floats, Ints] | None = None
        self._trace: tuple[Trace, Floats] | None = None

    def move(self, pointer: Pointer | None) -> None:
        self.pointer = pointer
        self.front = None
        if pointer is None:
            return
        if self._state != self._state_at(pointer):
            refresh(self.picker, pointer.view, pointer.area.spaces.active)
            self._state = self._state_at(pointer)
            self.chosen = self.chosen if self._revision == changes.revision() else None
            self._revision = changes.revision()
        self.front = next(iter(self.stack(1)), None)
        self._cells = None
        if pick_settings().show_grid and (screen := self.picker.screen):
            self._cells = screen.cells(np.array(pointer.pixel), SMALLEST_CELL * overlay.ui_scale())
            self._trace = screen.trace(np.array(pointer.pixel))

    def click(self, pointer: Pointer, extend: bool) -> Layer | None:
        """Select what is there, or what is behind the last choice."""
        self.move(pointer)
        same_spot = dist(pointer.pixel, self._clicked_at) <= SAME_SPOT * overlay.ui_scale()
        chosen = choose(self.stack(), extend, self.chosen is not None and not extend, same_spot)
        self._clicked_at = pointer.pixel
        self.move(pointer)  # selecting counts as a change to the scene
        self.chosen = chosen
        return chosen

    def stack(self, most: int | None = None) -> list[Layer]:
        return (
            stack_at(self.picker, self.pointer.pixel, pick_settings().alpha, pick_settings().backfaces, most)
            if self.pointer
            else []
        )

    def draw_world(self) -> None:
        if self._revision != changes.revision():
            return
        for layer, colour, alpha in ((self.front, "object_selected", 0.2), (self.chosen, "object_active", 0.45)):
            if layer:
                overlay.triangles(layer.triangles, overlay.theme(colour, alpha))
                overlay.lines(layer.border, overlay.theme(colour), 2)

    def draw_pixels(self) -> None:
        pointer = self.pointer
        screen = self.picker.screen
        if not pointer or not screen or pointer.region != bpy.context.region or not screen.view.same_as(pointer.view):
            return
        if self._revision != changes.revision():
            return
        rows = [self.front.title, *self.front.details] if self.front else []
        if pick_settings().show_grid and self._cells:
            rows += self._draw_grid(*self._cells)
        if rows:
            overlay.label(pointer.pixel, rows)

    def _state_at(self, pointer: Pointer) -> object:
        bpy.context.evaluated_depsgraph_get()
        view = pointer.view
        return changes.revision(), pointer.region.as_pointer(), view.matrix.tobytes(), view.size, _fixed_shape()

    def _draw_grid(self, cells: Floats, loads: Ints) -> list[str]:
        share = np.sqrt(loads[loads > 0] / loads.max(initial=1)).repeat(2)
        shades = np.column_stack([np.tile(overlay.theme("axis_z")[:3], (len(share), 1)), 0.05 + 0.3 * share])
        overlay.triangles(overlay.quad_triangles(overlay.box_corners(cells[loads > 0])), shades)
        overlay.lines(overlay.outlines(overlay.box_corners(cells)), (1, 1, 1, 0.1), 1)
        if not self._trace:
            return []
        trace, boxes = self._trace
        boxed = np.isin(trace.in_cell, trace.in_box)
        for part, colour in ((~boxed, (1, 1, 1, 0.3)), (boxed, overlay.theme("axis_y"))):
            overlay.lines(overlay.outlines(overlay.box_corners(boxes.T[part])), colour, 1.2)
        overlay.lines(overlay.outlines(overlay.box_corners(trace.cell[None])), (1, 1, 1, 1), 2.5)
        return [
            Message("Triangles in the cell: {}", len(trace.in_cell)),
            Message("In their box: {}", len(trace.in_box)),
            Message("Hit: {}", len(trace.hits)),
        ]


shared = Kept(Hover)


def has_pointer() -> bool:
    """Whether the panel's button has begun picking."""
    return changes.is_running("FLATWORK_OT_pick")
