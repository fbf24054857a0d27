"""Settings and arrays kept in a .blend file, under a format version."""

import base64
import io
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
import numpy as np
from bpy.types import Context

from ..core.arrays import Array
from ..core.errors import FlatworkError

FORMAT = 2
# Options of a property: one that belongs to the format, and one that offers no keyframe.
HIDDEN: Any = {"HIDDEN"}
STILL: Any = set()
_quiet = 0


def check_writable(owner: Any, settings: Any = None) -> None:
    """Refuse data that is linked from another file, or whose `settings` a newer Flatwork wrote."""
    if owner.library or owner.override_library:
        raise FlatworkError(f"'{owner.name}' is linked from another file. Make it local first.")
    if settings is not None:
        check_version(owner.name, settings.version)


def check_version(name: str, version: float) -> None:
    if version > FORMAT:
        raise FlatworkError(f"'{name}' was made by a newer Flatwork, and is left as it is. Update the add-on.")


@contextmanager
def quietly() -> Iterator[None]:
    """Set several settings without a rebuild for each."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1


def is_rebuilding() -> bool:
    """Whether settings and meshes are being changed just now, and so need not agree."""
    return _quiet > 0


def on_change(rebuild: Callable[[Any], object], group: str) -> Callable[[Any, Context], None]:
    """An `update` callback. A property cannot refuse, so a refusal goes to the `problem` of the object's `group`."""

    def update(self: Any, _: Context) -> None:
        if _quiet:
            return
        problem = ""
        try:
            with quietly():
                rebuild(self.id_data)
        except FlatworkError as error:
            problem = str(error)
        getattr(self.id_data, group).problem = problem

    return update


def pack(arrays: Mapping[str, Any]) -> str:
    """Arrays as text for a string property: an .npz file, deflated, in base64."""
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return base64.b64encode(zlib.compress(buffer.getbuffer(), 1)).decode()


def unpack(text: str) -> dict[str, Array]:
    return dict(np.load(io.BytesIO(zlib.decompress(base64.b64decode(text))), allow_pickle=False)) if text else {}


def resolve(path: Any, library: Any = None) -> Path:
    """An absolute path from one that may start with Blender's // or with ~."""
    if not isinstance(path, str | os.PathLike) or not str(path):
        raise FlatworkError(f"A path is needed, not {path!r}.")
    text = str(path)
    text = text.replace("\\", "/") if text.startswith("//") else text  # as a file saved on Windows has it
    return Path(os.path.abspath(os.path.expanduser(bpy.path.abspath(text, library=library))))


def is_foreign(path: str) -> bool:
    """Whether a path starts at a drive or a server of Windows, and this is another system."""
    return os.name != "nt" and not path.startswith("//") and bool(PureWindowsPath(path).drive)


def png_path(path: Any) -> Path:
    file = resolve(path)
    return file if file.suffix.lower() == ".png" else Path(f"{file}.png")


def portable(path: Path) -> str:
    """The path relative to the .blend file, if that is saved and on the same drive."""
    try:
        return bpy.path.relpath(str(path)).replace(os.sep, "/") if bpy.data.filepath else str(path)
    except ValueError:
        return str(path)


# Blender 4.5 on wants to be told that a path property may start with //.
RELATIVE_PATH: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
