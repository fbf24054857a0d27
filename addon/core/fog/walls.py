"""Tidying walls: merging what is one wall, and closing small gaps."""

import numpy as np

from ..arrays import Floats, Ints, components, group, marked
from ..geometry import cross2, length, nearest_on_segments, touching_boxes, unit
from .obstacles import Walls


def _nodes(walls: Walls) -> tuple[Ints, Ints]:
    """(N, 2): the numbers of the points at which walls start and end; and how many walls meet at each."""
    node = group(walls.ends.reshape(-1, 2))[0]
    return node.reshape(-1, 2), np.bincount(node)


def simplified(walls: Walls, rounding: float) -> Walls:
    """Join walls that continue in a straight line, and drop those between two solids that touch."""
    walls = _straightened(walls.take((walls.ends[:, 0] != walls.ends[:, 1]).any(axis=1)), rounding)
    node, _ = _nodes(walls)
    pair, _ = group(np.sort(node, axis=1))
    forward = node[:, 0] < node[:, 1]
    shared = marked(len(node), pair[walls.solid & forward]) & marked(len(node), pair[walls.solid & ~forward])
    inner = walls.solid & shared[pair]
    return _straightened(walls.take(~inner), rounding) if inner.any() else walls


def _straightened(walls: Walls, rounding: float) -> Walls:
    node, degree = _nodes(walls)
    leaving = np.full(len(degree), -1)
    leaving[node[:, 0]] = np.arange(len(node))
    after, along = leaving[node[:, 1]], unit(walls.ends[:, 1] - walls.ends[:, 0])
    straight = (degree[node[:, 1]] == 2) & (after >= 0) & (length(along - along[after]) < 1e-3)
    straight &= walls.solid == walls.solid[after]
    run = components(len(node), np.flatnonzero(straight), after[straight])
    joined = walls.take(np.unique(run, return_index=True)[1])
    opens = ~marked(len(node), after[straight])
    joined.ends[run[opens], 0], joined.ends[run[~straight], 1] = walls.ends[opens, 0], walls.ends[~straight, 1]
    # Many slight bends make a curve, which keeps its walls.
    off = cross2(unit(joined.ends[:, 1] - joined.ends[:, 0])[run], walls.ends[:, 0] - joined.ends[run, 0])
    curved = marked(len(joined.solid), run[np.abs(off) > rounding]) | ~marked(len(joined.solid), run[opens])
    return Walls.join([joined.take(~curved), walls.take(curved[run])])


def welded(walls: Walls, distance: float, rounding: float) -> tuple[Walls, Floats]:
    """Bridge each loose end to the walls within `distance`, and each corner to other pieces' corners.

    Also returns the (N, 2) loose ends that are left: where sight can slip through.
    """
    node, degree = _nodes(walls)
    loose = np.flatnonzero(degree[node.ravel()] == 1)
    points, reach = walls.ends.reshape(-1, 2), max(distance, rounding)
    end, wall = touching_boxes(points[loose] - reach, points[loose] + reach, walls.boxes[:2].T, walls.boxes[2:].T)
    end = loose[end]
    targets = nearest_on_segments(points[end], walls.ends[wall, 0], walls.ends[wall, 1])
    # A short wall's end is near its own neighbour without there being a gap.
    own = (node[wall] == node[end // 2, 1 - end % 2][:, None]).any(axis=1)
    close = ~own & (length(targets - points[end]) <= reach)
    bridges = [np.stack([points[end], targets], axis=1)[close]]
    if distance > 0:
        corner = np.unique(node.ravel(), return_index=True)[1]
        i, j = (
            corner[k]
            for k in touching_boxes(
                points[corner], points[corner] + distance, points[corner], points[corner] + distance
            )
        )
        apart = (i < j) & (walls.piece[i // 2] != walls.piece[j // 2]) & (length(points[i] - points[j]) <= distance)
        bridges.append(np.stack([points[i], points[j]], axis=1)[apart])
    new = np.concatenate(bridges)
    new = new[length(new[:, 1] - new[:, 0]) > rounding]
    result = Walls.join([walls, Walls(new, np.zeros(len(new), bool), np.full(len(new), -1))])
    return result, points[np.setdiff1d(loose, end[close])]
