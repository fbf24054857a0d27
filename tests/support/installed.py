"""Installing the extension in the running Blender, whose user folder is a scratch one that holds the built zip."""

import importlib
import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import bpy

MODULE = "bl_ext.user_default.flatwork"


def install():
    """Install the built zip, and let `import flatwork` give that copy."""
    archive = next(Path(os.environ["BLENDER_USER_RESOURCES"]).glob("flatwork-*.zip"))
    subprocess.run([bpy.app.binary_path, "--command", "extension", "validate", archive], check=True)
    bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    bpy.ops.wm.save_userpref()  # so that another Blender that the tests start has it too
    package = sys.modules["flatwork"] = importlib.import_module(f"{MODULE}.addon")
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        sys.modules[found.name.replace(package.__name__, "flatwork")] = importlib.import_module(found.name)
