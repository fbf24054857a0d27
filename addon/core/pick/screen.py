"""The triangles of a scene as one view shows them, and what lies under a pixel.

A scene is a set of parts, of which few change between two queries. So the screen only ever appends: a part that is new
or has changed is projected as a new *version*, and the triangles of the version before it are merely hidden. When
most triangles are hidden, it starts afresh.

A query has two steps. `patches` or `bins` finds the triangles whose outlines hold each pixel. Barycentric coordinates
then give the place in the world and the depth of each such crossing.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, offsets, owners
from ..geometry import transform
from ..grid import Trace
from . import bins, piles
from .crossings import Crossings, rank
from .patches import PatchIndex
from .projected import ProjectedMesh
from .projection import DEPTH, View, barycentric, pixel_triangles

# From this many pixels on, they are sorted into bins and the index is not asked,
MANY_PIXELS = 2048
# unless that takes more than this many tests for each pixel and triangle.
TESTS = 24
# Up to this many crossings are found at once. A deeper pile is taken from the front, a little at a time.
MOST_CROSSINGS = 1 << 18
# This many tests for each triangle take no more memory than the triangle itself, and so make no pile.
FREE_TESTS = 4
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
    # For some triangles of a larger mesh, which several parts may share: their numbers there, and what stands for it.
    numbers: Ints | None = None
    place: int | None = None  # by default the part's, among those shown
    nearer: float = 0  # by how much it counts as nearer than it is

    def same_as(self, other: "Part") -> bool:
        same_mesh = self.vertices is other.vertices and self.triangles is other.triangles
        return same_mesh and self.nearer == other.nearer and np.array_equal(self.matrix, other.matrix)


@dataclass(frozen=True, eq=False)
class _Versions:
    """All parts as they were once shown, in the order in which their triangles lie in the projected mesh."""

    mirrored: Bools  # whether its front faces wind clockwise on screen
    nearer: Floats
    # Per triangle.
    of_triangle: Ints
    number: Ints

    @staticmethod
    def empty() -> "_Versions":
        return _Versions(np.empty(0, bool), np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.mirrored)

    def extended(self, parts: list[Part], view: View) -> "_Versions":
        counts = np.array([len(part.triangles) for part in parts])
        mirrored = np.linalg.det(np.array([part.matrix for part in parts]) @ view.view) < 0
        numbers = [np.arange(len(part.triangles)) if part.numbers is None else part.numbers for part in parts]
        return _Versions(
            number=np.concatenate([self.number, *numbers]),
            nearer=np.concatenate([self.nearer, [part.nearer for part in parts]]),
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
        self._place = np.empty(0, np.int64)  # per version: its `place`, or -1 if it is not shown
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
        places = [order if part.place is None else part.place for order, part in enumerate(parts.values())]
        self._place[[self._current[key][0] for key in parts]] = places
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
        framed, x, y = self._framed(pixels)
        pixel, triangle = self._under(x, y)
        return self._measured(gather(framed, pixel), triangle, gather(x, pixel), gather(y, pixel))

    def nearest(self, pixels: Floats, counting: Callable[[Crossings], Crossings]) -> Crossings:
        """For a strip of pixels, the first of each one's crossings that `counting` lets through."""
        framed, x, y = self._framed(pixels)
        pairs = None
        if len(framed) > 1 and len(framed) * self._mesh.triangle_count > MOST_CROSSINGS:
            box = _box_of(x, y)
            nearby = self._mesh.touching(box, among=self._shown)
            if self._suit_bins(len(x)):
                most = min(TESTS * (len(x) + len(nearby)), MOST_CROSSINGS + FREE_TESTS * len(nearby))
                pairs = self._under_by_bins(x, y, nearby, most)
            if not pairs:
                tests = piles.pixels_within(x, y, box, gather(self._mesh.boxes, nearby))
                if tests @ self._mesh.box_shares(nearby) > MOST_CROSSINGS:
                    found = self._through_pile(x, y, nearby, tests, counting)
                    return replace(found, pixel=framed[found.pixel])
        pixel, triangle = pairs or self._under(x, y)
        found = counting(self._measured(gather(framed, pixel), triangle, gather(x, pixel), gather(y, pixel)))
        first = found.nearest()
        return found if len(first) == len(found.pixel) else found.take(first)

    def _suit_bins(self, pixel_count: int) -> bool:
        return MANY_PIXELS <= pixel_count <= bins.BATCH and not self.shape

    def _through_pile(
        self, x: Floats, y: Floats, nearby: Ints, tests: Ints, counting: Callable[[Crossings], Crossings]
    ) -> Crossings:
        if not self._suit_bins(len(x)):  # these ask the index, half of them at a time
            halves = np.array_split(np.arange(len(x)), 2)
            found = [self.nearest(np.column_stack([x[half], y[half]]), counting) for half in halves]
            return Crossings.joined([replace(own, pixel=half[own.pixel]) for own, half in zip(found, halves)])

        def cross(asked: Ints, slab: Ints) -> Crossings:
            pixel, triangle = (self._under_by_bins(x[asked], y[asked], nearby[slab]) if len(asked) else None) or (
                slab[:0],
            ) * 2
            return counting(self._measured(asked[pixel], triangle, x[asked[pixel]], y[asked[pixel]]))

        version = self._versions.of_triangle[nearby]
        depths = (
            self._mesh.projected[DEPTH][self._mesh.triangles[:, nearby]].min(axis=0) - self._versions.nearer[version]
        )
        return piles.nearest(len(x), tests, depths, rank(self._place[version], self._versions.number[nearby]), cross)

    def _framed(self, pixels: Floats) -> tuple[Ints, Floats, Floats]:
        """Those of the pixels that lie in the frame: their numbers, x and y."""
        x, y = pixels.T.copy()
        width, height = self._frame[2:]
        framed = np.flatnonzero((x >= 0) & (x <= width) & (y >= 0) & (y <= height))
        return framed, gather(x, framed), gather(y, framed)

    def cells(self, pixel: Floats, smallest: float) -> tuple[Floats, Ints]:
        """The (N, 4) cells of the grids that a pixel was looked up in, and how many triangles each lists."""
        return self._index.grid.cells(pixel, smallest)

    def trace(self, pixel: Floats) -> tuple[Trace, Floats] | None:
        """The stages of the query for a pixel that was looked up, and the (N, 3, 2) triangles in its cell."""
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
        if not len(x):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        box = _box_of(x, y)
        if self._suit_bins(len(x)):
            nearby = self._mesh.touching(box, among=self._shown)
            if found := self._under_by_bins(x, y, nearby, most=TESTS * (len(x) + len(nearby))):
                return found
        return self._index.pairs(self._mesh, np.array([x, y]).T, box)

    def _under_by_bins(self, x: Floats, y: Floats, nearby: Ints, most: float = np.inf) -> tuple[Ints, Ints] | None:
        """As `_under` for some triangles, or None where their boxes hold over `most` pixels."""
        corners, owner = pixel_triangles(self._mesh.projected, gather(self._mesh.triangles, nearby))
        found = bins.pairs(x, y, _box_of(x, y), corners, most)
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
            triangle=gather(self._versions.number, triangle),
            weights=weights,
            depth=depth - gather(self._versions.nearer, version),
            location=location,
            front=(winding > 0) != gather(self._versions.mirrored, version),
        )
        seen = (far_clearance >= 0) & (winding != 0)
        return result if seen.all() else result.take(np.flatnonzero(seen))


def _box_of(x: Floats, y: Floats) -> Floats:
    return np.array([x.min(), y.min(), x.max(), y.max()])


def _in_world(parts: list[Part]) -> tuple[Floats, Ints]:
    """The parts as one mesh: (V, 3) vertices in the world, and (T, 3) triangles."""
    vertices = np.concatenate([transform(part.matrix, part.vertices) for part in parts])
    first_vertex = offsets(np.array([len(part.vertices) for part in parts]))
    return vertices, np.concatenate([part.triangles + first for part, first in zip(parts, first_vertex)])
