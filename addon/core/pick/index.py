"""The public polygon index: a `DynamicGrid`, behind checks that name the polygon at fault."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets
from ..checks import query_points, whole
from ..errors import FlatworkError
from ..grid import Outlines
from .dynamic import DynamicGrid, Layout

# Products of two coordinates must not overflow.
MAX_COORDINATE = 1e150


class PolygonIndex:
    """Finds the polygons that hold points, exactly. The border belongs to the polygon.

    A polygon is a list of rings and a ring is N x 2, open or closed, in either winding. Inside is by the even-odd rule,
    so a ring within a ring is a hole. Ids are 0, 1, 2, ... in the order given.
    """

    def __init__(self, polygons: Iterable[Sequence[Any]] = ()) -> None:
        self._grid = DynamicGrid(Layout())
        self._grid.add(_read(polygons, 0))

    def __len__(self) -> int:
        return len(self._grid)

    def locate(self, points: Any) -> Ints:
        """For each of N x 2 points, the highest id that holds it, or -1. A point that is not finite is a miss."""
        return self._grid.highest(query_points("points", points))

    def all_at(self, point: Any) -> list[int]:
        """The ids of all polygons that hold one point, highest first."""
        points = query_points("point", point)
        if len(points) != 1:
            raise FlatworkError(f"all_at takes one point, not {len(points)}. Use locate for many.")
        _, ids = self._grid.pairs(points)
        return ids.tolist()

    def add(self, polygon: Sequence[Any]) -> int:
        """Add a polygon, anywhere, and return its id: one more than any id so far."""
        new = self._grid.next_id
        self._grid.add(_read([polygon], new))
        return new

    def remove(self, id: int) -> None:
        """Remove a polygon. All other ids stay."""
        wanted = whole("id", id)
        if not (0 <= wanted < self._grid.next_id and self._grid.remove(np.array([wanted]))):
            raise FlatworkError(f"There is no polygon {wanted} in the index.")


def _read(polygons: Any, first_id: int) -> Outlines:
    """A script's polygons as outlines. Errors number them from `first_id`."""
    rings, ring_counts = _rings(polygons, first_id)
    points = np.concatenate([np.empty((0, 2)), *rings])
    ring_sizes = np.array(list(map(len, rings)), np.int64)
    ring_starts = offsets(ring_sizes)
    first_ring = offsets(np.array(ring_counts, np.int64))
    first_point = ring_starts[first_ring]

    def refuse(bad: Ints, firsts: Ints, cause: str) -> None:
        """Name the polygon of the first of the `bad` rings or points, given each polygon's first."""
        if len(bad):
            raise FlatworkError(f"Polygon {first_id + np.searchsorted(firsts, bad[0], 'right') - 1} has {cause}.")

    refuse(np.flatnonzero(ring_sizes < 3), first_ring, "a ring of fewer than 3 points")
    closed = (points[ring_starts[:-1]] == points[ring_starts[1:] - 1]).all(axis=1)
    refuse(np.flatnonzero(ring_sizes - closed < 3), first_ring, "a closed ring of fewer than 3 points")
    refuse(_points_with(~np.isfinite(points)), first_point, "a coordinate that is NaN or infinite")
    refuse(_points_with(np.abs(points) > MAX_COORDINATE), first_point, f"a coordinate beyond {MAX_COORDINATE:g}")
    return Outlines.from_rings(points, ring_starts, first_point)


def _points_with(coordinates: Bools) -> Ints:
    """The row of each true value in an (N, 2) mask."""
    return np.flatnonzero(coordinates) // 2


def _rings(polygons: Any, first_id: int) -> tuple[list[Floats], list[int]]:
    """The (N, 2) rings of all polygons, and how many each polygon has."""
    if not np.iterable(polygons):
        raise FlatworkError(f"polygons must be a list of polygons, not {type(polygons).__name__}.")
    rings: list[Floats] = []
    counts: list[int] = []
    for number, polygon in enumerate(polygons, first_id):
        before = len(rings)
        for ring in polygon if np.iterable(polygon) else ():
            rings.append(_ring(number, ring))
        if len(rings) == before:
            raise _not_a_polygon(number)
        counts.append(len(rings) - before)
    return rings, counts


def _ring(number: int, ring: Any) -> Floats:
    try:
        points = np.array(ring, np.float64)  # a copy, as a generator may fill the same array again
    except (TypeError, ValueError, OverflowError):
        raise FlatworkError(f"Each ring of polygon {number} must be numbers in rows of equal length.") from None
    if points.shape[1:] != (2,):
        raise _not_a_polygon(number)
    return points


def _not_a_polygon(number: int) -> FlatworkError:
    return FlatworkError(f"Polygon {number} must be a list of rings, each N x 2, such as [[(0, 0), (1, 0), (0, 1)]].")
