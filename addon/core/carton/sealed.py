"""A tube's ends that are all of a piece, as on a milk carton.

Two opposite walls each go on in a triangle, the *gable*. As the two *roofs* between them lean in, the gables sink in
with them, and the corners beside each gable shut against the roofs. Above the ridge all four close to one *fin*.
"""

from dataclasses import dataclass
from math import acos, asin, pi

import numpy as np

from ..arrays import Bools, Floats
from ..fold.linkage.hinges import Hinges
from ..geometry import dot, unit
from .net import PLAY

# A hinge runs along the eaves if its sine with them is less, and across them if its cosine is.
SQUARE = 0.03
# A gable's tip is in the middle of its base, and reaches at least half as far, within this share of that base.
EVEN = 0.08


@dataclass(frozen=True, eq=False)
class SealedEnd:
    panels: Bools  # those beyond the eaves
    corners: Bools  # per hinge: it goes on from one between two walls
    turns: Floats  # per hinge, away from the print; 0 for one that has no part in it
    is_free: Bools
    is_pitched: bool
    up: Floats  # out of the tube


def sealed_ends(hinges: Hinges) -> list[SealedEnd]:
    found: list[SealedEnd] = []
    sides = np.bincount(hinges.sides.ravel())
    for panel in np.flatnonzero(sides == 3).tolist():
        own = np.flatnonzero((hinges.sides == panel).any(axis=0))
        nodes, uses = np.unique(hinges.nodes[own], return_counts=True)
        if (uses != 2).any() or any(end.panels[panel] for end in found):
            continue
        for base in own.tolist():
            tip = hinges.sheet.pattern.mesh.vertices[np.setdiff1d(nodes, hinges.nodes[base])[0]]
            if end := _end_at(hinges, base, tip):
                found.append(end)
                break
    return found


def _end_at(hinges: Hinges, base: int, tip: Floats) -> SealedEnd | None:
    """The end that has a gable on some hinge, if it is one. Places count along the eaves, and up from them."""
    width, along = float(hinges.lengths[base]), -hinges.axes[base]
    rise = tip - hinges.ends[base].mean(axis=0)
    up = unit(rise - along * (rise @ along))
    if abs(rise @ along) > EVEN * width or rise @ up < (0.5 - EVEN) * width:
        return None
    play = PLAY * hinges.size
    x, y = ((hinges.ends - hinges.ends[base, 0]) @ way for way in (along, up))
    is_level, is_upright = np.abs(hinges.axes @ up) < SQUARE, np.abs(hinges.axes @ along) < SQUARE
    eaves = is_level & (np.abs(y).max(axis=1) < play)
    is_beyond = (y.min(axis=1) > -play) & ~eaves
    between_walls = np.sort(x[is_upright & (np.abs(y.max(axis=1)) < play), 0])
    corners = is_upright & is_beyond & (np.abs(x[:, :1] - between_walls) < play).any(axis=1)
    if len(between_walls) not in (3, 4) or not (corners & (np.abs(x[:, 0] - width / 2) < width / 2 + play)).any():
        return None

    # Every other wall has a gable.
    is_gable = (between_walls.searchsorted(x.mean(axis=1)) - between_walls.searchsorted(width / 2)) % 2 == 0
    levels = y[is_level & is_beyond & ~is_gable, 0]
    ridge = float(levels[np.abs(levels - rise @ up).argmin()]) if len(levels) else float(rise @ up)
    ridge = ridge if abs(ridge - rise @ up) < 2 * EVEN * width else float(rise @ up)
    is_pitched = ridge > (0.5 + EVEN / 4) * width
    lean = asin(width / 2 / ridge) if is_pitched else pi / 2
    at_ridge = is_level & (np.abs(y[:, 0] - ridge) < play)
    slants = is_beyond & ~is_level & ~is_upright & is_gable & (y.max(axis=1) < rise @ up + play)
    in_fin = is_upright & is_gable & ~corners & (y.min(axis=1) > rise @ up - play)

    # On a flat end, the fin is laid over to one side.
    bend = lean if is_pitched else pi * (np.sort(x[in_fin, 0]).searchsorted(x.mean(axis=1)) % 2)

    kinds = [eaves, corners, at_ridge & is_gable, at_ridge, slants, in_fin]
    turns = np.select(kinds, [lean, pi, bend, -bend, -acos(-(np.sin(lean) ** 2)), -pi], 0)
    is_free = (turns != 0) & is_gable & ~corners & ~in_fin
    panels = dot(hinges.sheet.centre - hinges.ends[base, 0], up) > 0
    return SealedEnd(panels, corners, turns, is_free, is_pitched, up)
