"""Pick: which face is under a pixel, exactly."""

import bpy

from ...host.registry import Registry
from . import operators, panel, picker, properties

_registry = Registry()


def register() -> None:
    _registry.classes((*properties.CLASSES, *operators.CLASSES, *panel.CLASSES))
    _registry.settings(bpy.types.WindowManager, "flatwork_pick", properties.PickSettings)
    _registry.handler(picker.forget, "load_pre")
    _registry.on_close(picker.forget)


def unregister() -> None:
    _registry.close()
