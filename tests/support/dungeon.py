"""A dungeon of two storeys from the sample kit, and a wood on hills with two teams."""

import bpy
import numpy as np
from mathutils import Vector

from flatwork import api

from .data import shared
from .fog import key
from .levels import kit
from .scenes import mesh_object

STOREY = 4


def collection(name, objects):
    group = bpy.data.collections.new(name)
    for obj in objects:
        group.objects.link(obj)
    return group


def rectangle(left, bottom, right, top, z=0, name="Plane"):
    obj = mesh_object([(left, bottom), (right, bottom), (right, top), (left, top)], [range(4)], name=name)
    obj.location.z = z
    return obj


def scatter(obj, source):
    """Instances of `source` on the object's vertices, beside its own geometry."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("ObjectInfo", "InstanceOnPoints", "JoinGeometry")
    info, spread, join = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    start, end = map(tree.nodes.new, ("NodeGroupInput", "NodeGroupOutput"))
    info.inputs["Object"].default_value = source
    tree.links.new(start.outputs[0], spread.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], spread.inputs["Instance"])
    for own in (start, spread):
        tree.links.new(own.outputs[0], join.inputs[0])
    tree.links.new(join.outputs[0], end.inputs[0])
    obj.modifiers.new("Scatter", "NODES").node_group = tree
    return obj


def two_storeys():
    """The hall is west of a door at (0, -2). Beyond it, stairs at x = 6 climb north to a room over the cellar.

    Returns the lower plane, the upper one, the door and the party, who have arrived by frame 40.
    """
    pieces = [("floor_tile_large", (x, y, 0), 0) for x in (-6, -2, 2, 6) for y in (-2, 2)]
    pieces += [("floor_tile_large", (x, 6, 0), 0) for x in (2, 6)]
    pieces += [("wall", (x, -4, 0), 0) for x in (-6, -2, 2, 6)] + [("wall", (x, 4, 0), 0) for x in (-6, -2, 2, 6)]
    pieces += [("wall", (x, y, 0), 1) for x in (-8, 8) for y in (-2, 2)] + [("wall", (0, 2, 0), 1)]
    pieces += [("wall", (x, 6, z), 1) for x in (0, 8) for z in (0, STOREY)]
    pieces += [("wall", (x, 8, z), 0) for x in (2, 6) for z in (0, STOREY)]
    pieces += [("floor_wood_large", (x, 6, STOREY), 0) for x in (2, 6)]
    pieces += [("stairs", (5.5, 3.6, 0), 0), ("pillar", (-4, 0.5, 0), 0)]
    # Walls overlap at the corners, where tops of the very same height would render black.
    level = [obj for name, (x, y, z), turns in pieces for obj in kit(name, (x, y, z - 0.01 * turns), turns)]
    props = [("barrel_large", (-6.3, 2.3, 0), 0), ("chest_gold", (2, 2.4, 0), 0), ("chest_gold", (2, 6.4, STOREY), 0)]
    for obj in (obj for piece in props for obj in kit(*piece)):
        obj.flatwork_obstacle.kind = "PROP"
        level.append(obj)
    level += kit("wall_doorway", (0, -2, -0.01), 1)
    door = next(obj for obj in level if obj.name.endswith("_door"))
    door.flatwork_obstacle.kind = "DOOR"
    key(door, "location", {10: door.location[:], 14: (*door.location.xy, -2.8)})

    obstacles = collection("Level", level)
    planes = [rectangle(-9, -5, 9, 9, z, name) for z, name in ((0, "Lower"), (STOREY, "Upper"))]
    for plane in planes:
        plane.hide_render = True
        settings = plane.flatwork_fog
        settings.obstacles, settings.storey_height, settings.surface = obstacles, STOREY, "OBJECTS"
    party = api.add_viewer((0, 0, 0), sight_range=9, eye_height=1.6)
    path = {
        1: (-6, -2, 0),
        14: (-1.5, -2, 0),
        24: (5.5, -1.5, 0),
        26: (5.5, -0.4, 0),
        36: (5.5, 3.6, 4),
        40: (5, 5.5, 4),
    }
    key(party, "location", path)
    return *planes, door, party


def hills(x, y):
    return 1.6 * np.sin(x / 4.1) * np.cos(y / 5.3) + 0.5 * np.sin(y / 2.2 + x / 7)


def wood(trees=160):
    """A terrain of 40 x 40 with instanced trees and a castle. Returns a plane for each team, and the terrain."""
    x, y = np.meshgrid(*[np.linspace(-20, 20, 81)] * 2)
    first = (np.arange(80)[:, None] * 81 + np.arange(80)).reshape(-1, 1)
    faces = (first + np.array([0, 1, 82, 81])).tolist()
    terrain = mesh_object(np.stack([x, y, hills(x, y)], axis=2).reshape(-1, 3), faces, name="Terrain")
    terrain.data.shade_smooth()
    terrain.data.materials.append(bpy.data.materials.new("Grass"))
    terrain.active_material.diffuse_color = (0.25, 0.42, 0.08, 1)
    models = []
    for name, scale in (("tree_single_A", 2.6), ("building_castle_red", 1.6)):
        bpy.ops.import_scene.gltf(filepath=str(shared(f"levels/{name}.gltf")))
        models.append(bpy.context.selected_objects[0])
        models[-1].data.transform(np.diag([scale, scale, scale, 1]).tolist())
    tree, castle = models
    tree.hide_render = True
    castle.location = (-7, -2, hills(-7, -2) - 0.2)
    spots = np.random.default_rng(3).uniform(-19, 19, (trees, 2))
    spots = spots[np.linalg.norm(spots - (-7, -2), axis=1) > 3.5]
    forest = scatter(mesh_object(np.column_stack([spots, hills(*spots.T)]), [], name="Forest"), tree)
    forest.flatwork_obstacle.kind = castle.flatwork_obstacle.kind = "PROP"
    obstacles = collection("Wood", [forest, castle])
    planes = []
    for team, spots in enumerate((((-3, -8), (-11, -7), (1, -1)), ((10, 9), (4, 13)))):
        plane = rectangle(-20, -20, 20, 20, name=f"Team {team}")
        plane.hide_render = True
        settings = plane.flatwork_fog
        settings.obstacles, settings.team, settings.ground = obstacles, team, terrain
        settings.sight, settings.target_height, settings.surface = "HEIGHT", 0.8, "OBJECTS"
        planes.append(plane)
        for spot in spots:
            api.add_viewer((*spot, hills(*spot)), sight_range=9, eye_height=1.6, team=team)
    return *planes, terrain


def look_from(place, target, size=(64, 64), lens=35):
    scene = bpy.context.scene
    if not scene.camera:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    scene.camera.location, scene.camera.data.lens, scene.camera.data.type = place, lens, "PERSP"
    scene.camera.rotation_euler = (Vector(target) - Vector(place)).to_track_quat("-Z", "Y").to_euler()
    scene.render.resolution_x, scene.render.resolution_y = size
    return scene.camera
