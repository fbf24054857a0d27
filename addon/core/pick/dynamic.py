"""A changing set of polygons, kept as a few fixed grids so that a change seldom rebuilds them all.

This follows the logarithmic method of Bentley and Saxe. The polygons lie in *buckets* of falling size, each with a grid
of its own, and a query asks them all. New polygons make a new bucket, which merges with those before it until it is
much smaller than its neighbour. A removed polygon is only marked dead, until most of its bucket is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..grid import Grid, Outlines, Trace

# A bucket is merged into the one before it once it has this share of that one's edges.
MERGE_AT = 0.25
# A bucket is rebuilt from its living polygons once more than this share of them is dead.
REBUILD_AT = 0.75


@dataclass(frozen=True, eq=False)
class Layout:
    """How grids are laid out: see `Grid`."""

    bounds: Floats | None = None  # no point outside them is asked for. A grid of a given shape covers all of them
    shape: tuple[int, int] | None = None
    density: float = 2
    most_edges: float = np.inf  # no merge makes a larger grid, which bounds the wait for any one query


class _Bucket:
    """Polygons with rising ids, and the grid that is built of them when it is first needed."""

    def __init__(self, outlines: Outlines, ids: Ints, layout: Layout) -> None:
        self.outlines = outlines
        self.ids = ids
        self.layout = layout
        self.alive: Bools = np.ones(len(ids), bool)
        self.dead_count = 0

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        limits = self.layout.bounds
        if limits is None:
            bounds = self.outlines.bounds
        elif self.layout.shape:
            bounds = limits
        else:
            bounds = self.outlines.bounds.reshape(2, 2).clip(limits[:2], limits[2:]).ravel()
        return tuple(bounds.tolist())

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.outlines, bounds=np.array(self.bounds), shape=self.layout.shape, density=self.layout.density)

    def covers(self, x: float, y: float) -> bool:
        left, bottom, right, top = self.bounds
        return left <= x <= right and bottom <= y <= top

    def remove(self, ids: Ints) -> int:
        """Mark those of some distinct ids dead that are alive here, and count them."""
        place = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        place = place[(self.ids[place] == ids) & self.alive[place]]
        self.alive[place] = False
        self.dead_count += len(place)
        return len(place)

    def living_outlines(self) -> Outlines:
        return self.outlines.take(np.flatnonzero(self.alive)) if self.dead_count else self.outlines

    def living_ids(self, polygons: Ints) -> Ints:
        """The ids of those of the grid's `polygons` that are alive."""
        return self.ids[polygons[self.alive[polygons]]]


class DynamicGrid:
    """Polygons with ids that rise as they are added and are never used again."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._buckets: list[_Bucket] = []  # from the lowest ids to the highest
        self.next_id = 0

    def __len__(self) -> int:
        return sum(len(bucket.ids) - bucket.dead_count for bucket in self._buckets)

    def add(self, outlines: Outlines) -> None:
        """Give the polygons the next ids. Their grid is built by the first query that needs it."""
        if not len(outlines):
            return
        buckets = self._buckets
        buckets.append(_Bucket(outlines, self.next_id + np.arange(len(outlines)), self._layout))
        self.next_id += len(outlines)
        while len(buckets) > 1 and self._should_merge(*buckets[-2:]):
            buckets[-2:] = [self._merged(buckets[-2:])]

    def remove(self, ids: Ints) -> int:
        """Take distinct ids away, and count how many of them were there."""
        removed = sum(bucket.remove(ids) for bucket in self._buckets)
        self._buckets = [
            self._merged([bucket]) if bucket.dead_count > REBUILD_AT * len(bucket.ids) else bucket
            for bucket in self._buckets
            if bucket.dead_count < len(bucket.ids)
        ]
        return removed

    def highest(self, points: Floats) -> Ints:
        """For each of (N, 2) points, the highest id that holds it, or -1."""
        result = np.full(len(points), -1)
        for bucket in self._buckets:
            found = bucket.grid.highest(points, bucket.alive if bucket.dead_count else None)
            np.copyto(result, bucket.ids[found], where=found >= 0)
        return result

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """Every (point, id) where that polygon holds the point. For one point, the highest id comes first."""
        buckets = self._around(points[0]) if len(points) == 1 else self._buckets
        found: list[Ints] = [np.empty((2, 0), np.int64)]
        for bucket in reversed(buckets):
            point, polygon = bucket.grid.pairs(points)
            pairs = np.array([point, bucket.ids[polygon]])
            found.append(pairs[:, bucket.alive[polygon]] if bucket.dead_count else pairs)
        result = np.concatenate(found, axis=1)
        return result[0], result[1]

    def trace(self, point: Floats) -> Trace | None:
        """The stages of one query, by id, with the cell of the oldest grid, which as a rule is the largest."""
        traces = [(bucket, trace) for bucket in self._around(point) if (trace := bucket.grid.trace(point))]
        if not traces:
            return None
        _, oldest = traces[0]
        return Trace(
            cell=oldest.cell,
            in_cell=np.concatenate([bucket.living_ids(trace.in_cell) for bucket, trace in traces]),
            in_box=np.concatenate([bucket.living_ids(trace.in_box) for bucket, trace in traces]),
            hits=np.concatenate([bucket.living_ids(trace.hits) for bucket, trace in traces]),
        )

    def cells(self, point: Floats, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) cells of the grids that a point is looked up in, and how many polygons each lists."""
        nothing = (np.empty((0, 4)), np.empty(0, np.int64))
        found = [bucket.grid.cells(bucket.alive, smallest) for bucket in self._around(point)]
        boxes, loads = zip(nothing, *found)
        return np.concatenate(boxes), np.concatenate(loads)

    def _around(self, point: Floats) -> list[_Bucket]:
        """The buckets that may hold a point. The others need no grid for it."""
        x, y = point.tolist()
        return [bucket for bucket in self._buckets if bucket.covers(x, y)]

    def _should_merge(self, earlier: _Bucket, later: _Bucket) -> bool:
        old_edges = earlier.outlines.edge_count
        new_edges = later.outlines.edge_count
        return new_edges >= MERGE_AT * old_edges and old_edges + new_edges <= self._layout.most_edges

    def _merged(self, buckets: list[_Bucket]) -> _Bucket:
        """One bucket of all that is alive in these."""
        outlines = Outlines.join([bucket.living_outlines() for bucket in buckets])
        ids = np.concatenate([bucket.ids[bucket.alive] for bucket in buckets])
        return _Bucket(outlines, ids, self._layout)
