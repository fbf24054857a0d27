"""A sheet after some steps: its pattern, its panels, and where each panel lies.

A panel is a region between creases, with one rigid transform. That transform is for ideal paper, in which the layers of
a stack coincide. Beside it each panel has an offset, counted in thicknesses. The offsets are the layer order, and they
keep it at a thickness of 0.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import FlatworkError
from ..geometry import Grouped, Polygons, basis, cross, dot, extent, length, transform, transform_vectors, unit
from ..grid import Grid, Outlines
from . import outline
from .pattern import Pattern

# Points closer than this share of the sheet's size are the same. It covers 32-bit coordinates through several folds.
TOLERANCE = 1e-5
# Directions whose cosine is within this of 1 are parallel.
PARALLEL = 1e-8
# A mesh with more flat regions than this is a curved surface.
MAX_FACETS = 256


@dataclass(frozen=True, eq=False)
class Turn:
    """How one step moved the panels, which are numbered as they are after it."""

    parent: Ints  # the panel that each was part of
    moves: Bools
    origin: Floats  # a point of the crease
    axis: Floats
    angle: float
    pivot: Floats  # (P, 3), in thicknesses: from the crease to the axis that the panel turns about
    lift: Floats  # (P, 3), in thicknesses: what it is shifted by on the way, to land beside another panel
    base: int  # a panel that stays, at the hinge
    spans: Floats  # the hinge, as in `Step.spans`
    warning: str = ""


@dataclass(frozen=True, eq=False)
class Sheet:
    pattern: Pattern
    panel: Ints  # per face
    rest_normal: Floats  # (P, 3), when unfolded
    rest_offset: Floats  # (P, 3); zero unless the source mesh has layers already
    ideal: Floats  # (P, 4, 4)
    offset: Floats  # (P, 3)
    tolerance: float
    turns: tuple[Turn | None, ...] = ()  # None for a step that was passed over
    cut_edges: int = 0  # by the last step

    @property
    def count(self) -> int:
        return len(self.ideal)

    @cached_property
    def normal(self) -> Floats:
        return transform_vectors(self.ideal, self.rest_normal)

    @cached_property
    def creases(self) -> tuple[Ints, Ints, Ints]:
        """The joints between two panels, and those panels."""
        a, b = (self.panel[side] for side in self.pattern.neighbours)
        joints = np.flatnonzero(a != b)
        return joints, a[joints], b[joints]

    @cached_property
    def rest_quads(self) -> tuple[Floats, Ints]:
        """Convex quads that tile the unfolded panels, and the panel of each."""
        return outline.quads_of(self.pattern, self.panel, self.rest_normal, self.tolerance)

    @cached_property
    def quads(self) -> Floats:
        quads, panel = self.rest_quads
        return transform(self.ideal[panel, None], quads)

    @cached_property
    def centre(self) -> Floats:
        """(P, 3): a point of each panel, well inside it."""
        panel = self.rest_quads[1]
        order = np.argsort(length(np.cross(self.quads[:, 2] - self.quads[:, 0], self.quads[:, 3] - self.quads[:, 1])))
        mesh = self.pattern.mesh
        face = np.zeros(self.count, np.int64)
        face[self.panel] = np.arange(mesh.face_count)
        result = mesh.vertices[mesh.corners[mesh.starts[face]]]  # for a panel too thin to have a quad
        result = transform(self.ideal, result)
        result[panel[order]] = self.quads[order].mean(axis=1)
        return result

    def moved(self, ideal: Floats, offset: Floats) -> "Sheet":
        """The same panels elsewhere."""
        result = replace(self, ideal=ideal, offset=offset)
        result.__dict__["rest_quads"] = self.rest_quads  # they are the same, and slow to find
        return result

    @cached_property
    def area(self) -> Floats:
        return np.bincount(self.panel, length(self.pattern.mesh.areas)).astype(np.float64)

    def positions(self) -> Floats:
        """(V, 3): where the pattern's vertices are on ideal paper."""
        mesh = self.pattern.mesh
        panel = np.zeros(len(mesh.vertices), np.int64)
        panel[mesh.corners] = self.panel[mesh.face]
        return Grouped(mesh.vertices, panel).transformed(self.ideal)

    def edges(self, corners: Ints) -> Floats:
        """(N, 2, 3): where the corners' edges are on ideal paper."""
        return transform(self.ideal[self.panel[self.pattern.mesh.face[corners]], None], self.pattern.segments(corners))

    def in_plane(self, origin: Floats, normal: Floats) -> Bools:
        """The panels that lie in a plane."""
        parallel = np.abs(self.normal @ normal) > 1 - PARALLEL
        return parallel & (np.abs((self.centre - origin) @ normal) < 4 * self.tolerance)

    def flat_quads(self, panels: Ints, normal: Floats) -> tuple[Floats, Ints]:
        """The (N, 4, 2) quads of some panels seen along a normal, and each quad's place among those panels."""
        place = np.full(self.count, -1)
        place[panels] = np.arange(len(panels))
        place = place[self.rest_quads[1]]
        return self.quads[place >= 0] @ basis(normal)[:2].T, place[place >= 0]

    def overlaps(self, a: Ints, b: Ints, normal: Floats) -> Bools:
        """(A, B): which panels of a lie over or under which of b, seen along a normal."""
        (a_quads, a_place), (b_quads, b_place) = self.flat_quads(a, normal), self.flat_quads(b, normal)
        i, j = outline.overlapping(a_quads, b_quads, 3 * self.tolerance)
        result = np.zeros((len(a), len(b)), bool)
        result[a_place[i], b_place[j]] = True
        return result

    def regions(self, faces: Bools) -> Floats:
        """Some faces as (N, 4, 3) quads of the unfolded sheet, which outlast any change to the creases."""
        return outline.quads_of(self.pattern, np.where(faces, self.panel, -1), self.rest_normal, self.tolerance)[0]

    def faces_in(self, regions: Floats) -> Bools:
        mesh = self.pattern.mesh
        result = np.zeros(mesh.face_count, bool)
        points = _inner_points(mesh)
        while len(regions):
            normal = unit(cross(regions[0, 2] - regions[0, 0], regions[0, 3] - regions[0, 1]))
            level = regions[0, 0] @ normal
            frame = basis(normal)[:2].T
            here = (np.abs(regions @ normal - level) < 20 * self.tolerance).all(axis=1)
            here[0] = True
            near = np.flatnonzero(np.abs(points @ normal - level) < 20 * self.tolerance)
            result[near] |= Grid(Outlines.from_corners(regions[here] @ frame)).highest(points[near] @ frame) >= 0
            regions = regions[~here]
        return result


def unfolded(mesh: Polygons, corner_edges: Ints, layers: Floats | None = None) -> Sheet:
    """The sheet before any step. A mesh that is not flat starts with a panel for each of its flat regions.

    `layers` has an (F, 3) offset for each face of a mesh that is folded already.
    """
    if not mesh.face_count or not (areas := length(mesh.areas)).any():
        raise FlatworkError("The mesh has no faces to fold.")
    size = float(extent(mesh.vertices).max())
    tolerance = TOLERANCE * size + 3e-7 * float(np.abs(mesh.vertices).max())
    pattern = Pattern.of(mesh, corner_edges)
    facing = np.sign(mesh.areas @ mesh.areas[areas.argmax()])
    normal = unit(facing @ mesh.areas) * (1 if facing @ areas >= 0 else -1)
    backward = mesh.areas @ normal < -(tolerance**2)
    creased = (backward[pattern.neighbours[0]] != backward[pattern.neighbours[1]]).any()
    if layers is None and not creased and np.ptp((mesh.vertices @ normal)[mesh.corners]) < 4 * tolerance:
        pattern = pattern.turned_over(backward) if backward.any() else pattern
        panel = pattern.parts(np.ones(len(pattern.joints[0]), bool))
        normals = np.tile(normal, (panel.max() + 1, 1))
    else:
        panel, normals = _facets(pattern, tolerance, layers)
    offset = np.zeros_like(normals)
    offset[panel] = 0 if layers is None else layers
    return Sheet(pattern, panel, normals, offset, np.tile(np.eye(4), (len(normals), 1, 1)), offset, tolerance)


def _facets(pattern: Pattern, tolerance: float, layers: Floats | None) -> tuple[Ints, Floats]:
    mesh, (a, b) = pattern.mesh, pattern.neighbours
    level_with = True if layers is None else length(layers[a] - layers[b]) < 0.5
    panel = pattern.parts((dot(unit(mesh.areas)[a], unit(mesh.areas)[b]) > 1 - 1e-6) & level_with)
    normals = unit(np.array([np.bincount(panel, mesh.areas[:, axis]) for axis in range(3)], float).T)
    of_corner = panel[mesh.face]
    level = dot(mesh.vertices[mesh.corners], normals[of_corner])
    warp = np.abs(level - (np.bincount(of_corner, level) / np.bincount(of_corner))[of_corner])
    if (len(normals) > MAX_FACETS and layers is None) or warp.max() > 4 * tolerance:
        raise FlatworkError("The mesh is curved, and only flat sheets fold. Flatten it, or separate a flat part of it.")
    return panel, normals


def _inner_points(mesh: Polygons) -> Floats:
    """A point inside each face, concave ones too: just in from the middle of its longest edge."""
    start = mesh.vertices[mesh.corners]
    along = mesh.vertices[mesh.ends] - mesh.vertices[mesh.corners]
    lengths = length(along)
    longest = np.zeros(mesh.face_count, np.int64)
    is_longest = np.flatnonzero(lengths == np.maximum.reduceat(lengths, mesh.starts[:-1])[mesh.face])
    longest[mesh.face[is_longest]] = is_longest
    inward = np.cross(mesh.areas, along[longest]) / np.maximum(lengths[longest] ** 2, 1e-300)[:, None]
    return start[longest] + along[longest] / 2 + inward / 50
