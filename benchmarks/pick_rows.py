"""The polygon index beside shapely, and picking beside Blender's ray casting."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
import numba
import numpy as np
import shapely
from mathutils.bvhtree import BVHTree
from measure import Row, Work, agree, best, ours, race
from numba_celltree import CellTree2d

from flatwork import api
from flatwork.host import caches
from flatwork.tools.pick.jobs import picker, query, stack, viewport

COUNTIES = Path(__file__).resolve().parents[2] / "shared/data/polygons/us-counties-10m.geojson"


def rings_of(shapes: Any) -> list[Any]:
    return [[shapely.get_coordinates(ring) for ring in shapely.get_rings(shape)] for shape in shapes]


def voronoi(count: int) -> Any:
    cells = shapely.voronoi_polygons(shapely.multipoints(np.random.default_rng(0).random((count, 2))))
    return shapely.clip_by_rect(shapely.get_parts(cells), 0, 0, 1, 1)


def index() -> Iterator[Row]:
    rng = np.random.default_rng(1)
    cases = [("10,000 Voronoi cells", voronoi(10_000), rng.random((10**6, 2)), 5)]
    if COUNTIES.exists():
        parts = shapely.get_parts(
            [shapely.geometry.shape(f["geometry"]) for f in json.loads(COUNTIES.read_text())["features"]]
        )
        cases.append(("US counties", parts[shapely.is_valid(parts)], rng.uniform((-125, 25), (-67, 49), (10**6, 2)), 3))
    for name, shapes, points, goal in cases:
        polygons = rings_of(shapes)

        def locate(rings: Any = polygons, points: Any = points) -> Any:
            return api.PolygonIndex(rings).locate(points)

        def peer(made: Any = None, shapes: Any = shapes, points: Any = points) -> Any:
            # Boxes from the tree, then prepared polygons on bare coordinates.
            point, polygon = shapely.STRtree(shapes).query(shapely.points(points) if made is None else made)
            shapely.prepare(shapes)
            hit = shapely.intersects_xy(shapes[polygon], points[point, 0], points[point, 1])
            shapely.destroy_prepared(shapes)
            result = np.full(len(points), -1)
            np.maximum.at(result, point[hit], polygon[hit])
            return result

        time, theirs, peak, found, expected = race(locate, peer)
        agree((found == expected).mean())
        yield Row(f"index {name}, locate 1M points", "shapely `STRtree`, prepared", time, theirs, goal, peak)
        time, theirs, peak, _, _ = race(locate, partial(peer, shapely.points(points)))
        yield Row("the same", "the same, with its points made beforehand", time, theirs, 1, peak)
        if "Voronoi" in name:  # it takes only convex cells
            time, theirs, peak, found, expected = race(locate, _cell_tree(polygons, points))
            agree((found == expected).mean())
            yield Row("the same", "numba_celltree, compiled, on one thread", time, theirs, 1, peak)


def _cell_tree(polygons: Any, points: Any) -> Work:
    numba.set_num_threads(1)
    rings = [outer[:-1] for (outer,) in polygons]
    sizes = np.array([len(ring) for ring in rings])
    faces = np.full((len(rings), sizes.max()), -1)
    faces[np.arange(sizes.max()) < sizes[:, None]] = np.arange(sizes.sum())
    vertices = np.concatenate(rings)
    return lambda: CellTree2d(vertices, faces, -1).locate_points(points)


def changes() -> Iterator[Row]:
    corners = np.stack(np.divmod(np.arange(100_000), 316), axis=1)[:, None] + np.array(
        [(0, 0), (0.9, 0), (0.9, 0.9), (0, 0.9)]
    )
    polygons, spot = list(corners[:, None]), [(5.5, 5.5)]
    built = api.PolygonIndex(polygons)

    def change() -> tuple[int, ...]:
        added = built.add([corners[1585]])
        first = built.locate(spot)[0]
        built.remove(added)
        return first - added, built.locate(spot)[0]

    time, found, peak = ours(change, 20, lambda: built.locate(spot))
    theirs, expected = best(lambda: api.PolygonIndex(polygons).locate(spot)[0], 1)
    agree(found == (0, expected))
    yield Row("add one polygon to 100k, query, remove it, query", "building the index again", time, theirs, 100, peak)


def scene() -> Iterator[Row]:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=316, y_subdivisions=316, size=4)
    obj, now = bpy.context.object, bpy.context.scene
    for vertex in obj.data.vertices:
        vertex.co.z = 0.1 * np.sin(5 * vertex.co.x) * np.cos(4 * vertex.co.y)
    bpy.ops.object.camera_add(location=(0, 0, 5))
    now.camera, now.render.resolution_x, now.render.resolution_y = bpy.context.object, 1000, 1000
    pixels = np.stack(np.divmod(np.arange(10**6), 1000)[::-1], axis=1) + 0.5
    rays, eye = np.column_stack([(pixels / 1000 - 0.5) * 0.72, -np.ones(10**6)]).tolist(), (0, 0, 5)
    depsgraph = bpy.context.evaluated_depsgraph_get()

    def peer() -> Any:
        cast = BVHTree.FromObject(obj, depsgraph).ray_cast
        return [cast(eye, ray)[2] for ray in rays]

    time, theirs, peak, hits, expected = race(lambda: api.pick(pixels), peer, 5, caches.clear)
    agree((hits.face == np.array(expected)).mean(), 0.999)  # the tree is 32-bit
    yield Row("`api.pick`, 1M pixels on 100k faces", "`BVHTree.ray_cast` loop", time, theirs, 3, peak)

    def move_view() -> None:
        now.camera.location.x += 1e-7

    def hover() -> int:
        return stack.stack_at(picker.shared(), pixels[300_400], 0.5, True, 1)[0].face

    time, face, peak = ours(lambda: query.prepared(query.view_of(), None, None) and hover(), 5, move_view)
    agree(face == expected[300_400])
    yield Row(
        "first hover after the view moves",
        "`BVHTree.FromObject`",
        time,
        best(lambda: BVHTree.FromObject(obj, depsgraph))[0],
        1 / 3,
        peak,
    )
    time, face, peak = ours(hover, 2000)
    theirs, hit = best(lambda: now.ray_cast(depsgraph, eye, rays[300_400]), 200_000)
    agree(face == hit[3])
    yield Row("each later hover", "`scene.ray_cast`", time, theirs, 1 / 150, peak)


def _pointer(x: float, y: float) -> Any:
    """All that the tool needs of a viewport, for one that looks through the camera."""
    return SimpleNamespace(
        area=SimpleNamespace(spaces=SimpleNamespace(active=None)), view=query.view_of(), pixel=(x, y)
    )


def _in_the_tool(
    name: str, pixel: tuple[float, float], ray: tuple[float, ...], peer: str, bare: Work, goal: float
) -> Iterator[Row]:
    """The scene's camera is orthographic, and the ray starts over the pixel."""
    now = bpy.context.scene
    hit = now.ray_cast(bpy.context.evaluated_depsgraph_get(), ray, (0, 0, -1))
    pointer = _pointer(*pixel)

    def hover() -> Any:
        viewport.shared().move(pointer)
        return viewport.shared().front

    def zoom() -> None:
        pointer.view = replace(pointer.view, projection=pointer.view.projection * (1 + 1e-9))

    time, theirs, peak, front, _ = race(hover, bare, 7, caches.clear)
    agree(front.face == hit[3] and np.allclose(front.matrix, np.array(hit[5])))
    yield Row(f"the first hover among {name}", peer, time, theirs, goal, peak)
    time, _, peak = ours(hover, 7, zoom)
    yield Row("the hover after a zoom", "the same", time, theirs, 1, peak)

    def select() -> None:
        obj = bpy.data.objects[front.name]
        obj.select_set(False)
        obj.select_set(True)
        bpy.context.view_layer.objects.active = obj
        bpy.context.view_layer.update()

    three_hovers = 3 * best(hover, 50)[0]
    theirs = best(select, 50)[0] + three_hovers
    time, chosen, peak = ours(lambda: viewport.shared().click(pointer), 50, hover)
    agree(chosen.name == front.name)
    yield Row("a click there", "Blender's own selection change, and three hovers", time, theirs, 1, peak)


def _look_down(width: float) -> None:
    bpy.ops.object.camera_add(location=(0, 0, 20))
    now = bpy.context.scene
    now.camera, now.render.resolution_x, now.render.resolution_y = bpy.context.object, 1000, 1000
    now.camera.data.type, now.camera.data.ortho_scale = "ORTHO", width


def instances() -> Iterator[Row]:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=99, y_subdivisions=99, size=99)
    ground = bpy.context.object
    ground.instance_type, ground.show_instancer_for_viewport = "VERTS", False
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.45)
    bpy.context.object.parent = ground
    _look_down(100)

    def bare() -> Any:
        return [item.matrix_world.copy() for item in bpy.context.evaluated_depsgraph_get().object_instances]

    yield from _in_the_tool(
        "10,000 instances", (706.3, 705.4), (20.63, 20.54, 20), "a loop that reads their matrices", bare, 1 / 4
    )


def large() -> Iterator[Row]:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=1000, y_subdivisions=1000, size=100)
    obj = bpy.context.object
    _look_down(100)

    def tree() -> Any:
        return BVHTree.FromObject(obj, bpy.context.evaluated_depsgraph_get())

    yield from _in_the_tool("a million faces", (706.3, 705.4), (20.63, 20.54, 20), "`BVHTree.FromObject`", tree, 1)


def pile() -> Iterator[Row]:
    mesh = bpy.data.meshes.new("Quad")
    mesh.from_pydata([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [], [range(4)])
    rng = np.random.default_rng(0)
    for height in rng.permutation(2000):
        bpy.context.collection.objects.link(obj := bpy.data.objects.new("Quad", mesh))
        obj.location = (*rng.uniform(-0.2, 0.2, 2), height / 1000)
    _look_down(2)
    pixels = rng.uniform(0, 1000, (100_000, 2))
    depsgraph = bpy.context.evaluated_depsgraph_get()
    time, hits, peak = ours(lambda: api.pick(pixels), 1)
    rays = [(x / 500 - 1, y / 500 - 1, 9) for x, y in pixels[:200]]
    theirs, expected = best(lambda: [bpy.context.scene.ray_cast(depsgraph, ray, (0, 0, -1))[4] for ray in rays], 1)
    agree(np.mean([hits.objects[index] == obj for index, obj in zip(hits.object_index, expected)]))
    agree(peak < 1 << 30)
    yield Row(
        "`api.pick`, 100,000 pixels through 2,000 stacked quads",
        "a `scene.ray_cast` loop, sampled",
        time,
        theirs * 500,
        1,
        peak,
    )
