"""Small fog scenes."""

import bpy

from flatwork.host import animation

from .scenes import mesh_object


def plane(half=10):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.scale = (half, half, 1)
    return bpy.context.object


def at(values, x, y, half=10):
    return values[int((y + half) / (2 * half) * values.shape[0]), int((x + half) / (2 * half) * values.shape[1])]


def line(*ends):
    return mesh_object(ends, [], [(n, n + 1) for n in range(len(ends) - 1)])


def key(obj, path, values, interpolation="LINEAR"):
    for frame, value in values.items():
        owner, _, name = path.rpartition(".")
        setattr(obj.path_resolve(owner) if owner else obj, name, value)
        obj.keyframe_insert(path, frame=frame)
    for curve in animation.curves_of(obj.animation_data):
        for point in curve.keyframe_points if curve.data_path == path else ():
            point.interpolation = interpolation


def lamp(place, reach):
    obj = bpy.data.objects.new("Lamp", None)
    bpy.context.collection.objects.link(obj)
    obj.location, obj.flatwork_lamp.enabled, obj.flatwork_lamp.light_range = place, True, reach
    return obj


def region(ring, effect="NONE", filled=False):
    obj = mesh_object(ring, [range(len(ring))] * filled, [(n, (n + 1) % len(ring)) for n in range(len(ring))])
    obj.flatwork_region.effect, obj.hide_render = effect, True
    return obj
