"""Setting a carton's parts apart, for board of any thickness.

Each part is lifted straight out from its face, and never moved along it. So it stays over its own face, and cannot meet
a part of another one. Within a face, the parts are put in order, and each is lifted just enough to clear those under
it: a longest path through the parts that overlap. Allowances that the drawing has already are used, and not added
again. Where its edges poke through a neighbouring face, the part that has the shorter way to go is lifted clear.
Only a lid's flap that meets an inner wall is moved inward.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import pi

import numpy as np

from ..arrays import Floats, Ints
from ..fold import convex, tolerances
from ..fold.move import RADIUS
from ..geometry import basis, dot, transform
from .fit import NO_FACE, Fit
from .parts import Part, Use

# From the inside of a face to its outside.
FROM_INSIDE = (
    (Use.TAB, Use.TUCK, Use.WING),
    (Use.INNER,),
    (Use.GLUE, Use.FOOT, Use.FLAP, Use.RIM, Use.LID, Use.GABLE),
    (Use.ROOF, Use.FIN, Use.LOCK),
    (Use.EAR,),
    (Use.WALL,),
    (Use.SKIRT,),
)
LEVEL = {use: level for level, uses in enumerate(FROM_INSIDE) for use in uses}
# Flaps whose areas differ by less than this share are alike, and so are heights within this share of the slack.
SAME_AREA = 0.03
SAME_HEIGHT = 0.02
# Lifts are worked out for these multiples of the sheet's thickness, and blended between them.
THICKNESSES = np.array([0, 1 / 16, 1 / 4, 1 / 2, 1, 1.5, 2, 3, 4.5, 6, 9, 16, 32])
# Poking edges are looked for at these of them, this many times over.
TRIED = (0, 4, 7, 10)
ROUNDS = 8
# An inner wall may be lifted by this share of its rim's width. It goes by small steps, as its tabs seek their slots.
OF_RIM = 0.6
SEEKING = 0.15


@dataclass(frozen=True, eq=False)
class Layers:
    rank: Ints  # per part: greater for one further out on its face
    thicknesses: Floats  # (K,)
    moves: Floats  # (parts, K, 3): how far each is from its place on ideal paper


def layers_of(fit: Fit, parts: list[Part], quads: Floats, part_of_quad: Ints, thickness: float, near: float) -> Layers:
    """The (N, 4, 3) `quads` tile the parts on ideal paper. Lengths under `near` are rounding."""
    beside = _overlapping(parts, quads, part_of_quad, near)
    rank = _ranks(fit, parts, beside)
    solver = _Solver(parts, rank, beside, thickness * THICKNESSES, fit.body.slack)
    solver.least += _overhangs(fit, parts, rank)[:, None]
    settled = 0
    for tried in TRIED:
        for _ in range(ROUNDS):
            lifts = solver.lifts()
            moved = quads + solver.moves(lifts)[part_of_quad, tried, None]
            pokes = _pokes(parts, moved, part_of_quad, near)
            further = _giving_way(parts, pokes, lifts[:, tried], 2 * fit.body.slack)
            for part, depth in further.items():
                clearance = 0 if _rim_width(parts[part]) else RADIUS * solver.thicknesses[settled:]
                least = lifts[part, tried] + depth + near + clearance
                solver.least[part, settled:] = np.maximum(solver.least[part, settled:], least)
            if not further:
                break
        settled = tried + 1
    return Layers(rank, solver.thicknesses, solver.moves(solver.lifts()))


def _overlapping(parts: list[Part], quads: Floats, part_of_quad: Ints, near: float) -> list[set[int]]:
    """For each part, the others on its face that it overlaps."""
    faces = np.array([part.face for part in parts])
    face_of_quad = faces[part_of_quad]
    beside: list[set[int]] = [set() for _ in parts]
    shared = np.flatnonzero(np.bincount(faces[faces != NO_FACE]) > 1)
    for face in shared.tolist():
        own = np.flatnonzero(face_of_quad == face)
        flat = quads[own] @ basis(parts[part_of_quad[own[0]]].outward)[:2].T
        pairs = part_of_quad[own][np.array(convex.overlapping(flat, flat, tolerances.OVERLAP * near))]
        for one, other in np.unique(pairs[:, pairs[0] != pairs[1]], axis=1).T.tolist():
            beside[int(one)].add(other)
    return beside


def _clusters(values: Floats, apart: float) -> Ints:
    """Number values upward, with a new number only where the next is more than `apart` greater."""
    order = np.argsort(values, kind="stable")
    result = np.zeros(len(values), np.int64)
    result[order[1:]] = np.cumsum(np.diff(values[order]) > apart)
    return result


def _ranks(fit: Fit, parts: list[Part], beside: list[set[int]]) -> Ints:
    """Order the parts from the inside out: by use, then a notched flap first, then the smaller, then as drawn."""
    on_face: dict[int, list[int]] = defaultdict(list)
    for number, part in enumerate(parts):
        on_face[part.face].append(number)
    rank = np.zeros(len(parts), np.int64)
    for numbers in on_face.values():
        own = [parts[number] for number in numbers]
        heights = np.array([part.heights[0] for part in own])
        keys = np.column_stack(
            [
                _clusters(heights, 2 * fit.body.slack),  # no allowance is that wide: those were drawn apart
                [LEVEL[part.use] for part in own],
                [not part.is_notched for part in own],
                _clusters(np.log([part.area for part in own]), SAME_AREA),
                _clusters(heights, SAME_HEIGHT * fit.body.slack),
            ]
        ).tolist()
        # Flaps that are alike, as petals are, take turns in as few layers as will do.
        taken: dict[int, tuple[int, ...]] = {}
        for number, key in zip(numbers, keys):
            others = {taken.get(other) for other in beside[number]}
            taken[number] = next((*key, turn) for turn in range(len(others) + 1) if (*key, turn) not in others)
        levels = {key: level for level, key in enumerate(sorted(set(taken.values())))}
        rank[numbers] = [levels[taken[number]] for number in numbers]
    return rank


def _overhangs(fit: Fit, parts: list[Part], rank: Ints) -> Floats:
    """Per part: how far a wall must give way, for its flap to stand open while a wider one closes beside it."""
    number = {part: place for place, part in enumerate(parts)}
    closing: dict[int, list[Part]] = defaultdict(list)
    for part in parts:
        if part.use in (Use.LID, Use.FLAP):
            closing[part.face].append(part)
    result = np.zeros(len(parts))
    for flaps in closing.values():
        points = np.concatenate([flap.points for flap in flaps])
        ranks = np.repeat([rank[number[flap]] for flap in flaps], [len(flap.points) for flap in flaps])
        for flap in flaps:
            wall = flap.base or flap
            past = points[ranks < rank[number[flap]]] @ wall.outward - wall.heights[0]
            result[number[wall]] = max(result[number[wall]], past[past < fit.body.slack].max(initial=0))
    return result


class _Solver:
    """Lifts, as a (parts, K) array for all the thicknesses at once."""

    def __init__(
        self, parts: list[Part], rank: Ints, beside: list[set[int]], thicknesses: Floats, slack: float
    ) -> None:
        self.parts = parts
        self.thicknesses = thicknesses
        self.least = np.tile(RADIUS * thicknesses, (len(parts), 1))
        self._number = {part: number for number, part in enumerate(parts)}
        self._low, self._high = np.array([part.heights for part in parts]).T
        from_inside: list[int] = np.argsort(rank, kind="stable").tolist()
        self._under = [
            (number, under)
            for number in from_inside
            if (under := [other for other in beside[number] if rank[other] < rank[number]])
        ]

        for number, part in enumerate(parts):
            if part.use == Use.GABLE and part.face == NO_FACE:  # it lies under the roofs
                self.least[number] *= -1
        self._over_rounds = list(self._lids_over_rounds(slack))
        self._spare_inner_walls()

    def _spare_inner_walls(self) -> None:
        """Keep an inner wall where its rim and its tabs need it: what goes inside it gives way inward instead."""
        inner_walls = {number for number, part in enumerate(self.parts) if part.use == Use.INNER}
        held = set(inner_walls)
        for number in inner_walls:
            if _rim_width(self.parts[number]) and not self.parts[number].flaps:
                self.least[number] = 0
        for number, under in reversed(self._under):
            for other in (other for other in under if number in held and self.parts[other].use in FROM_INSIDE[0]):
                room = self.least[number] + self._low[number] - self._high[other] - self.thicknesses
                self.least[other] = np.minimum(self.least[other], room)
                held.add(other)

    def lifts(self) -> Floats:
        lifts = self._stacked(self.least)
        for wall, inner, lid, clearance in self._over_rounds:
            least = np.abs(lifts[wall] - lifts[inner]) / 2 + self.thicknesses - clearance
            lifts[lid] = np.maximum(lifts[lid], least)
        return self._stacked(lifts)

    def _lids_over_rounds(self, slack: float) -> Iterator[tuple[int, int, int, float]]:
        """Where a wall doubles back on one crease, its round stands above the rim, and a lid on that must clear it.

        Gives the wall, its inner wall, such a lid, and how far above the rim that is drawn.
        """
        lids = [part for part in self.parts if part.use in (Use.LID, Use.FLAP)]
        for inner in (part for part in self.parts if abs(part.laid.turn) == pi):
            rim = float((inner.points @ -inner.way).max())
            for lid in (lid for lid in lids if lid.outward @ inner.way < -0.5 and abs(lid.heights[0] - rim) < slack):
                yield self._number[inner.base or inner], self._number[inner], self._number[lid], lid.heights[0] - rim

    def _stacked(self, least: Floats) -> Floats:
        lifts = least.copy()
        for number, under in self._under:
            top = (lifts[under] + self._high[under, None]).max(axis=0)
            lifts[number] = np.maximum(lifts[number], top + self.thicknesses - self._low[number])
        return lifts

    def moves(self, lifts: Floats) -> Floats:
        """Few parts move along their face: a rim lies between its walls, and an ear or a fin goes with its flap."""
        moves = lifts[..., None] * np.array([part.outward for part in self.parts])[:, None]
        for number, part in enumerate(self.parts):
            if part.base and part.use == Use.RIM:
                inner = next(flap for flap in part.flaps if flap.use == Use.INNER)
                moves[number] += (moves[self._number[part.base]] + moves[self._number[inner]]) / 2
            elif part.base and part.use == Use.EAR:
                ahead = np.maximum(lifts[self._number[part.base]] - lifts[number], 0)
                moves[number] += np.outer(ahead, part.base.outward)
            elif part.base and part.use == Use.FIN:
                roof = self._number[part.base]
                aside = moves[roof] @ part.outward
                moves[roof] += np.outer(np.maximum(lifts[number] - aside, 0), part.outward)
                moves[number] = moves[roof] + np.outer(RADIUS * self.thicknesses * abs(part.laid.turn) / pi, part.way)
        return moves


def _pokes(parts: list[Part], quads: Floats, part_of_quad: Ints, near: float) -> dict[tuple[int, int], float]:
    """For each two parts that cross, both ways round: how far the second reaches out through the first."""
    outward = np.array([part.outward for part in parts])
    one, other = convex.crossing(quads, quads, tolerances.STRAIGHT * near)
    through = dot(quads[other] - quads[one, :1], outward[part_of_quad[one], None]).max(axis=1)
    depths: dict[tuple[int, int], float] = {}
    for pair, depth in zip(zip(part_of_quad[one].tolist(), part_of_quad[other].tolist()), through.tolist()):
        depths[pair] = max(depths.get(pair, 0), depth)
    return depths


def _rim_width(part: Part) -> float:
    """Of the rim that an inner wall hangs on. Any other part has none."""
    return part.base.depth if part.base and part.base.use == Use.RIM and part.use == Use.INNER else 0


def _giving_way(parts: list[Part], pokes: dict[tuple[int, int], float], lifts: Floats, most: float) -> dict[int, float]:
    """How much further to lift one of each two parts that cross. More than `most` is a misfit, and stays."""

    def way(part: int, poking: int) -> float:
        depth = pokes.get((part, poking), np.inf)
        if (rim := _rim_width(parts[part])) and parts[poking].use == Use.WALL:
            return min(depth, SEEKING * rim) if lifts[part] < OF_RIM * rim else np.inf
        return depth

    def cost(part: int, poking: int) -> tuple[bool, bool, float, int]:
        """A wall that gave way to an ear would push the ear's own flap before it."""
        return way(part, poking) > most, parts[poking].use == Use.EAR, way(part, poking), part

    further: dict[int, float] = {}
    for part, poking in pokes:
        if way(part, poking) <= most and cost(part, poking) <= cost(poking, part):
            further[part] = max(further.get(part, 0), way(part, poking))
    return further


def placed_quads(places: Floats, quads: Floats) -> Floats:
    """(N, 4, 3): where quads of the net are, given each one's 4 x 4 place."""
    return transform(places[:, None], np.pad(quads, ((0, 0), (0, 0), (0, 1))))
