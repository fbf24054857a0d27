"""Gussets: two small panels that join two walls at a corner, and fold away as the walls rise.

The walls' angles say it all, and the gusset's three creases take those that close. Where the walls meet, the gusset is
shut and could point any way, so it is laid against one of them.
"""

from dataclasses import dataclass
from math import pi

import numpy as np

from ..arrays import Bools, Floats, Ints, components, marked
from ..bridges import are_bridges
from ..geometry import cross, length, transform_vectors
from .linkage.hinges import Hinges

# Two hinges run different ways if the sine between them is above this.
SPREADS = 0.1
# Walls meet, and a gusset's halves are alike, within this many radians.
MEET = 0.005
# Panels are alike if their areas differ by less than this share.
ALIKE = 0.01
# First guesses for a gusset that stays open, per radian of its walls: its sides and its middle, inward and outward.
INWARD, OUTWARD = (1.4, -2, 1.4), (-0.5, 2, -0.5)


@dataclass(frozen=True, eq=False)
class Gussets:
    """Each row runs from one wall through both halves to the other wall."""

    hinges: Ints  # (N, 3)
    panels: Ints  # (N, 4)

    @property
    def halves(self) -> Ints:
        return self.panels[:, 1:3]


def gussets_of(hinges: Hinges, among: Bools) -> Gussets:
    """Pairs of panels on a ring, with no other hinge on one than the three `among` some. The smallest are taken."""
    area = hinges.sheet.area
    ringed = np.flatnonzero(~are_bridges(len(area), hinges.sides.T))
    has_two = np.bincount(hinges.sides[:, ringed].ravel(), minlength=len(area)) == 2
    middles = ringed[has_two[hinges.sides[:, ringed]].all(axis=0)]
    is_used = np.zeros(len(area), bool)
    rows: list[list[int]] = []
    for middle in middles[np.argsort(area[hinges.sides[:, middles]].sum(axis=0), kind="stable")].tolist():
        halves = hinges.sides[:, middle]
        sides = np.array(
            [ringed[(hinges.sides[:, ringed] == half).any(axis=0) & (ringed != middle)][0] for half in halves]
        )
        walls = hinges.sides[:, sides].sum(axis=0) - halves
        spreads = (length(cross(hinges.axes[sides], hinges.axes[middle])) > SPREADS).all()
        is_left = ~(is_used | marked(len(area), halves))[hinges.sides].any(axis=0)
        if np.ptp(components(len(area), *hinges.sides[:, is_left])[walls]):  # another gusset is on its ring
            continue
        if np.ptp(area[[*halves, *walls]]) < ALIKE * area[halves[0]]:  # the pleats of a fan
            continue
        if spreads and among[[*sides, middle]].all() and not is_used[[*halves, *walls]].any() and walls[0] != walls[1]:
            rows.append([sides[0], middle, sides[1], walls[0], *halves, walls[1]])
            is_used[halves] = True
    table = np.array(rows, np.int64).reshape(-1, 7)
    is_whole = ~is_used[table[:, [3, 6]]].any(axis=1)
    return Gussets(table[is_whole, :3], table[is_whole, 3:])


def closing_angles(
    hinges: Hinges, gussets: Gussets, angles: Floats, senses: Ints, is_bare: Bools | None
) -> tuple[Floats, Bools]:
    """All hinges' angles with the gussets' filled in, and which are only first guesses.

    A gusset goes inside, unless its middle has the walls' own sense. It lies against a wall that `is_bare`, if it can,
    and against none without those.
    """
    in_gusset = marked(hinges.count, gussets.hinges.ravel())
    angles, is_free = np.where(in_gusset, 0, angles), in_gusset.copy()
    ideal = hinges.ideal(hinges.composed(angles, ~in_gusset))
    is_walls = ~in_gusset & ~are_bridges(len(ideal), hinges.sides.T)
    for own, walls in zip(gussets.hinges, gussets.panels[:, [0, 3]]):
        turned = angles[np.isin(hinges.sides, walls).any(axis=0) & is_walls]
        lean = float(turned.mean()) if len(turned) else 0.0
        is_outward = senses[own[1]] * lean > 0
        angles[own] = np.clip(lean * np.array(OUTWARD if is_outward else INWARD), -0.9 * pi, 0.9 * pi)
        if is_bare is not None and _is_shut(hinges, own, ideal[walls]):
            against, middle, other = own if _takes_first(hinges, own, walls, is_bare) else own[::-1]
            shut = np.sign(lean) * (-pi if is_outward else pi)
            angles[[against, middle, other]] = shut, -shut, np.sign(lean) * pi / 2
            is_free[[against, middle]] = False
        if (senses[own] * angles[own] < 0).any():  # they say that it folds in some other way
            angles[own] = np.where(senses[own] == 0, angles[own], senses[own] * pi / 2)
            is_free[own] = True
    return angles, is_free


def _is_shut(hinges: Hinges, own: Ints, walls: Floats) -> bool:
    """Whether a gusset's halves are alike, and its walls meet in their (2, 4, 4) places."""
    sides, middle = hinges.axes[own[[0, 2]]], hinges.axes[own[1]]
    sides = sides * np.sign(sides @ middle)[:, None]
    one, other = transform_vectors(walls, sides)
    return bool(length(one - other) < MEET and np.ptp(np.arccos(sides @ middle)) < MEET)


def _takes_first(hinges: Hinges, own: Ints, walls: Ints, is_bare: Bools) -> bool:
    """The bare wall, or else the larger. Of walls that are alike, opposite ones are taken, as on a glued tray."""
    areas = np.round(hinges.sheet.area[walls] / hinges.sheet.area[walls].sum() / ALIKE)
    first, second = np.column_stack([is_bare[walls], areas, np.abs(hinges.axes[own[[0, 2]], 0])]).tolist()
    return first >= second
