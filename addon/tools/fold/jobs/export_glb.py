"""One sheet as an animated .glb.

Blender's exporter takes a whole scene. So it is given one of its own, which holds a new rig and nothing else.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object, Scene
from mathutils import Matrix

from ....formats import files
from ....host import gltf
from ....host import mesh as meshes
from ....host.scene import release, remove_object
from ....host.storage import resolve
from .boards import printed_flat
from .rigging import add_armature, plan_rig, write_rig

OPTIONS: dict[str, Any] = {
    "export_anim_single_armature": False,  # or it adds every action in the file that has bones of the same names
    "export_force_sampling": False,  # the keys are enough, and most bones stand still most of the time
}


def export_glb(obj: Object, path: str | Path, *, frames_per_step: int = 24) -> Path:
    """Write a sheet that folds, in metres and with its textures. The scene stays as it is."""
    file = resolve(path)
    file = file if file.suffix.lower() == ".glb" else Path(f"{file}.glb")
    gltf.check_enabled()
    plan = plan_rig(obj, frames_per_step)
    to_metres = Matrix.Scale(bpy.context.scene.unit_settings.scale_length, 4)
    with meshes.object_mode(), _empty_scene(file.stem) as stage:
        stage.frame_end = len(plan.motion)
        armature = add_armature(plan, f"{obj.name} Folding", stage.collection)
        armature.matrix_world = to_metres @ armature.matrix_world
        write_rig(plan, armature)
        with printed_flat(armature.children[0]):
            data = gltf.exported(**OPTIONS)
    files.write({file: data})
    return file


@contextmanager
def _empty_scene(name: str) -> Iterator[Scene]:
    """The active scene for a while, at the same frame rate. It is deleted with all that was put in it."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    stage = bpy.data.scenes.new(name)
    stage.render.fps = bpy.context.scene.render.fps
    stage.render.fps_base = bpy.context.scene.render.fps_base
    with ExitStack() as restore:
        restore.callback(_delete, stage)
        restore.callback(setattr, window, "view_layer", window.view_layer)
        restore.callback(setattr, window, "scene", window.scene)
        window.scene = stage
        with bpy.context.temp_override(window=window, scene=stage, view_layer=stage.view_layers[0]):  # pyright: ignore
            yield stage


def _delete(stage: Scene) -> None:
    for obj in list(stage.objects):
        action = obj.animation_data and obj.animation_data.action
        remove_object(obj)
        release(action)
    bpy.data.scenes.remove(stage)
