"""A changing set of polygons, kept as a few grids of falling size so that a change never rebuilds them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..grid import Grid, Outlines, Trace

# A layer is merged into the one before it once it has this share of that one's edges.
MERGE_AT = 0.25


@dataclass(frozen=True, eq=False)
class Layout:
    """How grids are laid out: see `Grid`."""

    window: Floats | None = None  # no point outside it is asked for. A grid of a given shape covers all of it
    shape: tuple[int, int] | None = None
    density: float = 2
    most_edges: float = np.inf  # no merge makes a larger grid, which bounds the wait for any one query


class _Layer:
    def __init__(self, outlines: Outlines, ids: Ints, layout: Layout) -> None:
        self.outlines = outlines
        self.ids = ids
        self.layout = layout
        self.alive: Bools = np.ones(len(ids), bool)
        self.dead = 0
        self.edges = int(outlines.starts[-1])

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        boxes = self.outlines.boxes
        window = self.layout.window
        bounds = np.concatenate([boxes[:2].min(axis=1), boxes[2:].max(axis=1)])
        if window is not None:
            bounds = window if self.layout.shape else bounds.reshape(2, 2).clip(window[:2], window[2:]).ravel()
        return tuple(bounds.tolist())

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.outlines, bounds=np.array(self.bounds), shape=self.layout.shape, density=self.layout.density)


class Layers:
    """Polygons with ids that rise as they are added and are never used again."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._layers: list[_Layer] = []
        self.next_id = 0

    def __len__(self) -> int:
        return sum(len(layer.ids) - layer.dead for layer in self._layers)

    def add(self, outlines: Outlines) -> None:
        """Give the polygons the next ids. Their grid is built by the first query that needs it."""
        if not len(outlines):
            return
        layers = self._layers
        layers.append(_Layer(outlines, self.next_id + np.arange(len(outlines)), self._layout))
        self.next_id += len(outlines)
        while len(layers) > 1 and self._should_merge(*layers[-2:]):
            layers[-2:] = [self._merged(layers[-2:])]

    def remove(self, ids: Ints) -> int:
        """Take distinct ids away, and count how many of them were there."""
        removed = 0
        for layer in self._layers:
            place = np.minimum(np.searchsorted(layer.ids, ids), len(layer.ids) - 1)
            place = place[(layer.ids[place] == ids) & layer.alive[place]]
            layer.alive[place] = False
            layer.dead += len(place)
            removed += len(place)
        left = [layer for layer in self._layers if layer.dead < len(layer.ids)]
        self._layers = [self._merged([layer]) if layer.dead > 0.75 * len(layer.ids) else layer for layer in left]
        return removed

    def highest(self, points: Floats) -> Ints:
        """For each of (N, 2) points, the highest id that holds it, or -1."""
        result = np.full(len(points), -1)
        for layer in self._layers:
            found = layer.grid.highest(points, layer.alive if layer.dead else None)
            np.copyto(result, layer.ids[found], where=found >= 0)
        return result

    def pairs(self, points: Floats) -> tuple[Ints, Ints]:
        """Every (point, id) where that polygon holds the point. For one point, the highest id comes first."""
        found: list[Ints] = [np.empty((2, 0), np.int64)]
        for layer in reversed(self._around(points[0]) if len(points) == 1 else self._layers):
            point, polygon = layer.grid.pairs(points)
            pairs = np.array([point, layer.ids[polygon]])
            found.append(pairs[:, layer.alive[polygon]] if layer.dead else pairs)
        result = np.concatenate(found, axis=1)
        return result[0], result[1]

    def trace(self, point: Floats) -> Trace | None:
        """The stages of one query, by id, with the cell of the largest grid."""
        traces = [(layer, trace) for layer in self._around(point) if (trace := layer.grid.trace(point))]
        if not traces:
            return None
        stages = [[layer.ids[s[layer.alive[s]]] for s in (t.in_cell, t.in_box, t.hits)] for layer, t in traces]
        return Trace(traces[0][1].cell, *(np.concatenate(stage) for stage in zip(*stages)))

    def cells(self, point: Floats, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) cells of the grids that a point is looked up in, and how many polygons each lists."""
        found = [layer.grid.cells(layer.alive, smallest) for layer in self._around(point)]
        boxes, loads = zip((np.empty((0, 4)), np.empty(0, np.int64)), *found)
        return np.concatenate(boxes), np.concatenate(loads)

    def _around(self, point: Floats) -> list[_Layer]:
        x, y = point.tolist()
        return [layer for layer in self._layers if (box := layer.bounds)[0] <= x <= box[2] and box[1] <= y <= box[3]]

    def _should_merge(self, earlier: _Layer, later: _Layer) -> bool:
        return later.edges >= MERGE_AT * earlier.edges and earlier.edges + later.edges <= self._layout.most_edges

    def _merged(self, layers: list[_Layer]) -> _Layer:
        parts = [layer.outlines.take(np.flatnonzero(layer.alive)) if layer.dead else layer.outlines for layer in layers]
        return _Layer(Outlines.join(parts), np.concatenate([layer.ids[layer.alive] for layer in layers]), self._layout)
