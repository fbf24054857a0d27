"""Fog: what viewers see and have seen among obstacles, baked onto a plane."""

import bpy

from ...host.registry import Registry
from .data import frame_folder, roles, settings
from .jobs import fog_images
from .ui import file_operators, monitor, operators, panel, region_tool

_registry = Registry()


def register() -> None:
    _registry.classes((*settings.CLASSES, *roles.GROUPS.values()))
    _registry.classes((*operators.CLASSES, *file_operators.CLASSES, *region_tool.CLASSES, *panel.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_fog", settings.FogSettings)
    for name, group in roles.GROUPS.items():
        _registry.settings(bpy.types.Object, name, group)
    _registry.settings(bpy.types.Scene, "flatwork_fog", settings.FogSceneSettings)
    _registry.menu("TOPBAR_MT_file_import", file_operators.draw_import_menu)
    _registry.menu("TOPBAR_MT_file_export", file_operators.draw_export_menu)
    _registry.toolbar(region_tool.RegionTool, ["OBJECT"])
    _registry.drawing(monitor.draw_world, "POST_VIEW")
    _registry.handler(frame_folder.before_save, "save_pre")
    _registry.handler(frame_folder.after_failed_save, "save_post_fail")
    _registry.handler(frame_folder.after_save, "save_post")
    _registry.handler(fog_images.before_undo, "undo_pre", "redo_pre")
    _registry.handler(fog_images.after_undo, "undo_post", "redo_post")
    _registry.on_close(monitor.stop)


def unregister() -> None:
    _registry.close()
