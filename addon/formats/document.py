"""JSON as programs and people save it, read with errors that name the file and the key."""

import json
import math
import os
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..core.checks import LONGEST
from ..core.errors import FlatworkError
from . import files

# Levels of nesting. Python's parser recurses, so a far deeper file would exhaust its stack.
MAX_DEPTH = 64
# An error quotes this many characters of a value.
QUOTED = 40


@dataclass(frozen=True)
class Field:
    """A value in a file, and where it stands. A missing key and a null both hold None."""

    value: Any
    file: str
    key: str = ""

    @property
    def given(self) -> bool:
        return self.value is not None

    def error(self, cause: str) -> FlatworkError:
        return FlatworkError(f"'{self.file}': {self.key or 'the top level'} {cause}.")

    def __getitem__(self, key: str) -> "Field":
        value = self._of(dict, "an object").get(key) if self.given else None
        return self._member(key, value)

    def members(self) -> list[tuple[str, "Field"]]:
        """The keys of an object with their values, each as often as it stands there."""
        found = self._of(dict, "an object")
        pairs = found.pairs if isinstance(found, Repeating) else found.items()
        return [(key, self._member(key, value)) for key, value in pairs]

    def items(self) -> list["Field"]:
        """The items of a list. A missing list has none."""
        values = self._of(list, "a list") if self.given else ()
        return [Field(value, self.file, f"{self.key}[{index}]") for index, value in enumerate(values)]

    def text(self, default: str | None = None) -> str:
        if default is not None and not self.given:
            return default
        text = str(self._of(str | int | float, "text"))
        # JSON can hold lone surrogates and NULs, which Blender's names and paths cannot.
        return text.encode("utf-8", "replace").decode().replace("\0", "")

    def number(self, default: float | None = None) -> float:
        if default is not None and not self.given:
            return default
        try:
            result = float(self._of(str | int | float, "a number"))
        except (ValueError, OverflowError):
            raise self.error(f"must be a number, not {self._shown}") from None
        if not math.isfinite(result) or abs(result) > LONGEST:
            raise self.error(f"must be a finite number within {LONGEST:g}, not {self._shown}")
        return result

    def index(self, count: int) -> int:
        result = self.number()
        if not result.is_integer() or not 0 <= result < count:
            raise self.error(f"must be a whole number from 0 to {count - 1}, not {self._shown}")
        return int(result)

    def flag(self, default: bool = False) -> bool:
        word = str(self.value if self.given else default).strip().lower()
        if word not in ("true", "false", "1", "0", "1.0", "0.0"):
            raise self.error(f"must be true or false, not {self._shown}")
        return word in ("true", "1", "1.0")

    def _member(self, key: str, value: Any) -> "Field":
        return Field(value, self.file, f"{self.key}.{key}" if self.key else key)

    @property
    def _shown(self) -> str:
        """A property list may hold bytes, dates, and lists that hold themselves."""
        try:
            return json.dumps(self.value, ensure_ascii=True)[:QUOTED]
        except (TypeError, ValueError, RecursionError):
            return type(self.value).__name__

    def _of(self, kind: Any, name: str) -> Any:
        """The value, if it is of this `kind`, which errors call by `name`. True and false are not numbers."""
        if not isinstance(self.value, kind) or isinstance(self.value, bool):
            raise self.error(f"must be {name}, not {self._shown}" if self.given else "is missing")
        return cast(Any, self).value


class Repeating(dict[str, Any]):
    """An object in which some key stands twice. As a dict, it has the last."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    return found if len(found) == len(pairs) else Repeating(pairs)


def load(path: Path) -> Field:
    """The object at the top of a JSON file."""
    data = files.read(path)
    try:
        text = _decoded(data)
        if _depth(text) > MAX_DEPTH:
            raise FlatworkError(f"'{path.name}' is nested deeper than the limit of {MAX_DEPTH} levels.")
        value = json.loads(text, strict=False, object_pairs_hook=_object)
    except ValueError as error:
        raise FlatworkError(f"'{path.name}' is not valid JSON: {error}.") from None
    root = Field(value, path.name)
    root.members()  # refuses anything but an object
    return root


def _decoded(data: bytes) -> str:
    """A file's text, without byte-order marks before it, or padding and end-of-file marks after it."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252")  # what Windows editors call ANSI
    return text.lstrip("\ufeff").rstrip("\x1a\0")


def check_replaceable(path: Path, keys: Collection[str], item_keys: Collection[str] = ()) -> bool:
    """Whether the file is there. It is refused unless it has just these keys, and its lists' objects no others."""
    if not os.path.lexists(path):
        return False
    with suppress(FlatworkError):
        members = load(path).members()
        items = [item for _, own in members if isinstance(own.value, list) for item in own.items()]
        inner = {key for item in items if isinstance(item.value, dict) for key, _ in item.members()}
        if {key for key, _ in members} == set(keys) and inner <= set(item_keys):
            return True
    raise in_the_way(path)


def in_the_way(path: Path) -> FlatworkError:
    return FlatworkError(
        f"'{path.name}' is in the way, and is not as Flatwork wrote it. Choose another name, or move it."
    )


def dump(value: Any) -> bytes:
    return (json.dumps(value, ensure_ascii=False, allow_nan=False, indent=1) + "\n").encode()


def _depth(text: str) -> int:
    """How deeply the brackets of a JSON text nest, found without parsing it."""
    unescaped = text.replace("\\\\", "").replace('\\"', "")
    outside_strings = "".join(unescaped.split('"')[::2])
    letters = np.frombuffer(outside_strings.encode("ascii", "ignore"), np.uint8) | 0x20  # [ and ] become { and }
    brackets = letters[(letters == ord("{")) | (letters == ord("}"))]
    return int(np.cumsum(np.where(brackets == ord("{"), 1, -1)).max(initial=0))
