"""The public polygon index."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..arrays import Ints, offsets
from ..errors import FlatworkError, floats, query_points, whole
from ..grid import Outlines
from .layers import Layers, Layout

# Products of two coordinates must not overflow.
MAX_COORDINATE = 1e150


class PolygonIndex:
    """Finds the polygons that hold points, exactly. The border belongs to the polygon.

    A polygon is a list of rings and a ring is N x 2, open or closed, in either winding. Inside is by the even-odd rule,
    so a ring within a ring is a hole. Ids are 0, 1, 2, ... in the order given.
    """

    def __init__(self, polygons: Iterable[Sequence[Any]] = ()) -> None:
        self._layers = Layers(Layout())
        self._layers.add(_read(polygons, 0))

    def __len__(self) -> int:
        return len(self._layers)

    def locate(self, points: Any) -> Ints:
        """For each of N x 2 points, the highest id that holds it, or -1. A point that is not finite is a miss."""
        return self._layers.highest(query_points("points", points))

    def all_at(self, point: Any) -> list[int]:
        """The ids of all polygons that hold one point, highest first."""
        points = query_points("point", point)
        if len(points) != 1:
            raise FlatworkError(f"all_at takes one point, not {len(points)}. Use locate for many.")
        return self._layers.pairs(points)[1].tolist()

    def add(self, polygon: Sequence[Any]) -> int:
        """Add a polygon, anywhere, and return its id: one more than any id so far."""
        new = self._layers.next_id
        self._layers.add(_read([polygon], new))
        return new

    def remove(self, id: int) -> None:
        """Remove a polygon. All other ids stay."""
        wanted = whole("id", id)
        if not (0 <= wanted < self._layers.next_id and self._layers.remove(np.array([wanted]))):
            raise FlatworkError(f"There is no polygon {wanted} in the index.")


def _read(polygons: Any, first_id: int) -> Outlines:
    if not np.iterable(polygons):
        raise FlatworkError(f"polygons must be a list of polygons, not {type(polygons).__name__}.")
    listed: list[Any] = [tuple(polygon) if np.iterable(polygon) else () for polygon in polygons]
    ring_counts, rings = list(map(len, listed)), list(chain.from_iterable(listed))
    try:
        points = np.concatenate([np.empty((0, 2)), *rings], dtype=np.float64, casting="unsafe")
    except (TypeError, ValueError, OverflowError):
        points = None
    if points is None or 0 in ring_counts:
        number = next(n for n, own in enumerate(listed, first_id) if not _is_polygon(n, own))
        raise FlatworkError(
            f"Polygon {number} must be a list of rings, each N x 2, such as [[(0, 0), (1, 0), (0, 1)]]."
        )
    ring_starts = offsets(np.array(list(map(len, rings)), np.int64))
    first_ring = offsets(np.array(ring_counts, np.int64))
    starts = ring_starts[first_ring]

    def refuse(bad: Ints, firsts: Ints, cause: str) -> None:
        if len(bad):
            raise FlatworkError(f"Polygon {first_id + np.searchsorted(firsts, bad[0], 'right') - 1} has {cause}.")

    refuse(np.flatnonzero(np.diff(ring_starts) < 3), first_ring, "a ring of fewer than 3 points")
    closed = (points[ring_starts[:-1]] == points[ring_starts[1:] - 1]).all(axis=1)
    refuse(np.flatnonzero(np.diff(ring_starts) - closed < 3), first_ring, "a closed ring of fewer than 3 points")
    refuse(np.flatnonzero(~np.isfinite(points)) // 2, starts, "a coordinate that is NaN or infinite")
    refuse(np.flatnonzero(np.abs(points) > MAX_COORDINATE) // 2, starts, f"a coordinate beyond {MAX_COORDINATE:g}")
    return Outlines.from_rings(points, ring_starts, starts)


def _is_polygon(number: int, rings: list[Any]) -> bool:
    return bool(rings) and all(floats(f"Each ring of polygon {number}", ring).shape[1:] == (2,) for ring in rings)
