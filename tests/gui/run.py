"""Run the window tests in the Blender executable, against the installed zip. See docs/architecture.md."""

import io
import os
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE), str(HERE.parent)]

from support.installed import install  # noqa: E402


class Watched(io.StringIO):
    """Blender only prints an error in a panel or an overlay, so the tests read what it prints."""

    def write(self, text):
        sys.__stderr__.write(text)
        return super().write(text)


def all_tests():
    install()
    import pytest
    import window

    wanted = sys.argv[sys.argv.index("--") + 1] if "--" in sys.argv else ""
    outcomes = []
    modules = [
        import_module(f"{part}_scenarios") for part in ("disc", "fold", "dieline", "pick", "fog", "job", "whole")
    ]
    prefix = "test_"
    if wanted == "manual_pictures":
        modules, prefix = [import_module(wanted)], "picture_"
    for name, test in (item for module in modules for item in vars(module).items()):
        if not name.startswith(prefix) or wanted not in f"{test.__module__}.{name}":
            continue
        sys.stderr, start = Watched(), time.monotonic()
        # Anti-aliasing is most of a redraw without a GPU, so only each tool's factory test keeps Blender's default.
        bpy.context.preferences.system.viewport_aa = "8" if "factory" in name else "OFF"
        try:
            bpy.ops.wm.read_homefile(use_factory_startup=True)
            yield from window.wait()
            yield from window.tap("ESC")
            yield from test()
            assert "Traceback" not in sys.stderr.getvalue()
            outcomes.append("passed")
        except pytest.skip.Exception as reason:
            print(reason)
            outcomes.append("skipped")
        except (Exception, pytest.fail.Exception):
            traceback.print_exc()
            yield from window.screenshot(f"failed_{name}")
            outcomes.append("failed")
        print(name, outcomes[-1], f"{time.monotonic() - start:.0f} s", flush=True)
    print(", ".join(f"{outcomes.count(kind)} {kind}" for kind in ("passed", "failed", "skipped")), flush=True)
    os._exit(int("failed" in outcomes or not outcomes))


def step(steps=all_tests()):  # noqa: B008
    try:
        next(steps)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    return 0.01


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.app.timers.register(step, first_interval=1, persistent=True)
