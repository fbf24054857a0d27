"""Noticing that the scene may have changed, and ending interactive work when its data goes away."""

from collections.abc import Callable

import bpy

from .registry import Registry

_registry = Registry()
_sessions: list[Registry] = []
_revision = 0


def revision() -> int:
    """A number that rises whenever anything in the file may have changed."""
    return _revision


def busy() -> bool:
    """Whether a job or a modal tool is running."""
    return bool(_sessions)


def touch(*_: object) -> None:
    """Note a change. Blender reports most by itself, but not one to an add-on's plain property."""
    global _revision
    _revision += 1


def session() -> Registry:
    """A registry for a running tool. It is closed at the latest when a file loads or the add-on is disabled."""
    registry = Registry()
    _sessions.append(registry)
    registry.on_close(_sessions.remove, registry)
    return registry


def later(action: Callable[[], None], delay: float = 0.0) -> None:
    """Run `action` once from Blender's main loop, however often it is asked for until then."""
    if not bpy.app.timers.is_registered(action):
        bpy.app.timers.register(action, first_interval=delay)


def cancel(action: Callable[[], None]) -> None:
    if bpy.app.timers.is_registered(action):
        bpy.app.timers.unregister(action)


def _end_sessions(*_: object) -> None:
    while _sessions:
        _sessions[-1].close()


def register() -> None:
    _registry.handler(touch, "depsgraph_update_post", "frame_change_post", "undo_post", "redo_post", "load_post")
    _registry.handler(_end_sessions, "load_pre")


def unregister() -> None:
    _end_sessions()
    _registry.close()
