"""A sheet from the curves of a dieline. Curves that do not make one whole sheet are refused.

All lines are triangulated together. A triangle is paper if it is inside the closed paths by the even-odd rule. The
paper's triangles are then merged into as few faces as the drawn lines allow.
"""

from dataclasses import dataclass
from typing import cast

import bmesh
import bpy
import numpy as np
from bpy.types import Curve, Mesh, Object
from mathutils.geometry import delaunay_2d_cdt

from ....core.arrays import Bools, Floats, Ints, components, marked, offsets
from ....core.checks import finite_vertices
from ....core.errors import FlatworkError
from ....core.fold.diagram import BORDER, JOIN, UNASSIGNED
from ....core.fold.pattern import Pattern
from ....core.geometry import TINY, Polygons, length, transform
from ....core.grid import Grid, Outlines
from ....core.messages import Message, joined
from ....host import mesh as meshes
from ....host import scene
from ..data import creases

# Lines that come this near, as a share of the dieline's size, meet.
SNAP = 2e-4
# A crease may overshoot the paper, but a line with more than this share of its length off it is no crease.
OFF_PAPER = 0.5
# A drawing of no size counts as this large, and is then refused for enclosing nothing.
NO_LENGTH = 1e-30
# A corner that turns by less than this many radians is on a straight line, and is dissolved.
STRAIGHT = 2e-3
DRAW_IT_CLOSED = "Draw the outline and each window as one closed path, and each crease as an open one."


@dataclass(frozen=True, eq=False)
class Drawing:
    """Lines in the world, seen from above, and the triangles between them."""

    lines: Floats  # (N, 2, 2): first the cuts, then the creases
    cuts: int
    path: Ints  # per line
    curves: list[str]  # per path: the name of its object
    triangles: Polygons
    edges: Ints  # (E, 2): those of the triangles' edges that were drawn, once for each line that they are part of
    line_of_edge: Ints
    paper: Bools  # per triangle

    def curve_at(self, edges: Bools) -> str:
        return self.curves[self.path[self.line_of_edge[edges.argmax()]]]


def sheet_from_curves(curves: list[Object]) -> Object:
    """Closed curves are cuts and open ones creases, seen from above. The creases come selected."""
    drawing = _read(curves)
    if not drawing.paper.any():
        raise FlatworkError("The dieline's outline encloses nothing, seen from above.")
    _check_cuts(drawing)
    _check_creases(drawing)
    _check_whole(drawing)
    return scene.add_object("Sheet", _mesh(drawing))


def _read(curves: list[Object]) -> Drawing:
    paths = [(lines, closed, curve.name) for curve in curves for lines, closed in _paths(curve)]
    paths.sort(key=lambda path: not path[1])
    if not (cuts := sum(len(lines) for lines, closed, _ in paths if closed)):
        raise FlatworkError("The dieline has no closed curve. Its outline must be one.")
    lines = np.concatenate([own for own, _, _ in paths])
    points, faces, parts = _triangulated(lines, lines[:cuts])
    outline = Grid(Outlines(lines[:cuts].reshape(-1, 4).T.copy(), np.array([0, cuts])))
    return Drawing(
        lines,
        cuts,
        np.arange(len(paths)).repeat([len(own) for own, _, _ in paths]),
        [name for _, _, name in paths],
        Polygons(np.pad(points, ((0, 0), (0, 1))), faces.ravel(), offsets(np.full(len(faces), 3))),
        parts[:, :2],
        parts[:, 2],
        outline.highest(points[faces].mean(axis=1)) == 0,
    )


def _triangulated(lines: Floats, cuts: Floats) -> tuple[Floats, Ints, Ints]:
    """A constrained Delaunay triangulation: its points, its triangles, and each drawn edge's vertices and line.

    Blender's works in 32 bits, so it is given the drawing at a size of 1.
    """
    low = cuts.min(axis=(0, 1))
    size = max(np.ptp(cuts, axis=(0, 1)).max(), NO_LENGTH)
    ends = ((lines.reshape(-1, 2) - low) / size).tolist()
    pairs = [(start, start + 1) for start in range(0, len(ends), 2)]
    points, edges, faces, _, drawn, _ = delaunay_2d_cdt(ends, pairs, [], 0, SNAP)
    parts = [(*edge, line) for edge, origins in zip(edges, drawn) for line in set(origins)]
    triangles, drawn_edges = (np.array(rows, np.int64).reshape(-1, 3) for rows in (faces, parts))
    return np.array(points) * size + low, triangles, drawn_edges


def _paths(curve: Object) -> list[tuple[Floats, bool]]:
    """Each path of a curve as (N, 2, 2) segments in the world, and whether it is closed."""
    bare = bpy.data.objects.new("Outline", data := cast(Curve, curve.data).copy())
    try:
        data.dimensions = "3D"
        data.extrude = 0
        data.bevel_depth = 0  # so that it is not filled
        mesh = cast(Mesh, bare.to_mesh())
        vertices = finite_vertices(curve.name, meshes.positions(mesh))
        edges = meshes.edges(mesh)
    finally:
        scene.remove_object(bare)
    part = components(len(vertices), edges[:, 0], edges[:, 1])
    is_open = marked(len(vertices), part[np.bincount(edges.ravel(), minlength=len(vertices)) != 2])
    segments = transform(scene.world_matrix(curve), vertices)[edges, :2]
    part = part[edges[:, 0]]
    return [(segments[part == number], not is_open[number]) for number in np.unique(part)]


def _paper_beside(drawing: Drawing) -> Ints:
    """Per drawn edge: on how many of its sides there is paper."""
    mesh = drawing.triangles
    count = len(drawing.triangles.vertices)
    keys = np.sort(
        (np.minimum(mesh.corners, mesh.ends) * count + np.maximum(mesh.corners, mesh.ends))[drawing.paper[mesh.face]]
    )
    wanted = drawing.edges.min(axis=1) * count + drawing.edges.max(axis=1)
    return keys.searchsorted(wanted, "right") - keys.searchsorted(wanted)


def _pieces(drawing: Drawing) -> Ints:
    """Per triangle: the piece of paper that it is part of."""
    pattern = Pattern.of(drawing.triangles, drawing.triangles.corners)
    return pattern.parts(drawing.paper[pattern.neighbours[0]] & drawing.paper[pattern.neighbours[1]])


def _check_cuts(drawing: Drawing) -> None:
    """Each closed path has paper on one side. One without is a crease that an importer closed, or a double."""
    is_cut = drawing.line_of_edge < drawing.cuts
    path = drawing.path[drawing.line_of_edge]
    bounds = marked(len(drawing.curves), path[is_cut & (_paper_beside(drawing) == 1)])
    if (idle := is_cut & ~bounds[path]).any():
        name = drawing.curve_at(idle)
        raise FlatworkError(
            joined(Message("A closed path of '{}' has no area, or is drawn twice.", name), DRAW_IT_CLOSED)
        )
    vertex = drawing.edges[is_cut].ravel()
    path = path[is_cut].repeat(2)
    first = np.zeros(len(drawing.triangles.vertices), np.int64)
    first[vertex] = path
    if (meets := first[vertex] != path).any() and len(np.unique(_pieces(drawing)[drawing.paper])) > 1:
        name = drawing.curves[path[meets.argmax()]]
        raise FlatworkError(
            joined(Message("A closed path of '{}' meets another, which would cut the sheet up.", name), DRAW_IT_CLOSED)
        )


def _check_creases(drawing: Drawing) -> None:
    vertices = drawing.triangles.vertices
    path = drawing.path[drawing.line_of_edge]
    lengths = length(vertices[drawing.edges[:, 1]] - vertices[drawing.edges[:, 0]])
    on_paper = _paper_beside(drawing) > 0
    share = np.bincount(path, lengths * ~on_paper) / np.maximum(np.bincount(path, lengths), TINY)
    # One that is mostly over a window is still a crease, if it crosses the paper on its way.
    ends_loose = (np.bincount(drawing.edges.ravel()) == 1)[drawing.edges].any(axis=1)
    crosses = marked(len(share), path[on_paper]) & ~marked(len(share), path[on_paper & ends_loose])
    if (stray := (drawing.line_of_edge >= drawing.cuts) & ((share > OFF_PAPER) & ~crosses)[path]).any():
        name = drawing.curve_at(stray)
        mend = "Join the outline into one closed path, and leave out notes and dimensions."
        raise FlatworkError(joined(Message("An open path of '{}' lies off the paper.", name), mend))


def _check_whole(drawing: Drawing) -> None:
    """Several pieces are blanks side by side only if they lie apart, and if any has a crease, each does."""
    mesh, paper = drawing.triangles, drawing.paper
    piece = _pieces(drawing)
    pieces = np.unique(piece[paper])
    on_paper = paper[mesh.face]
    vertex = mesh.corners[on_paper]
    owner = piece[mesh.face[on_paper]]
    piece_of_vertex = np.full(len(mesh.vertices), -1)
    piece_of_vertex[vertex] = owner
    creased = piece_of_vertex[drawing.edges[drawing.line_of_edge >= drawing.cuts].ravel()]
    if (piece_of_vertex[vertex] != owner).any() or (
        len(pieces) > 1 and len(creased) and not np.isin(pieces, creased).all()
    ):
        raise FlatworkError(joined(Message("The curves make {} fragments, not a sheet.", len(pieces)), DRAW_IT_CLOSED))


def _mesh(drawing: Drawing) -> Mesh:
    vertices = drawing.triangles.vertices
    faces = drawing.triangles.corners.reshape(-1, 3)[drawing.paper]
    work = bmesh.new()
    drawn = set(map(frozenset, drawing.edges.tolist()))
    made = {index: work.verts.new(vertices[index].tolist()) for index in np.unique(faces).tolist()}
    for face in faces.tolist():
        for loop, a, b in zip(work.faces.new([made[index] for index in face]).loops, face, face[1:] + face[:1]):
            loop.edge.seam = frozenset((a, b)) in drawn
    work.normal_update()
    bmesh.ops.dissolve_limit(
        work, angle_limit=STRAIGHT, verts=list(work.verts), edges=list(work.edges), delimit={"SEAM"}
    )
    kinds = np.array([BORDER if edge.is_boundary else UNASSIGNED if edge.seam else JOIN for edge in work.edges])
    for edge in work.edges:
        edge.seam = False
    mesh = bpy.data.meshes.new("Sheet")
    work.to_mesh(mesh)
    work.free()
    cuts = drawing.lines[: drawing.cuts]
    places = meshes.positions(mesh)[meshes.per_corner(mesh, ".corner_vert"), :2]
    uv = (places - cuts.min(axis=(0, 1))) / np.ptp(cuts, axis=(0, 1))
    meshes.put(mesh, "UVMap", meshes.Attribute("CORNER", "FLOAT2", uv))
    creases.put_assignments(mesh, kinds)
    meshes.select_edges(mesh, kinds == UNASSIGNED)
    return mesh
