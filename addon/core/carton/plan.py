"""The steps that make a carton of a flat sheet."""

from dataclasses import dataclass, replace
from math import pi

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..fold import convex, tolerances
from ..fold.sheet import Sheet
from ..fold.steps.score import ScoreStep, rounded
from ..geometry import cross, dot, length, unit
from ..messages import Message
from .bodies import IRREGULAR, bodies_of
from .fit import SAME_TURN, Fit, fit
from .layers import Layers, layers_of, placed_quads
from .net import Hinge, Net, net_of
from .parts import Part, Use, parts_of
from .sequence import names, sequence, upward

# Bodies whose scores are within this share of each other are as good.
AS_GOOD = 0.02
# Their turns differ if by more than this many radians.
OTHER_TURN = 0.02


@dataclass(frozen=True, eq=False)
class Planned:
    step: ScoreStep
    name: Message
    together: bool
    duration: float
    is_guess: bool


@dataclass(frozen=True, eq=False)
class Plan:
    steps: list[Planned]
    angles: Floats  # per joint
    hinges: Ints  # the joints that have a step
    left_flat: int  # creases that lie across a face
    stuck: Bools  # per joint: a crease that cannot turn by itself
    upright: Floats  # 3 x 3: the rotation of the sheet's frame that stands the carton up, facing -Y


def plan(sheet: Sheet, creases: Bools, senses: Ints, thickness: float) -> Plan | None:
    """For a flat sheet in one piece. Per joint, `senses` is 1 for a valley, -1 for a mountain, and 0 for either.

    A carton folds away from its front, unless most creases are valleys. None if no carton has those senses.
    """
    joints = sheet.pattern.joints[0]
    lengths = length(np.diff(sheet.pattern.segments(joints), axis=1)[:, 0])
    side = -1 if (lengths * senses)[creases].sum() > lengths[creases & (senses == 0)].sum() else 1
    net = net_of(sheet, creases, -side * senses, side * sheet.rest_normal[0])
    fits = [found for body in bodies_of(net) if (found := fit(net, body))] if net.count > 1 else []
    fits = [own for own in fits if any(laid.turn for laid in own.laid.values())]
    if not fits:
        return None
    best, parts, rival = _chosen(net, fits)
    layers = _layers(sheet, net, best, parts, thickness)
    number = {part: place for place, part in enumerate(parts)}
    slots = sequence(best, parts, layers.rank)
    order = [part for slot in slots for part in slot]
    named = dict(zip(order, names(best, parts, order)))

    angles = np.zeros(len(joints))
    steps: list[Planned] = []
    for slot in slots:
        for part in slot:
            moves = layers.moves[number[part]] - layers.moves[number[part.base or part]]
            misfits = any(best.laid[panel].overhang > 0 for panel in part.panels)
            step = _step(sheet, net, part, side, layers.thicknesses, moves, misfits)
            angles[part.hinge.joints] = step.angle
            steps.append(Planned(step, named[part], part is not slot[0], 1 / len(slot), _is_guess(part, best, rival)))
    # A crease that stays flat has a step too, which takes no time and is there to be given an angle.
    hinges = [laid.hinge for laid in best.laid.values() if laid.hinge]
    flat = [hinge for hinge in hinges if best.laid[hinge.flap].turn == 0]
    for count, hinge in enumerate(flat, 1):
        step = ScoreStep.on(_spans(sheet, net, hinge), 0.0, sheet.rest_normal[0], np.ones(1), np.zeros((1, 3)))
        steps.insert(len(slots[0]) + count - 1, Planned(step, Message("Flat Crease {}", count), True, 0, False))
    turning = np.concatenate([hinge.joints for hinge in hinges])
    return Plan(steps, angles, turning, len(flat), net.stuck, _upright(net, best, parts))


def _chosen(net: Net, fits: list[Fit]) -> tuple[Fit, list[Part], Fit | None]:
    """The best fit with its parts, and one as good that folds otherwise, if there is such."""
    top, *others = sorted(fits, key=lambda own: -own.score)
    alike = [(own, parts_of(net, own)) for own in [top, *others] if _folds_alike(own, top)]
    best, parts = max(alike, key=lambda own: _likeness(net, *own))
    as_good = (own for own in others if own.score >= top.score - AS_GOOD * abs(top.score))
    return best, parts, next((own for own in as_good if not _folds_alike(own, top)), None)


def _folds_alike(one: Fit, other: Fit) -> bool:
    turns = _turns(other)
    return all(abs(turn - turns[key]) < OTHER_TURN for key, turn in _turns(one).items())


def _turns(found: Fit) -> dict[int, float]:
    """By each hinge's first joint, which is the same from either side."""
    return {int(laid.hinge.joints[0]): laid.turn for laid in found.laid.values() if laid.hinge}


def _likeness(net: Net, found: Fit, parts: list[Part]) -> tuple[int, float]:
    """One box can be read as a tube or as a tray on any of its sides. This tells how likely each reading is."""
    uses = [part.use for part in parts]
    walls = [part for part in parts[1:] if part.use == Use.WALL]
    if found.body.is_tube:
        has_plain_seam = all(not part.flaps for part in parts if part.use == Use.GLUE)
        has_flaps_all_round = all(any(flap.use != Use.WALL for flap in part.flaps) for part in [parts[0], *walls])
        is_usual = has_plain_seam and (Use.TUCK in uses or has_flaps_all_round) and Use.INNER not in uses
        return (3 if is_usual else 1), 0
    depths = [part.depth for part in walls] or [0]
    is_whole = len(walls) > 2 and min(depths) > 0.8 * max(depths)
    return (4 if Use.INNER in uses else 2) * is_whole, uses.count(Use.INNER) + net.areas[
        found.body.root
    ] / net.areas.sum()


def _is_guess(part: Part, best: Fit, rival: Fit | None) -> bool:
    body = best.body
    if part.use == Use.WALL and (body.weight == IRREGULAR or (not body.is_tube and len(body.turns) < 3)):
        return True
    differs = rival is not None and abs(_turns(rival)[int(part.hinge.joints[0])] - part.laid.turn) > OTHER_TURN
    return differs or any(best.laid[panel].is_guess for panel in part.panels)


def _layers(sheet: Sheet, net: Net, found: Fit, parts: list[Part], thickness: float) -> Layers:
    part_of_panel = np.zeros(net.count, np.int64)
    for number, part in enumerate(parts):
        part_of_panel[part.panels] = number
    normals = np.tile(sheet.rest_normal[0], (len(parts), 1))
    quads, part_of_quad = convex.tile(sheet.pattern, part_of_panel[net.panel], normals, sheet.tolerance)
    places = np.array([part.laid.place for part in parts])[part_of_quad]
    # Ideal paper has no thickness to take multiples of, so the usual one stands in.
    thickness = thickness or sheet.tolerance / tolerances.OF_SIZE / 1000
    quads = placed_quads(places, quads @ net.axes[:2].T)
    return layers_of(found, parts, quads, part_of_quad, thickness, sheet.tolerance)


def _spans(sheet: Sheet, net: Net, hinge: Hinge) -> Floats:
    """The edges of a hinge, with its flap to their left as seen from the sheet's front."""
    pattern = sheet.pattern
    joints = hinge.joints
    is_first = net.panel[pattern.neighbours[0][joints]] == hinge.flap
    return pattern.segments(np.where(is_first, pattern.joints[0][joints], pattern.joints[1][joints]))


def _step(
    sheet: Sheet, net: Net, part: Part, side: int, thicknesses: Floats, moves: Floats, misfits: bool
) -> ScoreStep:
    """`moves` are those of the part against its base, at each thickness."""
    hinge = part.hinge
    base = (part.base or part).laid.place[:3, :3]
    # A step counts along its spans, to their left and out of the sheet's front.
    axes = np.array([side * base[:, :2] @ hinge.along, base[:, :2] @ hinge.left, side * base[:, 2]])
    quarters = part.laid.turn / (pi / 2)
    angle = -side * (round(quarters) * pi / 2 if abs(quarters - round(quarters)) < SAME_TURN / 100 else part.laid.turn)
    shifts = moves @ axes.T - np.outer(thicknesses, rounded(angle))
    step = ScoreStep.on(_spans(sheet, net, hinge), angle, sheet.rest_normal[0], thicknesses, shifts)
    tucks = [_spans(sheet, net, flap.hinge) for flap in part.flaps if flap.use == Use.TUCK]
    return replace(step, misfits=misfits, tuck=next(iter(tucks), None))


def _upright(net: Net, found: Fit, parts: list[Part]) -> Floats:
    """A tube faces the way that its largest wall does, and a tray away from its lid's hinge."""
    up = upward(found, parts)
    lids = [part for part in parts if part.use == Use.LID and part.outward @ up > 0]
    front = lids[0].way if lids else np.array([0, 0, 1.0]) if found.body.is_tube else np.array([0, 1.0, 0])
    back = unit(up * dot(front, up) - front)
    return np.array([cross(back, up), back, up]) @ net.axes
