"""A small project with a result of each tool, and checks that those results are whole and still editable.

`tests/saved/format_1` is this project as Blender 4.2 saved it. It stands for users' files, and is never made again.
"""

from math import pi
from pathlib import Path

import bpy
import numpy as np
from pytest import approx

from flatwork import api
from flatwork.formats import files, png

from .fog import at, key, line, plane
from .scenes import area, grid, pixels_of, points, top_camera

ATLAS = b'{"frames": {"red": {"frame": {"x": 0, "y": 0, "w": 4, "h": 4}}}, "meta": {"image": "sprites.png"}}'
NAMES = ("Token", "Dial", "Leaflet", "Still", "Walk")


def build(folder):
    """Saves `project.blend` in the folder."""
    sprites = np.uint8([[[255, 0, 0]] * 4 + [[0, 0, 255]] * 4] * 4)
    files.write({folder / "art/sprites.png": png.encode(sprites), folder / "art/sprites.json": ATLAS})
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "project.blend"))
    api.add_disc(atlas=folder / "art/sprites.json", name="Token", location=(30, 0, 0))
    dial = api.add_disc(folder / "art/sprites.png", shape="RING", width=0.5, name="Dial", location=(34, 0, 0))
    key(dial, "flatwork_disc.fill", {1: 0, 5: 1})

    leaflet = grid(4, 1, 4, 1)
    leaflet.name, leaflet.flatwork_fold.thickness = "Leaflet", 0.01
    leaflet.location.x = 40
    api.fold(leaflet, (42, 0, 0), (42, 1, 0))
    api.fold(leaflet, (41, 1, 0), (41, 0, 0), layers="TOP")

    walls = bpy.data.collections.new("Walls")
    walls.objects.link(line((4, -11), (4, 11)))
    key(api.add_viewer((0, 0, 0), sight_range=5), "location", {1: (-8, 0, 0), 5: (2, 0, 0)})
    bpy.context.scene.frame_set(5)
    for name, frames in (("Still", None), ("Walk", (1, 5))):
        floor = plane()
        floor.name, settings = name, floor.flatwork_fog
        settings.obstacles, settings.resolution, settings.blur, settings.fade = walls, 40, 0, 0
        api.bake_fog(floor, frames=frames)
    top_camera(width=100, size=(100, 20))
    bpy.ops.wm.save_mainfile(compress=True)


def check(token, dial, leaflet, still, walk):
    """Each shows what it did, and takes a change."""
    scene = bpy.context.scene
    assert pixels_of(token.flatwork_disc.image)[0, 0, :3].tolist() == [1, 0, 0]
    token.flatwork_disc.radius = 2
    assert (token.flatwork_disc.problem, np.ptp(points(token)[:, 0])) == ("", approx(4))

    dial.flatwork_disc.width = 1
    scene.frame_set(3)
    assert (dial.flatwork_disc.problem, area(dial)) == ("", approx(pi / 2, rel=0.01))

    assert np.ptp(points(leaflet), axis=0) == approx((2, 1, 0.02), abs=0.02)
    leaflet.flatwork_fold.progress = 0
    assert (leaflet.flatwork_fold.problem, np.ptp(points(leaflet), axis=0)) == ("", approx((4, 1, 0)))

    for floor, explored in ((still, 1), (walk, 0.2)):
        floor.flatwork_fog.explored_color[3] = 0.2
        alpha = pixels_of(floor.flatwork_fog.image)[..., 3]
        assert (floor.flatwork_fog.problem, [at(alpha, x, 0) for x in (-8, 3, 5)]) == ("", approx([explored, 0, 1]))
        shown = [node.image for node in floor.active_material.node_tree.nodes if node.type == "TEX_IMAGE"]
        assert floor.flatwork_fog.image in shown
    assert at(pixels_of(Path(bpy.path.abspath(walk.flatwork_fog.sequence.filepath)))[..., 0], -8, 0) == 1
