"""The folder of an animated bake. A new one takes the old one's place only when it is complete.

The folder's manifest lists the .blend files that play it, and has a checksum of its frames. A bake never replaces
frames that another file plays or that were retouched: it takes the next free name.
"""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object

from ....core.arrays import Array
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....formats import document, files, png
from ....host import upgrades
from ....host.caches import Kept
from ....host.storage import is_foreign, resolve
from ....host.upgrades import FORMAT, check_version
from .settings import fog_settings, has_fog_settings

MANIFEST = "flatwork_fog.json"
# How the names of frames start: the fog's own, and the maps for the level's surfaces.
FOG = "fog_"
LEVEL = "level_"
# During a save: the paths that images had before it.
_moved = Kept(dict[Image, str])


def frame_file(folder: Path, number: int, kind: str = FOG) -> Path:
    """Frames count from 1. Blender asks for number 0 before the sequence starts."""
    return folder / f"{kind}{number:04d}.png"


def write_frame(folder: Path, number: int, visible: Array, explored: Array) -> None:
    files.write({frame_file(folder, number): png.encode(np.stack([visible, explored, np.zeros_like(visible)], axis=2))})


def write_level_frame(folder: Path, number: int, maps: Array) -> None:
    files.write({frame_file(folder, number, LEVEL): png.encode(maps)})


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
        has_level = bool(_frames(draft, LEVEL))
    trim(folder, last - first + 1, has_level)


def trim(folder: Path, frames: int, has_level: bool) -> None:
    """Delete what is left of a longer bake, or of one for the level's surfaces."""
    for kind, last in ((FOG, frames), (LEVEL, frames if has_level else -1)):
        for file in (file for number, file in _frames(folder, kind).items() if number > last):
            with suppress(OSError):
                file.unlink()


def before_save(blend: str, *_: object) -> None:
    """Frames in Blender's temporary folder, as the example's are in a new file, would be gone when Blender quits.

    They are copied beside the file that is being saved. Blender then leaves their path as it is, since it has no
    earlier file to count it from.
    """
    for obj in bpy.data.objects if blend and not bpy.data.is_saved else ():
        if (folder := folder_of(obj)) and folder.parent == resolve(bpy.app.tempdir) and folder.is_dir():
            stem = files.safe_name(f"{Path(blend).stem} {obj.name}", "_fog")
            names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
            name = next(own for own in names if not os.path.lexists(Path(blend).with_name(own)))
            shutil.copytree(folder, Path(blend).with_name(name))
            for image in filter(None, (fog_settings(obj).sequence, fog_settings(obj).level_frames)):
                _moved()[image] = image.filepath_raw
                image.filepath_raw = f"//{name}/{Path(image.filepath_raw).name}"


def after_failed_save(*_: object) -> None:
    """If the open file is still unsaved, as it also is after Save Copy, it goes on with its temporary frames."""
    for image, path in () if bpy.data.is_saved else _moved().items():
        image.filepath_raw = path
    _moved().clear()


def after_save(blend: str, *_: object) -> None:
    """Note in each folder that the file just saved plays it, which after Save As the one before it does too."""
    after_failed_save()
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


def _frames(folder: Path, kind: str = FOG) -> dict[int, Path]:
    endings = {file: file.stem.removeprefix(kind) for file in folder.glob(f"{kind}*.png")}
    numbers = {file: int(ending) for file, ending in endings.items() if ending.isdecimal()}
    return {number: file for file, number in numbers.items() if file == frame_file(folder, number, kind)}


def _checksum(folder: Path) -> int:
    total = 0
    for _, file in (*sorted(_frames(folder).items()), *sorted(_frames(folder, LEVEL).items())):
        total = zlib.crc32(files.read(file), total)
    return total
