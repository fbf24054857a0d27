"""Building scenes and reading them back, through Blender alone."""

import subprocess
import sys
import tempfile
from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def mesh_object(vertices, faces, edges=(), name="Mesh"):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(*map(float, v), 0)[:3] for v in vertices], edges, faces)
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    return obj


def grid(width=1, height=1, columns=1, rows=1):
    """[0, width] x [0, height], with UVs from 0 to 1."""
    vertices = [(width * i / columns, height * j / rows) for j in range(rows + 1) for i in range(columns + 1)]
    corners = [j * (columns + 1) + i for j in range(rows) for i in range(columns)]
    obj = mesh_object(vertices, [(c, c + 1, c + columns + 2, c + columns + 1) for c in corners], name="Sheet")
    uv = np.array(vertices)[[loop.vertex_index for loop in obj.data.loops]] / (width, height)
    obj.data.uv_layers.new().data.foreach_set("uv", uv.astype(np.float32).ravel())
    return obj


def box(low, high):
    bpy.ops.mesh.primitive_cube_add(size=1, location=np.add(low, high) / 2)
    bpy.context.object.scale = np.subtract(high, low)
    return bpy.context.object


def evaluated(obj):
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def points(obj):
    obj = evaluated(obj)
    return np.array([obj.matrix_world @ v.co for v in obj.data.vertices]).reshape(-1, 3)


def corners(obj):
    """Each corner's world position and UV."""
    mesh = evaluated(obj).data
    return points(obj)[[loop.vertex_index for loop in mesh.loops]], np.array([d.uv for d in mesh.uv_layers[0].data])


def area(obj):
    return sum(face.area for face in evaluated(obj).data.polygons)


def as_bmesh(obj):
    result = bmesh.new()
    result.from_mesh(evaluated(obj).data)
    return result


def tree_of(objects):
    """A BVH of what the objects evaluate to, instances included, and each triangle's object and face."""
    vertices, triangles, owners = [], [], []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (item.parent or item.object).original
        if owner in objects and item.object.type == "MESH":
            mesh = item.object.data
            triangles += [[len(vertices) + v for v in t.vertices] for t in mesh.loop_triangles]
            owners += [(owner, t.polygon_index) for t in mesh.loop_triangles]
            vertices += [item.matrix_world @ v.co for v in mesh.vertices]
    return BVHTree.FromPolygons(vertices, triangles), owners


def image_of(pixels, name="Picture"):
    """From (H, W, 4) values, row 0 at the bottom."""
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True)
    image.pixels.foreach_set(np.asarray(pixels, np.float32).ravel())
    image.pack()
    return image


def pixels_of(image):
    if not isinstance(image, bpy.types.Image):
        loaded = bpy.data.images.load(str(image))
        result = pixels_of(loaded)
        bpy.data.images.remove(loaded)
        return result
    result = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(result)
    return result.reshape(image.size[1], image.size[0], -1)


def top_camera(centre=(0, 0), width=2, size=(64, 64), engine="CYCLES"):
    """Look straight down, for renders in which a pixel is the colour at its centre."""
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.data.type, scene.camera.data.ortho_scale = (*centre, 20), "ORTHO", width
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.engine, scene.render.film_transparent, scene.render.dither_intensity = engine, True, 0
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    scene.eevee.taa_render_samples, scene.render.filter_size = 1, 0.01
    scene.view_settings.view_transform = "Standard"
    return scene.camera


def render():
    with tempfile.TemporaryDirectory() as folder:
        bpy.context.scene.render.filepath = str(Path(folder, "render.png"))
        bpy.ops.render.render(write_still=True)
        return pixels_of(Path(folder, "render.png"))


def render_without_addon(blend, frames):
    """Render frames of a saved file in another Blender, which has no add-on and runs no scripts."""
    script = f"""
import bpy, os
bpy.ops.wm.open_mainfile(filepath={str(blend)!r}, use_scripts=False)
assert not hasattr(bpy.types.Object, "flatwork_fog")
for frame in {list(frames)}:
    bpy.context.scene.frame_set(frame)
    bpy.context.scene.render.filepath = f"//plain_{{frame}}.png"
    bpy.ops.render.render(write_still=True)
os._exit(0)
"""
    blender = [bpy.app.binary_path, "--background", "--factory-startup", "--python-exit-code", "1", "--python-expr"]
    subprocess.run([*(blender if bpy.app.binary_path else [sys.executable, "-c"]), script], check=True)
    return {frame: pixels_of(blend.parent / f"plain_{frame}.png") for frame in frames}


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def census():
    """How many data-blocks of each kind there are."""
    return [len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "images", "collections")]
