"""`flatwork fold`: a dieline or a crease pattern to an animated .glb and a picture."""

from math import radians
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ....core.checks import whole
from ....core.geometry import length, transform
from ....core.jobs import Job, within
from ....core.messages import joined
from ....formats import files
from ....host import mesh as meshes
from ....host import scene as scenes
from ....host.nodes import Graph
from ....host.sheets.settings import fold_settings
from .assemble import assembling, stand_up
from .boards import choose_board, print_on
from .export_glb import export_glb
from .fold_files import import_fold
from .import_dieline import add_blank, read

# The picture looks from the front right and above, through a lens of this length on a sensor 36 mm wide.
TOWARD_CAMERA = Vector((0.55, -0.8, 0.5)).normalized()
LENS = 85
SAMPLES = 32


def write_carton(
    file: Path,
    folder: Path,
    *,
    overwrite: bool,
    width: int,
    frames_per_step: int,
    artwork: Path | None,
    board: str,
    piece: int,
    **reading: Any,
) -> Job[dict[str, Any]]:
    """It replaces the open file. `reading` has the `roles`, `gap` and `unit` of `import_dieline`."""
    whole("The width", width, 16, 16_384)
    paths = [folder / f"{files.safe_name(file.stem)}{suffix}" for suffix in (".glb", ".png")]
    if artwork and files.loosely(artwork) == files.loosely(paths[1]):
        paths[1] = paths[1].with_stem(f"{paths[1].stem}-carton")
    files.check_free(paths, overwrite)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = 1
    if file.suffix.lower() == ".fold":
        obj, warning = import_fold(file), ""
        choose_board(obj, board)
        if artwork:
            print_on(obj, artwork)
    else:
        obj, warning = add_blank(file, read(file, **reading), piece, artwork, board)
    yield 0.1
    upright, doubts = yield from within(assembling(obj), 0.1, 0.2)
    if upright is not None:
        stand_up(obj, upright)
    yield 0.2
    with files.drafting(folder) as draft:
        export_glb(obj, draft / paths[0].name, frames_per_step=frames_per_step)
        yield 0.5
        _render(obj, draft / paths[1].name, width)
        yield 1.0
    settings = fold_settings(obj)
    size = np.ptp(_points(obj), axis=0) * 1000
    return {
        "folder": folder,
        "files": paths,
        "size_mm": size.round(2).tolist(),
        "steps": len(settings.steps),
        "report": joined(settings.import_report, settings.assembly_report),
        "warning": joined(warning, doubts),
    }


def _points(obj: Object) -> Any:
    return transform(scenes.world_matrix(obj), meshes.positions(obj.data))


def _render(obj: Object, path: Path, width: int) -> None:
    """The carton alone, in soft light, on a transparent square."""
    scene: Any = bpy.context.scene
    points = _points(obj)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    distance = float(length(points - middle).max()) * np.hypot(LENS / 18, 1)
    camera: Any = scenes.add_object("Camera", bpy.data.cameras.new("Camera"))
    camera.location = Vector(middle.tolist()) + TOWARD_CAMERA * distance
    camera.rotation_euler = TOWARD_CAMERA.to_track_quat("Z", "Y").to_euler()
    camera.data.lens = LENS
    camera.data.clip_start, camera.data.clip_end = distance / 10, distance * 10
    sun: Any = scenes.add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler = (radians(42), 0, radians(-15))
    sun.data.energy, sun.data.angle = 1.5, radians(20)
    scene.world = bpy.data.worlds.new("World")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    graph = Graph(scene.world.node_tree)
    graph.node("ShaderNodeOutputWorld", {"Surface": graph.out("ShaderNodeBackground", {"Color": (0.6, 0.6, 0.6, 1)})})

    scene.camera = camera
    scene.render.engine = "CYCLES"
    scene.cycles.samples = SAMPLES
    scene.cycles.use_denoising = False
    scene.render.film_transparent = True
    scene.render.resolution_x = scene.render.resolution_y = width
    scene.render.resolution_percentage = 100
    scene.render.image_settings.file_format = "PNG"
    scene.render.image_settings.color_mode = "RGBA"
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path))
