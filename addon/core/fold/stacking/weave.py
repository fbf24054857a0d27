"""Heights for layers whose order has a cycle, as the flaps of a pinwheel do. No one height for each will serve.

A cycle always goes round something, so within a small enough spot the order has none. The plane is divided into
triangles. At each *node* of those, the layers get heights that show the order within all triangles at that node, and
between nodes the heights are blended. A blend of heights that each leave a thickness between two layers does so too.

Triangles are divided until no node sees a cycle, with one exception. Flaps may go round a single point, their *eye*,
which then becomes a node. They meet there at one height, as they do in real paper, and part from there on.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Bools, Floats, Ints, components, extremes, group, marked, owners, sums
from ...geometry import dot, length, unit
from ...jobs import Job
from . import graphs
from .pieces import Pieces
from .triangles import Triangles

# These are shares of the sheet's size. Flaps that come this near to one point have their eye there,
EYE = 1e-3
# and are a whole thickness apart at this distance from it.
AROUND_EYE = 0.06
# The triangles reach this far beyond the layers.
MARGIN = 0.1
# After so many rounds of dividing, layers meet wherever a cycle is left.
ROUNDS = 40
# The cycles at one node that a round looks into.
CYCLES_A_NODE = 3


@dataclass(frozen=True, eq=False)
class Weave:
    triangles: Triangles
    heights: Floats  # (nodes, layers), in thicknesses
    lowest: Floats  # per layer
    highest: Floats


@dataclass(frozen=True, eq=False)
class _Seen:
    """What the nodes see: one entry for each node and each overlap within its triangles.

    A *slot* is a layer at a node. Layers that meet at an eye share one.
    """

    node: Ints
    overlap: Ints
    upper: Ints  # slots
    lower: Ints
    slot: Ints  # (nodes, layers)

    @property
    def cycling(self) -> Bools:
        return graphs.on_cycles(self.slot.size, self.upper, self.lower)

    def met(self, chosen: Bools) -> "_Seen":
        """With one slot for the layers of some entries."""
        merged = components(self.slot.size, self.upper[chosen], self.lower[chosen])
        upper, lower = merged[self.upper], merged[self.lower]
        apart = upper != lower
        return _Seen(self.node[apart], self.overlap[apart], upper[apart], lower[apart], merged[self.slot])


def weave(layers: Pieces, overlaps: Pieces, upper: Ints, lower: Ints, size: float, slack: float) -> Job[Weave]:
    """Each of the `layers` has its layer's number for a panel. Each overlap has its own `upper` and `lower` layer."""
    count = int(layers.panel.max()) + 1
    triangles = Triangles(layers.corners.min(axis=0) - MARGIN * size, layers.corners.max(axis=0) + MARGIN * size)
    near = max(EYE * size, 8 * slack)
    seen = _seen(triangles, overlaps, upper, lower, count, near, slack)
    for done in range(ROUNDS):
        yield done / ROUNDS
        wanted = _eyes_and_middles(triangles, overlaps, seen, near) or _around_eyes(triangles, seen, AROUND_EYE * size)
        if not sum(triangles.insert(point, near / 2) for point in wanted):
            break
        seen = _seen(triangles, overlaps, upper, lower, count, near, slack)
    heights = _heights(seen.met(seen.cycling))

    inside, layer, _ = layers.shared_with(triangles.pieces, slack)
    corner = owners(inside.sizes)
    nodes, weights = triangles.located(inside.corners)
    own = layers.panel[layer[corner]]
    lowest, highest = extremes(own, dot(heights[nodes, own[:, None]], weights), count)
    return Weave(triangles, heights, np.minimum(lowest, 0), np.maximum(highest, 0))


def _seen(
    triangles: Triangles, overlaps: Pieces, upper: Ints, lower: Ints, count: int, near: float, slack: float
) -> _Seen:
    inside, overlap, triangle = overlaps.shared_with(triangles.pieces, slack)
    nodes = triangles.corners[triangle]
    apart = length(inside.corners[:, None] - triangles.points[nodes[owners(inside.sizes)]])
    touches = (np.minimum.reduceat(apart, inside.starts[:-1]) < near).ravel()
    entry, first = group(nodes.ravel() * len(upper) + overlap.repeat(3))
    node, overlap = nodes.ravel()[first], overlap.repeat(3)[first]
    slot = np.arange(len(triangles.points) * count).reshape(-1, count)
    seen = _Seen(node, overlap, slot[node, upper[overlap]], slot[node, lower[overlap]], slot)

    at_node = np.unique(entry[touches])
    return seen.met(marked(len(node), at_node[graphs.on_cycles(slot.size, seen.upper[at_node], seen.lower[at_node])]))


def _eyes_and_middles(triangles: Triangles, overlaps: Pieces, seen: _Seen, near: float) -> list[Floats]:
    """For some cycles at each node: the eye if they have a new one, and else the middle of the node's longest edge."""
    cycling = np.flatnonzero(seen.cycling)
    edges = triangles.edges
    ends = triangles.points[edges]
    lengths = length(ends[:, 1] - ends[:, 0])
    wanted: list[Floats] = []
    for node in np.unique(seen.node[cycling]).tolist():
        own = cycling[seen.node[cycling] == node]
        upper, lower = np.unique([seen.upper[own], seen.lower[own]], return_inverse=True)[1].reshape(2, -1)
        eyes: list[Floats] = []
        for entry in range(0, len(own), len(own) // CYCLES_A_NODE + 1):
            eye, radius = _eye(overlaps.take(seen.overlap[own[graphs.short_cycle(upper, lower, entry)]]))
            if radius < near / 2 <= length(triangles.points - eye).min():
                eyes.append(eye)
        wanted += eyes or [ends[(lengths * (edges == node).any(axis=1)).argmax()].mean(axis=0)]
    return wanted


def _eye(cycle: Pieces) -> tuple[Floats, float]:
    """The corner that is least far outside any of some overlaps, and how far that is."""
    outside = (dot(cycle.inward, cycle.corners) - cycle.corners @ cycle.inward.T).max(axis=1)
    return cycle.corners[outside.argmin()], float(outside.min())


def _around_eyes(triangles: Triangles, seen: _Seen, radius: float) -> list[Floats]:
    """Points on the edges from an eye that are too long, or that lead to another eye."""
    is_eye = (np.diff(np.sort(seen.slot, axis=1), axis=1) == 0).any(axis=1)
    edges = np.vstack([triangles.edges, triangles.edges[:, ::-1]])
    edges = edges[is_eye[edges[:, 0]]]
    start, end = triangles.points[edges].swapaxes(0, 1)
    lengths = length(end - start)
    points = start + unit(end - start) * np.minimum(lengths / 2, 0.7 * radius)[:, None]
    return list(points[(lengths > radius) | is_eye[edges[:, 1]]])


def _heights(seen: _Seen) -> Floats:
    """(nodes, layers). Each layer stays as near to its own mean height as it can, so that it bends little."""
    nodes, count = len(seen.slot), int(seen.slot.shape[1])
    slot = seen.slot.ravel()
    layer = np.tile(np.arange(count), nodes)
    upper, lower = np.unique(np.array([seen.upper, seen.lower]), axis=1)
    matters = marked(len(slot), np.append(upper, lower))[slot]
    heights = np.zeros(len(slot))
    for _ in range(3):
        mean = sums(layer, heights * matters) / np.maximum(sums(layer, matters), 1)
        base = sums(slot, mean[layer], len(slot)) / np.maximum(np.bincount(slot, minlength=len(slot)), 1)
        heights = graphs.levelled(base, upper, lower, np.ones(len(upper)))[slot]
    return heights.reshape(nodes, count)
