"""A user at a real window. Each method is a generator, and Blender handles its events at every `yield`."""

import os
import struct
import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from flatwork.formats import png

SCREEN = Path(os.environ["FLATWORK_FRAMEBUFFER"], "Xvfb_screen0")
SHOTS = Path(os.environ["FLATWORK_SCREENSHOTS"])


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind="WINDOW"):
    return next(region for region in area().regions if region.type == kind)


def viewport():
    return bpy.context.temp_override(window=window(), area=area(), region=region())


def wait(turns=3):
    for _ in range(turns):
        yield


def until(condition):
    for _ in range(600):
        if condition():
            return
        area().tag_redraw()
        yield
    raise AssertionError("it did not happen")


def place(point):
    """The window position of a world point."""
    x, y = location_3d_to_region_2d(region(), region().data, Vector((*point, 0)[:3]))
    return int(region().x + x), int(region().y + y)


def send(kind, value, at, **modifiers):
    window().event_simulate(kind, value, x=at[0], y=at[1], **modifiers)
    yield


def type_in(text, at):
    names = dict(zip("0123456789", ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")))
    for letter in text:
        kind = names.get(letter, letter.upper())
        yield from send(kind, "PRESS", at, unicode=letter)
        yield from send(kind, "RELEASE", at)


def take_tool(name):
    with viewport():
        bpy.ops.wm.tool_set_by_id(name=name)
    yield from wait()


def move(at, **modifiers):
    yield from send("MOUSEMOVE", "NOTHING", (at[0] + 1, at[1]), **modifiers)
    yield from send("MOUSEMOVE", "NOTHING", at, **modifiers)


def tap(kind, at=None, **modifiers):
    at = at or (region().x + 300, region().y + 120)
    yield from move(at)
    yield from send(kind, "PRESS", at, **modifiers)
    yield from send(kind, "RELEASE", at, **modifiers)
    yield from wait(2)


def click(at, **modifiers):
    yield from tap("LEFTMOUSE", at, **modifiers)


def drag(start, end, shot=None, **modifiers):
    yield from lasso([start, ((start[0] + end[0]) // 2, (start[1] + end[1]) // 2), end], shot, **modifiers)


def lasso(points, shot=None, **modifiers):
    """Blender's Move counts from where a press became a drag, so the first step is a short one."""
    start, onward = np.array(points[0]), np.subtract(points[1], points[0])
    yield from move(points[0])
    # A drag has the modifiers that the last key left.
    yield from send(
        "LEFT_CTRL" if modifiers.get("ctrl") else "LEFT_SHIFT",
        "PRESS" if modifiers else "RELEASE",
        points[0],
        **modifiers,
    )
    yield from send("LEFTMOUSE", "PRESS", points[0], **modifiers)
    yield from send(
        "MOUSEMOVE", "NOTHING", np.rint(start + 4 * onward / np.abs(onward).max()).astype(int).tolist(), **modifiers
    )
    for point in points[1:]:
        yield from move(point, **modifiers)
    if shot:
        yield from screenshot(shot)
    yield from send("LEFTMOUSE", "RELEASE", points[-1], **modifiers)
    yield from wait()


def look_down(centre, distance):
    view = region().data
    view.view_perspective, view.view_rotation = "ORTHO", (1, 0, 0, 0)
    view.view_location, view.view_distance = (*centre, 0), distance
    yield from wait()


def button_at(at):
    """The Python call of the button under the pointer, as Ctrl+C copies it."""
    bpy.context.window_manager.clipboard = ""
    yield from move(at)
    yield from send("C", "PRESS", at, ctrl=True)
    yield from send("C", "RELEASE", at, ctrl=True)
    return bpy.context.window_manager.clipboard


def press(call, across=0.2):
    yield from click((yield from find(call, across)))


def find(call, across=0.2):
    """The sidebar's button that makes a call, looking down the line a share of the way `across` it."""
    side = region("UI")
    for y in range(side.y + side.height - 40, side.y, -19):
        at = (side.x + int(across * side.width), y)
        if call in (yield from button_at(at)):
            return at
    raise AssertionError(f"no button calls {call}")


def confirm_browser(folder):
    """Choose a folder in the file browser that an operator has opened."""
    yield from until(lambda: len(bpy.context.window_manager.windows) > 1)
    yield from wait(10)
    own = bpy.context.window_manager.windows[-1]
    browser = own.screen.areas[0]
    browser.spaces.active.params.directory = os.fsencode(folder)
    yield from wait(5)
    with bpy.context.temp_override(window=own, area=browser):
        bpy.ops.file.execute()
    yield from wait(5)


def show_panel(tool):
    """Open the Flatwork tab with one tool's panel in it, as if the others were collapsed."""
    for name in ("disc", "fold", "pick", "fog"):
        panel = getattr(bpy.types, f"FLATWORK_PT_{name}")
        if "poll" not in vars(panel):
            family = [c for c in sys.modules[panel.__module__].CLASSES if issubclass(c, bpy.types.Panel)]
            panel.poll, panel.bl_options = classmethod(lambda cls, _: cls.shown), set()
            for action, members in ((bpy.utils.unregister_class, family[::-1]), (bpy.utils.register_class, family)):
                for member in members:
                    action(member)
        panel.shown = tool in (name, None)
    area().spaces.active.show_region_ui = True
    yield from wait(8)
    region("UI").active_panel_category = "Flatwork"
    area().tag_redraw()
    yield from wait()


def open_subpanels():
    """For good: Blender has no other way for a script to open them."""
    for name in dir(bpy.types):
        panel = getattr(bpy.types, name) if name.startswith("FLATWORK_PT") else None
        if panel and "DEFAULT_CLOSED" in getattr(panel, "bl_options", ()):
            bpy.utils.unregister_class(panel)
            panel.bl_options = set()
            bpy.utils.register_class(panel)


def screenshot(name):
    """The screen as (H, W, 3) bytes with row 0 at the bottom, also saved as a PNG."""
    yield from wait(4)
    data = SCREEN.read_bytes()
    header = struct.unpack(">25I", data[:100])
    pixels = np.frombuffer(data, np.uint8, offset=header[0] + 12 * header[19]).reshape(header[5], header[4], 4)
    pixels = pixels[::-1, :, 2::-1]
    (SHOTS / f"{name}.png").write_bytes(png.encode(pixels))
    return pixels.astype(int)


def colour(shot, point):
    x, y = place(point)
    return shot[window().y + y, window().x + x]


def without_cube():
    bpy.data.objects.remove(bpy.data.objects["Cube"])


def active():
    return bpy.context.view_layer.objects.active
