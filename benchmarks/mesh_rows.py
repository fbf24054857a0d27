"""Fold beside bmesh, and discs beside a bare loop."""

from collections.abc import Iterator
from math import pi
from typing import Any

import bmesh
import bpy
import numpy as np
import shapely
from mathutils import Matrix
from measure import Row, Work, agree, best, ours, race
from skimage import measure as contours

import flatwork
from flatwork import api
from flatwork.core.geometry import cross2
from flatwork.core.tracing import trace
from flatwork.host import animation, caches
from flatwork.host.mesh import positions

CREASE = 0.3011


def fold() -> Iterator[Row]:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=316, y_subdivisions=316)
    obj, flat = bpy.context.object, bpy.context.object.data.copy()

    def reset() -> None:
        obj.property_unset("flatwork_fold")
        obj.data = flat.copy()
        caches.clear()
        bpy.context.view_layer.update()

    def peer() -> Any:
        work, result = bmesh.new(), bpy.data.meshes.new("Peer")
        work.from_mesh(flat)
        bmesh.ops.bisect_plane(
            work, geom=[*work.verts, *work.edges, *work.faces], plane_co=(CREASE, 0, 0), plane_no=(1, 0, 0)
        )
        moving = [vertex for vertex in work.verts if vertex.co.x > CREASE + 1e-6]
        bmesh.ops.rotate(work, cent=(CREASE, 0, 0), matrix=Matrix.Rotation(pi, 3, "Y"), verts=moving)
        work.to_mesh(result)
        work.free()
        return result

    time, theirs, peak, _, expected = race(lambda: api.fold(obj, (CREASE, 0, 0), (CREASE, 1, 0)), peer, 5, reset)
    yield Row("one fold of 100k faces, mesh to mesh", "bmesh `bisect_plane` and `rotate`", time, theirs, 1, peak)
    values = iter(np.linspace(0.1, 0.9, 30))
    time, _, peak = ours(lambda: setattr(obj.flatwork_fold, "progress", next(values)), 10)
    obj.flatwork_fold.progress, obj.flatwork_fold.thickness = 1, 0
    agree(np.isclose(*(np.sort(positions(mesh), axis=0) for mesh in (obj.data, expected)), atol=1e-5).mean())
    yield Row("scrubbing `progress` on that sheet", "that bmesh fold", time, theirs, 15, peak)


def discs() -> Iterator[Row]:
    turns = np.arange(64) * pi / 32
    vertices = [*np.column_stack([np.cos(turns), np.sin(turns), 0 * turns]).tolist(), (0, 0, 0)]
    faces = [(n, (n + 1) % 64, 64) for n in range(64)]
    uvs = (np.array(vertices)[np.ravel(faces), :2] / 2 + 0.5).astype(np.float32).ravel()

    def reset() -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.data.images.new("Picture", 256, 256)

    def peer() -> None:
        material = bpy.data.materials.new("Picture")
        for number in range(1000):
            mesh = bpy.data.meshes.new("Disc")
            mesh.from_pydata(vertices, [], faces)
            mesh.uv_layers.new().data.foreach_set("uv", uvs)
            mesh.materials.append(material)
            bpy.context.collection.objects.link(obj := bpy.data.objects.new("Disc", mesh))
            obj.location.x = number

    time, theirs, peak, _, _ = race(
        lambda: [api.add_disc(bpy.data.images[0], location=(n, 0, 0)) for n in range(1000)], peer, 3, reset
    )
    agree(np.isclose(np.ravel([item.uv for item in bpy.context.object.data.uv_layers[0].data]), uvs, atol=1e-6).mean())
    yield Row("1,000 textured discs", "a `from_pydata` loop with UVs", time, theirs, 1 / 3, peak)


def tracing() -> Iterator[Row]:
    """A star with a hole and islands. Both sides start from the same thing: an array, or an image in Blender."""
    y, x = np.mgrid[:2048, :2048] - 1024
    distance, angle = np.hypot(x, y), np.arctan2(y, x)
    islands = (distance > 990) & (np.maximum(abs(x), abs(y)) < 1000) & (np.sin(x / 37) * np.sin(y / 29) > 0.6)
    alpha = ((distance < 700 + 250 * np.sin(7 * angle)) & (distance > 200) | islands).astype(np.float32)
    pixels = np.ones((2048, 2048, 4), np.float32)
    pixels[..., 3] = alpha
    image = bpy.data.images.new("Star", 2048, 2048, alpha=True)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()

    def peer(values: np.ndarray) -> list[np.ndarray]:
        return [contours.approximate_polygon(line, 1.5) for line in contours.find_contours(values, 0.5)]

    def peer_from_image() -> list[np.ndarray]:
        image.pixels.foreach_get(pixels.ravel())
        return peer(pixels[..., 3])

    name = "scikit-image's `find_contours` and `approximate_polygon`"
    time, theirs, peak, rings, lines = race(lambda: trace(alpha >= 0.5, 1.5), lambda: peer(alpha))
    theirs_area = abs(sum(cross2(line[:-1], line[1:]).sum() for line in lines)) / 2
    agree(theirs_area / ((rings.edges[:, 0].conj() * rings.edges[:, 1]).imag.sum() / 2), 0.97)
    yield Row("the outline of a 2048 x 2048 alpha", name, time, theirs, 1, peak)

    time, theirs, peak, disc, _ = race(
        lambda: api.add_disc(image, outline="ALPHA", radius=1024), peer_from_image, before=caches.clear
    )
    area = shapely.union_all(
        [shapely.Polygon([disc.data.vertices[n].co for n in f.vertices]) for f in disc.data.polygons]
    )
    shapely.prepare(area)
    agree(shapely.contains_xy(area, x[alpha > 0][::7] + 0.5, y[alpha > 0][::7] + 0.5).mean())
    agree(alpha.sum() / area.area, 0.95)
    yield Row(
        "that image as a cut-out, with its mesh and material",
        "the same, after reading the image",
        time,
        theirs,
        1,
        peak,
    )


def many_steps() -> Iterator[Row]:
    """A strip is pleated, a crease at a time."""

    def pleat(count: int) -> Any:
        bpy.ops.mesh.primitive_plane_add(size=1)
        strip = bpy.context.object
        for vertex in strip.data.vertices:
            vertex.co.x = (vertex.co.x + 0.5) * (count + 1)
        strip.flatwork_fold.thickness = 0.001
        for step in range(count):
            way = 1 if step % 2 == 0 else -1
            x = count - step
            api.fold(strip, (x, -1, 0), (x, 1, 0), angle=way * pi)
        return strip

    def rebuild(strip: Any) -> None:
        caches.clear()
        strip.flatwork_fold.thickness = 0.001

    theirs, short = best(lambda: pleat(20), 3, caches.clear)
    time, long = best(lambda: pleat(200), 2, caches.clear)
    yield Row("200 fold steps, added one by one", "20", time, theirs, 1 / 15, 0)
    time, theirs, peak, _, _ = race(lambda: rebuild(long), lambda: rebuild(short), 2)
    agree(np.allclose(np.ptp(positions(long.data), axis=0), (1.001, 1, 0.2), atol=1e-4))
    yield Row("the same, rebuilt from the flat sheet", "20", time, theirs, 1 / 15, peak)


def idle_discs() -> Iterator[Row]:
    """What Blender does anyway, with the add-on on and off."""

    def with_and_without(work: Work) -> tuple[float, float]:
        times = []
        for switch in (flatwork.unregister, flatwork.register) * 2:
            switch()
            bpy.context.view_layer.update()
            times.append(best(work, 7)[0])
        return min(times[1::2]), min(times[::2])

    discs = [api.add_disc(segments=8, location=(n, 0, 0)) for n in range(500)]
    for disc in discs:
        disc.keyframe_insert("flatwork_disc.fill", frame=1)
    bpy.context.view_layer.update()
    curves = animation.curves_of(discs[0].animation_data)

    def edit_key() -> None:
        curves[0].keyframe_points[0].co.y *= 0.99
        discs[0].animation_data.action.update_tag()
        bpy.context.view_layer.update()

    times = with_and_without(edit_key)
    agree(curves[1].evaluate(1) == curves[0].evaluate(1) < 1)
    yield Row("editing a key among 500 keyed discs", "with the add-on switched off", *times, 1 / 1.5, 0)

    bpy.ops.wm.read_homefile(use_empty=True)
    first = api.add_disc(segments=8)
    for _ in range(4999):
        bpy.context.collection.objects.link(first.copy())

    def move() -> None:
        for obj in bpy.data.objects:
            obj.location.x += 1
        bpy.context.view_layer.update()

    times = with_and_without(move)
    agree(bpy.data.objects[-1].matrix_world.translation.x == 28)
    yield Row("moving 5,000 discs", "with the add-on switched off", *times, 1 / 1.5, 0)
