"""The operators that work on a sheet's history."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Context

from ...core.errors import FlatworkError
from ...host import mesh as meshes
from ...host.operators import Operator
from ...host.scene import release
from ...host.storage import check_writable, quietly
from .build import EDITED, build, edited, is_folded


class HistoryOperator(Operator):
    """A subclass has `change`, which runs in Object Mode on a sheet that may be written to."""

    bl_options = {"UNDO"}

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return None if is_folded(context.object) else "The active object has no folds"

    def change(self, obj: Any) -> None:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        obj: Any = context.object
        check_writable(obj, obj.flatwork_fold)
        with meshes.object_mode(obj), quietly():
            self.change(obj)


class FLATWORK_OT_remove_fold_step(HistoryOperator):
    """Delete a step and fold the later ones again"""

    bl_idname = "flatwork.remove_fold_step"
    bl_label = "Delete Step"

    index: IntProperty(
        name="Step", description="Counted from 0. By default the active step", min=0, options={"SKIP_SAVE"}
    )

    def change(self, obj: Any) -> None:
        settings = obj.flatwork_fold
        index = self.given("index").get("index", settings.active_step)
        if edited(obj):
            raise FlatworkError(EDITED)
        if not 0 <= index < len(settings.steps):
            raise FlatworkError(f"There is no step {index + 1}.")
        settings.steps.remove(index)
        settings.active_step = max(0, min(index, len(settings.steps) - 1))
        build(obj)


class FLATWORK_OT_apply_folds(HistoryOperator):
    """Keep the mesh as it is, as a plain mesh without steps"""

    bl_idname = "flatwork.apply_folds"
    bl_label = "Apply"

    def change(self, obj: Any) -> None:
        source = obj.flatwork_fold.source
        obj.flatwork_fold.source = None
        obj.property_unset("flatwork_fold")
        release(source)


class FLATWORK_OT_discard_fold_edits(HistoryOperator):
    """Build the mesh again from the flat sheet and its steps"""

    bl_idname = "flatwork.discard_fold_edits"
    bl_label = "Discard Edits"

    def change(self, obj: Any) -> None:
        build(obj)


CLASSES = (FLATWORK_OT_remove_fold_step, FLATWORK_OT_apply_folds, FLATWORK_OT_discard_fold_edits)
