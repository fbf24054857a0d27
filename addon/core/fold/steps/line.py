"""A fold along a drawn line: origami's *simple fold*, of all layers or of some.

The line is laid on the nearest stack, and that stack's faces are split along it. The step's choice of layers gives some
faces on the moving side. All that is joined to those, other than along the crease, goes with them. If that takes
along a face that must stay, the paper would tear.
"""

from dataclasses import dataclass, replace
from math import pi
from typing import Literal, Self

import numpy as np

from ...arrays import Bools, Floats, Ints, gather, marked
from ...geometry import dot, length, transform, transform_vectors, unit
from ...messages import Message
from .. import convex, layer_order, tolerances
from ..move import Move
from ..refusals import MAX_FACES, FoldRefused, FoldTears
from ..regions import faces_in
from ..sheet import Sheet
from ..split import ASIDE, HEIGHT, RIGHT, Split, add_vertices, split
from .base import Cut, Step
from .swing import Crease, Flap, swing

Layers = Literal["ALL", "TOP", "FLAP", "SELECTED"]

# A line may be this many thicknesses off a stack, or this share of the sheet's size, and still mean that stack.
NEAR_LAYERS = 2
NEAR_SIZE = 0.02
# A panel faces a step's normal if their cosine is within this of 1: a quarter of a degree, as scripts round normals.
FACING = 1e-5
# A transform within this of the identity has never been moved by a step.
UNMOVED = 1e-9


@dataclass(frozen=True, eq=False)
class LineStep(Step[Cut]):
    """Turn what lies to the right of a->b, seen from the side that `normal` points to."""

    kind = "LINE"
    points = ("a", "b", "at", "regions", "anchor")

    a: Floats
    b: Floats
    normal: Floats
    angle: float = pi
    layers: Layers = "ALL"
    count: int = 1  # of the layers, for TOP
    at: Floats | None = None  # a point on the flap, for FLAP
    regions: Floats | None = None  # the selection, for SELECTED: see `regions`
    # A point of the unfolded sheet. The step is given as if that spot had never moved, and follows it when it has.
    anchor: Floats | None = None

    def cut(self, sheet: Sheet, thickness: float) -> Cut:
        return self.flap(sheet, thickness)

    def flap(self, sheet: Sheet, thickness: float) -> Flap:
        step = self.following_anchor(sheet)
        crease = crease_on(sheet, step, thickness)
        places = places_of(sheet, crease)
        in_stack = sheet.in_plane(crease.origin, crease.normal)[sheet.panel]
        chosen = in_stack
        if step.layers == "SELECTED" and step.regions is not None:
            selected = faces_in(sheet, step.regions)
            chosen = in_stack & selected
            sheet, places = _cut_free(sheet, places, chosen, selected)

        faces = split(sheet.pattern, places, chosen)
        moving = _moving_faces(sheet, faces, step, crease, chosen, in_stack)
        if (chosen[faces.parent] & faces.reaches(RIGHT) & ~moving).any():
            faces, moving = _split_only_movers(sheet, faces, moving, chosen, in_stack)
        if faces.pattern.mesh.face_count > MAX_FACES:
            raise FoldRefused(Message("The fold would make more than the limit of {:,} faces.", MAX_FACES))
        divided, parent = sheet.repanelled(faces.pattern, faces.parent, moving)
        return Flap(divided, parent, marked(divided.count, divided.panel[moving]), crease)

    def move(self, cut: Cut, thickness: float) -> Move:
        assert isinstance(cut, Flap)
        return swing(cut, self.angle, thickness)

    def anchored(self, before: Sheet, after: Sheet) -> Self:
        """This step, which led from one sheet to the other, tied to the paper if earlier steps had moved that."""
        move = after.last_move
        _, a, b = after.creases
        hinged = move.parent[np.where(move.moving[a], a, b)[move.moving[a] != move.moving[b]]]
        unmoved = np.abs(before.ideal[hinged] - np.eye(4)).max(axis=(1, 2)) < UNMOVED
        if not len(hinged) or unmoved.any():
            return self
        to_rest = np.linalg.inv(before.ideal[hinged[0]])
        return self._transformed(to_rest, anchor=transform(to_rest, before.centre[hinged[0]]))

    def following_anchor(self, sheet: Sheet) -> Self:
        if self.anchor is None:
            return self
        panel = sheet.panel_of_quad[convex.distances(sheet.tiling.quads, self.anchor).argmin()]
        return self._transformed(sheet.ideal[panel], anchor=None)

    def _transformed(self, matrix: Floats, anchor: Floats | None) -> Self:
        a, b, at = transform(matrix, np.array([self.a, self.b, self.a if self.at is None else self.at]))
        normal = transform_vectors(matrix, self.normal)
        return replace(self, a=a, b=b, at=None if self.at is None else at, normal=normal, anchor=anchor)


def crease_on(sheet: Sheet, step: LineStep, thickness: float) -> Crease:
    """The step's line on ideal paper."""
    centre, normal = _nearest_plane(sheet, step, thickness)
    along = step.b - step.a
    along = along - normal * (along @ normal)
    if length(along) <= sheet.tolerance:
        raise FoldRefused("The line has no length on the sheet. Give two different points.")
    return Crease(step.a - normal * ((step.a - centre) @ normal), unit(along), normal)


def _nearest_plane(sheet: Sheet, step: LineStep, thickness: float) -> tuple[Floats, Floats]:
    """A point and the normal of the nearest stack that faces the step's normal."""
    panels = np.flatnonzero(np.abs(sheet.normal @ unit(step.normal)) > 1 - FACING)
    if not len(panels):
        raise FoldRefused("No part of the sheet faces the fold's normal. Draw the line on the sheet.")
    normals = sheet.normal[panels] * np.sign(sheet.normal[panels] @ step.normal)[:, None]
    # The line may have been drawn on ideal paper, or on a layer as it shows.
    over_ideal = dot((step.a + step.b) / 2 - sheet.centre[panels], normals)
    over_layer = over_ideal - thickness * dot(sheet.offset[panels], normals)
    distance = np.minimum(np.abs(over_ideal), np.abs(over_layer))
    size = float(np.ptp(sheet.quads.reshape(-1, 3), axis=0).max())
    # After many slight folds a panel can come round to nearly the plane of another, and must not tilt that plane.
    nearest = int((distance + size * length(normals - unit(step.normal))).argmin())
    has_several_planes = np.ptp(over_ideal) > tolerances.ON * sheet.tolerance
    if has_several_planes and distance[nearest] > max(NEAR_LAYERS * thickness, NEAR_SIZE * size):
        raise FoldRefused("The line does not lie in the plane of any part of the sheet. Draw it on the sheet.")
    return sheet.centre[panels[nearest]], normals[nearest]


def places_of(sheet: Sheet, crease: Crease) -> Floats:
    """The vertices as `split` takes them. One that is all but on the line is on it, so that no sliver is cut."""
    places = (sheet.positions() - crease.origin) @ np.array([crease.right, crease.along, crease.normal]).T
    places[np.abs(places[:, ASIDE]) <= sheet.tolerance, ASIDE] = 0
    return places


def _cut_free(sheet: Sheet, places: Floats, chosen: Bools, selected: Bools) -> tuple[Sheet, Floats]:
    """Slit the edges on the moving side at which selected faces join unselected ones."""
    # The slit must end on the crease, so an edge that crosses it is divided there first.
    pattern, places = add_vertices(sheet.pattern, places, chosen)
    a, b = pattern.neighbours
    start, end = (pattern.mesh.corners[side] for side in pattern.joints)
    parted = (selected[a] != selected[b]) & (np.maximum(places[start, ASIDE], places[end, ASIDE]) > 0)
    pattern, original = pattern.slit(parted)
    return replace(sheet, pattern=pattern, slit_edges=int(parted.sum())), places[original]


def _split_only_movers(
    sheet: Sheet, faces: Split, moving: Bools, chosen: Bools, in_stack: Bools
) -> tuple[Split, Bools]:
    """Layers that stay get no crease, so the sheet is split again as if they lay on the staying side."""
    mesh = faces.pattern.mesh
    places = faces.places[: len(sheet.pattern.mesh.vertices)].copy()
    stays = ~marked(len(mesh.vertices), mesh.corners[moving[mesh.face]])[: len(places)]
    places[stays, ASIDE] = -np.abs(places[stays, ASIDE])
    has_moving_part = marked(len(chosen), faces.parent[moving])
    faces = split(sheet.pattern, places, chosen)
    return faces, has_moving_part[faces.parent] & (faces.reaches(RIGHT) | ~in_stack[faces.parent])


def _moving_faces(sheet: Sheet, faces: Split, step: LineStep, crease: Crease, chosen: Bools, in_stack: Bools) -> Bools:
    """Which of the split faces move. `chosen` and `in_stack` are of the faces before the split."""
    pattern = faces.pattern
    beyond = chosen[faces.parent] & faces.reaches(RIGHT)
    if not beyond.any():
        raise FoldRefused("Nothing lies on the moving side of the line. Draw it across the sheet, or the other way.")
    taken = _taken_faces(sheet, faces, step, crease, beyond)
    on_crease = _joints_on_crease(faces, sheet.tolerance)
    part = pattern.parts(~on_crease)
    moving = marked(part.max() + 1, part[taken])[part]

    must_stay = in_stack[faces.parent] & ~(taken if step.layers == "TOP" else beyond)
    if (moving & must_stay).any():
        a, b = pattern.neighbours
        torn = pattern.joints[0][~on_crease & moving[a] & (must_stay[a] != must_stay[b])]
        where = replace(sheet, pattern=pattern, panel=sheet.panel[faces.parent]).edges(torn)
        if step.layers == "TOP" and (moving & beyond & ~taken).any():
            raise FoldTears("Fold would tear the sheet at an earlier crease. Fold more layers, or choose Flap.", where)
        raise FoldTears(
            "Fold would tear the sheet: a part that stands up holds both sides of the line. "
            "Select faces in Edit Mode to cut them free.",
            where,
        )
    if moving.all():
        raise FoldRefused("The whole sheet lies on the moving side of the line. Draw it across the sheet.")
    return moving


def _joints_on_crease(faces: Split, tolerance: float) -> Bools:
    in_plane = np.abs(faces.places[:, HEIGHT]) < tolerances.HINGE_IN_PLANE * tolerance
    corner_is_on = gather((faces.places[:, ASIDE] == 0) & in_plane, faces.pattern.mesh.corners)
    return gather(corner_is_on, faces.pattern.joints[0]) & gather(corner_is_on, faces.pattern.joints[1])


def _taken_faces(sheet: Sheet, faces: Split, step: LineStep, crease: Crease, beyond: Bools) -> Bools:
    """Those of the faces `beyond` the line that the step's choice of layers takes hold of."""
    if step.layers not in ("TOP", "FLAP"):
        return beyond
    divided, _ = sheet.repanelled(faces.pattern, faces.parent, beyond)
    panels = np.unique(divided.panel[beyond])
    if step.layers == "TOP":
        taken = _top_layers(divided, panels, step.count, crease)
    else:
        taken = layer_at(divided, panels, step.at, crease)
    return marked(divided.count, taken)[divided.panel]


def _top_layers(sheet: Sheet, panels: Ints, count: int, crease: Crease) -> Ints:
    """The panels that nowhere have `count` layers in front of them."""
    in_front = layer_order.covers(sheet, panels, panels, crease.normal, tolerances.HALF_A_LAYER)
    taken = in_front.sum(axis=1) < count
    # The panels in front of one may lie side by side, and so be fewer layers than they are panels.
    flat, owner = sheet.flat_quads(panels, crease.normal)
    for place in np.flatnonzero(~taken) if count > 1 else ():
        own, over = flat[owner == place], flat[in_front[place][owner]]
        taken[place] = not convex.covered(own, over, count, tolerances.OVERLAP * sheet.tolerance)
    return panels[taken]


def layer_at(sheet: Sheet, panels: Ints, point: Floats | None, crease: Crease) -> Ints:
    """The front one of the panels under a point."""
    if point is None:
        raise FoldRefused("A Flap fold needs the point `at`, on the flap.")
    in_plane = point - crease.normal * ((point - crease.origin) @ crease.normal)
    holding = sheet.panel_of_quad[convex.distances(sheet.quads, in_plane) <= tolerances.ON * sheet.tolerance]
    under = np.intersect1d(holding, panels)
    if not len(under):
        raise FoldRefused("There is no paper under the flap's point on the moving side of the line.")
    return under[[(sheet.offset[under] @ crease.normal).argmax()]]
