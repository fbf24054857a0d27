"""Squash and petal folds.

Both lift the front of a flap about a *hinge*, and open a *spine*: a folded edge that joins that front to the layer
behind it. The spine ends up lying along the hinge. So both layers get a new crease half way between those two lines,
and what lies outside it is folded in. A squash has one spine, and a petal has one at each end of its hinge.
"""

from dataclasses import dataclass, replace
from math import pi

import numpy as np

from ...arrays import Bools, Floats, Ints, marked
from ...geometry import cross, length, unit
from .. import tolerances
from ..refusals import FoldRefused, FoldTears
from ..sheet import Sheet
from ..split import ASIDE, HEIGHT, RIGHT, Split, split
from .collapse import Creased
from .line import layer_at, places_of
from .reverse import flat_goal
from .swing import Crease

# The parts of the paper. Each spine has an outer part of the front and one of the back, which count on from these.
STAYS, INNER, OUTER_FRONT, OUTER_BACK = range(4)
# A petal's hinge is moved by up to this share of the petal's length, and turned by as many radians, to give it a point.
TO_A_POINT = 0.06


@dataclass(frozen=True, eq=False)
class _Spine:
    line: Crease  # with the paper to its right
    front: Bools  # per face: it lies at the spine, in front of where that opens
    back: Bools
    height: float  # of where it opens

    def halfway_to(self, hinge: Crease) -> Crease:
        """The line that is as far from both, with the spine to its right."""
        outward = hinge.right - self.line.right
        origin = hinge.origin + outward * (self.line.right @ (hinge.origin - self.line.origin)) / (outward @ outward)
        return Crease(origin, cross(hinge.normal, unit(outward)), hinge.normal)


def opened_flap(sheet: Sheet, hinge: Crease, at: Floats | None, is_petal: bool) -> Creased:
    beyond = Split(sheet.pattern, np.arange(len(sheet.panel)), places_of(sheet, hinge)).reaches(RIGHT)
    in_stack = sheet.in_plane(hinge.origin, hinge.normal)[sheet.panel]
    top = sheet.panel == layer_at(sheet, np.unique(sheet.panel[beyond & in_stack]), at, hinge)
    top = _joined(sheet, top, hinge, sheet.dihedrals(np.arange(len(sheet.pattern.joints[0]))) != 0)
    spines = _spines(sheet, top, hinge)
    if len(spines) != 1 + is_petal:
        raise _wrong_flap(len(spines), is_petal)
    hinge = _pointed(sheet, top, hinge, spines) if is_petal else hinge

    lines = [hinge, *(spine.line for spine in spines)]
    cut, face, front = _carved(sheet, np.any([spine.front for spine in spines], axis=0), hinge, lines)
    part = np.where(front, INNER, STAYS)
    for number, spine in enumerate(spines):
        lines.append(spine.halfway_to(hinge))
        for outer, taken, of in ((OUTER_FRONT, spine.front, INNER), (OUTER_BACK, spine.back, STAYS)):
            cut, parent, is_outer = _carved(cut, taken[face] & (part == of), lines[-1], [hinge, spine.line])
            face, part = face[parent], part[parent]
            if (part[is_outer] != of).any():
                raise _held(cut, is_outer & (part != of), is_petal)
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


def _spines(sheet: Sheet, top: Bools, hinge: Crease) -> list[_Spine]:
    """The folded edges of the top layer that lead from the hinge, or else run beside it."""
    pattern = sheet.pattern
    a, b = pattern.neighbours
    corners = np.where(top[a], *pattern.joints)
    edges = sheet.edges(corners)
    aside = (edges - hinge.origin) @ hinge.right
    near = tolerances.HINGE_IN_LINE * sheet.tolerance
    is_folded = (np.abs(sheet.dihedrals(np.arange(len(a)))) == pi) & (aside.max(axis=1) > near)
    is_own = is_folded & (top[a] != top[b])
    leads = is_own & (aside.min(axis=1) < near)
    waiting = leads if leads.any() else is_own & (np.ptp(aside, axis=1) < near)
    height = (sheet.offset @ hinge.normal)[sheet.panel]
    found: list[_Spine] = []
    while waiting.any():
        joint = int((waiting * length(edges[:, 1] - edges[:, 0])).argmax())
        facing = sheet.normal[sheet.panel_at(corners)[joint]] @ hinge.normal
        line = Crease(edges[joint, 0], unit(edges[joint, 0] - edges[joint, 1]) * np.sign(facing), hinge.normal)
        in_line = is_folded & _lie_on(sheet, line)
        waiting &= ~in_line
        waiting[joint] = False

        # Layers that are folded within this one open with it, at their middle.
        low, high = sorted((height[a[joint]], height[b[joint]]))
        reach = (edges - line.origin) @ line.along
        is_beside = (reach.max(axis=1) > reach[joint].min() + near) & (reach.min(axis=1) < reach[joint].max() - near)
        is_within = (
            in_line & is_beside & (np.minimum(height[a], height[b]) >= low) & (np.maximum(height[a], height[b]) <= high)
        )
        faces = marked(len(top), np.append(a[is_within], b[is_within]))
        middle = float(np.median(np.unique(height[faces])))
        found.append(_Spine(line, faces & (height > middle), faces & (height <= middle), middle))
    return found


def _pointed(sheet: Sheet, top: Bools, hinge: Crease, spines: list[_Spine]) -> Crease:
    """A hinge that is nearly as far from the petal's tip as both spines are, made exactly so."""
    mesh = sheet.pattern.mesh
    corners = sheet.positions()[mesh.corners[top[mesh.face]]]
    tip = corners[((corners - hinge.origin) @ hinge.right).argmax()]
    one, other = (float((tip - spine.line.origin) @ spine.line.right) for spine in spines)
    if (
        abs(one - other) > tolerances.ON * sheet.tolerance
        or abs((tip - hinge.origin) @ hinge.right - one) > TO_A_POINT * one
    ):
        return hinge
    square = unit(spines[0].line.right + spines[1].line.right)
    right = square if length(square - hinge.right) < TO_A_POINT else hinge.right
    return Crease(tip - one * right, cross(hinge.normal, right), hinge.normal)


def _carved(sheet: Sheet, held: Bools, line: Crease, barriers: list[Crease]) -> tuple[Sheet, Ints, Bools]:
    """Split along a line the paper that goes with some `held` faces to its right.

    Returns the sheet with its panels not yet divided, the face that each new one was part of, and those that go.
    """

    def going(own: Sheet, faces: Bools) -> Bools:
        return _joined(own, faces, line, np.any([_lie_on(own, barrier) for barrier in barriers], axis=0))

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


def _lie_on(sheet: Sheet, line: Crease) -> Bools:
    """Per joint."""
    apart = length(cross(sheet.edges(sheet.pattern.joints[0]) - line.origin, line.along))
    return apart.max(axis=1) < tolerances.ON * sheet.tolerance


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
