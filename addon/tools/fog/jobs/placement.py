"""Choosing the plane, and adding a plane, obstacles or a viewer with sizes that fit what is there."""

import bpy
import numpy as np
from bpy.types import Context, Object

from ....core.arrays import Floats
from ....core.fog.floors import surfaces_at
from ....core.fog.obstacles import Obstacles
from ....core.geometry import length, transform
from ....host import scene
from ....host.evaluated import CONVERTIBLE, Reader
from ..data.settings import fog_scene_settings, fog_settings, has_fog_settings
from .inputs import Inputs
from .plane_frame import FLAT, PlaneFrame
from .surface import is_fog_surface
from .viewers import add_viewer, is_viewer, scene_viewers

# A new plane is this many times as wide as what stands on it.
ROOM = 5
# A new viewer is tried at this many spots along each side of the plane, and keeps this share of it from other things.
SPOTS = 20
CLEARANCE = 1 / 25


def plane_of(context: Context) -> Object | None:
    """The plane that the panel works on: an active one that has fog, else the chosen one, else an active flat mesh."""
    active = context.view_layer.objects.active
    chosen = fog_scene_settings().plane
    active = active if active and active.type == "MESH" else None
    if active and has_fog_settings(active) and fog_settings(active).version:
        return active
    if chosen and chosen.users_scene:
        return chosen
    return active if active and min(active.dimensions) <= FLAT * max(active.dimensions) else None


def required_plane(context: Context) -> Object:
    """For an operator or a panel whose poll has seen that there is one."""
    plane = plane_of(context)
    assert plane is not None
    return plane


def can_block(obj: Object, plane: Object | None) -> bool:
    return (obj.type in CONVERTIBLE or obj.is_instancer) and obj != plane and not is_fog_surface(obj)


def add_obstacles(plane: Object, objects: list[Object]) -> None:
    settings = fog_settings(plane)
    settings.obstacles = settings.obstacles or bpy.data.collections.new(f"{plane.name} Obstacles")
    for obj in objects:
        if obj.name not in settings.obstacles.all_objects:
            settings.obstacles.objects.link(obj)


def add_viewer_at_cursor(plane: Object) -> Object:
    """A viewer at the 3D cursor, or at the nearest spot on the plane that is clear of obstacles and other viewers."""
    inputs = Inputs(plane, sight="LEVEL")
    inputs.read()
    frame = inputs.plane
    size = np.array(frame.size)
    spots = _spots_around(transform(frame.from_world, np.array(bpy.context.scene.cursor.location))[:2], size)
    taken = [_corners(obj, frame) for obj in inputs.obstacles]
    taken += [transform(frame.from_world, scene.world_matrix(viewer)[None, :3, 3]) for viewer in scene_viewers()]
    free = np.ones(len(spots), bool)
    for points in taken:
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        if ((high - low) < size / 2).any():  # a larger one is the level itself, with rooms inside
            free &= ((spots < low - CLEARANCE * size) | (spots > high + CLEARANCE * size)).any(axis=1)
    return fitted_viewer(inputs, transform(np.linalg.inv(frame.from_world), np.append(spots[free.argmax()], 0)))


def _spots_around(wish: Floats, size: Floats) -> Floats:
    """A grid of (N, 2) points on the plane, the nearest to a wished one first."""
    steps = np.stack(np.meshgrid(*[np.arange(-SPOTS, SPOTS + 1)] * 2), axis=-1).reshape(-1, 2)
    spots = np.clip(wish, 0, size) + steps[np.argsort(length(steps * 1.0), kind="stable")] * size / SPOTS
    return spots[((spots >= 0) & (spots <= size)).all(axis=1)]


def fitted_viewer(inputs: Inputs, place: Floats) -> Object:
    """A viewer whose range suits the plane, and whose eye the obstacles as last read."""
    side = max(inputs.plane.size)
    up = inputs.plane.from_world[2, :3]
    place = place + up * _surface_height(inputs, place)
    return add_viewer(place.tolist(), sight_range=side / 4, eye_height=inputs.top() / 2 or side / 40, team=inputs.team)


def _surface_height(inputs: Inputs, place: Floats) -> float:
    """Of the plane's mesh over a world point of the plane, which lies level with a terrain's highest hill."""
    frame = inputs.plane
    pieces = [p for p in Reader().read(lambda obj: obj == inputs.obj, [inputs.obj]) if p.instance < 0]
    placed = [
        (transform(frame.from_world @ p.matrix, p.shape.vertices), p.shape.triangles, p.shape.loose_edges)
        for p in pieces
    ]
    x, y, _ = transform(frame.from_world, place)
    return max(surfaces_at(Obstacles(placed, frame.rounding), x, y)[1], default=0.0)


def add_plane(context: Context) -> Object:
    """A pale floor under all that is in the scene, which becomes its obstacles."""
    things = [obj for obj in context.visible_objects or () if can_block(obj, None) and not is_viewer(obj)]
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


def _corners(obj: Object, frame: PlaneFrame | None = None) -> Floats:
    matrix = scene.world_matrix(obj)
    return transform(matrix if frame is None else frame.from_world @ matrix, np.array(obj.bound_box))
