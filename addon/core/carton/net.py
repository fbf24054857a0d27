"""A flat sheet as a tree: its panels, and the straight hinges between them.

Creases that form a ring of panels cannot turn one at a time. Of those that `together` has left in, the longest straight
lines that leave a tree are kept, and the rest stay flat.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, components, extremes, group, marked, sums
from ..bridges import are_bridges
from ..fold.sheet import Sheet
from ..geometry import basis, cross2, dot, length, rotation, unit

# The edges of one hinge may be this share of the sheet's size out of line, as a board's allowances leave them,
PLAY = 0.004
# and their directions may differ by this sine.
PARALLEL = 0.02
# A panel with less than this share of the sheet's area was cut off by a crease that overshoots.
CRUMB = 2e-5


@dataclass(frozen=True, eq=False)
class Hinge:
    """Seen from the front, the `flap` is to the left of the way from `start` to `end`."""

    base: int
    flap: int
    start: Floats
    end: Floats
    joints: Ints
    sense: int  # of the turn that the drawing asks for, or 0

    @cached_property
    def along(self) -> Floats:
        return unit(self.end - self.start)

    @cached_property
    def left(self) -> Floats:
        return np.array([-self.along[1], self.along[0]])

    @cached_property
    def length(self) -> float:
        return float(length(self.end - self.start))

    @property
    def middle(self) -> Floats:
        return (self.start + self.end) / 2

    def measured(self, points: Floats) -> Floats:
        """(..., 2) points as their distances along the hinge from its start, and out from it."""
        return (points - self.start) @ np.array([self.along, self.left]).T

    def turned(self, turn: float) -> Floats:
        """The 4 x 4 transform of the flap against its base."""
        origin = np.append(self.start, 0)
        matrix = np.eye(4)
        matrix[:3, :3] = rotation(np.append(self.along, 0), -turn)
        matrix[:3, 3] = origin - matrix[:3, :3] @ origin
        return matrix


@dataclass(frozen=True, eq=False)
class Net:
    """Places are in the sheet's plane, seen from the carton's outside."""

    axes: Floats  # rows x, y and the normal, in the sheet's frame
    panel: Ints  # per face
    areas: Floats
    outlines: list[Floats]  # per panel: (N, 2, 2) segments
    hinges: list[list[Hinge]]  # per panel: those of which it is the base. Each crease is here both ways
    stuck: Bools  # per joint: a crease that cannot turn by itself

    @property
    def count(self) -> int:
        return len(self.areas)

    @cached_property
    def hinge_ways(self) -> list[tuple[Floats, Floats]]:
        """Per panel: the directions of its hinges, and their lengths."""
        return [
            (np.array([hinge.along for hinge in own]), np.array([hinge.length for hinge in own])) for own in self.hinges
        ]

    def points(self, panel: int) -> Floats:
        return self.outlines[panel][:, 0]

    def depth(self, hinge: Hinge) -> float:
        """How far the flap reaches from its hinge."""
        return float(((self.points(hinge.flap) - hinge.start) @ hinge.left).max())

    def is_at_edge(self, hinge: Hinge, slack: float) -> bool:
        """Whether the base lies wholly to one side of the hinge. It does not where a tongue is cut out of it."""
        return bool(((self.points(hinge.base) - hinge.start) @ hinge.left).max() <= slack)

    def beyond(self, hinge: Hinge) -> list[Hinge]:
        """The flap's own hinges."""
        return [own for own in self.hinges[hinge.flap] if own.flap != hinge.base]

    def from_root(self, root: int) -> list[Hinge]:
        """All hinges, each after that of its base."""
        found = list(self.hinges[root])
        for hinge in found:
            found += self.beyond(hinge)
        return found


def net_of(sheet: Sheet, creases: Bools, senses: Ints, outside: Floats) -> Net:
    """Per joint: whether it is one of the `creases`, and the sense of turn that it asks for."""
    pattern = sheet.pattern
    axes = basis(outside)
    flat = pattern.mesh.vertices @ axes[:2].T
    edges = pattern.segments(pattern.joints[0]) @ axes[:2].T
    if outside @ sheet.rest_normal[0] < 0:
        edges = edges[:, ::-1]
    face_areas = length(pattern.mesh.areas)
    creases = _without_crumbs(sheet, creases, face_areas)
    turning = _turning(sheet, creases, edges, PLAY * float(np.ptp(flat, axis=0).max()))

    panel = pattern.parts(~turning)
    hinges = _hinges(sheet, panel, np.flatnonzero(turning), edges, senses)
    return Net(axes, panel, sums(panel, face_areas), _outlines(sheet, panel, axes), hinges, creases & ~turning)


def _outlines(sheet: Sheet, panel: Ints, axes: Floats) -> list[Floats]:
    border = sheet.pattern.border(panel)
    segments = sheet.pattern.segments(border) @ axes[:2].T
    return [segments[own] for own in _members(panel[sheet.pattern.mesh.face[border]])]


def _members(label: Ints) -> list[Ints]:
    """The places of the items under each label."""
    return [*np.split(np.argsort(label, kind="stable"), np.cumsum(np.bincount(label))[:-1])] if len(label) else []


def _hinges(sheet: Sheet, panel: Ints, joints: Ints, edges: Floats, senses: Ints) -> list[list[Hinge]]:
    """The joints between each two panels, as a hinge of either."""
    hinges: list[list[Hinge]] = [[] for _ in range(int(panel.max()) + 1)]
    sides = np.column_stack([panel[side] for side in sheet.pattern.neighbours])
    for members in _members(group(np.sort(sides[joints], axis=1))[0]):
        own = joints[members]
        leading = own[length(edges[own, 1] - edges[own, 0]).argmax()]
        start, end = _extent(edges[own], edges[leading])
        left, right = map(int, sides[leading])
        hinges[right].append(Hinge(right, left, start, end, own, int(senses[leading])))
        hinges[left].append(Hinge(left, right, end, start, own, int(senses[leading])))
    return hinges


def _extent(edges: Floats, leading: Floats) -> Floats:
    """The two ends of a row of edges, on the line of the leading one."""
    along = unit(leading[1] - leading[0])
    reach = (edges - leading[0]) @ along
    return leading[0] + np.outer([reach.min(), reach.max()], along)


def _without_crumbs(sheet: Sheet, creases: Bools, face_areas: Floats) -> Bools:
    """The creases, but for those that part nothing, or only a crumb."""
    panel = sheet.pattern.parts(~creases)
    a, b = (panel[side] for side in sheet.pattern.neighbours)
    pairs = np.unique(np.sort(np.column_stack([a, b])[a != b], axis=1), axis=0)
    areas = np.bincount(panel, face_areas)
    is_crumb = (areas < CRUMB * areas.sum()) & (np.bincount(pairs.ravel(), minlength=len(areas)) == 1)
    return (a != b) & ~is_crumb[a] & ~is_crumb[b]


def _turning(sheet: Sheet, creases: Bools, edges: Floats, play: float) -> Bools:
    """Those of the creases that make a tree of straight hinges."""
    panel = sheet.pattern.parts(~creases)
    count = int(panel.max()) + 1
    joints = np.flatnonzero(creases)
    sides = np.column_stack([panel[side[joints]] for side in sheet.pattern.neighbours])
    edges = edges[joints]
    pair, first = group(np.sort(sides, axis=1))
    is_kept = are_bridges(count, sides[first])[pair] & _is_straight(edges, pair, play)[pair]

    waiting = np.flatnonzero(~is_kept)
    lines: list[Ints] = []
    while len(waiting):
        longest = edges[waiting[length(edges[waiting, 1] - edges[waiting, 0]).argmax()]]
        in_line = _in_line(edges[waiting], longest, play)
        lines.append(waiting[in_line])
        waiting = waiting[~in_line]
    for line in sorted(lines, key=lambda own: -length(edges[own, 1] - edges[own, 0]).sum()):
        chosen = is_kept | marked(len(joints), line)
        merged = components(count, *sides[~chosen].T)[sides]
        chosen &= merged[:, 0] != merged[:, 1]
        pair, first = group(np.sort(merged[chosen], axis=1))
        if (
            are_bridges(count, merged[chosen][first]).all()
            and _is_straight(edges[chosen], pair, play).all()
            and chosen[is_kept].all()
        ):
            is_kept = chosen
    return marked(len(creases), joints[is_kept])


def _in_line(edges: Floats, lines: Floats, play: float) -> Bools:
    """Which (N, 2, 2) edges lie along one line, or each along its own."""
    along = unit(lines[..., 1, :] - lines[..., 0, :])
    aside = cross2(along[..., None, :], edges - lines[..., :1, :])
    skew = np.abs(aside[:, 1] - aside[:, 0]) - PARALLEL * np.abs(dot(edges[:, 1] - edges[:, 0], along))
    return (np.abs(aside) <= play).all(axis=1) & (skew <= PARALLEL * play)


def _is_straight(edges: Floats, hinge: Ints, play: float) -> Bools:
    """Per hinge: whether its edges lie along its longest."""
    count = int(hinge.max(initial=-1)) + 1
    lengths = length(edges[:, 1] - edges[:, 0])
    longest = np.zeros(count, np.int64)
    is_longest = np.flatnonzero(lengths == extremes(hinge, lengths, count)[1][hinge])
    longest[hinge[is_longest]] = is_longest
    return ~marked(count, hinge[~_in_line(edges, edges[longest[hinge]], play)])
