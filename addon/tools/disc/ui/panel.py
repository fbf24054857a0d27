"""The Disc panel. Its top adds new discs, and a sub-panel that is named after the active one edits that."""

from typing import Any, cast

import bpy
from bpy.types import Context, Menu, Object, UILayout

from ....core.errors import FlatworkError
from ....core.messages import Message
from ....host.language import translate
from ....host.mesh import mesh_of
from ....host.panels import Panel, between_changes, example_button, locked, main_button, note, props, text
from ....host.scene import active_object
from ....host.sheets.settings import is_folded
from ....host.storage import message_in
from ..data.settings import DiscSettings, disc_scene_settings, disc_settings, is_disc
from ..jobs.build import EDITED, edited
from ..jobs.rigging import disc_of
from ..jobs.source import active_image, animation_names
from . import thumbnails

# What the menus offer to add: a label, an icon, and the operator's arguments.
PRESETS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    (Message("Circle"), "MESH_CIRCLE", {}),
    (Message("Ring"), "MESH_TORUS", {"shape": "RING"}),
    (Message("Fan"), "MESH_CONE", {"shape": "FAN"}),
    (Message("Token"), "USER", {"as_token": True}),
    (Message("Card"), "MESH_PLANE", {"outline": "RECTANGLE"}),
    (Message("Cut-out"), "IMAGE_ALPHA", {"outline": "ALPHA"}),
)


def outline_settings(settings: Any) -> tuple[str, ...]:
    """Those that count for the outline of a disc, or of an operator that adds one."""
    by_outline = {"POLYGON": ("sides", "corner_radius"), "RECTANGLE": ("corner_radius",), "ALPHA": ("tolerance",)}
    return by_outline.get(settings.outline, ())


def traces_to_nothing(obj: Object) -> bool:
    settings = disc_settings(obj)
    return settings.outline == "ALPHA" and settings.fill > 0 and not mesh_of(obj).polygons


def _add_button(layout: UILayout, label: str, icon: str, **arguments: Any) -> None:
    button = layout.operator("flatwork.add_disc", text=translate(label), translate=False, icon=cast(Any, icon))
    for name, value in ({"shape": "CIRCLE"} | arguments).items():
        setattr(button, name, value)


class FLATWORK_MT_add_disc(Menu):
    bl_label = Message("Add Disc")

    def draw(self, context: Context) -> None:
        layout = cast(UILayout, self.layout)
        layout.operator_context = "INVOKE_DEFAULT"
        for label, icon, arguments in PRESETS:
            _add_button(layout, label, icon, uncovered=True, **arguments)
        layout.separator()
        layout.operator("flatwork.add_discs", text="Tokens from Files...", icon="FILE_IMAGE").as_token = True


class FLATWORK_PT_disc(Panel):
    bl_label = "Disc"

    def fill(self, layout: UILayout, context: Context) -> None:
        row = main_button(layout)
        _add_button(row, Message("Add Disc"), "ADD", uncovered=True)
        row.menu("FLATWORK_MT_add_disc", text="", icon="DOWNARROW_HLT")
        column = layout.column()
        image = active_image()
        column.label(text="Image for New Discs")
        column.template_ID(disc_scene_settings(), "image", open="image.open")
        if image and image != disc_scene_settings().image:
            text(column, Message("Using '{}'", image.name), "IMAGE_DATA")
        elif not image and not is_disc(context.object):
            note(layout, "Open an image, then press Add Disc.")
        layout.operator("flatwork.add_discs", text="Discs from Files...", icon="FILE_IMAGE")
        if disc := disc_of(context.object):
            box = note(layout, Message("This copy plays the fill of '{}' in glTF.", disc.name))
            box.operator("flatwork.edit_rigged_disc", icon="BACK")
        elif not is_disc(context.object):
            example_button(layout, "DISC")


class FLATWORK_PT_disc_shape(Panel):
    bl_parent_id = "FLATWORK_PT_disc"
    bl_label = ""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_disc(context.object)

    def draw_header(self, context: Context) -> None:
        text(cast(UILayout, self.layout), Message("Edit '{}'", active_object(context).name), "GREASEPENCIL")

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = active_object(context)
        settings = disc_settings(obj)
        if locked(layout, obj, settings):
            return
        _draw_trouble(layout, obj, settings)
        layout.use_property_decorate = True
        turn = "corner_angle" if settings.outline == "POLYGON" else None
        props(layout, settings, "outline", *outline_settings(settings), turn)
        props(layout, settings, "shape", "radius", "width" if settings.shape == "RING" else None, "fill")
        props(layout, settings, "border", "thickness")
        column = props(layout, settings, "tint", "border_color" if settings.border or settings.thickness else None)
        row = column.row(heading="Background", align=True)
        row.prop(settings, "use_background", text="")
        swatch = row.row(align=True)
        swatch.active = settings.use_background
        swatch.prop(settings, "background_color", text="")
        if overruled := message_in(settings, "overruled"):
            note(layout, overruled)


def _draw_trouble(layout: UILayout, obj: Object, settings: DiscSettings) -> None:
    if settings.problem == EDITED if is_folded(obj) else obj.mode == "OBJECT" and between_changes(edited, obj):
        row = note(layout, EDITED, "ERROR").row()
        row.operator("flatwork.settle_disc", text="Apply").action = "APPLY"
        row.operator("flatwork.settle_disc", text="Discard Edits").action = "DISCARD"
    elif settings.problem:
        note(layout, message_in(settings, "problem"), "ERROR")
    elif traces_to_nothing(obj):
        note(layout, "The picture has no opaque pixels here, so there is nothing to show.")


class DiscPanel(Panel):
    bl_parent_id = "FLATWORK_PT_disc_shape"
    bl_options = {"DEFAULT_CLOSED"}


class FLATWORK_PT_disc_image(DiscPanel):
    bl_label = "Picture"

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = disc_settings(active_object(context))
        has_pivot = settings.outline in ("RECTANGLE", "ALPHA")
        if not settings.atlas:
            layout.template_ID(settings, "image", open="image.open")
        props(layout, settings, "atlas")
        if settings.atlas:
            thumbnails.draw(layout, context)
            props(layout, settings, "sprite", "use_pivot" if has_pivot else None)
        else:
            props(layout, settings, "columns", "rows", "cell")
        if settings.animation or _has_animations(settings):
            props(
                layout, settings, "animation", *(("first_frame", "sprite_rate", "loop") if settings.animation else ())
            )
        if settings.mapping == "POLAR":
            props(layout, settings, "mapping", "repeat")
        elif settings.outline != "ALPHA":
            props(layout, settings, "mapping", "fit", "pan", "zoom", "rotation")


def _has_animations(settings: DiscSettings) -> bool:
    try:
        return bool(animation_names(settings))
    except FlatworkError:
        return False


class FLATWORK_PT_disc_sweep(DiscPanel):
    bl_label = "Sweep"

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = disc_settings(active_object(context))
        props(layout, settings, "start_angle", "clockwise", "segments")
        if settings.shape == "RING":
            props(layout, settings, "parts", "gap" if settings.parts > 1 else None, "round_caps")


class FLATWORK_PT_disc_material(DiscPanel):
    bl_label = "Material"

    def fill(self, layout: UILayout, context: Context) -> None:
        props(layout, disc_settings(active_object(context)), "shading", "alpha_mode", "filtering")


class FLATWORK_PT_disc_export(DiscPanel):
    bl_label = "Export"
    bl_options: Any = set()

    def fill(self, layout: UILayout, context: Context) -> None:
        layout.operator("flatwork.render_discs", text="Render Tokens...", icon="RENDER_STILL")
        layout.operator("flatwork.rig_fill", icon="SHAPEKEY_DATA")


def draw_add_menu(menu: Menu, _: object) -> None:
    layout = cast(UILayout, menu.layout)
    layout.separator()
    for label, icon, arguments in PRESETS:
        _add_button(layout, Message("Image {}", label), icon, **arguments)


CLASSES: tuple[type[bpy.types.Panel | Menu], ...] = (
    FLATWORK_MT_add_disc,
    FLATWORK_PT_disc,
    FLATWORK_PT_disc_shape,
    FLATWORK_PT_disc_image,
    FLATWORK_PT_disc_sweep,
    FLATWORK_PT_disc_material,
    FLATWORK_PT_disc_export,
)
