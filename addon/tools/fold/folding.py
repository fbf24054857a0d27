"""Adding a fold to a sheet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import pi
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Bools, Floats, marked
from ...core.checks import choice, number, point, whole
from ...core.errors import FlatworkError
from ...core.fold import runs, turn
from ...core.fold.diagram import MOUNTAIN, VALLEY
from ...core.fold.paper import Paper
from ...core.fold.pattern import Pattern
from ...core.fold.sheet import Sheet
from ...core.fold.steps import MAX_STEPS, Step
from ...core.geometry import length
from ...host import mesh as meshes
from ...host.sheets import SWEEP_TAG, is_folded
from ...host.storage import check_writable, quietly
from . import history
from .build import begin, build
from .properties import GESTURES, LAYERS
from .state import EDITED, State, edited, state_of

Point = Sequence[float] | Floats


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
) -> None:
    """Fold a mesh object along a line given by two world points, and add that to its steps.

    With `gesture="CREASE"` the crease runs through a and b, and what lies to its right moves, seen from the side that
    `normal` points to. With "DRAG", a is carried onto b. A positive `angle` is a valley fold.
    """
    sheet: Any = obj
    with _adding(sheet) as before:
        selection = None
        if (shown := meshes.flags(sheet.data, ".select_poly", len(sheet.data.polygons))).any():
            selection = selected_faces(sheet, before, shown)
        step = history.as_stored(plan(before, selection, a, b, gesture, angle, layers, count, at, normal))
        after = turn.fold(before.sheet, step, before.thickness)

        tied = turn.anchored(before.sheet, after, step)
        state, paper = _record(sheet, before, [tied], known=after if tied is step else None)
        if selection is None or selection.all():
            meshes.select_faces(sheet.data, np.full(paper.mesh.face_count, selection is not None))
        else:
            meshes.select_faces(sheet.data, state.sheet.faces_in(before.sheet.regions(selection))[paper.origins.face])


def fold_along_edges(obj: Object, *, angle: float | None = None, together: bool = False) -> None:
    """Add a step for each straight run of selected edges, which turns only its own flap.

    The side with the active face stays, else the larger side. Without an `angle`, an edge turns by the one that it was
    imported with, else by 90 degrees. With `together` the steps share a time slot.
    """
    sheet: Any = obj
    with _adding(sheet) as before:
        mesh = sheet.data
        pattern = before.sheet.pattern
        face = np.arange(len(mesh.polygons))
        if is_folded(sheet):
            origins = before.paper(sheet.flatwork_fold).origins
            corner, face = origins.edge, origins.face
            picked = meshes.flags(mesh, ".select_edge", len(mesh.edges))[meshes.per_corner(mesh, ".corner_edge")]
            picked = marked(len(pattern.sample), corner[picked & (corner >= 0)])
        else:
            picked = meshes.flags(mesh, ".select_edge", len(mesh.edges))[pattern.edge_origin]
        if not (chosen := picked[pattern.joints[0]] | picked[pattern.joints[1]]).any():
            raise FlatworkError("In Edit Mode, select the edges to fold along, inside the sheet.")
        angles, insists = _angles(sheet.flatwork_fold.source or mesh, pattern, angle)
        active = int(face[mesh.polygons.active]) if 0 <= mesh.polygons.active < len(face) else None
        steps = runs.steps_along(before.sheet, chosen, angles, insists, active, before.thickness)
        if len(sheet.flatwork_fold.steps) + len(steps) > MAX_STEPS:
            raise FlatworkError(f"These edges would pass the limit of {MAX_STEPS:,} steps.")
        _, paper = _record(sheet, before, steps, together)
        meshes.select_faces(sheet.data, np.zeros(paper.mesh.face_count, bool))


def _angles(source: Any, pattern: Pattern, angle: float | None) -> tuple[Floats, Bools]:
    """Each joint's angle, and whether that is its own, which it must then come to."""
    edge = pattern.edge_origin[pattern.joints[0]]
    if angle is not None:
        return np.full(len(edge), number("angle", angle, -pi, pi)), np.zeros(len(edge), bool)
    own, kind = (np.append(meshes.per_edge(source, name), 0)[edge] for name in (history.ANGLE, history.ASSIGNMENT))
    angles = np.where(own != 0, own, np.where(kind == MOUNTAIN, -pi / 2, pi / 2))
    return angles, (own != 0) | np.isin(kind, (MOUNTAIN, VALLEY))


def unfold(obj: Object, step: int = -1) -> None:
    """Add a step that opens an earlier one and leaves its crease. `step` indexes `obj.flatwork_fold.steps`."""
    with _adding(obj) as before:
        if not (count := len(before.sheet.turns)):
            raise FlatworkError(f"'{obj.name}' has no fold to open.")
        opening = Step(np.zeros(3), np.zeros(3), np.zeros(3), opens=whole("step", step, -count, count - 1) % count)
        turn.fold(before.sheet, opening, before.thickness)
        _record(obj, before, [opening])


@contextmanager
def _adding(obj: Any) -> Iterator[State]:
    """The sheet as it is before new steps."""
    with meshes.object_mode(foldable(obj)), quietly():
        if edited(obj):
            raise FlatworkError(EDITED)
        yield state_of(obj)


def _record(
    obj: Any, before: State, steps: list[Step], together: bool = False, known: Sheet | None = None
) -> tuple[State, Paper]:
    """Store steps and build the result. `known` is that of a single step, where it has been worked out already."""
    begin(obj, before)
    settings = obj.flatwork_fold
    for place, step in enumerate(steps):
        history.store(step, stored := settings.steps.add())
        stored.together = together and place > 0
        if known:
            history.foresee(before.key, stored, before.thickness, known)
    settings.active_step = len(settings.steps) - 1
    settings.progress = len(settings.steps)
    return build(obj, before)


def foldable(obj: Any) -> Any:
    meshes.require_mesh(obj, "sheet")
    check_writable(obj, obj.flatwork_fold)
    if obj.data.shape_keys:
        raise FlatworkError(f"'{obj.name}' has shape keys, which a fold cannot keep. Apply or remove them first.")
    if any(modifier.type == "NODES" and SWEEP_TAG in (modifier.node_group or ()) for modifier in obj.modifiers):
        raise FlatworkError(f"'{obj.name}' has a keyed fill, which would lay it flat again. Clear those keys first.")
    if len(obj.flatwork_fold.steps) >= MAX_STEPS:
        raise FlatworkError(f"'{obj.name}' has reached the limit of {MAX_STEPS:,} steps.")
    return obj


def selected_faces(obj: Any, state: State, shown: Bools) -> Bools:
    """Which faces of the sheet's pattern are selected, given which of the object's mesh are."""
    count = state.sheet.pattern.mesh.face_count
    if shown.all():
        return np.ones(count, bool)
    if not is_folded(obj):
        return shown
    paper = state.paper(obj.flatwork_fold)
    if len(shown) != paper.mesh.face_count:
        raise FlatworkError(EDITED)
    return marked(count, paper.origins.face[shown & ~paper.is_strip])


def plan(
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
) -> Step:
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
    if kind == "FLAP" and at is None:
        raise FlatworkError("A FLAP fold needs `at`, a point on the flap.")
    if kind == "SELECTED" and (selection is None or selection.all() or not selection.any()):
        kind = "ALL"
    start, end = frame.points(np.array([end, start] if frame.mirrored else [start, end]))
    step = Step(
        start, end, frame.normal(front), number("angle", angle, -pi, pi), kind, whole("count", count, 1, 2**31 - 1)
    )
    if kind == "SELECTED" and selection is not None:
        step = replace(step, regions=state.sheet.regions(selection))
    return step if at is None else replace(step, at=frame.points(point("at", at)))
