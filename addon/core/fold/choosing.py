"""The steps that fold chosen creases: one straight run at a time if that will do, and else all at once.

A crease may have an angle of its own, only a sense, or neither. In a collapse, one without an angle is shut if the
whole pattern then folds flat. Else it takes the angle that closes, unless it is that of a wall between gussets. Where
even that leaves the paper torn, the lines that a file has as flat may bend too.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import pi

import numpy as np

from ..arrays import Bools, Floats, Ints, marked, members
from ..bridges import are_bridges
from ..geometry import length
from ..jobs import Job, finish, within
from . import runs
from .gussets import closing_angles, gussets_of
from .linkage.closing import FLAT
from .linkage.flatness import folds_flat
from .linkage.hinges import Hinges
from .refusals import FoldRefused, FoldTears, NotClosing
from .sheet import Sheet
from .steps import CollapseStep, EdgesStep, fold

# Two creases may be one straight fold if they are fewer radians out of line.
STRAIGHT = 0.05


@dataclass(frozen=True, eq=False)
class Choice:
    """Each array has an entry for each joint."""

    chosen: Bools
    angles: Floats  # its own, or 0
    senses: Ints  # 1 for a valley, -1 for a mountain, and else 0
    unassigned: Bools  # a file has it as a crease, of no known sense
    facets: Bools  # a file has it as flat
    angle: float | None  # that the user asks of all, in place of their own
    staying_face: int | None
    usual_sense: int = 1  # of a run that has none


def steps_for(sheet: Sheet, choice: Choice, thickness: float) -> Job[list[EdgesStep] | list[CollapseStep]]:
    """They can all be made. The collapse, if it is one, has its layer order."""
    asked = choice.angle is not None
    usual = pi / 2 * np.where(choice.senses == 0, choice.usual_sense, choice.senses)
    angles = (
        np.where(choice.angles != 0, choice.angles, usual)
        if choice.angle is None
        else np.full(len(usual), choice.angle)
    )
    insists = ((choice.angles != 0) | (choice.senses != 0)) & (not asked)
    if asked or not (_has_open_senses(sheet, choice) or _has_knot(sheet, choice)):
        try:
            search = runs.steps_along(sheet, choice.chosen, angles, insists, choice.staying_face, thickness)
            return (yield from within(search, 0, 0.1))
        except FoldRefused as error:
            if not isinstance(error, runs.Together) and not insists[choice.chosen].any():
                raise
    step = yield from within(_solved(sheet, choice, thickness), 0.1, 1)
    is_senseless = asked and not choice.senses[choice.chosen].all() and is_flat_pattern(sheet, choice)
    if is_senseless and fold(sheet, step, thickness).last_move.warning:
        with suppress(FoldRefused):
            other = finish(_solved(sheet, finish(_with_senses(sheet, choice, thickness)), thickness))
            return [step if fold(sheet, other, thickness).last_move.warning else other]
    return [step]


def _solved(sheet: Sheet, choice: Choice, thickness: float) -> Job[CollapseStep]:
    *first_tries, last = _collapses(sheet, choice)
    for step in first_tries:
        with suppress(NotClosing, FoldTears):
            return (yield from step.solved(step.cut(sheet, thickness)))
    return (yield from last.solved(last.cut(sheet, thickness)))


def _with_senses(sheet: Sheet, choice: Choice, thickness: float) -> Job[Choice]:
    """Senses with which it would fold flat serve for any lesser angle too."""
    step = _collapse(sheet, replace(choice, angle=pi))
    shut = fold(sheet, (yield from step.solved(step.cut(sheet, thickness))), thickness)
    return replace(choice, senses=np.sign(shut.dihedrals(np.arange(len(choice.chosen)))).astype(np.int64))


def _collapses(sheet: Sheet, choice: Choice) -> Iterator[CollapseStep]:
    """In the order in which they are tried. An edge that was added to a pattern looks like an unassigned crease."""
    is_known = choice.chosen & ((choice.angles != 0) | (choice.senses != 0))
    has_angles = choice.angle is None and choice.angles[choice.chosen].any()
    if has_angles and (is_known != choice.chosen).any() and _flat_creases(sheet, choice) is None:
        yield _collapse(sheet, replace(choice, chosen=is_known, unassigned=is_known & False))
        if (np.abs(choice.angles[is_known]) > pi - FLAT).all():
            return
    yield (step := _collapse(sheet, choice))
    if step.is_free.any() and not np.array_equal((plain := _collapse(sheet, choice, False)).is_free, step.is_free):
        yield plain
    if len(spare := _parting(sheet, choice.chosen, (choice.facets | choice.unassigned) & ~choice.chosen)):
        yield step.with_free(sheet, spare)


def _parting(sheet: Sheet, chosen: Bools, more: Bools) -> Ints:
    """Those of some more joints that would lie between two panels."""
    creases = sheet.creased(chosen | more)[0].creases[0]
    return creases[more[creases]]


def is_flat_pattern(sheet: Sheet, choice: Choice) -> bool:
    """Whether creases meet inside the paper, and can all be shut."""
    found = _flat_creases(sheet, choice)
    if found is None:
        return False
    hinges, is_chosen = _hinges(sheet, found)
    return bool((hinges.is_inner[hinges.nodes[is_chosen]]).any())


def _has_knot(sheet: Sheet, choice: Choice) -> bool:
    """Whether creases with angles meet at a vertex of flat paper, and no straight fold through it can come first."""
    if not choice.angles[choice.chosen].all() or sheet.moves or len(sheet.creases[0]):
        return False
    hinges, _ = _hinges(sheet, choice.chosen)
    nodes, own = hinges.nodes.ravel(), choice.angles[hinges.joint].repeat(2)
    leaving = (hinges.axes[:, None] * np.array([[-1], [1]])).reshape(-1, 3)
    counts = np.bincount(nodes, minlength=len(hinges.is_inner))
    one, other = members(nodes, nodes)
    goes_on = (length(leaving[one] + leaving[other]) < STRAIGHT) & (np.abs(own[one] - own[other]) < runs.SAME_ANGLE)
    return bool((hinges.is_inner & (counts > 2) & ~marked(len(counts), nodes[one[goes_on]])).any())


def _has_open_senses(sheet: Sheet, choice: Choice) -> bool:
    """Whether it is a flat pattern of which only some creases say so."""
    has_angle = choice.angles[choice.chosen] != 0
    return bool(has_angle.any() and (not has_angle.all() or choice.unassigned.any()) and is_flat_pattern(sheet, choice))


def _flat_creases(sheet: Sheet, choice: Choice) -> Bools | None:
    """The joints to shut for a flat pattern: those that are chosen, with the unassigned ones if it needs them."""
    own = np.abs(choice.angles[choice.chosen])
    if ((own != 0) & (own < pi - FLAT)).any():
        return None
    for joints in (choice.chosen, choice.chosen | choice.unassigned)[: 1 + bool(choice.unassigned.any())]:
        hinges, is_chosen = _hinges(sheet, joints)
        bent = np.abs(hinges.sheet.dihedrals(hinges.joint)) * ~is_chosen
        is_whole = joints[hinges.sheet.creases[0]].sum() == joints.sum()
        if is_whole and np.isin(bent, (0, pi)).all() and folds_flat(hinges, is_chosen | (bent == pi)):
            return joints
    return None


def _hinges(sheet: Sheet, joints: Bools) -> tuple[Hinges, Bools]:
    """Those of a sheet with some more creases, and which of them are those."""
    hinges = Hinges.of(sheet.creased(joints)[0], 0)
    return hinges, joints[hinges.joint]


def _collapse(sheet: Sheet, choice: Choice, with_gussets: bool = True) -> CollapseStep:
    senses = np.where(choice.angles != 0, np.sign(choice.angles), choice.senses).astype(np.int64)
    flat = _flat_creases(sheet, choice) if choice.angle is None or abs(choice.angle) > pi - FLAT else None
    if flat is not None:
        chosen, angles, is_free = flat, np.where(senses < 0, -pi, pi), np.zeros(len(senses), bool)
    else:
        chosen = choice.chosen
        angles, is_free = _in_space(sheet, choice, senses, with_gussets)
    joints = np.flatnonzero(chosen)
    has_sense = (senses != 0) | (flat is None and ~is_free)
    face = _middle_face(sheet) if choice.staying_face is None else choice.staying_face
    return CollapseStep.on(sheet, joints, angles[joints], is_free[joints], has_sense[joints], face)


def _in_space(sheet: Sheet, choice: Choice, senses: Ints, with_gussets: bool) -> tuple[Floats, Bools]:
    """Per joint: the angle, and whether that is only a first guess."""
    asked = pi / 2 if choice.angle is None else choice.angle
    has_angle = (choice.angles != 0) & (choice.angle is None)
    angles = np.where(has_angle, choice.angles, np.where(senses == 0, asked, senses * abs(asked)))
    hinges, is_chosen = _hinges(sheet, choice.chosen)
    if not is_chosen.any() or (has_angle[choice.chosen].all() and np.abs(angles[choice.chosen]).min() > pi - FLAT):
        return angles, ~has_angle
    of_hinge = np.where(is_chosen, angles[hinges.joint], hinges.sheet.dihedrals(hinges.joint))
    is_free = is_chosen & ~has_angle[hinges.joint]
    gussets = gussets_of(hinges, is_free & with_gussets)
    is_free &= _on_other_rings(hinges, gussets.hinges)
    if len(gussets.hinges):
        is_bare = np.ones(hinges.sheet.count, bool)
        of_hinge, in_gusset = closing_angles(hinges, gussets, of_hinge, senses[hinges.joint], is_bare)
        is_free |= in_gusset
    free = np.zeros(len(angles), bool)
    creases = hinges.sheet.creases[0]
    angles[creases], free[creases] = of_hinge[hinges.of_joint], is_free[hinges.of_joint]
    return angles, free


def _on_other_rings(hinges: Hinges, left_out: Ints) -> Bools:
    kept = np.flatnonzero(~marked(hinges.count, left_out.ravel()))
    return marked(hinges.count, kept[~are_bridges(hinges.sheet.count, hinges.sides.T[kept])])


def _middle_face(sheet: Sheet) -> int:
    """A large one near the middle, round which the rest has least far to go."""
    mesh = sheet.pattern.mesh
    middles = np.add.reduceat(mesh.vertices[mesh.corners], mesh.starts[:-1]) / mesh.sizes[:, None]
    areas = length(mesh.areas)
    return int((np.sqrt(areas) - length(middles - areas @ middles / areas.sum())).argmax())
