"""Picking in a viewport, and drawing what is found."""

from functools import cache
from typing import Any

import bpy
import numpy as np

from ...core.pick.projection import View
from ...host import changes, overlay
from ...host.views import Pointer
from .picker import Picker, pickable
from .stack import Layer, choose, stack_at

# Unless its size is fixed, the grid that is shown has about this many triangles a cell, and this many columns at most.
TRIANGLES_IN_CELL, MOST_COLUMNS = 4, 96


# Holds one item while the panel's button has the pointer.
running: list[object] = []


def settings() -> Any:
    return bpy.context.window_manager.flatwork_pick  # pyright: ignore[reportAttributeAccessIssue]


def refresh(picker: Picker, view: View, viewport: Any = None) -> None:
    """Read what a click may hit: in Edit Mode only what is being edited."""
    allowed, editing = pickable(viewport), bpy.context.mode == "EDIT_MESH"
    picker.read(lambda obj: allowed(obj) and (obj.mode == "EDIT" or not editing))
    picker.look(view, _grid_shape(picker, view))


def _grid_shape(picker: Picker, view: View) -> tuple[int, int] | None:
    if not settings().show_grid:
        return None
    if settings().fixed_grid:
        return settings().grid_size, settings().grid_size
    triangles, aspect = sum(len(piece.shape.triangles) for piece in picker.pieces), view.size[0] / view.size[1]
    columns = int(np.clip(2 ** np.ceil(np.log2(triangles / TRIANGLES_IN_CELL * aspect + 1) / 2), 8, MOST_COLUMNS))
    return columns, max(4, round(columns / aspect))


class Hover:
    """Follows the pointer. The scene is read again only after a change, and never while drawing."""

    def __init__(self) -> None:
        self.picker = Picker()
        self.pointer: Pointer | None = None
        self.front: Layer | None = None
        self.chosen: Layer | None = None
        self._state: object = None
        self._revision = -1
        self._loads: Any = None
        self._trace: Any = None

    def move(self, pointer: Pointer | None) -> None:
        self.pointer, self.front = pointer, None
        if pointer is None:
            return
        if self._state != self._state_at(pointer):
            refresh(self.picker, pointer.view, pointer.area.spaces.active)
            self._state, self._loads = self._state_at(pointer), None
            self.chosen = self.chosen if self._revision == changes.revision() else None
            self._revision = changes.revision()
        self.front = next(iter(self.stack(1)), None)
        screen = self.picker.screen
        if screen and screen.shape:
            self._loads = screen.loads() if self._loads is None else self._loads
            self._trace = screen.trace(np.array(pointer.pixel))

    def click(self, pointer: Pointer, extend: bool) -> Layer | None:
        """Select what is there, or what is behind the last choice."""
        self.move(pointer)
        chosen = choose(self.stack(), extend, step=self.chosen is not None and not extend)
        self.move(pointer)  # selecting counts as a change to the scene
        self.chosen = chosen
        return chosen

    def stack(self, most: int | None = None) -> list[Layer]:
        return (
            stack_at(self.picker, self.pointer.pixel, settings().alpha, settings().backfaces, most)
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
        pointer, screen = self.pointer, self.picker.screen
        if not pointer or not screen or pointer.region != bpy.context.region or not screen.view.same_as(pointer.view):
            return
        if self._revision != changes.revision():
            return
        rows = [self.front.title, *self.front.details] if self.front else []
        if screen.shape and self._loads is not None:
            rows += self._draw_grid(screen.view)
        if rows:
            overlay.label(pointer.pixel, rows)

    def _state_at(self, pointer: Pointer) -> object:
        bpy.context.evaluated_depsgraph_get()
        view, grid = pointer.view, (settings().show_grid, settings().fixed_grid, settings().grid_size)
        return changes.revision(), pointer.region.as_pointer(), view.matrix.tobytes(), view.size, grid

    def _draw_grid(self, view: View) -> list[str]:
        rows, columns = self._loads.shape
        size = np.array(view.size) / (columns, rows)
        full = np.argwhere(self._loads)[:, ::-1] * size
        share = np.sqrt(self._loads[self._loads > 0] / max(self._loads.max(), 1)).repeat(2)
        shades = np.column_stack([np.tile(overlay.theme("axis_z")[:3], (len(share), 1)), 0.05 + 0.3 * share])
        overlay.triangles(overlay.quad_triangles(overlay.box_corners(np.hstack([full, full + size]))), shades)
        upright = [[(x, 0), (x, view.size[1])] for x in np.arange(columns) * size[0]]
        level = [[(0, y), (view.size[0], y)] for y in np.arange(rows) * size[1]]
        overlay.lines(np.array(upright + level), (1, 1, 1, 0.15), 1)
        if not self._trace:
            return []
        trace, boxes = self._trace
        boxed = np.isin(trace.in_cell, trace.in_box)
        for part, colour in ((~boxed, (1, 1, 1, 0.3)), (boxed, overlay.theme("axis_y"))):
            overlay.lines(overlay.outlines(overlay.box_corners(boxes.T[part])), colour, 1.2)
        overlay.lines(overlay.outlines(overlay.box_corners(trace.cell[None])), (1, 1, 1, 1), 2.5)
        return [
            f"Triangles in the cell: {len(trace.in_cell)}",
            f"In their box: {len(trace.in_box)}",
            f"Hit: {len(trace.hits)}",
        ]


@cache
def shared() -> Hover:
    return Hover()
