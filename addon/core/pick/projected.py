"""Triangles as one view shows them, projected once and kept with their boxes on screen."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, extremes, owners
from ..geometry import cross2
from .projection import NEAR, View, W, pixel_outlines

# Boxes are kept in 32 bits, to be quick to search. Their sides stop this many pixels out, so that they fit.
FURTHEST_PIXEL = 1e30


@dataclass(frozen=True, eq=False)
class ProjectedMesh:
    # Per vertex.
    world: Floats  # (3, V)
    projected: Floats  # (6, V), by `View.project`
    # Per triangle.
    triangles: Ints  # (3, T)
    boxes: Floats  # (4, T): least x and y, greatest x and y, of what lies beyond the near plane
    beyond_near: Bools  # whether anything does. If not, the box means nothing

    @staticmethod
    def empty() -> "ProjectedMesh":
        return ProjectedMesh(
            world=np.empty((3, 0)),
            projected=np.empty((6, 0)),
            triangles=np.empty((3, 0), np.int64),
            boxes=np.empty((4, 0), np.float32),
            beyond_near=np.empty(0, bool),
        )

    @staticmethod
    def of(view: View, vertices: Floats, triangles: Ints) -> "ProjectedMesh":
        """From (V, 3) vertices in the world and (T, 3) triangles."""
        triangles = np.ascontiguousarray(triangles.T, np.int64)
        projected = view.project(vertices)
        beyond = projected[NEAR] >= 0
        x, y = projected[:W] / np.where(beyond, projected[W], 1)
        x = x[triangles]
        y = y[triangles]
        boxes = np.array([x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0)])

        corners_beyond = beyond[triangles].sum(axis=0)
        cut = np.flatnonzero((corners_beyond > 0) & (corners_beyond < 3))
        if len(cut):
            points, sizes = pixel_outlines(projected, triangles[:, cut])
            boxes[:, cut] = np.hstack(extremes(owners(sizes), points, len(cut))).T
        boxes = boxes.clip(-FURTHEST_PIXEL, FURTHEST_PIXEL).astype(np.float32)
        return ProjectedMesh(vertices.T, projected, triangles, boxes, corners_beyond > 0)

    @property
    def triangle_count(self) -> int:
        return self.triangles.shape[1]

    def extended(self, other: "ProjectedMesh") -> "ProjectedMesh":
        """These triangles, which keep their numbers, and then the other's."""
        return ProjectedMesh(
            world=np.hstack([self.world, other.world]),
            projected=np.hstack([self.projected, other.projected]),
            triangles=np.hstack([self.triangles, other.triangles + self.world.shape[1]]),
            boxes=np.hstack([self.boxes, other.boxes]),
            beyond_near=np.hstack([self.beyond_near, other.beyond_near]),
        )

    def corners(self, triangles: Ints) -> Floats:
        """(N, 3, 2) pixels. They mean nothing for a triangle that reaches behind the eye."""
        xw, yw, w = self.projected[: W + 1].take(self.triangles.take(triangles, axis=1).T, axis=1)
        return (
            np.stack([xw, yw], axis=-1).clip(-FURTHEST_PIXEL, FURTHEST_PIXEL)
            / np.maximum(w, 1 / FURTHEST_PIXEL)[..., None]
        )

    def box_shares(self, triangles: Ints) -> Floats:
        """About how much of its box each triangle covers."""
        first, second, third = self.corners(triangles).swapaxes(0, 1)
        left, bottom, right, top = self.boxes.take(triangles, axis=1).astype(np.float64)
        box_area = np.maximum((right - left) * (top - bottom), 1 / FURTHEST_PIXEL)
        return np.minimum(np.abs(cross2(second - first, third - first)) / 2 / box_area, 1)

    def touching(self, box: Floats, among: Bools) -> Ints:
        """Those `among` the triangles whose own box meets a box of pixels."""
        left, bottom, right, top = self.boxes
        box_left, box_bottom, box_right, box_top = box.astype(np.float32)  # rounding both sides alike keeps their order
        level = np.flatnonzero(among & (bottom <= box_top) & (top >= box_bottom))
        return level[(left[level] <= box_right) & (right[level] >= box_left)]
