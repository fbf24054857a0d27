"""The manual's screenshots, from the add-on's own examples. `docs/pictures.sh` asks for them; they test nothing."""

from math import radians

import bpy
import window as user
from mathutils import Euler

from flatwork import api
from flatwork.examples import art, fold
from flatwork.host.scene import select_only
from support.data import ROOT


def example(tool, panel=True):
    bpy.data.batch_remove(list(bpy.data.objects))
    if panel:
        yield from user.show_panel(tool)
    with user.viewport():
        bpy.ops.flatwork.add_example(tool=tool.upper())
    plain_view(flat=tool == "disc")


def plain_view(flat=False):
    shading = user.area().spaces.active.shading
    shading.color_type, shading.light = "TEXTURE", "FLAT" if flat else "STUDIO"
    overlay = user.area().spaces.active.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_ortho_grid = False
    overlay.show_cursor = overlay.show_text = overlay.show_relationship_lines = False
    user.area().spaces.active.show_gizmo_navigate = False
    bpy.context.preferences.system.viewport_aa = "8"


def look_at(centre, distance, tilt=48, turn=0):
    view = user.region().data
    view.view_perspective, view.view_rotation = "PERSP", Euler((radians(tilt), 0, radians(turn))).to_quaternion()
    view.view_location, view.view_distance = centre, distance
    yield from user.wait(20)


def shot(name):
    yield from user.screenshot(f"manual_{name}")


def picture_tab():
    """First, while the panels are as a new user finds them."""
    yield from example("disc", panel=False)
    select_only([])
    bpy.context.view_layer.objects.active = None
    user.area().spaces.active.show_region_ui = True
    yield from user.wait(8)
    user.region("UI").active_panel_category = "Flatwork"
    yield from user.look_down((1.4, 0), 13)
    yield from shot("tab")


def picture_discs():
    yield from example("disc")
    select_only([bpy.data.objects["Cooldown"]])
    yield from user.look_down((3.9, 0.1), 8.5)
    yield from shot("fill")


def picture_sprites():
    bpy.data.batch_remove(list(bpy.data.objects))
    sheet = art.walker()
    api.add_disc(sheet, outline="RECTANGLE", radius=4, location=(0, 2, 0))
    walker = api.add_disc(sheet, outline="RECTANGLE", radius=1.4, location=(0, -1, 0), name="Walker")
    walker.flatwork_disc.columns, walker.flatwork_disc.animation = art.STRIDES, "All"
    select_only([walker])
    plain_view(flat=True)
    yield from user.show_panel("disc")
    yield from user.look_down((1, 0.2), 10)
    yield from shot("sprites")


def paper(size=4):
    bpy.data.batch_remove(list(bpy.data.objects))
    sheet = api.add_disc(art.sunset(), outline="RECTANGLE", radius=size / 2, name="Paper")
    sheet.flatwork_fold.back_material = fold.paint(art.CREAM)
    select_only([sheet])
    plain_view()
    yield from user.show_panel("fold")
    return sheet


def picture_drawing_a_fold():
    yield from paper()
    yield from user.look_down((0.5, 0), 7)
    yield from user.press("gesture='CREASE'")
    yield from user.drag(user.place((0.2, -2.2)), user.place((2.2, 0.9)), "manual_draw")


def picture_a_squash():
    sheet = yield from paper()
    api.fold(sheet, (1, 0), (-1, 0))
    yield from user.look_down((0.5, -0.7), 6)
    yield from user.press("gesture='CREASE'")
    for _ in range(3):
        yield from user.tap("M", user.place((0, 0)))
    yield from user.drag(user.place((0.6, -1.4)), user.place((0.6, 0)), "manual_squash")


def picture_steps():
    yield from example("fold")
    crane = bpy.data.objects["Crane"]
    bpy.data.batch_remove([obj for obj in bpy.data.objects if obj != crane])
    crane.flatwork_fold.active_step = len(crane.flatwork_fold.steps) - 2
    yield from look_at((3.2, -1, 2.9), 12.5, tilt=62)
    yield from shot("steps")


def picture_a_rig():
    bpy.data.batch_remove(list(bpy.data.objects))
    carton = api.import_dieline(ROOT / "docs/carton.svg", board="KRAFT")
    api.assemble(carton)
    select_only([carton])
    with user.viewport():
        bpy.ops.flatwork.rig_fold()
    rig = user.active()
    bpy.context.scene.frame_set(int(0.66 * rig.animation_data.action.frame_range[1]))
    plain_view()
    yield from user.show_panel("fold")
    with user.viewport():
        bpy.ops.view3d.view_all()
    view = user.region().data
    yield from look_at(view.view_location.copy(), 1.1 * view.view_distance, tilt=55, turn=-50)
    yield from shot("rig")


def picture_a_pattern():
    bpy.data.batch_remove(list(bpy.data.objects))
    for x, progress in ((-7, 0), (0, 0.45), (6, 1)):
        wheel = fold.pinwheel()
        wheel.location.x = x
        wheel.flatwork_fold.progress = progress
    select_only([bpy.data.objects["Pinwheel"]])
    plain_view()
    yield from user.show_panel("fold")
    yield from look_at((1.6, 0, 0), 24, tilt=25)
    yield from shot("pattern")


def picture_picking():
    bpy.data.batch_remove(list(bpy.data.objects))
    api.add_disc(art.sunset(), outline="RECTANGLE", radius=2.3, name="Sunset")
    api.add_disc(art.fox(), radius=1, location=(-0.6, 0.2, 0.1), name="Fox")
    api.add_disc(art.key(), outline="RECTANGLE", radius=1.5, location=(0.3, -0.1, 0.2), name="Key")
    walker = api.add_disc(art.walker(), outline="RECTANGLE", radius=1.2, location=(0.9, 0.1, 0.3), name="Walker")
    walker.flatwork_disc.columns = art.STRIDES
    select_only([])
    plain_view(flat=True)
    yield from user.show_panel("pick")
    yield from user.look_down((0.7, 0), 7)
    yield from user.press("flatwork.pick")
    yield from user.click(user.place((-0.1, 0)))
    yield from user.move(user.place((1.0, 0.05)))
    yield from shot("pick")
    yield from user.tap("ESC")


def picture_fog():
    yield from example("fog")
    plane = bpy.data.objects["Keep"]
    settings = plane.flatwork_fog
    bpy.context.scene.frame_set(36)
    yield from look_at((1.6, 0, 0), 25, tilt=38)
    yield from shot("fog-animation")

    bpy.context.scene.frame_set(56)
    settings.show_overlay = True
    api.bake_fog(plane)
    yield from user.look_down((1.7, 0), 20)
    yield from user.wait(20)
    yield from shot("fog-overlay")

    settings.show_overlay, settings.dark = False, True
    for spot in ((5.5, -1.8, 1), (0.2, -1.9, 1)):
        bpy.ops.object.empty_add(type="SPHERE", radius=0.2, location=spot)
        user.active().name = "Torch"
        user.active().flatwork_lamp.enabled, user.active().flatwork_lamp.light_range = True, 2.4
    api.bake_fog(plane)
    yield from user.wait(20)
    yield from shot("fog-dark")

    settings.dark, settings.heat_map = False, True
    for spot in ((7, -5, 0), (-1, 5, 0), (-7, -5, 0)):
        select_only([api.add_viewer(spot, sight_range=11, eye_height=0.8, team=settings.team)])
    api.bake_fog(plane)
    yield from user.wait(20)
    yield from shot("fog-heat")
