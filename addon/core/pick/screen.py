"""The triangles of a scene as one view shows them, and what lies under a pixel."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, extremes, gather, offsets, owners
from ..geometry import transform
from ..grid import Outlines, Trace
from . import bins
from .crossings import Crossings
from .layers import Layers, Layout
from .projection import View, pixel_outlines, pixel_triangles, weights

# Triangles are indexed this many pixels around a query, so that a moving pointer seldom waits for more.
REACH = 48
# This many triangles are indexed within a redraw. A scene with no more has one grid, and a larger one has patches.
FEW = 4096
# From this many pixels on, they are sorted into bins instead, unless that takes more tests for each pixel and triangle.
MANY = 2048
TESTS = 24


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles in the world. A part whose arrays are the same objects as before counts as unchanged."""

    vertices: Floats  # (V, 3), local
    triangles: Ints  # (T, 3)
    matrix: Floats

    def same_as(self, other: "Part") -> bool:
        same_mesh = self.vertices is other.vertices and self.triangles is other.triangles
        return same_mesh and np.array_equal(self.matrix, other.matrix)


class Screen:
    """Projects parts once, and puts their triangles in the grid index where pixels are asked for.

    A hover or a click always asks that index. Only thousands of pixels at once take another way, `bins`.
    """

    def __init__(self, view: View, shape: tuple[int, int] | None = None) -> None:
        """With a `shape`, all triangles go into one grid of that many columns and rows over the frame."""
        self.view = view
        self.shape = shape
        self._frame = np.array([0, 0, *view.size], float)
        self._clear()

    def _clear(self) -> None:
        self._layers = Layers(Layout(self._frame, self.shape, density=0.4, most_edges=3 * FEW))
        self._slots: dict[Hashable, tuple[int, Part]] = {}
        self._covered: list[list[float]] = []
        # Per slot: a part as it was once shown. Its place is -1 when it no longer is.
        self._place = np.empty(0, np.int64)
        self._first = np.zeros(1, np.int64)
        self._mirrored = np.empty(0, bool)
        self._world, self._projected = np.empty((3, 0)), np.empty((6, 0))
        # Per triangle.
        self._triangles = np.empty((3, 0), np.int64)
        self._slot = np.empty(0, np.int64)
        self._boxes = np.empty((4, 0), np.float32)
        self._shown = np.empty(0, bool)
        self._waiting = np.empty(0, bool)
        self._triangle_of_id = np.empty(0, np.int64)

    def show(self, parts: Mapping[Hashable, Part]) -> int:
        """Make these the scene, and count the triangles that had to be projected anew."""
        if len(self._slot) > 2 * sum(len(part.triangles) for part in parts.values()) + 4096:
            self._clear()
        self._slots = {key: old for key, old in self._slots.items() if key in parts and old[1].same_as(parts[key])}
        before = len(self._slot)
        new = {key: part for key, part in parts.items() if key not in self._slots}
        was_shown = np.append(self._place >= 0, np.ones(len(new), bool))
        if new:
            self._slots |= {key: (slot, part) for slot, (key, part) in enumerate(new.items(), len(self._place))}
            self._append(list(new.values()))
        self._place = np.full(len(was_shown), -1)
        self._place[[self._slots[key][0] for key in parts]] = np.arange(len(parts))
        if (gone := was_shown & (self._place < 0)).any():
            self._shown &= ~gone[self._slot]
            self._waiting &= self._shown
            self._layers.remove(np.flatnonzero(gone[self._slot[self._triangle_of_id]]))
        return len(self._slot) - before

    def strips(self, pixels: Floats) -> list[Ints]:
        """The numbers of (N, 2) pixels, in batches for `crossings` that each lie in a strip of the frame."""
        height = np.fmin(np.fmax(pixels[:, 1], 0), self._frame[3]) * (4095 / self._frame[3])
        return np.array_split(height.astype(np.uint16).argsort(kind="stable"), len(pixels) // bins.BATCH + 1)

    def crossings(self, pixels: Floats) -> Crossings:
        """All that lies under (N, 2) pixels, between the near and far planes. Outside the frame there is nothing."""
        x, y = pixels.T.copy()
        framed = np.flatnonzero((x >= 0) & (x <= self._frame[2]) & (y >= 0) & (y <= self._frame[3]))
        x, y = gather(x, framed), gather(y, framed)
        pixel, triangle = self._under(x, y) if len(framed) else (framed, framed)
        corners, slot = gather(self._triangles, triangle), gather(self._slot, triangle)
        shares, winding = weights(self._projected, corners, gather(x, pixel), gather(y, pixel))
        location = np.einsum("ikn,kn->in", gather(self._world, corners), shares)
        far, depth = self.view.matrix[4:, :3] @ location + self.view.matrix[4:, 3:]
        front = (winding > 0) != gather(self._mirrored, slot)
        part = gather(self._place, slot)
        own = triangle - gather(self._first, slot)
        result = Crossings(gather(framed, pixel), part, own, shares, depth, location, front)
        real = (far >= 0) & (winding != 0)
        return result if real.all() else result.take(np.flatnonzero(real))

    def _under(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """Every (pixel, triangle) where the triangle holds the pixel."""
        pixels = np.array([x, y])
        box = np.concatenate([pixels.min(axis=1), pixels.max(axis=1)])
        if MANY <= len(x) <= bins.BATCH and not self.shape:
            near = self._near(self._shown, box)
            corners, owner = pixel_triangles(self._projected, gather(self._triangles, near))
            if found := bins.pairs(x, y, box, corners, TESTS * (len(x) + len(near))):
                return found[0], gather(near[owner], found[1])
        self.cover(box)
        pixel, found_id = self._layers.pairs(pixels.T)
        return pixel, self._triangle_of_id[found_id]

    def _near(self, among: Bools, box: Floats) -> Ints:
        # Rounding both sides alike keeps their order.
        left, bottom, right, top = self._boxes
        box = box.astype(np.float32)
        level = np.flatnonzero(among & (bottom <= box[3]) & (top >= box[1]))
        return level[(left[level] <= box[2]) & (right[level] >= box[0])]

    def cover(self, box: Floats) -> None:
        """Index the triangles that reach into a box of pixels, and some around it."""
        left, bottom, right, top = box.tolist()
        if any(done[0] <= left and done[1] <= bottom and done[2] >= right and done[3] >= top for done in self._covered):
            return
        everywhere = self.shape or (not self._covered and np.count_nonzero(self._waiting) <= FEW)
        box = self._frame if everywhere else box + np.array([-REACH, -REACH, REACH, REACH])
        self._covered = [box.tolist(), *self._covered[:7]]
        chosen = self._near(self._waiting, box)
        if len(chosen):
            self._waiting[chosen] = False
            points, sizes = pixel_outlines(self._projected, self._triangles.take(chosen, axis=1))
            self._layers.add(Outlines.from_rings(points, offsets(sizes), offsets(sizes)))
            self._triangle_of_id = np.concatenate([self._triangle_of_id, chosen])

    def cells(self, pixel: Floats, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) cells of the grids that a pixel was looked up in, and how many triangles each lists."""
        return self._layers.cells(pixel, smallest)

    def trace(self, pixel: Floats) -> tuple[Trace, Floats] | None:
        """The stages of the query for a pixel that was looked up, and the (4, N) boxes of the triangles in its cell."""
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
        x = x[triangles]
        y = y[triangles]
        corners_seen = seen[triangles].sum(axis=0)
        boxes = np.array([x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)])
        if len(cut := np.flatnonzero(corners_seen % 3)):
            points, sizes = pixel_outlines(projected, triangles[:, cut])
            boxes[:, cut] = np.hstack(extremes(owners(sizes), points, len(cut))).T

        mirrored = np.linalg.det(np.array([part.matrix for part in parts]) @ self.view.view) < 0
        self._slot = np.concatenate([self._slot, len(self._mirrored) + owners(counts)])
        self._first = np.concatenate([self._first, self._first[-1] + np.cumsum(counts)])
        self._mirrored = np.concatenate([self._mirrored, mirrored])
        self._triangles = np.hstack([self._triangles, triangles + self._world.shape[1]])
        self._world = np.hstack([self._world, world.T])
        self._projected = np.hstack([self._projected, projected])
        self._boxes = np.hstack([self._boxes, boxes.clip(-1e30, 1e30).astype(np.float32)])
        self._shown, self._waiting = (np.append(mask, corners_seen > 0) for mask in (self._shown, self._waiting))
        self._covered = []
