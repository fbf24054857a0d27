"""What a cell keeps of a polygon, so that crossings can be counted from the cell's own edges alone.

Take a point of the cell, at height y, and its ray to the right. An edge a-b that lies wholly to the right of the cell
adds [a.y > y] xor [b.y > y] to the count, and along a chain of such edges these terms cancel in pairs. What is left is
a constant for the cell, and one term for each vertex at which the chain joins one of the cell's own edges. So an
*entry* (a polygon in a cell) keeps that constant, and each of its *records* (an edge in the cell) flags those vertices.
No reference point is needed, and so none can lie on an edge.
"""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Ints, offsets
from .outlines import Outlines


@dataclass(frozen=True, eq=False)
class Entries:
    """Polygons in cells, as a grid is built. Each has `count` records, which lie in the entries' order."""

    # Per entry.
    cell: Ints
    column: Ints  # of the cell, as if the whole grid were divided to its depth
    row: Ints
    polygon: Ints
    odd: Bools  # the constant part of the crossings
    count: Ints
    # Per record.
    edge: Ints
    flags: Bools  # (2, records): whether the edge's start, and its end, add a term

    @staticmethod
    def in_one_cell(outlines: Outlines) -> "Entries":
        """Every polygon with all its edges in a cell 0. No edge is outside it, so there are no constants or flags."""
        zeros = np.zeros(len(outlines), np.int64)
        return Entries(
            cell=zeros,
            column=zeros,
            row=zeros,
            polygon=np.arange(len(outlines)),
            odd=np.zeros(len(outlines), bool),
            count=outlines.starts[1:] - outlines.starts[:-1],
            edge=np.arange(outlines.edge_count),
            flags=np.zeros((2, outlines.edge_count), bool),
        )

    @staticmethod
    def join(parts: list["Entries"]) -> "Entries":
        names = [field.name for field in fields(Entries)]
        return Entries(*(np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in names))

    @property
    def size(self) -> int:
        """Entries and records together, as a measure of memory."""
        return len(self.cell) + len(self.edge)

    def select(self, entries: Bools | slice, records: Bools | slice) -> "Entries":
        """Some entries. The `records` must be just theirs."""
        return Entries(
            cell=self.cell[entries],
            column=self.column[entries],
            row=self.row[entries],
            polygon=self.polygon[entries],
            odd=self.odd[entries],
            count=self.count[entries],
            edge=self.edge[records],
            flags=self.flags[:, records],
        )

    def where(self, keep: Bools) -> "Entries":
        return self.select(keep, np.repeat(keep, self.count))


@dataclass(frozen=True, eq=False)
class EntryTable:
    """The entries of a finished grid, sorted by cell, and within a cell from the highest polygon down."""

    first_entry: Ints  # per cell, and one more for the end
    # Per entry.
    polygon: Ints
    odd: Bools
    count: Ints
    first_record: Ints
    # Per record.
    edge: Ints
    flags: Bools

    @staticmethod
    def of(levels: list[Entries], cell_count: int) -> "EntryTable":
        """From entries in which the polygons of any one cell rise."""
        cell = np.concatenate([level.cell for level in levels])
        count = np.concatenate([level.count for level in levels])
        order = _by_cell_from_last(cell)
        return EntryTable(
            first_entry=offsets(np.bincount(cell, minlength=cell_count)).astype(np.int32),
            polygon=np.concatenate([level.polygon for level in levels])[order],
            odd=np.concatenate([level.odd for level in levels])[order],
            count=count[order],
            first_record=offsets(count).astype(np.int32)[order],
            edge=np.concatenate([level.edge for level in levels]),
            flags=np.concatenate([level.flags for level in levels], axis=1),
        )


def _by_cell_from_last(cell: Ints) -> Ints:
    """The order that sorts entries by cell, and reverses those of each cell."""
    # NumPy sorts 16-bit keys in linear time, so a cell's number is given as its two halves.
    halves = [(cell[::-1] >> shift).astype(np.uint16) for shift in (0, 16)]
    return len(cell) - 1 - np.lexsort(halves)
