"""A fold about edges that are there already, such as a dieline's crease."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, marked
from ...geometry import cross, dot, length, nearest_on_segments, touching_boxes, unit
from .. import tolerances
from ..refusals import FoldRefused, FoldTears
from ..sheet import Sheet
from .base import Step
from .swing import Crease, Flap, Swing, swing

BENT_CREASE = "Fold would tear the sheet: another fold has bent this crease. Unfold that one first."


@dataclass(frozen=True, eq=False)
class HingedFlap(Flap):
    dihedral: float  # how far its hinge is bent already


@dataclass(frozen=True, eq=False)
class EdgesStep(Step[HingedFlap]):
    """Turn the flap that hangs on some edges. A positive angle is a valley, seen from the paper's own front."""

    kind = "EDGES"
    points = ("spans", "a", "b")

    spans: Floats  # (N, 2, 3) edges of the unfolded sheet, with the flap to their left
    angle: float
    # The first edge as a `LineStep` would give it, for scripts to read. The fold does not depend on these.
    a: Floats
    b: Floats
    normal: Floats

    def cut(self, sheet: Sheet, thickness: float) -> HingedFlap:
        return hinged_flap(sheet, self.spans)

    def move(self, cut: HingedFlap, thickness: float) -> Swing:
        return swing(cut, self.angle, thickness)


def leading_edge(along: Floats) -> int:
    """Which of a hinge's (N, 3) edges gives it its axis and its front."""
    return int(length(along).argmax())


def hinged_flap(sheet: Sheet, spans: Floats, play: float = tolerances.HINGE_IN_LINE) -> HingedFlap:
    """The flap to the left of (N, 2, 3) segments of the unfolded sheet, which are in line within `play` tolerances."""
    pattern = sheet.pattern
    joints, _, forward = joints_along(sheet, spans)
    if not len(joints):
        raise FoldRefused("The step's crease is no longer an edge of the sheet.")
    first, second = (corners[joints] for corners in pattern.joints)
    moving_corners, staying_corners = np.where(forward, first, second), np.where(forward, second, first)

    hinge = sheet.edges(moving_corners)
    leading = leading_edge(hinge[:, 1] - hinge[:, 0])
    crease = _crease(sheet, hinge, leading, int(sheet.panel_at(moving_corners)[leading]), play)
    part = pattern.parts(~marked(len(pattern.joints[0]), joints))
    moving = marked(part.max() + 1, part[pattern.mesh.face[moving_corners]])[part]
    if moving[pattern.mesh.face[staying_corners]].any():
        raise FoldTears("Fold would tear the sheet: the flap is joined to it elsewhere too.", hinge)

    divided, parent = sheet.repanelled(pattern, np.arange(len(moving)), moving)
    dihedral = float(sheet.dihedrals(joints[[leading]])[0])
    return HingedFlap(divided, parent, marked(divided.count, divided.panel[moving]), crease, dihedral)


def joints_along(sheet: Sheet, spans: Floats) -> tuple[Ints, Ints, Bools]:
    """The joints that lie on the spans, the span of each, and whether it runs the same way as that."""
    near = tolerances.ON * sheet.tolerance
    pattern = sheet.pattern
    middles = pattern.joint_middles
    low, high = spans.min(axis=1) - near, spans.max(axis=1) + near
    within = np.flatnonzero(((middles >= low.min(axis=0)) & (middles <= high.max(axis=0))).all(axis=1))
    place, span = touching_boxes(middles[within], middles[within], low, high)
    joint = within[place]
    edges = pattern.segments(pattern.joints[0][joint])
    start, end = spans[span, 0], spans[span, 1]
    direction = unit(end - start)
    in_line = (length(cross(edges.swapaxes(0, 1) - start, direction)) <= near).all(axis=0)
    on_span = in_line & (length(nearest_on_segments(middles[joint], start, end) - middles[joint]) <= near)
    forward = dot(edges[:, 1] - edges[:, 0], direction) > 0
    return joint[on_span], span[on_span], forward[on_span]


def _crease(sheet: Sheet, hinge: Floats, leading: int, panel: int, play: float) -> Crease:
    """The line of a hinge's (N, 2, 3) edges, which must still be straight."""
    origin = hinge[leading, 0]
    axis = unit(hinge[leading, 1] - origin)
    if length(cross(hinge - origin, axis)).max() > play * sheet.tolerance:
        raise FoldTears(BENT_CREASE, hinge)
    return Crease(origin, -axis, sheet.normal[panel])
