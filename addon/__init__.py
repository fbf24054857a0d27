"""Flatwork: image discs, paper folding, exact picking and fog of war for Blender.

Nothing here imports `bpy` until it is needed, so that the command line can explain a missing `bpy` itself.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import api

__all__ = ["api", "register", "unregister"]

_HOST = ("host.language", "host.caches", "host.changes", "host.sheets.registration")
_PARTS = (*_HOST, "tools.disc", "tools.fold", "tools.pick", "tools.fog", "examples", "cli")
_registered: list[ModuleType] = []


def register() -> None:
    """Add Flatwork's properties, operators and panels to Blender. A second call does nothing."""
    for name in _PARTS[len(_registered) :]:
        part = import_module(f".{name}", __name__)
        part.register()
        _registered.append(part)


def unregister() -> None:
    """Take away all that `register` added."""
    while _registered:
        _registered.pop().unregister()


def glTF2_pre_export_callback(settings: dict[str, object]) -> None:
    """Blender's glTF exporter calls this and the next two by name."""
    import_module(".tools.disc.jobs.gltf_hooks", __name__).before_gltf(settings)


def glTF2_post_export_callback(_: dict[str, object]) -> None:
    import_module(".tools.disc.jobs.gltf_hooks", __name__).after_gltf()


def glTF2ExportUserExtension() -> object:
    finders = (import_module(f".tools.{tool}.jobs.gltf_hooks", __name__).doubles for tool in ("disc", "fold"))
    return import_module(".host.gltf", __name__).WithoutDoubles(*finders)


def __getattr__(name: str) -> ModuleType:
    if name == "api":
        return import_module(".api", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
