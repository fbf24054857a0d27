"""Props, which show whole once any of them is seen.

A prop is seen if a texel under it or next to it is. Sight in 3D also tries its outermost points, for a tower that
stands behind a hill. All the texels under it then count as seen. No wall is crossed on the way: a neighbour behind a
wall does not count, and a prop that reaches through one, as a tree's crown does, is a *part* on each side.
"""

from functools import cached_property

import numpy as np

from ..arrays import Bools, Ints, components, group, items, marked, offsets, run_starts
from .bodies import Things
from .layout import Layout
from .texels import Spans


class Props:
    def __init__(self, things: Things, layout: Layout) -> None:
        self.things = things
        self.layout = layout
        thing, texel = things.texels_under(layout.texels)
        in_the_open = ~layout.solid.ravel()[texel] if len(texel) else np.empty(0, bool)
        # Pairs, sorted by thing and then by texel.
        self.thing = thing[in_the_open]
        self.texel = texel[in_the_open]
        self._keys = self.thing * layout.texels.count + self.texel
        self.part, first = group(self._parts()) if len(self.texel) else (self.texel, self.texel)
        self._thing_of_part = self.thing[first]
        self.count = len(first)

    def _parts(self) -> Ints:
        """A label for each pair. A thing beside a wall has one for each set of its texels that hang together."""
        fences = self.layout.fences
        is_beside_wall = marked(self.things.count, self.thing[fences.beside.ravel()[self.texel]])
        parted = np.flatnonzero(is_beside_wall[self.thing])
        origin, goal = fences.steps(self.texel[parted])
        neighbour = self._pair_of(self.thing[parted[origin]], goal)
        linked = neighbour >= 0
        part = components(len(self.texel), parted[origin[linked]], neighbour[linked])
        return np.where(is_beside_wall[self.thing], self.things.count + part, self.thing)

    def _pair_of(self, thing: Ints, texel: Ints) -> Ints:
        """The place of each among the pairs, or -1."""
        keys = thing.astype(np.int64) * self.layout.texels.count + texel
        place = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return np.where(self._keys[place] == keys, place, -1)

    @cached_property
    def _feelers(self) -> tuple[Ints, Ints]:
        """The sorted texels under the parts and next to them, and the part that each tells of."""
        origin, goal = self.layout.fences.steps(self.texel)
        # Sight enters a wall or another prop a little way, which shows nothing of this one.
        is_free = ~(self.layout.solid.ravel() | marked(self.layout.texels.count, self.texel))[goal]
        texel = np.append(self.texel, goal[is_free])
        order = np.argsort(texel, kind="stable")
        return texel[order], np.append(self.part, self.part[origin[is_free]])[order]

    def touched_by(self, seen: Spans) -> Bools:
        """Which parts have one of some texels under them or next to them."""
        if not self.count:
            return np.empty(0, bool)
        texel, part = self._feelers
        first = texel.searchsorted(seen.start)
        return marked(self.count, part[items(first, texel.searchsorted(seen.stop) - first)])

    def wholly_in(self, mask: Bools) -> Bools:
        """Which parts have all of their texels in an (H, W) mask."""
        return ~marked(self.count, self.part[~mask.ravel()[self.texel]])

    @cached_property
    def _spans(self) -> tuple[Spans, Ints]:
        """The spans of one part after another, and where each part's start."""
        order = np.argsort(self.part, kind="stable")
        part = self.part[order]
        texel = self.texel[order]
        # The texel less its place in the list stays the same along a span.
        first = np.union1d(run_starts(part), run_starts(texel - np.arange(len(texel))))
        spans = Spans(texel[first], texel[first] + np.diff(first, append=len(texel)))
        return spans, offsets(np.bincount(part[first], minlength=self.count))

    def under(self, parts: Bools) -> Spans:
        """The texels of some parts, as untidy spans."""
        spans, starts = self._spans
        own = items(starts[:-1][parts], np.diff(starts)[parts])
        return Spans(spans.start[own], spans.stop[own])

    @cached_property
    def outermost(self) -> tuple[Ints, Ints]:
        """Those of the things' outermost vertices that count, and the part of each."""
        things = self.things
        vertices = things.mesh.vertices
        vertex = things.outermost
        thing = things.of_vertex[vertex]
        texel = self.layout.texels.at(vertices[vertex, :2])

        part_of_thing = np.full(things.count, -1)
        part_of_thing[self._thing_of_part] = np.arange(self.count)
        is_whole = np.bincount(self._thing_of_part, minlength=things.count) == 1
        is_whole &= ~marked(things.count, self.thing[self.layout.fences.beside.ravel()[self.texel]])
        pair = self._pair_of(thing, texel)
        part = np.where(is_whole[thing], part_of_thing[thing], np.where(pair >= 0, self.part[pair], -1))
        counts = (part >= 0) & (texel >= 0) & (vertices[vertex, 2] >= self.layout.ground_under(vertices[vertex, :2]))
        return vertex[counts], part[counts]
