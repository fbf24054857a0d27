"""The folder of an animated bake. A new one takes the old one's place only when it is complete."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from ...core.errors import FlatworkError
from ...formats import document, files, png
from ...host.storage import FORMAT, check_version, resolve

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
        raise FlatworkError(
            "An animated bake needs a folder for its frames. Save the .blend file, or choose one under Animation."
        )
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

    folder = next(filter(free, folders))
    check_format(folder)
    return folder


def check_format(folder: Path) -> None:
    """Refuse to replace frames that a newer Flatwork wrote."""
    try:
        version = document.load(folder / MANIFEST)["version"].number()
    except FlatworkError:
        return
    check_version(folder.name, version)


@contextmanager
def replacing(folder: Path, first: int, last: int) -> Iterator[Path]:
    """A draft folder, whose frames replace those of `folder` if the block ends without an error."""
    with files.drafting(folder) as draft:
        yield draft
        about = {"version": FORMAT, "first_frame": first, "last_frame": last, "red": "visible", "green": "explored"}
        files.write({draft / MANIFEST: document.dump(about)})
    trim(folder, last - first + 1)


def trim(folder: Path, frames: int) -> None:
    """Delete what is left of a longer bake."""
    for file in folder.glob("fog_*.png"):
        if file.stem[4:].isdecimal() and int(file.stem[4:]) > frames:
            with suppress(OSError):
                file.unlink()
