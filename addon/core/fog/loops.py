"""The walls of a cross-section as outlines: which close into loops, what is inside those, and how large they are.

Each piece is taken by itself. Walls close into loops if an even number of them meet at every node, and the inside is
told by the even-odd rule, so neither depends on which way a wall runs.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, components, group, marked, offsets
from ..geometry import TINY, as_complex, cross2, length, touching_boxes
from ..grid import Grid, Outlines
from .walls import Walls

# In roundings. Points of a cross-section this close may be meant as one, as where a vertex lies on another face's edge:
# each was cut from an edge whose two vertices have their own error.
SAME_POINT = 8
# In roundings: how far to each side of a wall the inside is looked for. That is past a lid that lies along it.
PROBE = SAME_POINT


@dataclass(frozen=True, eq=False)
class Repeats:
    """Per wall: whether it is the first of its piece between its two points, and how many there are."""

    is_first: Bools
    count: Ints


def loops_and_chains(given: Walls, rounding: float) -> tuple[Walls, Walls]:
    """Part the walls that close into loops from those with loose ends. Doubled walls count once if that closes them."""
    walls = _without_cracks(given, rounding)
    node = _nodes_by_piece(walls)
    outline = components(2 * len(node), node[:, 0], node[:, 1])

    def closes(counted: Bools) -> Bools:
        """Per wall: whether the counted walls of its outline meet in even numbers."""
        is_odd = np.bincount(node[counted].ravel(), minlength=len(outline)) % 2 == 1
        is_open = marked(len(outline), outline[is_odd])
        return ~is_open[outline[node[:, 0]]]

    distinct = repeats(walls).is_first
    closes_once = closes(distinct)
    closes_as_given = closes(np.ones(len(node), bool))
    loops = walls.take(np.where(closes_once, distinct, closes_as_given))
    chains = given.take(~closes_once & ~closes_as_given)
    return loops, chains


def _without_cracks(walls: Walls, rounding: float) -> Walls:
    """Move the loose ends of a piece that are meant as one point onto the first of them."""
    node = _nodes_by_piece(walls).ravel()
    points = walls.ends.reshape(-1, 2).copy()
    loose = np.flatnonzero(np.bincount(node)[node] % 2)
    low = points[loose]
    high = low + SAME_POINT * rounding
    one, other = touching_boxes(low, high, low, high)
    piece = walls.piece[loose // 2]
    same_piece = piece[one] == piece[other]
    cluster = components(len(loose), one[same_piece], other[same_piece])
    first_of_cluster = np.unique(cluster, return_index=True)[1]
    points[loose] = low[first_of_cluster][cluster]
    return replace(walls, ends=points.reshape(-1, 2, 2))


def _nodes_by_piece(walls: Walls) -> Ints:
    """As `Walls.nodes`, but no two pieces share one."""
    keys = np.column_stack([walls.piece.repeat(2), walls.ends.reshape(-1, 2)])
    return group(keys)[0].reshape(-1, 2)


def repeats(walls: Walls) -> Repeats:
    segment, first = group(np.sort(_nodes_by_piece(walls), axis=1))
    return Repeats(marked(len(segment), first), np.bincount(segment)[segment])


def is_crossed(walls: Walls, rounding: float) -> Bools:
    """Which walls another of their piece meets between their ends. Such a wall may have the inside on either side."""
    own, other = _touching_in_piece(walls, rounding)
    # The other's two ends, along this wall and beside it.
    start, end = as_complex(walls.ends[own]).T
    other_ends = (as_complex(walls.ends[other]) - start[:, None]) * walls.directions[own, None].conj()
    along = other_ends.real
    beside = np.where(np.abs(other_ends.imag) <= rounding, 0, other_ends.imag)
    # It can meet this wall's line at three places: at either end, or on its way through.
    passes_through = beside[:, 0] * beside[:, 1] < 0
    share = beside[:, 0] / np.where(passes_through, beside[:, 0] - beside[:, 1], 1)
    places = np.column_stack([along, along[:, 0] + share * (along[:, 1] - along[:, 0])])
    meets_line = np.column_stack([beside == 0, passes_through])
    margin = SAME_POINT * rounding
    between_ends = (places > margin) & (places < np.abs(end - start)[:, None] - margin)
    return marked(len(walls.ends), own[(between_ends & meets_line).any(axis=1)])


def _touching_in_piece(walls: Walls, rounding: float) -> tuple[Ints, Ints]:
    """The pairs of walls of one piece whose boxes touch, both ways round."""
    low = walls.boxes[:2].T - rounding
    high = walls.boxes[2:].T + rounding
    one, other = touching_boxes(low, high, low, high)
    same_piece = walls.piece[one] == walls.piece[other]
    return one[same_piece], other[same_piece]


def inside_beside(outlines: Walls, rounding: float) -> tuple[Bools, Bools]:
    """Whether the inside of its own piece is just to the left of each wall's middle, and just to its right."""
    grid, piece_of_polygon = polygon_index(outlines, outlines.piece)
    leftward: Complexes = outlines.directions * (1j * (PROBE * rounding))
    step = np.column_stack([leftward.real, leftward.imag])
    middles = outlines.ends.mean(axis=1)
    probe, polygon = grid.pairs(np.concatenate([middles + step, middles - step]))
    in_own_piece = piece_of_polygon[polygon] == np.tile(outlines.piece, 2)[probe]
    left, right = marked(2 * len(middles), probe[in_own_piece]).reshape(2, -1)
    return left, right


def area_and_width(borders: Walls, piece_count: int) -> tuple[Floats, Floats]:
    """Per piece: the area on the left of its borders, and the width of a square or circle as compact.

    The area is by the shoelace formula. The width is four times that over the perimeter.
    """
    start, end = borders.ends.swapaxes(0, 1)
    piece = borders.piece
    # From a point of the piece itself, so that a small one far from the origin keeps its digits.
    origin_of_piece = np.zeros((piece_count, 2))
    origin_of_piece[piece] = start
    origin = origin_of_piece[piece]
    area = np.bincount(piece, cross2(start - origin, end - origin), piece_count) / 2
    perimeter = np.bincount(piece, length(end - start), piece_count)
    return area, 4 * area / np.maximum(perimeter, TINY)


def is_within(loops: Walls, label_of_piece: Ints, x: float, y: float) -> bool:
    """Whether a point is inside the loops of any one label: whether a ray to the right crosses an odd number."""
    _, bottom, _, top = loops.boxes
    straddling = np.flatnonzero((bottom <= y) & (top > y))
    start, end = (loops.ends[straddling] - (x, y)).swapaxes(0, 1)
    to_the_right = (cross2(start, end) > 0) == (end[:, 1] > start[:, 1])
    crossings = np.bincount(label_of_piece[loops.piece[straddling[to_the_right]]])
    return bool((crossings % 2).any())


def polygon_index(walls: Walls, label: Ints) -> tuple[Grid, Ints]:
    """An index with a polygon for the walls of each label, and each polygon's label."""
    labels, counts = np.unique(label, return_counts=True)
    edges = walls.ends[np.argsort(label, kind="stable")].reshape(-1, 4)
    return Grid(Outlines(edges.T.copy(), offsets(counts))), labels
