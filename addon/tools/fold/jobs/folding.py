"""Adding a fold to a sheet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import pi
from typing import Any

import numpy as np
from bpy.types import Object

from ....core.arrays import Bools, Floats, marked
from ....core.checks import LONGEST, choice, number, point, whole
from ....core.errors import FlatworkError
from ....core.fold import steps
from ....core.fold.choosing import Choice, steps_for
from ....core.fold.paper import Paper
from ....core.fold.refusals import MAX_STEPS
from ....core.fold.regions import faces_in, regions_of
from ....core.fold.sheet import Sheet
from ....core.fold.steps import CollapseStep, DrawnStep, Step, UnfoldStep
from ....core.fold.steps.bend import MAX_TURNS
from ....core.geometry import extent, length
from ....core.jobs import Job, finish, within
from ....core.messages import Message
from ....host import mesh as meshes
from ....host.mesh import mesh_of
from ....host.nodes import SWEEP_TAG
from ....host.operators import keep_in_undo
from ....host.sheets import stored_steps
from ....host.sheets.build import begin, build
from ....host.sheets.order import rearrange
from ....host.sheets.settings import LAYERS, METHODS, fold_settings, is_folded
from ....host.sheets.state import EDITED, State, edited, replayer, state_of
from ....host.storage import check_writable, quietly
from ..data import creases
from .inserting import Insertion

Point = Sequence[float] | Floats
# Unless its thickness is set, a collapsed model is at most this share of its size thick. But its paper is at least this
# share of the usual thickness, as tissue is.
THICKEST = 0.04
THINNEST = 0.1
GESTURES = (
    ("CREASE", "Crease", "Draw the crease. What lies to the right of the stroke moves"),
    ("DRAG", "Drag", "Carry one point of the sheet onto another"),
)


def fold(
    obj: Object,
    a: Point,
    b: Point,
    *,
    gesture: str = "CREASE",
    angle: float = pi,
    layers: str = "ALL",
    count: int = 1,
    at: Point | None = None,
    normal: Point | None = None,
    insert: bool = False,
    method: str = "SIMPLE",
    radius: float = 0.0,
) -> None:
    """Fold a mesh object along a line given by two world points, and add that to its steps.

    With `gesture="CREASE"` the crease runs through a and b, and what lies to its right moves, seen from the side that
    `normal` points to. With "DRAG", a is carried onto b. A positive `angle` is a valley fold. With `insert`
    the step goes in at the present progress, and its line is on the sheet as it is folded there.

    A `radius` bends the paper round a cylinder, through an `angle` of any number of turns. The other methods are
    INSIDE_REVERSE, OUTSIDE_REVERSE, SQUASH and PETAL. They fold the flap under `at` flat, by default that at the line.
    """
    with adding(obj) as folded:
        insertion = Insertion.of(obj, folded, insert)
        before = insertion.before
        shown = meshes.flags(mesh_of(obj), ".select_poly", len(mesh_of(obj).polygons))
        selection = None
        if shown.any():
            selection = insertion.faces_before(selected_faces(obj, folded, shown), exactly=layers == "SELECTED")
        step = line_step(before, selection, a, b, gesture, angle, layers, count, at, normal, method, radius)
        step = stored_steps.as_stored(step)
        after = steps.fold(before.sheet, step, before.thickness)

        anchored = step.anchored(before.sheet, after)
        state, paper = store_and_build(obj, before, [anchored], known=after if anchored is step else None)
        if selection is None or selection.all():
            meshes.select_faces(mesh_of(obj), np.full(paper.mesh.face_count, selection is not None))
        else:
            selected = faces_in(state.sheet, regions_of(before.sheet, selection))
            meshes.select_faces(mesh_of(obj), selected[paper.origins.face])


def fold_along_edges(obj: Object, *, angle: float | None = None, together: bool = False, insert: bool = False) -> None:
    """Add a step for each straight run of selected edges, which turns only its own flap.

    The side with the active face stays, else the larger side. Without an `angle`, an edge turns by the one that it was
    imported with, else by 90 degrees. With `together` the steps share a time slot. With `insert` they go in at the
    present progress. Creases that cannot be folded one run at a time become one step, a collapse.
    """
    finish(folding_along_edges(obj, angle, together, insert))


def folding_along_edges(obj: Object, angle: float | None, together: bool, insert: bool) -> Job[None]:
    angle = None if angle is None else number("angle", angle, -pi, pi)
    with adding(obj) as folded:
        settings = fold_settings(obj)
        chosen, active_face = _selected_joints(obj, folded)
        if not chosen.any():
            raise FlatworkError("In Edit Mode, select the edges to fold along, inside the sheet.")
        insertion = Insertion.of(obj, folded, insert)
        before = insertion.before
        chosen = insertion.joints_before(chosen)
        active_face = insertion.face_before(active_face)
        wanted = creases.choice(settings.source or mesh_of(obj), before.sheet.pattern, chosen)
    yield from folding_creases(obj, before, replace(wanted, angle=angle, staying_face=active_face), together)


def folding_creases(obj: Object, before: State, wanted: Choice, together: bool = False) -> Job[None]:
    """Find the steps for some creases, and only then change the object."""
    found = yield from within(steps_for(before.sheet, wanted, before.thickness), 0, 0.9)
    if len(fold_settings(obj).steps) + len(found) > MAX_STEPS:
        raise FlatworkError(Message("These edges would pass the limit of {:,} steps.", MAX_STEPS))
    if isinstance(found[0], CollapseStep) and not is_folded(obj) and fold_settings(obj).set_thickness < 0:
        folded = steps.fold(before.sheet, found[0], before.thickness)
        before = replace(before, thickness=_thin_enough(folded, before.thickness))
    yield 0.9
    keep_in_undo()
    with meshes.object_mode(obj), quietly():
        _, paper = store_and_build(obj, before, found, together)
        meshes.select_faces(mesh_of(obj), np.zeros(paper.mesh.face_count, bool))


def _thin_enough(folded: Sheet, usual: float) -> float:
    """Paper of the `usual` thickness would make a brick of a model with hundreds of layers."""
    layers = float(np.ptp(folded.offset, axis=0).max() + 2 * folded.pose.reach.max())
    return float(np.clip(THICKEST * extent(folded.positions()).max() / max(layers, 1), THINNEST * usual, usual))


def _selected_joints(obj: Object, state: State) -> tuple[Bools, int | None]:
    """The pattern's joints whose edges are selected in the object's mesh, and the pattern's active face."""
    mesh = mesh_of(obj)
    pattern = state.sheet.pattern
    selected = meshes.flags(mesh, ".select_edge", len(mesh.edges))
    if is_folded(obj):
        origins = state.paper(fold_settings(obj)).origins
        along = selected[meshes.per_corner(mesh, ".corner_edge")] & (origins.edge >= 0)
        corners = marked(len(pattern.sample), origins.edge[along])
        faces = origins.face
    else:
        corners = selected[pattern.edge_origin]
        faces = np.arange(len(mesh.polygons))
    active = mesh.polygons.active or 0
    joints = corners[pattern.joints[0]] | corners[pattern.joints[1]]
    return joints, int(faces[active]) if 0 <= active < len(faces) else None


def unfold(obj: Object, step: int = -1) -> None:
    """Add a step that opens an earlier one and leaves its crease. `step` indexes `obj.flatwork_fold.steps`."""
    with adding(obj) as before:
        if not (count := len(before.sheet.moves)):
            raise FlatworkError(Message("'{}' has no fold to open.", obj.name))
        add_step(obj, before, UnfoldStep(whole("step", step, -count, count - 1) % count))


def add_step(obj: Object, before: State, step: Step[Any]) -> None:
    """The plain way to add a step. It is made first, so that a refusal comes before any change."""
    step = stored_steps.as_stored(step)
    store_and_build(obj, before, [step], known=steps.fold(before.sheet, step, before.thickness))


@contextmanager
def adding(obj: Object) -> Iterator[State]:
    """The sheet as it is before new steps."""
    with meshes.object_mode(foldable(obj)), quietly():
        if edited(obj):
            raise FlatworkError(EDITED)
        yield state_of(obj)


def store_and_build(
    obj: Object, before: State, added: Sequence[Step[Any]], together: bool = False, known: Sheet | None = None
) -> tuple[State, Paper]:
    """Store steps after those of `before`, and build the result. `known` is that of a single step, if worked out."""
    begin(obj, before)
    settings = fold_settings(obj)
    count = len(settings.steps)
    first = len(before.sheet.moves)
    for place, step in enumerate(added):
        stored_steps.store(step, stored := settings.steps.add())
        stored.together = together and place > 0
        if known:
            replayer().remember(before.end, stored_steps.listed(settings.steps)[-1], before.thickness, known)
    if first < count:
        rearrange(settings, [*range(first), *range(count, len(settings.steps)), *range(first, count)])
    settings.active_step = first + len(added) - 1
    settings.progress = first + len(added)
    return build(obj, before)


def foldable(obj: Object) -> Object:
    meshes.require_mesh(obj, "sheet")
    check_writable(obj, fold_settings(obj))
    if mesh_of(obj).shape_keys:
        raise FlatworkError(
            Message("'{}' has shape keys, which a fold cannot keep. Apply or remove them first.", obj.name)
        )
    if any(SWEEP_TAG in (getattr(modifier, "node_group", None) or ()) for modifier in obj.modifiers):
        raise FlatworkError(
            Message("'{}' has a keyed fill, which would lay it flat again. Clear those keys first.", obj.name)
        )
    if len(fold_settings(obj).steps) >= MAX_STEPS:
        raise FlatworkError(Message("'{}' has reached the limit of {:,} steps.", obj.name, MAX_STEPS))
    return obj


def selected_faces(obj: Object, state: State, shown: Bools) -> Bools:
    """Which faces of the sheet's pattern are selected, given which of the object's mesh are."""
    count = state.sheet.pattern.mesh.face_count
    if shown.all():
        return np.ones(count, bool)
    if not is_folded(obj):
        return shown
    paper = state.paper(fold_settings(obj))
    if len(shown) != paper.mesh.face_count:
        raise FlatworkError(EDITED)
    return marked(count, paper.origins.face[shown & ~paper.is_strip])


def line_step(
    state: State,
    selection: Bools | None,
    a: Point,
    b: Point,
    gesture: str,
    angle: float,
    layers: str,
    count: int,
    at: Point | None,
    normal: Point | None,
    method: str,
    radius: float,
) -> DrawnStep:
    """Check a fold's arguments, and carry them from the world into the sheet's frame."""
    frame = state.frame
    start = point("a", a)
    end = point("b", b)
    front = frame.world_normal(state.flat.rest_normal[0]) if normal is None else point("normal", normal)
    if not front.any():
        raise FlatworkError("normal must not be zero.")
    if choice("gesture", gesture, [item[0] for item in GESTURES]) == "DRAG":
        at = start if at is None else at
        middle = (start + end) / 2
        start, end = middle, middle + np.cross(end - start, front / length(front))
    kind = choice("layers", layers, [item[0] for item in LAYERS])
    way = choice("method", method, [item[0] for item in METHODS])
    radius = number("radius", radius, 0, LONGEST)
    if radius and way != "SIMPLE":
        raise FlatworkError("Only a simple fold can have a radius.")
    if way != "SIMPLE":
        kind = "ALL"
    if kind == "FLAP" and at is None:
        raise FlatworkError("A FLAP fold needs `at`, a point on the flap.")
    if kind == "SELECTED" and (selection is None or selection.all() or not selection.any()):
        kind = "ALL"
    start, end = frame.points(np.array([end, start] if frame.mirrored else [start, end]))
    widest = 2 * pi * MAX_TURNS if radius else pi
    step = DrawnStep(
        start,
        end,
        frame.normal(front),
        number("angle", angle, -widest, widest),
        kind,
        whole("count", count, 1, 2**31 - 1),
        method=way,
        radius=radius / frame.scale,
    )
    if at is None and way != "SIMPLE":
        return replace(step, at=step.flap_point(state.sheet, state.thickness))
    if kind == "SELECTED" and selection is not None:
        step = replace(step, regions=regions_of(state.sheet, selection))
    return step if at is None else replace(step, at=frame.points(point("at", at)))
