"""The triangles of a scene as one view shows them, and what lies under a pixel.

A scene is a set of parts, of which few change between two queries. So the screen only ever appends: a part that is new
or has changed is projected as a new *version*, and the triangles of the version before it are merely hidden. When
most triangles are hidden, it starts afresh.

A query has two steps. `patches` or `bins` finds the triangles whose outlines hold each pixel. Barycentric coordinates
then give the place in the world and the depth of each such crossing.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, offsets, owners
from ..geometry import transform
from ..grid import Trace
from . import bins
from .crossings import Crossings
from .patches import PatchIndex
from .projected import ProjectedMesh
from .projection import View, barycentric, pixel_triangles

# From this many pixels on, they are sorted into bins and the index is not asked,
MANY_PIXELS = 2048
# unless that takes more than this many tests for each pixel and triangle.
TESTS = 24
# The screen starts afresh once it holds this many more triangles than twice the scene's.
SPARE_TRIANGLES = 4096
# Pixels are put in strips by their height, rounded to this many steps. NumPy sorts 16-bit keys in linear time.
HEIGHT_STEPS = 4095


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
class _Versions:
    """All parts as they were once shown, in the order in which their triangles lie in the projected mesh."""

    first_triangle: Ints  # and one more for the end
    mirrored: Bools  # whether its front faces wind clockwise on screen
    of_triangle: Ints

    @staticmethod
    def empty() -> "_Versions":
        return _Versions(np.zeros(1, np.int64), np.empty(0, bool), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.mirrored)

    def extended(self, parts: list[Part], view: View) -> "_Versions":
        counts = np.array([len(part.triangles) for part in parts])
        mirrored = np.linalg.det(np.array([part.matrix for part in parts]) @ view.view) < 0
        return _Versions(
            first_triangle=np.concatenate([self.first_triangle, self.first_triangle[-1] + np.cumsum(counts)]),
            mirrored=np.concatenate([self.mirrored, mirrored]),
            of_triangle=np.concatenate([self.of_triangle, len(self) + owners(counts)]),
        )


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
        self._mesh = ProjectedMesh.empty()
        self._versions = _Versions.empty()
        self._index = PatchIndex(self._frame, self.shape)
        self._current: dict[Hashable, tuple[int, Part]] = {}  # by key: the version that is shown, and its part
        self._place = np.empty(0, np.int64)  # per version: its place among the parts shown, or -1
        self._shown = np.empty(0, bool)  # per triangle

    def show(self, parts: Mapping[Hashable, Part]) -> int:
        """Make these the scene, and count the triangles that had to be projected anew."""
        needed = sum(len(part.triangles) for part in parts.values())
        if self._mesh.triangle_count > 2 * needed + SPARE_TRIANGLES:
            self._clear()
        before = self._mesh.triangle_count
        self._current = {
            key: (version, part)
            for key, (version, part) in self._current.items()
            if key in parts and part.same_as(parts[key])
        }
        new = {key: part for key, part in parts.items() if key not in self._current}
        was_shown = np.append(self._place >= 0, np.ones(len(new), bool))
        if new:
            self._append(new)

        self._place = np.full(len(self._versions), -1)
        self._place[[self._current[key][0] for key in parts]] = np.arange(len(parts))
        outdated = was_shown & (self._place < 0)
        if outdated.any():
            gone = outdated[self._versions.of_triangle]
            self._shown &= ~gone
            self._index.remove(gone)
        return self._mesh.triangle_count - before

    def strips(self, pixels: Floats) -> list[Ints]:
        """The numbers of (N, 2) pixels, in batches for `crossings` that each lie in a strip of the frame."""
        height = self._frame[3]
        y = np.fmin(np.fmax(pixels[:, 1], 0), height)  # unlike `clip`, these make a number of NaN
        step = (y * (HEIGHT_STEPS / height)).astype(np.uint16)
        return np.array_split(step.argsort(kind="stable"), len(pixels) // bins.BATCH + 1)

    def crossings(self, pixels: Floats) -> Crossings:
        """All that lies under (N, 2) pixels, between the near and far planes. Outside the frame there is nothing."""
        x, y = pixels.T.copy()
        width, height = self._frame[2:]
        framed = np.flatnonzero((x >= 0) & (x <= width) & (y >= 0) & (y <= height))
        x = gather(x, framed)
        y = gather(y, framed)
        pixel, triangle = self._under(x, y) if len(framed) else (framed, framed)
        return self._measured(gather(framed, pixel), triangle, gather(x, pixel), gather(y, pixel))

    def cells(self, pixel: Floats, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) cells of the grids that a pixel was looked up in, and how many triangles each lists."""
        return self._index.grid.cells(pixel, smallest)

    def trace(self, pixel: Floats) -> tuple[Trace, Floats] | None:
        """The stages of the query for a pixel that was looked up, and the (4, N) boxes of the triangles in its cell."""
        return self._index.trace(self._mesh, pixel)

    def _append(self, new: dict[Hashable, Part]) -> None:
        """Project these parts, each as a new version."""
        for version, (key, part) in enumerate(new.items(), len(self._versions)):
            self._current[key] = (version, part)
        parts = list(new.values())
        added = ProjectedMesh.of(self.view, *_in_world(parts))
        self._versions = self._versions.extended(parts, self.view)
        self._mesh = self._mesh.extended(added)
        self._shown = np.append(self._shown, added.beyond_near)
        self._index.extend(added.beyond_near)

    def _under(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """Every (pixel, triangle) where the triangle's outline holds the pixel."""
        pixels = np.array([x, y])
        box = np.concatenate([pixels.min(axis=1), pixels.max(axis=1)])
        suits_bins = MANY_PIXELS <= len(x) <= bins.BATCH and not self.shape
        if suits_bins and (found := self._under_by_bins(x, y, box)):
            return found
        return self._index.pairs(self._mesh, pixels.T, box)

    def _under_by_bins(self, x: Floats, y: Floats, box: Floats) -> tuple[Ints, Ints] | None:
        """As `_under`, or None where the triangles' boxes hold too many pixels."""
        nearby = self._mesh.touching(box, among=self._shown)
        corners, owner = pixel_triangles(self._mesh.projected, gather(self._mesh.triangles, nearby))
        found = bins.pairs(x, y, box, corners, most=TESTS * (len(x) + len(nearby)))
        if found is None:
            return None
        pixel, piece = found
        return pixel, gather(nearby[owner], piece)

    def _measured(self, pixel: Ints, triangle: Ints, x: Floats, y: Floats) -> Crossings:
        """Where the ray of each pixel, at x and y, meets its triangle; unless that is edge-on or past the far plane."""
        corners = gather(self._mesh.triangles, triangle)
        version = gather(self._versions.of_triangle, triangle)
        weights, winding = barycentric(self._mesh.projected, corners, x, y)
        location = np.einsum("ikn,kn->in", gather(self._mesh.world, corners), weights)
        far_clearance, depth = self.view.far_and_depth(location)
        result = Crossings(
            pixel=pixel,
            part=gather(self._place, version),
            triangle=triangle - gather(self._versions.first_triangle, version),
            weights=weights,
            depth=depth,
            location=location,
            front=(winding > 0) != gather(self._versions.mirrored, version),
        )
        seen = (far_clearance >= 0) & (winding != 0)
        return result if seen.all() else result.take(np.flatnonzero(seen))


def _in_world(parts: list[Part]) -> tuple[Floats, Ints]:
    """The parts as one mesh: (V, 3) vertices in the world, and (T, 3) triangles."""
    vertices = np.concatenate([transform(part.matrix, part.vertices) for part in parts])
    first_vertex = offsets(np.array([len(part.vertices) for part in parts]))
    return vertices, np.concatenate([part.triangles + first for part, first in zip(parts, first_vertex)])
