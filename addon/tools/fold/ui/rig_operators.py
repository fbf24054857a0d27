"""The operators that animate a sheet. Each also works while the sheet's rig or its skin is active."""

from contextlib import suppress
from typing import Any

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object

from ....core.errors import FlatworkError
from ....core.messages import Message
from ....formats.files import safe_name
from ....host.operators import FileOperator, Operator, Writing
from ....host.scene import select_only
from ....host.storage import check_writable, message_in
from ..data.rigs import rig_at, rig_of, rig_record, sheet_at, skin_of
from ..jobs.export_glb import export_glb
from ..jobs.rigging import rig_fold

PACE: dict[str, Any] = {
    "name": "Frames per Step",
    "description": "How long a step takes",
    "default": 24,
    "min": 1,
    "max": 10_000,
}


class OnSheetOrRig:
    """With `Operator`."""

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        if sheet_at(context.object):
            return None
        return "The sheet of this rig is gone" if rig_at(context.object) else "The active object has no folds"

    def take_pace_of_rig(self: Any, context: Context) -> None:
        if (rig := _rig(context)) and not self.properties.is_property_set("frames_per_step", ghost=False):
            self.frames_per_step = rig_record(rig).frames_per_step


class FLATWORK_OT_rig_fold(OnSheetOrRig, Operator):
    """Make an armature and an action that play the steps, also without the add-on and in glTF or FBX"""

    bl_idname = "flatwork.rig_fold"
    bl_label = "Animate with a Rig"

    frames_per_step: IntProperty(**PACE)
    in_place: BoolProperty(description="Update the sheet's rig, if it has one", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.in_place = True
        self.take_pace_of_rig(context)
        return self.execute(context)

    def run(self, context: Context) -> str:
        sheet = _sheet(context)
        rig = rig_fold(sheet, frames_per_step=self.frames_per_step, rig=_rig(context) if self.in_place else None)
        _show(_with_skin(rig), instead_of=[sheet])
        self.warn(message_in(rig_record(rig), "warning"))
        return Message("'{}' plays from frame 1. '{}' is hidden.", rig.name, sheet.name)


class FLATWORK_OT_edit_fold_steps(Operator):
    """Show this rig's sheet in its place, to change the steps. Animate then updates the rig"""

    bl_idname = "flatwork.edit_fold_steps"
    bl_label = "Edit Steps"

    @classmethod
    def unavailable(cls, context: Context) -> str | None:
        return OnSheetOrRig.unavailable(context) if rig_at(context.object) else "Select the rig of a folded sheet"

    def run(self, context: Context) -> None:
        sheet = _sheet(context)
        rig = rig_at(context.object)
        assert rig is not None
        check_writable(sheet)
        if sheet not in context.view_layer.objects.values():
            raise FlatworkError(Message("'{}' is not in this view layer. Include its collection first.", sheet.name))
        sheet.hide_viewport = False
        _show([sheet], instead_of=_with_skin(rig))


class FLATWORK_OT_export_fold_glb(OnSheetOrRig, Writing, FileOperator):
    """Write the active sheet, and nothing else, as a .glb that folds, with its textures"""

    bl_idname = "flatwork.export_fold_glb"
    bl_label = "Export Animated .glb"

    filter_glob: StringProperty(default="*.glb", options={"HIDDEN"})
    frames_per_step: IntProperty(**PACE)

    def suffixes(self) -> tuple[str, ...]:
        return (".glb",)

    def suggest(self, context: Context) -> None:
        self.filepath = f"{safe_name(_sheet(context).name)}.glb"
        self.take_pace_of_rig(context)

    def run(self, context: Context) -> str:
        file = export_glb(_sheet(context), self.filepath, frames_per_step=self.frames_per_step)
        return Message("Wrote {}.", file.name)


def _sheet(context: Context) -> Object:
    sheet = sheet_at(context.object)
    assert sheet is not None
    return sheet


def _rig(context: Context) -> Object | None:
    return rig_at(context.object) or rig_of(_sheet(context))


def _with_skin(rig: Object) -> list[Object]:
    return [*filter(None, [skin_of(rig)]), rig]


def _show(shown: list[Object], instead_of: list[Object]) -> None:
    """The last of those that are shown becomes active."""
    select_only([])
    for obj in (*instead_of, *shown):
        obj.hide_render = obj not in shown
        with suppress(RuntimeError):  # it is not in the view layer
            obj.hide_set(obj not in shown)
    select_only(shown[-1:])


CLASSES = (FLATWORK_OT_rig_fold, FLATWORK_OT_edit_fold_steps, FLATWORK_OT_export_fold_glb)
