"""Sorting polygons' edges into the cells of a grid, and crowded cells into finer grids.

A point is inside a polygon if a ray to its right crosses an odd number of edges. An edge that lies wholly to the right
of a cell adds [a.y > y] xor [b.y > y], and along a chain of such edges these terms cancel in pairs. What is left is a
constant for the cell, and one term for each vertex at which the chain joins one of the cell's own edges. So an *entry*
(a polygon in a cell) keeps that constant, and each of its *records* (an edge in the cell) flags those vertices. No
reference point is needed, and so none can lie on an edge.
"""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, offsets, owners, ranges
from .outlines import Outlines

# A crowded cell becomes SPLIT x SPLIT cells. A power of two scales coordinates without rounding.
SPLIT = 4
CROWDED = 32  # edges in a cell
MAX_DEPTH = 14
# Entries and records allowed for each edge, which bounds memory where no grid can separate the edges.
BUDGET = 24
# An edge is listed in every cell that it passes within this share of its coordinates, to cover their rounding.
MARGIN = 4e-15
# Edges in one pass: few enough for the temporary arrays to stay in the processor's cache.
BATCH = 1 << 13


@dataclass(frozen=True, eq=False)
class Entries:
    """Polygons in cells, each with `count` records, which lie in the entries' order."""

    cell: Ints
    column: Ints
    row: Ints
    polygon: Ints
    odd: Bools  # the constant part of the crossings
    count: Ints
    edge: Ints  # per record
    flags: Bools  # (2, records): whether the edge's start, and its end, add a term

    @staticmethod
    def join(parts: list["Entries"]) -> "Entries":
        return Entries(*(np.concatenate([getattr(p, field.name) for p in parts], axis=-1) for field in fields(Entries)))

    def part(self, entries: Bools | slice, records: Bools | slice) -> "Entries":
        own = self.cell[entries], self.column[entries], self.row[entries], self.polygon[entries]
        return Entries(*own, self.odd[entries], self.count[entries], self.edge[records], self.flags[:, records])

    def where(self, keep: Bools) -> "Entries":
        return self.part(keep, np.repeat(keep, self.count))


def choose_shape(outlines: Outlines, size: Floats, density: float) -> tuple[int, int]:
    """Columns and rows: `density` cells an edge, or fewer where large polygons or long edges would fill too many."""
    count = outlines.edges.shape[1]
    spans = np.minimum((outlines.boxes[2:] - outlines.boxes[:2]) / size[:, None], 1)
    travel = np.minimum(np.abs(outlines.edges[2:] - outlines.edges[:2]) / size[:, None], 1).sum()
    room = BUDGET * count / 3
    cells = max(16, min(density * count, room / (spans[0] @ spans[1] + 1e-12), (room / (travel + 1e-12)) ** 2))
    columns = int(np.clip(np.sqrt(cells * min(size[0] / size[1], cells)), 1, cells))
    return columns, max(1, int(cells / columns))


def build(
    edges: Floats, boxes: Floats, starts: Ints, shape: tuple[int, int], refine: bool
) -> tuple[list[Entries], Ints]:
    """The entries of all undivided cells, level by level, and each cell's first child or -1.

    `edges` and `boxes` are in units of top-level cells.
    """
    zero = np.zeros(len(starts) - 1, np.int64)
    count = len(edges.T)
    whole = Entries(
        zero,
        zero,
        zero,
        np.arange(len(zero)),
        zero > 0,
        starts[1:] - starts[:-1],
        np.arange(count),
        np.zeros((2, count), bool),
    )
    entries = _divide(whole, zero, shape, edges, boxes, 1)
    child = np.full(shape[0] * shape[1], -1)
    levels: list[Entries] = []
    room = BUDGET * count + 4096
    for depth in range(1, MAX_DEPTH if refine else 0):
        crowded = _crowded(entries, room - len(entries.cell) - len(entries.edge))
        if not len(crowded):
            break
        child[crowded] = len(child) + SPLIT**2 * np.arange(len(crowded))
        divided = child[entries.cell] >= 0
        levels.append(entries.where(~divided))
        room -= len(levels[-1].cell) + len(levels[-1].edge)
        parents = entries.where(divided)
        entries = _divide(parents, child[parents.cell], (SPLIT, SPLIT), edges, boxes, SPLIT**depth)
        child = np.concatenate([child, np.full(SPLIT**2 * len(crowded), -1)])
    return [*levels, entries], child


def _crowded(entries: Entries, room: int) -> Ints:
    """The cells to divide: the fullest first, for as long as their growth fits in `room`."""
    load = np.bincount(entries.cell, entries.count)
    cells = np.flatnonzero(load > CROWDED)
    cells = cells[np.argsort(-load[cells], kind="stable")]
    growth = SPLIT * load[cells] + SPLIT**2 * np.bincount(entries.cell)[cells]
    return cells[np.cumsum(growth) <= room]


def _divide(
    parents: Entries, first_cell: Ints, shape: tuple[int, int], edges: Floats, boxes: Floats, scale: int
) -> Entries:
    """Spread each entry over the `shape` cells that its own cell divides into, numbered from its `first_cell`."""
    first_record = offsets(parents.count)
    parts = list[Entries]()
    for part in batches(parents.count + 1, BATCH):
        some = parents.part(part, slice(first_record[part.start], first_record[part.stop]))
        parts.append(_divide_some(some, first_cell[part], shape, edges, boxes, scale))
    return Entries.join(parts)


def _divide_some(
    parents: Entries, first_cell: Ints, shape: tuple[int, int], edges: Floats, boxes: Floats, scale: int
) -> Entries:
    # An entry needs only the window of cells under its polygon's box. Each of those cells is a slot.
    left = parents.column * shape[0]
    bottom = parents.row * shape[1]
    box = _floor(boxes.take(parents.polygon, axis=1) * scale)
    x0 = np.maximum(box[0], left)
    y0 = np.maximum(box[1], bottom)
    width = np.maximum(np.minimum(box[2] + 1, left + shape[0]) - x0, 0)
    height = np.maximum(np.minimum(box[3] + 1, bottom + shape[1]) - y0, 0)
    first_slot = offsets(width * height)

    ends = edges.take(parents.edge, axis=1) * scale
    at = _floor(ends)
    entry = owners(parents.count)
    low = np.maximum(np.minimum(at[1], at[3]), y0[entry])
    high = np.minimum(np.maximum(at[1], at[3]) + 1, (y0 + height)[entry])
    record, row = ranges(low, np.maximum(high - low, 0))
    start, stop = _columns(ends, at, record, row)
    owner = entry[record]
    row_x0, row_width = x0[owner], width[owner]
    row_slot = first_slot[owner] + (row - y0[owner]) * row_width
    start, stop = np.clip(start - row_x0, 0, row_width), np.clip(stop - row_x0, 0, row_width)
    above = at[1][record] - row, at[3][record] - row

    # The constant flips between two slots for: an edge to the right, the parent's constant, and the parent's flags.
    crosses = (above[0] > 0) != (above[1] > 0)
    flips = [row_slot[crosses], (row_slot + start)[crosses], first_slot[:-1][parents.odd], first_slot[1:][parents.odd]]
    for flagged, vertex_row in zip(parents.flags, at[1::2]):
        who = entry[flagged]
        flips += [
            first_slot[who],
            first_slot[who] + np.clip(vertex_row[flagged] - y0[who], 0, height[who]) * width[who],
        ]
    slots = int(first_slot[-1])
    odd = (np.cumsum(np.bincount(np.concatenate(flips), minlength=slots + 1), dtype=np.uint8)[:-1] & 1).view(bool)

    span, slot = ranges(row_slot + start, stop - start)
    order = np.argsort(slot, kind="stable")
    span, slot = span[order], slot[order]
    record = record[span]
    column = slot + (row_x0 - row_slot)[span]
    flags = np.array([(up == 0)[span] & (x[record] > column) for up, x in zip(above, at[::2])])
    count = np.bincount(slot, minlength=slots)

    used = np.flatnonzero(odd | (count > 0))
    parent = owners(width * height)[used]
    place = used - first_slot[parent]
    wide = width[parent]
    row = (place / wide).astype(np.int64)  # exact at these sizes, and much quicker than dividing integers
    row, column = row + y0[parent], place - row * wide + x0[parent]
    cell = (first_cell - bottom * shape[0] - left)[parent] + row * shape[0] + column
    # These are kept, and at 32 bits a large grid is much quicker to join and to sort.
    cell, polygon, count, edge = (
        v.astype(np.int32) for v in (cell, parents.polygon[parent], count[used], parents.edge[record])
    )
    return Entries(cell, column, row, polygon, odd[used], count, edge, flags)


def _columns(ends: Floats, at: Ints, record: Ints, row: Ints) -> tuple[Ints, Ints]:
    """The first column that an edge may touch within a row, and the one after its last."""
    margin = (MARGIN * (np.abs(ends).max(axis=0) + 1))[record]
    x = ends[0][record]
    run = (ends[2] - ends[0])[record]
    rise = (ends[3] - ends[1])[record]
    below = row - ends[1][record]
    with np.errstate(divide="ignore", over="ignore"):
        enter = x + run * np.clip((below - margin) / rise, 0, 1)
        leave = x + run * np.clip((below + 1 + margin) / rise, 0, 1)
    first = np.maximum(_floor(np.minimum(enter, leave) - margin), np.minimum(at[0], at[2])[record])
    last = np.minimum(_floor(np.maximum(enter, leave) + margin), np.maximum(at[0], at[2])[record])
    return first, last + 1


def _floor(values: Floats) -> Ints:
    return np.floor(values.clip(-(2.0**60), 2.0**60)).astype(np.int64)
