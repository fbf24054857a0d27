"""The one owner of all that is remembered between calls.

Blender replaces its data when a file loads and on undo, and a reference to the old data can crash it. So nothing is
kept in a plain global: it is `Kept` here, and dropped then, and when the add-on is disabled.
"""

from collections.abc import Callable
from typing import Generic, TypeVar, cast

from .registry import Registry

Value = TypeVar("Value")
_registry = Registry()
_filled: dict[object, object] = {}


class Kept(Generic[Value]):
    """A value that is made on first use, and again after each `clear`. Call it to get the value."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make

    def __call__(self) -> Value:
        if self not in _filled:
            _filled[self] = self._make()
        return cast(Value, _filled[self])


def clear(*_: object) -> None:
    _filled.clear()


def register() -> None:
    _registry.handler(clear, "load_pre", "undo_pre", "redo_pre")
    _registry.on_close(clear)


def unregister() -> None:
    _registry.close()
