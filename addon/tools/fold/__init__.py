"""Fold: faces folded along a line, like paper."""

import bpy

from ...host.registry import Registry
from . import draw, history, operators, panel, properties

_registry = Registry()


def register() -> None:
    _registry.classes((*properties.CLASSES, draw.FLATWORK_OT_fold, *operators.CLASSES, *panel.CLASSES))
    _registry.settings(bpy.types.Object, "flatwork_fold", properties.FoldSettings)
    _registry.menu("VIEW3D_MT_edit_mesh", panel.draw_mesh_menu)
    _registry.on_close(history.forget)


def unregister() -> None:
    _registry.close()
