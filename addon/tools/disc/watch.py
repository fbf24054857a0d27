"""Noticing that a fill has gained or lost its keys, or that a scale was applied, which no property callback tells."""

from typing import Any

import bpy

from ...host.sheets import transformed
from ...host.storage import FORMAT
from . import keyed
from .build import follow_scale, is_disc
from .properties import LIVE


def after_update(_: Any, depsgraph: Any) -> None:
    for obj in transformed(depsgraph):
        follow_scale(obj)
    if depsgraph.id_type_updated("ACTION"):
        _follow_all()
    elif depsgraph.id_type_updated("OBJECT"):
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Object):
                _follow(update.id.original)


def after_load(*_: Any) -> None:
    """For a scale that was applied where the add-on was not."""
    for obj in bpy.context.scene.objects:
        follow_scale(obj)


def before_frame(*_: Any) -> None:
    """For scripts, which can key a fill and change the frame with no update in between."""
    if not getattr(bpy.context.screen, "is_animation_playing", False):
        _follow_all()


def before_save(*_: Any) -> None:
    _follow_all(drivers=True)


def _follow_all(drivers: bool = False) -> None:
    for obj in bpy.data.objects:
        if obj.animation_data:
            _follow(obj, drivers)


def _follow(obj: Any, drivers: bool = False) -> None:
    if not is_disc(obj) or obj.library or obj.mode != "OBJECT" or obj.flatwork_disc.version > FORMAT:
        return
    settings = obj.flatwork_disc
    if keyed.is_animated(obj) != bool(keyed.modifier_of(obj)) and not settings.problem:
        LIVE["update"](settings, bpy.context)
    if keyed.modifier_of(obj):
        keyed.mirror(obj, drivers)
