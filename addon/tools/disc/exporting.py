"""Exporting a disc with a keyed fill to glTF, which cannot play that fill and takes the mesh at frame 0.

There the fill is mostly 0, and the disc would be left out. So the fill's modifier is off during the export, and the
file gets the whole disc, for the engine to play by its Sweep map.
"""

from typing import Any

import bpy

from . import keyed

_switched_off: list[str] = []


def before_gltf(settings: dict[str, Any]) -> None:
    after_gltf()
    if settings.get("gltf_current_frame"):  # the user asks for what shows now
        return
    for obj in bpy.data.objects:
        if not obj.library and (modifier := keyed.modifier_of(obj)) and modifier.show_viewport:
            modifier.show_viewport = False
            _switched_off.append(obj.name)


def after_gltf(*_: object) -> None:
    """Also runs before a save, as an export that fails does not call it."""
    while _switched_off:
        obj = bpy.data.objects.get(_switched_off.pop())
        if obj and (modifier := keyed.modifier_of(obj)):
            modifier.show_viewport = True


def list_as_addon(*_: object) -> None:
    """The exporter looks for its hooks in the add-ons of the preferences, where a package from pip is not."""
    package = (__package__ or "").removesuffix(".tools.disc")
    addons = bpy.context.preferences.addons
    if "." not in package and package not in addons:
        addons.new().module = package  # pyright: ignore[reportAttributeAccessIssue]


def unlist() -> None:
    package = (__package__ or "").removesuffix(".tools.disc")
    addons = bpy.context.preferences.addons
    if "." not in package and package in addons:
        addons.remove(addons[package])  # pyright: ignore[reportAttributeAccessIssue]
