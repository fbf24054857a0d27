"""Folding the other flaps onto a body, and scoring how well they fit it.

From the body outward, each flap takes the turn that lays it along a face without sticking out of the carton. It goes
round a corner if its hinge is at one, and else stays flat. A body is as good as the length of the drawing's lines that
come to lie on its edges.
"""

from dataclasses import dataclass
from enum import Enum, auto
from math import pi

import numpy as np

from ..arrays import Bools, Floats
from ..geometry import cross, length
from .bodies import Body, placed
from .net import Hinge, Net

NO_FACE = -1
# A hinge can turn a flap onto a face if the sine between them is below this. So many of the nearest faces are tried.
IN_FACE = 0.06
MOST_FACES = 4
# A hinge that is this many times the body's slack beyond a face has nothing to do with it.
FAR_OUT = 2
# A turn within this many radians of none, or of a half turn, is that.
SAME_TURN = 1e-3
# A flap spans an opening if it reaches this share of the way across, and so is as deep as a wall, or fills its bounds.
SPANS = 0.85
# Two flaps meet in the middle of an opening if they miss that by less than this share of it.
MEETS = 0.1
# Tabs are less than this share of their flap's width, and of its depth.
TAB_WIDTH, TAB_DEPTH = 0.7, 0.3
# In the score a flap counts for this much if it lies as it does for want of a better way, and again if it only doubles
# a wall. Else an octagon would be no better than a square that is wrapped twice.
WEAK = 0.7


class Role(Enum):
    """Of a flap in a gable top, which lies on no face of the body. See `gables`."""

    ROOF = auto()
    FIN = auto()
    GABLE = auto()
    LOCK = auto()


@dataclass(frozen=True, eq=False)
class Laid:
    """Where a panel comes to lie."""

    hinge: Hinge | None  # the root has none
    turn: float
    place: Floats  # 4 x 4
    face: int
    is_guess: bool = False
    overhang: float = 0.0  # how far it sticks out of the body, past the slack
    role: Role | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    body: Body
    laid: dict[int, Laid]  # by panel, each after its base
    score: float


@dataclass(frozen=True, eq=False)
class _Choice:
    """One way for a flap to lie."""

    turn: float
    face: int
    inset: float  # from that face
    ahead: float  # the room that is left beyond its far edge
    overhang: float
    is_corner: bool  # it turns away from its base's face, into the carton


def fit(net: Net, body: Body) -> Fit | None:
    """None if the body turns a crease against the sense that the drawing gives it."""
    laid = {body.root: Laid(None, 0, np.eye(4), int(body.normals[:, 2].argmax()))}
    has_lid = not body.is_tube and _has_lid(net, body)
    for hinge in net.from_root(body.root):
        if hinge.flap not in body.turns:
            laid[hinge.flap] = _lay(net, body, hinge, laid[hinge.base], has_lid)
        elif hinge.sense < 0:
            return None
        else:
            place = body.places[hinge.flap]
            laid[hinge.flap] = Laid(hinge, body.turns[hinge.flap], place, int((body.normals @ place[:3, 2]).argmax()))
    return Fit(body, laid, body.weight * _score(net, body, laid))


def _lay(net: Net, body: Body, hinge: Hinge, base: Laid, has_lid: bool) -> Laid:
    choices = _choices(net, body, hinge, base)
    choices = [own for own in choices if own.turn * hinge.sense > 0 or not hinge.sense]
    fitting = sorted((own for own in choices if own.overhang <= body.slack), key=lambda own: own.inset + own.overhang)
    best, is_guess = None, False
    if hinge.base in body.places and net.is_at_edge(hinge, body.slack):
        best, is_guess = _from_wall(net, body, hinge, base, fitting, has_lid)
    elif hinge.base in body.places:  # a door or a tongue that is cut out of a wall
        best = next((own for own in fitting if own.turn == 0), None)
    if best is None:
        best, is_guess = _from_flap(fitting, net.depth(hinge), body.slack)
    if best is None:
        best = min(choices, key=lambda own: own.overhang + abs(own.turn) / pi * body.slack, default=None)
        is_guess = True
    if best is None:
        turn = (hinge.sense or 1) * pi / 2
        return Laid(hinge, turn, base.place @ hinge.turned(turn), NO_FACE, is_guess=True)
    place = base.place @ hinge.turned(best.turn)
    return Laid(hinge, best.turn, place, best.face, is_guess, max(best.overhang - body.slack, 0))


def _choices(net: Net, body: Body, hinge: Hinge, base: Laid) -> list[_Choice]:
    """The flap laid along each face that runs with its hinge, in both directions."""
    along = base.place[:3, :2] @ hinge.along
    insets = body.distances - body.normals @ placed(base.place, hinge.middle)
    faces = np.flatnonzero((np.abs(body.normals @ along) < IN_FACE) & (insets > -FAR_OUT * body.slack))
    faces = faces[np.argsort(insets[faces], kind="stable")[:MOST_FACES]]
    ways = cross(body.normals[faces], along)
    faces, ways = np.tile(faces, 2), np.concatenate([ways, -ways])
    turns, is_corner = _turns(body, hinge, base, ways)
    is_corner &= insets.min() > -FAR_OUT * body.slack
    ahead, overhangs = _room(net, body, hinge, base, ways)
    columns = (turns, faces, insets[faces], ahead, overhangs, is_corner)
    return [_Choice(*row) for row in zip(*(column.tolist() for column in columns))]


def _turns(body: Body, hinge: Hinge, base: Laid, ways: Floats) -> tuple[Floats, Bools]:
    """The turn that points a flap each of some ways, and whether that is round a corner into the carton."""
    front = base.place[:3, 2]
    turns = np.arctan2(-ways @ front, ways @ base.place[:3, :2] @ hinge.left)
    turns[np.abs(turns) < SAME_TURN] = 0
    inward = 1 if base.face == NO_FACE or body.normals[base.face] @ front > 0 else -1
    turns[np.abs(turns) > pi - SAME_TURN] = inward * pi  # a flap that doubles back does so on the inside
    return turns, (np.abs(turns) < pi) & (turns * inward > 0)


def _room(net: Net, body: Body, hinge: Hinge, base: Laid, ways: Floats) -> tuple[Floats, Floats]:
    """For a flap that points each of some ways: the room beyond its far edge, and how far it sticks out."""
    outline = hinge.measured(net.outlines[hinge.flap])
    on_hinge = placed(base.place, hinge.start + outline[..., :1] * hinge.along)
    past = (on_hinge + outline[..., 1:] * ways[:, None, None]) @ body.normals.T - body.distances
    furthest = past.max(axis=(1, 2))  # by way and face
    is_ahead = ways @ body.normals.T > IN_FACE

    # Short, narrow tabs may go on through a wall, which has slots for them.
    widths = np.abs(outline[:, 1, 0] - outline[:, 0, 0]) @ (past.min(axis=2) > body.slack)
    are_tabs = (widths > 0) & (widths < TAB_WIDTH * hinge.length) & (furthest < TAB_DEPTH * outline[..., 1].max())
    is_slotted = are_tabs & is_ahead & ~np.array(body.is_opening)
    # A hinge that is far out, as at the top of a hang tab, is not its flap's fault.
    at_hinge = placed(base.place, hinge.middle) @ body.normals.T - body.distances
    furthest_past = furthest - np.where(at_hinge > FAR_OUT * body.slack, at_hinge, 0)
    overhangs = np.where(is_slotted, body.slack, furthest_past).max(axis=1, initial=0)
    return np.where(is_ahead, -furthest, np.inf).min(axis=1), overhangs


def _from_wall(
    net: Net, body: Body, hinge: Hinge, wall: Laid, fitting: list[_Choice], has_lid: bool
) -> tuple[_Choice | None, bool]:
    """A flap at a wall's edge turns in. On a tray's rim it may be meant to turn right back, as the wall's inside."""
    inward = next((own for own in fitting if own.is_corner), None)
    back = next((own for own in fitting if abs(own.turn) == pi and own.face == wall.face), None)
    is_on_rim = not body.is_tube and wall.hinge and wall.hinge.along @ hinge.along > 1 - IN_FACE
    if back and is_on_rim and (inward is None or _doubles_wall(net, hinge, inward, back, has_lid)):
        return back, not net.beyond(hinge)
    return inward, inward is not None and inward.inset > 2 * body.slack


def _doubles_wall(net: Net, hinge: Hinge, inward: _Choice, back: _Choice, has_lid: bool) -> bool:
    depth = net.depth(hinge)
    across, height = depth + inward.ahead, depth + back.ahead
    is_full = net.areas[hinge.flap] > SPANS * depth * hinge.length
    has_flaps = bool(net.beyond(hinge))
    if depth > SPANS * across or not is_full or (has_flaps and depth < SPANS * height):
        return False  # a lid, a dust flap, or the top of a wall that a second crease turns down
    if has_flaps or has_lid:
        return has_flaps or depth > (1 + SPANS) / 2 * height
    return abs(2 * depth - across) > MEETS * across


def _has_lid(net: Net, tray: Body) -> bool:
    for wall in (hinge for hinge in net.hinges[tray.root] if hinge.flap in tray.turns):
        across = float(np.ptp(net.points(tray.root) @ wall.left))
        if any(own.along @ wall.along > 1 - IN_FACE and net.depth(own) > SPANS * across for own in net.beyond(wall)):
            return True
    return False


def _from_flap(fitting: list[_Choice], depth: float, slack: float) -> tuple[_Choice | None, bool]:
    """The best of the ways that fit, and whether that is a guess."""
    flat = next((own for own in fitting if own.turn == 0), None)
    for corner in (own for own in fitting if own.is_corner):
        is_near = corner.inset <= max(slack, depth / 2)
        reaches = corner.ahead <= slack
        if reaches or (is_near and not (flat and flat.ahead <= slack and corner.inset > slack)):
            return corner, not is_near
    return flat or next(iter(fitting), None), flat is None


def _score(net: Net, body: Body, laid: dict[int, Laid]) -> float:
    """The length of the outlines that lie on two of the body's faces, less that of panels which stick out."""
    segments = np.concatenate([placed(own.place, net.outlines[panel]) for panel, own in laid.items()])
    sizes = [len(net.outlines[panel]) for panel in laid]
    off_face = np.abs(segments @ body.normals.T - body.distances).max(axis=1)
    on_edge = np.exp(-((np.partition(off_face, 1, axis=1)[:, 1] / body.slack) ** 2))
    on_edge *= np.repeat([_weight(body, panel, own) for panel, own in laid.items()], sizes)
    sticks_out = np.repeat([min(own.overhang / body.slack, 1) for own in laid.values()], sizes)
    return float(length(segments[:, 1] - segments[:, 0]) @ (on_edge * (1 - sticks_out) - sticks_out))


def _weight(body: Body, panel: int, laid: Laid) -> float:
    doubles = panel not in body.places and not body.is_opening[laid.face]
    return WEAK ** (laid.is_guess + doubles)
