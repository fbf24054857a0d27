"""Exporting a disc with a keyed fill to glTF, which cannot play that fill and takes the mesh at frame 0.

There the fill is mostly 0, and the disc would be left out. So the fill's modifier is off during the export, and the
file gets the whole disc, for the engine to play by its Sweep map. A disc whose rigged copy is exported is left out.
"""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Object

from . import keyed_fill
from .rigging import disc_of

# What an export has switched off, and must switch on again.
_export = ExitStack()
PACKAGE = (__package__ or "").removesuffix(".tools.disc.jobs")


def before_gltf(options: dict[str, object]) -> None:
    after_gltf()
    if options.get("gltf_current_frame"):  # the user asks for what shows now
        return
    for obj in bpy.data.objects:
        if not obj.library and (modifier := keyed_fill.modifier_of(obj)) and modifier.show_viewport:
            modifier.show_viewport = False
            _export.callback(_switch_on, obj.name)


def after_gltf(*_: object) -> None:
    """Also runs before a save, as an export that fails does not call it."""
    _export.close()


def _switch_on(name: str) -> None:
    if (obj := bpy.data.objects.get(name)) and (modifier := keyed_fill.modifier_of(obj)):
        modifier.show_viewport = True


def doubles(exported: set[Object]) -> list[Object]:
    """A disc gives way to its rigged copies that render, and those that do not render give way to either."""
    found = []
    for disc in filter(None, {disc_of(obj) for obj in exported}):
        copies = [obj for obj in exported if disc_of(obj) == disc]
        hidden = [copy for copy in copies if copy.hide_render]
        if len(hidden) < len(copies):
            found += [disc, *hidden]
        elif disc in exported:
            found += hidden
    return found


def list_as_addon(*_: object) -> None:
    """The exporter looks for its hooks in the add-ons of the preferences, where a package from pip is not."""
    addons: Any = bpy.context.preferences.addons
    if "." not in PACKAGE and PACKAGE not in addons:
        addons.new().module = PACKAGE


def unlist() -> None:
    addons: Any = bpy.context.preferences.addons
    if "." not in PACKAGE and PACKAGE in addons:
        addons.remove(addons[PACKAGE])
