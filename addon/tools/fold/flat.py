"""Showing a sheet's flat mesh in place of the folded one, to be changed and folded up again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...core.errors import FlatworkError
from ...host import mesh as meshes
from ...host.scene import release
from ...host.storage import check_writable
from . import history
from .build import build, keep_source
from .history import Frame
from .state import EDITED, edited


def lay_flat(obj: Any) -> Any:
    """Give the object a copy of its flat sheet, and return the mesh that it had."""
    check_writable(obj, obj.flatwork_fold)
    if edited(obj):
        raise FlatworkError(EDITED)
    folded = obj.data
    flat = obj.flatwork_fold.source.copy()
    for index, material in enumerate(folded.materials):
        if index < len(flat.materials):
            flat.materials[index] = material
        else:
            flat.materials.append(material)
    for name, value in folded.items():
        flat[name] = value
    meshes.choose_uv_maps(flat, meshes.chosen_uv_maps(folded))
    obj.data = flat
    obj.flatwork_fold.editing_flat = True
    return folded


def take_name(obj: Any, replaced: Any) -> None:
    name = replaced.name
    release(replaced)
    obj.data.name = name


def fold_up(obj: Any) -> None:
    """Make the object's mesh its flat sheet, and replay the steps on it."""
    history.flat_sheet(obj.name, obj.data, Frame.of(obj).stretch)  # refuses what cannot be a sheet
    old = obj.flatwork_fold.source
    keep_source(obj)
    release(old)
    build(obj)


@contextmanager
def laid_flat(obj: Any) -> Iterator[None]:
    """For another tool, which builds the flat mesh anew within the block, and may give it another material."""
    if obj.flatwork_fold.editing_flat:
        yield
        return
    folded = lay_flat(obj)
    flat = obj.data
    materials = set(folded.materials)
    try:
        yield
        fold_up(obj)
        take_name(obj, folded)
    except FlatworkError:
        obj.data = folded
        obj.flatwork_fold.editing_flat = False
        materials = set(flat.materials)
        release(flat)
        raise
    finally:
        for material in materials:
            release(material)
