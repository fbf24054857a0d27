"""Gable tops whose ends are cut free, as on a box with a handle.

Two opposite flaps of a tube are its *roofs*. They lean in until they meet, and each has a *fin*, which then stands up
against the other's. An end flap with a slot leans over the fins, and locks them. Any other goes in under the roofs.
"""

from dataclasses import replace
from math import acos, asin, atan2, pi

import numpy as np

from ..arrays import Bools, Floats
from ..geometry import cross2, lerp
from .bodies import placed
from .fit import NO_FACE, Fit, Laid, Role
from .net import Hinge, Net

# Hinges with a greater cosine are parallel.
PARALLEL = 0.999
# A roof reaches this share of the way across at least, and at most: a lid reaches further.
SHORTEST, LONGEST = 0.46, 0.9
# Roofs that reach less than this share of the way across lie flat.
PITCHED = 0.52
# A slot is taken to be this share longer than it is, as an ear snaps into it. Outlines are tried at so many points.
SNAPS = 0.03
POINTS = 32


def with_gable_top(net: Net, fit: Fit) -> Fit:
    """The same fit, unless its body has such a top."""
    if not fit.body.is_tube or len(fit.body.places) != 4:
        return fit
    laid = dict(fit.laid)
    for face in np.flatnonzero(fit.body.is_opening).tolist():
        up = fit.body.normals[face]
        flaps = [
            hinge
            for wall, place in fit.body.places.items()
            for hinge in net.hinges[wall]
            if hinge.flap not in fit.body.places and place[:3, :2] @ hinge.left @ up > PARALLEL
        ]
        roofs = [hinge for hinge in flaps if _fin(net, hinge)]
        ends = [hinge for hinge in flaps if hinge not in roofs]
        if len(roofs) == 2 and (turns := _roof_turns(net, fit, roofs, ends)):
            for roof, turn in zip(roofs, turns):
                _lay(net, laid, roof, turn, face if turn == pi / 2 else NO_FACE, Role.ROOF)
                if fin := _fin(net, roof):
                    _lay(net, laid, fin, -turn, NO_FACE, Role.FIN)
            for end in ends:
                _lay_end(net, laid, end, roofs, face)
    return replace(fit, laid=laid)


def _fin(net: Net, roof: Hinge) -> Hinge | None:
    return next(
        (own for own in net.beyond(roof) if own.along @ roof.along > PARALLEL and own.length > roof.length / 2), None
    )


def _reach(net: Net, roof: Hinge) -> float:
    return float(roof.measured((_fin(net, roof) or roof).middle)[1])


def _roof_turns(net: Net, fit: Fit, roofs: list[Hinge], ends: list[Hinge]) -> list[float] | None:
    """None for flaps that are no roofs. Flat ones might as well have tucks, so they must show another sign."""
    one, other = (fit.body.places[roof.base] for roof in roofs)
    across = float((one[:3, 3] - other[:3, 3]) @ one[:3, 2])
    first, second = reaches = [_reach(net, roof) for roof in roofs]
    if one[:3, 2] @ other[:3, 2] > -PARALLEL or not all(SHORTEST * across < own < LONGEST * across for own in reaches):
        return None
    if first + second > 2 * PITCHED * across:
        ridge = (across**2 + first**2 - second**2) / (2 * across)
        return [asin(ridge / first), asin((across - ridge) / second)]
    has_handle = any(_has_gap(net, fin) for roof in roofs if (fin := _fin(net, roof)))
    return [pi / 2] * 2 if has_handle or any(_has_gap(net, end) or _wings(net, end) for end in ends) else None


def _has_gap(net: Net, hinge: Hinge) -> bool:
    """Whether a flap has a hole or a slot, somewhere up its middle."""
    spots = np.column_stack([np.full(POINTS, hinge.length / 2), np.linspace(0.05, 0.95, POINTS) * net.depth(hinge)])
    is_paper = _holds(hinge.measured(net.outlines[hinge.flap]), spots)
    return bool((~is_paper[:-1] & is_paper[1:]).any())


def _wings(net: Net, end: Hinge) -> list[Hinge]:
    """The slanting creases of a gable's triangle."""
    return [own for own in net.beyond(end) if 1 - PARALLEL < abs(own.along @ end.along) < PARALLEL]


def _holds(outline: Floats, points: Floats) -> Bools:
    """Which (N, 2) points are inside (E, 2, 2) edges, by how far those wind round them."""
    start, end = (outline[:, None] - points[:, None]).transpose(2, 0, 1, 3)
    return np.abs(np.arctan2(cross2(start, end), (start * end).sum(axis=2)).sum(axis=0)) > pi


def _lay(net: Net, laid: dict[int, Laid], hinge: Hinge, turn: float, face: int, role: Role | None) -> None:
    """All that hangs on the flap stays flat against it."""
    laid[hinge.flap] = Laid(hinge, turn, laid[hinge.base].place @ hinge.turned(turn), face, role=role)
    for own in net.beyond(hinge):
        _lay(net, laid, own, 0, face, None)


def _lay_end(net: Net, laid: dict[int, Laid], end: Hinge, roofs: list[Hinge], face: int) -> None:
    wings = _wings(net, end)
    roof = laid[roofs[0].flap]
    ridge = _reach(net, roofs[0]) * np.cos(roof.turn)
    if _has_gap(net, end):
        _lay(net, laid, end, _lean(net, laid, end, roofs), NO_FACE, Role.LOCK)
    elif wings and roof.face == NO_FACE:
        _lay(net, laid, end, acos(min(ridge / net.depth(end), 1)), NO_FACE, Role.GABLE)
        for wing in wings:
            place = laid[end.flap].place
            way, front = place[:3, :2] @ wing.left, place[:3, 2]
            normal = max((laid[own.flap].place[:3, 2] for own in roofs), key=lambda own: float(own @ way))
            _lay(net, laid, wing, atan2(way @ normal, front @ normal), NO_FACE, Role.GABLE)
    else:
        _lay(net, laid, end, pi / 2, face, Role.GABLE)


def _lean(net: Net, laid: dict[int, Laid], end: Hinge, roofs: list[Hinge]) -> float:
    """How far a slotted flap can turn before its paper meets a roof or a fin."""
    wall = laid[end.base].place
    panels = [hinge.flap for roof in roofs for hinge in (roof, *net.beyond(roof))]
    edges = np.concatenate([placed(laid[panel].place, net.outlines[panel]) for panel in panels])
    points = lerp(edges[:, :1], edges[:, 1:], np.linspace(0, 1, POINTS)).reshape(-1, 3) - placed(wall, end.start)
    up, inward = points @ wall[:3, :2] @ end.left, -points @ wall[:3, 2]
    spots = np.column_stack([points @ wall[:3, :2] @ end.along, np.hypot(up, inward) * (1 - SNAPS)])
    meets = _holds(end.measured(net.outlines[end.flap]), spots) & (spots[:, 1] > SNAPS * net.depth(end))
    return float(np.arctan2(inward, up)[meets].min(initial=pi / 2).clip(0))
