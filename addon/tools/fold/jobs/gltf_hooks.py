"""Keeping a carton from coming twice in Blender's own glTF export, which takes hidden objects too.

A sheet and its rig are the same carton. Where one of them is hidden from renders, the file gets only the other.
"""

from typing import Any

from bpy.types import Object

from ..data.rigs import is_rig, sheet_of, skin_of


class OneCarton:
    """An extension of the exporter, which calls its method by name."""

    def gather_tree_filter_tag_hook(self, tree: Any, _: dict[str, object]) -> None:
        nodes = [node for node in tree.nodes.values() if isinstance(node.blender_object, Object)]
        exported = {node.blender_object.original for node in nodes if node.keep_tag}
        doubles = {double for rig in filter(is_rig, exported) for double in _hidden_doubles(rig, exported)}
        for node in nodes:
            if node.blender_object.original in doubles:
                node.keep_tag = False


def _hidden_doubles(rig: Object, exported: set[Object]) -> list[Object]:
    sheet = sheet_of(rig)
    skin = skin_of(rig)
    if not (sheet and skin and {sheet, skin} <= exported) or sheet.hide_render == skin.hide_render:
        return []
    return [sheet] if sheet.hide_render else [rig, skin]
