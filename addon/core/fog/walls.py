"""Walls, and making fewer of them that hide the same."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Complexes, Floats, Ints, group, marked
from ..geometry import as_complex, unit
from ..segments import straightened


@dataclass(frozen=True, eq=False)
class Walls:
    """Segments in the plane. A `solid` one has a closed obstacle on its left."""

    ends: Floats  # (N, 2, 2)
    solid: Bools
    piece: Ints  # the connected piece that each comes from

    @staticmethod
    def join(parts: list["Walls"]) -> "Walls":
        return Walls(
            np.concatenate([part.ends for part in parts]),
            np.concatenate([part.solid for part in parts]),
            np.concatenate([part.piece for part in parts]),
        )

    def take(self, rows: Array) -> "Walls":
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Walls(self.ends.take(rows, axis=0), self.solid[rows], self.piece[rows])

    def with_length(self) -> "Walls":
        """Those whose two ends differ."""
        start, end = as_complex(self.ends).T
        return self.take(start != end)

    def flipped(self, which: Bools) -> "Walls":
        """The walls, with some running the other way."""
        return replace(self, ends=np.where(which[:, None, None], self.ends[:, ::-1], self.ends))

    def nodes(self) -> Ints:
        """(N, 2): the numbers of the distinct points at which they start and end."""
        return group(self.ends.reshape(-1, 2))[0].reshape(-1, 2)

    @cached_property
    def directions(self) -> Complexes:
        return as_complex(unit(self.ends[:, 1] - self.ends[:, 0]))

    @cached_property
    def boxes(self) -> Floats:
        """(4, N): their least x and y, and their greatest."""
        start, end = self.ends.transpose(1, 2, 0)
        return np.concatenate([np.minimum(start, end), np.maximum(start, end)])


def simplified(walls: Walls, rounding: float, across_pieces: bool = False) -> Walls:
    """Join walls that continue in a straight line, and drop those without length.

    A solid wall is joined only to a solid one, and only within its piece unless `across_pieces`.
    """
    walls = walls.with_length()
    piece = np.zeros_like(walls.piece) if across_pieces else walls.piece
    kind = 2 * piece + walls.solid
    ends, original = straightened(walls.ends, walls.nodes(), kind, rounding)
    return Walls(ends, walls.solid[original], walls.piece[original])


def without_seams(walls: Walls, rounding: float) -> Walls:
    """Drop the *seams* from simplified walls. Gives the same object if there are none.

    A seam is where two solids touch: solid walls between the same two points that run opposite ways.
    """
    node = walls.nodes()
    segment, _ = group(np.sort(node, axis=1))
    forward = node[:, 0] < node[:, 1]
    has_forward = marked(len(node), segment[walls.solid & forward])
    has_backward = marked(len(node), segment[walls.solid & ~forward])
    seams = walls.solid & (has_forward & has_backward)[segment]
    return simplified(walls.take(~seams), rounding, across_pieces=True) if seams.any() else walls
