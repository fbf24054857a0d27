"""Fog on ordinary scenes, each beside a plainer or a smaller one of its kind. Answers are checked by ray casting."""

import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np
from fog_rows import SIDES, add_mesh
from mathutils import Vector
from measure import Row, agree, best, ours, race

from flatwork import api
from flatwork.host import caches
from flatwork.tools.fog.ui import monitor

EYE = 1.7


def fresh() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def plane_of(side: float, resolution: int, *obstacles: Any) -> Any:
    plane = add_mesh([(0, 0, 0), (side, 0, 0), (side, side, 0), (0, side, 0)], [range(4)])
    return fogged(plane, resolution, *obstacles)


def fogged(plane: Any, resolution: int, *obstacles: Any) -> Any:
    settings = plane.flatwork_fog
    settings.resolution, settings.blur, settings.reveal = resolution, 0, 0
    settings.obstacles = bpy.data.collections.new("Obstacles")
    for obj in obstacles:
        settings.obstacles.objects.link(obj)
    return plane


def forest(spots: Any) -> Any:
    """An instance of one tree of 140 triangles at each of (N, 3) spots."""
    bpy.ops.mesh.primitive_cone_add(vertices=12, radius1=0.4, radius2=0.25, depth=3, location=(0, 0, 1.4))
    trunk = bpy.context.object
    bpy.ops.mesh.primitive_uv_sphere_add(segments=12, ring_count=5, radius=1.3, location=(0, 0, 3.8))
    trunk.select_set(True)
    bpy.ops.object.join()
    bpy.ops.object.transform_apply()
    points = add_mesh(spots, [])
    bpy.context.object.parent, points.instance_type = points, "VERTS"
    return points


def boxes(low: Any, size: Any) -> Any:
    corners = np.asarray(low, float)[:, None] + np.asarray(size)[:, None] * list(np.ndindex(2, 2, 2))
    return add_mesh(corners.reshape(-1, 3), (8 * np.arange(len(low))[:, None, None] + SIDES).reshape(-1, 4))


def sheets(middles: Any, turns: Any, width: float) -> Any:
    """Upright quads, 3 high."""
    half = width / 2 * np.column_stack([np.cos(turns), np.sin(turns)])
    corners = [np.insert(middles + side * half, 2, z, axis=1) for side, z in ((-1, 0), (1, 0), (1, 3), (-1, 3))]
    return add_mesh(np.stack(corners, axis=1).reshape(-1, 3), np.arange(4 * len(turns)).reshape(-1, 4))


def check(fog: Any, side: float, viewers: list[Any], heights: Any = None, least: float = 0.98) -> None:
    """Count the viewers that see some texels near one of them. With the ground's `heights`, sight is in 3D."""
    rng, depsgraph = np.random.default_rng(0), bpy.context.evaluated_depsgraph_get()
    count, reach = len(fog.viewers), viewers[0].flatwork_viewer.sight_range
    spots = np.array(viewers[0].location.xy) + rng.uniform(-reach, reach, (60, 2)) / 2
    same = []
    for column, row in (spots / side * count).clip(0, count - 1).astype(int):
        x, y = (np.array([column, row]) + 0.5) * side / count
        seen = 0
        for viewer in viewers:
            eye = viewer.location + Vector((0, 0, viewer.flatwork_viewer.eye_height))
            way = Vector((x, y, heights(x, y) + 0.01 if heights else eye.z)) - eye
            if way.xy.length <= reach:
                start = 0.5 * (viewer.type == "MESH")  # past its own body
                ray = (eye + start * way.normalized(), way.normalized())
                seen += (
                    way.length < start
                    or not bpy.context.scene.ray_cast(depsgraph, *ray, distance=way.length - start)[0]
                )
        same.append(seen == fog.viewers[row, column])
    agree(np.mean(same), least)


def bake(plane: Any, **options: Any) -> Any:
    caches.clear()
    return api.bake_fog(plane, **options)


def trees() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    near = rng.uniform(0, 200, (1000, 3)) * (1, 1, 0)
    far = rng.uniform(0, 630, (12_000, 3)) * (1, 1, 0)
    far = far[far.max(axis=1) > 200][:9000]
    for sight in ("LEVEL", "HEIGHT"):
        times = []
        for spots in (near, np.vstack([near, far])):
            fresh()
            plane = plane_of(630, 1024, forest(spots))
            viewers = [
                api.add_viewer((x, y, 0), sight_range=40, eye_height=EYE) for x, y in rng.uniform(45, 155, (8, 2))
            ]
            time, fog, peak = ours(partial(bake, plane, sight=sight, weld=0))
            check(fog, 630, viewers, (lambda x, y: 0) if sight == "HEIGHT" else None)
            times.append(time)
        yield Row(
            f"`{sight}` fog among 10,000 instanced trees", "among 1,000, as many in range", *times[::-1], 1 / 3, peak
        )


def _village() -> tuple[Any, Any]:
    """600 crates and walls, 150 trees, and 30 free spots."""
    rng = np.random.default_rng(1)
    cells = rng.permutation(np.argwhere(np.ones((40, 40))) * 3.0 + 0.5)
    walls = boxes(
        np.pad(cells[:600], ((0, 0), (0, 1))), np.column_stack([rng.uniform(0.3, 2, (600, 2)), np.full(600, 2.5)])
    )
    plane = plane_of(120, 1024, walls, forest(np.pad(cells[600:750] + 1, ((0, 0), (0, 1)))))
    return plane, cells[750:780] + 1.013


def viewers() -> Iterator[Row]:
    times = dict.fromkeys(("plain", "are obstacles too", "differ in height by millimetres"), np.inf)
    peaks = {}
    for kind in [*times] * 3:  # in turns, so that a busy spell slows all
        fresh()
        plane, spots = _village()
        party = []
        for number, (x, y) in enumerate(spots):
            party.append(
                viewer := api.add_viewer(
                    (x, y, 0), sight_range=25, eye_height=EYE + 0.001 * number * ("height" in kind)
                )
            )
            if "obstacles" in kind:
                bpy.ops.mesh.primitive_cylinder_add(vertices=12, radius=0.3, depth=4, location=(x, y, 0))
                party[-1] = body = bpy.context.object
                plane.flatwork_fog.obstacles.objects.link(body)
                own = body.flatwork_viewer
                own.enabled, own.sight_range, own.eye_height = True, 25, EYE
                bpy.data.objects.remove(viewer)
        time, fog, peaks[kind] = ours(partial(bake, plane))
        times[kind] = min(times[kind], time)
        check(fog, 120, party, least=0.95)  # gaps are welded
    for kind in [*times][1:]:
        yield Row(f"30 viewers that {kind}", "30 plain ones", times[kind], times["plain"], 1 / 2.5, peaks[kind])


def grass() -> Iterator[Row]:
    for side in (20, 6):
        fresh()
        rng = np.random.default_rng(2)
        blades = sheets(500 + side * rng.uniform(-0.5, 0.5, (6000, 2)), rng.uniform(0, np.pi, 6000), 0.04)
        plane = plane_of(1000, 1024, blades)
        party = [api.add_viewer((x, 470, 0), sight_range=60, eye_height=EYE) for x in (480.2, 500.3, 520.4)]
        time, theirs, peak, welded, bare = race(partial(bake, plane), partial(bake, plane, weld=0))
        check(bare, 1000, party)
        agree((welded.viewers <= bare.viewers).mean())
        agree(not welded.viewers[int(1.024 * 501) : int(1.024 * (500 + side / 2)), 512].any())
        work = f"the default `weld` on a 1 km plane, among 6,000 grass blades in {side} x {side} m"
        yield Row(work, "none", time, theirs, 1 / 2, peak)


def crossing_walls() -> Iterator[Row]:
    times = []
    for count in (500, 5000):
        fresh()
        rng = np.random.default_rng(3)
        plane = plane_of(100, 1024, sheets(rng.uniform(0, 100, (count, 2)), rng.uniform(0, np.pi, count), 16))
        party = [api.add_viewer((x, y, 0), sight_range=50, eye_height=EYE) for x, y in rng.uniform(20, 80, (8, 2))]
        time, fog, peak = ours(partial(bake, plane))
        check(fog, 100, party)
        times.append(time)
    yield Row("5,000 crossing walls", "500", *times[::-1], 1 / 12, peak)


def _hills(x: Any, y: Any) -> Any:
    return 4 * np.sin(x / 23) * np.cos(y / 31) + 4


def _wooded_terrain() -> tuple[Any, list[Any]]:
    rng = np.random.default_rng(4)
    y, x = np.mgrid[:129, :129].reshape(2, -1) * 400 / 128
    first = (np.arange(128)[:, None] * 129 + np.arange(128)).reshape(-1, 1)
    spots = rng.uniform(0, 400, (4000, 2))
    trees = forest(np.column_stack([spots, _hills(*spots.T)]))
    plane = fogged(add_mesh(np.column_stack([x, y, _hills(x, y)]), first + np.array([0, 1, 130, 129])), 1024, trees)
    plane.flatwork_fog.sight = "HEIGHT"
    return plane, [
        api.add_viewer((x, y, _hills(x, y)), sight_range=40, eye_height=EYE) for x, y in rng.uniform(50, 350, (12, 2))
    ]


def live() -> Iterator[Row]:
    plane, party = _wooded_terrain()
    whole, fog = best(partial(bake, plane))
    check(fog, 400, party, _hills, 0.9)  # the mesh is not quite those hills
    plane.flatwork_fog.live = True
    monitor.update(plane)

    def move() -> None:
        party[0].location.x += 0.7

    def previewed() -> bytes:
        monitor.update(plane)
        return bytes(plane.flatwork_fog.preview.packed_file.data)

    time, picture, peak = ours(previewed, 7, move)
    caches.clear()
    agree(picture == previewed())
    yield Row(
        "a live preview, one of 12 viewers moved, among 4,000 trees on hills", "a whole bake", time, whole, 10, peak
    )

    (trees,) = plane.flatwork_fog.obstacles.objects
    trees.flatwork_obstacle.kind = "PROP"
    plane.flatwork_fog.obstacles.objects.link(gate := boxes([(0, 0, 0)], [(3, 0.2, 12)]))
    gate.location.xy = party[0].location.xy + Vector((4, 4))
    whole, _ = best(partial(bake, plane))
    plane.flatwork_fog.live = True
    time, picture, peak = ours(previewed, 7, lambda: gate.rotation_euler.rotate_axis("Z", 0.2))
    caches.clear()
    agree(picture == previewed())
    yield Row("the same, when the trees are props and a gate turns", "a whole bake", time, whole, 10, peak)


def key_visibility() -> Iterator[Row]:
    plane, party = _wooded_terrain()
    units = [add_mesh([(0, 0, 0)], []) for _ in range(40)]
    for unit, (x, y) in zip(units, np.random.default_rng(5).uniform(50, 350, (40, 2))):
        unit.location = (x, y, _hills(x, y) + 1)
    for viewer in party:
        for frame in (1, 12):
            viewer.keyframe_insert("location", frame=frame)
            viewer.location.x += 6
            viewer.location.z = _hills(*viewer.location.xy)
    with tempfile.TemporaryDirectory() as folder:
        whole, _ = best(partial(bake, plane, frames=(1, 12), directory=folder), 1)
    time, _, peak = ours(partial(api.hide_until_seen, plane, units, frames=(1, 12)), 3, caches.clear)
    bpy.context.scene.frame_set(12)
    cast = partial(bpy.context.scene.ray_cast, bpy.context.evaluated_depsgraph_get())
    eyes = [viewer.location + Vector((0, 0, EYE)) for viewer in party]
    ways = [[(eye, unit.location - eye) for eye in eyes] for unit in units]
    seen = [any(way.xy.length <= 40 and not cast(eye, way, distance=way.length)[0] for eye, way in own) for own in ways]
    agree(any(seen) and seen == [not unit.hide_render for unit in units])
    yield Row("Key Visibility of 40 units there, over 12 frames", "the animated bake", time, whole, 10, peak)


def door() -> Iterator[Row]:
    rng = np.random.default_rng(6)
    cells = rng.permutation(np.argwhere(np.ones((80, 80))) * 3.0 + 0.5)
    walls = boxes(
        np.pad(cells[:2500], ((0, 0), (0, 1))), np.column_stack([rng.uniform(0.3, 2, (2500, 2)), np.full(2500, 2.5)])
    )
    spots = cells[2500:2564] + 1.013
    leaf = boxes([(0, 0, 0)], [(1.2, 0.1, 2.2)])
    leaf.location.xy = spots[0] + 0.7
    plane = plane_of(240, 1024, walls, leaf)
    party = [api.add_viewer((x, y, 0), sight_range=20, eye_height=EYE) for x, y in spots]
    for frame in (1, 9):
        leaf.rotation_euler.z = frame / 6
        leaf.keyframe_insert("rotation_euler", frame=frame)
    with tempfile.TemporaryDirectory() as folder:
        first, _ = best(partial(bake, plane, frames=(1, 1), directory=folder))
        nine, fog, peak = ours(partial(bake, plane, frames=(1, 9), directory=folder))
    bpy.context.scene.frame_set(9)
    check(fog, 240, party, least=0.95)
    agree(np.array_equal(fog.viewers, api.bake_fog(plane).viewers))
    yield Row(
        "each frame in which one door moves, among 64 viewers", "the first frame", (nine - first) / 8, first, 2, peak
    )


ALL = (trees, viewers, grass, crossing_walls, live, key_visibility, door)
