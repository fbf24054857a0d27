"""Fold beside bmesh, and discs beside a bare loop."""

from collections.abc import Iterator
from math import pi
from typing import Any

import bmesh
import bpy
import numpy as np
import shapely
from mathutils import Matrix
from measure import Row, agree, ours, race
from skimage import measure as contours

from flatwork import api
from flatwork.core.geometry import cross2
from flatwork.core.tracing import trace
from flatwork.host import caches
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
