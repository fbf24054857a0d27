"""Noticing what no property callback tells: a fill's keys, an applied scale, and a picture that was reloaded."""

from contextlib import suppress
from typing import Any

import bpy

from ...core.errors import FlatworkError
from ...host.scene import sparing_unused
from ...host.sheets import transformed
from ...host.storage import FORMAT, is_rebuilding
from . import keyed, material, stand_ins
from .build import follow_scale, is_disc
from .properties import LIVE


@sparing_unused()
def after_update(_: Any, depsgraph: Any) -> None:
    for obj in transformed(depsgraph):
        follow_scale(obj)
    if depsgraph.id_type_updated("IMAGE") and not is_rebuilding():
        _follow_pictures({own.id.original for own in depsgraph.updates if isinstance(own.id, bpy.types.Image)})
    if depsgraph.id_type_updated("ACTION"):
        _follow_all()
    elif depsgraph.id_type_updated("OBJECT"):
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Object):
                _follow(update.id.original)


def after_load(*_: Any) -> None:
    """For a scale that was applied, or a picture that was changed, where the add-on was not."""
    for obj in bpy.context.scene.objects:
        follow_scale(obj)
    _follow_pictures(set(bpy.data.images))


def _follow_pictures(changed: set[Any]) -> None:
    """A stand-in is a copy, so it is made again. While a picture is being painted, that waits until it is saved."""
    if not any(stand_ins.CHECKSUM in image for image in bpy.data.images):
        return
    for obj in filter(_is_followed, bpy.context.scene.objects):
        settings = obj.flatwork_disc
        with suppress(FlatworkError):  # a picture that has gone missing leaves its copy showing
            if settings.image in changed and not settings.image.is_dirty and material.outdated(obj):
                LIVE["update"](settings, bpy.context)


def _is_followed(obj: Any) -> bool:
    return is_disc(obj) and not obj.library and obj.mode == "OBJECT" and obj.flatwork_disc.version <= FORMAT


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
    if not _is_followed(obj):
        return
    settings = obj.flatwork_disc
    if keyed.is_animated(obj) != bool(keyed.modifier_of(obj)) and not settings.problem:
        LIVE["update"](settings, bpy.context)
    if keyed.modifier_of(obj):
        keyed.mirror(obj, drivers)
