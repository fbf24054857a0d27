"""A sheet after some steps: its pattern, its panels, and where each panel lies."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, marked
from ..geometry import Grouped, basis, cross, dot, length, transform, transform_vectors, unit
from . import convex, tolerances
from .flex import Flex
from .pattern import Pattern

if TYPE_CHECKING:
    from .move import Move

# A crease within this many radians of open or of shut is exactly that. It covers the rounding of many transforms.
SNAP_ANGLE = 1e-5


class Pose(NamedTuple):
    """Where the panels are. The offsets hold the layer order also at a thickness of 0."""

    ideal: Floats  # (P, 4, 4): each panel's transform on ideal paper
    offset: Floats  # (P, 3), in thicknesses
    flex: tuple[Flex, ...] = ()  # where panels are not flat

    @staticmethod
    def at_rest(offset: Floats) -> "Pose":
        return Pose(np.tile(np.eye(4), (len(offset), 1, 1)), offset)

    def take(self, panels: Ints) -> "Pose":
        return Pose(self.ideal[panels], self.offset[panels], tuple(own.take(panels) for own in self.flex))

    @property
    def warps(self) -> bool:
        """Whether panels are stretched out of shape, as on the way through some collapses."""
        return any(not own.web.is_layering for own in self.flex)

    @property
    def reach(self) -> Floats:
        """How many thicknesses each panel may stand out from its offset, as a woven one does."""
        return sum((own.web.reach(own.panel) for own in self.flex), np.zeros(len(self.offset)))

    def heights(self, one: Ints, other: Ints, normals: Floats) -> Floats:
        """How many thicknesses panels lie in front of others. Woven ones have one offset, and count 1 or -1."""
        result = dot(self.offset[one] - self.offset[other], normals[other])
        for own in self.flex:
            woven = own.web.sides(own.panel[one], own.panel[other])
            result = np.where((woven != 0) & (np.abs(result) < tolerances.SAME_OFFSET), woven, result)
        return result


@dataclass(frozen=True, eq=False)
class Sheet:
    """`rest` means on the unfolded sheet. All else is on ideal paper, in the present pose."""

    pattern: Pattern
    panel: Ints  # per face
    rest_normal: Floats  # (P, 3)
    rest_offset: Floats  # (P, 3); zero unless the source mesh has layers already
    pose: Pose
    tolerance: float  # a length: see `tolerances`
    moves: "tuple[Move | None, ...]" = ()  # one for each step so far; None for one that was passed over
    slit_edges: int = 0  # that the last step slit open

    @property
    def ideal(self) -> Floats:
        return self.pose.ideal

    @property
    def offset(self) -> Floats:
        return self.pose.offset

    @property
    def count(self) -> int:
        """How many panels there are."""
        return len(self.ideal)

    @property
    def last_move(self) -> "Move":
        """That of the step that has just been made."""
        move = self.moves[-1]
        assert move is not None
        return move

    @cached_property
    def normal(self) -> Floats:
        return transform_vectors(self.ideal, self.rest_normal)

    @cached_property
    def area(self) -> Floats:
        return np.bincount(self.panel, length(self.pattern.mesh.areas)).astype(np.float64)

    @cached_property
    def creases(self) -> tuple[Ints, Ints, Ints]:
        """The joints between two panels, and those panels."""
        a, b = (self.panel[side] for side in self.pattern.neighbours)
        joints = np.flatnonzero(a != b)
        return joints, a[joints], b[joints]

    @cached_property
    def tiling(self) -> convex.Tiling:
        """Convex quads that tile the unfolded panels."""
        return convex.tile(self.pattern, self.panel, self.rest_normal, self.tolerance)

    @property
    def panel_of_quad(self) -> Ints:
        return self.tiling.label

    @cached_property
    def quads(self) -> Floats:
        """(N, 4, 3): where those quads are."""
        places = self.ideal[self.panel_of_quad]
        return self.tiling.quads @ places[:, :3, :3].swapaxes(1, 2) + places[:, None, :3, 3]

    @cached_property
    def centre(self) -> Floats:
        """(P, 3): a point well inside each panel: the middle of its largest quad, or a corner if it has none."""
        mesh = self.pattern.mesh
        face = np.zeros(self.count, np.int64)
        face[self.panel] = np.arange(mesh.face_count)
        result = transform(self.ideal, mesh.vertices[mesh.corners[mesh.starts[face]]])
        smallest_first = np.argsort(length(convex.normals(self.quads)))
        result[self.panel_of_quad[smallest_first]] = self.quads[smallest_first].mean(axis=1)
        return result

    def moved(self, pose: Pose, move: "Move | None" = None) -> "Sheet":
        """The same panels in another pose. The `move` that led there is added to the sheet's."""
        result = replace(self, pose=pose, moves=(*self.moves, move) if move else self.moves)
        for name in ("tiling", "creases"):  # they are the same, and slow to find
            if name in vars(self):
                vars(result)[name] = vars(self)[name]
        return result

    def repanelled(self, pattern: Pattern, parent_face: Ints, side: Bools) -> tuple["Sheet", Ints]:
        """The sheet with a new pattern, its panels divided wherever the faces' `side` changes; and their parents."""
        old_panel = self.panel[parent_face]
        if pattern is self.pattern and np.array_equal(marked(self.count, old_panel[side])[old_panel], side):
            return self, np.arange(self.count)
        return self.divided(pattern, old_panel, 2 * old_panel + side)

    def creased(self, joints: Bools) -> tuple["Sheet", Ints]:
        """The sheet with its panels divided along some joints too; and their parents."""
        a, b = (self.panel[side] for side in self.pattern.neighbours)
        return self.divided(self.pattern, self.panel, self.pattern.parts((a == b) & ~joints))

    def divided(self, pattern: Pattern, old_panel: Ints, kind: Ints) -> tuple["Sheet", Ints]:
        """With a panel for each set of faces of one `kind` that hang together. Each was part of an `old_panel`."""
        panel = pattern.parts(gather(kind, pattern.neighbours[0]) == gather(kind, pattern.neighbours[1]))
        parent = np.zeros(panel.max() + 1, np.int64)
        parent[panel] = old_panel
        divided = replace(
            self,
            pattern=pattern,
            panel=panel,
            rest_normal=self.rest_normal[parent],
            rest_offset=self.rest_offset[parent],
            pose=self.pose.take(parent),
        )
        return divided, parent

    def positions(self) -> Floats:
        """(V, 3): where the pattern's vertices are."""
        mesh = self.pattern.mesh
        panel = np.zeros(len(mesh.vertices), np.int64)
        panel[mesh.corners] = self.panel[mesh.face]
        return Grouped(mesh.vertices, panel).transformed(self.ideal)

    def panel_at(self, corners: Ints) -> Ints:
        return self.panel[self.pattern.mesh.face[corners]]

    def edges(self, corners: Ints) -> Floats:
        """(N, 2, 3): where the corners' edges are."""
        return transform(self.ideal[self.panel_at(corners), None], self.pattern.segments(corners))

    def outlines(self, panels: Bools) -> Floats:
        """(N, 2, 3): where the borders of some panels are."""
        border = self.pattern.border(self.panel)
        return self.edges(border[panels[self.panel_at(border)]])

    def dihedrals(self, joints: Ints) -> Floats:
        """How far the paper is bent at some joints: positive for a valley, seen from the paper's own front."""
        here, there = (self.panel[side[joints]] for side in self.pattern.neighbours)
        along = unit(np.diff(self.edges(self.pattern.joints[0][joints]), axis=1)[:, 0])
        sine = dot(cross(self.normal[there], self.normal[here]), along)
        angle = np.arctan2(sine, dot(self.normal[there], self.normal[here]))
        angle[np.abs(angle) < SNAP_ANGLE] = 0
        # Folded flat, only the order of the two layers tells a valley from a mountain.
        in_front = self.pose.heights(here, there, self.normal) >= 0
        return np.where(np.abs(angle) > np.pi - SNAP_ANGLE, np.where(in_front, np.pi, -np.pi), angle)

    def in_plane(self, origin: Floats, normal: Floats) -> Bools:
        """The panels that lie in a plane."""
        parallel = np.abs(self.normal @ normal) > 1 - tolerances.PARALLEL
        return parallel & (np.abs((self.centre - origin) @ normal) < tolerances.ON * self.tolerance)

    def flat_quads(self, panels: Ints, normal: Floats) -> tuple[Floats, Ints]:
        """The (N, 4, 2) quads of some panels seen along a normal, and each quad's place among those panels."""
        place_of_panel = np.full(self.count, -1)
        place_of_panel[panels] = np.arange(len(panels))
        place = place_of_panel[self.panel_of_quad]
        return self.quads[place >= 0] @ basis(normal)[:2].T, place[place >= 0]

    def overlaps(self, a: Ints, b: Ints, normal: Floats) -> Bools:
        """(A, B): which panels of a lie over or under which of b, seen along a normal."""
        a_quads, a_place = self.flat_quads(a, normal)
        b_quads, b_place = self.flat_quads(b, normal)
        i, j = convex.overlapping(a_quads, b_quads, tolerances.OVERLAP * self.tolerance)
        result = np.zeros((len(a), len(b)), bool)
        result[a_place[i], b_place[j]] = True
        return result
