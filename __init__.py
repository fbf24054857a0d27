"""Blender wants the extension's entry point beside its manifest; the code is in `addon`."""

from .addon import api, register, unregister

__all__ = ["api", "register", "unregister"]
