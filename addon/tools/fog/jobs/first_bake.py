"""Setting a scene up for its first bake from the panel: all that is missing, in a way that suits the level."""

import bpy
import numpy as np
from bpy.types import Context, Object

from ....core.arrays import Floats
from ....core.fog.bodies import Body
from ....core.fog.floors import surfaces_at
from ....core.fog.triangles import normals
from ....core.geometry import length, transform
from ....core.messages import Message
from ....host import scene
from ....host.batches import read_pieces
from ....host.mesh import mesh_of, require_mesh
from ....host.storage import check_writable, quietly
from ..data.roles import obstacle_settings
from ..data.settings import fog_settings
from .inputs import Inputs
from .obstacles import kind_holder
from .placement import add_obstacles, add_viewer_at_cursor, level_objects
from .plane_frame import FLAT, PlaneFrame
from .standing import Survey, wall_height
from .viewers import scene_viewers

# A new plane is this many times as wide as one thing that stands on it, or as several.
AROUND_ONE = 5
AROUND_SEVERAL = 1.5
# Around a level with its own floor it ends on a grid, a power of two that is at most this share of the level. Exported
# squares then lie on those of a kit.
GRID = 1 / 6
# One sheet that spans this share of the scene is the plane itself.
SPANNING = 0.6
# On a level, a first bake softens its edges by this share of the eye's height, and of the plane at most.
SOFT = 0.2
SOFTEST = 1 / 64
# A thing is compact if it is at most this many times as long as it is wide or high.
COMPACT = 2.5
# It is low if it has at most this share of the walls' height.
LOW = 0.7
STOREYS = "What lies over the viewer shares its fog. For several floors, set Storey Height under Bake Settings. "


def set_up(context: Context, plane: Object | None) -> tuple[Object, str]:
    """The plane, and what was added."""
    added = ""
    if plane is None:
        plane, is_new = _plane_for_scene(context)
        added = "Added a plane. " if is_new else Message("Took '{}' for the plane. ", plane.name)
    settings = fog_settings(require_mesh(plane, "fog plane"))
    check_writable(plane, settings)
    is_first = not settings.version
    if is_first:
        _suit_terrain(plane)
    if is_first and not settings.obstacles and _add_all_obstacles(context, plane):
        added += "Made the scene's objects obstacles. "
    if not scene_viewers():
        scene.select_only([add_viewer_at_cursor(plane, indoors=True)])
        added += "Added a viewer. "
    return plane, added + _suit_level(plane) if is_first else added


def _plane_for_scene(context: Context) -> tuple[Object, bool]:
    """The scene's ground, if it has one. Else a new plane: unseen at the level's floor, or a pale floor under it all.

    Also returns whether the plane is new.
    """
    things = set(level_objects(context))
    pieces = [piece for piece in read_pieces(things, also_hidden=False) if len(piece.shape.vertices)]
    bodies = [Body(transform(p.matrix, p.shape.vertices), p.shape.triangles, p.shape.loose_edges) for p in pieces]
    bounds = np.array([body.bounds for body in bodies] or [[[-2.0, -2, 0], [2, 2, 0]]])
    low, high = bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)
    for piece, body in zip(pieces, bodies):
        if piece.instance < 0 and piece.owner.type == "MESH" and not piece.owner.library and _spans(body, high - low):
            return piece.owner, False
    cursor = np.array(context.scene.cursor.location)
    spot = Survey(bodies, [], low, high, cursor).spot(np.empty((0, 3)), indoors=True) if (high > low).all() else None
    if spot and spot.is_in_level:
        step = 2 ** np.floor(np.log2(GRID * max((high - low)[:2])))
        low, high = step * np.ceil(low / step - 1 - FLAT), step * np.floor(high / step + 1 + FLAT)
        plane = _new_plane((low + high) / 2, spot.place[2], (high - low)[:2] / 2)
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


def _add_all_obstacles(context: Context, plane: Object) -> bool:
    """All that shows in the scene. A flat floor is among them to take the fog, but its outline is no wall."""
    things = [obj for obj in level_objects(context) if obj != plane]
    if not things:
        return False
    frame = PlaneFrame.of(plane)
    for obj in things:
        corners = transform(frame.from_world @ scene.world_matrix(obj), np.array(obj.bound_box))
        has_faces = obj.type == "MESH" and len(getattr(obj.data, "polygons", ())) > 0 and not obj.modifiers
        if has_faces and np.ptp(corners[:, 2]) <= FLAT * max(frame.size):
            obstacle_settings(obj).blocks_sight = False
    add_obstacles(plane, things)
    _make_props(plane, things)
    return True


def _make_props(plane: Object, things: list[Object]) -> None:
    """What is compact and lower than the walls is furniture. On a terrain it is a tree or a house, however tall."""
    inputs = Inputs(plane)
    inputs.read()
    bodies: dict[int, list[Body]] = {}
    for body in inputs.scenery.bodies:
        bodies.setdefault(body.owner, []).append(body)
    tallest = np.inf if inputs.scenery.ground else LOW * wall_height(inputs.scenery.bodies)
    for obj in things:
        # A part of another mesh, as a lid or a door is, goes with that.
        is_part = obj.parent is not None and obj.parent != plane and obj.parent.type == "MESH"
        if is_part or obj.library or kind_holder(obj) or not (own := bodies.get(obj.session_uid)):
            continue
        scattered = [body for body in own if body.instance >= 0]
        width, depth, height = np.ptp(np.concatenate([body.bounds for body in scattered[:1] or own]), axis=0)
        if max(width, depth) <= COMPACT * min(width, depth, height) and height <= tallest:
            obstacle_settings(obj).kind = "PROP"


def _suit_terrain(plane: Object) -> None:
    """Hills are looked over in 3D, and what they scatter on themselves are props."""
    inputs = Inputs(plane)
    inputs.read()
    terrain = inputs.ground or plane
    if inputs.scenery.ground:
        _choose(plane, sight="HEIGHT", use_scatter=True)
        if (terrain.modifiers or terrain.is_instancer) and not kind_holder(terrain) and not terrain.children:
            obstacle_settings(terrain).kind = "PROP"


def _suit_level(plane: Object) -> str:
    """A level in 3D shows the fog itself, with soft edges. Returns a hint for one that may have storeys."""
    settings = fog_settings(plane)
    inputs = Inputs(plane)
    inputs.read()
    if not inputs.has_height:
        return ""
    height = inputs.layout().stature.height
    _choose(plane, surface="OBJECTS")
    if inputs.scenery.ground:
        _choose(plane, target_height=height / 2)
    if settings.set_blur < 0 and settings.surface == "OBJECTS":
        settings.blur = max(settings.blur, min(SOFT * height, SOFTEST * max(inputs.plane.size)))
    level = inputs.sight().obstacles
    is_roofed = any((surfaces_at(level, eye.x, eye.y)[1] > eye.z).any() for eye in inputs.eyes() if eye)
    return STOREYS if is_roofed and not settings.storey_height else ""


def _choose(plane: Object, **values: object) -> None:
    """Those of the plane's settings that the user has not set."""
    settings = fog_settings(plane)
    with quietly():
        for name, value in values.items():
            if not settings.is_property_set(name):
                setattr(settings, name, value)
