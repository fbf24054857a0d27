"""Where on the flat sheet each step's flap is, by which a step without a name is told from the others."""

import numpy as np

from ..arrays import Floats, Ints
from ..geometry import TINY, basis, cross, length, unit
from .sheet import Sheet
from .steps.swing import Swing

# How far from its hinge a flap is taken to be, as a share of the sheet. So half of a sheet is not in its middle third.
ONTO_FLAP = 1 / 5
# Spots that agree to this many decimals are the same.
DECIMALS = 3


def spots(flat: Sheet, folded: Sheet) -> tuple[Ints, Floats]:
    """The steps that turn a flap, and for each x and y of a spot beside its hinge, from -1/2 to 1/2 of the sheet."""
    normal = flat.rest_normal[0]
    axes = basis(normal)[:2]
    outline = axes @ flat.pattern.mesh.vertices.T
    low, high = outline.min(axis=1), outline.max(axis=1)
    swings = {number: move for number, move in enumerate(folded.moves) if isinstance(move, Swing) and len(move.spans)}
    middle, along = np.array([move.hinge_line for move in swings.values()]).reshape(-1, 2, 3).swapaxes(0, 1)
    on_hinge = (middle @ axes.T - (low + high) / 2) / np.maximum(high - low, TINY)
    toward_flap = unit(cross(normal, along)) @ axes.T
    return np.array(list(swings), np.int64), np.round(on_hinge + ONTO_FLAP * toward_flap, DECIMALS)


def place_among(spot: Floats, others: Floats) -> tuple[int, int, int]:
    """A spot's row and column on a grid of three by three, and its number among (N, 2) others in that cell.

    They are numbered outward from the sheet's middle, whatever the order of their steps. A spot that is alone has 0.
    """
    column, row = own_cell = _cells(spot)
    near = np.unique(others[(_cells(others) == own_cell).all(axis=1)], axis=0)
    outward = near[np.argsort(length(near), kind="stable")]
    number = int((outward == spot).all(axis=1).argmax()) + 1 if len(near) > 1 else 0
    return int(row), int(column), number


def _cells(points: Floats) -> Floats:
    return np.clip(np.round(3 * points), -1, 1) + 1
