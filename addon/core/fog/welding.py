"""Closing the small gaps between walls, through which sight would slip in thin rays.

No wall is moved. Each end of a wall is paired with the walls that pass close by, and where there is open air between
the two, a short wall is added from the end to the nearest point of the other: a *bridge*.

Ends are numbered 2 w for the start of wall w, and 2 w + 1 for its end.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..geometry import dot, length, nearest_on_segments, touching_boxes, unit
from .walls import Walls

# A gap within one piece lies across from a wall: the sine of its angle to that wall is at least this.
ACROSS = 0.7


@dataclass(frozen=True, eq=False)
class Welded:
    walls: Walls  # the given ones, and then the bridges
    far_piece: Ints  # per wall: its own piece, or that which a bridge leads to
    open_ends: Floats  # (N, 2): the loose ends that are left, where sight can slip through


@dataclass(frozen=True, eq=False)
class _Approaches:
    """Pairs of an end and a wall that may be close to it."""

    end: Ints
    wall: Ints
    point: Floats  # (N, 2): where the end is
    nearest: Floats  # (N, 2): the wall's nearest point
    distance: Floats


def welded(walls: Walls, max_gap: float, rounding: float, from_outside: bool = False) -> Welded:
    """The walls, with a bridge from each of their ends to each wall that is a gap of at most `max_gap` away.

    Seen `from_outside` the solids there is no gap within one.
    """
    node = walls.nodes()
    node_of_end = node.ravel()
    is_loose = np.bincount(node_of_end)[node_of_end] == 1
    # One end speaks for each node. With no gaps to close, all that is asked is which loose ends touch a wall.
    tried = np.unique(node_of_end, return_index=True)[1] if max_gap > 0 else np.flatnonzero(is_loose)
    radius = max(max_gap, rounding)
    pairs = _approaches(walls, node, tried, radius)
    is_close = pairs.distance <= radius
    bridged = is_close & (pairs.distance > rounding) & _is_gap(walls, pairs, is_loose, rounding, from_outside)

    spanned = np.stack([pairs.point, pairs.nearest], axis=1)[bridged]
    bridges = Walls(spanned, np.zeros(len(spanned), bool), walls.piece[pairs.end[bridged] // 2])
    still_open = np.setdiff1d(np.flatnonzero(is_loose), pairs.end[is_close])
    return Welded(
        Walls.join([walls, bridges]),
        far_piece=np.append(walls.piece, walls.piece[pairs.wall[bridged]]),
        open_ends=walls.ends.reshape(-1, 2)[still_open],
    )


def _approaches(walls: Walls, node: Ints, ends: Ints, radius: float) -> _Approaches:
    """Pair some ends with the walls whose boxes come within `radius` of them."""
    points = walls.ends.reshape(-1, 2)
    which, wall = touching_boxes(points[ends] - radius, points[ends] + radius, walls.boxes[:2].T, walls.boxes[2:].T)
    end = ends[which]
    # A short wall's end is close to its own wall, and to the neighbour at its other end, without there being a gap.
    other_node = node[end // 2, 1 - end % 2]
    apart = ~(node[wall] == other_node[:, None]).any(axis=1)
    end = end[apart]
    wall = wall[apart]
    point = points[end]
    nearest = nearest_on_segments(point, walls.ends[wall, 0], walls.ends[wall, 1])
    return _Approaches(end, wall, point, nearest, length(nearest - point))


def _is_gap(walls: Walls, pairs: _Approaches, is_loose: Bools, rounding: float, from_outside: bool) -> Bools:
    """Which pairs have open air between them."""
    same_piece = walls.piece[pairs.end // 2] == walls.piece[pairs.wall]
    direction = unit(walls.ends[pairs.wall, 1] - walls.ends[pairs.wall, 0])
    to_the_right = direction[:, ::-1] * (1, -1)
    in_front = dot(pairs.point - pairs.nearest, to_the_right)
    # Behind a solid wall is no air. Any other wall has two fronts.
    one_sided = walls.solid[pairs.wall] & (same_piece | from_outside)
    in_front = np.where(one_sided, in_front, np.abs(in_front))
    is_buried = in_front < rounding - pairs.distance  # straight behind the wall
    # In a corner's own piece, most walls close by just continue its outline.
    is_own_corner = same_piece & ~is_loose[pairs.end]
    return np.where(is_own_corner, in_front > ACROSS * pairs.distance, ~is_buried)
