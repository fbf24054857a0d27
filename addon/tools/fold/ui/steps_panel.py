"""The list of a sheet's steps, and the settings of the active one or of the ticked ones."""

from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ....core.messages import Message
from ....host.language import CONTEXT
from ....host.overlay import ui_scale
from ....host.panels import Panel, between_changes, note, props, text
from ....host.scene import active_object
from ....host.sheets.settings import FoldSettings, FoldStep, fold_settings, is_folded
from ....host.sheets.stored_steps import has_angle, is_by_hand
from ....host.storage import message_in
from ..data.rigs import rig_of
from .active_sheet import active_step

# The list grows with the steps, between these numbers of rows.
FEWEST_ROWS = 3
MOST_ROWS = 8
# Widths in a row, in Blender's units of one icon.
DIGIT = 0.4
ANGLE_WIDTH = 3
# In a sidebar narrower than this, in pixels at UI scale 1, a row leaves out its angle so that its title can be read.
ROOM_FOR_ANGLE = 360
POINTS = ("a", "b", "at")


class FLATWORK_UL_fold_steps(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: FoldSettings,
        item: FoldStep,
        icon: int,
        owner: object,
        name: str,
        index: int,
    ) -> None:
        row = layout.row(align=True)
        row.use_property_split = False
        row.alert = bool(item.problem)
        row.active = not item.mute
        row.prop(item, "select", text="", icon="CHECKBOX_HLT" if item.select else "CHECKBOX_DEHLT", emboss=False)
        _cell(row, DIGIT * (1 + len(str(len(data.steps))))).label(text=str(index + 1))
        row.prop(item, "title", text="", icon="ERROR" if item.problem or item.warning else "NONE", emboss=False)
        if has_angle(item) and context.region.width >= ROOM_FOR_ANGLE * ui_scale():
            _cell(row, ANGLE_WIDTH).prop(item, "ticked_angle", text="", emboss=False)
        chain = "LINKED" if item.together else "UNLINKED"
        row.prop(item, "together", text="", icon=chain if index else "BLANK1", emboss=False)
        row.prop(item, "ticked_mute", text="", icon="HIDE_ON" if item.mute else "HIDE_OFF", emboss=False)


def _cell(row: UILayout, width: float) -> UILayout:
    cell = row.row(align=True)
    cell.ui_units_x = width
    return cell


class FLATWORK_PT_fold_steps(Panel):
    bl_label = "Steps"
    bl_translation_context = CONTEXT
    bl_parent_id = "FLATWORK_PT_fold"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_folded(context.object) and not fold_settings(active_object(context)).editing_flat

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = active_object(context)
        settings = fold_settings(obj)
        ticked = [step for step in settings.steps if step.select]
        rows = min(max(len(settings.steps), FEWEST_ROWS), MOST_ROWS)
        layout.template_list("FLATWORK_UL_fold_steps", "", settings, "steps", settings, "active_step", rows=rows)
        _list_buttons(layout.row(align=True), settings, bool(ticked))
        active = None if active_step(obj) is None else settings.steps[settings.active_step]
        if active and (active.problem or active.warning):
            note(layout, message_in(active, "problem") or message_in(active, "warning"), "ERROR")
        if ticked:
            _ticked_settings(layout.box(), ticked)
        elif active:
            _step_settings(layout, active)
        row = layout.row(align=True)
        row.operator("flatwork.edit_flat_sheet")
        row.operator("flatwork.apply_folds")
        animation_buttons(layout, between_changes(_has_rig, obj))


def animation_buttons(layout: UILayout, has_rig: bool) -> None:
    column = layout.column(align=True)
    column.operator("flatwork.rig_fold", text="Update the Rig" if has_rig else "Animate with a Rig")
    column.operator("flatwork.export_fold_glb")


def _has_rig(sheet: Object) -> bool:
    return rig_of(sheet) is not None


def _list_buttons(row: UILayout, settings: FoldSettings, any_ticked: bool) -> None:
    row.use_property_split = False
    row.prop(settings, "any_ticked", text="", icon="CHECKBOX_HLT" if any_ticked else "CHECKBOX_DEHLT")
    row.operator("flatwork.move_fold_step", text="", icon="TRIA_UP").direction = "UP"
    row.operator("flatwork.move_fold_step", text="", icon="TRIA_DOWN").direction = "DOWN"
    row.operator("flatwork.unfold")
    row.operator("flatwork.remove_fold_step", text="Delete Ticked" if any_ticked else "Delete Step")


def _ticked_settings(box: UILayout, ticked: list[FoldStep]) -> None:
    """The values shown are those of the first."""
    text(box, Message("Ticked steps: {}", len(ticked)))
    if turning := next(filter(has_angle, ticked), None):
        props(box, turning, "ticked_angle")
    props(box, ticked[0], "ticked_duration", "ticked_mute")


def _step_settings(layout: UILayout, step: FoldStep) -> None:
    """Its points take many rows, and are mostly dragged, so they are folded away."""
    names = _settings_of(step)
    props(layout, step, *(name for name in names if name not in POINTS))
    if points := [name for name in POINTS if name in names]:
        header, body = layout.panel("flatwork_step_line", default_closed=True)
        header.label(text="Where It Folds")
        if body:
            props(body, step, *points)


def _settings_of(step: FoldStep) -> list[str]:
    """The properties that the panel shows of a step."""
    order = ["order"] if step.kind == "COLLAPSE" or is_by_hand(step) else []
    if step.kind == "LINE":
        return [*method_settings(step), *order, "duration", "a", "b"]
    return [*(["angle"] if has_angle(step) else order), "duration"]


def method_settings(drawn: Any) -> list[str]:
    """Those that count for a drawn step, or for the operator that makes one."""
    if drawn.method != "SIMPLE":
        return ["method", "at"]
    return ["method", "angle", "radius", "layers", *{"TOP": ["count"], "FLAP": ["at"]}.get(drawn.layers, [])]


CLASSES = (FLATWORK_UL_fold_steps, FLATWORK_PT_fold_steps)
