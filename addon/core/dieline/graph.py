"""A dieline's lines as a plane graph, in which they meet only at shared vertices and none is drawn twice."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, components, group, marked
from ..fold.diagram import CUT, FLAT, MOUNTAIN, UNASSIGNED, VALLEY
from ..fold.noding import noded
from ..geometry import extent, length, nearest_on_segments, touching_boxes

# Kinds of line, beside a diagram's assignments. Nothing tells whether an EITHER line is a cut or a crease.
# A BRIDGE was added across a gap. A SPARE one counts only if it keeps the outside out.
EITHER, BRIDGE, SPARE = 7, 8, 9
CREASES = (MOUNTAIN, VALLEY, UNASSIGNED, FLAT)
# Of lines that coincide, the first of these counts.
PRECEDENCE = (CUT, *CREASES, EITHER, BRIDGE, SPARE)
# Points nearer than this share of the drawing's size are one point. It is as near as a sheet can tell them apart.
SAME_POINT = 1e-5
# Lines nearer than this share were meant to meet, or are one line drawn twice. No board is as thin.
ROUNDING = 1.5e-4
# Lines that cross more often than this are a picture, and no dieline.
MAX_CROSSINGS = 20_000


@dataclass(frozen=True, eq=False)
class Lines:
    """Segments, in the order of their paths."""

    segments: Floats  # (N, 2, 2)
    kind: Ints
    angle: Floats  # a crease's own, or 0
    path: Ints  # -1 for one that was added

    @staticmethod
    def of(paths: list[Floats], kinds: list[int], angles: list[float]) -> "Lines":
        counts = [len(points) - 1 for points in paths]
        segments = np.concatenate([np.stack([points[:-1], points[1:]], axis=1) for points in paths])
        return Lines(segments, *(np.repeat(own, counts) for own in (kinds, angles, range(len(paths)))))

    @staticmethod
    def added(segments: Floats, kind: Ints | int, angle: Floats | float = 0.0) -> "Lines":
        count = len(segments)
        return Lines(segments, np.full(count, kind), np.full(count, angle), np.full(count, -1))

    def take(self, chosen: Ints | Bools) -> "Lines":
        return Lines(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def __add__(self, other: "Lines") -> "Lines":
        return Lines(*(np.concatenate([getattr(self, own.name), getattr(other, own.name)]) for own in fields(self)))

    @cached_property
    def lengths(self) -> Floats:
        return length(self.segments[:, 1] - self.segments[:, 0])

    @cached_property
    def is_crease(self) -> Bools:
        return np.isin(self.kind, CREASES)

    @cached_property
    def size(self) -> float:
        return float(extent(self.segments.reshape(-1, 2)).max())

    def near(self, points: Floats, reach: float) -> tuple[Ints, Ints, Floats]:
        """The pairs of a point and a segment within reach of it, and that segment's nearest spot."""
        low, high = self.segments.min(axis=1), self.segments.max(axis=1)
        point, line = touching_boxes(points - reach, points + reach, low, high)
        spot = nearest_on_segments(points[point], self.segments[line, 0], self.segments[line, 1])
        within = length(spot - points[point]) <= reach
        return point[within], line[within], spot[within]


@dataclass(frozen=True, eq=False)
class Graph:
    points: Floats  # (V, 2)
    edges: Ints  # (E, 2)
    lines: Lines  # one for each edge

    def degree(self, among: Bools | None = None) -> Ints:
        """Per point: how many of some edges end at it."""
        edges = self.edges if among is None else self.edges[among]
        return np.bincount(edges.ravel(), minlength=len(self.points))

    def parts(self, among: Bools | None = None) -> Ints:
        """Per point: the number of the part of the graph that some edges join it to."""
        edges = self.edges if among is None else self.edges[among]
        return components(len(self.points), edges[:, 0], edges[:, 1])

    @cached_property
    def chains(self) -> Ints:
        """Per edge: the number of the run of edges that it is in, from one junction or end to the next."""
        ends = self.edges.ravel()
        passing = np.flatnonzero(self.degree()[ends] == 2)
        pairs = passing[np.argsort(ends[passing], kind="stable")] // 2
        return components(len(self.edges), pairs[::2], pairs[1::2])

    def take(self, chosen: Bools) -> "Graph":
        return Graph(self.points, self.edges[chosen], self.lines.take(chosen))

    def with_kinds(self, kind: Ints) -> "Graph":
        return replace(self, lines=replace(self.lines, kind=kind))


def graph_of(lines: Lines) -> tuple[Graph, int]:
    """The graph, and how many of the lines were left out for lying on others."""
    # Where points are merged the first stays, and that must be a crease's.
    lines = lines.take(np.argsort(~lines.is_crease, kind="stable"))
    ends = np.pad(lines.segments.reshape(-1, 2), ((0, 0), (0, 1)))
    points, edges, source = noded(ends, np.arange(len(ends)).reshape(-1, 2), SAME_POINT, MAX_CROSSINGS)
    has_length = edges[:, 0] != edges[:, 1]
    edges, source = edges[has_length], source[has_length]
    parts = replace(lines.take(source), segments=points[edges, :2])
    kept = _once_each(edges, parts)
    doubled = len(np.unique(source[parts.path >= 0])) - len(np.unique(source[kept & (parts.path >= 0)]))
    return Graph(points[:, :2], edges[kept], parts.take(kept)), doubled


def _once_each(edges: Ints, lines: Lines) -> Bools:
    """Choose among edges that coincide.

    A cut over a part of a crease is a slit or a slot in it. But a crease that lies on cuts from end to end was drawn
    over the outlines of two panels, and is what joins them.
    """
    place = group(np.sort(edges, axis=1))[0]
    is_cut_there = marked(len(edges), place[lines.kind == CUT])[place]
    is_covered = ~np.isin(lines.path, lines.path[~is_cut_there])
    rank = np.zeros(SPARE + 1, np.int64)
    rank[list(PRECEDENCE)] = np.arange(len(PRECEDENCE))
    order = np.argsort(np.where(lines.is_crease & is_covered, -1, rank[lines.kind]), kind="stable")
    return marked(len(edges), order[np.unique(place[order], return_index=True)[1]])


def without_rounding(lines: Lines) -> Lines:
    """Put right what misses by no more than a file's rounding: ends of cuts move, and a crease's twin goes."""
    reach = ROUNDING * lines.size
    lines = lines.take(~_is_twin(lines, reach))
    points = lines.segments.reshape(-1, 2).copy()
    changes = lines.path[1:] != lines.path[:-1]
    is_end = np.column_stack([np.append(True, changes), np.append(changes, True)]).ravel()
    is_fixed = lines.is_crease.repeat(2)
    ends = np.concatenate([np.flatnonzero(is_fixed), np.flatnonzero(is_end & ~is_fixed)])
    one, other = touching_boxes(points[ends], points[ends] + reach, points[ends], points[ends] + reach)
    first = np.arange(len(ends))
    np.minimum.at(first, one, other)
    moves = ~is_fixed[ends]
    points[ends[moves]] = points[ends[first[moves]]]
    return replace(lines, segments=points.reshape(-1, 2, 2))


def _is_twin(lines: Lines, reach: float) -> Bools:
    """The creases that run just beside a longer one. They would make a panel of no width."""
    creases = np.flatnonzero(lines.is_crease & (lines.lengths > 2 * reach))
    creases = creases[np.argsort(-lines.lengths[creases], kind="stable")]
    own = lines.take(creases)
    crease, other, start = own.near(own.segments[:, 0], reach)
    end = nearest_on_segments(own.segments[crease, 1], own.segments[other, 0], own.segments[other, 1])
    apart = np.maximum(length(start - own.segments[crease, 0]), length(end - own.segments[crease, 1]))
    is_beside = (other < crease) & (apart <= reach) & (apart > SAME_POINT * lines.size / 2)
    return marked(len(lines.kind), creases[crease[is_beside]])
