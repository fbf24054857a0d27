"""Adding a fold to a sheet."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Bools, Floats, marked
from ...core.errors import FlatworkError, choice, number, point, whole
from ...core.fold import turn
from ...core.fold.steps import MAX_STEPS, Step
from ...core.geometry import length
from ...host import mesh as meshes
from ...host.storage import FORMAT, check_writable, quietly
from . import history, transfer
from .build import EDITED, State, build, edited, is_folded, state_of
from .properties import GESTURES, LAYERS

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
    add_step(obj, a, b, gesture=gesture, angle=angle, layers=layers, count=count, at=at, normal=normal)


def add_step(obj: Any, a: Point, b: Point, **options: Any) -> State:
    """`fold`, which also returns the result."""
    settings = foldable(obj).flatwork_fold
    with meshes.object_mode(obj), quietly():
        if edited(obj):
            raise FlatworkError(EDITED)
        before, selection = state_of(obj), None
        if (shown := meshes.flags(obj.data, ".select_poly", len(obj.data.polygons))).any():
            selection = selected_faces(obj, before, shown)
        step = plan(before, selection, a, b, **options)
        after = turn.fold(before.sheet, step, before.thickness)

        if not is_folded(obj):
            settings.thickness, settings.version = before.thickness, FORMAT
            settings.stretch = before.frame.stretch[:3, :3].ravel()
            settings.source = obj.data.copy()
            settings.source.name, settings.source.use_fake_user = f"{obj.data.name} Flat", False
            settings.steps.clear()
        history.store(turn.anchored(before.sheet, after, step), settings.steps.add())
        settings.active_step, settings.progress = len(settings.steps) - 1, len(settings.steps)
        state, paper = build(obj)
        if selection is None or selection.all():
            transfer.select_faces(obj.data, np.full(paper.mesh.face_count, selection is not None))
        else:
            transfer.select_faces(obj.data, state.sheet.faces_in(before.sheet.regions(selection))[paper.origins.face])
    return state


def foldable(obj: Any) -> Any:
    meshes.require_mesh(obj, "sheet")
    check_writable(obj, obj.flatwork_fold)
    if obj.data.shape_keys:
        raise FlatworkError(f"'{obj.name}' has shape keys, which a fold cannot keep. Apply or remove them first.")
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
    *,
    gesture: str = "CREASE",
    angle: float = pi,
    layers: str = "ALL",
    count: int = 1,
    at: Point | None = None,
    normal: Point | None = None,
) -> Step:
    """Check a fold's arguments, and carry them from the world into the sheet's frame."""
    frame, start, end = state.frame, point("a", a), point("b", b)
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
