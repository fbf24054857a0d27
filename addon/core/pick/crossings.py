"""Where rays meet triangles, and which of those places is in front."""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, run_starts

# Depths that differ by less than this share are equal, and the order of the parts decides.
DEPTH_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Crossings:
    """Rays of pixels meeting triangles."""

    pixel: Ints
    part: Ints  # by the order of the parts last shown
    triangle: Ints  # within its part
    weights: Floats  # (3, N), of the triangle's corners
    depth: Floats
    location: Floats  # (3, N)
    front: Bools

    def take(self, rows: Ints) -> "Crossings":
        return Crossings(*(getattr(self, field.name).take(rows, axis=-1) for field in fields(self)))

    def nearest(self) -> Ints:
        """The row of each pixel's first crossing. Of equally near ones, that of the last part and triangle."""
        wins = gather(np.bincount(self.pixel) == 1, self.pixel)
        rivals = np.flatnonzero(~wins)
        rivals = rivals[self.pixel[rivals].argsort(kind="stable")]
        starts = run_starts(self.pixel[rivals])
        depth = self.depth[rivals]
        counts = np.diff(starts, append=len(rivals))
        least = np.minimum.reduceat(depth, starts).repeat(counts)
        rank = (self.part[rivals].astype(np.int64) << 32) + self.triangle[rivals]
        rank[depth > least + DEPTH_TIE * np.abs(least)] = -1
        wins[rivals] = rank == np.maximum.reduceat(rank, starts).repeat(counts)
        return np.flatnonzero(wins)

    def front_to_back(self) -> "Crossings":
        """The crossings of a single pixel, starting with the one that `nearest` gives."""
        if len(self.depth) < 2:
            return self
        ordered = self.take(np.argsort(self.depth))
        level = np.cumsum(np.diff(ordered.depth, prepend=-np.inf) > DEPTH_TIE * np.abs(ordered.depth))
        return ordered.take(np.lexsort((-ordered.triangle, -ordered.part, level)))
