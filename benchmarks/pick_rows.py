"""The polygon index beside shapely, and picking beside Blender's ray casting."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import shapely
from mathutils.bvhtree import BVHTree
from measure import Row, agree, best, ours, race

from flatwork import api
from flatwork.host import caches
from flatwork.tools.pick.jobs import picker, query, stack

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

        def peer(shapes: Any = shapes, points: Any = points) -> Any:
            # Boxes from the tree, then prepared polygons on bare coordinates.
            point, polygon = shapely.STRtree(shapes).query(shapely.points(points))
            shapely.prepare(shapes)
            hit = shapely.intersects_xy(shapes[polygon], points[point, 0], points[point, 1])
            shapely.destroy_prepared(shapes)
            result = np.full(len(points), -1)
            np.maximum.at(result, point[hit], polygon[hit])
            return result

        time, theirs, peak, found, expected = race(
            lambda rings=polygons, at=points: api.PolygonIndex(rings).locate(at), peer, 5
        )
        agree((found == expected).mean())
        yield Row(f"index {name}, locate 1M points", "shapely `STRtree`, prepared", time, theirs, goal, peak)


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
