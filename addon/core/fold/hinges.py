"""Folds about edges that are there already: a dieline's creases, or those of an earlier step."""

from math import pi

import numpy as np

from ..arrays import Floats, Ints, marked
from ..geometry import cross, dot, length, nearest_on_segments, touching_boxes, unit
from .cut import Cut
from .flap import Crease, Flap, repanelled
from .sheet import Sheet
from .steps import FoldRefused, FoldTears


def dihedrals(sheet: Sheet, joints: Ints) -> Floats:
    """How far the paper is bent at some joints: positive for a valley, seen from the paper's own front."""
    here, there = (sheet.panel[side[joints]] for side in sheet.pattern.neighbours)
    along = unit(np.diff(sheet.edges(sheet.pattern.joints[0][joints]), axis=1)[:, 0])
    angle = np.arctan2(
        dot(cross(sheet.normal[there], sheet.normal[here]), along), dot(sheet.normal[there], sheet.normal[here])
    )
    # Folded flat, only the order of the two layers tells a valley from a mountain.
    in_front = dot(sheet.offset[here] - sheet.offset[there], sheet.normal[there]) >= 0
    return np.where(np.abs(angle) > pi - 1e-5, np.where(in_front, pi, -pi), np.where(np.abs(angle) < 1e-5, 0, angle))


def leading_edge(along: Floats) -> int:
    """Which of a hinge's (N, 3) edges gives it its axis and its front."""
    return int(length(along).argmax())


def hinged_flap(sheet: Sheet, spans: Floats) -> tuple[Flap, float]:
    """The flap that hangs on (N, 2, 3) segments of the unfolded sheet, to their left; and how far it is bent there."""
    pattern = sheet.pattern
    near = 4 * sheet.tolerance
    edges = pattern.segments(pattern.joints[0])
    middles = edges.mean(axis=1)
    along = unit(edges[:, 1] - edges[:, 0])
    joint, span = touching_boxes(middles, middles, spans.min(axis=1) - near, spans.max(axis=1) + near)
    ends = edges[joint].swapaxes(0, 1)
    direction = unit(spans[span, 1] - spans[span, 0])
    on = (length(cross(ends - spans[span, 0], direction)) <= near).all(axis=0)
    on &= length(nearest_on_segments(middles[joint], spans[span, 0], spans[span, 1]) - middles[joint]) <= near
    joint, forward = joint[on], dot(along[joint], direction)[on] > 0
    if not len(joint):
        raise FoldRefused("The step's crease is no longer an edge of the sheet.")
    a, b = pattern.joints[0][joint], pattern.joints[1][joint]
    movers = np.where(forward, a, b)
    stayers = np.where(forward, b, a)

    part = pattern.parts(~marked(len(edges), joint))
    placed = sheet.edges(movers)
    moving = marked(part.max() + 1, part[pattern.mesh.face[movers]])[part]
    longest = leading_edge(placed[:, 1] - placed[:, 0])
    origin = placed[longest, 0]
    axis = unit(placed[longest, 1] - placed[longest, 0])
    if length(cross(placed - origin, axis)).max() > 4 * near:
        raise FoldTears("Fold would tear the sheet: another fold has bent this crease. Unfold that one first.", placed)
    if moving[pattern.mesh.face[stayers]].any():
        raise FoldTears("Fold would tear the sheet: the flap is joined to it elsewhere too.", placed)
    creased, parent = repanelled(sheet, Cut(pattern, np.arange(len(moving)), np.empty((0, 2))), moving)
    crease = Crease(origin, -axis, sheet.normal[sheet.panel[pattern.mesh.face[movers[longest]]]])
    flap = Flap(creased, parent, marked(creased.count, creased.panel[moving]), crease)
    return flap, float(dihedrals(sheet, joint[[longest]])[0])
