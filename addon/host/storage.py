"""Settings and arrays kept in a .blend file, under a format version."""

import base64
import io
import json
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol, TypeVar, cast, overload

import bpy
import numpy as np
from bpy.types import ID, Object, PropertyGroup

from ..core.arrays import Array
from ..core.errors import FlatworkError
from ..core.messages import Message, as_message
from .upgrades import check_version

# Options of a property: one that belongs to the format, and one that offers no keyframe.
HIDDEN: Any = {"HIDDEN"}
NO_KEYS: Any = set()
# Blender 4.5 on wants to be told that a path property may start with //.
RELATIVE_PATH: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
Item = TypeVar("Item")
_quiet = 0


class Versioned(Protocol):
    version: int


class WithMessages(Protocol):
    """Settings with texts for the user. They are kept in English, with their templates beside them."""

    templates: str


class Items(Protocol[Item]):
    """A collection property."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...
    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def add(self) -> Item: ...
    def remove(self, index: int) -> None: ...
    def move(self, index: int, to: int, /) -> None: ...
    def clear(self) -> None: ...


def templates_property() -> Any:
    return bpy.props.StringProperty(description="Of the messages here, by which they are translated", options=HIDDEN)


def owner_of(settings: PropertyGroup) -> Object:
    return cast(Object, settings.id_data)


def check_writable(owner: ID, settings: Versioned | None = None) -> None:
    """Refuse data that is linked from another file, or whose `settings` a newer Flatwork wrote."""
    if owner.library or owner.override_library:
        raise FlatworkError(Message("'{}' is linked from another file. Make it local first.", owner.name))
    if settings is not None:
        check_version(owner.name, settings.version)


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


def attempt_rebuild(obj: Object, settings: WithMessages, rebuild: Callable[[Object], object]) -> None:
    """Follow a change to a setting. A property cannot refuse, so a refusal goes to the settings' `problem`."""
    if _quiet:
        return
    problem = ""
    try:
        with quietly():
            rebuild(obj)
    except FlatworkError as error:
        problem = error.message
    put_message(settings, "problem", problem)


def put_message(settings: WithMessages, name: str, text: str) -> None:
    """Set a text property such that `message_in` can still translate it after the file is opened again."""
    if getattr(settings, name) == text:
        return
    setattr(settings, name, text)
    templates = json.loads(settings.templates or "{}")
    templates.pop(name, None)
    if as_message(text).values:
        templates[name] = _to_json(text)
    settings.templates = json.dumps(templates) if templates else ""


def message_in(settings: WithMessages, name: str) -> str:
    text = getattr(settings, name)
    message = _from_json(json.loads(settings.templates or "{}").get(name, ""))
    return message if message == text else text


def _to_json(text: str) -> Any:
    return [text.template, *map(_to_json, text.values)] if isinstance(text, Message) else text


def _from_json(stored: Any) -> str:
    return stored if isinstance(stored, str) else Message(stored[0], *map(_from_json, stored[1:]))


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
        raise FlatworkError(Message("A path is needed, not {}.", repr(path)))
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
