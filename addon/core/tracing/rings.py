"""The exact edge of a mask, as closed rings of the corners at which it turns.

Along any line of the lattice, corners come in pairs: one where an edge begins, and one where it ends. So sorting the
corners by rows gives each its neighbour to one side, and sorting them by columns its neighbour above or below. Nothing
is walked texel by texel.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, following, in_ring_order, offsets, owners
from ..errors import FlatworkError
from ..geometry import TINY
from ..messages import Message

# A painted edge has a few corners for each texel of the picture's side. Noise has about one for each texel of its area.
MAX_CORNERS = 500_000
MAX_VERTICES = 65_536


@dataclass(frozen=True, eq=False)
class Rings:
    """Closed rings laid end to end. The inside is on their left, so a hole runs clockwise."""

    points: Complexes
    sizes: Ints

    @cached_property
    def starts(self) -> Ints:
        return offsets(self.sizes)

    @cached_property
    def ring(self) -> Ints:
        return owners(self.sizes)

    @cached_property
    def next(self) -> Ints:
        return following(self.starts)

    @cached_property
    def previous(self) -> Ints:
        result = np.empty_like(self.next)
        result[self.next] = np.arange(len(result))
        return result

    @property
    def edges(self) -> Complexes:
        """(N, 2): from each point to the next."""
        return np.column_stack([self.points, self.points[self.next]])


def cross(a: Complexes, b: Complexes) -> Floats:
    return a.real * b.imag - a.imag * b.real


def distance(points: Complexes, a: Complexes, b: Complexes) -> Floats:
    """From each point to its segment a-b."""
    along = b - a
    offset = points - a
    share = (offset * along.conj()).real / np.maximum(along.real**2 + along.imag**2, TINY)
    return np.abs(offset - along * share.clip(0, 1))


def edge_of(mask: Bools, most: float = MAX_CORNERS) -> Rings:
    """The rings round an (H, W) mask whose row 0 is at the bottom. Texels that touch at a corner are one island."""
    padded = np.pad(mask, 1).view(np.int8)
    sideways = padded[:, 1:] - padded[:, :-1]
    # At each point of the lattice: 0 on a straight edge or none, 1 or -1 at a corner, and 2 or -2 where two corners
    # meet.
    turns = (sideways[1:] - sideways[:-1]).ravel()
    places = np.flatnonzero(turns != 0)
    if len(places) > most:
        raise FlatworkError(
            Message("The picture's alpha is too noisy for an outline of {:,} vertices. ", MAX_VERTICES)
            + Message("Its edge has over {:,} corners. Clean it up, or choose another outline.", MAX_CORNERS)
        )
    places = places.repeat(np.abs(turns[places]))
    y, x = np.divmod(places, mask.shape[1] + 1)
    order, sizes = in_ring_order(_successors(x, y, padded, turns[places]))
    return Rings((x + 1j * y)[order], sizes)


def _successors(x: Ints, y: Ints, padded: Ints, turns: Ints) -> Ints:
    """For corners in the order of rows, the next one round each one's ring."""
    corner = np.arange(len(x))
    is_left_end = corner % 2 == 0
    # Of two corners at one point, each goes round a clear texel. The first ends an edge that comes from the left, and
    # it is the upper of the two if the clear texel on that side is the upper one.
    is_upper: Bools = is_left_end ^ (turns == 2)
    by_columns = np.lexsort((is_upper, y, x))
    above_or_below = np.empty_like(corner)
    above_or_below[by_columns] = by_columns[corner ^ 1]
    runs_right = (padded[y[::2] + 1, x[::2] + 1] == 1).repeat(2)
    return np.where(runs_right == is_left_end, corner ^ 1, above_or_below)
