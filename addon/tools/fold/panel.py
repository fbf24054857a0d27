"""The Fold panel."""

from typing import Any

import bpy
from bpy.types import UILayout

from ...host.language import CONTEXT, translate
from ...host.panels import Panel, between_changes, example_button, locked, main_button, note, props
from ...host.sheets import is_folded
from .armature import is_rig
from .state import edited


class FLATWORK_UL_fold_steps(bpy.types.UIList):
    def draw_item(
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, owner: Any, name: Any, index: int
    ) -> None:
        row = layout.row(align=True)
        row.alert = bool(item.problem)
        row.active = not item.mute
        kind = f"Unfold {item.opens + 1}" if item.kind == "UNFOLD" else "Valley" if item.angle >= 0 else "Mountain"
        row.label(text=f"{index + 1}  {translate(kind)}", icon="ERROR" if item.problem or item.warning else "NONE")
        if item.kind != "UNFOLD":
            row.prop(item, "angle", text="", emboss=False)
        chain = "BLANK1" if not index else "LINKED" if item.together else "UNLINKED"
        row.prop(item, "together", text="", icon=chain, emboss=False)
        row.prop(item, "mute", text="", icon="HIDE_ON" if item.mute else "HIDE_OFF", emboss=False)


class FLATWORK_PT_fold(Panel):
    bl_label = "Fold"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Any) -> None:
        row = main_button(layout)
        obj = context.object
        row.operator("flatwork.fold", text="Fold").gesture = "CREASE"
        row.operator("flatwork.fold", text="Drag a Point").gesture = "DRAG"
        layout.operator("flatwork.fold_along_edges")
        if any(other.type == "CURVE" for other in context.selected_objects):
            layout.operator("flatwork.sheet_from_dieline", icon="CURVE_DATA")
        if is_rig(obj):
            note(layout, "Press Space to play this rig. To fold on, show its sheet again in the Outliner.")
        elif not is_folded(obj):
            note(layout, "Select a flat mesh, or some of its faces. Press Fold and draw a line across it.")
        elif locked(layout, obj, obj.flatwork_fold):
            return
        elif obj.flatwork_fold.editing_flat:
            row = note(layout, "This is the flat sheet.").row()
            row.operator("flatwork.edit_flat_sheet", text="Fold It Up")
            row.operator("flatwork.discard_fold_edits")
        elif obj.mode == "OBJECT" and between_changes(edited, obj):
            row = note(layout, "The mesh was edited by hand, so the steps no longer rebuild it.", "ERROR").row()
            row.operator("flatwork.apply_folds")
            row.operator("flatwork.discard_fold_edits")
        elif obj.flatwork_fold.problem:
            note(layout, obj.flatwork_fold.problem, "ERROR")
        if obj and obj.type == "MESH":
            props(layout, obj.flatwork_fold, "thickness", "solid", "back_material", *["progress"] * is_folded(obj))
        example_button(layout, "FOLD")


class FLATWORK_PT_fold_steps(Panel):
    bl_label = "Steps"
    bl_translation_context = CONTEXT
    bl_parent_id = "FLATWORK_PT_fold"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_folded(context.object) and not context.object.flatwork_fold.editing_flat

    def fill(self, layout: UILayout, context: Any) -> None:
        settings = context.object.flatwork_fold
        layout.template_list("FLATWORK_UL_fold_steps", "", settings, "steps", settings, "active_step", rows=3)
        for names in (("unfold", "remove_fold_step"), ("edit_flat_sheet", "apply_folds"), ("rig_fold",)):
            row = layout.row(align=True)
            for name in names:
                row.operator(f"flatwork.{name}")
        if 0 <= settings.active_step < len(settings.steps):
            step = settings.steps[settings.active_step]
            if step.problem or step.warning:
                note(layout, step.problem or step.warning, "ERROR")
            if step.kind != "UNFOLD":
                props(layout, step, "angle")
            if step.kind == "LINE":
                props(layout, step, "layers", *{"TOP": ["count"], "FLAP": ["at"]}.get(step.layers, []), "a", "b")


def draw_mesh_menu(menu: Any, _: Any) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator("flatwork.fold")
    menu.layout.operator("flatwork.fold_along_edges")


CLASSES = (FLATWORK_UL_fold_steps, FLATWORK_PT_fold, FLATWORK_PT_fold_steps)
