"""A fold of a carton's crease, which knows the layer that its flap ends in.

A swing stacks a flap on what it meets. A carton's flaps are slid into their places too, so this step is told where:
it turns the flap about a tight round, and shifts it on the way. The shift is listed for several thicknesses.
"""

from dataclasses import dataclass, fields, replace
from math import asin, cos, pi

import numpy as np

from ...arrays import Bools, Floats
from ...geometry import cross, length
from .. import convex, tolerances
from ..move import RADIUS
from ..refusals import PASSES_THROUGH, FoldRefused
from ..sheet import Pose, Sheet
from .edges import EdgesStep, HingedFlap, hinged_flap
from .swing import Swing, about_the_crease, exact

# The edges of a hinge may be this many of the sheet's tolerances out of line. The strip between the panels takes it up.
PLAY = 1000
# Angles that differ by fewer radians are the same.
AS_PLANNED = 1e-4
MISFIT = "This flap does not fit the carton, and sticks out."


@dataclass(frozen=True, eq=False)
class Seating(Swing):
    """A lid bends its `tuck` in a little further on the way, so that the tip slides down inside the wall."""

    uneven = True

    tuck: Swing | None = None  # by one radian
    closed: float = 0.0  # the angle at which the lid is shut
    reach: float = 0.0  # the lid's length over the tuck's

    def advance(self, start: Pose, share: float) -> Pose:
        ajar = self.closed - abs(self.angle * share)
        if self.tuck and share and 0 < ajar < pi / 2:
            further = ajar - asin(min(self.reach * (1 - cos(ajar)), 1))
            start = self.tuck.advance(start, max(min(further, self.closed - ajar), 0))
        return super().advance(start, share)

    def carried(self, planned: Pose, actual: Pose) -> Swing:
        return replace(super().carried(planned, actual), tuck=self.tuck and self.tuck.carried(planned, actual))


@dataclass(frozen=True, eq=False)
class ScoreStep(EdgesStep):
    kind = "SCORE"
    points = (*EdgesStep.points, "tuck")
    lengths = ("thicknesses", "shifts")

    planned: float  # the angle at which the flap is in its place. At a lesser one it has a share of the shift
    thicknesses: Floats  # (K,), rising from 0
    shifts: Floats  # (K, 3): along the spans, to their left, and out of the front
    misfits: bool = False
    tuck: Floats | None = None  # the spans of a tuck on this flap

    @staticmethod
    def on(spans: Floats, angle: float, normal: Floats, thicknesses: Floats, shifts: Floats) -> "ScoreStep":
        return ScoreStep(spans, angle, spans[0, 1], spans[0, 0], normal, angle, thicknesses, shifts)

    def cut(self, sheet: Sheet, thickness: float) -> HingedFlap:
        return hinged_flap(sheet, self.spans, PLAY)

    def move(self, cut: HingedFlap, thickness: float) -> Swing:
        sheet = cut.sheet
        move = _about_a_round(cut, exact(self.angle))
        axes = np.array([move.axis, cross(cut.crease.normal, move.axis), cut.crease.normal])
        share = min(max(self.angle / self.planned, 0), 1) if self.planned and not cut.dihedral else 0
        move = replace(move, shift=np.broadcast_to(share * self._shift(thickness) @ axes, sheet.offset.shape))
        move = self._with_tuck(sheet, Seating(**{own.name: getattr(move, own.name) for own in fields(move)}))

        if thickness and self.angle and _lands_across(sheet, move, thickness):
            return replace(move, warning=PASSES_THROUGH)
        return replace(move, warning=MISFIT * (self.misfits and abs(self.angle - self.planned) < AS_PLANNED))

    def _shift(self, thickness: float) -> Floats:
        """In thicknesses. Past the thickest that is listed it stays in proportion, and so it does for ideal paper."""
        thickest = float(self.thicknesses[-1])
        listed = min(thickness, thickest) or thickest
        return np.array([np.interp(listed, self.thicknesses, self.shifts[:, axis]) for axis in range(3)]) / listed

    def _with_tuck(self, sheet: Sheet, move: Seating) -> Seating:
        try:
            tuck = None if self.tuck is None else hinged_flap(sheet, self.tuck, PLAY)
        except FoldRefused:  # the flat sheet was edited, and the tuck's own step says so
            return move
        if tuck is None or tuck.sheet is not sheet or tuck.dihedral * self.planned <= 0:
            return move
        bend = _about_a_round(tuck, np.sign(tuck.dihedral))
        bend = replace(bend, pivot=np.broadcast_to(sheet.offset[tuck.moving.argmax()], sheet.offset.shape))
        depth = length(cross(sheet.quads[tuck.moving[sheet.panel_of_quad]] - bend.origin, bend.axis)).max()
        reach = float(length(cross(bend.origin - move.origin, move.axis)) / depth)
        return replace(move, tuck=bend, closed=abs(exact(self.planned)), reach=reach)


def _about_a_round(flap: HingedFlap, angle: float) -> Swing:
    move = about_the_crease(flap, angle)
    pivot = flap.sheet.offset[move.base] + RADIUS * np.sign(angle) * flap.crease.normal
    return replace(move, pivot=np.broadcast_to(pivot, flap.sheet.offset.shape))


def _lands_across(sheet: Sheet, move: Swing, thickness: float) -> bool:
    """Whether the flap ends up passing through a panel that stays. It moves as one, so it cannot cross itself."""
    pose = move.advance(sheet.pose, 1)
    quads, panel = sheet.tiling
    places = pose.ideal[panel]
    shifts = places[:, :3, 3] + thickness * pose.offset[panel]
    # With its quads on the last axis, NumPy finds their boxes many times as fast.
    corners = np.ascontiguousarray((quads @ places[:, :3, :3].swapaxes(1, 2) + shifts[:, None]).transpose(1, 2, 0))
    low, high = corners.min(axis=0), corners.max(axis=0)

    def near(own: Bools, others: Bools) -> Floats:
        least, most = low[:, others].min(axis=1, initial=np.inf), high[:, others].max(axis=1, initial=-np.inf)
        return corners[..., own & ((low <= most[:, None]) & (high >= least[:, None])).all(axis=0)].transpose(2, 0, 1)

    moves = move.moving[panel]
    tolerance = max(tolerances.STRAIGHT * sheet.tolerance, tolerances.GRAZES * thickness)
    return convex.pass_through(near(moves, ~moves), near(~moves, moves), tolerance)


def rounded(angle: float) -> Floats:
    """How far the round alone moves a flap, in thicknesses and in the directions of `shifts`."""
    return RADIUS * np.sign(angle) * np.array([0, np.sin(angle), 1 - np.cos(angle)])
