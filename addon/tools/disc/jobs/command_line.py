"""`flatwork disc`: portraits to tokens, as PNGs or in one .glb."""

from pathlib import Path
from typing import Any

import bpy

from ....core.checks import number, whole
from ....core.errors import FlatworkError
from ....core.jobs import Job
from ....core.messages import joined
from ....formats import files
from ....host import gltf, images
from ....host.mesh import mesh_of
from ..data.settings import disc_settings
from .create import PICTURE_SUFFIXES, add_discs
from .rendering import MAX_SIZE, rendering


def write_tokens(
    given: list[Path], folder: Path, name: str, *, overwrite: bool, glb: bool, size: int, zoom: float, **settings: Any
) -> Job[dict[str, Any]]:
    """It replaces the open file. `settings` are those of `add_disc`."""
    whole("The size", size, 4, MAX_SIZE)
    zoom = number("The zoom", zoom, 0.001, 1000)
    pictures = [picture for path in given for picture in _pictures_in(path)]
    paths = [folder / f"{files.safe_name(name)}.glb"]
    files.check_free(paths if glb else [], overwrite)
    bpy.ops.wm.read_homefile(use_empty=True)
    discs = add_discs(pictures, **settings)
    for disc in discs if zoom != 1 else ():
        disc_settings(disc).zoom = zoom
    yield 0.0
    if glb:
        files.write({paths[0]: gltf.exported()})
    else:
        paths = yield from rendering(discs, folder, size, overwrite)
    empty = [disc.name for disc in discs if not mesh_of(disc).polygons]
    unread = [own.name for path in given if path.is_dir() for own in _files_in(path, images.NOT_READ)]
    warning = joined(
        f"These have no opaque pixels: {', '.join(empty)}." if empty else "",
        f"These are left out, and should be saved as PNGs: {', '.join(unread)}." if unread else "",
    )
    return {"folder": folder, "files": paths, "tokens": len(discs), "warning": warning}


def _pictures_in(path: Path) -> list[Path]:
    found = _files_in(path, PICTURE_SUFFIXES) if path.is_dir() else [path]
    if not found:
        raise FlatworkError(f"There is no picture in the folder '{path}' that Blender can read.")
    return found


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Without the hidden ones that macOS leaves beside them."""
    named = (own for own in sorted(folder.iterdir()) if own.suffix.lower() in suffixes)
    return [own for own in named if own.is_file() and not own.name.startswith(".")]
