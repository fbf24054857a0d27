"""Layer order: for each two panels that overlap in one plane, which lies in front.

This relation is the `faceOrders` of the FOLD format. A sheet shows it by its panels' offsets. Going from offsets to the
relation compares heights. Going back ranks the panels by the longest chain of others under each, which is a
topological sort by levels, and so needs an order without a cycle. `stacking` shows one that has some.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, components
from ..geometry import dot
from . import tolerances
from .sheet import Sheet


@dataclass(frozen=True, eq=False)
class LayerOrder:
    """Panel `one[i]` lies over `other[i]`: on the side that the other's normal points to if `side[i]` is 1, else -1."""

    one: Ints
    other: Ints
    side: Ints

    def sides(self, one: Ints, other: Ints, normals: Floats) -> Ints:
        """The side of the other that each one lies on, or 0 for two panels without an order."""
        count = len(normals)
        # Seen from the first of a pair, the side is the opposite one, unless the two face opposite ways.
        reverse = -self.side * np.sign(dot(normals[self.one], normals[self.other])).astype(np.int64)
        firsts = np.concatenate([self.one, self.other]).astype(np.int64)
        keys = np.append(firsts * count + np.concatenate([self.other, self.one]), count**2)
        sides = np.concatenate([self.side, reverse, [0]])
        by_key = np.argsort(keys)
        wanted = one.astype(np.int64) * count + other
        found = by_key[keys[by_key].searchsorted(wanted)]
        return np.where(keys[found] == wanted, sides[found], 0)

    def offsets(self, normals: Floats, joined: tuple[Ints, Ints]) -> Floats | None:
        """(P, 3): offsets that show this order, or None if it has a cycle.

        The pairs of `joined` panels continue each other in one plane. They share a height if the order allows it.
        """
        count = len(normals)
        stack = components(count, np.concatenate([self.one, joined[0]]), np.concatenate([self.other, joined[1]]))
        # Each stack counts its layers along the normal of its first panel.
        up = normals[np.unique(stack, return_index=True)[1]][stack]
        one_is_upper = self.side * dot(normals[self.other], up[self.other]) > 0
        upper = np.where(one_is_upper, self.one, self.other)
        lower = np.where(one_is_upper, self.other, self.one)
        for layer in (components(count, *joined), np.arange(count)):
            if (rank := _ranks(layer[upper], layer[lower], count)) is not None:
                return up * rank[layer, None]
        return None


def order_by_offsets(sheet: Sheet) -> LayerOrder:
    """The order that a sheet's pose shows. Panels that overlap at one height have none."""
    pairs: list[Ints] = [np.empty((2, 0), np.int64)]
    for stack, normal in stacks(sheet):
        pairs.append(stack[np.array(np.nonzero(np.triu(sheet.overlaps(stack, stack, normal), 1)))])
    one, other = np.concatenate(pairs, axis=1)
    height = sheet.pose.heights(one, other, sheet.normal)
    apart = np.abs(height) > tolerances.APART / 2
    return LayerOrder(one[apart], other[apart], np.sign(height[apart]).astype(np.int64))


def stacks(sheet: Sheet) -> Iterator[tuple[Ints, Floats]]:
    """The panels of each plane that has several, and that plane's normal."""
    waiting = np.ones(sheet.count, bool)
    while waiting.any():
        first = int(waiting.argmax())
        stack = np.flatnonzero(sheet.in_plane(sheet.centre[first], sheet.normal[first]) & waiting)
        waiting[stack] = waiting[first] = False
        if len(stack) > 1:
            yield stack, sheet.normal[first]


def covers(sheet: Sheet, panels: Ints, others: Ints, up: Floats, clearance: float) -> Bools:
    """(N, M): which of the `others` overlap each of the `panels`, more than `clearance` thicknesses above it."""
    result = sheet.overlaps(panels, others, up)
    i, j = np.nonzero(result)
    facing = np.sign(sheet.normal[panels[i]] @ up)
    result[i, j] = facing * sheet.pose.heights(others[j], panels[i], sheet.normal) > clearance
    return result


def _ranks(upper: Ints, lower: Ints, count: int) -> Floats | None:
    """How many layers lie under each, from pairs of an upper and a lower one. None if the pairs have a cycle."""
    rank = np.zeros(count)
    height = 0
    while len(upper):
        height += 1
        rank[upper] = height
        # A pair is settled once its lower layer has stopped rising.
        unsettled = rank[lower] == height
        if unsettled.all():
            return None
        upper, lower = upper[unsettled], lower[unsettled]
    return rank
