"""The layer order of panels that are in their places, or why they have none."""

from dataclasses import dataclass, replace
from math import pi

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...geometry import dot
from ...jobs import Job, within
from ...messages import Message
from ..linkage.flatness import wrong_senses
from ..linkage.hinges import Hinges
from ..refusals import PASSES_THROUGH, FoldRefused, NoOrder
from ..sheet import Sheet
from . import search
from .clauses import Exhausted
from .layout import Layout
from .rules import Rules, rules_of

# Edges are first taken to coincide within this many of the sheet's tolerances, or twice the widest gap at a hinge.
LEAST_SLACK = 0.3
# If that allows no order, as on a rough drawing, the slack grows by this factor. It stops at a share of the size,
MORE_SLACK = 5
MOST_SLACK = 5e-3
# or at a share of its shorter creases. Above this share of the size, it gets a warning.
OF_CREASES = 0.02
UNSEEN_SLACK = 1e-4
# A model that is not flat starts from this share. Where its stacks meet, a sliver would tie two of them together.
IN_SPACE = 3e-4
ROUGH = "The pattern is drawn roughly, so some edges reach a little way through folds."


@dataclass(frozen=True, eq=False)
class Wish:
    angles: Floats  # per hinge
    has_sense: Bools
    kept: tuple[Ints, Ints, Ints]  # pairs whose order is given, as in a `LayerOrder`
    levels: Floats | None  # as in a `Goal`
    order: int  # the number of the one that is wanted
    known: Ints | None  # (2, N): upper and lower panels, which are taken without a search if they fit


@dataclass(frozen=True, eq=False)
class Layering:
    layout: Layout
    upper: Ints
    lower: Ints
    number: int
    was_searched: bool
    warning: str = ""


def layering_of(placed: Sheet, hinges: Hinges, gap: float, wish: Wish) -> Job[Layering]:
    """For panels that have parted by up to some `gap`. A model that is not flat may pass through itself at a corner."""
    is_shut, is_open = np.abs(wish.angles) == pi, wish.angles == 0
    is_flat = bool((is_shut | is_open).all())
    most = min(MOST_SLACK * hinges.size, OF_CREASES * float(np.quantile(hinges.lengths, 0.1)))
    least = max(LEAST_SLACK * placed.tolerance, 2 * gap, 0 if is_flat else min(IN_SPACE * hinges.size, most))
    slack, start = least, 0.0
    while True:
        layout = Layout(placed, hinges, is_shut, is_open, slack)
        rules = yield from within(rules_of(layout), start, (start + 2) / 3)
        start = (start + 2) / 3
        rules = rules.given(*(own[is_shut & wish.has_sense] for own in layout.folded(wish.angles)))
        rules = rules.given(*layout.ordered(*wish.kept))
        if found := (yield from within(_found(layout, rules, wish), start, 1)):
            return replace(found, warning=ROUGH * (slack > max(least, UNSEEN_SLACK * hinges.size)))
        if slack >= most:
            break
        slack = min(MORE_SLACK * slack, most)
    in_one_plane = np.ptp(layout.stacks.stack[rules.panels], axis=1) == 0
    lenient = replace(rules, parities=rules.parities[in_one_plane], panels=rules.panels[in_one_plane])
    if not is_flat and (found := (yield from within(_found(layout, lenient, wish), start, 1))):
        return replace(found, warning=PASSES_THROUGH)
    raise (yield from within(_no_order(layout, rules), start, 1))


def _found(layout: Layout, rules: Rules, wish: Wish) -> Job[Layering | None]:
    if wish.known is not None and (order := search.checked(rules, *wish.known)) is not None:
        return Layering(layout, *rules.sorted(order), wish.order, was_searched=False)
    hints = np.zeros(len(rules.one))
    if wish.levels is not None:
        hints = np.sign(dot(wish.levels[rules.one] - wish.levels[rules.other], layout.stacks.up[rules.one]))
    try:
        order, number = yield from search.order_of(rules, hints, wish.order)
    except Exhausted:
        raise FoldRefused(
            "The search for a layer order reached its limit, and there may still be one. "
            "Give more of the creases a sense, or fold the pattern in parts."
        ) from None
    return None if order is None else Layering(layout, *rules.sorted(order), number, was_searched=True)


def _no_order(layout: Layout, rules: Rules) -> Job[FoldRefused]:
    """If the panels at fault all meet at one vertex inside the paper, the senses there are to blame."""
    hinges, before = layout.hinges, layout.hinges.sheet
    at_fault = yield from search.at_fault(rules)
    mesh = before.pattern.mesh
    vertex, panel = np.unique([mesh.corners, before.panel[mesh.face]], axis=1)
    is_shared = np.bincount(vertex, at_fault[panel], len(mesh.vertices)) == at_fault.sum()
    if len(shared := np.flatnonzero(is_shared & hinges.is_inner)):
        return wrong_senses(hinges, shared[:1])
    return NoOrder(
        Message(
            "The pattern cannot fold flat, because of its layers. In any order, the {} marked panels would pass "
            "through each other. Check the senses of their creases.",
            int(at_fault.sum()),
        ),
        before.outlines(at_fault),
    )
