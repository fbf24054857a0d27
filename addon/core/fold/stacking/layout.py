"""A sheet's panels in their places, with no order yet."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Bools, Floats, Ints, components
from ...geometry import cross, dot, transform, unit
from ..linkage.hinges import Hinges
from ..sheet import Sheet
from .pieces import Pieces, Stacks, pieces_of


@dataclass(frozen=True, eq=False)
class Layout:
    sheet: Sheet
    hinges: Hinges
    is_shut: Bools  # per hinge: it is folded flat
    is_open: Bools  # its two panels continue each other
    slack: float  # edges that are this near are meant to coincide

    @cached_property
    def stacks(self) -> Stacks:
        return Stacks.of(self.sheet, 2 * self.slack)

    @cached_property
    def pieces(self) -> Pieces:
        return pieces_of(self.sheet, self.stacks)

    @cached_property
    def layer(self) -> Ints:
        """Per panel: one number for all that continue each other."""
        return components(self.sheet.count, *self.hinges.sides[:, self.is_open])

    @cached_property
    def facing(self) -> Floats:
        """Per panel: 1 if its front is up, else -1."""
        return np.sign(dot(self.sheet.normal, self.stacks.up))

    @cached_property
    def lines(self) -> Floats:
        """(H, 2, 3): where the hinges are."""
        return transform(self.sheet.ideal[self.hinges.sides][:, :, None], self.hinges.ends).mean(axis=0)

    @cached_property
    def inward(self) -> Floats:
        """(2, H, 3): from each hinge into its panels."""
        left = cross(self.sheet.normal[self.hinges.sides], unit(self.lines[:, 1] - self.lines[:, 0]))
        return left * np.array([1, -1])[:, None, None]

    @cached_property
    def piled(self) -> list[Pieces]:
        """The pieces of each stack that has several panels."""
        stack = self.stacks.stack
        own = (np.flatnonzero(stack[self.pieces.panel] == number) for number in np.flatnonzero(np.bincount(stack) > 1))
        return [self.pieces.take(chosen) for chosen in own if len(chosen)]

    def folded(self, angles: Floats) -> tuple[Ints, Ints]:
        """The upper and the lower panel of each hinge, if it is shut to that side."""
        a, b = self.hinges.a, self.hinges.b
        b_is_upper: Bools = angles * self.facing[a] > 0
        return np.where(b_is_upper, b, a), np.where(b_is_upper, a, b)

    def ordered(self, one: Ints, other: Ints, side: Ints) -> tuple[Ints, Ints]:
        """The same for the pairs of a `LayerOrder`."""
        one_is_upper = side * self.facing[other] > 0
        return np.where(one_is_upper, one, other), np.where(one_is_upper, other, one)
