"""A project with every kind of saved result, and snapshots of what Flatwork rebuilds from it.

`tests/saved/format_N/pinned` holds the project and its snapshots as that format's release made them in Blender 4.2.
`tests/saved/make.py` adds a new format's. An old one is never made again.
"""

import json
from math import pi
from pathlib import Path

import bpy
import numpy as np

from flatwork import api

from .fog import key, line, plane
from .pictures import BLUE, GREEN, RED, quarters, write_photo, write_png
from .scenes import box, corners, evaluated, grid, pixels_of, render, top_camera

GROUPS = ("disc", "fold", "fog")


def build(folder):
    """Saves `pinned.blend` in the folder."""
    folder.mkdir(parents=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "pinned.blend"))
    _add_discs(folder / "art")
    _add_sheets(folder / "art")
    _add_fog()
    top_camera(size=(24, 24))
    bpy.context.scene.frame_set(3)
    bpy.ops.wm.save_mainfile(compress=True)


def _add_discs(art):
    picture = write_png(art / "quarters.png", quarters(16, 8))
    write_png(art / "strip.png", np.uint8([[RED, GREEN, BLUE]]).repeat(8, axis=0).repeat(8, axis=1))
    rectangles = [{"x": 8 * place, "y": 0, "w": 8, "h": 8} for place in range(3)]
    repeated = {"frames": [{"filename": "walk", "frame": own} for own in rectangles], "meta": {"image": "strip.png"}}
    (art / "repeated.json").write_text(json.dumps(repeated))
    turned = {
        "frame": {"x": 4, "y": 0, "w": 6, "h": 8},
        "rotated": True,
        "trimmed": True,
        "spriteSourceSize": {"x": 1, "y": 2},
        "sourceSize": {"w": 10, "h": 10},
    }
    (art / "quarters.json").write_text(json.dumps({"frames": {"turned": turned}}))
    discs = {
        "Circle": ({"image": picture}, {"pan": (0.1, 0), "zoom": 1.3, "rotation": 0.4}),
        "Contained": ({"image": picture, "fit": "CONTAIN"}, {"tint": (1, 0.5, 0.5, 0.6)}),
        "Fan": ({"image": picture, "shape": "FAN", "fit": "STRETCH", "start_angle": 1, "clockwise": True}, {}),
        "Polar": ({"image": picture, "shape": "RING", "mapping": "POLAR", "width": 0.5}, {"repeat": 2}),
        "Parts": ({"image": picture, "shape": "RING", "fill": 0.9}, {"parts": 3, "round_caps": True}),
        "Cell": ({"image": art / "strip.png"}, {"columns": 3, "cell": 1, "filtering": "NEAREST"}),
        "Trimmed": ({"atlas": art / "quarters.json"}, {}),
        "Repeated": ({"atlas": art / "repeated.json", "sprite": "walk"}, {}),
        "Unnamed": ({"atlas": art / "repeated.json"}, {"sprite": ""}),
        "Sideways": ({"image": write_photo(art / "photo.jpg", quarters(), 6)}, {}),
        "Keyed": ({"image": picture, "shape": "RING", "fit": "CONTAIN", "width": 0.4}, {"round_caps": True}),
    }
    for place, (name, (arguments, settings)) in enumerate(discs.items()):
        disc = api.add_disc(name=name, segments=16, location=(4 * place, 30, 0), **arguments)
        for setting, value in settings.items():
            setattr(disc.flatwork_disc, setting, value)
    key(disc, "flatwork_disc.fill", {1: 0, 5: 1})


def _add_sheets(art):
    def sheet(name, *folds):
        obj = grid(4, 2, 4, 2)
        obj.name, obj.flatwork_fold.thickness = name, 0.02
        for a, b, options in folds:
            api.fold(obj, a, b, **options)
        return obj

    halve = ((2.5, 0), (2.5, 1), {})
    sheet("All", halve, ((0, 0), (1, -1), {"gesture": "DRAG", "angle": 0}), ((0, 0.7), (4, 1.2), {"angle": -pi}))
    sheet("Top", halve, ((1.5, 1), (1.5, 0), {"layers": "TOP", "angle": 2}))
    sheet("Flap", halve, ((1.4, 1), (1.4, 0), {"layers": "FLAP", "at": (1.2, 1)}))
    sheet("Anchored", ((2, 0), (2, 1), {"angle": pi / 2}), ((2, 0, 1), (2, 1, 1), {"angle": 1, "normal": (-1, 0, 0)}))
    api.unfold(sheet("Unfold", halve, ((0, 1), (4, 1), {})), 1)
    sheet("Muted", halve, ((0, 1), (4, 1), {})).flatwork_fold.steps[0].mute = True
    sheet("Part Way", halve, ((0, 1), (4, 1), {})).flatwork_fold.progress = 1.4
    solid = sheet("Solid", halve, ((0, 1), (4, 1), {"angle": 1})).flatwork_fold
    solid.solid, solid.back_material = True, bpy.data.materials.new("Back")

    selected = sheet("Selected")
    selected.data.polygons.foreach_set("select", [face.center.y < 1 for face in selected.data.polygons])
    api.fold(selected, (2.5, 0), (2.5, 1), layers="SELECTED")
    edges = sheet("Edges")
    for edge in edges.data.edges:
        edge.select = {edges.data.vertices[end].co.x for end in edge.vertices} in ({1}, {3})
    api.fold_along_edges(edges, together=True)
    scaled = sheet("Scaled")
    scaled.scale, scaled.rotation_euler.z = (0.5, 2, 1), 0.3
    api.fold(scaled, (0, 0), (1, 2), angle=2)
    disc = api.add_disc(art / "quarters.png", name="Folded Disc", segments=12, location=(0, -30, 0))
    api.fold(disc, (0.2, 0), (0.2, 1), angle=2.5)


def _add_fog():
    walls = bpy.data.collections.new("Walls")
    for obstacle in (
        line((4.1, -11), (4.1, 2.2)),
        box((-4.2, 1.1, 0), (-2.1, 3.2, 2)),
        box((-1.1, -5, 0), (2, -4, 0.6)),
    ):
        walls.objects.link(obstacle)
    viewer = api.add_viewer((0, 0, 0), sight_range=9, cone=5, eye_height=1.5)
    key(viewer, "location", {1: (-8.03, -1.07, 0), 5: (2.03, 0.13, 0)})
    bpy.context.scene.frame_set(3)
    for name, sight, frames in (("Still", "LEVEL", None), ("Height", "HEIGHT", None), ("Walk", "LEVEL", (1, 5))):
        floor = plane()
        floor.name, settings = name, floor.flatwork_fog
        settings.obstacles, settings.resolution, settings.sight, settings.fade = walls, 48, sight, 2
        settings.blur, settings.reveal = 0.8, 0.6
        api.bake_fog(floor, frames=frames)


def results(group):
    """The objects that one tool made."""
    return [obj for obj in bpy.data.objects if getattr(obj, f"flatwork_{group}").version]


def snapshots(obj, group):
    """Arrays by name: the saved result, and what changes to its settings rebuild."""
    found = {}
    for moment, arrays in {"disc": _disc, "fold": _fold, "fog": _fog}[group](obj):
        assert getattr(obj, f"flatwork_{group}").problem == "", (obj.name, moment)
        found |= {f"{group}/{obj.name}/{moment}/{kind}": values for kind, values in arrays.items()}
    return found


def _disc(obj):
    settings, scene = obj.flatwork_disc, bpy.context.scene
    yield "saved", _geometry(obj) | _look(obj, 2.2)
    settings.radius = 1.5
    yield "larger", _geometry(obj) | _look(obj, 3.3)
    settings.tint = (0.5, 1, 0.25, settings.tint[3])
    yield "tinted", _look(obj, 3.3)
    for frame in (2, 4, 5, 3) if obj.animation_data else ():
        scene.frame_set(frame)
        yield f"frame {frame}", _geometry(obj)


def _fold(obj):
    settings = obj.flatwork_fold
    yield "saved", _geometry(obj)
    settings.thickness = 0.03
    yield "thicker", _geometry(obj)
    for share in (0.3, 0.8, 1):
        settings.progress = share * len(settings.steps)
        yield f"progress {share}", _geometry(obj)
    assert not any(step.problem for step in settings.steps)


def _fog(obj):
    settings, scene = obj.flatwork_fog, bpy.context.scene
    frames = (1, 5) if settings.sequence else None
    for moment in ("saved", "recoloured", "baked again"):
        if moment == "recoloured":
            settings.explored_color = (0.5, 0.1, 0.1, 0.4)
        if moment == "baked again":
            yield moment, {"first seen": np.minimum(api.bake_fog(obj, frames=frames).first_seen, 99)}
        yield moment, {"image": pixels_of(settings.image)}
        for frame in (1, 5, 3) if frames else (3,):
            scene.frame_set(frame)
            yield f"{moment}, frame {frame}", _look(obj, 20)
    if frames:
        folder = Path(bpy.path.abspath(settings.sequence.filepath)).parent
        yield "files", {"frames": np.array([pixels_of(file) for file in sorted(folder.glob("*.png"))])}


def _geometry(obj):
    """A row for each corner: its place, its UV, and its face's centre, normal and material."""
    faces = evaluated(obj).data.polygons
    of_face = np.array([(*face.center, *(face.normal * face.area), face.material_index) for face in faces])
    return {"corners": np.hstack([*corners(obj), of_face.repeat([face.loop_total for face in faces], axis=0)])}


def _look(obj, width):
    for other in bpy.data.objects:
        other.hide_render = other != obj
    camera = bpy.context.scene.camera
    camera.location.xy, camera.data.ortho_scale = obj.location.xy, width
    bpy.context.scene.cycles.samples = 16
    pixels = render()
    return {"render": np.dstack([pixels[..., :3] * pixels[..., 3:], pixels[..., 3:]])}


def differs(name, pinned, now):
    """Corners may come in any order. Renders are sampled, and differ a little between Blender's versions."""
    if pinned.shape != now.shape:
        return True
    if name.endswith("corners"):
        apart = np.array([np.abs(now - row).max(axis=1) for row in pinned])
        return max(apart.min(axis=0).max(), apart.min(axis=1).max()) > 1e-4
    if name.endswith("render"):
        return np.abs(pinned - now).mean() > 0.01
    return np.abs(pinned - now).max() > 0.5 / 255
