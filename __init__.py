"""Blender wants the extension's entry point beside its manifest; the code is in `addon`."""

from .addon import (
    api,
    glTF2_post_export_callback,
    glTF2_pre_export_callback,
    glTF2ExportUserExtension,
    register,
    unregister,
)

__all__ = [
    "api",
    "glTF2ExportUserExtension",
    "glTF2_post_export_callback",
    "glTF2_pre_export_callback",
    "register",
    "unregister",
]
