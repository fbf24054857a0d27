"""The format version, and all that reads data of an earlier format as today's.

Nothing is rewritten when a file opens, as it may be linked, or opened where the add-on is not. Old data is read through
these functions, and is stored in the present format when it is next rebuilt. A new setting raises the format, but needs
no function here if its default gives what earlier files showed.
"""

from pathlib import Path
from typing import Any

from bpy.types import Image, Material, NodeTree, Object

from ..core.errors import FlatworkError
from ..core.messages import Message
from ..formats.files import safe_name
from .nodes import ROLE, SWEEP_TAG

FORMAT = 4


def check_version(name: str, version: float) -> None:
    if version > FORMAT:
        raise FlatworkError(
            Message("'{}' was made by a newer Flatwork, and is left as it is. Update the add-on.", name)
        )


# From format 1. Its discs also lack `upright`, so a photo stays as it is stored until the image is chosen again.

_DISC_NODES = "flatwork_disc_nodes"


def give_roles(material: Material, fresh: Material) -> None:
    """Its nodes have no roles. They take those of a material made afresh: Blender lists nodes as they were made."""
    if any(ROLE in node for node in material.node_tree.nodes):
        return
    waiting = list(fresh.node_tree.nodes)
    for node in material.node_tree.nodes:
        if twin := next((own for own in waiting if own.bl_idname == node.bl_idname), None):
            node[ROLE] = twin[ROLE]
            waiting.remove(twin)


def disc_image(material: Material, key: str) -> Image | None:
    """A disc's material does not name its image under `key`, and has it in the first of its image nodes."""
    if _DISC_NODES not in material:
        return material.get(key)
    return next((getattr(node, "image", None) for node in material.node_tree.nodes if node.type == "TEX_IMAGE"), None)


def drop_disc_marks(material: Material) -> None:
    """For a disc's material that has been brought up to date."""
    material.pop(_DISC_NODES, None)


def lets_caps_stand_out(group: NodeTree) -> bool:
    """Its node group for a keyed fill lets a flattened round cap stand out of the sweep."""
    return group[SWEEP_TAG] < 2


def knows_only_plain_discs(group: NodeTree) -> bool:
    """Up to format 3, that group has no inputs for an outline or a thickness."""
    return group[SWEEP_TAG] < 3


def fog_numbers(material: Material, key: str) -> str | None:
    """A fog's material has just true under `key`, and not the numbers that its nodes were made from."""
    stored = material.get(key)
    return stored if isinstance(stored, str) else None


def fog_surface_differs(child: Object, key: str, fingerprint: str) -> bool:
    """A fog's child plane has just true under `key`, and no fingerprint. It was made as one quad."""
    stored = child[key]
    return stored != fingerprint if isinstance(stored, str) else len(getattr(child.data, "loops", ())) != 4


def possible_players(manifest: dict[str, Any], blend: Path) -> list[Path] | None:
    """A folder of frames does not list the files that play it, so any that would take its name may. Else None."""
    if "played_by" in manifest:
        return None
    return [file for file in blend.parent.glob("*.blend") if safe_name(file.stem) == safe_name(blend.stem)]
