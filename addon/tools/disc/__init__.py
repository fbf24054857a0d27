"""Disc: an image on a round, polygonal, rectangular or traced mesh."""

import bpy

from ...host import changes
from ...host.registry import Registry
from .data import settings
from .jobs import gltf_hooks, handlers, keyed_fill
from .ui import export_operators, gizmos, operators, panel, thumbnails

_registry = Registry()


def register() -> None:
    _registry.classes(
        (*settings.CLASSES, *operators.CLASSES, *export_operators.CLASSES, *panel.CLASSES, *gizmos.CLASSES)
    )
    _registry.settings(bpy.types.Object, "flatwork_disc", settings.DiscSettings)
    _registry.settings(bpy.types.Scene, "flatwork_disc", settings.DiscSceneSettings)
    _registry.menu("VIEW3D_MT_mesh_add", panel.draw_add_menu)
    thumbnails.register(_registry)
    changes.listen(_registry, handlers.after_update)
    _registry.handler(handlers.before_frame, "frame_change_pre")
    _registry.handler(handlers.before_save, "save_pre")
    _registry.handler(handlers.after_load, "load_post")
    _registry.handler(gltf_hooks.after_gltf, "save_pre", "load_pre")
    _registry.handler(gltf_hooks.list_as_addon, "load_post")
    gltf_hooks.list_as_addon()
    _registry.on_close(gltf_hooks.unlist)
    _registry.on_close(keyed_fill.hand_over)


def unregister() -> None:
    _registry.close()
