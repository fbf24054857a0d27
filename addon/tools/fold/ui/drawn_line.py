"""A line being drawn on a sheet: where the pointer is on the paper, what it snaps to, and the fold that it means."""

from dataclasses import dataclass
from math import pi
from typing import Any

import numpy as np

from ....core.arrays import Bools, Floats
from ....core.errors import FlatworkError
from ....core.fold import convex, steps, tolerances
from ....core.fold.refusals import FoldRefused, FoldTears
from ....core.fold.sheet import Sheet
from ....core.geometry import basis, cross, dot, length, nearest_on_segments, transform, unit
from ....host import overlay
from ....host.sheets.state import State
from ....host.views import Pointer
from ..jobs.folding import line_step

SNAP_PIXELS = 10
ANGLE_STEP = pi / 12
# A ray whose cosine with a panel's normal is less than this runs along the panel, and points at no spot of it.
GRAZING = 1e-4
# A ray is taken to meet a plane at no flatter an angle than this, so that it meets it somewhere.
LEAST_SLOPE = 1e-6
# Distances along a ray are alike within this many of the sheet's tolerances. The layer order then decides.
SAME_DEPTH = 10
# How far onto the flap its point is, as a share of the crease's length.
ONTO_FLAP = 1 / 100
# What is behind the eye is projected as if it were this near, and so far off the screen.
NEAREST = 1e-9


@dataclass(frozen=True, eq=False)
class Preview:
    """In the world: the flap where it would land, or why it cannot and where."""

    flap: Floats  # (N, 4, 3)
    edges: Floats  # (N, 2, 3)
    problem: str = ""


class DrawnLine:
    """Works in the sheet's frame and on ideal paper, so that a snapped point is exact whatever the thickness."""

    def __init__(self, state: State, selection: Bools | None) -> None:
        self.state = state
        self.selection = selection
        sheet = state.sheet
        border = sheet.pattern.border(sheet.panel)
        self._edges = sheet.edges(border)
        self._edge_panel = sheet.panel[sheet.pattern.mesh.face[border]]
        self.panel = 0  # the one that is drawn on
        self.normal = sheet.normal[0]
        self.start: Floats | None = None
        self.end = sheet.centre[0]
        self.snapped = False

    def move(self, pointer: Pointer, snap: bool, step_angle: bool) -> None:
        """Follow the pointer. Until the line starts, that also chooses the panel and its side."""
        sheet, frame = self.state.sheet, self.state.frame
        near, toward = pointer.ray()
        origin, ahead = frame.points(np.array([near, near + toward]))
        direction = unit(ahead - origin)
        if self.start is None:
            self.panel = self._panel_under(origin, direction)
            self.normal = sheet.normal[self.panel] * (-1 if sheet.normal[self.panel] @ direction > 0 else 1)
        if abs(direction @ self.normal) < GRAZING:
            return
        origin = origin - self._lift
        self.end = origin + direction * ((sheet.centre[self.panel] - origin) @ self.normal) / (direction @ self.normal)
        self.snapped = False
        if step_angle and self.start is not None:
            x, y, _ = basis(self.normal)
            along = self.end - self.start
            heading = np.round(np.arctan2(along @ y, along @ x) / ANGLE_STEP) * ANGLE_STEP
            self.end = self.start + length(along) * (np.cos(heading) * x + np.sin(heading) * y)
        elif snap:
            self._snap(pointer)

    def arguments(self) -> dict[str, Any]:
        """The line's a, b and normal, in the world."""
        frame = self.state.frame
        a, b = transform(frame.to_world, np.array([self.end if self.start is None else self.start, self.end]))
        return {"a": a, "b": b, "normal": frame.world_normal(self.normal)}

    def point_on_flap(self, a: Floats, b: Floats) -> Floats:
        """A world point just to the right of the middle of a crease a->b."""
        return (a + b) / 2 + np.cross(b - a, self.state.frame.world_normal(self.normal)) * ONTO_FLAP

    def measured(self, a: Floats, b: Floats, distance: float, gesture: str) -> tuple[Floats, Floats]:
        """A world line at an exact distance: the length of a drag, or how deep the flap of a crease is."""
        if gesture == "DRAG":
            return a, a + unit(b - a) * distance
        sheet, frame = self.state.sheet, self.state.frame
        right = unit(cross(b - a, frame.world_normal(self.normal)))
        corners = self._edges[sheet.in_plane(sheet.centre[self.panel], self.normal)[self._edge_panel], 0]
        shift = right * (((transform(frame.to_world, corners) - a) @ right).max() - distance)
        return a + shift, b + shift

    def shown(self, points: Floats) -> Floats:
        """Points of ideal paper, in the world, on the layer that is drawn on."""
        return transform(self.state.frame.to_world, points + self._lift)

    def side_to_free(self, layers: str) -> Bools | None:
        """On a solid such as a cube, a fold of everything can only mean the faces of the side that it is drawn on."""
        is_solid = np.ptp(self.state.flat.rest_normal, axis=0).max() > tolerances.PARALLEL_FACES
        return self.state.sheet.panel == self.panel if is_solid and layers in ("ALL", "SELECTED") else None

    def preview(self, **arguments: Any) -> Preview:
        state = self.state
        try:
            try:
                after = steps.fold(state.sheet, line_step(state, self.selection, **arguments), state.thickness)
            except FoldTears:
                if (side := self.side_to_free(arguments["layers"])) is None:
                    raise
                arguments["layers"] = "SELECTED"
                after = steps.fold(state.sheet, line_step(state, side, **arguments), state.thickness)
        except FlatworkError as error:
            where = error.where if isinstance(error, FoldRefused) else np.empty((0, 2, 3))
            return Preview(np.empty((0, 4, 3)), self.shown(where), error.message)
        moving = after.last_move.moving
        return Preview(self.shown(after.quads[moving[after.panel_of_quad]]), self.shown(after.outlines(moving)))

    @property
    def _lift(self) -> Floats:
        return self.state.sheet.offset[self.panel] * self.state.thickness

    def _panel_under(self, origin: Floats, direction: Floats) -> int:
        """The first panel that a ray meets. Of those that it misses, the one that it passes nearest."""
        sheet: Sheet = self.state.sheet
        panel = sheet.panel_of_quad
        normal = sheet.normal[panel]
        facing = normal @ direction
        reach = dot(sheet.quads[:, 0] - origin, normal) / np.where(np.abs(facing) < LEAST_SLOPE, LEAST_SLOPE, facing)
        hits = origin + reach[:, None] * direction
        miss = np.round(convex.distances(sheet.quads, hits[:, None]) / (SAME_DEPTH * sheet.tolerance))
        order = np.lexsort((sheet.offset[panel] @ direction, np.round(reach / (SAME_DEPTH * sheet.tolerance)), miss))
        return int(panel[order[0]])

    def _snap(self, pointer: Pointer) -> None:
        """To a corner or the middle of an edge or crease, else to the nearest point of one."""
        sheet = self.state.sheet
        stack = sheet.in_plane(sheet.centre[self.panel], self.normal)
        a, b = self._edges[stack[self._edge_panel]].swapaxes(0, 1)
        for targets in (np.concatenate([a, (a + b) / 2]), nearest_on_segments(self.end, a, b)):
            x, y, w = pointer.view.project(self.shown(targets))[:3]
            pixels = np.stack([x, y], axis=1) / np.maximum(w, NEAREST)[:, None]
            apart = length(pixels - pointer.pixel)
            if len(apart) and apart.min() < SNAP_PIXELS * overlay.ui_scale():
                self.end = targets[apart.argmin()]
                self.snapped = True
                return
