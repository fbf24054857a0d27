"""Spreading the entries of a cell over the smaller cells that it divides into, for many cells at once.

This is conservative scan conversion of the edges, with a parity fill between them:

1. A parent entry needs only the *window* of new cells under its polygon's box. Each cell of a window is a *slot*.
   Slots are numbered row by row, and window after window.
2. Each of the parent's edges is cut into *spans*: the slots that it may touch in one row.
3. A slot's constant (see `entries`) is the parity of several things that each hold for a run of slots. So the two ends
   of every run are marked, and a running sum gives all constants at once.
4. Each slot of a span gets a record of the span's edge.
5. The slots that have a record, or lie inside the polygon, are the new entries.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, batches, offsets, owners, ranges
from .entries import Entries

# An edge is listed in every cell that it passes within this share of its coordinates, to cover their rounding.
MARGIN = 4e-15
# Edges in one pass: few enough for the temporary arrays to stay in the processor's cache.
BATCH = 1 << 13
# A polygon may reach far outside the grid. Columns and rows stop here, so that their differences fit in 64 bits.
FURTHEST_CELL = 2.0**60


@dataclass(frozen=True, eq=False)
class Division:
    """The polygons, in units of top-level cells, and the cells that are to be made."""

    edges: Floats  # (4, E), as in `Outlines`
    boxes: Floats  # (4, P)
    columns: int  # in each parent cell
    rows: int
    scale: int  # new cells along the side of a top-level cell


@dataclass(frozen=True, eq=False)
class _Windows:
    """For each parent entry, the rectangle of new cells under its polygon's box."""

    left: Ints
    bottom: Ints
    width: Ints
    height: Ints
    first_slot: Ints  # and one more for the end

    @property
    def slot_count(self) -> int:
        return int(self.first_slot[-1])

    def locate(self, slots: Ints) -> tuple[Ints, Ints, Ints]:
        """The window, the column and the row of each of some slots."""
        window = owners(self.width * self.height)[slots]
        place = slots - self.first_slot[window]
        width = self.width[window]
        row = (place / width).astype(np.int64)  # exact at these sizes, and much quicker than dividing integers
        return window, place - row * width + self.left[window], row + self.bottom[window]


@dataclass(frozen=True, eq=False)
class _Edges:
    """For each record of the parents, its edge in units of the new cells."""

    window: Ints
    ends: Floats  # (4, records): x and y of the start, x and y of the end
    columns: Ints  # (2, records): of the cells in which it starts and ends
    rows: Ints  # (2, records)


@dataclass(frozen=True, eq=False)
class _Spans:
    """For each edge and each row of its window that it reaches, the slots that it may touch."""

    record: Ints  # of the parents
    row_slot: Ints  # the first slot of the window's row
    row_column: Ints  # and that slot's column
    start: Ints  # counted from that slot
    stop: Ints
    rows_above: tuple[Ints, Ints]  # how far the edge's start, and its end, lie above the row


def divide(parents: Entries, first_cell: Ints, division: Division) -> Entries:
    """Spread each entry over the cells that its own cell divides into, numbered row by row from its `first_cell`."""
    first_record = offsets(parents.count)
    parts = list[Entries]()
    for batch in batches(parents.count + 1, BATCH):
        records = slice(first_record[batch.start], first_record[batch.stop])
        parts.append(_divide_batch(parents.select(batch, records), first_cell[batch], division))
    return Entries.join(parts)


def _divide_batch(parents: Entries, first_cell: Ints, division: Division) -> Entries:
    windows = _windows(parents, division)
    edges = _scaled_edges(parents, division)
    spans = _spans(edges, windows)
    odd = _constants(parents, windows, edges, spans)
    slot, parent_record, flags = _records(edges, spans)

    count = np.bincount(slot, minlength=windows.slot_count)
    used = np.flatnonzero(odd | (count > 0))
    parent, column, row = windows.locate(used)
    # Columns and rows count from the grid's corner, but cells are numbered from their parent's.
    corner = (parents.row * division.rows + parents.column) * division.columns
    cell = (first_cell - corner)[parent] + row * division.columns + column
    # What the grid keeps has 32 bits, at which a large grid is much quicker to join and to sort.
    return Entries(
        cell=cell.astype(np.int32),
        column=column,
        row=row,
        polygon=parents.polygon[parent].astype(np.int32),
        odd=odd[used],
        count=count[used].astype(np.int32),
        edge=parents.edge[parent_record].astype(np.int32),
        flags=flags,
    )


def _windows(parents: Entries, division: Division) -> _Windows:
    cell_left = parents.column * division.columns
    cell_bottom = parents.row * division.rows
    box_left, box_bottom, box_right, box_top = _floor(division.boxes.take(parents.polygon, axis=1) * division.scale)
    left = np.maximum(box_left, cell_left)
    bottom = np.maximum(box_bottom, cell_bottom)
    width = np.maximum(np.minimum(box_right + 1, cell_left + division.columns) - left, 0)
    height = np.maximum(np.minimum(box_top + 1, cell_bottom + division.rows) - bottom, 0)
    return _Windows(left, bottom, width, height, offsets(width * height))


def _scaled_edges(parents: Entries, division: Division) -> _Edges:
    ends = division.edges.take(parents.edge, axis=1) * division.scale
    cells = _floor(ends)
    return _Edges(owners(parents.count), ends, columns=cells[::2], rows=cells[1::2])


def _spans(edges: _Edges, windows: _Windows) -> _Spans:
    start_row, end_row = edges.rows
    first_row = np.maximum(np.minimum(start_row, end_row), windows.bottom[edges.window])
    stop_row = np.minimum(np.maximum(start_row, end_row) + 1, (windows.bottom + windows.height)[edges.window])
    record, row = ranges(first_row, np.maximum(stop_row - first_row, 0))
    first_column, stop_column = _columns_touched(edges, record, row)

    window = edges.window[record]
    left = windows.left[window]
    width = windows.width[window]
    return _Spans(
        record=record,
        row_slot=windows.first_slot[window] + (row - windows.bottom[window]) * width,
        row_column=left,
        start=np.clip(first_column - left, 0, width),
        stop=np.clip(stop_column - left, 0, width),
        rows_above=(start_row[record] - row, end_row[record] - row),
    )


def _columns_touched(edges: _Edges, record: Ints, row: Ints) -> tuple[Ints, Ints]:
    """The first column that an edge may touch within a row, and the one after its last."""
    ax, ay, bx, by = edges.ends
    margin = (MARGIN * (np.abs(edges.ends).max(axis=0) + 1))[record]
    x = ax[record]
    run = (bx - ax)[record]
    rise = (by - ay)[record]
    to_row = row - ay[record]
    # A level edge divides by zero, which the clip turns into its two ends.
    with np.errstate(divide="ignore", over="ignore"):
        at_bottom = x + run * np.clip((to_row - margin) / rise, 0, 1)
        at_top = x + run * np.clip((to_row + 1 + margin) / rise, 0, 1)
    first = np.maximum(_floor(np.minimum(at_bottom, at_top) - margin), np.minimum(*edges.columns)[record])
    last = np.minimum(_floor(np.maximum(at_bottom, at_top) + margin), np.maximum(*edges.columns)[record])
    return first, last + 1


def _constants(parents: Entries, windows: _Windows, edges: _Edges, spans: _Spans) -> Bools:
    """For each slot, whether the constant part of its crossings is odd."""
    # An edge with just one end above a row counts for the row's slots to its left.
    crosses = (spans.rows_above[0] > 0) != (spans.rows_above[1] > 0)
    run_ends = [spans.row_slot[crosses], (spans.row_slot + spans.start)[crosses]]
    # The parent's constant counts for its whole window.
    run_ends += [windows.first_slot[:-1][parents.odd], windows.first_slot[1:][parents.odd]]
    # A vertex that the parent flagged counts for the rows below its own.
    for flagged, vertex_row in zip(parents.flags, edges.rows):
        window = edges.window[flagged]
        first_slot = windows.first_slot[window]
        rows_below = np.clip(vertex_row[flagged] - windows.bottom[window], 0, windows.height[window])
        run_ends += [first_slot, first_slot + rows_below * windows.width[window]]
    flips = np.bincount(np.concatenate(run_ends), minlength=windows.slot_count + 1)
    total = np.cumsum(flips, dtype=np.uint8)[:-1]  # overflow leaves the parity as it is
    return (total & 1).view(bool)


def _records(edges: _Edges, spans: _Spans) -> tuple[Ints, Ints, Bools]:
    """The new records, sorted by slot: the slot of each, the parent's record that it comes from, and its flags."""
    span, slot = ranges(spans.row_slot + spans.start, spans.stop - spans.start)
    order = np.argsort(slot, kind="stable")
    span = span[order]
    slot = slot[order]
    record = spans.record[span]
    column = slot + (spans.row_column - spans.row_slot)[span]
    # An end adds a term if it lies in the slot's row, to the right of the slot.
    flags = [
        (rows_above == 0)[span] & (vertex_column[record] > column)
        for rows_above, vertex_column in zip(spans.rows_above, edges.columns)
    ]
    return slot, record, np.array(flags)


def _floor(values: Floats) -> Ints:
    return np.floor(values.clip(-FURTHEST_CELL, FURTHEST_CELL)).astype(np.int64)
