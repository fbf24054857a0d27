"""The angles and the pose in which a collapse ends.

Round each vertex inside the paper, the turns must bring a panel back onto itself. A pattern that folds flat does so by
its shape alone, and is only checked. Any other angles are moved to the nearest that close.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import degrees, pi, radians

import numpy as np

from ...arrays import Bools, Floats
from ...geometry import transform
from ...messages import Message
from ..refusals import FoldRefused, NotClosing
from .fitting import Fitter
from .flatness import check_flat
from .hinges import Hinges, Placing

# An angle within this many radians of open or of shut is exactly that. Opacities give them to two digits.
FLAT = radians(0.5)
# Angles are moved by this much at most, and with a warning if by more than the next.
NEARLY = radians(30)
NOTICED = radians(0.5)
# These are shares of the sheet's size. A hinge may stay open by this much, which the crease's strip takes up,
WIDEST_GAP = 0.01
# and by this much without a warning.
UNSEEN_GAP = 1e-3
# A first guess, in radians, for a crease that should hardly bend. At 0 it would have no way to lean.
AJAR = 0.499
# A crease has hardly folded if it has come to less than this share of its first guess.
HARDLY = 0.1
# How much a crease without an angle of its own counts, beside one that has one.
FREE = 0.03
# The guesses at senses that are tried, where the first do not close, and a factor that sets them apart.
MIXTURES = 4
SCRAMBLE = 0.382


@dataclass(frozen=True, eq=False)
class Closed:
    angles: Floats  # per hinge
    placing: Placing
    gap: float  # the widest that is left
    warning: str


def closed(fitter: Fitter, wanted: Floats, is_free: Bools, has_sense: Bools, before: Floats) -> Closed:
    """Per hinge: the angle that is wanted, and whether that is only a first guess, of which the sense may be known."""
    hinges = fitter.hinges
    wanted = _snapped(wanted)
    is_level = np.isin(np.abs(wanted), (0, pi))
    placing = hinges.composed(wanted - hinges.rest_angles, is_level)
    if is_level.all() and not hinges.rest_angles.any() and not (is_free.any() and _are_open(hinges, placing).any()):
        check_flat(hinges, wanted, has_sense)
        angles = wanted
    else:
        angles = (
            wanted if not _are_open(hinges, placing).any() else _nearest(fitter, wanted, is_free, has_sense, before)
        )
        is_level = np.isin(np.abs(angles), (0, pi))
        placing = hinges.composed(angles - hinges.rest_angles, is_level)
    if is_level.all() and _are_open(hinges, placing).any():
        for _ in range(2):  # what a rough drawing leaves open is shared among all hinges
            placing = fitter.moved(placing, fitter.step(placing, np.zeros(hinges.count), np.ones(hinges.count)))

    gaps = hinges.gaps(placing)
    if gaps.max() > WIDEST_GAP * hinges.size:
        raise _not_closing(hinges, gaps > gaps.max() / 2)
    gap = float(gaps.max())
    return Closed(angles, placing, gap, _warning(angles, wanted, is_free, gap / hinges.size))


def _warning(angles: Floats, wanted: Floats, is_free: Bools, gap: float) -> str:
    if (moved := float((np.abs(angles - wanted) * ~is_free).max())) > NOTICED:
        return Message("The angles did not quite close, and were moved by up to {:.1f}°.", degrees(moved))
    if gap > UNSEEN_GAP:
        return Message("The angles do not quite close, so the creases give by up to {:.1%} of the sheet.", gap)
    if open_ones := _left_open(angles, wanted, is_free):
        return Message("Creases that stay open, so that the others can close: {}.", open_ones)
    return ""


def _left_open(angles: Floats, wanted: Floats, is_free: Bools) -> int:
    """How many creases that were meant to fold have hardly done so."""
    return int((is_free & (wanted != AJAR) & (np.abs(angles) < HARDLY * np.abs(wanted))).sum())


def _are_open(hinges: Hinges, placing: Placing) -> Bools:
    return hinges.gaps(placing) > hinges.sheet.tolerance / 4


def _snapped(angles: Floats) -> Floats:
    half_turns = np.round(angles / pi)
    return np.where(np.abs(angles - pi * half_turns) < FLAT, pi * half_turns, angles)


def _nearest(fitter: Fitter, wanted: Floats, is_free: Bools, has_sense: Bools, before: Floats) -> Floats:
    """Each angle keeps its sense. Creases that are shut, open or as `before` stay so, if the others can close alone."""
    hinges = fitter.hinges
    rest = hinges.rest_angles
    least = np.where(has_sense & (wanted > 0), 0, -pi) - rest
    most = np.where(has_sense & (wanted < 0), 0, pi) - rest
    is_level = (np.isin(np.abs(wanted), (0, pi)) | (wanted == before)) & ~is_free
    weights = np.where(is_free, FREE, 1)
    widest = UNSEEN_GAP * hinges.size
    attempts = [(np.where(is_level, np.inf, weights), widest), (weights, widest)]
    if is_free.any():
        attempts.insert(0, (np.where(is_free, FREE, np.inf), hinges.sheet.tolerance))
    found: list[tuple[tuple[float, int], Floats]] = []
    for guess in _guesses(wanted, is_free & ~has_sense):
        for stiff, widest in attempts:
            placing, turns = fitter.joined(guess - rest, stiff, least, most)
            angles = _snapped(np.clip(turns + rest, -pi, pi))
            moved = float((np.abs(angles - wanted) * ~is_free).max())
            if hinges.gaps(placing).max() < widest and moved < NEARLY and np.abs(angles - before).max() > NOTICED:
                found.append(((max(moved, NOTICED), _left_open(angles, wanted, is_free)), angles))
                break
        if found and found[-1][0] == (NOTICED, 0):
            break
    if found:
        return min(found, key=lambda own: own[0])[1]
    gaps = hinges.gaps(fitter.blended(wanted - rest))
    raise _not_closing(hinges, gaps > gaps.max() / 2)


def _guesses(wanted: Floats, is_senseless: Bools) -> Iterator[Floats]:
    """The wanted angles. Then, for creases that may go either way: all valleys, and then some mixtures."""
    yield wanted
    if is_senseless.any():
        size = np.where(wanted == AJAR, pi / 2, np.abs(wanted))
        for guess in range(MIXTURES + 1):
            is_valley = np.cumsum(is_senseless) * guess * SCRAMBLE % 1 < 0.5
            yield np.where(is_senseless, np.where(is_valley, size, -size), wanted)


def _not_closing(hinges: Hinges, at_fault: Bools) -> FoldRefused:
    return NotClosing(
        "The creases cannot all come to their angles: the paper would tear at the marked ones. "
        "Check their angles, and that each crease is straight and runs from end to end.",
        transform(hinges.sheet.ideal[hinges.a[at_fault], None], hinges.ends[at_fault]),
    )
