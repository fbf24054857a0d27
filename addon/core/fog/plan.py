"""The walls that an eye at some height looks among, and where an eye that is exactly on one of them looks from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..geometry import length, nearest_on_segments
from . import solids
from .obstacles import Obstacles, Walls, boxes_near
from .shadows import Eye
from .walls import welded, without_seams

# An eye on a wall steps this many roundings off it, which no texel is fine enough to show.
STEP_OFF = 16
# Of two sides that are alike it takes the one more this way, which runs along no wall of a square or hexagonal grid.
FAVOURED = np.array([-0.8, -0.6])
# Angles between walls that differ by less than this are alike: one degree, so that whole degrees round steadily.
SAME_ANGLE = np.pi / 180


@dataclass(frozen=True, eq=False)
class Plan:
    walls: Walls
    far_piece: Ints  # per wall: its own, or that which a bridge leads to
    open_ends: Floats  # (N, 2): where sight can slip through
    # The walls again, with lids, for a second look that also enters the pieces that need those. None if there are none.
    with_lids: Walls | None


class Storey:
    """The obstacles at one height. Where two solids touch, the wall between them matters only to an eye inside one."""

    def __init__(self, obstacles: Obstacles, weld: float, height: float) -> None:
        self._obstacles = obstacles
        self._weld = weld
        self._section = solids.section_at(obstacles, height)
        self._sealed = self._section.sealed

    def plan_for(self, eye: Eye) -> Plan:
        differs = self._outer is not self._sealed or len(self._section.lids.ends)
        within = differs and solids.is_within(self._section.loops, np.arange(self._obstacles.count), eye.x, eye.y)
        return self.whole if within else self.from_outside

    def off_walls(self, eye: Eye) -> Eye:
        """An eye on a wall would see both its sides, so it steps into one of the angles between the walls there.

        It takes one that is not in a solid if it can, then the widest, and so always the same.
        """
        rounding = self._obstacles.rounding
        place = np.array([eye.x, eye.y])
        if not len(spokes := _spokes(self.plan_for(eye).walls, place, rounding)):
            return eye
        angles = np.diff(spokes, append=spokes[0] + 2 * np.pi)
        ways = np.column_stack([np.cos(spokes + angles / 2), np.sin(spokes + angles / 2)])
        spots = place + ways * (STEP_OFF * rounding)
        loops = self._section.loops
        owner = self._obstacles.owner  # by object, so that a hollow one has air in it
        in_the_open = [
            angle > SAME_ANGLE and not solids.is_within(loops, owner, *spot) for angle, spot in zip(angles, spots)
        ]
        x, y = spots[np.lexsort(np.array([ways @ FAVOURED, np.rint(angles / SAME_ANGLE), in_the_open]))[-1]].tolist()
        return replace(eye, x=x, y=y)

    @cached_property
    def from_outside(self) -> Plan:
        return self._plan(self._outer, solids.exposed_lids(self._obstacles, self._section), from_outside=True)

    @cached_property
    def whole(self) -> Plan:
        """With every wall, each of one piece."""
        return self._plan(self._sealed, self._section.lids, from_outside=False)

    @cached_property
    def _outer(self) -> Walls:
        return without_seams(self._sealed, self._obstacles.rounding)

    def _plan(self, sealed: Walls, lids: Walls, from_outside: bool) -> Plan:
        lidded = self._section.lidded
        walls, far_piece, open_ends = welded(
            Walls.join([lidded, sealed]), self._weld, self._obstacles.rounding, from_outside
        )
        if not len(lids.ends):
            return Plan(walls, far_piece, open_ends, None)
        needs_lids = (np.arange(len(walls.ends)) < len(lidded.ends)) & np.isin(walls.piece, lids.piece)
        return Plan(replace(walls, solid=walls.solid & ~needs_lids), far_piece, open_ends, Walls.join([walls, lids]))


def _spokes(walls: Walls, place: Floats, rounding: float) -> Floats:
    """The directions, sorted, in which walls leave a point that is on them."""
    if not len(close := boxes_near(walls.boxes, place[0], place[1], rounding)):
        return np.empty(0)
    ends = walls.ends[close] - place
    ends = ends[length(nearest_on_segments(np.zeros(2), ends[:, 0], ends[:, 1])) <= rounding]
    # Along the wall itself, as the direction to an end that is near would be mostly rounding.
    along = (ends - ends[:, ::-1])[length(ends) > 2 * rounding]
    return np.sort(np.arctan2(along[:, 1], along[:, 0]))
