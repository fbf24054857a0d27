"""Which of many polygons hold a point, answered exactly.

The test is the crossing-number test: a point is inside a polygon if a ray to its right crosses an odd number of edges.
A uniform grid makes it quick. Each cell lists the polygons that reach into it and, of each, only the edges that pass
through the cell; what all other edges add to the count is worked out beforehand. A crowded cell is subdivided, and so
on recursively. A query therefore has three stages: the point's cell, the bounding boxes of the polygons listed there,
and their few edges in that cell.

In reading order:

- `outlines`: the input, many polygons as one array of edges.
- `predicates`: which side of an edge a point is on, without rounding.
- `entries`: what a cell keeps of a polygon, and why that is enough.
- `division`: spreading the entries of a cell over smaller cells.
- `build`: how many cells to start with, and which to divide.
- `query`: `Grid`, which builds the cells once and answers for points.
"""

from .outlines import Outlines
from .query import Grid, Trace

__all__ = ["Grid", "Outlines", "Trace"]
