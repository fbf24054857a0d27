"""What a layer order must satisfy. For each *pair* of panels that overlap, it says whether the first is above.

There are two rules, and paper that keeps them does not pass through itself (Justin, 1997).

**Panels over one spot form no cycle.** It is enough to ask that of every three.

**Two creases along one line do not interleave.** Going round that line, each panel has a place: by the way that it
leaves the line, and then by its layer. Creases a-b and c-d interleave unless an even number of these hold: a is after
c, a is after d, b is after c, b is after d. A panel that lies across a crease counts as an open crease of its own. This
one rule covers folds within folds, layers that go round a corner together, and flaps that would be caught in a fold.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Bools, Floats, Ints
from ...geometry import cross, dot, length, touching_boxes, unit
from ...jobs import Job, within
from .layout import Layout
from .overlaps import covering, packed, piles, unpacked

# A *literal* is 2 x a pair's number for "its first panel is above", and one more for the opposite.
# Pairs count from 1, which leaves these two.
TRUE, FALSE = 0, 1
NO_PAIR = -2
# Ways round a line are counted from this angle, at which no panel is likely to leave it.
FROM_ANGLE = 0.7391


@dataclass(frozen=True, eq=False)
class Rules:
    one: Ints  # per pair
    other: Ints
    above: Ints  # (P, P): the literal that one panel is above another
    thirds: Array  # per pair: the panels that share a spot with both, as bits
    parities: Ints  # (N, 4) literals, of which an even number are false
    panels: Ints  # (N, 4): the panels that each of those speaks of
    layer: Ints  # per panel: see `Layout`

    @property
    def count(self) -> int:
        """Of the panels."""
        return len(self.layer)

    def sorted(self, order: Bools) -> tuple[Ints, Ints]:
        """The upper and the lower panel of each pair."""
        return np.where(order, self.one, self.other), np.where(order, self.other, self.one)

    def given(self, upper: Ints, lower: Ints) -> "Rules":
        """With some panels known to be above others. Those that do not overlap are passed over."""
        literal = self.above[upper, lower]
        known = np.pad(literal[:, None], ((0, 0), (0, 3)), constant_values=TRUE)[literal >= 0]
        panels = np.column_stack([upper, lower, upper, lower])[literal >= 0]
        return replace(self, parities=np.vstack([self.parities, known]), panels=np.vstack([self.panels, panels]))

    def among(self, chosen: Bools) -> "Rules":
        """Only the rules that speak of some panels."""
        thirds = self.thirds & packed(chosen[None])
        thirds[~(chosen[self.one] & chosen[self.other])] = 0
        kept = chosen[self.panels].all(axis=1)
        return replace(self, thirds=thirds, parities=self.parities[kept], panels=self.panels[kept])


def rules_of(layout: Layout) -> Job[Rules]:
    count = layout.sheet.count
    one, other, thirds = yield from within(_pairs(layout), 0, 0.8)
    above = np.full((count, count), NO_PAIR, np.int32)
    above[one, other] = 2 * np.arange(1, len(one) + 1)
    above[other, one] = above[one, other] + 1
    (panels, ways), (more_panels, more_ways) = _coinciding(layout), _covered(layout)
    panels, ways = np.concatenate([panels, more_panels], axis=1), np.concatenate([ways, more_ways], axis=1)
    return Rules(one, other, above, thirds, *_parities(layout, above, panels, ways), layout.layer)


def _pairs(layout: Layout) -> Job[tuple[Ints, Ints, Array]]:
    """The pairs and their thirds. The two panels of a shut hinge are a pair, however thin they are."""
    count = layout.sheet.count
    bits = [packed(np.zeros((0, count), bool)), *(piles(own, count, layout.slack) for own in layout.piled)]
    in_pile = unpacked(np.vstack(bits), count)
    piles_of_panel = in_pile.T.copy()
    is_pair = np.zeros((count, count), bool)
    is_pair[layout.hinges.a[layout.is_shut], layout.hinges.b[layout.is_shut]] = True
    thirds: list[Array] = []
    for panel in range(count):
        own = in_pile[piles_of_panel[panel]]
        own[:, panel] = False
        near = np.flatnonzero(own.any(axis=0))
        is_pair[panel, near[near > panel]] = True
        others = np.flatnonzero(is_pair[panel])
        shares = np.zeros((len(others), count), bool)
        shares[:, near] = own[:, others].T.astype(np.float32) @ own[:, near].astype(np.float32) > 0
        shares[np.arange(len(others)), others] = False
        thirds.append(packed(shares))
        yield panel / count
    one, other = np.nonzero(is_pair)
    return one, other, np.vstack(thirds)


def _coinciding(layout: Layout) -> tuple[Ints, Floats]:
    """For each two hinges that share a stretch of line: their (4, N) panels, and the ways that those leave it."""
    lines, slack = layout.lines, layout.slack
    low, high = lines.min(axis=1) - 2 * slack, lines.max(axis=1) + 2 * slack
    one, other = touching_boxes(low, high, low, high)
    lengths = layout.hinges.lengths
    along = unit(lines[:, 1] - lines[:, 0])
    rank = np.argsort(np.argsort(lengths))
    longer, shorter = one[rank[one] > rank[other]], other[rank[one] > rank[other]]
    ends = lines[shorter] - lines[longer, :1]
    reach = dot(ends, along[longer, None])
    in_line = length(ends - reach[..., None] * along[longer, None]).max(axis=1) < 3.5 * slack
    shared = np.minimum(reach.max(axis=1), lengths[longer]) - np.maximum(reach.min(axis=1), 0)
    longer, shorter = (own[in_line & (shared > 4 * slack)] for own in (longer, shorter))
    sides, inward = layout.hinges.sides, layout.inward
    ways = np.concatenate([inward[:, longer], inward[:, shorter], along[None, longer]])
    return np.concatenate([sides[:, longer], sides[:, shorter]]), ways


def _covered(layout: Layout) -> tuple[Ints, Floats]:
    """The same for each hinge and each panel that lies across it. The fifth of the ways is along the line."""
    stacks, sides = layout.stacks, layout.hinges.sides
    hinges: list[Ints] = [np.empty(0, np.int64)]
    panels: list[Ints] = [np.empty(0, np.int64)]
    for pieces in layout.piled:
        own = np.flatnonzero((stacks.stack[sides] == stacks.stack[pieces.panel[0]]).any(axis=0))
        if len(own):
            crease, panel = covering(stacks.flat(layout.lines[own], pieces.panel[[0] * len(own)]), pieces, layout.slack)
            hinges.append(own[crease])
            panels.append(panel)
    hinge, panel = np.concatenate(hinges), np.concatenate(panels)
    along = unit(layout.lines[:, 1] - layout.lines[:, 0])[hinge]
    aside = cross(stacks.up[panel], along)
    return np.vstack([sides[:, hinge], panel, panel]), np.stack([*layout.inward[:, hinge], aside, -aside, along])


def _parities(layout: Layout, above: Ints, panels: Ints, ways: Floats) -> tuple[Ints, Ints]:
    """The rule about creases, as (N, 4) literals that each say one panel is after another; and those panels."""
    stack, up = layout.stacks.stack, layout.stacks.up
    onward = cross(ways[4], ways[:4])
    angles = (np.arctan2(dot(ways[:4], onward[0]), dot(ways[:4], ways[0])) + FROM_ANGLE) % (2 * np.pi)
    literals: list[Ints] = []
    for p, q in ((0, 2), (0, 3), (1, 2), (1, 3)):
        is_layered = (stack[panels[p]] == stack[panels[q]]) & (dot(ways[p], ways[q]) > 0)
        by_layer = above[panels[p], panels[q]] ^ (dot(up[panels[p]], onward[p]) < 0)
        literals.append(np.where(is_layered, by_layer, np.where(angles[p] > angles[q], TRUE, FALSE)))
    rows = np.column_stack(literals).astype(np.int64)
    kept = (rows.min(axis=1) >= 0) & (rows.max(axis=1) > FALSE)
    return rows[kept], panels.T[kept]
