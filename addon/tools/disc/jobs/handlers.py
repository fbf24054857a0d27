"""Noticing what no property callback tells: a fill's keys, an applied scale, and a picture that was reloaded."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Image, Object

from ....core.errors import FlatworkError
from ....host import animation
from ....host.changes import Update
from ....host.storage import attempt_rebuild
from ....host.upgrades import FORMAT
from ..data.look import IMAGE
from ..data.settings import disc_settings, is_disc
from . import keyed_fill, looks, source, stand_ins, tracing
from .build import follow_scale, rebuild


def after_update(update: Update) -> None:
    for obj in update.transformed:
        follow_scale(obj)
    # Of a reload, Blender may tell only by the materials that show the image.
    shown = (own.get(IMAGE) for own in update.materials if not update.objects)
    if reloaded := {*update.images, *filter(None, shown)}:
        source.forget_pixels()
        _follow_pictures(reloaded, tracing.outdated)
    if update.images:
        _follow_stand_ins(set(update.images))
    for obj in {*update.objects, *_unlisted_users(update)}:
        if obj.animation_data or obj.modifiers:
            _follow(obj)


def _unlisted_users(update: Update) -> list[Object]:
    """Blender does not always list an object with its action: not if that is muted, or has just lost its last key."""
    if not update.actions:
        return []
    listed = Counter(action for obj in update.objects for action in animation.actions_of(obj))
    sought = {action for action in update.actions if action.users - action.use_fake_user > listed[action]}
    return [obj for obj in bpy.data.objects if sought.intersection(animation.actions_of(obj))] if sought else []


def after_load(*_: object) -> None:
    """For a scale that was applied, or a picture that was changed, where the add-on was not."""
    for obj in bpy.context.scene.objects:
        follow_scale(obj)
    follow_files(set(bpy.data.images))


def follow_files(images: set[Image]) -> None:
    """Blender does not always tell when a script reloads an image."""
    _follow_pictures(images, tracing.outdated)
    _follow_stand_ins(images)


def _follow_stand_ins(changed: set[Image]) -> None:
    if any(stand_ins.CHECKSUM in image for image in bpy.data.images):
        _follow_pictures(changed, looks.outdated)


def _follow_pictures(changed: set[Image], is_outdated: Callable[[Object], bool]) -> None:
    """What was made from a picture is made again. While that is being painted, this waits until it is saved."""
    for obj in filter(_is_followed, bpy.context.scene.objects):
        settings = disc_settings(obj)
        with suppress(FlatworkError):  # a picture that has gone missing leaves its copy showing
            if settings.image and settings.image in changed and not settings.image.is_dirty and is_outdated(obj):
                attempt_rebuild(obj, settings, rebuild)


def _is_followed(obj: Object) -> bool:
    return is_disc(obj) and not obj.library and obj.mode == "OBJECT" and disc_settings(obj).version <= FORMAT


def before_frame(*_: object) -> None:
    """For scripts, which can key a fill and change the frame with no update in between."""
    if not getattr(bpy.context.screen, "is_animation_playing", False):
        _follow_all()


def before_save(*_: object) -> None:
    _follow_all(drivers=True)
    for obj in bpy.data.objects:
        keyed_fill.copy_value(obj)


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
