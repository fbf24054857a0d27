"""For every operator, a scene in which it works and its arguments there; and a way to compare scenes."""

import base64
import json
import zlib

import bpy
import numpy as np

from flatwork import api
from flatwork.formats import png

from .data import ROOT
from .fog import line, plane
from .scenes import box, grid, mesh_object, top_camera

CARTON = ROOT / "docs" / "carton.svg"
FOLD_FILE = {"vertices_coords": [[0, 0], [1, 0], [1, 1]], "faces_vertices": [[0, 1, 2]]}
PICTURE = png.encode(np.full((4, 4, 3), 200, np.uint8))
MAP_FILE = {
    "resolution": {"map_size": {"x": 8, "y": 6}},
    "line_of_sight": [[{"x": 4, "y": 0}, {"x": 4, "y": 6}]],
    "image": base64.b64encode(PICTURE).decode(),
}


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return str(path)


def chosen(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def disc():
    api.add_disc()


def dial():
    api.add_disc().keyframe_insert("flatwork_disc.fill")
    bpy.context.view_layer.update()


def rigged_dial():
    dial()
    bpy.ops.flatwork.rig_fill()


def sheet():
    obj = grid(2, 1, 2, 1)
    obj.data.edges.foreach_set("select", [True] * len(obj.data.edges))
    chosen(obj)


def edited(make):
    def scene():
        make()
        bpy.context.object.data.vertices[0].co.z = 1

    return scene


def folded():
    sheet()
    api.fold(bpy.context.object, (1.5, 0, 0), (1.5, 1, 0))


def folded_twice():
    folded()
    api.fold(bpy.context.object, (0.5, 1, 0), (0.5, 0, 0), angle=1)


def rigged():
    folded()
    bpy.ops.flatwork.rig_fold(frames_per_step=2)


def dieline():
    bpy.ops.curve.primitive_bezier_circle_add()


def blank():
    api.import_dieline(CARTON)


def regions():
    top_camera(size=(8, 8))
    chosen(mesh_object([(0.5, 0.5)], []), grid())


def picked():
    regions()
    bpy.ops.flatwork.pick(pixel=(5, 5))
    chosen(bpy.context.scene.camera)


def level():
    picture = api.add_disc(bpy.data.images.new("Map", 4, 4), location=(0, 0, -9))
    wall, unit, floor = line((2, -9), (2, 9)), box((3, 0, 0), (4, 1, 1)), plane()
    floor.data.materials.append(picture.active_material)
    settings = floor.flatwork_fog
    settings.resolution, settings.obstacles, settings.units = 16, *map(bpy.data.collections.new, ("Walls", "Units"))
    settings.obstacles.objects.link(wall)
    settings.units.objects.link(unit)
    viewer = api.add_viewer((0, 0, 0))
    api.bake_fog(floor)
    viewer.location.x, bpy.context.scene.frame_end = -3, 3
    chosen(wall, unit, floor)


def watched_level():
    level()
    bpy.context.scene.flatwork_fog.plane = bpy.context.object
    chosen(top_camera())


def abandoned_level():
    level()
    floor = bpy.context.object
    floor.flatwork_fog.surface = "OBJECTS"
    bpy.data.objects.remove(floor)
    chosen(grid())


def cases(folder):
    """By operator: what builds its scene, its arguments, and other ones for Adjust Last Operation."""
    saved(folder / "a.png", PICTURE)
    return {
        "add_disc": (disc, {"shape": "RING", "segments": 64}, {"segments": 8}),
        "add_discs": (disc, {"directory": str(folder), "files": [{"name": "a.png"}]}, {"fill": 0.5}),
        "settle_disc": (edited(disc), {"action": "DISCARD"}, {}),
        "render_discs": (disc, {"directory": str(folder), "size": 8}, {}),
        "rig_fill": (dial, {}, {}),
        "edit_rigged_disc": (rigged_dial, {}, {}),
        "fold": (folded, {"a": (1, 0, 0), "b": (1, 1, 0)}, {"angle": 1}),
        "fold_along_edges": (sheet, {}, {"angle": 1}),
        "unfold": (folded, {}, {}),
        "remove_fold_step": (folded, {}, {}),
        "move_fold_step": (folded_twice, {"direction": "UP"}, {}),
        "choose_fold_step": (folded_twice, {"index": 0}, {}),
        "apply_folds": (folded, {}, {}),
        "discard_fold_edits": (edited(folded), {}, {}),
        "edit_flat_sheet": (folded, {}, {}),
        "rig_fold": (folded, {"frames_per_step": 2}, {"frames_per_step": 3}),
        "edit_fold_steps": (rigged, {}, {}),
        "export_fold_glb": (folded, {"filepath": str(folder / "out.glb"), "frames_per_step": 2}, {}),
        "sheet_from_dieline": (dieline, {}, {}),
        "import_dieline": (disc, {"filepath": str(CARTON), "board": "WHITE"}, {"board": "CORRUGATED"}),
        "assemble": (blank, {"upright": True}, {"upright": False}),
        "choose_board": (folded, {"board": "KRAFT"}, {"board": "WHITE"}),
        "choose_artwork": (blank, {"filepath": str(folder / "a.png")}, {}),
        "import_fold": (disc, {"filepath": saved(folder / "a.fold", FOLD_FILE)}, {"size": 5}),
        "export_fold": (folded, {"filepath": str(folder / "out.fold")}, {}),
        "pick": (regions, {"pixel": (5, 5)}, {}),
        "pick_layer": (picked, {"row": 0}, {}),
        "export_shapes": (regions, {"filepath": str(folder / "shapes.svg")}, {}),
        "tag_points": (regions, {"name": "region"}, {"name": "zone"}),
        "bake_hit_map": (regions, {"filepath": str(folder / "hits.png")}, {}),
        "bake_fog": (level, {}, {}),
        "add_obstacles": (level, {}, {}),
        "remove_obstacles": (level, {}, {}),
        "add_viewer": (level, {}, {}),
        "reset_fog": (level, {}, {}),
        "hide_until_seen": (level, {}, {}),
        "import_uvtt": (disc, {"filepath": saved(folder / "a.uvtt", MAP_FILE)}, {}),
        "export_fog": (level, {"filepath": str(folder / "fog.png")}, {}),
        "export_player_map": (level, {"filepath": str(folder / "players.png")}, {}),
        "export_uvtt": (level, {"filepath": str(folder / "level.dd2vtt"), "pixels_per_square": 4}, {}),
        "draw_region": (level, {"at": (6, 0, 0), "effect": "SHOW"}, {"effect": "EXPLORE"}),
        "make_camera_viewer": (watched_level, {}, {}),
        "remove_leftover_fog": (abandoned_level, {}, {}),
        "add_example": (disc, {"tool": "PICK"}, {"tool": "FOG"}),
    }


def state_of(obj):
    """All that Flatwork may change about an object."""
    fold, fog = obj.flatwork_fold, obj.flatwork_fog
    mesh = obj.data if obj.type == "MESH" else None
    action = obj.animation_data and obj.animation_data.action
    return {
        "place": np.round(obj.matrix_basis, 5).tolist(),
        "vertices": mesh and [tuple(vertex.co) for vertex in mesh.vertices],
        "attributes": mesh and sorted(a.name for a in mesh.attributes if a.name[0] != "." and a.data_type != "BOOLEAN"),
        "materials": [slot.material and slot.material.name for slot in obj.material_slots],
        "collections": sorted(collection.name for collection in obj.users_collection),
        "frames": action and tuple(action.frame_range),
        "nodes": [
            len(slot.material.node_tree.nodes)
            for slot in obj.material_slots
            if slot.material and slot.material.node_tree
        ],
        "viewer": obj.flatwork_viewer.enabled,
        "disc": (obj.flatwork_disc.version, obj.flatwork_disc.radius),
        "fold": (fold.version, bool(fold.source), fold.active_step, [step.angle for step in fold.steps]),
        "fog": (fog.version, bool(fog.bake), fog.image and zlib.crc32(fog.image.packed_file.data)),
    }


def state():
    layer = bpy.context.view_layer
    layer.update()
    return {obj.name: state_of(obj) | {"selected": obj.select_get()} for obj in layer.objects}
