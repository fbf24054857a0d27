"""Importing a Universal VTT map, ready to bake."""

from os import PathLike
from typing import cast

import bpy
import numpy as np
from bpy.types import Collection, Image, Object, PointLight
from mathutils import Color

from ....core.arrays import Floats, group
from ....core.errors import FlatworkError
from ....core.fog.obstacles import Obstacles
from ....core.fog.shadows import Eye
from ....core.fog.sight import Rules, Sight
from ....core.fog.texels import Texels
from ....core.geometry import length
from ....core.messages import Message
from ....formats import uvtt
from ....host import images, scene
from ....host import mesh as meshes
from ....host.nodes import MaterialGraph
from ....host.storage import resolve
from ..data.roles import lamp_settings, obstacle_settings
from ..data.settings import fog_scene_settings, fog_settings
from .viewers import add_viewer

# Map editors leave gaps of 1/256 square between walls that should meet.
LEAST_WELD = 0.01
# The error of a map's coordinates, as a share of its size.
ROUNDING = 1e-6
# The spots that are tried for the viewer are this share of their spacing off the middle, and so off the map's grid.
OFF_GRID = 0.13
# What a spot is worth, against one in a room, if it sees the edge of the map.
OUTSIDE = 0.05
LIGHT_HEIGHT = 1.0
WATTS_PER_SQUARE = 4.0


def import_uvtt(path: str | PathLike[str], *, props: bool = False) -> Object:
    """Add a Universal VTT map's picture, walls, doors, lamps and one viewer, and return the plane to bake.

    With `props`, the outlines of its objects show whole once any of one is seen.
    """
    file = resolve(path)
    level = uvtt.read(file)
    name = file.stem
    picture = images.packed(name, *level.picture) if level.picture else None
    if picture and not all(images.stored_size(picture)):
        scene.release(picture)
        raise FlatworkError(Message("'{}': image is damaged and cannot be read.", file.name))

    home = scene.add_collection(name, scene.active_collection())
    plane = _plane(name, level.size, picture, home)
    fog_settings(plane).weld = max(LEAST_WELD, max(level.size) / 2000)
    fog_settings(plane).obstacles = _add_walls(level, scene.add_collection(f"{name} Walls", home), plane, props)
    _add_lights(level, home, plane)

    viewer = add_viewer((*_start(level), 0), sight_range=max(level.size) / 2)
    viewer.users_collection[0].objects.unlink(viewer)
    home.objects.link(viewer)
    viewer.parent = plane
    viewer.empty_display_size = 0.4
    scene.select_only([plane])
    fog_scene_settings().plane = plane
    return plane


def _add_walls(level: uvtt.Map, collection: Collection, plane: Object, props: bool) -> Collection:
    if len(level.walls):
        _lines("Walls", level.walls, collection, plane)
    if len(level.objects):
        obstacle_settings(_lines("Objects", level.objects, collection, plane)).kind = "PROP" if props else "WALL"
    for portal in level.portals:
        door = _lines("Door", portal.ends[None] - portal.ends[0], collection, plane)
        door.location.xy = portal.ends[0]
        obstacle_settings(door).kind = "DOOR"
        obstacle_settings(door).blocks_sight = portal.closed
    return collection


def _add_lights(level: uvtt.Map, collection: Collection, plane: Object) -> None:
    for light in level.lights:
        lamp = cast(PointLight, bpy.data.lights.new("Light", "POINT"))
        in_working_space = Color(light.colour).from_srgb_to_scene_linear()
        lamp.color = np.round(in_working_space[:], 4).tolist()  # Blender's conversion leaves white a little short of 1
        lamp.energy = WATTS_PER_SQUARE * light.intensity * light.reach**2
        lamp.use_custom_distance = True
        lamp.cutoff_distance = light.reach
        obj = scene.add_object("Light", lamp, collection, plane)
        obj.location = (*light.place, LIGHT_HEIGHT)
        lamp_settings(obj).enabled = True
        lamp_settings(obj).light_range = light.reach


def _plane(name: str, size: tuple[float, float], picture: Image | None, home: Collection) -> Object:
    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.pad(square * size, ((0, 0), (0, 1))).tolist(), [], [range(4)])
    meshes.put(mesh, "UVMap", meshes.Attribute("CORNER", "FLOAT2", square))
    mesh.materials.append(material := bpy.data.materials.new(name))
    if picture:
        graph = MaterialGraph(material)
        graph.finish_unlit(graph.out("ShaderNodeTexImage", image=picture, extension="EXTEND"))
    return scene.add_object(name, mesh, home)


def _lines(name: str, segments: Floats, collection: Collection, plane: Object) -> Object:
    points = segments.reshape(-1, 2)
    vertex, first = group(points)
    edges = np.unique(np.sort(vertex.reshape(-1, 2), axis=1), axis=0)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.pad(points[first], ((0, 0), (0, 1))).tolist(), edges[edges[:, 0] != edges[:, 1]].tolist(), [])
    obj = scene.add_object(name, mesh, collection, plane)
    obj.show_in_front = True
    return obj


def _start(level: uvtt.Map) -> Floats:
    """Where the viewer stands: near the middle, in a room rather than in a wall or outside the building."""
    segments = np.concatenate([level.walls, level.objects, *(portal.ends[None] for portal in level.portals)])
    points = np.pad(segments.reshape(-1, 2), ((0, 0), (0, 1)))
    walls = Obstacles(
        [(points, np.empty((0, 3), int), np.arange(len(points)).reshape(-1, 2))], ROUNDING * max(level.size)
    )
    texels = Texels.over(level.size, 64)
    size = np.array(level.size)
    sight = Sight(Rules(texels, "LEVEL", 0, LEAST_WELD, 0), walls, None)
    spots = size / 2 + (np.stack(np.meshgrid(*[np.arange(-3, 4)] * 2), axis=-1).reshape(-1, 2) + OFF_GRID) * size / 9

    def merit(spot: Floats) -> float:
        seen = next(sight.seen([Eye(spot[0], spot[1], 0, float(length(size)))])).mask(texels)
        outside = seen[[0, -1]].any() or seen[:, [0, -1]].any()
        return float(seen.mean() * (OUTSIDE if outside else 1) / (1 + length(spot / size - 0.5)))

    return max(spots, key=merit)
