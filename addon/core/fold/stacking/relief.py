"""The woven layers of a sheet, as a departure of its panels from their planes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, offsets
from ...geometry import transform
from ..flex import Flex, Sample, Web
from ..layer_order import LayerOrder
from ..sheet import Sheet
from .weave import Weave


@dataclass(frozen=True, eq=False)
class Relief(Web):
    """It has a value for each woven panel at each node of its weave."""

    is_layering = True

    sheet: Sheet  # with the panels in their places
    axes: Floats  # (P, 3, 3): of each panel's stack
    weaves: list[Weave]
    weave: Ints  # per panel, or -1
    layer: Ints  # per panel: within its weave
    order: LayerOrder  # of the panels in one weave

    def flat(self, points: Floats, panel: Ints) -> Floats:
        """Points of the flat sheet, in the planes of their weaves."""
        return transform((self.axes @ self.sheet.ideal[:, :3])[panel], points)[:, :2]

    def flex(self) -> Flex:
        facing = np.sign((self.sheet.normal * self.axes[:, 2]).sum(axis=1))
        up = facing[:, None] * self.sheet.rest_normal
        woven = np.flatnonzero(self.weave >= 0).tolist()
        heights: list[Floats] = [self.weaves[int(self.weave[own])].heights[:, int(self.layer[own])] for own in woven]
        values: list[Floats] = [height[:, None] * up[own] for height, own in zip(heights, woven)]
        return Flex(self, np.vstack(values), np.arange(self.sheet.count))

    def sample(self, points: Floats, panel: Ints) -> Sample:
        first_value = offsets(np.array([len(own.heights) for own in self.weaves] + [0])[self.weave])
        flat = self.flat(points, panel)
        found: list[Sample] = []
        for number, weave in enumerate(self.weaves):
            own = np.flatnonzero(self.weave[panel] == number)
            nodes, weights = weave.triangles.located(flat[own])
            found.append(Sample(own.repeat(3), (first_value[panel[own], None] + nodes).ravel(), weights.ravel()))
        return Sample(*map(np.concatenate, zip(*found)))

    def reach(self, panel: Ints) -> Floats:
        lowest, highest = self.span
        return np.maximum(highest, -lowest)[panel]

    def sides(self, one: Ints, other: Ints) -> Ints:
        return self.order.sides(one, other, self.sheet.normal)

    @cached_property
    def span(self) -> Floats:
        """(2, P): each panel's least and greatest height."""
        result = np.zeros((2, len(self.weave)))
        for number, weave in enumerate(self.weaves):
            result[:, self.weave == number] = np.array([weave.lowest, weave.highest])[
                :, self.layer[self.weave == number]
            ]
        return result
