"""Pick: which face is under a pixel, exactly."""

import bpy

from ...host.registry import Registry
from . import hover, operators, panel, picker, properties, tool

_registry = Registry()


def _forget(*_: object) -> None:
    picker.shared.cache_clear()
    hover.shared.cache_clear()


def register() -> None:
    _registry.classes((*properties.CLASSES, *operators.CLASSES, *panel.CLASSES, *tool.CLASSES))
    _registry.settings(bpy.types.WindowManager, "flatwork_pick", properties.PickSettings)
    _registry.toolbar(tool.PickTool)
    _registry.drawing(tool.draw_world, "POST_VIEW")
    _registry.drawing(tool.draw_pixels, "POST_PIXEL")
    _registry.handler(_forget, "load_pre")
    _registry.on_close(_forget)


def unregister() -> None:
    _registry.close()
