"""Fog: what viewers see and have seen among obstacles, baked onto a plane."""

import bpy

from ...host.registry import Registry
from . import exchange, operators, panel, properties, sequence, watch

_registry = Registry()


def register() -> None:
    _registry.classes((*properties.CLASSES, *operators.CLASSES, *exchange.CLASSES, *panel.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_fog", properties.FogSettings)
    _registry.settings(bpy.types.Object, "flatwork_viewer", properties.ViewerSettings)
    _registry.settings(bpy.types.Object, "flatwork_obstacle", properties.ObstacleSettings)
    _registry.settings(bpy.types.Scene, "flatwork_fog", properties.FogSceneSettings)
    _registry.menu("TOPBAR_MT_file_import", exchange.draw_import_menu)
    _registry.menu("TOPBAR_MT_file_export", exchange.draw_export_menu)
    _registry.drawing(watch.draw_world, "POST_VIEW")
    _registry.handler(watch.forget, "load_pre", "undo_pre", "redo_pre")
    _registry.handler(sequence.after_save, "save_post")
    _registry.on_close(watch.forget)


def unregister() -> None:
    _registry.close()
