"""The walls that an eye at some height looks among, and where an eye that is exactly on one of them looks from.

A *storey* is the obstacles cut at one height. It has two *plans*, each of welded walls and each made when first needed:
the whole one, and one for eyes outside every solid, which lacks the seams and the buried lids.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..geometry import length, nearest_on_segments
from . import solids
from .boxes import boxes_around
from .loops import is_within
from .obstacles import Obstacles
from .shadows import Eye
from .walls import Walls, without_seams
from .welding import welded

# In roundings. An eye on a wall steps this far off it, which no texel is fine enough to show.
STEP_OFF = 16
# In roundings. A wall that ends this close to an eye ends at the eye, and does not go on that way.
AT_EYE = 2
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

    def plan_for(self, eye: Eye) -> Plan:
        section = self._section
        has_seams = self._seamless is not section.sealed
        if has_seams or len(section.lids.ends):
            each_piece = np.arange(self._obstacles.piece_count)
            if is_within(section.loops, each_piece, eye.x, eye.y):
                return self.whole
        return self.from_outside

    def off_walls(self, eye: Eye) -> Eye:
        """An eye on a wall would see both its sides, so it steps into one of the angles between the walls there.

        It takes one that is not in a solid if it can, then the widest, and so always the same.
        """
        rounding = self._obstacles.rounding
        place = np.array([eye.x, eye.y])
        spokes = _spokes(self.plan_for(eye).walls, place, rounding)
        if not len(spokes):
            return eye
        angles = np.diff(spokes, append=spokes[0] + 2 * np.pi)
        bisectors = spokes + angles / 2
        directions = np.column_stack([np.cos(bisectors), np.sin(bisectors)])
        spots = place + directions * (STEP_OFF * rounding)
        in_the_open = [angle > SAME_ANGLE and not self.is_in_solid(*spot) for angle, spot in zip(angles, spots)]
        # The last key counts most.
        ranking = np.lexsort(np.array([directions @ FAVOURED, np.rint(angles / SAME_ANGLE), in_the_open]))
        x, y = spots[ranking[-1]].tolist()
        return replace(eye, x=x, y=y)

    def is_in_solid(self, x: float, y: float) -> bool:
        """Told by object and not by piece, so that a hollow one has air in it."""
        return is_within(self._section.loops, self._obstacles.object_of_piece, x, y)

    @property
    def solid_outlines(self) -> Walls:
        """Closed outlines around all that is solid, with the object of each in place of its piece."""
        loops = self._section.loops
        return replace(loops, piece=self._obstacles.object_of_piece[loops.piece])

    @cached_property
    def from_outside(self) -> Plan:
        return self._plan(self._seamless, solids.exposed_lids(self._obstacles, self._section), from_outside=True)

    @cached_property
    def whole(self) -> Plan:
        """With every wall, each of one piece."""
        return self._plan(self._section.sealed, self._section.lids, from_outside=False)

    @cached_property
    def _seamless(self) -> Walls:
        return without_seams(self._section.sealed, self._obstacles.rounding)

    def _plan(self, sealed: Walls, lids: Walls, from_outside: bool) -> Plan:
        lidded = self._section.lidded
        closed = welded(Walls.join([lidded, sealed]), self._weld, self._obstacles.rounding, from_outside)
        walls = closed.walls
        if not len(lids.ends):
            return Plan(walls, closed.far_piece, closed.open_ends, None)
        # The first look has no lids, so it must not enter a piece that it could leave through one.
        is_lidded = np.arange(len(walls.ends)) < len(lidded.ends)
        needs_lids = is_lidded & np.isin(walls.piece, lids.piece)
        without_lids = replace(walls, solid=walls.solid & ~needs_lids)
        return Plan(without_lids, closed.far_piece, closed.open_ends, Walls.join([walls, lids]))


def _spokes(walls: Walls, place: Floats, rounding: float) -> Floats:
    """The directions, as sorted angles, in which walls leave a point that is on them."""
    nearby = boxes_around(walls.boxes, place[0], place[1], rounding)
    if not len(nearby):
        return np.empty(0)
    ends = walls.ends[nearby] - place
    distance = length(nearest_on_segments(np.zeros(2), ends[:, 0], ends[:, 1]))
    ends = ends[distance <= rounding]
    # Along the wall itself, as the direction to an end that is close would be mostly rounding.
    along = (ends - ends[:, ::-1])[length(ends) > AT_EYE * rounding]
    return np.sort(np.arctan2(along[:, 1], along[:, 0]))
