"""What all sidebar panels share."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, Object, UILayout

from ..core.cache import Cache
from ..core.errors import FlatworkError
from . import changes
from .caches import Kept
from .language import translate, wrap
from .storage import Versioned, check_writable

# The mean width of a letter, and the room that a box and an icon take, in pixels at UI scale 1.
LETTER = 5.9
FRAME = 84
_answers = Kept(lambda: Cache[bool](4))


class Panel(bpy.types.Panel):
    """A subclass has `fill`, which gets a layout in Blender's property style."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Flatwork"

    def draw(self, context: Context) -> None:
        self.fill(split(self.layout), context)

    def fill(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError


def split(layout: UILayout | None) -> UILayout:
    assert layout is not None
    layout.use_property_split = True
    layout.use_property_decorate = False
    return layout


def main_button(layout: UILayout) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def note(layout: UILayout | None, text: str, icon: Any = "INFO") -> UILayout:
    """A box of text, wrapped to the sidebar's width."""
    context = bpy.context
    width = (context.region.width / (context.preferences.system.ui_scale or 1) - FRAME) / LETTER
    box = layout.box()
    column = box.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(wrap(translate(text), max(12, int(width)))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
    return box


def text(layout: UILayout, sentence: str, icon: Any = "NONE") -> None:
    """A label that has names or numbers in it."""
    layout.label(text=translate(sentence), icon=icon, translate=False)


def locked(layout: UILayout, obj: Object, settings: Versioned) -> bool:
    """Say so if the object is linked or of a newer format."""
    try:
        check_writable(obj, settings)
    except FlatworkError as error:
        note(layout, error.message, "LOCKED")
        return True
    return False


def props(layout: UILayout, data: bpy.types.bpy_struct, *names: str | None) -> UILayout:
    """A column of properties. A name that is None is left out."""
    column = layout.column()
    for name in filter(None, names):
        column.prop(data, name)
    return column


def between_changes(question: Callable[[Object], bool], obj: Object) -> bool:
    """Ask a slow question about an object once for each change to the scene, not for each redraw."""
    return _answers().get((question, obj.session_uid, changes.revision()), lambda: question(obj))


def example_button(layout: UILayout, tool: str) -> None:
    layout.operator("flatwork.add_example", icon="SCENE_DATA").tool = tool
