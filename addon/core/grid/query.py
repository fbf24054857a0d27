"""Asking a grid which polygons hold a point.

A point's cell is found by arithmetic, going down into the children wherever a cell is divided. An entry there that has
no records covers the whole cell. For any other, a point outside the polygon's box is a miss, and the rest get the
crossing-number test on the entry's records, starting from its constant (see `entries`).

Only the choice of a cell is rounded, and `division` lists edges widely enough to cover that. Crossings are decided on
the coordinates as they were given.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, offsets, ranges
from .build import SPLIT, build, choose_shape
from .entries import EntryTable
from .outlines import Outlines
from .predicates import side

# Points, or tests, in one pass: few enough for the temporary arrays to stay in the processor's cache.
BATCH = 1 << 15
RECORDS_IN_PASS = 2 * BATCH
# The most entries that one round of `highest` tries, which bounds its memory under a deep pile of polygons.
ENTRIES_IN_ROUND = 8 * BATCH
# Bounds without width or height are given this much, in the polygons' units, so that the scale is finite.
LEAST_SIZE = 1e-140
# The scale is this share under the true one, so that the far border falls in the last cell.
BORDER_SLACK = 1e-12


@dataclass(frozen=True, eq=False)
class Trace:
    """The polygons that are left after each of the three stages of one query."""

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
        """Cover `bounds` (by default the polygons'), with about `density` cells for each edge.

        A grid of a given `shape`, in columns and rows, never divides its crowded cells.
        """
        self.bounds = outlines.bounds if bounds is None else bounds
        size = np.maximum(self.bounds[2:] - self.bounds[:2], LEAST_SIZE)
        self.shape = shape or choose_shape(outlines, size, density)
        self._scale = np.array(self.shape) / size * (1 - BORDER_SLACK)
        levels, self._child = build(outlines, self.bounds[:2], self._scale, self.shape, subdivide=shape is None)
        self._divided = self._child >= 0
        self._table = EntryTable.of(levels, len(self._child))
        # Row by row, an edge's or a box's numbers come from memory together.
        self._edges = outlines.edges.T.copy()
        self._boxes = outlines.boxes.T.copy()

    def highest(self, points: Floats, alive: Bools | None = None) -> Ints:
        """For each of (N, 2) points, the highest polygon among the `alive` that holds it, or -1."""
        result = np.full(len(points), -1)
        for start in range(0, len(points), BATCH):
            batch = slice(start, start + BATCH)
            x, y = np.ascontiguousarray(points[batch].T)
            self._find_highest(x, y, alive, found=result[batch])
        return result

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """Every (point, polygon) where the polygon holds the point, by point and then from the highest polygon."""
        if len(points) == 1:
            polygon = self._polygons_at(points[0])
            return np.zeros(len(polygon), np.int64), polygon
        x, y = np.ascontiguousarray(points.T)
        waiting, first, stop = self._candidates(x, y)
        found: list[Ints] = [np.empty((2, 0), np.int64)]
        for batch in batches(stop - first, BATCH):
            run, entry = ranges(first[batch], stop[batch] - first[batch])
            point = waiting[batch][run]
            hits = np.flatnonzero(self._holds(entry, x[point], y[point]))
            found.append(np.array([point[hits], self._table.polygon[entry[hits]]]))
        result = np.concatenate(found, axis=1)
        return result[0], result[1]

    def trace(self, point: Floats) -> Trace | None:
        """What is left after each stage of a query, or None outside the grid."""
        if not (found := self._cell_of_one(point)):
            return None
        cell, depth = found
        entry, x, y = self._tests_of_one(cell, point)
        polygon = self._table.polygon[entry]
        size = 1 / (self._scale * SPLIT**depth)
        corner = self.bounds[:2] + np.floor((point - self.bounds[:2]) / size) * size
        return Trace(
            cell=np.concatenate([corner, corner + size]),
            in_cell=polygon,
            in_box=polygon[self._in_box(polygon, x, y)],
            hits=polygon[self._holds(entry, x, y)],
        )

    def cells(self, alive: Bools, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) boxes of the cells, and how many of the `alive` polygons each lists.

        A divided cell is given as its children, unless those are narrower than `smallest`: it then has their most.
        """
        loads = self._loads(alive)
        children = np.arange(SPLIT**2)
        cell = np.arange(self.shape[0] * self.shape[1])
        size = 1 / self._scale
        corner = self.bounds[:2] + _columns_and_rows(cell, self.shape[0]) * size
        boxes = list[Floats]()
        listed = list[Ints]()
        while len(cell):
            opened = self._divided[cell] & (size.min() >= SPLIT * smallest)
            boxes.append(np.hstack([corner, corner + size])[~opened])
            listed.append(loads[cell[~opened]])
            size = size / SPLIT
            cell = (self._child[cell[opened], None] + children).ravel()
            corner = (corner[opened, None] + _columns_and_rows(children, SPLIT) * size).reshape(-1, 2)
        return np.concatenate(boxes), np.concatenate(listed)

    def _loads(self, alive: Bools) -> Ints:
        """How many of the `alive` polygons each cell lists. A divided cell has the most of any of its children."""
        alive_before = offsets(alive[self._table.polygon].astype(np.int64))
        loads = np.diff(alive_before[self._table.first_entry])
        children = np.arange(SPLIT**2)
        for parent in np.flatnonzero(self._divided)[::-1].tolist():  # a child's number is higher than its parent's
            loads[parent] = loads[self._child[parent] + children].max()
        return loads

    def _find_highest(self, x: Floats, y: Floats, alive: Bools | None, found: Ints) -> None:
        """Write the answers of `highest` into `found`, which comes filled with -1.

        A cell lists its highest polygon first, so a point's first hit is its answer. Each round tries twice as many
        entries as the last, on the points still unanswered.
        """
        waiting, first, stop = self._candidates(x, y)
        tries = 1
        while len(waiting):
            if tries == 1:
                point = waiting
                entry = first
            else:
                run, entry = ranges(first, np.minimum(stop - first, tries))
                point = waiting[run]
            polygon = self._table.polygon[entry]
            holds = self._holds(entry, x[point], y[point])
            if alive is not None:
                holds &= alive[polygon]
            hits = np.flatnonzero(holds)[::-1]  # backwards, so that a point's highest is written last
            found[point[hits]] = polygon[hits]

            first = first + tries
            unanswered = np.flatnonzero((found[waiting] < 0) & (first < stop))
            waiting, first, stop = waiting[unanswered], first[unanswered], stop[unanswered]
            tries = min(2 * tries, max(1, ENTRIES_IN_ROUND // max(len(waiting), 1)))

    def _polygons_at(self, point: Floats) -> Ints:
        """The polygons that hold one point, from the highest."""
        if not (found := self._cell_of_one(point)):
            return self._table.polygon[:0]
        cell, _ = found
        entry, x, y = self._tests_of_one(cell, point)
        return self._table.polygon[entry[self._holds(entry, x, y)]]

    def _cell_of_one(self, point: Floats) -> tuple[int, int] | None:
        """The undivided cell of one point and its depth, or None outside the bounds.

        These are the sums of `_cells_of_many` on plain numbers, which for one point are many times as quick as arrays.
        """
        x, y = point.tolist()
        left, bottom, right, top = self.bounds.tolist()
        if not (left <= x <= right and bottom <= y <= top):
            return None
        scale_x, scale_y = self._scale.tolist()
        x = (x - left) * scale_x
        y = (y - bottom) * scale_y
        cell = int(y) * self.shape[0] + int(x)
        depth = 0
        while self._divided[cell]:
            depth += 1
            column = int(x * SPLIT**depth) % SPLIT
            row = int(y * SPLIT**depth) % SPLIT
            cell = int(self._child[cell]) + row * SPLIT + column
        return cell, depth

    def _tests_of_one(self, cell: int, point: Floats) -> tuple[Ints, Floats, Floats]:
        """The entries of a cell, and a point's x and y repeated for each."""
        first_entry = self._table.first_entry
        entry = np.arange(int(first_entry[cell]), int(first_entry[cell + 1]))
        return entry, point[:1].repeat(len(entry)), point[1:].repeat(len(entry))

    def _cells_of_many(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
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
            column = (x[deeper] * SPLIT**depth).astype(np.int64) % SPLIT
            row = (y[deeper] * SPLIT**depth).astype(np.int64) % SPLIT
            cell[deeper] = self._child[cell[deeper]] + row * SPLIT + column
            deeper = deeper[self._child[cell[deeper]] >= 0]
        return inside, cell

    def _candidates(self, x: Floats, y: Floats) -> tuple[Ints, Ints, Ints]:
        """The points whose cell has entries, and the range of those entries."""
        inside, cell = self._cells_of_many(x, y)
        first = self._table.first_entry.take(cell).astype(np.int64)
        stop = self._table.first_entry.take(cell + 1)
        listed = np.flatnonzero(stop > first)
        return inside[listed], first[listed], stop[listed]

    def _in_box(self, polygon: Ints, x: Floats, y: Floats) -> Bools:
        left, bottom, right, top = self._boxes.take(polygon, axis=0).T
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)

    def _holds(self, entry: Ints, x: Floats, y: Floats) -> Bools:
        """Whether each entry's polygon holds a point of its cell. For an entry without records, its constant tells."""
        table = self._table
        result = table.odd.take(entry)
        unknown = np.flatnonzero(table.count.take(entry) > 0)
        in_box = self._in_box(table.polygon[entry[unknown]], x[unknown], y[unknown])
        result[unknown[~in_box]] = False
        unknown = unknown[in_box]
        counts = table.count[entry[unknown]]
        for batch in batches(counts, RECORDS_IN_PASS):
            tested = unknown[batch]
            run, record = ranges(table.first_record[entry[tested]], counts[batch])
            flips, on_edge = self._test_edges(record, x[tested][run], y[tested][run])
            result[tested] ^= (np.bincount(run[flips], minlength=len(tested)) & 1) > 0
            result[tested[run[on_edge]]] = True
        return result

    def _test_edges(self, record: Ints, x: Floats, y: Floats) -> tuple[Bools, Ints]:
        """Which records flip the count of crossings, and which have the point on their edge."""
        ax, ay, bx, by = self._edges.take(self._table.edge.take(record), axis=0).T
        leftness = side(ax, ay, bx, by, x, y)
        a_above = ay > y
        b_above = by > y
        # The ray crosses a rising edge that has the point on its left, and a falling one that has it on its right.
        flips = (a_above != b_above) & ((leftness > 0) == b_above)
        flags = self._table.flags
        flips ^= (flags[0].take(record) & a_above) ^ (flags[1].take(record) & b_above)
        on_line = (leftness == 0).nonzero()[0]
        if not len(on_line):
            return flips, on_line
        within = _between(ax[on_line], x[on_line], bx[on_line]) & _between(ay[on_line], y[on_line], by[on_line])
        return flips, on_line[within]


def _between(a: Floats, value: Floats, b: Floats) -> Bools:
    return (np.minimum(a, b) <= value) & (value <= np.maximum(a, b))


def _columns_and_rows(cells: Ints, width: int) -> Ints:
    """(N, 2): where cells lie that are numbered row by row."""
    row, column = np.divmod(cells, width)
    return np.column_stack([column, row])
