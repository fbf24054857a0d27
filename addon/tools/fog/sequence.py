"""The folder of an animated bake. A new one takes the old one's place only when it is complete."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from ...core.errors import FlatworkError
from ...formats import document, files, png
from ...host.storage import FORMAT, resolve

MANIFEST = "flatwork_fog.json"


def frame_file(folder: Path, number: int) -> Path:
    """Frames count from 1. Blender asks for number 0 before the sequence starts."""
    return folder / f"fog_{number:04d}.png"


def write_frame(folder: Path, number: int, visible: Array, explored: Array) -> None:
    files.write({frame_file(folder, number): png.encode(np.stack([visible, explored, np.zeros_like(visible)], axis=2))})


def choose_folder(obj: Any, directory: Any) -> Path:
    """A folder for this plane within `directory`: never another plane's, nor one that Flatwork did not make."""
    directory = directory or obj.flatwork_fog.directory or "//"
    if str(directory).startswith("//") and not bpy.data.filepath:
        raise FlatworkError("An animated bake needs a folder for its frames. Save the .blend file, or choose a folder.")
    others: list[Any] = [o for o in bpy.data.objects if o != obj and o.is_property_set("flatwork_fog")]
    images = [image for other in others if (image := other.flatwork_fog.sequence)]
    taken = {resolve(image.filepath, image.library).parent for image in images}
    stem = files.safe_name(f"{Path(bpy.data.filepath).stem} {obj.name}") + "_fog"
    folders = (resolve(directory) / (f"{stem}_{number}" if number > 1 else stem) for number in count(1))
    own = obj.flatwork_fog.sequence and resolve(obj.flatwork_fog.sequence.filepath).parent

    def free(folder: Path) -> bool:
        # An unsaved file has no name to tell its folder from another project's.
        replaceable = os.path.isfile(folder / MANIFEST) and (bool(bpy.data.filepath) or folder == own)
        return folder not in taken and (replaceable or not os.path.lexists(folder))

    return next(filter(free, folders))


@contextmanager
def replacing(folder: Path, first: int, last: int) -> Iterator[Path]:
    """A draft folder, whose frames replace those of `folder` if the block ends without an error."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    except (OSError, ValueError) as error:
        raise FlatworkError(f"Cannot write to '{folder.parent}': {getattr(error, 'strerror', error)}.") from None
    try:
        yield scratch
        about = {"version": FORMAT, "first_frame": first, "last_frame": last, "red": "visible", "green": "explored"}
        files.write({scratch / MANIFEST: document.dump(about)})
        try:
            folder.mkdir(exist_ok=True)
            stale = {file for file in folder.glob("fog_*.png") if file.stem[4:].isdigit()}
            for file in sorted(scratch.iterdir()):
                stale.discard(file.replace(folder / file.name))
            for file in stale:
                file.unlink()
        except OSError as error:
            raise FlatworkError(f"Cannot write to '{folder}': {error.strerror}.") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
