"""Sheets, and reading their layers back by ray casting."""

import numpy as np
from mathutils.bvhtree import BVHTree

from flatwork import api

from .scenes import grid, tree_of


def sheet(*size, thickness=0):
    obj = grid(*size)
    obj.flatwork_fold.thickness = thickness
    return obj


def right_over(obj, x, **options):
    api.fold(obj, (x, 0, 0), (x, 1, 0), **options)


def left_over(obj, x, **options):
    api.fold(obj, (x, 1, 0), (x, 0, 0), **options)


def panel_faces(obj):
    strips = obj.data.attributes["flatwork_crease"].data
    return [face for face in obj.data.polygons if not strips[face.index].value]


def layers_at(obj, x, y):
    """The heights and faces that a ray from below meets."""
    (tree, owners), found, z = tree_of([obj]), [], -100
    while (hit := tree.ray_cast((x, y, z), (0, 0, 1)))[0] is not None:
        found.append((hit[0].z, obj.data.polygons[owners[hit[2]][1]]))
        z = hit[0].z + 1e-4
    return found


def letters_at(obj, x):
    """The squares of the 4 x 1 strip that lie over a point, bottom first."""
    uv = obj.data.uv_layers[0].data
    return "".join(
        "ABCD"[int(4 * np.mean([uv[i].uv.x for i in face.loop_indices]))] for _, face in layers_at(obj, x, 0.4)
    )


def crossing_panels(obj):
    vertices, faces = [v.co.copy() for v in obj.data.vertices], [tuple(f.vertices) for f in panel_faces(obj)]
    tree = BVHTree.FromPolygons(vertices, faces)
    return [(a, b) for a, b in tree.overlap(tree) if not set(faces[a]) & set(faces[b])]


def faults(obj):
    return [own for step in obj.flatwork_fold.steps for own in (step.problem, step.warning) if own]
