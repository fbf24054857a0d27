"""Small cartons whose faces are their panels."""

import bpy

from flatwork import api

from .operators import chosen
from .scenes import mesh_object

# The middles of a tray's panels on the flat sheet. Each is a unit square.
TRAY = {"base": (0, 0), "left": (-1, 0), "right": (1, 0), "front": (0, -1), "back": (0, 1), "lid": (0, 2)}


def squares(middles, thickness=0.01):
    """A flat sheet of unit squares with all its edges selected. The first square is the active face."""
    rings = [[(x + dx / 2, y + dy / 2) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1))] for x, y in middles]
    vertices = sorted({corner for ring in rings for corner in ring})
    obj = mesh_object(vertices, [[vertices.index(corner) for corner in ring] for ring in rings], name="Tray")
    obj.data.uv_layers.new()
    obj.data.edges.foreach_set("select", [True] * len(obj.data.edges))
    obj.data.polygons.active = 0
    obj.flatwork_fold.thickness = thickness
    chosen(obj)
    return obj


def tray(thickness=0.01):
    """A closed cube, with its steps named for their panels and in the order of `TRAY`."""
    obj = squares(TRAY.values(), thickness)
    for name in list(TRAY)[1:]:
        select_hinge(obj, name)
        api.fold_along_edges(obj)
        obj.flatwork_fold.steps[-1].name = name
    bpy.context.view_layer.update()
    return obj


def select_hinge(obj, name):
    """Select the edge that a panel of the tray hangs on, whatever the pose."""
    face = obj.data.polygons[list(TRAY).index(name)]
    side = {"left": 1, "right": 3, "front": 2, "back": 0, "lid": 0}[name]
    hinge = obj.data.loops[face.loop_start + side].edge_index
    obj.data.edges.foreach_set("select", [edge.index == hinge for edge in obj.data.edges])
    obj.data.polygons.active = 0


def names(obj):
    return [step.name for step in obj.flatwork_fold.steps]
