"""The mesh of a folded sheet: its panels, a rounded strip at each bent crease, and a patch where creases cross.

With thickness, the two panels of a crease no longer share their edge. So the pattern is parted there, and a *strip*
bridges the gap. A *rib* is the curve across a strip at one vertex of the pattern: a cubic Bézier curve that leaves each
panel in its plane. Which faces there are depends only on which joints are bent, so a new pose just moves vertices.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, group, offsets
from ..geometry import Grouped, dot, length, transform_vectors, unit
from . import patches, tolerances
from .facets import curve_joints
from .flex import Sample, Web
from .sheet import Pose, Sheet

# Faces across a strip.
SEGMENTS = 8
_SHARE = np.linspace(0, 1, SEGMENTS + 1)[1:-1, None]
# The weights of a cubic's four control points at the inner points of a rib.
ACROSS = np.hstack([(1 - _SHARE) ** 3, 3 * _SHARE * (1 - _SHARE) ** 2, 3 * _SHARE**2 * (1 - _SHARE), _SHARE**3])
# Where a solid's inner faces touch, a rib's handles keep a thickness for this many radians, so that no face collapses.
RADIANS_PER_THICKNESS = 30
# Two panels' planes meet near their crease if the sine between them is above this.
HAS_CORNER = 0.3


@dataclass(frozen=True, eq=False)
class Origins:
    """For each element of a mesh, the element of the pattern whose attributes it takes."""

    vertex: Ints
    corner: Ints
    face: Ints
    edge: Ints  # per corner: the pattern corner that its edge lies along, or -1


class Patches(NamedTuple):
    """All the patches that have one number of sides."""

    rims: Ints  # (N, sides, SEGMENTS + 1): the vertices of the ribs around each
    weights: Floats  # a patch's own points, as weights of those


class _Faces(NamedTuple):
    vertices: Ints  # per corner
    origins: Ints  # per corner: the pattern's corner
    sizes: Ints


def bent_joints(sheet: Sheet, pose: Pose) -> Bools:
    """The joints whose two panels have parted."""
    crease, a, b = sheet.creases
    turned = np.abs(pose.ideal[a, :3, :3] - pose.ideal[b, :3, :3]).max(axis=(1, 2)) > tolerances.SAME_TRANSFORM
    result = np.zeros(len(sheet.pattern.joints[0]), bool)
    result[crease] = turned | (length(pose.offset[a] - pose.offset[b]) > tolerances.APART)
    return result & ~curve_joints(sheet)


class Surface:
    """The faces for one set of bent joints. Vertices are numbered: the panels', inside the ribs, inside the patches."""

    def __init__(self, sheet: Sheet, bent: Bools) -> None:
        self.sheet = sheet
        mesh = sheet.pattern.mesh
        vertex, original = sheet.pattern.fans(bent)
        self.panel = np.zeros(len(original), np.int64)  # of each of the panels' vertices
        self.panel[vertex] = sheet.panel[mesh.face]
        self._flat = mesh.vertices.take(original, axis=0)
        self._rest = Grouped(self._flat, self.panel)
        self._samples: dict[Web, Sample] = {}
        self._faces = [_Faces(vertex, np.arange(len(vertex)), mesh.sizes)]
        self._originals = [original]
        self.patches: list[Patches] = []
        self._uneven = any(move and move.uneven for move in sheet.moves)

        # Each strip has a rib at either end. They are listed from its first face to its second, as two corners each.
        a, b = (corners[bent] for corners in sheet.pattern.joints)
        ends = np.stack([np.concatenate([a, mesh.next[a]]), np.concatenate([mesh.next[b], b])], axis=1)
        rows, rib = self._add_ribs(vertex[ends], np.tile(a, 2))
        self._add_strips(rows, ends)
        self._add_patches(rows, ends, rib)

        self.corners, corner, sizes = (np.concatenate([part.ravel() for part in own]) for own in zip(*self._faces))
        self.starts = offsets(sizes)
        self.is_strip = np.arange(len(sizes)) >= mesh.face_count
        edge = np.concatenate([np.arange(len(vertex)), np.full(len(corner) - len(vertex), -1)])
        self.origins = Origins(np.concatenate(self._originals), corner, mesh.face[corner[self.starts[:-1]]], edge)
        del self._faces, self._originals

    def _new_vertices(self, original: Ints, each: int) -> Ints:
        """(N, each): the numbers of further vertices, which take after some of the pattern's."""
        first = sum(map(len, self._originals))
        self._originals.append(original.repeat(each))
        return first + np.arange(len(original) * each).reshape(-1, each)

    def _add_ribs(self, ends: Ints, joint_corner: Ints) -> tuple[Ints, Ints]:
        """For the (N, 2) vertices at each end of each strip: the row of vertices from one to the other, and its rib.

        Two strips that follow each other share a rib.
        """
        rib, first = group(np.sort(ends, axis=1))
        self.ribs: Ints = ends[first]
        along = np.diff(self.sheet.pattern.segments(joint_corner[first]), axis=1)[:, 0]
        normals = self.sheet.rest_normal[self.panel[self.ribs]]
        self.outward = unit(np.cross(np.stack([along, -along], axis=1), normals))  # (N, 2, 3): out of each panel

        inner = self._new_vertices(self._originals[0][self.ribs[:, 0]], SEGMENTS - 1)
        rows = np.hstack([self.ribs[:, :1], inner, self.ribs[:, 1:]])[rib]
        backward = ends[:, 0] != self.ribs[rib, 0]
        rows[backward] = rows[backward, ::-1]
        return rows, rib

    def _add_strips(self, rows: Ints, ends: Ints) -> None:
        """Each half of a strip takes after the face that it adjoins."""
        start, end = np.split(rows, 2)
        vertices = np.stack([end[:, :-1], start[:, :-1], start[:, 1:], end[:, 1:]], axis=-1)
        in_first_half = np.arange(SEGMENTS) < SEGMENTS // 2
        at_start, at_end = np.split(np.where(in_first_half, ends[:, :1], ends[:, 1:]), 2)
        origins = np.stack([at_end, at_start, at_start, at_end], axis=-1)
        self._faces.append(_Faces(vertices, origins, np.full(len(start) * SEGMENTS, 4)))

    def _add_patches(self, rows: Ints, ends: Ints, rib: Ints) -> None:
        """Cap each loop of ribs that have a strip on one side only."""
        start, end = np.split(rows, 2)
        rims = np.concatenate([start[:, ::-1], end])  # so that a patch faces the same way as its strips
        for loop in patches.loops(rims, np.flatnonzero(np.bincount(rib)[rib] == 1), len(self.panel)):
            cap = patches.cap(loop.shape[1], SEGMENTS)
            corner = ends[loop[:, 0], 0]
            inner = self._new_vertices(self.sheet.pattern.mesh.corners[corner], len(cap.weights))
            points = np.hstack([rims[loop][:, :, :-1].reshape(len(loop), -1), inner])
            for faces in (cap.quads, cap.triangles):
                sizes = np.full(len(loop) * len(faces), faces.shape[1])
                self._faces.append(_Faces(points[:, faces], corner.repeat(faces.size), sizes))
            self.patches.append(Patches(rims[loop], cap.weights))

    def placed(self, pose: Pose, thickness: float, skin: float) -> Floats:
        """(P, 4, 4): the panels' transforms with thickness, for a skin that far in front of the mid-surface."""
        matrices = pose.ideal.copy()
        matrices[:, :3, 3] += thickness * pose.offset + skin * transform_vectors(pose.ideal, self.sheet.rest_normal)
        return matrices

    def flexed(self, pose: Pose, thickness: float) -> Floats:
        """(V, 3): how far the panels' vertices are from where flat panels would have them."""
        result = np.zeros_like(self._flat)
        for flex in pose.flex:
            scale = thickness if flex.web.is_layering else 1
            if flex.web not in self._samples:
                self._samples[flex.web] = flex.web.sample(self._flat, flex.panel[self.panel])
            result += scale * self._samples[flex.web].of(flex.values, len(result))
        return transform_vectors(pose.ideal[self.panel], result)

    def curves(self, pose: Pose, thickness: float, skin: float) -> tuple[Floats, Floats]:
        """The (V, 3) vertices of a skin, and the (N, 4, 3) control points of its ribs."""
        points = np.empty((len(self.origins.vertex), 3))
        done = len(self.panel)
        self._rest.transformed(self.placed(pose, thickness, skin), points[:done])
        if pose.flex:
            points[:done] += self.flexed(pose, thickness)
        outward = transform_vectors(pose.ideal[self.panel[self.ribs]], self.outward)
        controls = _controls(points[self.ribs], outward, thickness, self._uneven)
        inner = (ACROSS @ controls).reshape(-1, 3)
        points[done : done + len(inner)] = inner
        caps = [(weights @ points[rims].reshape(len(rims), -1, 3)).reshape(-1, 3) for rims, weights in self.patches]
        points[done:] = np.concatenate([inner, *caps])
        return points, controls


def _controls(ends: Floats, outward: Floats, thickness: float, uneven: bool) -> Floats:
    """The control points of cubics that follow a circle, or if `uneven` an ellipse, between (N, 2, 3) ends."""
    bend = np.arccos(np.clip(-dot(outward[:, 0], outward[:, 1]), -1, 1))
    reach = (length(ends[:, 1] - ends[:, 0]) / (3 * np.cos(bend / 4) ** 2))[:, None]
    if uneven:
        reach = _elliptic(ends, outward, bend, reach)
    handles = ends + outward * np.maximum(reach, thickness * bend[:, None] / RADIANS_PER_THICKNESS)[..., None]
    return np.stack([ends[:, 0], handles[:, 0], handles[:, 1], ends[:, 1]], axis=1)


def _elliptic(ends: Floats, outward: Floats, bend: Floats, circular: Floats) -> Floats:
    """(N, 2) handles, each the same share of its way to the corner where the two panels' planes meet."""
    chord = ends[:, 1] - ends[:, 0]
    first, second = dot(chord, outward[:, 0]), -dot(chord, outward[:, 1])
    cosine, sine = np.cos(bend), np.sin(bend)
    has_corner = sine > HAS_CORNER
    legs = np.stack([first - cosine * second, second - cosine * first], axis=1)
    legs /= np.maximum(sine, HAS_CORNER)[:, None] ** 2
    share = 2 * np.cos(bend / 2) / (3 * np.cos(bend / 4) ** 2)
    return np.where((has_corner & (legs > 0).all(axis=1))[:, None], legs * share[:, None], circular)
