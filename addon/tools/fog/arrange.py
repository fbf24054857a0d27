"""Setting a scene up for fog, with sizes that fit what is there."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.fog.floors import surfaces_at
from ...core.fog.obstacles import Obstacles
from ...core.geometry import length, transform
from ...host import scene
from ...host.evaluated import CONVERTIBLE, Reader
from .plane import FLAT, Plane
from .setup import Setup
from .surface import is_fog_surface
from .viewers import add_viewer, is_viewer, scene_viewers

# A new plane is this many times as wide as what stands on it.
ROOM = 5


def plane_of(context: Any) -> Any:
    """The plane that the panel works on: an active one that has fog, else the chosen one, else an active flat mesh."""
    active = context.view_layer.objects.active
    chosen = context.scene.flatwork_fog.plane
    is_mesh = bool(active) and active.type == "MESH"
    if is_mesh and active.is_property_set("flatwork_fog") and active.flatwork_fog.version:
        return active
    if chosen and chosen.users_scene:
        return chosen
    return active if is_mesh and min(active.dimensions) <= FLAT * max(active.dimensions) else None


def can_block(obj: Any, plane: Object | None) -> bool:
    return (obj.type in CONVERTIBLE or obj.is_instancer) and obj != plane and not is_fog_surface(obj)


def add_obstacles(plane: Any, objects: list[Object]) -> None:
    settings = plane.flatwork_fog
    settings.obstacles = settings.obstacles or bpy.data.collections.new(f"{plane.name} Obstacles")
    for obj in objects:
        if obj.name not in settings.obstacles.all_objects:
            settings.obstacles.objects.link(obj)


def add_viewer_at_cursor(plane: Any) -> Object:
    """A viewer at the 3D cursor, or at the nearest spot on the plane that is clear of obstacles and other viewers."""
    setup = Setup(plane, sight="LEVEL")
    setup.read()
    frame = setup.plane
    size = np.array(setup.plane.size)
    wish = transform(frame.from_world, np.array(bpy.context.scene.cursor.location))[:2]
    steps = np.stack(np.meshgrid(*[np.arange(-20, 21)] * 2), axis=-1).reshape(-1, 2)
    spots = np.clip(wish, 0, size) + steps[np.argsort(length(steps * 1.0), kind="stable")] * size / 20
    spots = spots[((spots >= 0) & (spots <= size)).all(axis=1)]
    boxes = [
        (corners[:, :2].min(axis=0), corners[:, :2].max(axis=0))
        for corners in (_corners(o, frame) for o in setup.obstacles)
    ]
    boxes += [
        (at, at) for at in (transform(frame.from_world, scene.world_matrix(v)[:3, 3])[:2] for v in scene_viewers())
    ]
    free = np.ones(len(spots), bool)
    for low, high in boxes:
        if ((high - low) < size / 2).any():  # a larger one is the level itself, with rooms inside
            free &= ((spots < low - size / 25) | (spots > high + size / 25)).any(axis=1)
    place = transform(np.linalg.inv(frame.from_world), np.append(spots[free.argmax()], 0))
    return fitted_viewer(setup, place)


def fitted_viewer(setup: Setup, place: Floats) -> Object:
    """A viewer whose range suits the plane, and whose eye the obstacles as last read."""
    side = max(setup.plane.size)
    up = setup.plane.from_world[2, :3]
    place = place + up * _surface_height(setup, place)
    return add_viewer(place.tolist(), sight_range=side / 4, eye_height=setup.top() / 2 or side / 40, team=setup.team)


def _surface_height(setup: Setup, place: Floats) -> float:
    """Of the plane's mesh over a world point of the plane, which lies level with a terrain's highest hill."""
    frame = setup.plane
    pieces = [p for p in Reader().read(lambda obj: obj == setup.obj, [setup.obj]) if p.instance < 0]
    placed = [
        (transform(frame.from_world @ p.matrix, p.shape.vertices), p.shape.triangles, p.shape.loose_edges)
        for p in pieces
    ]
    x, y, _ = transform(frame.from_world, place)
    return max(surfaces_at(Obstacles(placed, frame.rounding), x, y)[1], default=0.0)


def add_plane(context: Any) -> Object:
    """A pale floor under all that is in the scene, which becomes its obstacles."""
    things = [obj for obj in context.visible_objects if can_block(obj, None) and not is_viewer(obj)]
    corners = np.concatenate([_corners(obj) for obj in things]) if things else np.array([[-2.0, -2, 0], [2, 2, 0]])
    low, high = corners.min(axis=0), corners.max(axis=0)
    half = float(max(high[:2] - low[:2])) * (ROOM if len(things) < 2 else 1.5) / 2 or 1
    mesh = bpy.data.meshes.new("Map")
    mesh.from_pydata([(-half, -half, 0), (half, -half, 0), (half, half, 0), (-half, half, 0)], [], [range(4)])
    mesh.materials.append(bpy.data.materials.new("Map"))
    plane = scene.add_object("Map", mesh)
    plane.location = (*(low[:2] + high[:2]) / 2, low[2])
    add_obstacles(plane, things)
    return plane


def _corners(obj: Any, frame: Plane | None = None) -> Floats:
    matrix = scene.world_matrix(obj)
    return transform(matrix if frame is None else frame.from_world @ matrix, np.array(obj.bound_box))
