"""The triangles of a scene as one view shows them, and what lies under a pixel."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, extremes, offsets, owners, run_starts
from ..geometry import transform
from ..grid import Outlines, Trace
from .layers import Layers, Layout
from .projection import View, pixel_outlines, weights

# Triangles are indexed this many pixels around a query, so that a moving pointer seldom waits for more.
REACH = 48
# Depths that differ by less than this share are equal, and the order of the parts decides.
DEPTH_TIE = 1e-9


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles in the world. A part whose arrays are the same objects as before counts as unchanged."""

    vertices: Floats  # (V, 3), local
    triangles: Ints  # (T, 3)
    matrix: Floats

    def same_as(self, other: "Part") -> bool:
        same_mesh = self.vertices is other.vertices and self.triangles is other.triangles
        return same_mesh and np.array_equal(self.matrix, other.matrix)


@dataclass(frozen=True, eq=False)
class Crossings:
    """Rays of pixels meeting triangles, in the order of the pixels."""

    pixel: Ints
    part: Ints  # by the order of the parts last shown
    triangle: Ints  # within its part
    weights: Floats  # (N, 3), of the triangle's corners
    depth: Floats
    location: Floats
    front: Bools

    def take(self, rows: Array) -> "Crossings":
        return Crossings(*(getattr(self, field.name)[rows] for field in fields(self)))

    def nearest(self) -> "Crossings":
        """Each pixel's first crossing. Of equally near ones, that of the last part and triangle."""
        starts = run_starts(self.pixel)
        if len(starts) == len(self.pixel):
            return self
        counts = np.diff(starts, append=len(self.pixel))
        least = np.repeat(np.minimum.reduceat(self.depth, starts), counts)
        rank = np.where(self.depth <= least + DEPTH_TIE * np.abs(least), (self.part << 32) + self.triangle, -1)
        return self.take(np.flatnonzero(rank == np.repeat(np.maximum.reduceat(rank, starts), counts)))

    def front_to_back(self) -> "Crossings":
        """The crossings of a single pixel, starting with the one that `nearest` gives."""
        if len(self.depth) < 2:
            return self
        ordered = self.take(np.argsort(self.depth))
        level = np.cumsum(np.diff(ordered.depth, prepend=-np.inf) > DEPTH_TIE * np.abs(ordered.depth))
        return ordered.take(np.lexsort((-ordered.triangle, -ordered.part, level)))


class Screen:
    """Projects parts once, and indexes their triangles only where pixels are asked for."""

    def __init__(self, view: View, shape: tuple[int, int] | None = None) -> None:
        """With a `shape`, all triangles go into one grid of that many columns and rows over the frame."""
        self.view, self.shape = view, shape
        self._frame = np.array([0, 0, *view.size], float)
        self._clear()

    def _clear(self) -> None:
        self._layers = Layers(Layout(self._frame if self.shape else None, self.shape, density=0.4))
        self._slots: dict[Hashable, tuple[int, Part]] = {}
        self._covered: list[Floats] = []
        # Per slot: a part as it was once shown. Its place is -1 when it no longer is.
        self._place, self._first, self._mirrored = np.empty(0, np.int64), np.zeros(1, np.int64), np.empty(0, bool)
        self._world, self._projected = np.empty((3, 0)), np.empty((6, 0))
        # Per triangle.
        self._triangles, self._slot = np.empty((3, 0), np.int64), np.empty(0, np.int64)
        self._boxes, self._waiting = np.empty((4, 0)), np.empty(0, bool)
        self._triangle_of_id = np.empty(0, np.int64)

    def show(self, parts: Mapping[Hashable, Part]) -> int:
        """Make these the scene, and count the triangles that had to be projected anew."""
        if len(self._slot) > 2 * sum(len(part.triangles) for part in parts.values()) + 4096:
            self._clear()
        self._slots = {key: old for key, old in self._slots.items() if key in parts and old[1].same_as(parts[key])}
        before, new = len(self._slot), {key: part for key, part in parts.items() if key not in self._slots}
        was_shown = np.append(self._place >= 0, np.ones(len(new), bool))
        if new:
            self._slots |= {key: (slot, part) for slot, (key, part) in enumerate(new.items(), len(self._place))}
            self._append(list(new.values()))
        self._place = np.full(len(was_shown), -1)
        self._place[[self._slots[key][0] for key in parts]] = np.arange(len(parts))
        if (gone := was_shown & (self._place < 0)).any():
            self._waiting &= ~gone[self._slot]
            self._layers.remove(np.flatnonzero(gone[self._slot[self._triangle_of_id]]))
        return len(self._slot) - before

    def crossings(self, pixels: Floats) -> Crossings:
        """All that lies under (N, 2) pixels, between the near and far planes. Outside the frame there is nothing."""
        x, y = pixels.T
        framed = np.flatnonzero((x >= 0) & (x <= self._frame[2]) & (y >= 0) & (y <= self._frame[3]))
        if len(framed):
            self.cover(np.array([x[framed].min(), y[framed].min(), x[framed].max(), y[framed].max()]))
        pixel, found = self._layers.pairs(pixels[framed])
        order = np.argsort(pixel, kind="stable")
        pixel, triangle = framed[pixel[order]], self._triangle_of_id[found[order]]
        corners, slot = self._triangles.take(triangle, axis=1), self._slot[triangle]
        shares, winding = weights(self._projected, corners, pixels.take(pixel, axis=0))
        far, depth, *location = ((row[corners] * shares).sum(axis=0) for row in (*self._projected[4:], *self._world))
        front = (winding > 0) != self._mirrored[slot]
        result = Crossings(
            pixel, self._place[slot], triangle - self._first[slot], shares.T, depth, np.array(location).T, front
        )
        real = (far >= 0) & (winding != 0)
        return result if real.all() else result.take(real)

    def cover(self, box: Floats | None = None) -> None:
        """Index the triangles that reach into a box of pixels, by default the whole frame."""
        box = self._frame if box is None or self.shape else box
        if any((done[:2] <= box[:2]).all() and (done[2:] >= box[2:]).all() for done in self._covered):
            return
        box = box + np.array([-REACH, -REACH, REACH, REACH])
        self._covered = [box, *self._covered[:7]]
        left, bottom, right, top = self._boxes
        near = self._waiting & (left <= box[2]) & (right >= box[0]) & (bottom <= box[3]) & (top >= box[1])
        chosen = np.flatnonzero(near)
        if len(chosen):
            self._waiting[chosen] = False
            points, sizes = pixel_outlines(self._projected, self._triangles.take(chosen, axis=1))
            self._layers.add(Outlines.from_rings(points, offsets(sizes), offsets(sizes)))
            self._triangle_of_id = np.concatenate([self._triangle_of_id, chosen])

    def loads(self) -> Ints:
        """(rows, columns): how many triangles each cell lists, on a screen with a shape."""
        self.cover()
        return self._layers.loads()

    def trace(self, pixel: Floats) -> tuple[Trace, Floats] | None:
        """The stages of one query, and the (4, N) boxes of the triangles in its cell."""
        self.cover()
        trace = self._layers.trace(pixel)
        return trace and (trace, self._boxes[:, self._triangle_of_id[trace.in_cell]])

    def _append(self, parts: list[Part]) -> None:
        world = np.concatenate([transform(part.matrix, part.vertices) for part in parts])
        first_vertex = offsets(np.array([len(part.vertices) for part in parts]))
        triangles = np.concatenate([part.triangles + first for part, first in zip(parts, first_vertex)])
        triangles = np.ascontiguousarray(triangles.T, np.int64)
        counts = np.array([len(part.triangles) for part in parts])
        projected = self.view.project(world)

        seen = projected[3] >= 0
        x, y = projected[:2] / np.where(seen, projected[2], 1)
        x, y, corners_seen = x[triangles], y[triangles], seen[triangles].sum(axis=0)
        boxes = np.array([x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)])
        if len(cut := np.flatnonzero(corners_seen % 3)):
            points, sizes = pixel_outlines(projected, triangles[:, cut])
            boxes[:, cut] = np.hstack(extremes(owners(sizes), points, len(cut))).T

        mirrored = np.linalg.det(np.array([part.matrix for part in parts]) @ self.view.view) < 0
        self._slot = np.concatenate([self._slot, len(self._mirrored) + owners(counts)])
        self._first = np.concatenate([self._first, self._first[-1] + np.cumsum(counts)])
        self._mirrored = np.concatenate([self._mirrored, mirrored])
        self._triangles = np.hstack([self._triangles, triangles + self._world.shape[1]])
        self._world, self._projected = np.hstack([self._world, world.T]), np.hstack([self._projected, projected])
        self._boxes, self._waiting = np.hstack([self._boxes, boxes]), np.concatenate([self._waiting, corners_seen > 0])
        self._covered = []
