"""The order in which a person would fold a carton, and what each fold is called.

The body comes first, with its glue flaps turned in before the walls that cover them. Double walls roll in next. Then
each opening is closed from the inside out, the bottom before the top. A flap that goes inside is bent before the one
that carries it, and one that stays outside after.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ..arrays import Floats, Ints
from ..messages import Message
from .fit import NO_FACE, Fit
from .parts import Part, Use

# Parts that turn at the same time.
Slot = list[Part]
# An end of a tube points up the drawing if its direction rises by more than this.
RISES = 0.5


def upward(fit: Fit, parts: list[Part]) -> Floats:
    """The way that the carton's top faces: a tray's opening, or that end of a tube which has the lid."""
    openings = np.flatnonzero(fit.body.is_opening).tolist()
    if not fit.body.is_tube:
        return fit.body.normals[openings[0]]

    if fins := [part for part in parts if part.use == Use.FIN]:
        return fins[0].way

    def topness(face: int) -> tuple[bool, bool, bool, float]:
        own = [part for part in parts if part.face == face]
        has_tuck = any(flap.use == Use.TUCK for part in own for flap in part.flaps)
        normal = fit.body.normals[face]
        return not any(part.is_notched for part in own), has_tuck or not own, normal[1] > RISES, normal[0] + normal[1]

    return fit.body.normals[max(openings, key=topness)]


def sequence(fit: Fit, parts: list[Part], rank: Ints) -> list[Slot]:
    flaps = [flap for part in parts if part.use == Use.WALL for flap in part.flaps if flap.use != Use.WALL]
    slots = [*(_tube(parts[0]) if fit.body.is_tube else _tray(parts[0]))]
    # A wall whose flaps the next one is to hold goes in first.
    doubled = [flap for flap in flaps if flap.use in (Use.RIM, Use.INNER)]
    for flap in sorted(doubled, key=lambda flap: -sum(len(own.flaps) for own in [flap, *flap.flaps])):
        inner = [own for own in flap.flaps if own.use == Use.INNER and flap.use == Use.RIM]
        carried = [own for part in [flap, *inner] for own in part.flaps if own not in inner]
        slots += [*_bent(carried), [flap, *inner]]

    up = upward(fit, parts)
    rank_of = dict(zip(parts, rank.tolist()))

    def turn_of(flap: Part) -> tuple[bool, float, int, int]:
        return flap.face == NO_FACE, round(float(flap.outward @ up), 1), flap.face, rank_of[flap]

    closing = sorted((flap for flap in flaps if flap.use in (Use.FLAP, Use.LID, Use.TAB)), key=turn_of)
    for _, layer in groupby(closing, key=turn_of):
        own = list(layer)
        skirts = [flap for part in own for flap in part.flaps if flap.use == Use.SKIRT]
        slots += [*_bent([flap for part in own for flap in part.flaps if flap not in skirts]), own, *_bent(skirts)]
    slots += _gable_top(parts)
    return [slot for slot in slots if slot]


def _gable_top(parts: list[Part]) -> list[Slot]:
    """Each fin turns along with its roof."""
    uses = ((Use.GABLE,), (Use.ROOF, Use.FIN), (Use.LOCK,))
    return [[part for part in parts[::-1] if part.use in own] for own in uses]


def _bent(flaps: Slot) -> list[Slot]:
    """Some flaps together, after all that hangs on them."""
    slots: list[Slot] = []
    while flaps:
        slots.insert(0, flaps)
        flaps = [own for flap in flaps for own in flap.flaps]
    return slots


def _glue_flaps(walls: Slot) -> Slot:
    return [flap for wall in walls for flap in wall.flaps if flap.use == Use.GLUE]


def _tray(base: Part) -> Iterator[Slot]:
    walls = [flap for flap in base.flaps if flap.use == Use.WALL]
    yield from _bent(_glue_flaps([base, *walls]))
    yield [wall for wall in walls if _glue_flaps([wall])]
    yield [wall for wall in walls if not _glue_flaps([wall])]


def _tube(root: Part) -> Iterator[Slot]:
    """Each arm curls round in one move."""
    arms = [[wall] for wall in root.flaps if wall.use == Use.WALL]
    for arm in arms:
        for wall in arm:
            arm += [flap for flap in wall.flaps if flap.use == Use.WALL]
    yield from _bent(_glue_flaps([root, *(wall for arm in arms for wall in arm)]))
    yield from (arm[::-1] for arm in sorted(arms, key=lambda arm: not _glue_flaps(arm)))


def names(fit: Fit, parts: list[Part], order: list[Part]) -> list[Message]:
    """For the parts in the `order` of their steps. Those that would be called the same are numbered."""
    up = upward(fit, parts)
    lidded = {part.face for part in parts if part.use == Use.LID}

    def name(part: Part) -> Message:
        is_below = fit.body.is_tube and part.outward @ up < 0
        if part.use == Use.FLAP and part.face in lidded:
            return Message("Dust Flap")
        if part.use == Use.FLAP:
            return Message("Bottom Flap") if is_below else Message("Top Flap")
        if part.use == Use.GLUE and not fit.body.is_tube:
            return Message("Corner Flap")
        if part.use == Use.TUCK and fit.body.is_tube and part.way @ up > 0:
            return Message("Bottom Tuck")
        return Message("Bottom Lid") if part.use == Use.LID and is_below else part.use.value

    plain = [name(part) for part in order]
    total = Counter(plain)
    seen = Counter[str]()
    result: list[Message] = []
    for own in plain:
        seen[own] += 1
        result.append(Message("{} {}", own, seen[own]) if total[own] > 1 else own)
    return result
