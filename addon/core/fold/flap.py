"""Cutting a step's crease and finding what it moves."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints, gather, marked
from ..geometry import dot, length, transform, transform_vectors, unit
from . import outline
from .cut import Cut, add_vertices, cut
from .sheet import PARALLEL, Sheet
from .steps import MAX_FACES, FoldRefused, FoldTears, Step

# A line may be this many thicknesses off a stack, or this share of the sheet's size, and still mean that stack.
NEAR_LAYERS = 2
NEAR_SIZE = 0.02


@dataclass(frozen=True, eq=False)
class Crease:
    origin: Floats
    along: Floats
    normal: Floats

    @property
    def right(self) -> Floats:
        return np.cross(self.along, self.normal)


@dataclass(frozen=True, eq=False)
class Flap:
    sheet: Sheet  # with the crease cut, and not yet turned
    parent: Ints  # per panel
    moves: Bools  # per panel
    crease: Crease


def in_space(sheet: Sheet, step: Step) -> Step:
    """An anchored step, carried to where its anchor now is."""
    if step.anchor is None:
        return step
    quads, panel = sheet.rest_quads
    return carried(step, sheet.ideal[panel[outline.distances(quads, step.anchor).argmin()]], None)


def carried(step: Step, matrix: Floats, anchor: Floats | None) -> Step:
    a, b, at = transform(matrix, np.array([step.a, step.b, step.a if step.at is None else step.at]))
    return replace(
        step, a=a, b=b, at=None if step.at is None else at, normal=transform_vectors(matrix, step.normal), anchor=anchor
    )


def find_crease(sheet: Sheet, step: Step, thickness: float) -> Crease:
    """The step's line on ideal paper, in the plane of the nearest stack that faces its normal."""
    panels = np.flatnonzero(np.abs(sheet.normal @ unit(step.normal)) > 1 - 1e3 * PARALLEL)
    if not len(panels):
        raise FoldRefused("No part of the sheet faces the fold's normal. Draw the line on the sheet.")
    normals = sheet.normal[panels] * np.sign(sheet.normal[panels] @ step.normal)[:, None]
    height = dot((step.a + step.b) / 2 - sheet.centre[panels], normals)
    to_paper = np.abs(height - thickness * dot(sheet.offset[panels], normals))
    apart = np.minimum(np.abs(height), to_paper)
    size = float(np.ptp(sheet.quads.reshape(-1, 3), axis=0).max())
    # After many slight folds a panel can come round to nearly the plane of another, and must not tilt that plane.
    nearest = int((apart + size * length(normals - unit(step.normal))).argmin())
    normal = normals[nearest]
    if apart[nearest] > max(NEAR_LAYERS * thickness, NEAR_SIZE * size) and np.ptp(height) > 4 * sheet.tolerance:
        raise FoldRefused("The line does not lie in the plane of any part of the sheet. Draw it on the sheet.")
    along = step.b - step.a
    along = along - normal * (along @ normal)
    if length(along) <= sheet.tolerance:
        raise FoldRefused("The line has no length on the sheet. Give two different points.")
    origin = step.a - normal * ((step.a - sheet.centre[panels[nearest]]) @ normal)
    return Crease(origin, unit(along), normal)


def find_flap(sheet: Sheet, step: Step, thickness: float) -> Flap:
    crease = find_crease(sheet, step, thickness)
    stack = sheet.in_plane(crease.origin, crease.normal)
    values = (sheet.positions() - crease.origin) @ np.array([crease.right, crease.along, crease.normal]).T
    values[np.abs(values[:, 0]) <= sheet.tolerance, 0] = 0
    chosen = stack[sheet.panel]
    selected = sheet.faces_in(step.regions) if step.layers == "SELECTED" and step.regions is not None else None
    if selected is not None:
        chosen &= selected
        sheet, values = _cut_free(sheet, values, chosen, selected)

    split = cut(sheet.pattern, values, chosen)
    moving = _moving_faces(sheet, split, step, crease, chosen, stack)
    creased = marked(len(chosen), split.parent[moving])
    if (chosen[split.parent] & split.reaches(1) & ~moving).any():
        # What stays gets no crease, so it is cut again as if it lay on the staying side.
        mesh = split.pattern.mesh
        stays = ~marked(len(mesh.vertices), mesh.corners[moving[mesh.face]])[: len(values)]
        values[stays, 0] = -np.abs(values[stays, 0])
        split = cut(sheet.pattern, values, chosen)
        moving = creased[split.parent] & (split.reaches(1) | ~stack[sheet.panel[split.parent]])
    if split.pattern.mesh.face_count > MAX_FACES:
        raise FoldRefused(f"The fold would make more than the limit of {MAX_FACES:,} faces.")
    folded, parent = repanelled(sheet, split, moving)
    return Flap(folded, parent, marked(folded.count, folded.panel[moving]), crease)


def repanelled(sheet: Sheet, split: Cut, side: Bools) -> tuple[Sheet, Ints]:
    """The cut sheet, its panels divided wherever `side` changes, and the parent of each."""
    old = sheet.panel[split.parent]
    a, b = split.pattern.neighbours
    kind = 2 * old + side
    panel = split.pattern.parts(gather(kind, a) == gather(kind, b))
    parent = np.zeros(panel.max() + 1, np.int64)
    parent[panel] = old
    inherited = {name: getattr(sheet, name)[parent] for name in ("rest_normal", "rest_offset", "ideal", "offset")}
    return replace(sheet, pattern=split.pattern, panel=panel, **inherited), parent


def _cut_free(sheet: Sheet, values: Floats, chosen: Bools, selected: Bools) -> tuple[Sheet, Floats]:
    """Slit the edges on the moving side at which selected faces join unselected ones."""
    # The slit must end on the crease, so an edge that crosses it is divided there first.
    pattern, values = add_vertices(sheet.pattern, values, chosen)
    a, b = pattern.neighbours
    ends = [pattern.mesh.corners[side] for side in pattern.joints]
    reach = np.maximum(values[ends[0], 0], values[ends[1], 0]) > 0
    parted = (selected[a] != selected[b]) & reach
    pattern, original = pattern.slit(parted)
    return replace(sheet, pattern=pattern, cut_edges=int(parted.sum())), values[original]


def _moving_faces(sheet: Sheet, split: Cut, step: Step, crease: Crease, chosen: Bools, stack: Bools) -> Bools:
    pattern = split.pattern
    in_stack = stack[sheet.panel[split.parent]]
    beyond = chosen[split.parent] & split.reaches(1)
    if not beyond.any():
        raise FoldRefused("Nothing lies on the moving side of the line. Draw it across the sheet, or the other way.")
    seeds = beyond
    if step.layers in ("TOP", "FLAP"):
        pieces, _ = repanelled(sheet, split, beyond)
        candidates = np.unique(pieces.panel[beyond])
        taken = (
            _top(pieces, candidates, step.count, crease)
            if step.layers == "TOP"
            else _under(pieces, candidates, step, crease)
        )
        seeds = marked(pieces.count, taken)[pieces.panel]

    # Whatever is joined to the seeds, other than along the crease, goes with them.
    on_crease = (split.values[:, 0] == 0) & (np.abs(split.values[:, 2]) < 8 * sheet.tolerance)
    on_crease = gather(on_crease, pattern.mesh.corners)
    hinge = gather(on_crease, pattern.joints[0]) & gather(on_crease, pattern.joints[1])
    part = pattern.parts(~hinge)
    moving = marked(part.max() + 1, part[seeds])[part]
    held = in_stack & ~(seeds if step.layers == "TOP" else beyond)
    if (moving & held).any():
        a, b = pattern.neighbours
        torn = pattern.joints[0][~hinge & moving[a] & (held[a] != held[b])]
        where = replace(sheet, pattern=pattern, panel=sheet.panel[split.parent]).edges(torn)
        if step.layers == "TOP" and (moving & beyond & ~seeds).any():
            raise FoldTears("Fold would tear the sheet at an earlier crease. Fold more layers, or choose Flap.", where)
        mend = "Select faces in Edit Mode to cut them free."
        raise FoldTears(f"Fold would tear the sheet: a part that stands up holds both sides of the line. {mend}", where)
    if moving.all():
        raise FoldRefused("The whole sheet lies on the moving side of the line. Draw it across the sheet.")
    return moving


def _top(sheet: Sheet, pieces: Ints, count: int, crease: Crease) -> Ints:
    """The pieces that nowhere have `count` layers in front of them."""
    height = sheet.offset[pieces] @ crease.normal
    in_front = sheet.overlaps(pieces, pieces, crease.normal) & (height[None, :] > height[:, None] + 0.5)
    taken = in_front.sum(axis=1) < count
    quads, owner = sheet.flat_quads(pieces, crease.normal)
    for piece in np.flatnonzero(~taken) if count > 1 else ():
        taken[piece] = not outline.covered(
            quads[owner == piece], quads[in_front[piece][owner]], count, 3 * sheet.tolerance
        )
    return pieces[taken]


def _under(sheet: Sheet, pieces: Ints, step: Step, crease: Crease) -> Ints:
    """The front piece under the step's point."""
    if step.at is None:
        raise FoldRefused("A Flap fold needs the point `at`, on the flap.")
    at = step.at - crease.normal * ((step.at - crease.origin) @ crease.normal)
    panel = sheet.rest_quads[1]
    under = np.intersect1d(panel[outline.distances(sheet.quads, at) <= 4 * sheet.tolerance], pieces)
    if not len(under):
        raise FoldRefused("There is no paper under the flap's point on the moving side of the line.")
    return under[[(sheet.offset[under] @ crease.normal).argmax()]]
