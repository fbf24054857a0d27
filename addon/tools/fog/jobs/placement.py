"""Choosing the plane, and adding a plane, obstacles or a viewer with sizes that fit what is there."""

import bpy
import numpy as np
from bpy.types import Context, Object

from ....core.arrays import Floats
from ....core.fog.bodies import Body, joined
from ....core.fog.floors import surfaces_at
from ....core.fog.tolerances import SLAB
from ....core.fog.triangles import normals
from ....core.geometry import length, transform
from ....host import scene
from ....host.evaluated import CONVERTIBLE, Reader
from ....host.mesh import mesh_of
from ....host.storage import quietly
from ..data.roles import obstacle_settings, viewer_settings
from ..data.settings import fog_scene_settings, fog_settings, has_fog_settings
from .inputs import Inputs
from .obstacles import kind_holder, plain_body
from .plane_frame import FLAT, PlaneFrame
from .regions import is_region
from .standing import Survey, eye_height_for
from .surface import is_fog_surface
from .viewers import add_viewer, is_viewer, scene_viewers

# A new plane is this many times as wide as one thing that stands on it, as several, and as a level with its own floor.
AROUND_ONE = 5
AROUND_SEVERAL = 1.5
AROUND_LEVEL = 1.06
# A level has its own floor if that lies under this share of it. One sheet that spans this share is the plane itself.
FLOORED = 0.2
SPANNING = 0.6
# On a level, a first bake softens its edges by this share of the eye's height.
SOFT = 0.2
# A thing is compact if it is at most this many times as long as it is wide or high.
COMPACT = 2.5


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


def add_all_obstacles(context: Context, plane: Object) -> bool:
    """All that shows in the scene. A flat floor is among them to take the fog, but its outline is no wall."""
    things = [obj for obj in _things(context) if obj != plane]
    if not things:
        return False
    frame = PlaneFrame.of(plane)
    for obj in things:
        corners = transform(frame.from_world @ scene.world_matrix(obj), np.array(obj.bound_box))
        has_faces = obj.type == "MESH" and len(getattr(obj.data, "polygons", ())) > 0 and not obj.modifiers
        if has_faces and np.ptp(corners[:, 2]) <= FLAT * max(frame.size):
            obstacle_settings(obj).blocks_sight = False
    add_obstacles(plane, things)
    _make_props_outdoors(plane, things)
    return True


def _make_props_outdoors(plane: Object, things: list[Object]) -> None:
    """On a terrain, what is scattered or compact is a tree, a rock or a house, and no part of a wall."""
    inputs = Inputs(plane)
    inputs.read()
    for obj in (plane, *things) if inputs.scenery.ground else ():
        width, depth, height = obj.dimensions
        is_scatter = any(own.type in ("NODES", "PARTICLE_SYSTEM") for own in obj.modifiers) or obj.is_instancer
        is_compact = obj != plane and max(width, depth) <= COMPACT * min(width, depth, height)
        if (is_scatter or is_compact) and not kind_holder(obj) and not obj.library:
            obstacle_settings(obj).kind = "PROP"


def _things(context: Context) -> list[Object]:
    def is_level(obj: Object) -> bool:
        is_plane = has_fog_settings(obj) and bool(fog_settings(obj).version)
        is_token = any(map(is_viewer, scene.ancestry(obj)))
        return can_block(obj, None) and not (obj.hide_render or is_plane or is_token or is_region(obj))

    return list(filter(is_level, context.visible_objects or ()))


def add_viewer_at_cursor(plane: Object, indoors: bool = False) -> Object:
    """On the floor nearest the 3D cursor that is clear of obstacles and other viewers, `indoors` if it can be."""
    # Before there are obstacles, it keeps clear of all that a first bake will take for them.
    inputs = Inputs(plane, obstacles=fog_settings(plane).obstacles or _things(bpy.context))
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


def make_camera_viewer(camera: Object, plane: Object) -> None:
    """It sees what its lens does, as far as the plane goes."""
    frame = PlaneFrame.of(plane)
    place = transform(frame.from_world, scene.world_matrix(camera)[:3, 3])[:2]
    settings = viewer_settings(camera)
    settings.enabled = settings.use_lens = True
    settings.team = fog_settings(plane).team
    settings.sight_range = float(np.hypot(*(np.abs(place) + frame.size)))


def _own_mesh(obj: Object, frame: PlaneFrame) -> list[Body]:
    return [plain_body(piece, frame) for piece in Reader().read(obj.__eq__, [obj]) if piece.instance < 0]


def plane_for_scene(context: Context) -> tuple[Object, bool]:
    """The scene's ground, if it has one. Else a new plane: unseen at the level's floor, or a pale floor under it all.

    Also returns whether the plane is new.
    """
    things = set(_things(context))
    pieces = [piece for piece in Reader().read(things.__contains__) if len(piece.shape.vertices)]
    bodies = [Body(transform(p.matrix, p.shape.vertices), p.shape.triangles, p.shape.loose_edges) for p in pieces]
    bounds = np.array([body.bounds for body in bodies] or [[[-2.0, -2, 0], [2, 2, 0]]])
    low, high = bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)
    for piece, body in zip(pieces, bodies):
        if piece.instance < 0 and piece.owner.type == "MESH" and not piece.owner.library and _spans(body, high - low):
            return piece.owner, False
    cursor = np.array(context.scene.cursor.location)
    spot = Survey(bodies, [], low, high, cursor).spot(np.empty((0, 3)), indoors=True) if (high > low).all() else None
    if spot and spot.floor_share >= FLOORED:
        plane = _new_plane((low + high) / 2, spot.place[2], (high - low)[:2] * AROUND_LEVEL / 2)
        plane.hide_render = True
        plane.display_type = "WIRE"
        return plane, True
    half = float(max((high - low)[:2])) * (AROUND_ONE if len(things) < 2 else AROUND_SEVERAL) / 2 or 1
    plane = _new_plane((low + high) / 2, low[2], np.array([half, half]))
    mesh_of(plane).materials.append(bpy.data.materials.new("Map"))
    return plane, True


def _spans(body: Body, size: Floats) -> bool:
    """Whether a body is one sheet, flat or with hills, under most of the scene."""
    areas = normals(body.vertices[body.triangles]) / 2
    is_sheet = abs(areas[:, 2].sum()) >= SPANNING * length(areas).sum()
    is_sheet &= abs(areas[:, 2].sum()) >= (1 - FLAT) * np.abs(areas[:, 2]).sum()
    has_walls = (np.abs(areas[:, 2]) < FLAT * length(areas)).any()
    return bool(is_sheet and not has_walls and abs(areas[:, 2].sum()) > SPANNING * size[0] * size[1])


def _new_plane(middle: Floats, z: float, half: Floats) -> Object:
    mesh = bpy.data.meshes.new("Map")
    mesh.from_pydata([(x * half[0], y * half[1], 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [range(4)])
    plane = scene.add_object("Map", mesh)
    plane.location = (*middle[:2], z)
    return plane


def suit_level(plane: Object) -> None:
    """Before a first bake from the panel: choose what suits a level in 3D, among the settings that were not set."""
    settings = fog_settings(plane)
    inputs = Inputs(plane)
    inputs.read()
    if not inputs.has_height:
        return
    height = inputs.layout().stature.height
    chosen: dict[str, object] = {"surface": "OBJECTS"}
    if inputs.scenery.ground:
        chosen |= {"sight": "HEIGHT", "target_height": height / 2, "use_scatter": True}
    with quietly():
        for name, value in chosen.items():
            if not settings.is_property_set(name):
                setattr(settings, name, value)
        if settings.set_blur < 0 and settings.surface == "OBJECTS":
            settings.blur = max(settings.blur, min(SOFT * height, max(inputs.plane.size) / 64))
