"""Fold: faces folded along a line, like paper."""

import bpy

from ...host import sheets
from ...host.registry import Registry
from . import applied, build, draw, file_operators, flat, operators, panel, properties

_registry = Registry()


def register() -> None:
    _registry.classes(
        (*properties.CLASSES, draw.FLATWORK_OT_fold, *operators.CLASSES, *file_operators.CLASSES, *panel.CLASSES)
    )
    _registry.settings(bpy.types.Object, "flatwork_fold", properties.FoldSettings)
    _registry.menu("VIEW3D_MT_edit_mesh", panel.draw_mesh_menu)
    _registry.menu("TOPBAR_MT_file_import", file_operators.draw_import_menu)
    _registry.menu("TOPBAR_MT_file_export", file_operators.draw_export_menu)
    _registry.toolbar(draw.FoldTool)
    _registry.handler(applied.after_update, "depsgraph_update_post")
    _registry.handler(applied.after_load, "load_post")
    _registry.on_close(build.forget)
    sheets.unfolders[:] = [flat.laid_flat]


def unregister() -> None:
    _registry.close()
