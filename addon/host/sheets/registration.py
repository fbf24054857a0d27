"""Adding the sheets' settings and handlers to Blender."""

import bpy

from .. import changes
from ..registry import Registry
from . import applied, settings

_registry = Registry()


def register() -> None:
    _registry.classes(settings.CLASSES)
    _registry.settings(bpy.types.Object, "flatwork_fold", settings.FoldSettings)
    changes.listen(_registry, applied.after_update)
    _registry.handler(applied.after_load, "load_post")
    if isinstance(bpy.data, bpy.types.BlendData):
        applied.note_worlds()
    else:  # Blender keeps its data from an add-on while it enables it
        changes.later(applied.note_worlds)
        _registry.on_close(changes.cancel, applied.note_worlds)


def unregister() -> None:
    _registry.close()
