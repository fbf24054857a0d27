"""Saving and rendering the examples."""

from collections.abc import Sequence
from math import radians
from pathlib import Path
from typing import Any

import bpy

from ..core.checks import whole
from ..core.jobs import Job
from ..formats import files
from ..host import scene as scenes
from ..host.nodes import Graph
from . import BUILDERS, art, fog
from .stage import building_in, paint, rectangle, shape

# How wide a view each flat example needs. The others are seen in perspective, through a lens of this length.
WIDTHS = {"disc": 12.4, "pick": 12.0}
LENSES = {"fold": 62, "fog": 36}


def write_demo(tools: Sequence[str], folder: Path, width: int, overwrite: bool) -> Job[list[Path]]:
    """Write a .blend and a PNG for each tool, and the fog's folder of frames. It replaces the open file."""
    whole("The width", width, 16, 16_384)
    paths = [folder / f"{tool}{suffix}" for tool in tools for suffix in (".blend", ".png")]
    files.check_free([*paths, *(folder.glob("fog_*_fog") if "fog" in tools else ())], overwrite)
    with files.drafting(folder) as draft:
        for done, tool in enumerate(tools):
            yield done / len(tools)
            bpy.ops.wm.read_homefile(use_empty=True)
            with building_in(f"{tool.title()} Example"):
                chief = BUILDERS[tool]()
            _set_stage(tool, width)
            scenes.select_only([chief])
            blend = str(draft / f"{tool}.blend")
            bpy.ops.render.render()
            bpy.data.images["Render Result"].save_render(str(draft / f"{tool}.png"))
            bpy.ops.wm.save_as_mainfile(filepath=blend, copy=True, compress=True, relative_remap=False)
    return paths


def _set_stage(tool: str, width: int) -> None:
    scene: Any = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 16
    scene.cycles.use_denoising = False
    scene.render.resolution_x = width
    scene.render.resolution_y = width * 3 // 4
    scene.view_settings.view_transform = "Standard"
    scene.render.dither_intensity = 0
    camera: Any = scenes.add_object("Camera", bpy.data.cameras.new("Camera"))
    scene.camera = camera
    scene.world = bpy.data.worlds.new("World")
    if tool in WIDTHS:
        camera.location = (0, 0, 20)
        camera.data.type = "ORTHO"
        camera.data.ortho_scale = WIDTHS[tool]
        sky = art.linear(art.INK)
    else:
        camera.location = (0, -14.4, 15.6)
        camera.rotation_euler = (radians(44), 0, 0)
        camera.data.lens = LENSES[tool]
        table = shape("Table", [rectangle(-30, -30, 30, 30)], paint("272f5c" if tool == "fold" else art.INK))
        table.location.z = -0.012
        table.hide_select = True
        sun: Any = scenes.add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.rotation_euler = (radians(28), radians(-20), 0)
        sun.data.energy = 1.9
        sun.data.angle = radians(12)
        sky = (0.55, 0.55, 0.6, 1)
        scene.cycles.samples = 48
    if tool == "fog":
        scene.frame_start, scene.frame_end = fog.FRAMES
        scene.frame_set(fog.PICTURED)
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    graph = Graph(scene.world.node_tree)
    graph.node("ShaderNodeOutputWorld", {"Surface": graph.out("ShaderNodeBackground", {"Color": sky})})
    for screen in bpy.data.screens:
        for space in (area.spaces.active for area in screen.areas if area.type == "VIEW_3D"):
            view: Any = space
            view.shading.type = "MATERIAL" if tool == "fog" else "SOLID"
            view.shading.color_type = "TEXTURE"
            view.region_3d.view_perspective = "CAMERA"
            view.show_region_ui = True
