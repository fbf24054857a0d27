"""The grid index of a screen's triangles, built lazily.

Indexing a large scene takes far longer than a redraw, and a pointer visits little of it. So triangles wait until a
query comes near them, and are then indexed a *patch* at a time: all that reach into a box around the query.
"""

import numpy as np

from ..arrays import Bools, Floats, Ints, offsets
from ..grid import Outlines, Trace
from .dynamic import DynamicGrid, Layout
from .projected import ProjectedMesh
from .projection import pixel_outlines

# Triangles are indexed this many pixels around a query, so that a moving pointer seldom waits for more.
REACH = 48
# This many triangles are indexed within a redraw. A scene with no more has one grid, and a larger one has patches.
FEW_TRIANGLES = 4096
# Cells for each edge. These grids last only as long as the view, so they are coarse and quick to build.
DENSITY = 0.4
# The boxes of this many recent patches are kept. A query within one need not search for waiting triangles.
REMEMBERED = 8


class PatchIndex:
    """Which triangles of a `ProjectedMesh` hold pixels. The mesh may grow, and its triangles may be removed."""

    def __init__(self, frame: Floats, shape: tuple[int, int] | None) -> None:
        """With a `shape`, the whole `frame` is indexed at once, in that many columns and rows."""
        self._frame = frame
        self._shape = shape
        self.grid = DynamicGrid(Layout(frame, shape, density=DENSITY, most_edges=3 * FEW_TRIANGLES))
        self._triangle_of_id = np.empty(0, np.int64)
        self._waiting = np.empty(0, bool)  # per triangle: whether it is yet to be indexed
        self._patches: list[list[float]] = []  # boxes that no waiting triangle reaches into, from the newest

    def extend(self, wanted: Bools) -> None:
        """Take note of more triangles, and of which of them are to be found."""
        self._waiting = np.append(self._waiting, wanted)
        self._patches = []

    def remove(self, gone: Bools) -> None:
        """Never find these triangles again."""
        self._waiting &= ~gone
        self.grid.remove(np.flatnonzero(gone[self._triangle_of_id]))

    def pairs(self, mesh: ProjectedMesh, pixels: Floats, box: Floats) -> tuple[Ints, Ints]:
        """Every (pixel, triangle) where the triangle holds one of (N, 2) pixels, which lie in the `box`."""
        if not self._is_covered(box):
            self._cover(mesh, box)
        pixel, ids = self.grid.pairs(pixels)
        return pixel, self._triangle_of_id[ids]

    def trace(self, mesh: ProjectedMesh, pixel: Floats) -> tuple[Trace, Floats] | None:
        """The stages of the query for a pixel that was looked up, and the (N, 3, 2) triangles in its cell."""
        trace = self.grid.trace(pixel)
        if trace is None:
            return None
        return trace, mesh.corners(self._triangle_of_id[trace.in_cell])

    def _is_covered(self, box: Floats) -> bool:
        low_x, low_y, high_x, high_y = box.tolist()
        return any(
            left <= low_x and bottom <= low_y and right >= high_x and top >= high_y
            for left, bottom, right, top in self._patches
        )

    def _cover(self, mesh: ProjectedMesh, box: Floats) -> None:
        """Index the triangles that reach into a box of pixels, and some around it."""
        all_at_once = self._shape or (not self._patches and np.count_nonzero(self._waiting) <= FEW_TRIANGLES)
        patch = self._frame if all_at_once else box + np.array([-REACH, -REACH, REACH, REACH])
        self._patches = [patch.tolist(), *self._patches][:REMEMBERED]
        chosen = mesh.touching(patch, among=self._waiting)
        if len(chosen):
            self._waiting[chosen] = False
            points, sizes = pixel_outlines(mesh.projected, mesh.triangles.take(chosen, axis=1))
            starts = offsets(sizes)
            self.grid.add(Outlines.from_rings(points, starts, starts))
            self._triangle_of_id = np.concatenate([self._triangle_of_id, chosen])
