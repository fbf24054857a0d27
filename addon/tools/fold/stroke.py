"""A line being drawn on a sheet: where the pointer is on the paper, what it snaps to, and the fold that it means."""

from dataclasses import dataclass
from math import pi
from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.errors import FlatworkError
from ...core.fold import outline, turn
from ...core.fold.sheet import Sheet
from ...core.fold.steps import FoldRefused, FoldTears
from ...core.geometry import basis, cross, dot, length, nearest_on_segments, transform, unit
from ...host import overlay
from ...host.views import Pointer
from .folding import plan
from .state import State

SNAP_PIXELS = 10
ANGLE_STEP = pi / 12


@dataclass(frozen=True, eq=False)
class Preview:
    """In the world: the flap where it would land, or why it cannot and where."""

    flap: Floats  # (N, 4, 3)
    edges: Floats  # (N, 2, 3)
    problem: str = ""


class Stroke:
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
        """Follow the pointer. Until the stroke starts, that also chooses the panel and its side."""
        sheet, frame = self.state.sheet, self.state.frame
        near, toward = pointer.ray()
        origin, ahead = frame.points(np.array([near, near + toward]))
        direction = unit(ahead - origin)
        if self.start is None:
            self.panel = self._panel_under(origin, direction)
            self.normal = sheet.normal[self.panel] * (-1 if sheet.normal[self.panel] @ direction > 0 else 1)
        if abs(direction @ self.normal) < 1e-4:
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
        """The stroke's a, b and normal, in the world."""
        frame = self.state.frame
        a, b = transform(frame.to_world, np.array([self.end if self.start is None else self.start, self.end]))
        return {"a": a, "b": b, "normal": frame.world_normal(self.normal)}

    def point_on_flap(self, a: Floats, b: Floats) -> Floats:
        """A world point just to the right of the middle of a crease a->b."""
        return (a + b) / 2 + np.cross(b - a, self.state.frame.world_normal(self.normal)) / 100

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
        is_solid = np.ptp(self.state.flat.rest_normal, axis=0).max() > 1e-6
        return self.state.sheet.panel == self.panel if is_solid and layers in ("ALL", "SELECTED") else None

    def preview(self, **arguments: Any) -> Preview:
        state = self.state
        try:
            try:
                after = turn.fold(state.sheet, plan(state, self.selection, **arguments), state.thickness)
            except FoldTears:
                if (side := self.side_to_free(arguments["layers"])) is None:
                    raise
                arguments["layers"] = "SELECTED"
                after = turn.fold(state.sheet, plan(state, side, **arguments), state.thickness)
        except FlatworkError as error:
            where = error.where if isinstance(error, FoldRefused) else np.empty((0, 2, 3))
            return Preview(np.empty((0, 4, 3)), self.shown(where), str(error))
        last = after.turns[-1]
        assert last is not None
        border = after.pattern.border(after.panel)
        edges = after.edges(border[last.moves[after.panel[after.pattern.mesh.face[border]]]])
        return Preview(self.shown(after.quads[last.moves[after.rest_quads[1]]]), self.shown(edges))

    @property
    def _lift(self) -> Floats:
        return self.state.sheet.offset[self.panel] * self.state.thickness

    def _panel_under(self, origin: Floats, direction: Floats) -> int:
        """The first panel that a ray meets. Of those that it misses, the one that it passes nearest."""
        sheet: Sheet = self.state.sheet
        panel = sheet.rest_quads[1]
        normal = sheet.normal[panel]
        facing = normal @ direction
        reach = dot(sheet.quads[:, 0] - origin, normal) / np.where(np.abs(facing) < 1e-6, 1e-6, facing)
        hits = origin + reach[:, None] * direction
        miss = np.round(outline.distances(sheet.quads, hits[:, None]) / (10 * sheet.tolerance))
        order = np.lexsort((sheet.offset[panel] @ direction, np.round(reach / (10 * sheet.tolerance)), miss))
        return int(panel[order[0]])

    def _snap(self, pointer: Pointer) -> None:
        """To a corner or the middle of an edge or crease, else to the nearest point of one."""
        sheet = self.state.sheet
        stack = sheet.in_plane(sheet.centre[self.panel], self.normal)
        a, b = self._edges[stack[self._edge_panel]].swapaxes(0, 1)
        for targets in (np.concatenate([a, (a + b) / 2]), nearest_on_segments(self.end, a, b)):
            x, y, w = pointer.view.project(self.shown(targets))[:3]
            pixels = np.stack([x, y], axis=1) / np.maximum(w, 1e-9)[:, None]
            apart = length(pixels - pointer.pixel)
            if len(apart) and apart.min() < SNAP_PIXELS * overlay.ui_scale():
                self.end = targets[apart.argmin()]
                self.snapped = True
                return
