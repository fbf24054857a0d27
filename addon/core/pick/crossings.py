"""Where rays meet triangles, and which of those places is in front.

The nearest crossing of a pixel wins, as in a depth buffer. Faces that lie in one plane differ in depth only by
rounding, so among depths that are all but equal the order decides: the last part, and in it the last triangle.
"""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, run_starts

# Depths that differ by less than this share are equal, and the order of the parts decides.
DEPTH_TIE = 1e-9


def rank(part: Ints, triangle: Ints) -> Ints:
    """Of equally near crossings, the highest is in front."""
    return (part.astype(np.int64) << 32) + triangle


@dataclass(frozen=True, eq=False)
class Crossings:
    """Rays of pixels meeting triangles, with a row for each meeting along the last axis."""

    pixel: Ints
    part: Ints  # by its `place`
    triangle: Ints  # within its part
    weights: Floats  # (3, N), of the triangle's corners
    depth: Floats  # along the view's axis
    location: Floats  # (3, N), in the world
    front: Bools  # whether the triangle is seen from its front

    @staticmethod
    def joined(parts: list["Crossings"]) -> "Crossings":
        return Crossings(*(np.concatenate([getattr(own, f.name) for own in parts], axis=-1) for f in fields(Crossings)))

    @property
    def rank(self) -> Ints:
        return rank(self.part, self.triangle)

    def take(self, rows: Ints) -> "Crossings":
        return Crossings(*(getattr(self, field.name).take(rows, axis=-1) for field in fields(self)))

    def nearest(self) -> Ints:
        """The row of each pixel's first crossing. Of equally near ones, that of the last part and triangle."""
        wins = gather(np.bincount(self.pixel) == 1, self.pixel)  # a pixel's only crossing needs no sorting
        rivals = np.flatnonzero(~wins)
        rivals = rivals[self.pixel[rivals].argsort(kind="stable")]
        starts = run_starts(self.pixel[rivals])
        counts = np.diff(starts, append=len(rivals))

        depth = self.depth[rivals]
        least = np.minimum.reduceat(depth, starts).repeat(counts)
        is_behind = depth > least + DEPTH_TIE * np.abs(least)
        ranks = np.where(is_behind, -1, rank(self.part[rivals], self.triangle[rivals]))
        wins[rivals] = ranks == np.maximum.reduceat(ranks, starts).repeat(counts)
        return np.flatnonzero(wins)

    def front_to_back(self) -> "Crossings":
        """The crossings of a single pixel, starting with the one that `nearest` gives."""
        if len(self.depth) < 2:
            return self
        ordered = self.take(np.argsort(self.depth))
        is_deeper = np.diff(ordered.depth, prepend=-np.inf) > DEPTH_TIE * np.abs(ordered.depth)
        tie = np.cumsum(is_deeper)  # equally near crossings share a number
        return ordered.take(np.lexsort((-ordered.triangle, -ordered.part, tie)))
