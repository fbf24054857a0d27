"""Tidying walls: merging what is one wall, and closing small gaps."""

import numpy as np

from ..arrays import Floats, Ints, group, marked
from ..geometry import dot, length, nearest_on_segments, touching_boxes, unit
from ..segments import straightened
from .obstacles import Walls

# A gap within one piece lies across from a wall: the sine of its angle to that wall is at least this.
ACROSS = 0.7


def _nodes(walls: Walls) -> tuple[Ints, Ints]:
    """(N, 2): the numbers of the points at which walls start and end; and how many walls meet at each."""
    node = group(walls.ends.reshape(-1, 2))[0]
    return node.reshape(-1, 2), np.bincount(node)


def without_seams(walls: Walls, rounding: float) -> Walls:
    """Drop the simplified walls between two solids that touch. Gives the same object if there are none."""
    node, _ = _nodes(walls)
    pair, _ = group(np.sort(node, axis=1))
    forward = node[:, 0] < node[:, 1]
    shared = marked(len(node), pair[walls.solid & forward]) & marked(len(node), pair[walls.solid & ~forward])
    seams = walls.solid & shared[pair]
    return simplified(walls.take(~seams), rounding, across_pieces=True) if seams.any() else walls


def simplified(walls: Walls, rounding: float, across_pieces: bool = False) -> Walls:
    """Join walls that continue in a straight line, and drop those without length."""
    walls = walls.take((walls.ends[:, 0] != walls.ends[:, 1]).any(axis=1))
    kind = walls.solid + (0 if across_pieces else 2) * walls.piece
    ends, original = straightened(walls.ends, _nodes(walls)[0], kind, rounding)
    return Walls(ends, walls.solid[original], walls.piece[original])


def welded(walls: Walls, distance: float, rounding: float, from_outside: bool = False) -> tuple[Walls, Ints, Floats]:
    """The walls, and after them a bridge from each of their ends to each wall that is a gap of at most `distance` away.

    Seen `from_outside` the solids there is no gap within one. Also returns the piece at each one's far end, and the
    (N, 2) loose ends that are left: where sight can slip through.
    """
    node, degree = _nodes(walls)
    points = walls.ends.reshape(-1, 2)
    reach = max(distance, rounding)
    loose = degree[node.ravel()] == 1
    tried = np.unique(node.ravel(), return_index=True)[1] if distance > 0 else np.flatnonzero(loose)
    end, wall = touching_boxes(points[tried] - reach, points[tried] + reach, walls.boxes[:2].T, walls.boxes[2:].T)
    end = tried[end]
    # A short wall's end is near its own neighbour without there being a gap.
    other = ~(node[wall] == node[end // 2, 1 - end % 2][:, None]).any(axis=1)
    end, wall = end[other], wall[other]
    a, b = walls.ends[wall].swapaxes(0, 1)
    targets = nearest_on_segments(points[end], a, b)
    gap = length(targets - points[end])
    close = gap <= reach

    own = walls.piece[end // 2] == walls.piece[wall]
    in_front = dot(points[end] - targets, unit(b - a)[:, ::-1] * (1, -1))
    in_front = np.where(walls.solid[wall] & (own | from_outside), in_front, np.abs(in_front))
    # In a corner's own piece, most near walls just continue its outline.
    buried = in_front < rounding - gap
    is_gap = np.where(own & ~loose[end], in_front > ACROSS * gap, ~buried)
    bridged = close & (gap > rounding) & is_gap
    new = np.stack([points[end], targets], axis=1)[bridged]
    result = Walls.join([walls, Walls(new, np.zeros(len(new), bool), walls.piece[end[bridged] // 2])])
    return (
        result,
        np.append(walls.piece, walls.piece[wall[bridged]]),
        points[np.setdiff1d(np.flatnonzero(loose), end[close])],
    )
