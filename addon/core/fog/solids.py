"""Which walls of a cross-section have something solid behind them, so that sight may enter and show the obstacle.

A watertight piece tells by its volume. Most models are not watertight: they lack the faces that nobody sees, or have
some twice, or face either way. Those are judged in the plane, by the even-odd rule, which needs no normals:

1. Where a piece's walls close into loops, the loops are its outline.
2. Where none do, as for a brick without a back, the piece's open rim above the cut closes the outline. Seen from above,
   that rim is a *lid*: it hides nothing, but sight that has entered the piece must not leave through it.
3. A wall with the inside on just one side, all along it, is solid. Any other only blocks, which is always safe.
4. A thin wall encloses nothing, and a room's walls enclose air. So an outline counts only if it is slender, or if it
   has no lid and the piece has a top over it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Complexes, Floats, Ints, components, group, marked, offsets
from ..geometry import as_complex, cross2, length, touching_boxes
from ..grid import Grid, Outlines
from .obstacles import Obstacles, Walls
from .walls import simplified

# How far to each side of a wall the inside is looked for, in roundings: past a lid that lies along it.
PROBE = 8
# A piece has a top if its faces above the cut, seen from above, cover this share of its outline.
ROOFED = 0.5
# The most that a piece without a top may be wide, as a share of its height: a post is, a room is not.
SLENDER_LOOP = 0.5
SLENDER_LIDDED = 1.0


@dataclass(frozen=True, eq=False)
class Section:
    """All that blocks level sight at one height."""

    sealed: Walls  # all but the lidded ones. What is behind a solid one has walls all round
    lidded: Walls  # the solid walls of the pieces that lids close
    lids: Walls
    loops: Walls  # around the sealed solids, for the even-odd rule


def section_at(obstacles: Obstacles, height: float) -> Section:
    cut = simplified(obstacles.cut_at(height), obstacles.rounding)
    watertight = cut.take(cut.solid)
    standing = simplified(obstacles.standing(), obstacles.rounding)
    loops, chains = _loops_and_chains(cut.take(~cut.solid), obstacles.rounding)
    looped, full = _judge_loops(obstacles, height, loops)
    beside_loop = np.isin(chains.piece, loops.piece)
    lids = obstacles.rim_above(height, np.unique(chains.piece[~beside_loop]))
    judged = _judge_chains(obstacles, chains.take(~beside_loop), lids)
    sealed = Walls.join([watertight, looped, standing, chains.take(beside_loop), judged.take(~judged.solid)])
    lidded = judged.take(judged.solid)
    return Section(
        sealed, lidded, lids.take(np.isin(lids.piece, lidded.piece)), Walls.join([watertight, loops.take(full)])
    )


def is_within(loops: Walls, label: Ints, x: float, y: float) -> bool:
    """Whether a point is inside the loops of any one label, by the even-odd rule. `label` is per piece."""
    _, bottom, _, top = loops.boxes
    level = np.flatnonzero((bottom <= y) & (top > y))
    a, b = (loops.ends[level] - (x, y)).swapaxes(0, 1)
    to_the_right = (cross2(a, b) > 0) == (b[:, 1] > a[:, 1])
    return bool((np.bincount(label[loops.piece[level[to_the_right]]]) % 2).any())


def exposed_lids(obstacles: Obstacles, section: Section) -> Walls:
    """The lids that are not buried in a sealed solid, as the back of a brick is in its wall."""
    loops, lids = section.loops, section.lids
    if not len(loops.ends) or not len(lids.ends):
        return lids
    grid, _ = _index(loops, obstacles.owner[loops.piece])
    samples = np.concatenate([lids.ends, lids.ends.mean(axis=1, keepdims=True)], axis=1)
    return lids.take((grid.highest(samples.reshape(-1, 2)).reshape(-1, 3) < 0).any(axis=1))


def _loops_and_chains(given: Walls, rounding: float) -> tuple[Walls, Walls]:
    """Part the walls that close into loops from those with loose ends. Doubled walls count once if that closes them."""
    walls = _without_cracks(given, rounding)
    node = _nodes(walls)
    part = components(2 * len(node), node[:, 0], node[:, 1])

    def closed(among: Bools) -> Bools:
        odd = np.bincount(node[among].ravel(), minlength=len(part)) % 2 == 1
        return ~marked(len(part), part[odd])[part[node[:, 0]]]

    distinct = _repeats(walls)[0]
    closed_once = closed(distinct)
    closed_as_given = closed(np.ones(len(node), bool))
    return walls.take(np.where(closed_once, distinct, closed_as_given)), given.take(~closed_once & ~closed_as_given)


def _without_cracks(walls: Walls, rounding: float) -> Walls:
    """Join the loose ends of a piece that differ only by rounding, as where a vertex lies on another face's edge."""
    node = _nodes(walls).ravel()
    points = walls.ends.reshape(-1, 2).copy()
    loose = np.flatnonzero(np.bincount(node)[node] % 2)
    low = points[loose]
    high = points[loose] + PROBE * rounding
    a, b = touching_boxes(low, high, low, high)
    same_piece = walls.piece[loose[a] // 2] == walls.piece[loose[b] // 2]
    cluster = components(len(loose), a[same_piece], b[same_piece])
    points[loose] = low[np.unique(cluster, return_index=True)[1]][cluster]
    return replace(walls, ends=points.reshape(-1, 2, 2))


def _nodes(walls: Walls) -> Ints:
    """(N, 2): the numbers of the points at which walls start and end. No two pieces share one."""
    return group(np.column_stack([walls.piece.repeat(2), walls.ends.reshape(-1, 2)]))[0].reshape(-1, 2)


def _repeats(walls: Walls) -> tuple[Bools, Ints]:
    """Which walls are the first between their two points, and for each wall how many there are."""
    kind, first = group(np.sort(_nodes(walls), axis=1))
    return marked(len(kind), first), np.bincount(kind)[kind]


def _judge_loops(obstacles: Obstacles, height: float, loops: Walls) -> tuple[Walls, Bools]:
    """The walls, each solid one turned to have the inside on its left; and which of them belong to solid pieces."""
    if not len(loops.ends):
        return loops, loops.solid
    left, right = _inside_beside(loops, PROBE * obstacles.rounding)
    walls = _turned(loops, right & ~left)
    area, width = _measures(walls, left != right, obstacles.count)
    full = ((width <= SLENDER_LOOP * obstacles.heights) | (obstacles.cover_above(height) >= ROOFED * area))[loops.piece]
    sure = full & ~_is_crossed(loops, obstacles.rounding)
    first, count = _repeats(loops)
    # A doubled wall between two solid parts is the border of both, as where two objects touch.
    seam = sure & left & right & (count > 1)
    seams = replace(walls, solid=seam).take(seam & first)
    others = replace(walls, solid=sure & (left != right) & (count == 1)).take(~seam)
    return Walls.join([others, seams, _turned(seams, seams.solid)]), full


def _judge_chains(obstacles: Obstacles, chains: Walls, lids: Walls) -> Walls:
    """The walls, each solid one turned to have the inside on its left."""
    if not len(lids.ends):
        return chains
    border = Walls.join([chains, lids])
    left, right = _inside_beside(border, PROBE * obstacles.rounding)
    border = _turned(border, right & ~left)
    _, width = _measures(border, left != right, obstacles.count)
    solid = (left != right) & (width <= SLENDER_LIDDED * obstacles.heights)[border.piece]
    own = replace(border, solid=solid).take(np.arange(len(chains.ends)))
    return replace(own, solid=own.solid & ~_is_crossed(own, obstacles.rounding) & (_repeats(own)[1] == 1))


def _turned(walls: Walls, which: Bools) -> Walls:
    return replace(walls, ends=np.where(which[:, None, None], walls.ends[:, ::-1], walls.ends))


def _is_crossed(walls: Walls, rounding: float) -> Bools:
    """Which walls another of their piece meets between their ends. Such a wall may have the inside on either side."""
    low = walls.boxes[:2].T - rounding
    high = walls.boxes[2:].T + rounding
    own, other = touching_boxes(low, high, low, high)
    own, other = (side[walls.piece[own] == walls.piece[other]] for side in (own, other))
    # The other's ends, along this wall and beside it.
    start, end = as_complex(walls.ends[own]).T
    ends = (as_complex(walls.ends[other]) - start[:, None]) * walls.directions[own, None].conj()
    beside = np.where(np.abs(ends.imag) <= rounding, 0, ends.imag)
    through = beside[:, 0] * beside[:, 1] < 0
    share = beside[:, 0] / np.where(through, beside[:, 0] - beside[:, 1], 1)
    places = np.column_stack([ends.real, ends.real[:, 0] + share * (ends.real[:, 1] - ends.real[:, 0])])
    within = (places > PROBE * rounding) & (places < np.abs(end - start)[:, None] - PROBE * rounding)
    return marked(len(walls.ends), own[(within & np.column_stack([beside == 0, through])).any(axis=1)])


def _inside_beside(border: Walls, reach: float) -> tuple[Bools, Bools]:
    """Whether the inside of its own piece is just to the left of each wall's middle, and just to its right."""
    grid, pieces = _index(border, border.piece)
    aside: Complexes = border.directions * (1j * reach)
    middles = border.ends.mean(axis=1)
    step = np.column_stack([aside.real, aside.imag])
    probe, polygon = grid.pairs(np.concatenate([middles + step, middles - step]))
    own = pieces[polygon] == np.tile(border.piece, 2)[probe]
    left, right = marked(2 * len(middles), probe[own]).reshape(2, -1)
    return left, right


def _measures(walls: Walls, bounding: Bools, count: int) -> tuple[Floats, Floats]:
    """Per piece: the area that its bounding walls enclose, and the width of a square or circle as compact."""
    a, b = walls.ends[bounding].swapaxes(0, 1)
    piece = walls.piece
    origin = np.zeros((count, 2))
    origin[piece[bounding]] = a
    near = origin[piece[bounding]]
    area = np.bincount(piece[bounding], cross2(a - near, b - near), count) / 2
    perimeter = np.bincount(piece[bounding], length(b - a), count)
    return area, 4 * area / np.maximum(perimeter, 1e-300)


def _index(walls: Walls, label: Ints) -> tuple[Grid, Ints]:
    """A polygon for the walls of each label, and each polygon's label."""
    labels, counts = np.unique(label, return_counts=True)
    edges = walls.ends[np.argsort(label, kind="stable")].reshape(-1, 4)
    return Grid(Outlines(edges.T.copy(), offsets(counts))), labels
