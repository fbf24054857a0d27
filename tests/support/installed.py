"""Building the extension and installing it in the running Blender, which must have a scratch user folder."""

import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile

import bpy

from .data import ROOT

MODULE = "bl_ext.user_default.flatwork"


def install():
    """Install the built zip, and let `import flatwork` give that copy."""
    if not os.environ.get("BLENDER_USER_RESOURCES"):
        sys.exit("Set BLENDER_USER_RESOURCES to an empty folder, so that your own Blender settings stay as they are.")
    with tempfile.TemporaryDirectory() as folder:
        archive = os.path.join(folder, "flatwork.zip")
        command = [bpy.app.binary_path, "--factory-startup", "--command", "extension"]
        subprocess.run([*command, "build", "--output-filepath", archive], cwd=ROOT, check=True)
        subprocess.run([*command, "validate", archive], check=True)
        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    package = sys.modules["flatwork"] = importlib.import_module(f"{MODULE}.addon")
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        sys.modules[found.name.replace(package.__name__, "flatwork")] = importlib.import_module(found.name)
