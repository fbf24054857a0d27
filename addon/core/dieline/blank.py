"""From cuts and creases to the blank: the one piece of paper that they draw.

With its gaps bridged, the drawing divides the plane into regions. Regions that share a crease hang together as a
*piece*. The blank is the piece with the most creases. Windows, the waste between flaps and the ring inside a bleed are
all pieces that no crease joins to it, so none of them needs a rule of its own. What is left to check is that no part
of the carton has come loose, and that the outside has not leaked into a panel.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, components, extremes, group, marked, sums
from ..errors import FlatworkError
from ..fold import planar
from ..fold.diagram import BORDER, CUT, UNASSIGNED, Diagram
from ..fold.mending import diagram_of
from ..geometry import cross2, length
from ..messages import Message
from .gaps import across_gaps, stubs
from .graph import BRIDGE, EITHER, ROUNDING, Graph, Lines, graph_of, without_rounding
from .unstyled import OUTSIDE, told_apart

# A piece beside the blank that has less than this share of its area is waste. Under NOTCH it may be a notch.
WASTE = 0.01
NOTCH = 0.1
# A loop is a frame or a bleed if it holds a drawing that fills this share of it, or that has this many junctions.
FILLS_FRAME = 0.25
MANY_JUNCTIONS = 6
# A slit whose ends are less than this share of its length apart may be meant as a window.
NEARLY_CLOSED = 0.15
NO_OUTLINE = "The dieline has no closed outline. Close it at the marked ends, or choose a wider Gap."


class Unmendable(FlatworkError):
    """A drawing that is no sheet. It has (N, 2, 2) segments of all its `lines`, and of `where` the trouble is."""

    def __init__(self, message: str, lines: Floats, where: Floats) -> None:
        super().__init__(message)
        self.lines = lines
        self.where = where


@dataclass(frozen=True)
class Mends:
    """How many of each fault were put right."""

    gaps: int
    widest_gap: float
    drawn_on: int  # creases that stopped short
    trimmed: int  # creases that overshot
    doubled: int
    idle: int  # creases that part nothing, and were left out
    open_loops: int  # cuts that nearly close, and stay slits
    other_pieces: int


@dataclass(frozen=True, eq=False)
class Blank:
    graph: Graph  # of the paper alone. Its kinds are a diagram's assignments
    area: float
    uncut: float  # the share of its rim that was drawn as creases
    mends: Mends

    @property
    def crease_count(self) -> int:
        return int(self.graph.lines.is_crease.sum())

    @property
    def bounds(self) -> Floats:
        """(2, 2): its bottom left and top right."""
        return np.array([self.graph.lines.segments.min(axis=(0, 1)), self.graph.lines.segments.max(axis=(0, 1))])

    def diagram(self) -> Diagram:
        lines = self.graph.lines
        # A slit of one edge would have the same two vertices on both its sides, and so hold. It gets a third.
        is_lone = (lines.kind == CUT) & (self.graph.degree(~lines.is_crease)[self.graph.edges] == 1).all(axis=1)
        points = np.concatenate([self.graph.points, lines.segments[is_lone].mean(axis=1)])
        middles = np.arange(len(self.graph.points), len(points))
        halves = np.column_stack([self.graph.edges[is_lone].T.ravel(), np.tile(middles, 2)])
        source = np.concatenate([np.flatnonzero(~is_lone), np.tile(np.flatnonzero(is_lone), 2)])
        used, edges = np.unique(np.concatenate([self.graph.edges[~is_lone], halves]).ravel(), return_inverse=True)
        vertices = np.pad(points[used], ((0, 0), (0, 1)))
        no_orders = np.empty((0, 3), np.int64)
        return diagram_of(vertices, [], edges.reshape(-1, 2), lines.kind[source], lines.angle[source], no_orders)


def blank_of(lines: Lines, gap: float, piece: int | None = 0, shortfall: float = 0) -> Blank:
    """Mend a drawing. Of blanks that lie apart it takes one `piece`, counted from the largest, or with None, all.

    A crease is drawn on by more than `gap` if it stops short by less than the share `shortfall` of its length.
    """
    lines = lines.take(lines.lengths > 0)
    if not len(lines.kind):
        raise Unmendable(NO_OUTLINE, lines.segments, lines.segments)
    drawn, doubled = graph_of(without_rounding(lines))
    graph = _without_frames(graph_of(drawn.lines + across_gaps(drawn, gap, shortfall))[0])
    plan = _Plan(graph, gap)
    blanks = plan.blanks()
    if piece is not None and piece >= len(blanks):
        raise FlatworkError(Message("The dieline has {} pieces, so there is no piece {}.", len(blanks), piece + 1))
    chosen = blanks if piece is None else blanks[[piece]]
    for own in chosen.tolist():
        plan.check_whole(own)
    return plan.blank(np.isin(plan.piece, chosen), doubled)


def _without_frames(graph: Graph) -> Graph:
    """Leave out plain loops round the drawing, so that what lies beside the blank is the outside."""
    part = graph.parts()
    count = int(part.max()) + 1
    low, high = extremes(part, graph.points, count)
    area = np.prod(high - low, axis=1)
    degree = graph.degree()
    junctions = np.bincount(part, degree > 2)
    is_plain = (junctions == 0) & ~marked(count, part[(degree == 1) | (graph.degree(graph.lines.is_crease) > 0)])
    inner = int(junctions.argmax())
    holds = ((low < low[inner]) & (high > high[inner])).all(axis=1)
    is_carton = (junctions[inner] >= MANY_JUNCTIONS) | ((junctions[inner] > 1) & (area[inner] >= FILLS_FRAME * area))
    return graph.take(~(is_plain & holds & is_carton)[part[graph.edges[:, 0]]])


class _Plan:
    """The regions of a graph, and the pieces that they make."""

    def __init__(self, graph: Graph, gap: float) -> None:
        self.gap = gap
        self.drawn = graph.lines
        self.sides = planar.regions_beside(graph.points, graph.edges)  # (2, E): to the left and to the right
        self.count = int(self.sides.max()) + 1
        self.part = graph.parts()[graph.edges[:, 0]]  # per edge
        self.is_outer = (self.sides == OUTSIDE).any(axis=0)
        self.is_inner = ~self.is_outer & (self.sides[0] != self.sides[1])  # between two regions
        self.graph = graph.with_kinds(self._without_nicks(told_apart(graph, self.sides, gap)))
        self.piece = components(self.count, *self.sides[:, self.is_inner & (self.graph.lines.kind != CUT)])

    def _without_nicks(self, kind: Ints) -> Ints:
        """The kinds, with a cut for each bridge or bit of a crease that would tie two flaps together.

        Several bridges between the same two regions are a perforation, which holds.
        """
        pair = group(np.sort(self.sides.T, axis=1))[0]
        lengths = self.drawn.lengths
        is_bridge = kind == BRIDGE
        is_plain = (kind == UNASSIGNED) & self.is_inner
        is_lone = sums(pair, is_bridge & (lengths > ROUNDING * self.drawn.size))[pair] <= 1
        kind = np.where((is_bridge & is_lone & self.is_inner) | ((kind >= BRIDGE) & self.is_outer), CUT, kind)

        is_short = is_plain & (sums(pair, lengths * is_plain)[pair] < self.gap)
        held = components(self.count, *self.sides[:, self.is_inner & (kind != CUT) & ~is_short])
        return np.where(is_short & (held[self.sides[0]] == held[self.sides[1]]), CUT, kind)

    @cached_property
    def areas(self) -> Floats:
        """Per piece. That of the outside is negative."""
        start, end = (self.drawn.segments - self.graph.points[0]).swapaxes(0, 1)
        swept = cross2(start, end) / 2
        return sums(self.piece[self.sides].ravel(), np.concatenate([swept, -swept]))

    def _edges_of(self, piece: int) -> Bools:
        return (self.piece[self.sides] == piece).any(axis=0)

    def blanks(self) -> Ints:
        """The best piece of each part of the drawing that lies open to the outside, the largest first."""
        lines = self.graph.lines
        if self.count == 1:
            raise self._refusal(NO_OUTLINE, self._loose_ends(~lines.is_crease))
        left = self.piece[self.sides[0]]
        hinges = sums(left, lines.lengths * (lines.is_crease & self.is_inner), len(self.areas))
        outer = np.unique(self.piece[self.sides[:, self.is_outer]])[1:]
        if not hinges.any():
            depth = planar.borders_crossed(self.piece[self.sides], lines.kind == CUT, len(self.areas))
            return self._best_of_each_part(np.flatnonzero(depth % 2 == 1), self.areas)
        # A piece inside another is its window, unless it outdoes it in every way: then the other is a bleed.
        best = outer[np.lexsort((self.areas[outer], hinges[outer]))[-1]]
        is_ringed = (hinges > hinges[best]) & ((np.bincount(self.piece) > 2) | (self.areas > self.areas[best] / NOTCH))
        if is_ringed.any():
            return np.array([(hinges * is_ringed).argmax()])
        return self._best_of_each_part(outer[hinges[outer] > 0] if hinges[best] else outer, hinges)

    def _best_of_each_part(self, pieces: Ints, merit: Floats) -> Ints:
        part = np.zeros(len(self.areas), np.int64)
        on_rim = np.argsort(self.is_outer, kind="stable")  # a window's edges give way to the outline's
        part[self.piece[self.sides[:, on_rim].T].ravel()] = self.part[on_rim].repeat(2)
        pieces = pieces[np.argsort(-merit[pieces], kind="stable")]
        best = pieces[np.unique(part[pieces], return_index=True)[1]]
        return best[np.argsort(-self.areas[best], kind="stable")]

    def check_whole(self, blank: int) -> None:
        """Refuse a blank that is only a part of what was drawn."""
        own = self._edges_of(blank)
        is_attached = np.isin(self.part, self.part[own & self.is_outer])
        if (leaks := self._leaks(own, is_attached)).any():
            raise self._refusal(NO_OUTLINE, self._loose_ends(leaks))
        beside = np.unique(self.piece[self.sides[:, is_attached & self.is_outer]])
        large = beside[(beside != blank) & (self.areas[beside] > WASTE * self.areas[blank])]
        if loose := [piece for piece in large.tolist() if self._is_fragment(piece, blank)]:
            message = Message(
                "The lines make {} fragments, not a sheet. Join the marked ones by a crease, or close the outline.",
                len(loose) + 1,
            )
            raise self._refusal(message, self.drawn.segments[np.isin(self.piece[self.sides], loose).any(axis=0)])

    def _leaks(self, own: Bools, is_attached: Bools) -> Bools:
        """The cuts that hang in the outside, where a crease is on the blank's rim. They were round a panel."""
        graph, lines = self.graph, self.graph.lines
        hangs = is_attached & (self.sides == OUTSIDE).all(axis=0) & (lines.kind == CUT) & (self.drawn.path >= 0)
        # A line that could be either has merely overshot, if it is a crease for most of its length.
        path = self.drawn.path + 1
        is_mostly_off = sums(path, lines.lengths * np.select([hangs, lines.is_crease], [1, -1]))[path] > 0
        hangs &= (self.drawn.kind != EITHER) | is_mostly_off
        tail = graph.parts(hangs)[graph.edges[:, 0]]
        is_long = sums(tail, lines.lengths * hangs)[tail] > 2 * self.gap
        has_lost_hinge = lines.lengths[own & self.is_outer & lines.is_crease].sum() > self.gap
        return hangs & is_long & (has_lost_hinge | (self.drawn.kind == EITHER))

    def _is_fragment(self, piece: int, blank: int) -> bool:
        """Whether a piece at the blank's rim is paper that has come off it."""
        edges = self._edges_of(piece)
        rim = edges & self.is_outer
        is_creased = (edges & self.is_inner & self.graph.lines.is_crease).any()
        is_bridged = (edges & (self.drawn.path < 0) & (self.drawn.lengths > NOTCH * self.gap)).any()
        # Waste is shut in by a crease that overshoots, or by a bridge to a dimension line.
        is_shut_in = not (rim & (self.drawn.kind == CUT)).any() and not (rim & (self.drawn.kind == EITHER)).any()
        if is_shut_in or (is_bridged and not is_creased):
            return False
        # A notch is drawn over the outline, by a path of its own.
        own = self._edges_of(blank)
        outline = np.bincount(self.drawn.path[own] + 1, self.drawn.lengths[own]).argmax() - 1
        is_notch = (self.drawn.path[edges] == outline).any() and not (self.drawn.path[edges & own] == outline).any()
        return not (is_notch and self.areas[piece] < NOTCH * self.areas[blank])

    def _loose_ends(self, among: Bools) -> Floats:
        """The loose ends of some edges, as segments of no length. If they have none, the edges themselves."""
        ends = np.flatnonzero((self.graph.degree() == 1) & (self.graph.degree(among) > 0))
        return self.graph.points[np.column_stack([ends, ends])] if len(ends) else self.drawn.segments[among]

    def _refusal(self, message: str, where: Floats) -> Unmendable:
        return Unmendable(message, self.drawn.segments[self.drawn.path >= 0], where)

    def blank(self, is_paper: Bools, doubled: int) -> Blank:
        """The lines of some regions."""
        lines = self.graph.lines
        papers = is_paper[self.sides].sum(axis=0)
        is_stub = stubs(self.graph, self.gap / 2) >= 0
        is_hinge = lines.is_crease & (papers == 2) & self.is_inner
        is_slit = (lines.kind == CUT) & (papers == 2) & ~is_stub
        kept = (papers == 1) | is_hinge | is_slit

        is_added = self.drawn.path < 0
        closes = kept & is_added & ~is_hinge
        is_lost = lines.is_crease & ~kept & ~is_added
        on_paper = self.drawn.path[is_lost & (papers == 2) & (lines.lengths > self.gap)]
        overshot = np.intersect1d(self.drawn.path[is_lost], self.drawn.path[is_hinge])
        other_parts = np.setdiff1d(self.part[self.is_outer & (self.sides != OUTSIDE).any(axis=0)], self.part[kept])
        mends = Mends(
            gaps=int(closes.sum()),
            widest_gap=float(lines.lengths[closes].max(initial=0)),
            drawn_on=int((is_hinge & is_added).sum()),
            trimmed=len(np.setdiff1d(overshot, on_paper)),
            doubled=doubled,
            idle=len(np.unique(on_paper)),
            open_loops=_open_loops(self.graph.take(is_slit), self.graph.degree(kept)),
            other_pieces=len(other_parts),
        )
        graph = self.graph.with_kinds(np.where(papers == 1, BORDER, lines.kind)).take(kept)
        uncut = float(np.average(lines.is_crease[papers == 1], weights=lines.lengths[papers == 1]))
        return Blank(graph, float(self.areas[np.unique(self.piece[is_paper])].sum()), uncut, mends)


def _open_loops(slits: Graph, degree: Ints) -> int:
    """How many slits have their two loose ends much nearer to each other than they are long."""
    part = slits.parts()
    ends = np.flatnonzero((slits.degree() == 1) & (degree == 1))
    low, high = extremes(part[ends], slits.points[ends], len(part))
    has_two = np.bincount(part[ends], minlength=len(part)) == 2
    lengths = sums(part[slits.edges[:, 0]], slits.lines.lengths, len(part))
    return int((length(high[has_two] - low[has_two]) < NEARLY_CLOSED * lengths[has_two]).sum())
