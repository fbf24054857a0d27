"""Telling cuts from creases one by one, where all lines are drawn alike.

The outline is a cut, and so is a loop that does not touch it, or that only one line leads into and out of, as at a slot
in a crease. The other lines across the paper are creases, but for a carton's slits. Those show in two ways: they bend a
hinge that is otherwise straight, or they would tie two flaps together that each hang on a longer line.
"""

import numpy as np

from ..arrays import Bools, Ints, group, marked, sums
from ..fold.diagram import CUT, UNASSIGNED
from ..geometry import cross2, extent, unit
from .graph import EITHER, ROUNDING, Graph

OUTSIDE = 0
# A drawing may have slits if it has this many regions, and its paper leaves some of its bounding box free. Else it
# may as well be a leaflet or origami, whose creases do cross.
CARTON_REGIONS = 7
FILLS_BOUNDS = 0.99


def told_apart(graph: Graph, sides: Ints, gap: float) -> Ints:
    """The kinds of a graph's edges, with a cut or a crease for each that could be either."""
    kind = graph.lines.kind
    if EITHER not in kind:
        return kind
    is_outer = (sides == OUTSIDE).any(axis=0)
    is_inner = ~is_outer & (sides[0] != sides[1])
    part = graph.parts()[graph.edges[:, 0]]
    is_apart = ~np.isin(part, part[is_outer])
    borders = np.unique(np.column_stack([sides.ravel(), np.tile(graph.chains, 2)]), axis=0)[:, 0]
    is_slot = (np.bincount(borders) <= 2) & ~marked(int(sides.max()) + 1, sides[:, is_outer].ravel())
    is_cut = is_outer | ((is_apart | is_slot[sides].any(axis=0)) & is_inner)
    if EITHER in kind[is_outer] and _is_like_a_carton(graph, sides):
        across = is_inner & ~is_cut & (kind == EITHER)
        pair = group(np.sort(sides.T, axis=1))[0]
        is_cut |= _beside_hinges(graph, pair, across, gap)
        is_cut |= _between_flaps(graph, sides, pair, across & ~is_cut, graph.degree(is_outer) > 0)
    return np.where(kind == EITHER, np.where(is_cut, CUT, UNASSIGNED), kind)


def _is_like_a_carton(graph: Graph, sides: Ints) -> bool:
    segments = graph.lines.segments
    way = (sides[1] == OUTSIDE).astype(np.int64) - (sides[0] == OUTSIDE)
    area = cross2(segments[:, 0], segments[:, 1]) @ way / 2
    return bool(sides.max() >= CARTON_REGIONS and area < FILLS_BOUNDS * extent(segments.reshape(-1, 2)).prod())


def _beside_hinges(graph: Graph, pair: Ints, across: Bools, gap: float) -> Bools:
    """The edges between two regions that lie a little off the line of the longest, as those of a slit lock do."""
    lines = graph.lines
    longest = np.zeros(len(pair), np.int64)
    shortest_first = np.argsort(lines.lengths * across, kind="stable")
    longest[pair[shortest_first]] = shortest_first
    start, end = lines.segments[longest[pair]].swapaxes(0, 1)
    aside = np.abs(cross2(unit(end - start)[:, None], lines.segments - start[:, None])).max(axis=1)
    is_off = across & (aside > ROUNDING * lines.size)
    return is_off & ~marked(len(pair), pair[across & (aside > 2 * gap)])[pair]


def _between_flaps(graph: Graph, sides: Ints, pair: Ints, across: Bools, on_rim: Bools) -> Bools:
    """The lines from the rim that a tree of the longest lines does without, by Kruskal's method."""
    lengths = sums(pair, graph.lines.lengths * across)
    from_rim = marked(len(lengths), pair[across & on_rim[graph.edges].any(axis=1)])
    pairs, first = np.unique(pair[across], return_index=True)
    piece = np.arange(int(sides.max()) + 1)
    is_spare = np.zeros(len(lengths), bool)
    for place in np.argsort(-lengths[pairs], kind="stable"):
        one, other = piece[sides[:, across][:, first[place]]]
        is_spare[pairs[place]] = one == other
        piece[piece == other] = one
    return across & (is_spare & from_rim)[pair]
