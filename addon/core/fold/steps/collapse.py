"""Creases that are there already, turned to their angles all at once."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...arrays import Bools, Floats, Ints, marked
from ...geometry import length, nearest_on_segments
from ...jobs import Job, finish
from .. import convex, tolerances
from ..collapsing import Collapse, Goal, collapse
from ..linkage.closing import AJAR
from ..refusals import PASSES_THROUGH, FoldRefused, FoldTears
from ..sheet import Sheet
from .base import Cut, Step
from .edges import joints_along

NO_FLAP = "The selected edges do not set a flap apart. In Edit Mode, select each crease from end to end."


@dataclass(frozen=True, eq=False)
class Creased(Cut):
    goal: Goal


@dataclass(frozen=True, eq=False, kw_only=True)
class Ordered:
    """What a step that solves a layer order keeps of it."""

    order: int = 1  # the number of the one that the user has chosen
    layering: Ints | None = None  # as an `Outcome` has it
    layering_order: int = 0  # the number that it has

    def collapsing(self, cut: Creased) -> Job[Collapse]:
        known = (
            self.layering.astype(np.int64) if self.layering is not None and self.layering_order == self.order else None
        )
        return collapse(cut.sheet, cut.parent, cut.goal, self.order, known)

    def collapsed(self, cut: Creased, thickness: float) -> Collapse:
        """With a warning, if panels in different planes end up crossing."""
        move = finish(self.collapsing(cut))
        landed = cut.sheet.moved(move.outcome.end)
        if move.warning or landed.in_plane(landed.centre[0], landed.normal[0]).all():
            return move
        quads = landed.quads + thickness * landed.offset[landed.panel_of_quad, None]
        margin = max(tolerances.GRAZES * thickness, tolerances.ON * landed.tolerance, 2 * move.tolerance)
        return replace(move, warning=PASSES_THROUGH * convex.pass_through(quads, quads, margin))

    def solved(self, cut: Creased) -> Job[Self]:
        """The step with its layer order, so that making it needs no search."""
        outcome = (yield from self.collapsing(cut)).outcome
        return replace(
            self, order=outcome.order, layering=outcome.layering.astype(np.uint16), layering_order=outcome.order
        )


@dataclass(frozen=True, eq=False)
class CollapseStep(Step[Creased], Ordered):
    """A positive angle is a valley, seen from the paper's own front. Other creases keep the angles that they have."""

    kind = "COLLAPSE"
    points = ("spans", "spot_that_stays")

    spans: Floats  # (N, 2, 3) edges of the unfolded sheet
    angles: Floats
    is_free: Bools  # its angle is only a first guess, and it takes the one that closes
    has_sense: Bools  # else it may fold either way
    spot_that_stays: Floats  # on the unfolded sheet

    @staticmethod
    def on(sheet: Sheet, joints: Ints, angles: Floats, is_free: Bools, has_sense: Bools, face: int) -> "CollapseStep":
        """For some of a sheet's joints, with an entry for each. The `face` stays."""
        pattern = sheet.pattern
        label = np.where(np.arange(len(sheet.panel)) == face, 0, -1)
        quads = convex.tile(pattern, label, sheet.rest_normal[sheet.panel[[face]]], sheet.tolerance).quads
        spot = (
            quads[0].mean(axis=0)
            if len(quads)
            else pattern.mesh.vertices[pattern.mesh.corners[pattern.mesh.starts[face]]]
        )
        return CollapseStep(pattern.segments(pattern.joints[0][joints]), angles, is_free, has_sense, spot)

    def with_free(self, sheet: Sheet, joints: Ints) -> "CollapseStep":
        """With more joints, which bend either way, as little as they must."""
        return replace(
            self,
            spans=np.concatenate([self.spans, sheet.pattern.segments(sheet.pattern.joints[0][joints])]),
            angles=np.append(self.angles, np.full(len(joints), AJAR)),
            is_free=np.append(self.is_free, np.ones(len(joints), bool)),
            has_sense=np.append(self.has_sense, np.zeros(len(joints), bool)),
        )

    def cut(self, sheet: Sheet, thickness: float) -> Creased:
        pattern = sheet.pattern
        joints, span = self._joints(sheet)
        divided, parent = sheet.creased(marked(len(pattern.joints[0]), joints))
        creases = divided.creases[0]
        if len(loose := np.setdiff1d(joints, creases)):
            raise FoldTears(NO_FLAP, sheet.edges(pattern.joints[0][loose]))

        own = creases.searchsorted(joints)
        angles = divided.dihedrals(creases)
        is_free, has_sense = np.zeros(len(creases), bool), np.ones(len(creases), bool)
        angles[own], is_free[own], has_sense[own] = self.angles[span], self.is_free[span], self.has_sense[span]
        staying = int(divided.panel_of_quad[convex.distances(divided.tiling.quads, self.spot_that_stays).argmin()])
        return Creased(divided, parent, np.arange(divided.count) != staying, Goal(angles, is_free, has_sense, staying))

    def move(self, cut: Creased, thickness: float) -> Collapse:
        return self.collapsed(cut, thickness)

    def _joints(self, sheet: Sheet) -> tuple[Ints, Ints]:
        """The joints along the spans, and the span of each. One that is as short as the tolerance is near several."""
        joints, span, _ = joints_along(sheet, self.spans)
        if not (is_found := marked(len(self.spans), span)).all():
            raise FoldRefused("The step's crease is no longer an edge of the sheet.", self.spans[~is_found])
        edges = sheet.pattern.segments(sheet.pattern.joints[0][joints])
        apart = length(nearest_on_segments(edges, self.spans[span, :1], self.spans[span, 1:]) - edges).max(axis=1)
        nearest_first = np.argsort(apart, kind="stable")
        joints, first = np.unique(joints[nearest_first], return_index=True)
        return joints, span[nearest_first[first]]
