"""The folder of an animated bake. A new one takes the old one's place only when it is complete.

The folder's manifest lists the .blend files that play it, and has a checksum of its frames. A bake never replaces
frames that another file plays or that were retouched: it takes the next free name.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.arrays import Array
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....formats import document, files, png
from ....host import upgrades
from ....host.storage import is_foreign, resolve
from ....host.upgrades import FORMAT, check_version
from .settings import fog_settings, has_fog_settings

MANIFEST = "flatwork_fog.json"


def frame_file(folder: Path, number: int) -> Path:
    """Frames count from 1. Blender asks for number 0 before the sequence starts."""
    return folder / f"fog_{number:04d}.png"


def write_frame(folder: Path, number: int, visible: Array, explored: Array) -> None:
    files.write({frame_file(folder, number): png.encode(np.stack([visible, explored, np.zeros_like(visible)], axis=2))})


def folder_of(obj: Object) -> Path | None:
    """The one that a plane plays."""
    image = has_fog_settings(obj) and fog_settings(obj).sequence
    return resolve(image.filepath, image.library).parent if image and image.filepath else None


def choose_folder(obj: Object, directory: object) -> Path:
    """A folder for this plane within `directory`: never another plane's or file's, nor one with the user's work."""
    directory = directory or fog_settings(obj).directory or "//"
    if str(directory).startswith("//") and not bpy.data.filepath:
        raise FlatworkError(
            "An animated bake needs a folder for its frames. Save the .blend file, or choose one under Animation."
        )
    if is_foreign(str(directory)):
        raise FlatworkError(Message("The folder '{}' is on another system. Choose one under Animation.", directory))
    home = resolve(directory)
    own = folder_of(obj)
    taken = {files.loosely(folder) for other in bpy.data.objects if other != obj and (folder := folder_of(other))}
    # A name that differs from a neighbour's only in case would be the same folder on Windows and macOS.
    neighbours = {files.loosely(path): path for path in home.glob("*")}
    stem = files.safe_name(f"{Path(bpy.data.filepath).stem} {obj.name}", "_fog")
    for number in count(1):
        folder = home / (f"{stem}_{number}" if number > 1 else stem)
        there = neighbours.get(files.loosely(folder))
        is_free = there is None or (there.name == folder.name and _is_replaceable(folder, folder == own))
        if is_free and files.loosely(folder) not in taken:
            return folder
    raise AssertionError


def check_format(folder: Path) -> None:
    """Refuse to replace frames that a newer Flatwork wrote."""
    with suppress(KeyError, TypeError):
        check_version(folder.name, _manifest(folder)["version"])


@contextmanager
def replacing(folder: Path, first: int, last: int) -> Iterator[Path]:
    """A draft folder, whose frames replace those of `folder` if the block ends without an error."""
    with files.drafting(folder) as draft:
        yield draft
        about = {"version": FORMAT, "first_frame": first, "last_frame": last, "red": "visible", "green": "explored"}
        about |= {
            "checksum": _checksum(draft),
            "played_by": [_name_from(folder, bpy.data.filepath)] * bpy.data.is_saved,
        }
        files.write({draft / MANIFEST: document.dump(about)})
    trim(folder, last - first + 1)


def trim(folder: Path, frames: int) -> None:
    """Delete what is left of a longer bake."""
    for number, file in _frames(folder).items():
        if number > frames:
            with suppress(OSError):
                file.unlink()


def after_save(blend: str, *_: object) -> None:
    """Note in each folder that the file just saved plays it, which after Save As the one before it does too."""
    for folder in set(filter(None, map(folder_of, bpy.data.objects))):
        about = _manifest(folder)
        if about.get("version") in range(1, FORMAT + 1) and Path(blend) not in _players(folder, about):
            about["played_by"] = [
                *(_name_from(folder, own) for own in _players(folder, about)),
                _name_from(folder, blend),
            ]
            with suppress(FlatworkError, ValueError):  # a folder that cannot be written cannot be replaced either
                files.write({folder / MANIFEST: document.dump(about)})


def _is_replaceable(folder: Path, is_own: bool) -> bool:
    # An unsaved file has no name to tell its folder from another project's.
    if not os.path.isfile(folder / MANIFEST) or not (bpy.data.filepath or is_own):
        return False
    about = _manifest(folder)
    this = Path(bpy.data.filepath)
    guessed = None if is_own else upgrades.possible_players(about, this)
    players = _players(folder, about) if guessed is None else guessed
    if any(not (this.is_file() and file.samefile(this)) for file in players):
        return False
    check_format(folder)
    return "checksum" not in about or not _frames(folder) or about["checksum"] == _checksum(folder)


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        return document.load(folder / MANIFEST).value
    except FlatworkError:
        return {}


def _players(folder: Path, about: dict[str, Any]) -> list[Path]:
    """The listed .blend files that are still there."""
    names = about["played_by"] if isinstance(about.get("played_by"), list) else []
    paths = (Path(os.path.normpath(folder / name)) for name in names if isinstance(name, str))
    return [path for path in paths if os.path.isfile(path)]


def _name_from(folder: Path, blend: str | Path) -> str:
    try:
        return Path(os.path.relpath(blend or folder, folder)).as_posix()
    except ValueError:  # it is on another drive
        return Path(blend).as_posix()


def _frames(folder: Path) -> dict[int, Path]:
    found = (file for file in folder.glob("fog_*.png") if file.stem[4:].isdecimal())
    return {int(file.stem[4:]): file for file in found if file == frame_file(folder, int(file.stem[4:]))}


def _checksum(folder: Path) -> int:
    total = 0
    for _, file in sorted(_frames(folder).items()):
        total = zlib.crc32(files.read(file), total)
    return total
