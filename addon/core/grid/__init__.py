"""Exact point-in-polygon tests through a grid: cell, then bounding box, then the cell's own edges."""

from .outlines import Outlines
from .query import Grid, Trace

__all__ = ["Grid", "Outlines", "Trace"]
