"""The step of the drawing tool: a line, and the method by which the paper is folded at it."""

from dataclasses import dataclass, replace
from math import pi
from typing import Literal

import numpy as np

from ...arrays import Floats
from ...geometry import length
from .. import convex, tolerances
from ..move import Move
from ..refusals import FoldRefused, NoOrder
from ..sheet import Sheet
from .base import Cut
from .bend import Faceted, faceted, rolled
from .collapse import Creased, Ordered
from .line import LineStep, crease_on
from .reverse import reversed_flap
from .squash import opened_flap
from .swing import Flap, exact, swing

Method = Literal["SIMPLE", "INSIDE_REVERSE", "OUTSIDE_REVERSE", "SQUASH", "PETAL"]

# A flap is looked for this many of the sheet's tolerances to the right of the line, at so many spots along it.
BESIDE = 30
SPOTS = 64


@dataclass(frozen=True, eq=False)
class DrawnStep(LineStep, Ordered):
    """A simple fold goes by its `angle` and `layers`, and with a radius is a bend. Others fold the flap `at` flat."""

    lengths = ("radius",)

    method: Method = "SIMPLE"
    radius: float = 0.0

    def cut(self, sheet: Sheet, thickness: float) -> Cut:
        if self.method == "SIMPLE":
            flap = self.flap(sheet, thickness)
            return faceted(flap, exact(self.angle), self.radius, thickness) if self.radius and self.angle else flap
        if self.method in ("INSIDE_REVERSE", "OUTSIDE_REVERSE"):
            return reversed_flap(replace(self, layers="FLAP").flap(sheet, thickness), self.method == "INSIDE_REVERSE")
        step = self.following_anchor(sheet)
        return opened_flap(sheet, crease_on(sheet, step, thickness), step.at, self.method == "PETAL")

    def move(self, cut: Cut, thickness: float) -> Move:
        if isinstance(cut, Faceted):
            return rolled(cut, thickness)
        if isinstance(cut, Flap):
            return swing(cut, max(-pi, min(self.angle, pi)), thickness)
        assert isinstance(cut, Creased)
        try:
            return self.collapsed(cut, thickness)
        except NoOrder as error:
            raise FoldRefused(
                "Other layers are in the way of this fold, or hold its flap. Draw the line elsewhere.", error.where
            ) from None

    def flap_point(self, sheet: Sheet, thickness: float) -> Floats:
        """A point of the paper just to the right of the line, as near to the line's middle as there is one."""
        crease = crease_on(sheet, self, thickness)
        quads = sheet.quads[sheet.in_plane(crease.origin, crease.normal)[sheet.panel_of_quad]]
        reach = (quads - crease.origin) @ crease.along
        middle = float(length(self.b - self.a)) / 2
        spots = np.append(np.linspace(0, 2 * middle, SPOTS + 1), np.linspace(reach.min(), reach.max(), SPOTS))
        for spot in spots[np.argsort(np.abs(spots - middle), kind="stable")].tolist():
            point = crease.origin + spot * crease.along + BESIDE * sheet.tolerance * crease.right
            if convex.distances(quads, point).min() < tolerances.ON * sheet.tolerance:
                return point
        raise FoldRefused("Nothing lies on the moving side of the line. Draw it across the sheet, or the other way.")
