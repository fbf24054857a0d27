"""Pick: which face is under a pixel, exactly."""

import bpy

from ...host import changes
from ...host.registry import Registry
from .data import settings
from .jobs import viewport
from .ui import gestures, highlight, operators, panel, toolbar

_registry = Registry()


def register() -> None:
    _registry.classes((*settings.CLASSES, *operators.CLASSES, *gestures.CLASSES, *panel.CLASSES, *toolbar.CLASSES))
    _registry.settings(bpy.types.WindowManager, "flatwork_pick", settings.PickSettings)
    _registry.toolbar(toolbar.PickTool, toolbar.MODES)
    _registry.menu("TOPBAR_MT_file_export", panel.draw_export_menu)
    changes.listen(_registry, viewport.forget_pictures)
    _registry.on_close(changes.cancel, highlight.work_out)
    _registry.on_close(changes.cancel, toolbar.pointer_rests)
    _registry.drawing(toolbar.draw_world, "POST_VIEW")
    _registry.drawing(toolbar.draw_pixels, "POST_PIXEL")


def unregister() -> None:
    _registry.close()
