"""Choosing the plane, and adding obstacles or a viewer with sizes that fit what is there."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object

from ....core.arrays import Floats
from ....core.fog.bodies import Body, joined
from ....core.fog.floors import surfaces_at
from ....core.fog.tolerances import SLAB
from ....core.geometry import transform
from ....host import scene
from ....host.batches import read_pieces
from ....host.evaluated import CONVERTIBLE
from ..data.roles import viewer_settings
from ..data.settings import fog_scene_settings, fog_settings, has_fog_settings
from .inputs import Inputs
from .obstacles import plain_body
from .plane_frame import FLAT, PlaneFrame
from .regions import is_region
from .standing import Survey, eye_height_for
from .surface import is_fog_surface
from .viewers import add_viewer, is_viewer, scene_viewers


def plane_of(context: Context) -> Object | None:
    """The plane that the panel works on: an active one that has fog, else the chosen one, else an active flat mesh."""
    active = context.view_layer.objects.active
    chosen = fog_scene_settings().plane
    active = active if active and active.type == "MESH" else None
    if active and has_fog_settings(active) and fog_settings(active).version:
        return active
    if chosen and chosen.users_scene:
        return chosen
    is_flat = active and min(active.dimensions) <= FLAT * max(active.dimensions)
    return active if active and is_flat and not is_region(active) else None


def required_plane(context: Context) -> Object:
    """For an operator or a panel whose poll has seen that there is one."""
    plane = plane_of(context)
    assert plane is not None
    return plane


def can_block(obj: Object, plane: Object | None) -> bool:
    return (obj.type in CONVERTIBLE or obj.is_instancer) and obj != plane and not is_fog_surface(obj)


def add_obstacles(plane: Object, objects: list[Object]) -> None:
    settings = fog_settings(plane)
    if not settings.obstacles:
        settings.obstacles = scene.add_collection(f"{plane.name} Obstacles")
    listed = set(settings.obstacles.all_objects)
    for obj in objects:
        if obj not in listed:
            settings.obstacles.objects.link(obj)


def level_objects(context: Context) -> list[Object]:
    """All that shows in the scene and can block sight, but for the fog's own helpers."""

    def is_level(obj: Object) -> bool:
        is_plane = has_fog_settings(obj) and bool(fog_settings(obj).version)
        is_token = any(map(is_viewer, scene.ancestry(obj)))
        return can_block(obj, None) and not (obj.hide_render or is_plane or is_token or is_region(obj))

    return list(filter(is_level, context.visible_objects or ()))


def add_viewer_at_cursor(plane: Object, indoors: bool = False) -> Object:
    """On the floor nearest the 3D cursor that is clear of obstacles and other viewers, `indoors` if it can be."""
    # Before there are obstacles, it keeps clear of all that a first bake will take for them.
    inputs = Inputs(plane, obstacles=fog_settings(plane).obstacles or level_objects(bpy.context))
    inputs.read()
    frame = inputs.plane
    storey = inputs.rules.storey_height
    ground = _own_mesh(inputs.ground or plane, frame)
    lowest = min((body.bounds[0, 2] for body in ground), default=0)
    low = np.array([0, 0, lowest - SLAB * (storey or inputs.top()) - FLAT * max(frame.size)])
    high = np.array([*frame.size, storey * (1 - SLAB) or np.inf])
    cursor = transform(frame.from_world, np.array(bpy.context.scene.cursor.location))
    # A plane that does not render only spans the level, and is no floor of it.
    floors = [] if plane.hide_render and not inputs.ground and inputs.has_height else ground
    survey = Survey([body for body in inputs.scenery.bodies if not body.is_token], floors, low, high, cursor)
    others = np.array([scene.world_matrix(viewer)[:3, 3] for viewer in scene_viewers()]).reshape(-1, 3)
    spot = survey.spot(transform(frame.from_world, others), indoors)
    place = spot.place if spot else np.clip(cursor, 0, (*frame.size, 0))
    return _viewer(inputs, transform(np.linalg.inv(frame.from_world), place), survey.eye_height)


def fitted_viewer(inputs: Inputs, place: Floats) -> Object:
    """A viewer on the plane's mesh over a world point of the plane, whose eye suits the obstacles as last read."""
    frame = inputs.plane
    x, y, _ = transform(frame.from_world, place)
    _, heights = surfaces_at(joined(_own_mesh(inputs.obj, frame), frame.rounding), x, y)
    top = min(inputs.top(), inputs.rules.storey_height or np.inf)
    eye_height = min(top / 2, 2 * eye_height_for(top)) or max(frame.size) / 40
    return _viewer(inputs, place + frame.from_world[2, :3] * max(heights, default=0.0), eye_height)


def _viewer(inputs: Inputs, place: Floats, eye_height: float) -> Object:
    # A plane that does not render fits its level closely, where another has room around what stands on it.
    reach = max(inputs.plane.size) * (0.4 if inputs.obj.hide_render else 0.25)
    return add_viewer(place.tolist(), sight_range=reach, eye_height=eye_height, team=inputs.team)


def make_camera_viewer(camera: Any, plane: Object | None) -> None:
    """It sees what its lens does: as far as the plane goes, or without one as far as it renders."""
    settings = viewer_settings(camera)
    if plane:
        frame = PlaneFrame.of(plane)
        place = transform(frame.from_world, scene.world_matrix(camera)[:3, 3])[:2]
        settings.team = fog_settings(plane).team
        settings.sight_range = float(np.hypot(*(np.abs(place) + frame.size)))
    else:
        settings.sight_range = camera.data.clip_end
    settings.enabled = settings.use_lens = True


def _own_mesh(obj: Object, frame: PlaneFrame) -> list[Body]:
    return [plain_body(piece, frame) for piece in read_pieces([obj]) if piece.instance < 0]
