"""Occlusion culling: passing over walls that are plainly hidden, so that the sweep has fewer to sort.

This is a conservative depth buffer over direction. The turn is divided into equal sectors. An opaque wall that covers a
whole sector ends all sight there by its further end at the latest. A wall is hidden if, in each sector that it touches,
even its nearest point is beyond that horizon.
"""

from math import pi

import numpy as np

from ..arrays import Bools, Complexes, Floats, items, ranges
from .occluders import Occluders

# To a turn. Within these bounds there are as many as let the average wall cover a few.
FEWEST_SECTORS = 1024
MOST_SECTORS = 1 << 15
SECTORS_A_WALL = 3
# In sectors, and far above the error of an angle. A wall covers this much less than it seems to, and touches this much
# more, so that a doubt always keeps a wall.
SECTOR_SLACK = 1e-6
# In turns. A wall across the start of the turn seems to go back by half a turn or more, and rounding by almost none.
WRAPS_BEYOND = 1 / 4


def may_show(walls: Occluders) -> Bools:
    """Which walls are not certainly behind opaque ones."""
    start = _turns_to(walls.start)
    stop = _turns_to(walls.end)
    stop = np.where(stop < start - WRAPS_BEYOND, stop + 1, np.maximum(stop, start))
    count = _sector_count(float(np.mean(stop - start)))
    start, stop = count * start, count * stop
    horizon = _horizons(walls, start, stop, count)
    first = np.floor(start - SECTOR_SLACK).astype(np.int64)
    last = np.floor(stop + SECTOR_SLACK).astype(np.int64)
    wall, sector = ranges(first, last - first + 1)
    shows = _least_distances(walls)[wall] <= horizon[sector % count + count * walls.eye_id[wall]]
    return np.bincount(wall[shows], minlength=len(walls)) > 0


def _sector_count(mean_width: float) -> int:
    """For walls that each take up about this share of a turn."""
    narrowest = SECTORS_A_WALL / MOST_SECTORS
    return max(int(SECTORS_A_WALL / max(mean_width, narrowest)), FEWEST_SECTORS)


def _turns_to(points: Complexes) -> Floats:
    """Directions, from 0 to 1."""
    return (np.arctan2(points.imag, points.real) + pi) / (2 * pi)


def _horizons(walls: Occluders, start: Floats, stop: Floats, count: int) -> Floats:
    """For each sector of one eye after another, a distance beyond which nothing is seen."""
    first = np.ceil(start + SECTOR_SLACK).astype(np.int64)
    counts = np.maximum(np.floor(stop - SECTOR_SLACK).astype(np.int64) - first, 0) * walls.opaque
    covered = items(first, counts) % count + (count * walls.eye_id).repeat(counts)
    furthest = np.maximum(np.abs(walls.start), np.abs(walls.end))
    horizon = np.full(count * (int(walls.eye_id.max()) + 1), np.inf)
    np.minimum.at(horizon, covered, furthest.repeat(counts))
    return horizon


def _least_distances(walls: Occluders) -> Floats:
    """From the eye to each wall."""
    share = np.clip((walls.start / (walls.start - walls.end)).real, 0, 1)
    return np.abs(walls.start + (walls.end - walls.start) * share)
