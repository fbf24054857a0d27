"""Outlines and walls on the map's texels: what they enclose, which neighbours they part, and growing a mask.

Both come from where segments cross the lines of texel centres. Along a row, an outline's crossings take turns to enter
and to leave it (the even-odd rule), and a wall's crossing cuts the link between the two centres beside it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, components, marked, ranges
from .texels import Spans, Texels

# In texels. Walls are moved by this, so that none runs through a centre, which would then be on both of its sides.
OFF_CENTRE = np.array([1.0e-6, 2.7e-6])


def crossings(segments: Floats, texels: Texels, axis: int = 1) -> tuple[Ints, Ints, Ints]:
    """Where (N, 2, 2) segments cross the rows (axis 1) or columns (axis 0): the segment, the line, the next centre."""
    # From the lower end, so that an edge that two outlines share crosses at the very same places for both.
    rising = np.where((segments[:, 0, axis] > segments[:, 1, axis])[:, None, None], segments[:, ::-1], segments)
    first, stop = texels.first_from(rising[..., axis].T, axis)
    segment, line = ranges(first, stop - first)
    start, end = rising[segment].swapaxes(0, 1)
    share = ((line + 0.5) * texels.step[axis] - start[:, axis]) / (end[:, axis] - start[:, axis])
    along = 1 - axis
    return segment, line, texels.first_from(start[:, along] + share * (end[:, along] - start[:, along]), along)


def filled(segments: Floats, outline: Ints, texels: Texels) -> tuple[Ints, Spans]:
    """What closed outlines enclose, as untidy spans, and each span's outline. Each segment names its own."""
    segment, row, column = crossings(segments, texels)
    texel = row.astype(np.int64) * texels.columns + column
    order = np.lexsort((texel, outline[segment]))
    return outline[segment[order[::2]]], Spans(texel[order[::2]], texel[order[1::2]])


@dataclass(frozen=True, eq=False)
class Fences:
    """Per texel, flat: whether a wall, or the map's end, parts it from the next one east, and from the next north."""

    texels: Texels
    east: Bools
    north: Bools

    @staticmethod
    def of(walls: Floats, texels: Texels) -> "Fences":
        walls = walls + OFF_CENTRE * texels.step
        east = np.zeros(texels.shape, bool)
        north = np.zeros(texels.shape, bool)
        for axis, cut in ((1, east), (0, north.T)):
            _, line, after = crossings(walls, texels, axis)
            cut[line, after - 1] = True  # a crossing off the map lands on its end
            cut[:, -1] = True
        return Fences(texels, east.ravel(), north.ravel())

    @cached_property
    def parted(self) -> Ints:
        """(2, N): the neighbours that have a wall between them, both ways round."""
        columns = self.texels.columns
        west = np.flatnonzero(self.east)
        west = west[west % columns < columns - 1]
        south = np.flatnonzero(self.north[:-columns])
        pairs = np.concatenate([[west, west + 1], [south, south + columns]], axis=1)
        return np.concatenate([pairs, pairs[::-1]], axis=1)

    @cached_property
    def beside(self) -> Bools:
        """(H, W): the texels that have a wall between them and a neighbour."""
        return marked(self.texels.count, self.parted[0]).reshape(self.texels.shape)

    def steps(self, texel: Ints) -> tuple[Ints, Ints]:
        """The steps from some texels to their neighbours that cross no wall: which one each leaves, and its goal."""
        columns = self.texels.columns
        # A step west or south from the border wraps round to the other end of the map, which is fenced.
        fenced = np.array([self.east[texel], self.east[texel - 1], self.north[texel], self.north[texel - columns]])
        way, origin = np.nonzero(~fenced)
        return origin, texel[origin] + np.array([1, -1, columns, -columns])[way]

    def rooms(self) -> Ints:
        """(H, W): a number for each set of texels that no wall parts.

        It is a flood fill: each row is cut into runs at its fences, and runs are joined where a step north is free.
        """
        columns = self.texels.columns
        run = np.cumsum(self.east, dtype=np.int32) - self.east
        is_free = ~self.north[:-columns]
        # Along two runs that lie side by side, one link is enough: the first after either starts, or after a fence.
        is_new = np.roll(self.east[:-columns] | self.east[columns:] | ~is_free, 1)
        below = np.flatnonzero(is_free & is_new)
        return components(int(run[-1]) + 1, run[below], run[below + columns])[run].reshape(self.texels.shape)

    def spread(self, known: Bools, wanted: Bools, steps: int) -> Iterator[tuple[Ints, Ints]]:
        """A breadth-first search from some texels into others. Each step gives those it reaches, and from where."""
        front = np.flatnonzero(known & grown(wanted, 1))
        waiting = wanted.ravel().copy()
        for _ in range(steps):
            origin, goal = self.steps(front)
            fresh = waiting[goal]
            goal, first = np.unique(goal[fresh], return_index=True)
            yield goal, front[origin[fresh][first]]
            waiting[goal] = False
            front = goal


def grown(image: Array, radius: int) -> Array:
    """Each texel takes the greatest value within a square around it. The reach doubles with each pass."""
    result = image.copy()
    for view in (result, result.T):
        reached = 0
        while reached < min(radius, len(view)):
            shift = min(reached + 1, radius - reached)
            before = view.copy(order="K")
            np.maximum(view[shift:], before[:-shift], out=view[shift:])
            np.maximum(view[:-shift], before[shift:], out=view[:-shift])
            reached += shift
    return result
