"""Fold: faces folded along a line, like paper."""

import bpy

from ...host.registry import Registry
from .data.rigs import FoldRig
from .ui import (
    crease_overlay,
    dieline_operators,
    draw_operator,
    file_operators,
    gizmos,
    operators,
    panel,
    refused_drawing,
    rig_operators,
    step_operators,
)

_registry = Registry()


def register() -> None:
    _registry.classes((draw_operator.FLATWORK_OT_fold, *operators.CLASSES, *file_operators.CLASSES, *panel.CLASSES))
    _registry.classes((FoldRig, *rig_operators.CLASSES, *step_operators.CLASSES, *gizmos.CLASSES))
    _registry.classes(dieline_operators.CLASSES)
    _registry.settings(bpy.types.Object, "flatwork_rig", FoldRig)
    _registry.menu("VIEW3D_MT_edit_mesh", panel.draw_mesh_menu)
    _registry.menu("TOPBAR_MT_file_import", file_operators.draw_import_menu)
    _registry.menu("TOPBAR_MT_file_export", file_operators.draw_export_menu)
    _registry.toolbar(draw_operator.FoldTool)
    _registry.drawing(crease_overlay.draw, "POST_VIEW")
    _registry.drawing(refused_drawing.draw, "POST_VIEW")
    _registry.click(step_operators.FLATWORK_OT_choose_fold_step.bl_idname)


def unregister() -> None:
    _registry.close()
