"""Many picks at once: tagging points by region, and hit maps."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Collection, Object

from ...core.arrays import Ints, group
from ...core.checks import choice, whole
from ...core.errors import FlatworkError
from ...core.geometry import basis, cross, length, transform, unit
from ...core.grid import Grid, Outlines
from ...formats import document, files, png
from ...host import images
from ...host import mesh as meshes
from ...host.evaluated import Reader
from ...host.scene import existing, world_matrix
from ...host.storage import FORMAT, check_writable, png_path
from .query import prepared, view_of

MAX_SIDE = 16_384
PIXELS_AT_ONCE = 1 << 20
LEGEND_KEYS = ("version", "image", "width", "height", "ids")
ID_KEYS = ("id", "color", "object", "instance", "face")


def tag_points(obj: Object, regions: Object, *, name: str = "region") -> Ints:
    """Write, for each point of a mesh or point cloud, the face of `regions` that it lies over, or -1. Returns those.

    Points are dropped onto the regions along their mean normal. On a border the highest face wins.
    """
    if not isinstance(existing("object", obj), Object) or obj.type not in ("MESH", "POINTCLOUD"):
        raise FlatworkError("The points must be a mesh or a point cloud.")
    data: Any = obj.data
    check_writable(obj)
    if not isinstance(name, str) or not 0 < len(name.encode()) < 64 or name.startswith("."):
        raise FlatworkError("The attribute's name must have 1 to 63 letters, and not start with a dot.")
    if (old := data.attributes.get(name)) and (old.domain, old.data_type) != ("POINT", "INT"):
        raise FlatworkError(f"'{obj.name}' has another kind of attribute named '{name}'. Choose a different name.")
    meshes.require_mesh(regions, "regions")
    pieces = [p for p in Reader().read(lambda other: other == regions, [regions]) if p.instance < 0]
    if not pieces or not len(pieces[0].shape.triangles) or not np.linalg.det(pieces[0].matrix):
        raise FlatworkError(f"'{regions.name}' has no faces, has a scale of 0, or is disabled in viewports.")
    shape = pieces[0].shape
    placed = pieces[0].matrix
    own = world_matrix(obj)
    corners = shape.vertices[shape.triangles]
    normals = cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normal = unit(np.sign(normals @ normals[length(normals).argmax()]) @ normals)
    flatten = basis(normal if normal.any() else np.eye(3)[2])[:2].T
    # Objects at one transform must not be set apart by the rounding of an inverse.
    to_regions = np.eye(4) if np.array_equal(placed, own) else np.linalg.solve(placed, own)
    with meshes.object_mode(obj):
        points = transform(to_regions, meshes.positions(obj.data)) @ flatten
        faces = np.append(shape.faces, -1)[Grid(Outlines.from_corners(corners @ flatten)).highest(points)]
        meshes.put(meshes.own_data(obj), name, meshes.Attribute("POINT", "INT", faces))
        obj.data.update_tag()
    return faces


def bake_hit_map(
    path: str | PathLike[str],
    *,
    by: str = "OBJECT",
    camera: Object | None = None,
    size: tuple[int, int] | None = None,
    objects: Collection | Sequence[Object] | None = None,
    alpha: float | None = 0.5,
    backfaces: bool = True,
) -> list[Path]:
    """Write a PNG whose pixels hold ids, as 65536 red + 256 green + blue, and a JSON legend. Returns their paths.

    Id 0 is nothing. There is an id for each object and instance that shows, or with `by="FACE"` for each face.
    """
    target = png_path(path)
    per_face = choice("by", by, ("OBJECT", "FACE")) == "FACE"
    if not document.check_replaceable(target.with_suffix(".json"), LEGEND_KEYS, ID_KEYS):
        images.check_not_shown(target)
    view = view_of(camera, None, size)
    width, height = (whole("size", side, 1, MAX_SIDE) for side in view.size)
    picker = prepared(view, objects, alpha, as_rendered=True)
    ids: dict[tuple[str, int, int], int] = {}
    image = np.zeros((height, width, 3), np.uint8)
    rows = max(1, PIXELS_AT_ONCE // width)
    for start in range(0, height, rows):
        y, x = np.mgrid[start : min(start + rows, height), :width] + 0.5
        hits = picker.hits(np.column_stack([x.ravel(), y.ravel()]), alpha, backfaces)
        things = np.column_stack([hits.object_index, hits.instance, hits.face * per_face])
        kind, first = group(things)
        keys = [(hits.objects[obj].name, *rest) if obj >= 0 else None for obj, *rest in things[first].tolist()]
        found = np.array([ids.setdefault(key, len(ids) + 1) if key else 0 for key in keys])[kind]  # pyright: ignore
        if len(ids) >= 1 << 24:
            raise FlatworkError("More than the limit of 16,777,215 things show. Bake by object instead.")
        image[start : start + rows] = (found[:, None] >> (16, 8, 0) & 255).reshape(-1, width, 3)
    legend = [
        {"id": number, "color": f"#{number:06x}", "object": name, "instance": instance}
        | ({"face": face} if per_face else {})
        for (name, instance, face), number in ids.items()
    ]
    about = {"version": FORMAT, "image": target.name, "width": width, "height": height, "ids": legend}
    written = {target: png.encode(image), target.with_suffix(".json"): document.dump(about)}
    files.write(written)
    return list(written)
