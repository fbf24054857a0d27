"""What lamps, and showing the fog on a level's materials, add to a bake."""

import tempfile
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from fog_rows import RANGE, SIDE, level
from measure import Row, agree, race

from flatwork import api
from flatwork.host import caches
from flatwork.host.nodes import FOG_NODE, MaterialGraph


def lamps() -> Iterator[Row]:
    """Each lamp hangs over a viewer, at a height of its own, and shines as far as that sees. So no texel changes."""
    plane, walls, viewers, _ = level()
    rng = np.random.default_rng(1)
    for viewer in viewers:
        lamp = bpy.data.objects.new("Lamp", None)
        bpy.context.collection.objects.link(lamp)
        lamp.location = (*viewer.location.xy, rng.uniform(1, 11))  # under the lowest box's top
        lamp.flatwork_lamp.enabled, lamp.flatwork_lamp.light_range = True, RANGE

    def bake(dark: bool, **more: Any) -> Any:
        plane.flatwork_fog.dark = dark
        return api.bake_fog(plane, obstacles=[walls], resolution=SIDE, reveal=0, weld=0, **more)

    time, theirs, peak, lit, plain = race(lambda: bake(True), lambda: bake(False), 7)
    agree(np.mean(lit.viewers == plain.viewers), 0.9999)
    yield Row("that bake in darkness, with 64 lamps too", "the bake without them", time, theirs, 1 / 1.5, peak)

    for frame in (1, 9):
        viewers[0].keyframe_insert("location", frame=frame)
        viewers[0].location.x += 16
    film = {"frames": (1, 9), "directory": tempfile.mkdtemp()}
    time, theirs, peak, lit, _ = race(lambda: bake(True, **film), lambda: bake(False, **film), 3)
    bpy.context.scene.frame_set(9)
    agree(np.mean(lit.viewers == bake(True).viewers))
    yield Row("9 frames of it, 1 viewer moving", "the frames without lamps", time, theirs, 1 / 1.5, peak)


def materials() -> Iterator[Row]:
    plane, walls, viewers, _ = level()
    for number in range(200):
        graph = MaterialGraph(material := bpy.data.materials.new(f"Stone {number}"))
        graph.finish(graph.out("ShaderNodeBsdfPrincipled", {"Base Color": graph.out("ShaderNodeTexNoise")}))
        walls.data.materials.append(material)
    walls.data.polygons.foreach_set("material_index", np.arange(len(walls.data.polygons)) // 6 % 200)
    twin, bare = plane.copy(), bpy.data.objects.new("Bare", plane.data.copy())
    few = plane.copy()
    for obj in (twin, bare, few):
        obj.data = obj.data.copy()
        bpy.context.collection.objects.link(obj)
    few.flatwork_fog.covers = bpy.data.collections.new("Few")
    few.flatwork_fog.covers.objects.link(bare)
    plane.flatwork_fog.surface = few.flatwork_fog.surface = "OBJECTS"

    def bake(obj: Any) -> Any:
        return api.bake_fog(obj, obstacles=[walls], resolution=SIDE)

    def move() -> None:
        viewers[0].location.x += 0.01

    def forget() -> None:
        move()
        caches.clear()

    for work, peer, other, before in (
        ("a new bake, shown on 200 materials", "the same on 1 material", few, move),
        ("the same", "the bake shown on its plane", twin, move),
        ("the same, after a wall has moved", "the bake shown on its plane", twin, forget),
    ):
        time, theirs, peak, _, _ = race(lambda: bake(plane), lambda other=other: bake(other), 7, before)
        agree(np.mean(bake(plane).visible == bake(other).visible))
        agree(np.mean([any(FOG_NODE in node for node in own.node_tree.nodes) for own in walls.data.materials]))
        yield Row(work, peer, time, theirs, 1 / 1.2, peak)
