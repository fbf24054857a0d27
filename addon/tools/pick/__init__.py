"""Pick: which face is under a pixel, exactly."""

import bpy

from ...host.registry import Registry
from .data import settings
from .ui import operators, panel, toolbar

_registry = Registry()


def register() -> None:
    _registry.classes((*settings.CLASSES, *operators.CLASSES, *panel.CLASSES, *toolbar.CLASSES))
    _registry.settings(bpy.types.WindowManager, "flatwork_pick", settings.PickSettings)
    _registry.toolbar(toolbar.PickTool)
    _registry.drawing(toolbar.draw_world, "POST_VIEW")
    _registry.drawing(toolbar.draw_pixels, "POST_PIXEL")


def unregister() -> None:
    _registry.close()
