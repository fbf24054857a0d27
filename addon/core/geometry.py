"""Vectors, transforms and the mesh value that the tools share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from .arrays import Complexes, Floats, Ints, batches, following, gather, items, offsets, owners

# A divisor is at least this, so that 0 over 0 is 0 and not NaN. No real length or area is as small.
TINY = 1e-300
# Corners, or pairs of boxes, in one pass: few enough for the processor's cache.
BATCH = 1 << 15


@dataclass(frozen=True, eq=False)
class Polygons:
    """A mesh as Blender stores it: face f has the corners starts[f] to starts[f + 1], each naming a vertex."""

    vertices: Floats  # (V, 3)
    corners: Ints  # (C,)
    starts: Ints  # (F + 1,)

    @property
    def face_count(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def face(self) -> Ints:
        """Each corner's face."""
        return owners(self.sizes)

    @cached_property
    def next(self) -> Ints:
        """Each corner's successor in its face."""
        return following(self.starts)

    @cached_property
    def ends(self) -> Ints:
        """The vertex at which each corner's edge ends."""
        result = np.empty_like(self.corners)
        result[:-1] = self.corners[1:]
        result[self.starts[1:] - 1] = gather(self.corners, self.starts[:-1])
        return result

    @cached_property
    def areas(self) -> Floats:
        """(F, 3): each face's normal times its area."""
        result = np.empty((self.face_count, 3))
        axes = np.ascontiguousarray(self.vertices.T)
        for part in batches(self.sizes, BATCH):
            own = slice(self.starts[part.start], self.starts[part.stop])
            starts = self.starts[part]
            first = gather(axes, self.corners[starts]).repeat(self.sizes[part], axis=1)
            here, ahead = (gather(axes, vertex[own]) - first for vertex in (self.corners, self.ends))
            face = self.face[own] - part.start
            for axis, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
                result[part, axis] = np.bincount(face, here[j] * ahead[k] - here[k] * ahead[j]) / 2
        return result

    def reversed_corners(self) -> Ints:
        """The order of corners that turns every face over."""
        return (self.starts[:-1] + self.starts[1:] - 1)[self.face] - np.arange(len(self.corners))


class Grouped:
    """(N, 3) points in groups that each move as one. A matrix product a group is far quicker than one a point."""

    def __init__(self, points: Floats, group: Ints) -> None:
        order = group.argsort(kind="stable")
        self._starts: list[int] = offsets(np.bincount(group)).tolist()
        self._points = np.ones((len(order), 4))
        self._place = np.empty_like(order)
        self._points[:, :3] = points.take(order, axis=0)
        self._place[order] = np.arange(len(order))

    def transformed(self, matrices: Floats, out: Floats | None = None) -> Floats:
        """The points, each through its group's 4 x 4 matrix."""
        result = np.empty((len(self._points), 3))
        for matrix, (start, stop) in zip(matrices[:, :3].swapaxes(1, 2).copy(), pairwise(self._starts)):
            np.matmul(self._points[start:stop], matrix, out=result[start:stop])
        return result.take(self._place, axis=0, out=out, mode="wrap")


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    """As `np.cross` for 3D vectors, whose set-up costs more than the sums on small arrays."""
    return np.stack([a[..., j] * b[..., k] - a[..., k] * b[..., j] for j, k in ((1, 2), (2, 0), (0, 1))], axis=-1)


def cross2(a: Floats, b: Floats) -> Floats:
    """Cross products of 2D vectors: positive where b points to the left of a."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """The vectors at length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), TINY)[..., None]


def extent(points: Floats) -> Floats:
    """The size of the box around (N, K) points. NumPy is slow to reduce along the long axis of such an array."""
    return np.ptp(np.ascontiguousarray(points.T), axis=1)


def lerp(a: Floats, b: Floats, share: Floats) -> Floats:
    """Rows `share` of the way from (N, K) a to b."""
    return a + (b - a) * share[..., None]


def transform(matrix: Floats, points: Floats) -> Floats:
    """Apply one 4 x 4 matrix to (..., 3) points, or (N, 4, 4) matrices to (N, 3) points."""
    return transform_vectors(matrix, points) + matrix[..., :3, 3]


def transform_vectors(matrix: Floats, vectors: Floats) -> Floats:
    """As `transform`, without the translation."""
    if matrix.ndim == 2:
        return vectors @ matrix[:3, :3].T
    return np.einsum("...ij,...j->...i", matrix[..., :3, :3], vectors)


def rotation(axis: Floats, angle: float) -> Floats:
    """The 3 x 3 right-handed rotation about a unit axis."""
    skew = np.cross(np.eye(3), axis)
    return np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew


def basis(normal: Floats) -> Floats:
    """Rows x, y, normal of a right-handed frame. Where it can, x follows the X axis."""
    x = np.eye(3)[0 if abs(normal[0]) < 0.9 else 1]
    x = unit(x - normal * (x @ normal))
    return np.array([x, np.cross(normal, x), normal])


def nearest_on_segments(points: Floats, a: Floats, b: Floats) -> Floats:
    """For each point, the nearest point of its segment a-b."""
    along = b - a
    return lerp(a, b, np.clip(dot(points - a, along) / np.maximum(dot(along, along), TINY), 0, 1))


def touching_boxes(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> tuple[Ints, Ints]:
    """Pairs (i, j) where box i of the first set meets box j of the second, by a sweep along the widest axis."""
    found: list[Ints] = [np.empty((2, 0), np.int64)]
    if len(low) and len(other_low):
        axis = int(np.ptp(low, axis=0).argmax())
        # Of two boxes that meet, one starts within the other. Those that start level are found by the first pass.
        found += _starting_within((low, high), (other_low, other_high), axis, "left")
        found += (pairs[::-1] for pairs in _starting_within((other_low, other_high), (low, high), axis, "right"))
    pairs = np.concatenate(found, axis=1)
    return pairs[0], pairs[1]


def _starting_within(
    boxes: tuple[Floats, Floats], others: tuple[Floats, Floats], axis: int, side: Literal["left", "right"]
) -> Iterator[Ints]:
    """In batches of (2, N): each box with the others that meet it, and start within it along an axis."""
    low, high = boxes
    other_low, other_high = others
    order = np.argsort(other_low[:, axis])
    starts = other_low[order, axis]
    first = starts.searchsorted(low[:, axis], side)
    counts = np.maximum(starts.searchsorted(high[:, axis], "right") - first, 0)
    # Most of these pairs lie apart across the sweep, and one more axis tells that in a fraction of the time.
    across = (axis + 1) % low.shape[1]
    remaining_axes = [own for own in range(low.shape[1]) if own not in (axis, across)]
    sorted_low, sorted_high = other_low[order, across], other_high[order, across]
    for part in batches(counts, BATCH):
        place = items(first[part], counts[part])
        near = low[part, across].repeat(counts[part]) <= gather(sorted_high, place)
        near &= gather(sorted_low, place) <= high[part, across].repeat(counts[part])
        kept = np.flatnonzero(near)
        # Back from places in the list of pairs to the two boxes of each.
        i = part.start + counts[part].cumsum().searchsorted(kept, "right")
        j = order[place[kept]]
        for other_axis in remaining_axes:
            meet = (low[i, other_axis] <= other_high[j, other_axis]) & (other_low[j, other_axis] <= high[i, other_axis])
            i, j = i[meet], j[meet]
        yield np.array([i, j])


def as_complex(points: Floats) -> Complexes:
    """The x and y of (..., 2) or (..., 3) points."""
    return np.ascontiguousarray(points[..., :2], np.float64).view(np.complex128)[..., 0]
