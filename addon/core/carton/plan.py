"""The steps that make a carton of a flat sheet."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from math import pi

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..fold import convex, tolerances
from ..fold.sheet import Sheet
from ..fold.steps import CollapseStep
from ..fold.steps.score import ScoreStep, rounded
from ..geometry import cross, dot, length, unit
from ..messages import Message
from .bodies import IRREGULAR, bodies_of
from .fit import SPANS, Fit, fit
from .gables import with_gable_top
from .layers import Layers, layers_of, placed_quads
from .net import Hinge, Net, net_of
from .parts import Part, Use, parts_of
from .sequence import names, sequence, upward

# Bodies whose scores are within this share of each other are as good.
AS_GOOD = 0.02
# Their turns differ if by more than this many radians.
OTHER_TURN = 0.02
# A seam that covers less than this share of its wall is a glue flap, and not the tuck of a tray's lid:
# where the walls are drawn one above the other, and where they are side by side.
NARROW = (0.25, 0.6)
# An angle this near a whole number of right angles is off by the mesh's rounding.
SQUARE = 1e-5


@dataclass(frozen=True, eq=False)
class Planned:
    step: ScoreStep | CollapseStep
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
    root: Floats  # a point of the panel that stays
    walls: int  # of a tube, and 0 for a tray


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
    if (roofed := with_gable_top(net, best)).laid != best.laid:
        best, parts, rival = roofed, parts_of(net, roofed), None
    layers = _layers(sheet, net, best, parts, thickness)
    steps = list(_Writer(sheet, net, side, best, parts, layers).steps(rival))
    angles = np.zeros(len(joints))
    hinges = [(laid.hinge.joints, laid.turn) for laid in best.laid.values() if laid.hinge]
    for own, turn in hinges:
        angles[own] = -side * turn
    turning = np.concatenate([own for own, _ in hinges])
    root = convex.tile(sheet.pattern, (net.panel == best.body.root) - 1, sheet.rest_normal[:1], sheet.tolerance).quads[
        0
    ]
    left_flat = net.count - len(parts)
    walls = len(best.body.places) * best.body.is_tube
    return Plan(steps, angles, turning, left_flat, net.stuck, _upright(net, best, parts), root.mean(axis=0), walls)


def _chosen(net: Net, fits: list[Fit]) -> tuple[Fit, list[Part], Fit | None]:
    """The best fit with its parts, and one as good that folds otherwise, if there is such."""
    top, *others = sorted(fits, key=lambda own: -own.score)
    alike = [(own, parts_of(net, own)) for own in [top, *others] if _folds_alike(own, top)]
    best, parts = max(alike, key=lambda own: _likeness(net, *own))
    as_good = (own for own in others if own.score >= top.score - AS_GOOD * abs(top.score))
    rivals = (own for own in as_good if not _folds_alike(own, top) and _guesses(own) <= _guesses(top))
    return best, parts, next(rivals, None)


def _guesses(found: Fit) -> int:
    return sum(laid.is_guess for laid in found.laid.values())


def _folds_alike(one: Fit, other: Fit) -> bool:
    turns = _turns(other)
    return all(abs(turn - turns[key]) < OTHER_TURN for key, turn in _turns(one).items())


def _turns(found: Fit) -> dict[int, float]:
    """By each hinge's first joint, which is the same from either side."""
    return {int(laid.hinge.joints[0]): laid.turn for laid in found.laid.values() if laid.hinge}


def _likeness(net: Net, found: Fit, parts: list[Part]) -> tuple[int, float]:
    """One box can be read as a tube or as a tray on any of its sides. This tells how likely each reading is.

    From the likeliest: a tray with double walls, a tube as cartons have them, any other tray whose walls are all about
    as high, and any other tube. Of two trays, that with more double walls, or else the larger base.
    """
    uses = [part.use for part in parts]
    walls = [part for part in parts if part.use == Use.WALL]
    inner_walls = uses.count(Use.INNER)
    if found.body.is_tube:
        seams = [part for part in parts if part.use == Use.GLUE]
        covers = {wall.face: wall.area for wall in walls}
        is_glued = all(not seam.flaps for seam in seams)
        # A tube is nearly always drawn with its walls side by side, and a tray with its lid above it.
        narrow = NARROW[bool(abs(walls[1].hinge.along[1]) > abs(walls[1].hinge.along[0]))]
        is_narrow = bool(seams) and all(seam.area < narrow * covers.get(seam.face, 0) for seam in seams)
        is_usual = is_glued and (Use.TUCK in uses or (is_narrow and Use.WING not in uses)) and not inner_walls
        return (3 if is_usual else 1), 0
    return (4 if inner_walls else 2) * _is_whole(parts), inner_walls + net.areas[found.body.root] / net.areas.sum()


def _is_whole(tray: list[Part]) -> bool:
    """Whether it has walls on most sides, and all about as high."""
    heights = [part.depth for part in tray[1:] if part.use == Use.WALL]
    return len(heights) > 2 and min(heights) > SPANS * max(heights)


def _is_guess(part: Part, best: Fit, rival: Fit | None, is_odd: bool) -> bool:
    if part.use == Use.WALL and is_odd:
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


@dataclass(frozen=True, eq=False)
class _Writer:
    """Turns the parts of a carton into steps."""

    sheet: Sheet
    net: Net
    side: int  # 1 if the sheet's front is the carton's outside, else -1
    fit: Fit
    parts: list[Part]
    layers: Layers

    def steps(self, rival: Fit | None) -> Iterator[Planned]:
        """A slot takes as long as one step. A crease that stays flat has a step too, to be given an angle."""
        slots = sequence(self.fit, self.parts, self.layers.rank)
        order = [part for slot in slots for part in slot]
        named = dict(zip(order, names(self.fit, self.parts, order)))
        moves = dict(zip(self.parts, self.layers.moves))
        flat_numbers = count(1)
        is_odd = self.fit.body.weight <= IRREGULAR or not (self.fit.body.is_tube or _is_whole(self.parts))
        for slot in slots:
            within = [self.parts[0], *slot] if slot is slots[0] else slot
            flat = [hinge for part in within for panel in part.panels[1:] if (hinge := self.fit.laid[panel].hinge)]
            for hinge in flat:
                name = Message("Flat Crease {}", next(flat_numbers))
                yield Planned(self._flat_step(hinge), name, hinge is not flat[0], 0, False)
            for part in slot:
                step = self._step(part, moves[part] - moves[part.base or part])
                together = bool(flat) or part is not slot[0]
                yield Planned(step, named[part], together, 1 / len(slot), _is_guess(part, self.fit, rival, is_odd))

    def _spans(self, hinge: Hinge) -> Floats:
        """The edges of a hinge, with its flap to their left as seen from the sheet's front."""
        pattern = self.sheet.pattern
        is_first = self.net.panel[pattern.neighbours[0][hinge.joints]] == hinge.flap
        return pattern.segments(np.where(is_first, pattern.joints[0][hinge.joints], pattern.joints[1][hinge.joints]))

    def _flat_step(self, hinge: Hinge) -> ScoreStep:
        return ScoreStep.on(self._spans(hinge), 0.0, self.sheet.rest_normal[0], np.ones(1), np.zeros((1, 3)))

    def _step(self, part: Part, moves: Floats) -> ScoreStep:
        """`moves` are those of the part against its base, at each thickness."""
        hinge = part.hinge
        base = (part.base or part).laid.place[:3, :3]
        # A step counts along its spans, to their left and out of the sheet's front.
        axes = np.array([self.side * base[:, :2] @ hinge.along, base[:, :2] @ hinge.left, self.side * base[:, 2]])
        angle = -self.side * part.laid.turn
        if abs(angle - (square := round(angle / (pi / 2)) * pi / 2)) < SQUARE:
            angle = square
        thicknesses = self.layers.thicknesses
        shifts = moves @ axes.T - np.outer(thicknesses, rounded(angle))
        step = ScoreStep.on(self._spans(hinge), angle, self.sheet.rest_normal[0], thicknesses, shifts)
        tucks = (self._spans(flap.hinge) for flap in part.flaps if flap.use == Use.TUCK)
        misfits = any(self.fit.laid[panel].overhang > 0 for panel in part.panels)
        return replace(step, misfits=misfits, tuck=next(tucks, None))


def _upright(net: Net, found: Fit, parts: list[Part]) -> Floats:
    """A tube faces the way that its largest wall does, and a tray away from its lid's hinge."""
    up = upward(found, parts)
    lids = [part for part in parts if part.use == Use.LID and part.outward @ up > 0]
    front = lids[0].way if lids else np.array([0, 0, 1.0]) if found.body.is_tube else np.array([0, 1.0, 0])
    back = unit(up * dot(front, up) - front)
    return np.array([cross(back, up), back, up]) @ net.axes
