"""Save the present format's projects. Run it with bpy 4.2, the oldest Blender, once a format is raised."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import flatwork  # noqa: E402
from flatwork.host.upgrades import FORMAT  # noqa: E402
from support import keep, pinned, project, saved_carton, saved_origami, saved_tokens  # noqa: E402


def make_pinned(folder):
    pinned.build(folder)
    arrays = {}
    for group in pinned.GROUPS:
        with tempfile.TemporaryDirectory() as scratch:
            bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(folder, Path(scratch, "copy")) / "pinned.blend"))
            for obj in pinned.results(group):
                arrays |= pinned.snapshots(obj, group)
    np.savez_compressed(folder / "snapshots.npz", **{name: np.float32(values) for name, values in arrays.items()})


def main():
    flatwork.register()
    home = HERE / f"format_{FORMAT}"
    # The project that is saved on Windows has that system's paths in it.
    makers = (
        {"windows": project.build}
        if os.name == "nt"
        else {
            ".": project.build,
            "pinned": make_pinned,
            "level": keep.build,
            "carton": saved_carton.build,
            "origami": saved_origami.build,
            "tokens": saved_tokens.build,
        }
    )
    for name, make in makers.items():
        if not any((home / name).glob("*.blend")):
            bpy.ops.wm.read_homefile(use_empty=True)
            bpy.context.preferences.filepaths.save_version = 0
            with tempfile.TemporaryDirectory() as scratch:
                make(Path(scratch, "project"))
                shutil.copytree(Path(scratch, "project"), home / name, dirs_exist_ok=True)
    os._exit(0)  # the bpy module can hang while Python exits


main()
