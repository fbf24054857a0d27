"""Fog: what viewers see and have seen among obstacles, baked onto a plane."""

import bpy

from ...host.registry import Registry
from .data import frame_folder, settings
from .ui import file_operators, monitor, operators, panel

_registry = Registry()


def register() -> None:
    _registry.classes((*settings.CLASSES, *operators.CLASSES, *file_operators.CLASSES, *panel.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_fog", settings.FogSettings)
    _registry.settings(bpy.types.Object, "flatwork_viewer", settings.ViewerSettings)
    _registry.settings(bpy.types.Object, "flatwork_obstacle", settings.ObstacleSettings)
    _registry.settings(bpy.types.Scene, "flatwork_fog", settings.FogSceneSettings)
    _registry.menu("TOPBAR_MT_file_import", file_operators.draw_import_menu)
    _registry.menu("TOPBAR_MT_file_export", file_operators.draw_export_menu)
    _registry.drawing(monitor.draw_world, "POST_VIEW")
    _registry.handler(frame_folder.after_save, "save_post")
    _registry.on_close(monitor.stop)


def unregister() -> None:
    _registry.close()
