"""Which tops of things to show, when only the ground around them was seen.

A top shows if the ground at its foot was seen. The heights are drawn from above, and cut along rows, columns and both
diagonals into *runs* that have no cliff in them. A run that is short lies across a wall or a pillar, and shows whole if
the ground beyond either end was seen. A long one lies along a wall or over a roof, and shows only a lip at that end. So
light crosses a wall's top without running along it, and never comes down the far side.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, items
from .bodies import Body
from .ground import Ground
from .layout import Layout
from .mesh import Mesh
from .picture import soften
from .raster import grown
from .tolerances import FLUSH, SLAB

# In statures. What is higher than RAISED has a top, of which a surface DEPTH below the highest is still a part.
RAISED = 0.2
DEPTH = 0.1
CLIFF = 0.5
SHORT_RUN = 2.75
LIP = 0.6
STREAK = 0.2
# Walls are as thick as they are tall, whoever looks at them. For runs, a stature is at least this share of that.
WALL_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class _Reaches:
    """For each end of a run in one direction: the ground at its foot, and which of the texels show if that is seen."""

    texel: Ints  # all that are raised, run after run
    foot: Ints
    first: Ints  # a place in `texel`
    count: Ints


class Tops:
    def __init__(self, layout: Layout, overhead: list[Body]) -> None:
        self._layout = layout
        self._overhead = overhead
        stature = layout.stature
        self._least = RAISED * stature.height
        self._cliff = CLIFF * stature.height
        self._heights = self._drawn([body for body in layout.bodies if body.kind not in ("PROP", "COVER")])
        # A wall of no thickness leaves no height, but must still end a run on the platform that it stands on.
        self.is_raised = (self._heights > self._least) & ~(layout.fences.beside & (self._heights < stature.cut))
        self._all_reaches = self._reaches()

    def _drawn(self, bodies: list[Body]) -> Floats:
        """(H, W): the highest surface of some bodies within the storey, or 0."""
        layout = self._layout
        corners = np.concatenate([np.empty((0, 3, 3)), *(body.vertices[body.triangles] for body in bodies)])
        ceiling = layout.rules.storey_height * (1 + SLAB) or np.inf
        corners = corners[(corners[..., 2].max(axis=1) > self._least) & (corners[..., 2].min(axis=1) <= ceiling)]
        soup = corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), np.empty((0, 2), np.int64)
        return Ground(layout.texels, Mesh([soup], layout.rounding)).heights.reshape(layout.texels.shape)

    def _reaches(self) -> list[_Reaches]:
        row, column = np.nonzero(self.is_raised)
        raised = row.astype(np.int64) * self._layout.texels.columns + column
        usual_height = float(np.median(self._heights[row, column])) if len(row) else 0
        stature = max(self._layout.stature.height, WALL_SHARE * usual_height)
        lines = {(0, 1): row, (1, 0): column, (1, 1): column - row, (1, -1): column + row}
        return [self._reaches_along(raised, line, *way, stature) for way, line in lines.items()]

    def _reaches_along(self, raised: Ints, line: Ints, up: int, right: int, stature: float) -> _Reaches:
        """Along the lines of one direction. Each raised texel has the number of its `line`."""
        order = np.argsort(line, kind="stable")
        texel = raised[order]
        first, last = self._runs(texel, line[order], up, right)
        steps = self._layout.texels.across(stature) / np.hypot(up, right)
        length = last - first + 1
        count = np.where(length <= SHORT_RUN * steps, length, np.minimum(length, int(LIP * steps) + 1))
        foot = np.append(self._foot_beyond(texel[first], -up, -right), self._foot_beyond(texel[last], up, right))
        starts = np.append(first, last + 1 - count)
        has_foot = foot >= 0
        return _Reaches(texel, foot[has_foot], starts[has_foot], np.tile(count, 2)[has_foot])

    def _runs(self, texel: Ints, line: Ints, up: int, right: int) -> tuple[Ints, Ints]:
        """The places at which runs start and end, among raised texels that are sorted along their lines."""
        goes_on = (np.diff(texel) == up * self._layout.texels.columns + right) & (np.diff(line) == 0)
        goes_on &= np.abs(np.diff(self._heights.ravel()[texel])) <= self._cliff
        is_first = np.append(True, ~goes_on)[: len(texel)]
        return np.flatnonzero(is_first), np.flatnonzero(np.roll(is_first, -1))

    def _foot_beyond(self, texel: Ints, up: int, right: int) -> Ints:
        """The next texel one way, or -1 where that is off the map, or is not below."""
        texels = self._layout.texels
        row, column = np.divmod(texel, texels.columns)
        on_map = (row + up >= 0) & (row + up < texels.rows) & (column + right >= 0) & (column + right < texels.columns)
        foot = np.where(on_map, texel + up * texels.columns + right, texel)
        heights = self._heights.ravel()
        is_below = heights[foot] <= np.maximum(self._least, heights[texel] - self._cliff)
        return np.where(is_below, foot, -1)

    def lit(self, seen: Bools, radius: float) -> Array:
        """(H, W) bytes: the tops that show. They soften toward those that do not, and keep their rims."""
        lit = seen & self.is_raised
        for reaches in self._all_reaches:
            shows = seen.ravel()[reaches.foot]
            lit.ravel()[reaches.texel[items(reaches.first[shows], reaches.count[shows])]] = True
        # A few runs that end in a sliver of seen ground would be a streak. Shrinking and growing again removes those.
        stature = self._layout.texels.across(self._layout.stature.height)
        if half_width := int(STREAK * stature / 2):
            lit &= grown(lit & ~grown(self.is_raised & ~lit, half_width), half_width)
        # A rim lies between centres, and filtering reads one further.
        return soften(lit | ~self.is_raised, min(radius, STREAK * stature)) * grown(lit, 2)

    @cached_property
    def from_height(self) -> Floats:
        """(H, W): from where up a surface is the top. It is infinite where there is none close by."""
        heights = np.where(self.is_raised, self._heights, np.inf).astype(np.float32)
        lowest_near = -grown(-heights, 1)
        on_own_top = np.where(self.is_raised, heights - self._cliff, -np.inf)
        return np.maximum(lowest_near - DEPTH * self._layout.stature.height, on_own_top)

    @cached_property
    def is_open(self) -> Bools:
        """(H, W): the tops that reach the next storey where that has no floor: those that are narrow."""
        storey = self._layout.rules.storey_height
        if not storey:
            return np.zeros(self._heights.shape, bool)
        heights = np.maximum(self._heights, self._drawn(self._overhead))
        reaches = heights >= storey * (1 - SLAB)
        half_width = round(self._layout.texels.across(LIP * self._layout.stature.height)) + 1
        # A floor is what a square fits into. The square grows back larger, for the corners of one that lies askew.
        is_floor = grown(~grown(~reaches, half_width), half_width * 3 // 2)
        return grown(reaches & ~is_floor & (heights <= storey * (1 + FLUSH)), 1)
