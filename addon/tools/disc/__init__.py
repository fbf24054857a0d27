"""Disc: an image on a circle, ring or fan mesh."""

import bpy

from ...host import sheets
from ...host.registry import Registry
from . import build, exporting, gizmos, operators, panel, properties, watch

_registry = Registry()


def register() -> None:
    _registry.classes((*properties.CLASSES, *operators.CLASSES, *panel.CLASSES, *gizmos.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_disc", properties.DiscSettings)
    _registry.settings(bpy.types.Scene, "flatwork_disc", properties.DiscSceneSettings)
    _registry.menu("VIEW3D_MT_mesh_add", panel.draw_add_menu)
    _registry.handler(watch.after_update, "depsgraph_update_post")
    _registry.handler(watch.before_frame, "frame_change_pre")
    _registry.handler(watch.before_save, "save_pre")
    _registry.handler(watch.after_load, "load_post")
    _registry.handler(exporting.after_gltf, "save_pre", "load_pre")
    _registry.handler(exporting.list_as_addon, "load_post")
    exporting.list_as_addon()
    _registry.on_close(exporting.unlist)
    sheets.flat_mesh_moved[:] = [build.follow_scale]


def unregister() -> None:
    _registry.close()
