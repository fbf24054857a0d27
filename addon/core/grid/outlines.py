"""Many polygons as one array of edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, following, items, offsets


@dataclass(frozen=True, eq=False)
class Outlines:
    """Polygon p has the edges starts[p] to starts[p + 1], which close into rings. Inside is by the even-odd rule."""

    edges: Floats  # (4, E): x and y of the start, x and y of the end
    starts: Ints  # (P + 1,)

    @staticmethod
    def from_rings(points: Floats, ring_starts: Ints, starts: Ints) -> "Outlines":
        """From (E, 2) points in rings; both kinds of start count points."""
        here = np.ascontiguousarray(points.T)
        ahead = here.take(following(ring_starts), axis=1)
        return Outlines(np.concatenate([here, ahead]), starts)

    @staticmethod
    def from_corners(corners: Floats) -> "Outlines":
        """From (P, K, 2): polygons of K corners each."""
        starts = np.arange(len(corners) + 1) * corners.shape[1]
        return Outlines.from_rings(corners.reshape(-1, 2), starts, starts)

    @staticmethod
    def join(parts: list["Outlines"]) -> "Outlines":
        sizes = np.concatenate([np.diff(part.starts) for part in parts])
        return Outlines(np.concatenate([part.edges for part in parts], axis=1), offsets(sizes))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def edge_count(self) -> int:
        return self.edges.shape[1]

    def take(self, polygons: Ints) -> "Outlines":
        sizes = np.diff(self.starts)[polygons]
        edges = items(self.starts[polygons], sizes)
        return Outlines(self.edges.take(edges, axis=1), offsets(sizes))

    @cached_property
    def boxes(self) -> Floats:
        """(4, P): least x and y, greatest x and y."""
        points = self.edges[:2]
        starts = self.starts[:-1]
        return np.concatenate([np.minimum.reduceat(points, starts, 1), np.maximum.reduceat(points, starts, 1)])

    @property
    def bounds(self) -> Floats:
        """(4,): the box around all polygons."""
        return np.concatenate([self.boxes[:2].min(axis=1), self.boxes[2:].max(axis=1)])
