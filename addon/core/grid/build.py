"""Laying out a uniform grid with recursive subdivision.

All polygons start in one cell, which is divided into the top-level grid. Then, level by level, each crowded cell is
divided into SPLIT x SPLIT children. Some edges can never be separated, such as those of a pile of equal polygons. So
dividing also stops at a budget of memory, which goes to the fullest cells first.

Cells are numbered in one series: the top level row by row, and after it the children of each divided cell, row by row.
"""

import numpy as np

from ..arrays import Floats, Ints
from .division import Division, divide
from .entries import Entries
from .outlines import Outlines

# A crowded cell becomes SPLIT x SPLIT cells. A power of two scales coordinates without rounding.
SPLIT = 4
CROWDED = 32  # edges in a cell
MAX_DEPTH = 14  # levels, with the top one
# Entries and records allowed for each edge, which bounds memory where no grid can separate the edges.
BUDGET = 24
# And this many besides, so that a small grid has room to divide too.
BUDGET_BASE = 4096
# The top level may take one part in this many of the budget for polygons' areas, and as much for edges' lengths.
BUDGET_PARTS = 3
FEWEST_CELLS = 16  # at the top level
# Added to a share of the grid's area or side before dividing by it, since polygons may have neither.
LEAST_SHARE = 1e-12


def choose_shape(outlines: Outlines, size: Floats, density: float) -> tuple[int, int]:
    """Columns and rows: `density` cells an edge, or fewer where large polygons or long edges would fill too many."""
    widths, heights = np.minimum((outlines.boxes[2:] - outlines.boxes[:2]) / size[:, None], 1)
    lengths = np.minimum(np.abs(outlines.edges[2:] - outlines.edges[:2]) / size[:, None], 1)
    room = BUDGET * outlines.edge_count / BUDGET_PARTS
    # Of N cells, a box covers its share of N, and an edge passes through about its share of the root of N.
    most_for_boxes = room / (widths @ heights + LEAST_SHARE)
    most_for_edges = (room / (lengths.sum() + LEAST_SHARE)) ** 2
    cells = max(FEWEST_CELLS, min(density * outlines.edge_count, most_for_boxes, most_for_edges))
    aspect = min(size[0] / size[1], cells)
    columns = int(np.clip(np.sqrt(cells * aspect), 1, cells))
    return columns, max(1, int(cells / columns))


def build(
    outlines: Outlines, origin: Floats, scale: Floats, shape: tuple[int, int], subdivide: bool
) -> tuple[list[Entries], Ints]:
    """The entries of all undivided cells, level by level, and each cell's first child or -1.

    The grid starts at the (2,) `origin`, and has (2,) `scale` top-level cells to a unit of length.
    """
    origin = np.tile(origin, 2)[:, None]
    scale = np.tile(scale, 2)[:, None]
    edges = (outlines.edges - origin) * scale
    boxes = (outlines.boxes - origin) * scale
    root = Entries.in_one_cell(outlines)
    entries = divide(root, root.cell, Division(edges, boxes, *shape, scale=1))
    child = np.full(shape[0] * shape[1], -1)
    finished: list[Entries] = []
    room = BUDGET * outlines.edge_count + BUDGET_BASE
    for depth in range(1, MAX_DEPTH if subdivide else 0):
        crowded = _crowded(entries, room - entries.size)
        if not len(crowded):
            break
        child[crowded] = len(child) + SPLIT**2 * np.arange(len(crowded))
        divided = child[entries.cell] >= 0
        finished.append(entries.where(~divided))
        room -= finished[-1].size
        parents = entries.where(divided)
        entries = divide(parents, child[parents.cell], Division(edges, boxes, SPLIT, SPLIT, scale=SPLIT**depth))
        child = np.concatenate([child, np.full(SPLIT**2 * len(crowded), -1)])
    return [*finished, entries], child


def _crowded(entries: Entries, room: int) -> Ints:
    """The cells to divide: the fullest first, for as long as their growth fits in `room`."""
    load = np.bincount(entries.cell, entries.count)
    cells = np.flatnonzero(load > CROWDED)
    cells = cells[np.argsort(-load[cells], kind="stable")]
    # An edge passes through about one row of the children, and a polygon may cover them all.
    growth = SPLIT * load[cells] + SPLIT**2 * np.bincount(entries.cell)[cells]
    return cells[np.cumsum(growth) <= room]
