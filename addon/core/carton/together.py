"""Cartons with creases that must move together: gussets, and sealed ends.

Those panels are left out, which leaves a tree that is planned like any carton. Then the steps of walls that gussets tie
to each other become one collapse, and each sealed end gets a collapse after the rest.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, components, marked
from ..bridges import are_bridges
from ..fold.gussets import Gussets, closing_angles, gussets_of
from ..fold.linkage.hinges import Hinges
from ..fold.refusals import FoldRefused
from ..fold.sheet import Sheet
from ..fold.steps import CollapseStep, ScoreStep, fold
from ..fold.steps.edges import joints_along
from ..geometry import cross, dot, length
from ..messages import Message
from .net import PLAY
from .plan import Plan, Planned, plan
from .sealed import SealedEnd, sealed_ends

# A collapse takes as long as this many steps.
DURATION = 1.5


def whole_plan(sheet: Sheet, creases: Bools, senses: Ints, thickness: float) -> Plan | None:
    """As `plan`."""
    pattern = sheet.pattern
    cells = np.sort(pattern.parts(~creases)[np.array(pattern.neighbours)[:, creases]], axis=0)
    has_rings = np.unique(cells[:, cells[0] != cells[1]], axis=1).shape[1] > cells.max(initial=0)
    found = _with_collapses(sheet, creases, senses, thickness) if has_rings else None
    return found or plan(sheet, creases, senses, thickness)


def _with_collapses(sheet: Sheet, creases: Bools, senses: Ints, thickness: float) -> Plan | None:
    hinges = Hinges.of(sheet.creased(creases)[0], 0)
    ends = sealed_ends(hinges)
    is_out = np.any([np.zeros(hinges.sheet.count, bool), *(end.panels for end in ends)], axis=0)
    gussets = gussets_of(hinges, ~is_out[hinges.sides].any(axis=0))
    is_out[gussets.halves] = True
    part = components(len(is_out), *hinges.sides[:, ~is_out[hinges.sides].any(axis=0)])
    is_out |= part != np.bincount(part, hinges.sheet.area * ~is_out).argmax()  # what hangs on a gusset
    if not is_out.any():
        return None
    tree = _planned(sheet, ~is_out[hinges.sheet.panel], creases, senses, thickness)
    if tree is None or tree.stuck.any() or (ends and tree.walls != 4):
        return None

    joining = _Joining(hinges, tree, senses[hinges.joint])
    for steps in joining.ways_with(gussets):
        for end in ends:
            steps = [joining.continued(own, end) for own in steps]
        with suppress(FoldRefused):
            return _sealed(_made(sheet, steps, thickness), joining, replace(tree, steps=steps), ends, thickness)
    return None


def _sealed(made: Sheet, joining: "_Joining", body: Plan, ends: list[SealedEnd], thickness: float) -> Plan:
    """With a step for each end that can be closed."""
    steps, stuck = body.steps, body.stuck.copy()
    for end in sorted(ends, key=lambda end: end.is_pitched):
        try:
            made = _made(made, [sealing := joining.sealing(end)], thickness)
            steps = [*steps, sealing]
        except FoldRefused:
            stuck[joining.hinges.joint[end.turns != 0]] = True
    is_upside_down = sum(end.is_pitched * body.upright[2] @ end.up for end in ends) < 0
    upright = body.upright * np.array([[-1], [1], [-1]]) if is_upside_down else body.upright
    return replace(body, steps=steps, stuck=stuck, upright=upright, hinges=body.hinges[:0])


def _made(sheet: Sheet, steps: list[Planned], thickness: float) -> Sheet:
    for planned in steps:
        sheet = fold(sheet, planned.step, thickness)
    return sheet


def _planned(sheet: Sheet, faces: Bools, creases: Bools, senses: Ints, thickness: float) -> Plan | None:
    """For some of the faces, but with the joints of the whole sheet."""
    pattern = sheet.pattern
    corners = np.flatnonzero(faces[pattern.mesh.face])
    part = pattern.rearranged(corners, pattern.mesh.sizes[faces], np.flatnonzero(faces), pattern.edge_origin[corners])
    of_corner = np.zeros(len(pattern.sample), np.int64)
    of_corner[np.array(pattern.joints)] = np.arange(len(creases))
    joint = of_corner[corners[part.joints[0]]]
    found = plan(replace(sheet, pattern=part, panel=sheet.panel[faces]), creases[joint], senses[joint], thickness)
    if found is None:
        return None
    angles = np.zeros(len(creases))
    angles[joint] = found.angles
    return replace(found, angles=angles, hinges=joint[found.hinges], stuck=marked(len(creases), joint[found.stuck]))


@dataclass(frozen=True, eq=False)
class _Joining:
    hinges: Hinges
    tree: Plan
    senses: Ints  # per hinge

    def ways_with(self, gussets: Gussets) -> Iterator[list[Planned]]:
        """Gussets lie inside if there is room. Else they lie outside, as on a pail, or stand out from the corners."""
        if not len(gussets.hinges):
            yield self.tree.steps
            return
        is_doubled = np.abs(self.tree.angles[self.hinges.joint]) == np.pi
        is_bare = ~marked(self.hinges.sheet.count, self.hinges.sides[:, is_doubled].ravel())
        is_open = marked(self.hinges.count, gussets.hinges[:, 1]) & (self.senses == 0)
        outward = np.where(is_open, int(np.sign(self.tree.angles.sum())), self.senses)
        for senses, walls in ((self.senses, is_bare), (outward, is_bare), (outward, None)):
            yield self._with_gussets(gussets, senses, walls)

    def _with_gussets(self, gussets: Gussets, senses: Ints, is_bare: Bools | None) -> list[Planned]:
        """Steps whose hinges share a ring become a collapse, where the last of them was."""
        hinges, steps = self.hinges, self.tree.steps
        angles = self.tree.angles[hinges.joint]
        angles, is_free = closing_angles(hinges, gussets, angles, senses, is_bare)
        on_ring = ~are_bridges(hinges.sheet.count, hinges.sides.T)
        ring = np.where(on_ring, components(hinges.sheet.count, *hinges.sides[:, on_ring])[hinges.a], -1)
        rings = [int(ring[self._hinge_of(own)]) for own in steps]
        result: list[Planned] = []
        is_parted = False
        for place, (own, number) in enumerate(zip(steps, rings)):
            if number < 0:
                result.append(replace(own, together=own.together and not is_parted))
            elif number not in rings[place + 1 :]:
                is_guess = any(other.is_guess for other, its in zip(steps, rings) if its == number)
                step = self._collapse(ring == number, angles, is_free)
                result.append(Planned(step, Message("Sides and Gussets"), False, DURATION, is_guess))
            is_parted = number >= 0
        return result

    def continued(self, planned: Planned, end: SealedEnd) -> Planned:
        """A step between two walls takes the creases that go on from it into an end."""
        step = planned.step
        if not isinstance(step, ScoreStep):
            return planned
        start, along = step.spans[0, 0], step.spans[0, 1] - step.spans[0, 0]
        lines = self.hinges.ends[end.corners]
        lines = lines[length(cross(lines - start, along)).max(axis=1) < PLAY * self.hinges.size * length(along)]
        lines = np.where(dot(lines[:, 1] - lines[:, 0], along)[:, None, None] > 0, lines, lines[:, ::-1])
        return replace(planned, step=replace(step, spans=np.concatenate([step.spans, lines])))

    def sealing(self, end: SealedEnd) -> Planned:
        angles = end.turns * np.sign(self.tree.angles.sum())
        name = Message("Gable Top") if end.is_pitched else Message("Sealed End")
        return Planned(self._collapse(angles != 0, angles, end.is_free), name, False, DURATION, False)

    def _hinge_of(self, planned: Planned) -> int:
        sheet = self.hinges.sheet
        return int(self.hinges.of_joint[sheet.creases[0].searchsorted(joints_along(sheet, planned.step.spans)[0][0])])

    def _collapse(self, chosen: Bools, angles: Floats, is_free: Bools) -> CollapseStep:
        """Each array has an entry for each hinge."""
        sheet = self.hinges.sheet
        hinge = self.hinges.of_joint[chosen[self.hinges.of_joint]]
        joints = sheet.creases[0][chosen[self.hinges.of_joint]]
        step = CollapseStep.on(sheet, joints, angles[hinge], is_free[hinge], np.ones(len(hinge), bool), 0)
        return replace(step, spot_that_stays=self.tree.root)
