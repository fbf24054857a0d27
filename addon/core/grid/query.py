"""Asking a grid which polygons hold a point."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, offsets, ranges
from .build import SPLIT, build, choose_shape
from .outlines import Outlines
from .predicates import side

# Points, or tests, in one pass: few enough for the temporary arrays to stay in the processor's cache.
BATCH = 1 << 15


@dataclass(frozen=True, eq=False)
class Trace:
    """The three stages of one query."""

    cell: Floats  # least x and y, greatest x and y
    in_cell: Ints
    in_box: Ints
    hits: Ints


class Grid:
    """A fixed set of polygons, numbered in their order. A polygon's border belongs to it."""

    def __init__(
        self,
        outlines: Outlines,
        *,
        bounds: Floats | None = None,
        shape: tuple[int, int] | None = None,
        density: float = 2,
    ) -> None:
        """Cover `bounds` (by default the polygons'). A grid of a given `shape` never divides its crowded cells."""
        boxes = outlines.boxes
        self.bounds = np.concatenate([boxes[:2].min(axis=1), boxes[2:].max(axis=1)]) if bounds is None else bounds
        size = np.maximum(self.bounds[2:] - self.bounds[:2], 1e-140)
        self.shape = shape or choose_shape(outlines, size, density)
        # A little under the true scale, so that the far border falls in the last cell.
        self._scale = np.array(self.shape) / size * (1 - 1e-12)
        origin = np.tile(self.bounds[:2], 2)[:, None]
        scale = np.tile(self._scale, 2)[:, None]
        levels, self._child = build(
            (outlines.edges - origin) * scale, (boxes - origin) * scale, outlines.starts, self.shape, shape is None
        )
        # Row by row, an edge's or a box's numbers come from memory together.
        self._edges = outlines.edges.T.copy()
        self._boxes = boxes.T.copy()
        cell, polygon = np.concatenate([e.cell for e in levels]), np.concatenate([e.polygon for e in levels])
        count = np.concatenate([e.count for e in levels])
        # A cell's entries come in the order of their polygons. NumPy sorts 16 bits at a time in linear time.
        order = len(cell) - 1 - np.lexsort([(cell[::-1] >> shift).astype(np.uint16) for shift in (0, 16)])
        self._first_entry = offsets(np.bincount(cell, minlength=len(self._child))).astype(np.int32)
        self._divided = self._child >= 0
        self._polygon = polygon[order]
        self._odd = np.concatenate([e.odd for e in levels])[order]
        self._count = count[order]
        self._first_record = offsets(count).astype(np.int32)[order]
        self._edge = np.concatenate([e.edge for e in levels])
        self._flags = np.concatenate([e.flags for e in levels], axis=1)

    def highest(self, points: Floats, alive: Bools | None = None) -> Ints:
        """For each of (N, 2) points, the highest polygon among the `alive` that holds it, or -1."""
        result = np.full(len(points), -1)
        for start in range(0, len(points), BATCH):
            x, y = np.ascontiguousarray(points[start : start + BATCH].T)
            found = result[start : start + BATCH]
            waiting, first, stop = self._candidates(x, y)
            # A cell lists its highest polygon first. Each round tries twice as many, on the points still unanswered.
            width = 1
            while len(waiting):
                run, entry = (slice(None), first) if width == 1 else ranges(first, np.minimum(stop - first, width))
                point = waiting[run]
                polygon = self._polygon[entry]
                holds = self._holds(entry, x[point], y[point])
                hits = np.flatnonzero(holds if alive is None else holds & alive[polygon])[::-1]
                found[point[hits]] = polygon[hits]
                first = first + width
                more = np.flatnonzero((found[waiting] < 0) & (first < stop))
                waiting, first, stop = waiting[more], first[more], stop[more]
                width = min(2 * width, max(1, 8 * BATCH // max(len(more), 1)))
        return result

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """Every (point, polygon) where the polygon holds the point, by point and then from the highest polygon."""
        if len(points) == 1:
            entry, x, y, _ = self._entries_at(points[0])
            polygon = self._polygon[entry[self._holds(entry, x, y)]]
            return np.zeros(len(polygon), np.int64), polygon
        x, y = np.ascontiguousarray(points.T)
        waiting, first, stop = self._candidates(x, y)
        found: list[Ints] = [np.empty((2, 0), np.int64)]
        for part in batches(stop - first, BATCH):
            run, entry = ranges(first[part], stop[part] - first[part])
            point = waiting[part][run]
            hits = np.flatnonzero(self._holds(entry, x[point], y[point]))
            found.append(np.array([point[hits], self._polygon[entry[hits]]]))
        result = np.concatenate(found, axis=1)
        return result[0], result[1]

    def trace(self, point: Floats) -> Trace | None:
        """What is left after each stage of a query, or None outside the grid."""
        entry, x, y, depth = self._entries_at(point)
        if depth is None:
            return None
        polygon = self._polygon[entry]
        size = 1 / (self._scale * SPLIT**depth)
        corner = self.bounds[:2] + np.floor((point - self.bounds[:2]) / size) * size
        box = np.concatenate([corner, corner + size])
        return Trace(box, polygon, polygon[self._in_box(polygon, x, y)], polygon[self._holds(entry, x, y)])

    def cells(self, alive: Bools, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) boxes of the cells, and how many of the `alive` polygons each lists.

        A divided cell is given as its parts, unless those are narrower than `smallest`: it then has their most.
        """
        loads = np.diff(offsets(alive[self._polygon].astype(np.int64))[self._first_entry])
        parts = np.arange(SPLIT**2)
        for parent in np.flatnonzero(self._divided)[::-1].tolist():  # a part's number is higher than its parent's
            loads[parent] = loads[self._child[parent] + parts].max()
        cell = np.arange(self.shape[0] * self.shape[1])
        size = 1 / self._scale
        corner = self.bounds[:2] + np.column_stack(np.divmod(cell, self.shape[0])[::-1]) * size
        boxes, listed = list[Floats](), list[Ints]()
        while len(cell):
            opened = self._divided[cell] & (size.min() >= SPLIT * smallest)
            boxes.append(np.hstack([corner, corner + size])[~opened])
            listed.append(loads[cell[~opened]])
            size = size / SPLIT
            cell = (self._child[cell[opened], None] + parts).ravel()
            corner = (corner[opened, None] + np.column_stack(np.divmod(parts, SPLIT)[::-1]) * size).reshape(-1, 2)
        return np.concatenate(boxes), np.concatenate(listed)

    def _entries_at(self, point: Floats) -> tuple[Ints, Floats, Floats, int | None]:
        """The entries of one point's cell, its x and y for each, and the cell's depth, or None outside the bounds.

        These are the sums of `_cells` on plain numbers, which for one point are many times as quick as arrays.
        """
        x, y = point.tolist()
        left, bottom, right, top = self.bounds.tolist()
        scale = self._scale.tolist()
        if not (left <= x <= right and bottom <= y <= top):
            return np.empty(0, np.int64), np.empty(0), np.empty(0), None
        across = (x - left) * scale[0]
        up = (y - bottom) * scale[1]
        cell = int(up) * self.shape[0] + int(across)
        depth = 0
        while self._divided[cell]:
            depth += 1
            column, row = (int(value * SPLIT**depth) % SPLIT for value in (across, up))
            cell = int(self._child[cell]) + row * SPLIT + column
        entry = np.arange(int(self._first_entry[cell]), int(self._first_entry[cell + 1]))
        return entry, point[:1].repeat(len(entry)), point[1:].repeat(len(entry)), depth

    def _cells(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """The points within the bounds, and the undivided cell of each."""
        left, bottom, right, top = self.bounds
        inside = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
        x = (x[inside] - left) * self._scale[0]
        y = (y[inside] - bottom) * self._scale[1]
        cell = y.astype(np.int64) * self.shape[0] + x.astype(np.int64)
        deeper = np.flatnonzero(self._divided.take(cell))
        depth = 0
        while len(deeper):
            depth += 1
            column, row = ((value[deeper] * SPLIT**depth).astype(np.int64) % SPLIT for value in (x, y))
            cell[deeper] = self._child[cell[deeper]] + row * SPLIT + column
            deeper = deeper[self._child[cell[deeper]] >= 0]
        return inside, cell

    def _candidates(self, x: Floats, y: Floats) -> tuple[Ints, Ints, Ints]:
        """The points whose cell has entries, and the range of those entries."""
        inside, cell = self._cells(x, y)
        first = self._first_entry.take(cell).astype(np.int64)
        stop = self._first_entry.take(cell + 1)
        some = np.flatnonzero(stop > first)
        return inside[some], first[some], stop[some]

    def _in_box(self, polygon: Ints, x: Floats, y: Floats) -> Bools:
        left, bottom, right, top = self._boxes.take(polygon, axis=0).T
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)

    def _holds(self, entry: Ints, x: Floats, y: Floats) -> Bools:
        """Whether each entry's polygon holds a point of its cell. An entry without edges knows already."""
        result = self._odd.take(entry)
        unknown = np.flatnonzero(self._count.take(entry) > 0)
        boxed = self._in_box(self._polygon[entry[unknown]], x[unknown], y[unknown])
        result[unknown[~boxed]] = False
        unknown = unknown[boxed]
        counts = self._count[entry[unknown]]
        for part in batches(counts, 2 * BATCH):
            tested = unknown[part]
            run, record = ranges(self._first_record[entry[tested]], counts[part])
            flips, border = self._cross(record, x[tested][run], y[tested][run])
            result[tested] ^= np.bincount(run[flips], minlength=len(tested)) & 1 > 0
            result[tested[run[border]]] = True
        return result

    def _cross(self, record: Ints, x: Floats, y: Floats) -> tuple[Bools, Ints]:
        """Which records flip the count of crossings, and which have the point on their edge."""
        ax, ay, bx, by = self._edges.take(self._edge.take(record), axis=0).T
        left = side(ax, ay, bx, by, x, y)
        a_above, b_above = ay > y, by > y
        flips = (a_above != b_above) & ((left > 0) == b_above)
        flips ^= (self._flags[0].take(record) & a_above) ^ (self._flags[1].take(record) & b_above)
        if not len(on := (left == 0).nonzero()[0]):
            return flips, on
        return flips, on[_between(ax[on], x[on], bx[on]) & _between(ay[on], y[on], by[on])]


def _between(a: Floats, value: Floats, b: Floats) -> Bools:
    return (np.minimum(a, b) <= value) & (value <= np.maximum(a, b))
