"""A tube's ends that are all of a piece, as on a milk carton.

Two opposite walls each go on in a triangle, the *gable*. As the two *roofs* between them lean in, the gables sink in
with them, and the corners beside each gable shut against the roofs. Above the ridge all four close to one *fin*.
"""

from dataclasses import dataclass
from functools import cached_property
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


@dataclass(frozen=True, eq=False)
class _Measured:
    """All hinges, measured from one end of a gable's base."""

    x: Floats  # (H, 2): along the eaves
    y: Floats  # up from them
    width: float  # of the gable
    height: float
    play: float

    @cached_property
    def is_level(self) -> Bools:
        return np.ptp(self.y, axis=1) < SQUARE * np.ptp(self.x, axis=1)

    @cached_property
    def is_upright(self) -> Bools:
        return np.ptp(self.x, axis=1) < SQUARE * np.ptp(self.y, axis=1)

    @cached_property
    def eaves(self) -> Bools:
        return self.is_level & (np.abs(self.y).max(axis=1) < self.play)

    @cached_property
    def is_beyond(self) -> Bools:
        return (self.y.min(axis=1) > -self.play) & ~self.eaves

    @cached_property
    def between_walls(self) -> Floats:
        """The x of each of the tube's corners."""
        return np.sort(self.x[self.is_upright & (np.abs(self.y.max(axis=1)) < self.play), 0])

    @cached_property
    def corners(self) -> Bools:
        return self.is_upright & self.is_beyond & (np.abs(self.x[:, :1] - self.between_walls) < self.play).any(axis=1)

    @cached_property
    def is_gable(self) -> Bools:
        """Over a wall that has a gable, as every other one does."""
        wall = self.between_walls.searchsorted(self.x.mean(axis=1))
        return (wall - self.between_walls.searchsorted(self.width / 2)) % 2 == 0

    @property
    def is_sealed(self) -> bool:
        """Whether there are four walls, and the gable is joined to a roof."""
        is_beside = np.abs(self.x[:, 0] - self.width / 2) < self.width / 2 + self.play
        return len(self.between_walls) in (3, 4) and bool((self.corners & is_beside).any())

    @property
    def ridge(self) -> float:
        """How far the roofs reach: to their own crease, if they have one about as high as the gable."""
        levels = self.y[self.is_level & self.is_beyond & ~self.is_gable, 0]
        near = levels[np.abs(levels - self.height) < 2 * EVEN * self.width]
        return float(near[np.abs(near - self.height).argmin()]) if len(near) else self.height


def _end_at(hinges: Hinges, base: int, tip: Floats) -> SealedEnd | None:
    """The end that has a gable on some hinge, if it is one."""
    width, along = float(hinges.lengths[base]), -hinges.axes[base]
    rise = tip - hinges.ends[base].mean(axis=0)
    up = unit(rise - along * (rise @ along))
    places = hinges.ends - hinges.ends[base, 0]
    lines = _Measured(places @ along, places @ up, width, float(rise @ up), PLAY * hinges.size)
    if abs(rise @ along) > EVEN * width or lines.height < (0.5 - EVEN) * width or not lines.is_sealed:
        return None
    is_pitched = lines.ridge > (0.5 + EVEN / 4) * width
    panels = dot(hinges.sheet.centre - hinges.ends[base, 0], up) > 0
    return SealedEnd(panels, lines.corners, *_turns(lines, is_pitched), is_pitched, up)


def _turns(lines: _Measured, is_pitched: bool) -> tuple[Floats, Bools]:
    """Those of the hinges, and which are only first guesses."""
    lean = asin(lines.width / 2 / lines.ridge) if is_pitched else pi / 2
    at_ridge = lines.is_level & (np.abs(lines.y[:, 0] - lines.ridge) < lines.play)
    in_gable = lines.is_beyond & lines.is_gable & ~lines.is_level & ~lines.corners
    slants = in_gable & ~lines.is_upright & (lines.y.max(axis=1) < lines.height + lines.play)
    in_fin = in_gable & lines.is_upright & (lines.y.min(axis=1) > lines.height - lines.play)
    # On a flat end, the fin is laid over to one side.
    bend = lean if is_pitched else pi * (np.sort(lines.x[in_fin, 0]).searchsorted(lines.x.mean(axis=1)) % 2)

    kinds = [lines.eaves, lines.corners, at_ridge & lines.is_gable, at_ridge, slants, in_fin]
    turns = np.select(kinds, [lean, pi, bend, -bend, -acos(-(np.sin(lean) ** 2)), -pi], 0)
    return turns, (turns != 0) & lines.is_gable & ~lines.corners & ~in_fin
