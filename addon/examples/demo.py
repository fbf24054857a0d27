"""Saving and rendering the examples."""

import tempfile
from collections.abc import Iterator, Sequence
from math import radians
from pathlib import Path
from typing import Any

import bpy

from ..core.errors import FlatworkError, whole
from ..formats import files
from ..host import scene as scenes
from ..host.nodes import Graph
from . import BUILDERS, art
from .stage import building_in, paint, rectangle, shape

# How wide a view each flat example needs. The folded one is seen in perspective instead.
WIDTHS = {"disc": 12.4, "pick": 12.0, "fog": 16.6}


def write_demo(tools: Sequence[str], folder: Path, width: int, overwrite: bool) -> Iterator[Path]:
    """Write a .blend and a PNG for each tool, yielding each file when it is complete. It replaces the open file."""
    whole("The width", width, 16, 16_384)
    for path in (folder / f"{tool}{suffix}" for tool in tools for suffix in (".blend", ".png")):
        if path.exists() and not overwrite:
            raise FlatworkError(f"'{path}' exists. Choose another folder, or pass --overwrite.")
    for tool in tools:
        bpy.ops.wm.read_homefile(use_empty=True)
        with building_in(f"{tool.title()} Example"):
            chief = BUILDERS[tool]()
        _set_stage(tool, width)
        scenes.select_only([chief])
        with tempfile.TemporaryDirectory() as scratch:
            blend, picture = Path(scratch, f"{tool}.blend"), Path(scratch, f"{tool}.png")
            bpy.ops.wm.save_as_mainfile(filepath=str(blend), copy=True, compress=True, relative_remap=False)
            bpy.context.scene.render.filepath = str(picture)
            bpy.ops.render.render(write_still=True)
            files.write({folder / made.name: made.read_bytes() for made in (blend, picture)})
        yield from (folder / blend.name, folder / picture.name)


def _set_stage(tool: str, width: int) -> None:
    scene: Any = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x, scene.render.resolution_y = width, width * 3 // 4
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    camera: Any = scenes.add_object("Camera", bpy.data.cameras.new("Camera"))
    scene.camera, scene.world = camera, bpy.data.worlds.new("World")
    if tool in WIDTHS:
        camera.location, camera.data.type, camera.data.ortho_scale = (0, 0, 20), "ORTHO", WIDTHS[tool]
        sky = art.linear(art.INK)
    else:
        camera.location, camera.rotation_euler, camera.data.lens = (0, -14.4, 15.6), (radians(44), 0, 0), 62
        table = shape("Table", [rectangle(-30, -30, 30, 30)], paint("272f5c"))
        table.location.z, table.hide_select = -0.012, True
        sun: Any = scenes.add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.rotation_euler, sun.data.energy, sun.data.angle = (radians(28), radians(-20), 0), 1.9, radians(12)
        sky, scene.cycles.samples = (0.55, 0.55, 0.6, 1), 48
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    graph = Graph(scene.world.node_tree)
    graph.node("ShaderNodeOutputWorld", {"Surface": graph.out("ShaderNodeBackground", {"Color": sky})})
    for screen in bpy.data.screens:
        for space in (area.spaces.active for area in screen.areas if area.type == "VIEW_3D"):
            view: Any = space
            view.shading.color_type, view.region_3d.view_perspective, view.show_region_ui = "TEXTURE", "CAMERA", True
