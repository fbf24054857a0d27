"""A small project with fog on a level: two storeys, darkness, a lens, each kind of obstacle and a region."""

import bpy
import numpy as np
from pytest import approx

from flatwork import api
from flatwork.host.nodes import MaterialGraph
from flatwork.tools.fog.ui import monitor

from .dungeon import collection, rectangle
from .fog import at, key, lamp, region
from .scenes import box, render, render_without_addon, top_camera

# The lit floor, the prop's top, the wall's top, the floor behind the wall, the region, and the upper floor.
SPOTS = ((-3, 0), (-5.5, 3.5), (0.5, 0), (3, 0), (3, -7), (8, 0))


def build(folder):
    folder.mkdir(parents=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"))
    graph = MaterialGraph(white := bpy.data.materials.new("White"))
    graph.finish(graph.out("ShaderNodeEmission", {"Color": (1, 1, 1, 1)}))
    floors = rectangle(-10, -10, 10, 10, name="Lower"), rectangle(6, -10, 10, 10, 3, "Upper")
    things = [box((0, -10, 0), (1, 10, 2))]
    for x, kind in ((-6, "PROP"), (-9, "COVER"), (3, "DOOR"), (4.5, "WINDOW")):
        things.append(box((x, 3, 0), (x + 1, 4, 2)))
        things[-1].flatwork_obstacle.kind = kind
    for obj in (*floors, *things):
        obj.data.materials.append(white)
    key(region([(2, -9), (5, -9), (5, -5), (2, -5)]), "flatwork_region.effect", {1: "NONE", 2: "SHOW"}, "CONSTANT")
    lamp((-3, 0, 1), 6)
    api.add_viewer((-3, 0, 0), eye_height=1.5)
    bpy.ops.object.camera_add(location=(8, 0, 5.9))
    bpy.context.object.flatwork_viewer.enabled = bpy.context.object.flatwork_viewer.use_lens = True
    bpy.context.object.flatwork_viewer.dark_range, bpy.context.object.data.lens = 5, 15
    top_camera(width=20, size=(40, 40))
    obstacles = collection("Level", things)
    for floor, frames in zip(floors, ((1, 2), None)):
        settings = floor.flatwork_fog
        settings.obstacles, settings.resolution, settings.fade, settings.storey_height = obstacles, 160, 0, 3
        settings.surface, settings.dark = "OBJECTS", True
        api.bake_fog(floor, frames=frames)
    bpy.ops.wm.save_mainfile(compress=True)


def check(blend):
    frames = render_without_addon(blend, [2, 1])
    for frame, expected in ((1, [1, 1, 1, 0, 0, 1]), (2, [1, 1, 1, 0, 1, 1])):
        assert [at(frames[frame], *spot)[0] for spot in SPOTS] == approx(expected, abs=0.05)
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    floors = [bpy.data.objects[name] for name in ("Lower", "Upper")]
    assert [monitor.update(floor).out_of_date for floor in floors] == [False, False]
    for floor in floors:
        floor.flatwork_fog.unexplored_color = (1, 0, 0, 1)
        assert (floor.flatwork_fog.problem, "Edited" in floor.flatwork_fog.warning) == ("", False)
    assert at(render(), 3, 0) == approx((1, 0, 0, 1), abs=0.01)
    for bpy.context.view_layer.objects.active in floors:
        bpy.ops.flatwork.reset_fog()
    assert (len(bpy.data.materials["White"].node_tree.nodes), len(bpy.data.node_groups)) == (2, 0)
    assert np.all(render() == 1)
