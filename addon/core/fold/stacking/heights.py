"""The offsets that show a layer order.

Panels that continue each other in one plane are one *layer*. A layer lies a thickness or more above each that is under
it, so its height comes from the longest chains below and above it. Layers on a cycle are woven, and take their place
in those chains together. Last, stacks in different planes are moved apart until the creases between them have room.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Bools, Floats, Ints, components, extremes, marked
from ...banded import spread, springs
from ...geometry import dot, transform_vectors
from ...jobs import Job, within
from ..layer_order import LayerOrder
from ..move import RADIUS
from ..sheet import Sheet
from . import graphs
from .layout import Layout
from .pieces import Pieces
from .relief import Relief
from .weave import Weave, weave

# The rounds in which stacks are moved apart.
SETTLING = 60
# A crease that stays as it was holds its two stacks this many times as stiffly as one that has turned.
KEEPS = 1e3
# Two panels' planes meet near their crease if the sine between them is above this.
HAS_CORNER = 0.2


@dataclass(frozen=True, eq=False)
class Heights:
    offset: Floats  # (P, 3)
    relief: Relief | None


def heights_of(layout: Layout, upper: Ints, lower: Ints, before: Sheet, has_turned: Bools) -> Job[Heights]:
    """For an order of pairs. `before` has the panels as they were, and `has_turned` tells the hinges that moved."""
    count, hinges, up = before.count, layout.hinges, layout.stacks.up
    layer = layout.layer
    upper, lower = upper[layer[upper] != layer[lower]], lower[layer[upper] != layer[lower]]
    cycling = graphs.on_cycles(count, layer[upper], layer[lower])
    band = components(count, layer[upper[cycling]], layer[lower[cycling]])[layer]
    relief = (yield from _relief(layout, band, upper[cycling], lower[cycling])) if cycling.any() else None
    lowest, highest = np.zeros((2, count)) if relief is None else relief.span
    gaps = 1 + highest[lower[~cycling]] - lowest[upper[~cycling]]
    height = graphs.levelled(np.zeros(count), band[upper[~cycling]], band[lower[~cycling]], gaps)[band]

    # A pile in which nothing has changed keeps its spacing, which a carton's steps may have planned.
    pile = components(count, np.append(layer[upper], layer[hinges.a]), np.append(layer[lower], layer[hinges.a]))[layer]
    block = components(count, *hinges.sides[:, ~has_turned])
    least, most = extremes(pile, block, count)
    is_kept = (least == most) & ~marked(count, pile[(before.pose.reach > 0) | (highest > lowest)])
    turned = layout.sheet.ideal[:, :3, :3] @ before.ideal[:, :3, :3].swapaxes(1, 2)
    carried = transform_vectors(turned, before.offset)
    offset = np.where(is_kept[pile, None], carried, height[:, None] * up)

    former = carried[hinges.b] - carried[hinges.a]
    offset += _shifts(layout, pile, offset, former, has_turned)
    root = hinges.roots[components(count, *hinges.sides)]
    return Heights(offset + (before.offset - offset)[root], relief)


def _relief(layout: Layout, band: Ints, upper: Ints, lower: Ints) -> Job[Relief]:
    """For the pairs that lie on a cycle, whose panels have a `band` in common."""
    sheet, pieces = layout.sheet, layout.pieces
    number, layer = np.full((2, sheet.count), -1)
    weaves: list[Weave] = []
    bands = np.unique(band[upper])
    for own in bands.tolist():
        number[band == own] = len(weaves)
        layer[band == own] = np.unique(layout.layer[band == own], return_inverse=True)[1]
        woven = pieces.take(np.flatnonzero(band[pieces.panel] == own))
        overlaps, over, under = _overlaps(woven, upper[band[upper] == own], lower[band[upper] == own], layout.slack)
        layers = replace(woven, panel=layer[woven.panel])
        job = weave(layers, overlaps, layer[over], layer[under], layout.hinges.size, layout.slack)
        weaves.append((yield from within(job, len(weaves) / len(bands), (len(weaves) + 1) / len(bands))))
    order = LayerOrder(upper, lower, layout.facing[lower].astype(np.int64))
    return Relief(sheet, layout.stacks.axes[layout.stacks.stack], weaves, number, layer, order)


def _overlaps(pieces: Pieces, upper: Ints, lower: Ints, slack: float) -> tuple[Pieces, Ints, Ints]:
    """What the pieces of each pair share, and the upper and the lower panel of each such polygon."""
    count = int(pieces.panel.max()) + 1
    over, under = pieces.near(*pieces.boxes)
    is_pair = np.isin(pieces.panel[over] * count + pieces.panel[under], upper * count + lower)
    shared, over, under = pieces.shared(over[is_pair], pieces, under[is_pair], slack)
    return shared, pieces.panel[over], pieces.panel[under]


def _shifts(layout: Layout, pile: Ints, offset: Floats, former: Floats, has_turned: Bools) -> Floats:
    """(P, 3): how far to move each pile, so that at each crease both panels end short of the corner that they make.

    Each round asks of every crease the least change that gives it that room, and meets those wishes as best it can.
    """
    hinges = layout.hinges
    between = np.flatnonzero(pile[hinges.a] != pile[hinges.b])
    if not len(between):
        return np.zeros_like(offset)
    a, b = pile[hinges.sides[:, between]]
    depth = np.subtract(*extremes(pile, dot(offset, layout.stacks.up), int(pile.max()) + 1)[::-1])
    stiffness = np.where(has_turned[between], 1, KEEPS)
    system = springs(len(depth), a, b, stiffness, pile[hinges.roots])
    given = offset[hinges.b[between]] - offset[hinges.a[between]]
    shift = np.zeros((len(depth), 3))
    for turn in range(SETTLING):
        # The first round asks for the tightest creases, so that those on no ring get no more room than they need.
        spare = np.maximum(depth[a], depth[b]) * (turn > 0)
        roomy = _roomy(given + shift[b] - shift[a], layout.inward[0, between], layout.inward[1, between], spare)
        wanted = np.where(has_turned[between, None], roomy, former[between])
        shift = spread(system, a, b, stiffness[:, None] * (wanted - given))
    return shift[pile]


def _roomy(chords: Floats, into_a: Floats, into_b: Floats, spare: Floats) -> Floats:
    """The nearest chords across creases that leave room for their rounds, and at most some `spare` thicknesses more.

    A chord is two *legs*, from each panel to the corner. Rings of creases may leave no room: the bound lets those cross
    a little, where they would else drive each other apart.
    """
    cosine = dot(into_a, into_b)
    sine_squared = np.maximum(1 - cosine**2, HAS_CORNER**2)
    along_a, along_b = -dot(chords, into_a), dot(chords, into_b)
    legs = np.array([along_a + cosine * along_b, along_b + cosine * along_a]) / sine_squared
    shortest = RADIUS * np.sqrt((1 + cosine) / np.maximum(1 - cosine, HAS_CORNER**2)).clip(0, 1)
    legs = np.clip(legs, shortest, shortest + spare * (sine_squared > HAS_CORNER**2))
    return legs[1, :, None] * into_b - legs[0, :, None] * into_a
