"""Running Flatwork's command line, and scripts, in a process of their own."""

import os
import sys

import bpy

from .installed import MODULE

BLENDER = [bpy.app.binary_path, "--factory-startup", "--addons", MODULE]


def flatwork(*arguments, blend=None):
    """The command: the executable's if the tests run in that, else the installed script's."""
    blend = [os.path.abspath(blend)] if blend else []
    if bpy.app.binary_path:
        return [*BLENDER, *blend, "-c", "flatwork", *map(str, arguments)]
    script = os.path.join(os.path.dirname(sys.executable), "flatwork")
    return [script, *map(str, arguments), *blend]
