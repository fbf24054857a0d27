"""Squash and petal folds.

Both lift the front of a flap about a *hinge*, and open a *spine*: a folded edge that joins that front to the layer
behind it. Both layers get a new crease between those two lines, and what lies outside it is folded in.
 A squash has one spine, and a petal has one at each end of its hinge.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import pi

import numpy as np

from ...arrays import Bools, Floats, Ints, marked
from .. import tolerances
from ..refusals import FoldRefused, FoldTears
from ..sheet import Sheet
from ..split import ASIDE, HEIGHT, RIGHT, Split, split
from .collapse import Creased
from .line import layer_at, places_of
from .reverse import flat_goal
from .spines import Spine, far_point, lie_on, on_a_crease, pointed, spines_of
from .swing import Crease

# The parts of the paper. Each spine has an outer part of the front and one of the back, which count on from these.
STAYS, INNER, OUTER_FRONT, OUTER_BACK = range(4)


def opened_flap(sheet: Sheet, hinge: Crease, at: Floats | None, is_petal: bool) -> Creased:
    drawn, hinge = hinge, on_a_crease(sheet, hinge)
    if at is not None:  # it stays as far to the right
        at = at + hinge.right * ((at - drawn.origin) @ drawn.right - (at - hinge.origin) @ hinge.right)
    beyond = Split(sheet.pattern, np.arange(len(sheet.panel)), places_of(sheet, hinge)).reaches(RIGHT)
    in_stack = sheet.in_plane(hinge.origin, hinge.normal)[sheet.panel]
    top = sheet.panel == layer_at(sheet, np.unique(sheet.panel[beyond & in_stack]), at, hinge)
    top = _joined(sheet, top, hinge, sheet.dihedrals(np.arange(len(sheet.pattern.joints[0]))) != 0)
    spines = spines_of(sheet, top, hinge)
    if len(spines) != 1 + is_petal:
        raise _wrong_flap(len(spines), is_petal)
    exact = pointed(sheet, top, hinge, spines) if is_petal else None
    if exact is None:
        try:
            return _opened(sheet, hinge, spines, [(spine.halfway_to(hinge),) * 2 for spine in spines])
        except FoldTears:
            if not is_petal:
                raise
    hinge = exact or hinge
    tip = far_point(sheet, top, hinge.right)
    return _opened(sheet, hinge, spines, [spine.creases_to(tip, hinge) for spine in spines])


def _opened(sheet: Sheet, hinge: Crease, spines: list[Spine], creases: Sequence[Sequence[Crease]]) -> Creased:
    """Each spine has a crease of the front, and one of the back."""
    lines = [hinge, *(spine.line for spine in spines)]
    cut, face, front = _carved(sheet, np.any([spine.front for spine in spines], axis=0), hinge, lines)
    part = np.where(front, INNER, STAYS)
    for number, spine in enumerate(spines):
        layers = (OUTER_FRONT, spine.front, INNER), (OUTER_BACK, spine.back, STAYS)
        for (outer, taken, of), crease in zip(layers, creases[number]):
            cut, parent, is_outer = _carved(cut, taken[face] & (part == of), crease, [hinge, spine.line])
            face, part = face[parent], part[parent]
            if (part[is_outer] != of).any():
                raise _held(cut, is_outer & (part != of), len(spines) > 1)
            part[is_outer] = outer + 2 * number

    divided, parent = sheet.divided(cut.pattern, cut.panel, cut.panel * (2 * len(spines) + 2) + part)
    part_of_panel = np.zeros(divided.count, np.int64)
    part_of_panel[divided.panel] = np.where(part < OUTER_FRONT, part, OUTER_FRONT + part % 2)
    if STAYS not in part_of_panel:
        raise FoldRefused("The whole sheet lies on the moving side of the line. Draw it across the sheet.")
    height = divided.offset @ hinge.normal
    landing = np.array([0, height.max() + 1, height.max() + 2, spines[0].height])
    levels = np.where(part_of_panel == STAYS, height, landing[part_of_panel])
    angles = _angles(divided, part_of_panel, hinge.normal)
    return flat_goal(divided, parent, part_of_panel != STAYS, angles, np.outer(levels, hinge.normal))


def _angles(sheet: Sheet, part: Ints, up: Floats) -> Floats:
    """The inner part turns forward. Against their own layers, the outer front turns back and the outer back forward."""
    joints, a, b = sheet.creases
    angles = sheet.dihedrals(joints)
    outer = np.where(part[a] > part[b], a, b)
    way = np.where(part[outer] == OUTER_FRONT, -1, 1) * (part[a] != part[b])
    is_spine = (part[a] != part[b]) & (np.minimum(part[a], part[b]) == OUTER_FRONT)
    return np.where(is_spine, 0, angles + pi * way * np.sign(sheet.normal[outer] @ up))


def _carved(sheet: Sheet, held: Bools, line: Crease, barriers: list[Crease]) -> tuple[Sheet, Ints, Bools]:
    """Split along a line the paper that goes with some `held` faces to its right.

    Returns the sheet with its panels not yet divided, the face that each new one was part of, and those that go.
    """

    def going(own: Sheet, faces: Bools) -> Bools:
        return _joined(own, faces, line, np.any([lie_on(own, barrier) for barrier in barriers], axis=0))

    in_stack = sheet.in_plane(line.origin, line.normal)[sheet.panel]
    faces = split(sheet.pattern, places_of(sheet, line), going(sheet, held) & in_stack)
    cut = replace(sheet, pattern=faces.pattern, panel=sheet.panel[faces.parent])
    return cut, faces.parent, going(cut, held[faces.parent])


def _joined(sheet: Sheet, faces: Bools, line: Crease, is_barred: Bools) -> Bools:
    """All that hangs on some faces to the right of a line, or off its plane, other than by the barred joints."""
    pattern = sheet.pattern
    places = places_of(sheet, line)
    is_off = (places[:, ASIDE] > 0) | (np.abs(places[:, HEIGHT]) > tolerances.HINGE_IN_PLANE * sheet.tolerance)
    reaches = Split(pattern, np.arange(len(faces)), places).reaches(RIGHT)
    start, end = (pattern.mesh.corners[side] for side in pattern.joints)
    part = pattern.parts((is_off[start] | is_off[end]) & ~is_barred)
    return marked(part.max() + 1, part[faces & reaches])[part]


def _wrong_flap(spines: int, is_petal: bool) -> FoldRefused:
    if is_petal:
        return FoldRefused(
            "A petal fold needs a top layer with a folded edge at each end of the line. Draw it from one to the other."
        )
    if spines:
        return FoldRefused("This flap is closed at both ends of the line, so it cannot be squashed. Choose Petal.")
    return FoldRefused("A squash fold needs a flap with a folded edge. Draw the line that the flap hinges on.")


def _held(sheet: Sheet, faces: Bools, is_petal: bool) -> FoldRefused:
    border = sheet.pattern.border(faces.astype(np.int64))
    where = sheet.edges(border[faces[sheet.pattern.mesh.face[border]]])
    if is_petal:
        return FoldTears("The petal's two sides would overlap. Draw the line nearer to its tip.", where)
    return FoldTears("Fold would tear the sheet: the flap's front and back are joined at more than one edge.", where)
