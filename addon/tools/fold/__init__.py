"""Fold: faces folded along a line, like paper."""

import bpy

from ...host.registry import Registry
from .data.rigs import FoldRig
from .ui import draw_operator, file_operators, operators, panel, rig_operators

_registry = Registry()


def register() -> None:
    _registry.classes((draw_operator.FLATWORK_OT_fold, *operators.CLASSES, *file_operators.CLASSES, *panel.CLASSES))
    _registry.classes((FoldRig, *rig_operators.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_rig", FoldRig)
    _registry.menu("VIEW3D_MT_edit_mesh", panel.draw_mesh_menu)
    _registry.menu("TOPBAR_MT_file_import", file_operators.draw_import_menu)
    _registry.menu("TOPBAR_MT_file_export", file_operators.draw_export_menu)
    _registry.toolbar(draw_operator.FoldTool)


def unregister() -> None:
    _registry.close()
