"""Joining segments that continue in a straight line, so that the border of a dense grid is four segments.

A segment runs straight on into the next if they alone meet at a node, and point the same way. Such links make chains,
and each chain becomes one segment. A chain of many slight bends is a curve, and keeps its segments.
"""

import numpy as np

from .arrays import Bools, Floats, Ints, components, marked
from .geometry import dot, length, unit

# Unit directions that differ by less than this may be one line. Whether they are is then judged by distance.
SAME_DIRECTION = 1e-3


def straightened(segments: Floats, nodes: Ints, kind: Ints, tolerance: float) -> tuple[Floats, Ints]:
    """Fewer (N, 2, K) segments that stay within `tolerance` of the given ones, and for each one of its originals.

    The (N, 2) `nodes` number the points at which segments start and end. Only segments of one `kind` are joined.
    """
    successor, continues = _successors(segments, nodes, kind)
    chain = components(len(segments), np.flatnonzero(continues), successor[continues])
    first = np.unique(chain, return_index=True)[1]
    opens = ~marked(len(segments), successor[continues])
    joined = segments[first]
    joined[chain[opens], 0] = segments[opens, 0]
    joined[chain[~continues], 1] = segments[~continues, 1]

    is_loop = ~marked(len(first), chain[opens])
    curved = is_loop | marked(len(first), chain[_distances(segments[:, 0], joined[chain]) > tolerance])
    kept = np.flatnonzero(curved[chain])
    return np.concatenate([joined[~curved], segments[kept]]), np.concatenate([first[~curved], kept])


def _successors(segments: Floats, nodes: Ints, kind: Ints) -> tuple[Ints, Bools]:
    """For each segment: one that starts where it ends, and whether it runs straight on into that."""
    degree = np.bincount(nodes.ravel())
    leaving = np.full(len(degree), -1)
    leaving[nodes[:, 0]] = np.arange(len(nodes))
    successor = leaving[nodes[:, 1]]
    direction = unit(segments[:, 1] - segments[:, 0])
    alone = (degree[nodes[:, 1]] == 2) & (successor >= 0)
    return successor, alone & (kind == kind[successor]) & (length(direction - direction[successor]) < SAME_DIRECTION)


def _distances(points: Floats, segments: Floats) -> Floats:
    """From each point to the line of its segment."""
    direction = unit(segments[:, 1] - segments[:, 0])
    to_point = points - segments[:, 0]
    return length(to_point - direction * dot(to_point, direction)[:, None])
