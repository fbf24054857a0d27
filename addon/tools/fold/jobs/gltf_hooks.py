"""Keeping a carton from coming twice in Blender's own glTF export, which takes hidden objects too.

A sheet and its rig are the same carton. Where one of them is hidden from renders, the file gets only the other.
"""

from bpy.types import Object

from ..data.rigs import is_rig, sheet_of, skin_of


def doubles(exported: set[Object]) -> list[Object]:
    return [double for rig in filter(is_rig, exported) for double in _hidden_doubles(rig, exported)]


def _hidden_doubles(rig: Object, exported: set[Object]) -> list[Object]:
    sheet = sheet_of(rig)
    skin = skin_of(rig)
    if not (sheet and skin and {sheet, skin} <= exported) or sheet.hide_render == skin.hide_render:
        return []
    return [sheet] if sheet.hide_render else [rig, skin]
