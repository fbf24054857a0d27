"""The Disc panel."""

from typing import Any, cast

from bpy.types import Context, Menu, UILayout

from ....core.messages import Message
from ....host.language import translate
from ....host.panels import Panel, between_changes, example_button, locked, main_button, note, props, text
from ....host.scene import active_object
from ....host.sheets.settings import is_folded
from ....host.storage import message_in
from ..data.settings import SHAPES, disc_scene_settings, disc_settings, is_disc
from ..jobs.build import EDITED, edited
from ..jobs.source import active_image


class FLATWORK_PT_disc(Panel):
    bl_label = "Disc"

    def fill(self, layout: UILayout, context: Context) -> None:
        row = main_button(layout)
        for shape, label, *_ in SHAPES:
            button = row.operator("flatwork.add_disc", text=label)
            button.shape = shape
            button.uncovered = True
        column = layout.column()
        image = active_image()
        column.label(text="Image for New Discs")
        column.template_ID(disc_scene_settings(), "image", open="image.open")
        if image and image != disc_scene_settings().image:
            text(column, Message("Using '{}'", image.name), "IMAGE_DATA")
        elif not image and not is_disc(context.object):
            note(layout, "Open an image, then press a shape.")
        layout.operator("flatwork.add_discs", text="Discs from Files...", icon="FILE_IMAGE")
        example_button(layout, "DISC")


class DiscPanel(Panel):
    bl_parent_id = "FLATWORK_PT_disc"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_disc(context.object)


class FLATWORK_PT_disc_shape(DiscPanel):
    bl_label = "Shape"

    def fill(self, layout: UILayout, context: Context) -> None:
        obj = active_object(context)
        settings = disc_settings(obj)
        if locked(layout, obj, settings):
            return
        by_hand = (
            settings.problem == EDITED if is_folded(obj) else obj.mode == "OBJECT" and between_changes(edited, obj)
        )
        if by_hand:
            row = note(layout, EDITED, "ERROR").row()
            row.operator("flatwork.settle_disc", text="Apply").action = "APPLY"
            row.operator("flatwork.settle_disc", text="Discard Edits").action = "DISCARD"
        elif settings.problem:
            note(layout, message_in(settings, "problem"), "ERROR")
        ring = settings.shape == "RING"
        layout.use_property_decorate = True
        props(
            layout,
            settings,
            "shape",
            "radius",
            "width" if ring else None,
            "fill",
            "start_angle",
            "clockwise",
            "segments",
        )
        if ring:
            props(layout, settings, "parts", "gap" if settings.parts > 1 else None, "round_caps")


class FLATWORK_PT_disc_image(DiscPanel):
    bl_label = "Image"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        settings = disc_settings(active_object(context))
        if not settings.atlas:
            layout.template_ID(settings, "image", open="image.open")
        props(layout, settings, "atlas", *(["sprite"] if settings.atlas else ["columns", "rows", "cell"]))
        placing = ["repeat"] if settings.mapping == "POLAR" else ["fit", "pan", "zoom", "rotation"]
        props(layout, settings, "mapping", *placing)


class FLATWORK_PT_disc_material(DiscPanel):
    bl_label = "Material"
    bl_options = {"DEFAULT_CLOSED"}

    def fill(self, layout: UILayout, context: Context) -> None:
        if overruled := message_in(disc_settings(active_object(context)), "overruled"):
            note(layout, overruled)
        props(layout, disc_settings(active_object(context)), "tint", "shading", "alpha_mode", "filtering")


def draw_add_menu(menu: Menu, _: object) -> None:
    menu.layout.separator()
    for shape, label, _description, icon, _number in SHAPES:
        name = translate(Message("Image {}", Message(label)))
        menu.layout.operator("flatwork.add_disc", text=name, translate=False, icon=cast(Any, icon)).shape = shape


CLASSES = (FLATWORK_PT_disc, FLATWORK_PT_disc_shape, FLATWORK_PT_disc_image, FLATWORK_PT_disc_material)
