"""Noticing that the scene may have changed, and ending interactive work when its data goes away."""

from collections.abc import Callable
from dataclasses import dataclass, field

import bpy
from bpy.types import Action, Depsgraph, Image, Material, Object, Scene

from .registry import Registry
from .scene import sparing_unused
from .storage import is_rebuilding

_registry = Registry()
_sessions: dict[Registry, str] = {}  # with the name of the operator that began each
_revision = 0


@dataclass
class Update:
    """What one update of the scene has changed."""

    actions: list[Action] = field(default_factory=list)
    objects: list[Object] = field(default_factory=list)
    # Those whose transform and mesh changed together, as they do when a transform is applied.
    transformed: list[Object] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)
    materials: list[Material] = field(default_factory=list)


_listeners: list[Callable[[Update], None]] = []


def revision() -> int:
    """A number that rises whenever anything in the file may have changed."""
    return _revision


def listen(registry: Registry, listener: Callable[[Update], None]) -> None:
    """Call `listener` after each update of the scene, until the registry closes."""
    _listeners.append(listener)
    registry.on_close(_listeners.remove, listener)


def _after_update(_: Scene, depsgraph: Depsgraph) -> None:
    """Blender's list of updates is read once and first, as a listener that rebuilds anything makes it start anew."""
    touch()
    update = Update()
    if any(depsgraph.id_type_updated(kind) for kind in ("OBJECT", "IMAGE", "MATERIAL", "ACTION")):
        for own in depsgraph.updates:
            if isinstance(block := own.id.original, Object):
                update.objects.append(block)
                if own.is_updated_geometry and own.is_updated_transform:
                    update.transformed.append(block)
            elif isinstance(block, Image):
                update.images.append(block)
            elif isinstance(block, Material):
                update.materials.append(block)
            elif isinstance(block, Action):
                update.actions.append(block)
    if is_rebuilding():  # settings, meshes and pictures need not agree just now
        update.transformed, update.images, update.materials = [], [], []
    with sparing_unused():
        for listener in _listeners:
            listener(update)


def busy() -> bool:
    """Whether a job or a modal tool is running."""
    return bool(_sessions)


def is_running(operator: str) -> bool:
    """Whether the operator of this class name is one of those."""
    return operator in _sessions.values()


def touch(*_: object) -> None:
    """Note a change. Blender reports most by itself, but not one to an add-on's plain property."""
    global _revision
    _revision += 1


def session(operator: str) -> Registry:
    """A registry for a running tool. It is closed at the latest when a file loads or the add-on is disabled."""
    registry = Registry()
    _sessions[registry] = operator
    registry.on_close(_sessions.pop, registry)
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
        next(reversed(_sessions)).close()


def register() -> None:
    _registry.handler(_after_update, "depsgraph_update_post")
    _registry.handler(touch, "frame_change_post", "undo_post", "redo_post", "load_post")
    _registry.handler(_end_sessions, "load_pre")


def unregister() -> None:
    _end_sessions()
    _registry.close()
