import bpy
import pytest

import flatwork


@pytest.fixture(autouse=True)
def empty_scene():
    flatwork.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
