"""Closing the small gaps between walls, through which sight would slip in thin rays.

No wall is moved. Each end of a wall is paired with the walls that pass close by, and where there is open air between
the two, a short wall is added from the end to the nearest point of the other: a *bridge*. In a crowd of walls
a few bridges stand for all (`crowds.py`).

Ends are numbered 2 w for the start of wall w, and 2 w + 1 for its end.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..geometry import as_complex, length, nearest_on_segments, touching_boxes
from . import crowds
from .walls import Walls

# A gap within one piece lies across from a wall: the sine of its angle to that wall is at least this.
ACROSS = 0.7
# How many times as far an end in a crowd looks the next time.
FURTHER = 2.5


@dataclass(frozen=True, eq=False)
class Welded:
    walls: Walls  # the given ones, and then the bridges
    far_piece: Ints  # per wall: its own piece, or that which a bridge leads to
    open_ends: Floats  # (N, 2): the loose ends that are left, where sight can slip through


@dataclass(frozen=True, eq=False)
class _Approaches:
    """Pairs of an end and a wall that is close to it."""

    end: Ints
    wall: Ints
    point: Floats  # (N, 2): where the end is
    nearest: Floats  # (N, 2): the wall's nearest point
    distance: Floats

    def take(self, which: Bools) -> "_Approaches":
        rows = np.flatnonzero(which)
        columns: list[Array] = [self.end, self.wall, self.point, self.nearest, self.distance]
        return _Approaches(*(column.take(rows, axis=0) for column in columns))


def welded(walls: Walls, max_gap: float, rounding: float, from_outside: bool = False) -> Welded:
    """The walls, with a bridge from each of their ends to each wall that is a gap of at most `max_gap` away.

    Seen `from_outside` the solids there is no gap within one.
    """
    node = walls.nodes()
    node_of_end = node.ravel()
    is_loose = np.bincount(node_of_end)[node_of_end] == 1
    # One end speaks for each node. With no gaps to close, all that is asked is which loose ends touch a wall.
    tried = np.unique(node_of_end, return_index=True)[1] if max_gap > 0 else np.flatnonzero(is_loose)
    widest = max(max_gap, rounding)
    points = walls.ends.reshape(-1, 2)
    radii = crowds.first_radii(points[tried], widest) if max_gap > 0 else np.full(len(tried), widest)
    is_open = is_loose.copy()
    parts = [walls]
    far_pieces = [walls.piece]
    # An end in a crowd looks close by first, and further only while it is open to some side.
    while len(tried):
        pairs = _approaches(walls, node, tried, radii)
        is_open[pairs.end] = False
        gaps = pairs.take((pairs.distance > rounding) & _is_gap(walls, pairs, is_loose, rounding, from_outside))
        is_needed, is_done = crowds.thinned(gaps.end, as_complex(gaps.nearest - gaps.point), len(points))
        is_done[tried[radii >= widest]] = True
        bridged = gaps.take(is_needed & is_done[gaps.end])
        spanned = np.stack([bridged.point, bridged.nearest], axis=1)
        parts.append(Walls(spanned, np.zeros(len(spanned), bool), walls.piece[bridged.end // 2]))
        far_pieces.append(walls.piece[bridged.wall])
        radii = np.minimum(FURTHER * radii[~is_done[tried]], widest)
        tried = tried[~is_done[tried]]
    return Welded(Walls.join(parts), np.concatenate(far_pieces), open_ends=points[is_open])


def _approaches(walls: Walls, node: Ints, ends: Ints, radii: Floats) -> _Approaches:
    """Pair some ends with the walls that come within the radius of each."""
    points = walls.ends.reshape(-1, 2)
    low, high = points[ends] - radii[:, None], points[ends] + radii[:, None]
    which, wall = touching_boxes(low, high, walls.boxes[:2].T, walls.boxes[2:].T)
    end = ends[which]
    point = points.take(end, axis=0)
    nearest = nearest_on_segments(point, points.take(2 * wall, axis=0), points.take(2 * wall + 1, axis=0))
    pairs = _Approaches(end, wall, point, nearest, length(nearest - point))
    # A short wall's end is close to its own wall, and to the neighbour at its other end, without there being a gap.
    other_node = node.ravel()[end ^ 1]
    apart = (node[wall, 0] != other_node) & (node[wall, 1] != other_node)
    return pairs.take(apart & (pairs.distance <= radii[which]))


def _is_gap(walls: Walls, pairs: _Approaches, is_loose: Bools, rounding: float, from_outside: bool) -> Bools:
    """Which pairs have open air between them."""
    same_piece = walls.piece[pairs.end // 2] == walls.piece[pairs.wall]
    to_the_right = -1j * walls.directions[pairs.wall]
    in_front = (as_complex(pairs.point - pairs.nearest) * to_the_right.conj()).real
    # Behind a solid wall is no air. Any other wall has two fronts.
    one_sided = walls.solid[pairs.wall] & (same_piece | from_outside)
    in_front = np.where(one_sided, in_front, np.abs(in_front))
    is_buried = in_front < rounding - pairs.distance  # straight behind the wall
    # In a corner's own piece, most walls close by just continue its outline.
    is_own_corner = same_piece & ~is_loose[pairs.end]
    return np.where(is_own_corner, in_front > ACROSS * pairs.distance, ~is_buried)
