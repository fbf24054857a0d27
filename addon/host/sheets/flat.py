"""Showing a sheet's flat mesh in place of the folded one, to be changed and folded up again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Object

from ...core.errors import FlatworkError
from .. import mesh as meshes
from ..mesh import mesh_of
from ..scene import release
from ..storage import check_writable
from .build import build, keep_source
from .frame import Frame
from .settings import fold_settings, is_folded
from .state import EDITED, edited, flat_stage


def lay_flat(obj: Object) -> Any:
    """Give the object a copy of its flat sheet, and return the mesh that it had."""
    check_writable(obj, fold_settings(obj))
    if edited(obj):
        raise FlatworkError(EDITED)
    folded = mesh_of(obj)
    flat = fold_settings(obj).source.copy()
    for index, material in enumerate(folded.materials):
        if index < len(flat.materials):
            flat.materials[index] = material
        else:
            flat.materials.append(material)
    for name, value in folded.items():
        flat[name] = value
    meshes.choose_uv_maps(flat, meshes.chosen_uv_maps(folded))
    obj.data = flat
    fold_settings(obj).editing_flat = True
    return folded


def take_name(obj: Object, replaced: Any) -> None:
    name = replaced.name
    release(replaced)
    mesh_of(obj).name = name


def fold_up(obj: Object) -> None:
    """Make the object's mesh its flat sheet, and replay the steps on it."""
    flat_stage(obj.name, mesh_of(obj), Frame.of(obj))  # refuses what cannot be a sheet
    old = fold_settings(obj).source
    keep_source(obj)
    release(old)
    build(obj)


@contextmanager
def laid_flat(obj: Object) -> Iterator[None]:
    """Within the block the object has its mesh as it was before any fold, to be built anew or given another material.

    After the block, that is folded again.
    """
    if not is_folded(obj) or fold_settings(obj).editing_flat:
        yield
        return
    folded = lay_flat(obj)
    flat = mesh_of(obj)
    materials = set(folded.materials)
    try:
        yield
        fold_up(obj)
        take_name(obj, folded)
    except FlatworkError:
        obj.data = folded
        fold_settings(obj).editing_flat = False
        materials = set(flat.materials)
        release(flat)
        raise
    finally:
        for material in materials:
            release(material)
