"""The Fold panel."""

import bpy
from bpy.types import Context, Menu, UILayout

from ....host.language import CONTEXT, translate
from ....host.panels import Panel, between_changes, example_button, locked, main_button, note, props
from ....host.scene import active_object, selected_objects
from ....host.sheets.settings import FoldStep, fold_settings, is_folded
from ....host.sheets.state import edited
from ....host.sheets.titles import title
from ....host.storage import message_in
from ..data.rigs import is_rig


class FLATWORK_UL_fold_steps(bpy.types.UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        data: object,
        item: FoldStep,
        icon: int,
        owner: object,
        name: str,
        index: int,
    ) -> None:
        row = layout.row(align=True)
        row.alert = bool(item.problem)
        row.active = not item.mute
        icon_name = "ERROR" if item.problem or item.warning else "NONE"
        row.label(text=f"{index + 1}  {translate(title(item))}", icon=icon_name)
        if "angle" in _settings_of(item):
            row.prop(item, "angle", text="", emboss=False)
        chain = "LINKED" if item.together else "UNLINKED"
        row.prop(item, "together", text="", icon=chain if index else "BLANK1", emboss=False)
        row.prop(item, "mute", text="", icon="HIDE_ON" if item.mute else "HIDE_OFF", emboss=False)


def _settings_of(step: FoldStep) -> list[str]:
    """The properties that the panel shows of a step."""
    if step.kind == "LINE":
        of_layers = {"TOP": ["count"], "FLAP": ["at"]}.get(step.layers, [])
        return ["angle", "layers", *of_layers, "a", "b"]
    return {"EDGES": ["angle"]}.get(step.kind, [])


class FLATWORK_PT_fold(Panel):
    bl_label = "Fold"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        row = main_button(layout)
        obj = context.object
        row.operator("flatwork.fold", text="Fold").gesture = "CREASE"
        row.operator("flatwork.fold", text="Drag a Point").gesture = "DRAG"
        layout.operator("flatwork.fold_along_edges")
        if any(other.type == "CURVE" for other in selected_objects(context)):
            layout.operator("flatwork.sheet_from_dieline", icon="CURVE_DATA")
        if is_rig(obj):
            note(layout, "Press Space to play this rig. To fold on, show its sheet again in the Outliner.")
        elif not is_folded(obj):
            note(layout, "Select a flat mesh, or some of its faces. Press Fold and draw a line across it.")
        elif locked(layout, obj, fold_settings(obj)):
            return
        elif fold_settings(obj).editing_flat:
            row = note(layout, "This is the flat sheet.").row()
            row.operator("flatwork.edit_flat_sheet", text="Fold It Up")
            row.operator("flatwork.discard_fold_edits")
        elif obj.mode == "OBJECT" and between_changes(edited, obj):
            row = note(layout, "The mesh was edited by hand, so the steps no longer rebuild it.", "ERROR").row()
            row.operator("flatwork.apply_folds")
            row.operator("flatwork.discard_fold_edits")
        elif fold_settings(obj).problem:
            note(layout, message_in(fold_settings(obj), "problem"), "ERROR")
        if obj and obj.type == "MESH":
            props(
                layout,
                fold_settings(obj),
                "thickness",
                "solid",
                "back_material",
                "progress" if is_folded(obj) else None,
            )
        example_button(layout, "FOLD")


class FLATWORK_PT_fold_steps(Panel):
    bl_label = "Steps"
    bl_translation_context = CONTEXT
    bl_parent_id = "FLATWORK_PT_fold"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_folded(context.object) and not fold_settings(active_object(context)).editing_flat

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = fold_settings(active_object(context))
        layout.template_list("FLATWORK_UL_fold_steps", "", settings, "steps", settings, "active_step", rows=3)
        for names in (("unfold", "remove_fold_step"), ("edit_flat_sheet", "apply_folds"), ("rig_fold",)):
            row = layout.row(align=True)
            for name in names:
                row.operator(f"flatwork.{name}")
        if 0 <= settings.active_step < len(settings.steps):
            step = settings.steps[settings.active_step]
            if step.problem or step.warning:
                note(layout, message_in(step, "problem") or message_in(step, "warning"), "ERROR")
            props(layout, step, *_settings_of(step))


def draw_mesh_menu(menu: Menu, _: object) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator("flatwork.fold")
    menu.layout.operator("flatwork.fold_along_edges")


CLASSES = (FLATWORK_UL_fold_steps, FLATWORK_PT_fold, FLATWORK_PT_fold_steps)
