"""Closing the holes that are left where the strips of several creases meet.

A hole is a loop of ribs. Its cap is a Coons patch, carried over to any number of sides by Wachspress coordinates. Where
one crease is folded across another, that is the piece of a torus that real paper makes.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, components, marked

# Rings of points inside a patch, between its rim and its centre.
RINGS = 3
# A point's distance from a side of the unit polygon is at least this, as the coordinates divide by it.
OFF_SIDE = 1e-9


class Cap(NamedTuple):
    """The cap for a loop. Its faces count the loop's points first, and then its own."""

    weights: Floats  # its points, as weights of the ribs' points
    quads: Ints
    triangles: Ints


def loops(rims: Ints, free: Ints, vertex_count: int) -> list[Ints]:
    """The closed loops among the `free` ribs, in order around each, as an (N, sides) array for each number of sides."""
    leaving = np.full(vertex_count, -1)
    leaving[rims[free, 0]] = np.arange(len(free))
    after = leaving[rims[free, -1]]
    loop = components(len(free), np.flatnonzero(after >= 0), after[after >= 0])
    sides = np.bincount(loop)
    first = np.unique(loop, return_index=True)[1]
    closed = ~marked(len(sides), loop[after < 0]) & (sides > 1)
    result: list[Ints] = []
    for size in np.unique(sides[closed]):
        walk = [first[closed & (sides == size)]]
        while len(walk) < size:
            walk.append(after[walk[-1]])
        result.append(free[np.stack(walk, axis=1)])
    return result


def cap(sides: int, segments: int) -> Cap:
    """For a loop of ribs that have `segments` edges each."""
    around = sides * segments
    here = np.arange(around)
    ahead = np.roll(here, -1)
    quads = np.stack([here, ahead, ahead + around, here + around], axis=1)
    triangles = np.stack([here, ahead, np.full(around, around)], axis=1) + RINGS * around
    return Cap(_weights(sides, segments), np.concatenate([quads + ring * around for ring in range(RINGS)]), triangles)


def _weights(sides: int, segments: int) -> Floats:
    """Each side pulls a point toward one spot of that side. The corners, which two sides count, are taken off once."""
    corner = _wachspress(sides, segments)
    next_corner = np.roll(corner, -1, axis=1)
    pull = corner + next_corner
    spot = next_corner / pull * segments
    weights = pull[..., None] * np.maximum(1 - np.abs(spot[..., None] - np.arange(segments + 1)), 0)
    weights[..., 0] -= corner
    return weights.reshape(len(corner), -1)


def _wachspress(sides: int, segments: int) -> Floats:
    """(N, sides): the coordinates of the cap's points within a regular polygon, ring by ring and then its centre."""
    angles = 2 * np.pi * np.arange(sides + 1) / sides
    polygon = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    share = np.linspace(0, 1, segments + 1)[:-1, None]
    rim = (polygon[:-1, None] * (1 - share) + polygon[1:, None] * share).reshape(-1, 2)
    points = np.concatenate([*(rim * (1 - ring / (RINGS + 1)) for ring in range(1, RINGS + 1)), np.zeros((1, 2))])
    middles = (angles[:-1] + angles[1:]) / 2
    to_side = np.maximum(np.cos(np.pi / sides) - points @ np.stack([np.cos(middles), np.sin(middles)]), OFF_SIDE)
    weights = 1 / (to_side * np.roll(to_side, 1, axis=1))
    return weights / weights.sum(axis=1, keepdims=True)
