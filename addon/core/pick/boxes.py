"""Boxes in the world, which tell what need not be projected: those of objects, and of clusters within a large mesh."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, items
from ..geometry import TINY
from .projection import DEPTH, NEAR, View, W

# Boxes grow by this share of their size and of their distance from the origin, as they are given in 32 bits.
SLACK = 1e-6
# Triangles in a cluster.
CLUSTER = 256
# A mesh is cut into this many bits' worth of cells, to order its triangles. NumPy sorts 16-bit keys in linear time.
CELL_BITS = 16


@dataclass(frozen=True, eq=False)
class Boxes:
    """(N, 4, 4): the rows are each box's three half sides and its centre, as homogeneous vectors of the world."""

    frames: Floats

    @staticmethod
    def of(low: Floats, high: Floats, matrices: Floats) -> "Boxes":
        """From (N, 3) corners, and one matrix or N."""
        columns = np.broadcast_to(matrices, (len(low), 4, 4)).swapaxes(1, 2)
        half = (high - low) / 2 + SLACK * (np.abs(low) + np.abs(high))
        frames = columns * np.column_stack([half, np.ones(len(low))])[..., None]
        frames[:, 3] += np.einsum("nk,nkj->nj", (low + high) / 2, columns[:, :3])
        return Boxes(frames)

    def seen(self, view: View) -> "ScreenBoxes":
        """A box's x, y and w each lie in an interval, and its pixels between the quotients of their ends."""
        projected = (view.matrix @ self.frames.reshape(-1, 4).T).reshape(len(view.matrix), -1, 4)
        sides = np.abs(projected[..., :3])
        reach = sides[..., 0] + sides[..., 1] + sides[..., 2]
        low, high = projected[..., 3] - reach, projected[..., 3] + reach
        nearest, furthest = np.maximum(low[W], TINY**0.5), np.maximum(high[W], TINY**0.5)
        is_bounded = low[W] > 0  # else it reaches behind the eye, or is not a number
        least = np.where(is_bounded, np.minimum(low[:W] / nearest, low[:W] / furthest), -np.inf)
        most = np.where(is_bounded, np.maximum(high[:W] / nearest, high[:W] / furthest), np.inf)
        least[:, high[NEAR] < 0] = np.inf
        return ScreenBoxes(np.concatenate([least, most]), np.array([low[DEPTH], high[DEPTH]]))


@dataclass(frozen=True, eq=False)
class ScreenBoxes:
    pixels: Floats  # (4, N): least x and y, greatest x and y
    depths: Floats  # (2, N): least and greatest

    def touching(self, box: Floats) -> Bools:
        left, bottom, right, top = self.pixels
        return (left <= box[2]) & (bottom <= box[3]) & (right >= box[0]) & (top >= box[1])


@dataclass(frozen=True, eq=False)
class Clusters:
    """A mesh's triangles in groups that lie close together: runs along a Z-order curve through its box."""

    order: Ints
    low: Floats  # (K, 3)
    high: Floats

    @staticmethod
    def of(vertices: Floats, triangles: Ints) -> "Clusters":
        axes = np.ascontiguousarray(vertices.T, np.float32)
        corners = np.ascontiguousarray(triangles.T)
        order = gather(_cells(axes), corners[0]).argsort(kind="stable")
        corners = gather(corners, order)
        starts = np.arange(0, len(order), CLUSTER)
        low, high = np.empty((2, len(starts), 3))
        for axis, values in enumerate(axes):
            at_corners = gather(values, corners)
            low[:, axis] = np.minimum.reduceat(at_corners, starts, axis=1).min(axis=0)
            high[:, axis] = np.maximum.reduceat(at_corners, starts, axis=1).max(axis=0)
        return Clusters(order, low, high)

    def triangles(self, clusters: Ints) -> Ints:
        starts = clusters * CLUSTER
        return self.order[items(starts, np.minimum(CLUSTER, len(self.order) - starts))]


def _cells(axes: Floats) -> Ints:
    """Each of (3, V) points' place along the curve. Each bit halves whichever side of the cells is the longest."""
    low = axes.min(axis=1)
    size = (axes.max(axis=1) - low).astype(np.float64) + TINY**0.1
    halved: list[int] = []
    for _ in range(CELL_BITS):
        halved.append(int(np.argmax(size / 2.0 ** np.bincount(np.array(halved, np.int64), minlength=3))))
    result = np.zeros(axes.shape[1], np.uint16)
    for axis in set(halved):
        bits = [CELL_BITS - 1 - place for place, own in enumerate(halved) if own == axis][::-1]
        steps = np.arange(1 << len(bits))
        spread = (((steps[:, None] >> np.arange(len(bits))) & 1) << np.array(bits)).sum(axis=1).astype(np.uint16)
        step: Ints = ((axes[axis] - low[axis]) * (len(steps) / size[axis])).astype(np.int32)
        np.bitwise_or(result, spread.take(step, mode="clip"), out=result)
    return result
