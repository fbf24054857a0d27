"""The Fold panel."""

from math import pi

from bpy.types import Context, Menu, Object, UILayout

from ....core.messages import Message
from ....host.language import translate
from ....host.mesh import longest_side
from ....host.panels import Panel, between_changes, example_button, locked, main_button, note, props
from ....host.scene import active_object, selected_objects
from ....host.sheets.settings import METHODS, fold_settings, is_folded
from ....host.sheets.state import edited
from ....host.storage import message_in
from ..data.rigs import rig_at, sheet_at
from ..jobs.assemble import has_only_drawn_steps
from . import steps_panel
from .dieline_operators import is_dieline

# The button's bend has a radius of this share of the sheet's longest side.
CURL = 0.06


class FLATWORK_MT_fold_methods(Menu):
    bl_label = Message("More Folds")
    bl_description = Message("Draw a reverse, squash or petal fold, or curl the paper")

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        radius = CURL * longest_side(context.object) if context.object and context.object.type == "MESH" else 0
        choices = [(name, method, 0.0, pi) for method, name, _ in METHODS[1:]]
        choices += [(Message("Curl"), "SIMPLE", radius, 0.85 * pi), (Message("Roll Up"), "SIMPLE", radius, 20 * pi)]
        for name, method, own_radius, angle in choices:
            options = layout.operator("flatwork.fold", text=translate(name), translate=False)
            options.gesture, options.method, options.radius, options.angle = "CREASE", method, own_radius, angle


class FLATWORK_PT_fold(Panel):
    bl_label = "Fold"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        row = main_button(layout)
        obj = context.object
        row.operator("flatwork.fold", text="Fold").gesture = "CREASE"
        row.operator("flatwork.fold", text="Drag a Point").gesture = "DRAG"
        layout.menu("FLATWORK_MT_fold_methods")
        layout.operator("flatwork.fold_along_edges")
        row = layout.row(align=True)
        row.operator("flatwork.import_dieline", icon="IMPORT")
        if obj and obj.type == "MESH" and not rig_at(obj) and _can_assemble(obj):
            row.operator("flatwork.assemble")
        if any(other.type == "CURVE" for other in selected_objects(context)):
            layout.operator("flatwork.sheet_from_dieline", icon="CURVE_DATA")
        if rig_at(obj):
            box = note(layout, "Press Space to play this rig.")
            if sheet_at(obj):
                box.operator("flatwork.edit_fold_steps")
                steps_panel.animation_buttons(box, has_rig=True)
        elif not is_folded(obj) and is_dieline(obj):
            note(layout, "Press Assemble to fold this sheet up.")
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
        elif fold_settings(obj).assembly_report and fold_settings(obj).steps:
            note(layout, message_in(fold_settings(obj), "assembly_report"))
        if obj and obj.type == "MESH" and not rig_at(obj):
            props(
                layout,
                fold_settings(obj),
                "thickness",
                "solid",
                "back_material",
                "progress" if is_folded(obj) else None,
            )
        if not (is_folded(obj) or rig_at(obj)):
            example_button(layout, "FOLD")


class FLATWORK_PT_fold_dieline(Panel):
    bl_label = "Board and Print"
    bl_parent_id = "FLATWORK_PT_fold"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return (is_folded(context.object) or is_dieline(context.object)) and not rig_at(context.object)

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = fold_settings(active_object(context))
        row = layout.row(align=True)
        row.operator_menu_enum("flatwork.choose_board", "board")
        row.operator("flatwork.choose_artwork", icon="IMAGE_DATA")
        props(layout, settings, "edge_material").active = settings.solid
        if settings.import_report:
            note(layout, message_in(settings, "import_report"))


def _can_assemble(obj: Object) -> bool:
    return not fold_settings(obj).steps or (is_dieline(obj) and has_only_drawn_steps(obj))


def draw_mesh_menu(menu: Menu, _: object) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator("flatwork.fold")
    menu.layout.menu("FLATWORK_MT_fold_methods")
    menu.layout.operator("flatwork.fold_along_edges")


CLASSES = (FLATWORK_MT_fold_methods, FLATWORK_PT_fold, *steps_panel.CLASSES, FLATWORK_PT_fold_dieline)
