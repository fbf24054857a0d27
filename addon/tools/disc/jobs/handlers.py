"""Noticing what no property callback tells: a fill's keys, an applied scale, and a picture that was reloaded."""

from contextlib import suppress

import bpy
from bpy.types import Image, Object

from ....core.errors import FlatworkError
from ....host.changes import Update
from ....host.storage import attempt_rebuild
from ....host.upgrades import FORMAT
from ..data.settings import disc_settings, is_disc
from . import keyed_fill, material, stand_ins
from .build import follow_scale, rebuild


def after_update(update: Update) -> None:
    for obj in update.transformed:
        follow_scale(obj)
    if update.images:
        _follow_pictures(set(update.images))
    if update.has_keys:
        _follow_all()
    else:
        for obj in update.objects:
            _follow(obj)


def after_load(*_: object) -> None:
    """For a scale that was applied, or a picture that was changed, where the add-on was not."""
    for obj in bpy.context.scene.objects:
        follow_scale(obj)
    _follow_pictures(set(bpy.data.images))


def _follow_pictures(changed: set[Image]) -> None:
    """A stand-in is a copy, so it is made again. While a picture is being painted, that waits until it is saved."""
    if not any(stand_ins.CHECKSUM in image for image in bpy.data.images):
        return
    for obj in filter(_is_followed, bpy.context.scene.objects):
        settings = disc_settings(obj)
        with suppress(FlatworkError):  # a picture that has gone missing leaves its copy showing
            if settings.image and settings.image in changed and not settings.image.is_dirty and material.outdated(obj):
                attempt_rebuild(obj, settings, rebuild)


def _is_followed(obj: Object) -> bool:
    return is_disc(obj) and not obj.library and obj.mode == "OBJECT" and disc_settings(obj).version <= FORMAT


def before_frame(*_: object) -> None:
    """For scripts, which can key a fill and change the frame with no update in between."""
    if not getattr(bpy.context.screen, "is_animation_playing", False):
        _follow_all()


def before_save(*_: object) -> None:
    _follow_all(drivers=True)


def _follow_all(drivers: bool = False) -> None:
    for obj in bpy.data.objects:
        if obj.animation_data:
            _follow(obj, drivers)


def _follow(obj: Object, drivers: bool = False) -> None:
    if not _is_followed(obj):
        return
    settings = disc_settings(obj)
    if keyed_fill.is_animated(obj) != bool(keyed_fill.modifier_of(obj)) and not settings.problem:
        attempt_rebuild(obj, settings, rebuild)
    if keyed_fill.modifier_of(obj):
        keyed_fill.mirror(obj, drivers)
