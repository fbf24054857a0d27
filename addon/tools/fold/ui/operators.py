"""The operators that work on a sheet's history, and on its edges."""

from math import pi
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Event, Object

from ....core.errors import FlatworkError
from ....core.jobs import Job
from ....core.messages import Message
from ....host import mesh as meshes
from ....host.operators import JobOperator, Operator, keep_in_undo
from ....host.scene import active_object, release
from ....host.sheets.build import build
from ....host.sheets.flat import fold_up, lay_flat, take_name
from ....host.sheets.settings import ANGLE, fold_settings, is_folded
from ....host.storage import check_writable, message_in, quietly
from ..jobs.folding import folding_along_edges, unfold
from ..jobs.inserting import present_place
from .refused_drawing import marking_sheet

RIGHT_ANGLE: dict[str, Any] = ANGLE | {"default": pi / 2, "options": {"SKIP_SAVE"}}
# The interface sets this, and a script's plain call adds its steps at the end.
INSERT: dict[str, Any] = {"description": "Put the steps in at the present progress", "options": {"HIDDEN", "SKIP_SAVE"}}


class HistoryOperator(Operator):
    """A subclass has `change`, which runs in Object Mode on a sheet that may be written to."""

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if is_folded(context.object) else "The active object has no folds"

    def change(self, obj: Object) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        obj = active_object(context)
        check_writable(obj, fold_settings(obj))
        keep_in_undo()
        with meshes.object_mode(obj), quietly():
            self.change(obj)


def failing_steps(obj: Object) -> int:
    return sum(bool(step.problem) for step in fold_settings(obj).steps)


def newly_failing(obj: Object, failing_before: int) -> str:
    """A warning, if a change has left more steps that cannot be made."""
    return (
        "Some steps can no longer be made, and are marked in the list." if failing_steps(obj) > failing_before else ""
    )


class FLATWORK_OT_apply_folds(HistoryOperator):
    """Keep the mesh as it is, as a plain mesh without steps"""

    bl_idname = "flatwork.apply_folds"
    bl_label = "Apply"

    def change(self, obj: Object) -> None:
        source = fold_settings(obj).source
        fold_settings(obj).source = None
        obj.property_unset("flatwork_fold")
        release(source)


class FLATWORK_OT_discard_fold_edits(HistoryOperator):
    """Build the mesh again from the flat sheet and its steps"""

    bl_idname = "flatwork.discard_fold_edits"
    bl_label = "Discard Edits"

    def change(self, obj: Object) -> None:
        build(obj)


class FLATWORK_OT_unfold(HistoryOperator):
    """Add a step that opens the active one and leaves its crease"""

    bl_idname = "flatwork.unfold"
    bl_label = "Unfold"

    def change(self, obj: Object) -> None:
        unfold(obj, fold_settings(obj).active_step)


class FLATWORK_OT_edit_flat_sheet(HistoryOperator):
    """Open the flat sheet in Edit Mode, for new UVs or a new outline. Press again to fold it up"""

    bl_idname = "flatwork.edit_flat_sheet"
    bl_label = "Edit Flat Sheet"

    def run(self, context: Context) -> None:
        if not context.object.visible_get():
            raise FlatworkError(Message("'{}' is hidden. Show it first.", context.object.name))
        super().run(context)
        bpy.ops.object.mode_set(mode="EDIT" if fold_settings(active_object(context)).editing_flat else "OBJECT")

    def change(self, obj: Object) -> None:
        if fold_settings(obj).editing_flat:
            fold_up(obj)
        else:
            take_name(obj, lay_flat(obj))


class FLATWORK_OT_fold_along_edges(JobOperator):
    """Fold the selected edges: each straight run by itself, or all at once where they must. The active face stays"""

    bl_idname = "flatwork.fold_along_edges"
    bl_label = "Fold Along Selected Edges"

    angle: FloatProperty(**RIGHT_ANGLE)
    together: BoolProperty(name="Together", description="Turn all these flaps at the same time")
    insert: BoolProperty(**INSERT)

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if context.object and context.object.type == "MESH" else "Select a mesh to fold"

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.insert = True
        return super().invoke(context, event)

    def job(self, context: Context) -> Job[str]:
        obj = active_object(context)
        settings = fold_settings(obj)
        first = present_place(obj) if self.insert else len(settings.steps)
        failing = failing_steps(obj)
        with marking_sheet(obj):
            yield from folding_along_edges(obj, self.given("angle").get("angle"), self.together, self.insert)
        added = settings.steps[first : settings.active_step + 1]
        self.warn(next((message_in(step, "warning") for step in added if step.warning), ""))
        self.warn(newly_failing(obj, failing))
        return ""


CLASSES = (
    FLATWORK_OT_apply_folds,
    FLATWORK_OT_discard_fold_edits,
    FLATWORK_OT_unfold,
    FLATWORK_OT_edit_flat_sheet,
    FLATWORK_OT_fold_along_edges,
)
