"""How panels depart from their planes: on the way through a collapse, and where a layer order has a cycle.

A departure is given on the flat sheet, so whatever moves a panel afterwards takes it along.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..banded import row_sums


class Sample(NamedTuple):
    """Points as blends of a web's values: each entry adds one value, with a weight, to one point."""

    point: Ints
    value: Ints
    weight: Floats

    def of(self, values: Floats, count: int) -> Floats:
        return row_sums(self.point, values[self.value] * self.weight[:, None], count)


class Web(ABC):
    """Spreads some values over the panels that there were when it was made."""

    # Whether the values are layers' heights, which count thicknesses, or else lengths.
    is_layering: ClassVar[bool] = False

    @abstractmethod
    def sample(self, points: Floats, panel: Ints) -> Sample:
        """For (N, 3) points of the flat sheet, each on a panel."""

    def reach(self, panel: Ints) -> Floats:
        """How many thicknesses each panel may stand out to either side."""
        return np.zeros(len(panel))

    def sides(self, one: Ints, other: Ints) -> Ints:
        """As `LayerOrder.sides`, for panels that only this web sets apart."""
        return np.zeros(len(one), np.int64)


@dataclass(frozen=True, eq=False)
class Flex:
    web: Web
    values: Floats  # (K, 3)
    panel: Ints  # for each present panel: the web's that it is part of

    def take(self, panels: Ints) -> "Flex":
        return replace(self, panel=self.panel[panels])

    def scaled(self, share: float) -> "Flex":
        return replace(self, values=self.values * share)
