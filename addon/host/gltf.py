"""Blender's glTF exporter."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ..core.errors import FlatworkError


def check_enabled() -> None:
    if "gltf" not in dir(bpy.ops.export_scene):
        raise FlatworkError("Blender's glTF add-on is off. Enable it in the Preferences.")


def exported(**options: Any) -> bytes:
    """The active scene as a .glb. What the exporter prints on its way is of no use to anyone."""
    check_enabled()
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        draft = Path(folder, "draft.glb")
        bpy.ops.export_scene.gltf(filepath=str(draft), export_format="GLB", use_active_scene=True, **options)
        return draft.read_bytes()


class WithoutDoubles:
    """An extension of the exporter, which calls its method by name. It takes hidden objects too, so rigs would come
    twice.

    Each of the `finders` takes the exported objects, and gives those of them that another stands in for.
    """

    def __init__(self, *finders: Any) -> None:
        self._finders = finders

    def gather_tree_filter_tag_hook(self, tree: Any, _: dict[str, object]) -> None:
        nodes = [node for node in tree.nodes.values() if isinstance(node.blender_object, bpy.types.Object)]
        taken = {node.blender_object.original for node in nodes if node.keep_tag}
        doubles = {double for find in self._finders for double in find(taken)}
        for node in nodes:
            if node.blender_object.original in doubles:
                node.keep_tag = False
