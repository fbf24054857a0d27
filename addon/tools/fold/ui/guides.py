"""Where the active step's handles lie on the sheet as it shows, and the values that dragging them gives."""

from dataclasses import dataclass
from math import pi

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.cache import Cache
from ....core.fold import convex
from ....core.fold.flaps import Arc
from ....core.geometry import basis, length, transform, unit
from ....core.pick.projection import View
from ....host import storage
from ....host.caches import Kept
from ....host.sheets.settings import FoldStep, fold_settings
from ....host.sheets.shown import Shown
from ....host.sheets.stored_steps import has_angle
from ....host.views import Pointer
from .drawn_line import ANGLE_STEP, GRAZING, NEAREST

# Seen along the paper, two angles lie under the pointer. A radian from the present one counts as this many pixels.
PIXELS_PER_RADIAN = 2
_guides = Kept(lambda: Cache[tuple[Arc | None, Floats | None]](1))


@dataclass(frozen=True, eq=False)
class Guides:
    to_world: Floats  # from the sheet's frame
    arc: Arc | None  # for a step with an angle, in that frame
    line: Floats | None  # for a drawn line: 4 x 4, from its stored points to that frame

    @staticmethod
    def of(obj: Object, shown: Shown, number: int) -> "Guides":
        to_world = np.array(obj.matrix_world) @ np.linalg.inv(shown.state.frame.stretch)
        return Guides(to_world, *_guides().get((shown, number), lambda: _arc_and_line(obj, shown, number)))

    def on_arc(self, angles: Floats) -> Floats:
        assert self.arc is not None
        return transform(self.to_world, self.arc.at(angles))

    def on_line(self, stored: Floats) -> Floats:
        return transform(self._line_to_world, stored)

    @property
    def _line_to_world(self) -> Floats:
        assert self.line is not None
        return self.to_world @ self.line

    def angle_at(self, view: View, pixel: Floats, present: float, in_steps: bool) -> float:
        """The whole number of degrees whose point of the arc is nearest to a pixel."""
        count = round(pi / ANGLE_STEP) if in_steps else 180
        angles = np.linspace(-pi, pi, 2 * count + 1)
        apart = length(pixels(view, self.on_arc(angles)) - pixel)
        return float(angles[(apart + PIXELS_PER_RADIAN * np.abs(angles - present)).argmin()])

    def end_at(self, pointer: Pointer, step: FoldStep, end: str, in_steps: bool) -> Floats | None:
        """The stored point under the pointer, in the plane of the step's line."""
        other = np.array(step.b if end == "a" else step.a)
        near, toward = pointer.ray()
        origin, ahead = transform(np.linalg.pinv(self._line_to_world), np.array([near, near + toward]))
        direction = unit(ahead - origin)
        normal = unit(np.array(step.normal))
        if abs(direction @ normal) < GRAZING:
            return None
        along = origin + direction * ((other - origin) @ normal) / (direction @ normal) - other
        if in_steps:
            x, y, _ = basis(normal)
            heading = np.round(np.arctan2(along @ y, along @ x) / ANGLE_STEP) * ANGLE_STEP
            along = length(along) * (np.cos(heading) * x + np.sin(heading) * y)
        return other + along


def pixels(view: View, points: Floats) -> Floats:
    x, y, w = view.project(points)[:3]
    return np.stack([x, y], axis=1) / np.maximum(w, NEAREST)[:, None]


def _arc_and_line(obj: Object, shown: Shown, number: int) -> tuple[Arc | None, Floats | None]:
    settings = fold_settings(obj)
    step = settings.steps[number]
    now = shown.state.pose(settings)
    arc = shown.flaps.arc(number, now) if has_angle(step) else None
    if step.kind != "LINE":
        return arc, None
    # The line lies on the paper that stays. Its points are as if the paper at its anchor had never moved.
    sheet = shown.state.sheet
    placed = np.eye(4)
    holders = shown.flaps.hinge(number).stayers.tolist()
    if (anchor := storage.unpack(step.arrays).get("anchor")) is not None:
        holders.append(int(sheet.panel_of_quad[convex.distances(sheet.tiling.quads, anchor).argmin()]))
        placed = shown.flaps.before(number).ideal[holders[-1]]
    return arc, shown.flaps.carried(number, holders[0], now) @ placed if holders else placed
