"""The panels and the creases of a finished sheet that only stand for a curve."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Bools, Ints
from ..geometry import dot
from .motion import Motion
from .sheet import Sheet

# Two facets of a curve meet at fewer radians than this.
SHARPEST = 0.3


def curved_panels(sheet: Sheet) -> Bools:
    return np.any([np.zeros(sheet.count, bool), *(facets for facets, _, _ in _bends(sheet))], axis=0)


def curve_joints(sheet: Sheet) -> Bools:
    """The joints that a bend has cut, but for those that a later step has folded."""
    result = np.zeros(len(sheet.pattern.joints[0]), bool)
    joints, a, b = sheet.creases
    for facets, before, after in _bends(sheet):
        is_cut = (after[a] != after[b]) & (facets[a] | facets[b]) & (before[a] == before[b])
        result[joints] |= is_cut & (dot(sheet.normal[a], sheet.normal[b]) > np.cos(SHARPEST))
    return result


def _bends(sheet: Sheet) -> Iterator[tuple[Bools, Ints, Ints]]:
    """For each, per panel: whether it is in a facet, and the panel that it was part of before that step and after."""
    bends = [(made, move.facets) for made, move in enumerate(sheet.moves) if move and move.facets is not None]
    ancestors = Motion(sheet).ancestors if bends else []
    for made, facets in bends:
        yield facets[ancestors[made + 1]], ancestors[made], ancestors[made + 1]
