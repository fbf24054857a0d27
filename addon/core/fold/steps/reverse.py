"""Inside and outside reverse folds.

The tip of a flap ends where a simple fold would put it. But the flap is opened at its *spine*, the folded edge that the
line crosses, and its front and its back layers go opposite ways. So beyond the line the spine is turned inside out.
"""

from math import pi

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...geometry import cross, length, unit
from .. import tolerances
from ..collapsing import Goal
from ..refusals import FoldRefused
from ..sheet import Sheet
from .collapse import Creased
from .swing import Crease, Flap

# A line whose cosine with the spine is less than this is square to it, and makes either kind.
SQUARE = 0.02


def reversed_flap(flap: Flap, is_inside: bool) -> Creased:
    sheet, up = flap.sheet, flap.crease.normal
    height = sheet.offset @ up
    pocket = _pocket(flap, height, is_inside)
    is_front = height > pocket
    joints, a, b = sheet.creases
    angles = sheet.dihedrals(joints)
    angles[flap.moving[a] & flap.moving[b] & (is_front[a] != is_front[b])] *= -1
    tip = np.where(flap.moving[a], a, b)
    way = np.where(is_front[tip] == is_inside, -1, 1) * (flap.moving[a] != flap.moving[b])
    angles += pi * way * np.sign(sheet.normal[tip] @ up)

    outermost = np.where(is_front, height[flap.moving].max() + 0.5, height[flap.moving].min() - 0.5)
    levels = np.where(flap.moving, pocket if is_inside else outermost, height)
    return flat_goal(sheet, flap.parent, flap.moving, angles, np.outer(levels, up))


def flat_goal(sheet: Sheet, parent: Ints, moving: Bools, angles: Floats, levels: Floats) -> Creased:
    """For a fold by hand, which knows the angle of every crease. The largest panel that does not move is held."""
    if (is_past := np.abs(angles) > 1.5 * pi).any():
        where = sheet.edges(sheet.pattern.joints[0][sheet.creases[0][is_past]])
        raise FoldRefused("The moving layers would pass through ones that stay. Draw the line elsewhere.", where)
    staying = int((sheet.area * ~moving).argmax())
    is_free = np.zeros(len(angles), bool)
    return Creased(sheet, parent, moving, Goal(angles, is_free, ~is_free, staying, levels))


def _pocket(flap: Flap, height: Floats, is_inside: bool) -> float:
    """The height at which the flap opens: of those at which only one folded edge holds it, the nearest its middle."""
    sheet = flap.sheet
    joints, a, b = sheet.creases
    layers = np.unique(height[sheet.panel_at(flap.hinge[0])].round(3))
    pockets = (layers[1:] + layers[:-1]) / 2
    for pocket in pockets[np.argsort(np.abs(np.arange(len(pockets)) - (len(pockets) - 1) / 2), kind="stable")].tolist():
        holds = flap.moving[a] & flap.moving[b] & ((height[a] > pocket) != (height[b] > pocket))
        lean = _lean(sheet, sheet.pattern.joints[0][joints[holds]], flap.crease)
        if lean is None:
            continue
        if is_inside and lean < -SQUARE:
            raise FoldRefused(
                "This line turns the tip out over the folded edge. Choose Outside Reverse, or slant it the other way."
            )
        if not is_inside and lean > SQUARE:
            raise FoldRefused(
                "This line turns the tip in between the layers. Choose Inside Reverse, or slant it the other way."
            )
        return pocket
    raise FoldRefused("A reverse fold needs a flap with a folded edge. Draw the line across that edge.")


def _lean(sheet: Sheet, corners: Ints, crease: Crease) -> float | None:
    """Above 0 if the tip of a spine would land on the side that its paper is on. None for edges that are no spine."""
    if not len(corners):
        return None
    edges = sheet.edges(corners)
    longest = int(length(edges[:, 1] - edges[:, 0]).argmax())
    along = unit(edges[longest, 1] - edges[longest, 0])
    near = tolerances.HINGE_IN_LINE * sheet.tolerance
    if (
        length(cross(edges - edges[longest, 0], along)).max() > near
        or ((edges - crease.origin) @ crease.right).min() > near
    ):
        return None
    inward = cross(sheet.normal[sheet.panel_at(corners)[longest]], along)
    return -float(inward @ crease.right)
