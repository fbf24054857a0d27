"""Running Flatwork's command line in a process of its own."""

import os
import sys

import bpy


def flatwork(*arguments, blend=None):
    """The command: the executable's if the tests run in that, else the installed script's."""
    blend = [os.path.abspath(blend)] if blend else []
    if bpy.app.binary_path:
        return [bpy.app.binary_path, *blend, "-c", "flatwork", *map(str, arguments)]
    if os.name == "nt":  # the tests there run from a copy of the source, which has no launcher
        return [sys.executable, "-c", "from flatwork.cli import console; console()", *map(str, arguments), *blend]
    script = os.path.join(os.path.dirname(sys.executable), "flatwork")
    return [script, *map(str, arguments), *blend]
