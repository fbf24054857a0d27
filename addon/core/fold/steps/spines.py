"""The lines of a squash or a petal fold: its hinge, the spines that it opens, and the creases that it adds.

At the point where a spine meets the hinge, the front and the back each get a crease. Their two angles to the hinge must
add up to the spine's own. Mostly each takes half. But a petal's front creases may run to its tip, as in a frog base.
"""

from dataclasses import dataclass
from math import pi

import numpy as np

from ...arrays import Bools, Floats, marked
from ...geometry import cross, length, unit
from .. import tolerances
from ..sheet import Sheet
from .swing import Crease

# A hinge that misses a crease by less than this share of that crease's length, at both ends, is meant to be it.
ON_A_CREASE = 0.01
# A petal's hinge is moved by up to this share of the petal's length, and turned by as many radians, to give it a point.
TO_A_POINT = 0.06
HALVINGS = 40


@dataclass(frozen=True, eq=False)
class Spine:
    line: Crease  # with the paper to its right
    front: Bools  # per face: it lies at the spine, in front of where that opens
    back: Bools
    height: float  # of where it opens

    def halfway_to(self, hinge: Crease) -> Crease:
        """The line that is as far from both, with the spine to its right."""
        outward = hinge.right - self.line.right
        origin = hinge.origin + outward * (self.line.right @ (hinge.origin - self.line.origin)) / (outward @ outward)
        return Crease(origin, cross(hinge.normal, unit(outward)), hinge.normal)

    def creases_to(self, tip: Floats, hinge: Crease) -> tuple[Crease, Crease]:
        """The front's crease if it runs to a point, and the back's that goes with it. The spine is to their right."""
        middle, apex = self.halfway_to(hinge), self.meets(hinge)
        front = unit(tip - apex) * np.sign((tip - apex) @ middle.along)
        back = 2 * (front @ middle.along) * middle.along - front
        return Crease(apex, front, hinge.normal), Crease(apex, back, hinge.normal)

    def meets(self, hinge: Crease) -> Floats:
        line = self.line
        return line.origin + line.along * ((hinge.origin - line.origin) @ hinge.right) / (line.along @ hinge.right)


def on_a_crease(sheet: Sheet, hinge: Crease) -> Crease:
    """The crease that a hinge was drawn along, if there is one. Else the hinge as it is."""
    edges = sheet.edges(sheet.pattern.joints[0][sheet.creases[0]])
    along = edges[:, 1] - edges[:, 0]
    misses = length(cross(edges - hinge.origin, hinge.along)).max(axis=1) / np.maximum(length(along), sheet.tolerance)
    if not len(edges) or misses.min() > ON_A_CREASE:
        return hinge
    way = unit(along[misses.argmin()])
    return Crease(edges[misses.argmin(), 0], way * np.sign(way @ hinge.along), hinge.normal)


def spines_of(sheet: Sheet, top: Bools, hinge: Crease) -> list[Spine]:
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
    found: list[Spine] = []
    while waiting.any():
        joint = int((waiting * length(edges[:, 1] - edges[:, 0])).argmax())
        facing = sheet.normal[sheet.panel_at(corners)[joint]] @ hinge.normal
        line = Crease(edges[joint, 0], unit(edges[joint, 0] - edges[joint, 1]) * np.sign(facing), hinge.normal)
        in_line = is_folded & lie_on(sheet, line)
        waiting &= ~in_line
        waiting[joint] = False
        found.append(_with_layers(sheet, line, joint, in_line, (edges - line.origin) @ line.along))
    return found


def _with_layers(sheet: Sheet, line: Crease, joint: int, in_line: Bools, reach: Floats) -> Spine:
    """Joints `in_line` that are folded within one open with it, at their middle. Each has its ends at some `reach`."""
    near = tolerances.HINGE_IN_LINE * sheet.tolerance
    height = (sheet.offset @ line.normal)[sheet.panel]
    sides = np.array(sheet.pattern.neighbours)
    low, high = np.sort(height[sides], axis=0)
    is_beside = (reach.max(axis=1) > reach[joint].min() + near) & (reach.min(axis=1) < reach[joint].max() - near)
    is_within = in_line & is_beside & (low >= low[joint]) & (high <= high[joint])
    faces = marked(len(height), np.append(sides[:, is_within], sides[:, joint]))
    middle = float(np.median(np.unique(height[faces])))
    return Spine(line, faces & (height > middle), faces & (height <= middle), middle)


def far_point(sheet: Sheet, faces: Bools, way: Floats) -> Floats:
    """The corner of some faces' panels that is furthest in a direction, or the middle of their furthest edge."""
    corners = sheet.quads[np.isin(sheet.panel_of_quad, sheet.panel[faces])].reshape(-1, 3)
    corners = corners[corners @ way > (corners @ way).max() - tolerances.HINGE_IN_LINE * sheet.tolerance]
    return (corners.min(axis=0) + corners.max(axis=0)) / 2


def pointed(sheet: Sheet, top: Bools, hinge: Crease, spines: list[Spine]) -> Crease | None:
    """The hinge near a petal's own at which its creases run to the tips of both its front and its back, if any."""
    between = spines[0].line.right - spines[1].line.right
    right = unit(cross(between, hinge.normal))
    right *= np.sign(right @ hinge.right)
    right = right if length(right - hinge.right) < TO_A_POINT else hinge.right
    tip = far_point(sheet, top, right)
    depth = float((tip - hinge.origin) @ hinge.right)

    def hinge_at(distance: float) -> Crease:
        return Crease(tip - distance * right, cross(hinge.normal, right), hinge.normal)

    def miss(spine: Spine, end: Floats, distance: float) -> float:
        back = spine.creases_to(tip, hinge_at(distance))[1]
        return float((end - back.origin) @ back.right)

    ends = [far_point(sheet, spine.back, right) for spine in spines]
    near, far = depth * (1 - TO_A_POINT), depth * (1 + TO_A_POINT)
    for _ in range(HALVINGS):
        middle = (near + far) / 2
        near, far = (middle, far) if miss(spines[0], ends[0], middle) < 0 else (near, middle)
    is_exact = all(abs(miss(*own, near)) < tolerances.ON * sheet.tolerance for own in zip(spines, ends))
    return hinge_at(near) if is_exact else None


def lie_on(sheet: Sheet, line: Crease) -> Bools:
    """Per joint."""
    apart = length(cross(sheet.edges(sheet.pattern.joints[0]) - line.origin, line.along))
    return apart.max(axis=1) < tolerances.ON * sheet.tolerance
