"""Fog: what viewers see and have seen among obstacles, baked onto a plane."""

import bpy

from ...host.registry import Registry
from . import operators, panel, properties

_registry = Registry()


def register() -> None:
    _registry.classes((*properties.CLASSES, *operators.CLASSES, *panel.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_fog", properties.FogSettings)
    _registry.settings(bpy.types.Object, "flatwork_viewer", properties.ViewerSettings)
    _registry.settings(bpy.types.Object, "flatwork_obstacle", properties.ObstacleSettings)
    _registry.settings(bpy.types.Scene, "flatwork_fog", properties.FogSceneSettings)


def unregister() -> None:
    _registry.close()
