"""A rolled leaflet, a carton from its net, and a paper plane."""

from itertools import pairwise
from math import pi, radians, tan
from typing import Any

import numpy as np
from bpy.types import Object

from .. import api
from . import art
from .stage import paint, rectangle, shape


def leaflet() -> Object:
    sheet: Any = shape("Leaflet", [rectangle(0, 0, 5.94, 4.2)], paint(art.sunset()))
    sheet.flatwork_fold.thickness = 0.02
    sheet.flatwork_fold.back_material = paint(art.fox())
    api.fold(sheet, (4, 0), (4, 1))  # the short panel goes inside
    api.fold(sheet, (2, 1), (2, 0))
    for step, degrees in zip(sheet.flatwork_fold.steps, (125, 40)):  # and is opened a little, to be seen
        step.angle = radians(degrees)
    return sheet


def carton() -> Object:
    """Four walls in a row with a glue flap, and at both ends a lid between two dust flaps. The print is outside."""
    edges = (0, 2.2, 3.7, 5.9, 7.4, 7.8)
    height = 2.6
    panels = [rectangle(left, 0, right, height) for left, right in pairwise(edges)]
    for base, way in ((height, 1), (0, -1)):
        for left, right, depth, taper in ((0, 2.2, 1.5, 0), (2.2, 3.7, 0.8, 0.15), (5.9, 7.4, 0.8, 0.15)):
            flap = [
                (left, base),
                (right, base),
                (right - taper, base + way * depth),
                (left + taper, base + way * depth),
            ]
            panels.append(np.array(flap[::way]))
    sheet: Any = shape("Carton", panels, paint(art.CREAM))
    settings = sheet.flatwork_fold
    settings.thickness = 0.03
    settings.solid = True
    settings.back_material = paint(art.sunset())
    sheet.data.edges.foreach_set("select", [True] * len(sheet.data.edges))
    sheet.data.polygons.active = 0
    api.fold_along_edges(sheet)
    lid = next(step for step in settings.steps if min(step.a.y, step.b.y) > 1 and max(step.a.x, step.b.x) < 2.3)
    lid.angle = radians(-15)
    return sheet


def paper_plane() -> Object:
    sheet: Any = shape("Paper Plane", [rectangle(-1.75, -5, 1.75, 0)], paint(art.gradient(art.SKY, art.CREAM)))
    sheet.flatwork_fold.thickness = 0.008
    for slope in (1, tan(pi / 8)):  # the nose's corners to the middle, twice
        api.fold(sheet, (slope, -1), (0, 0))
        api.fold(sheet, (0, 0), (-slope, -1))
    api.fold(sheet, (0, -1), (0, 0))
    # The wings turn out to either side.
    api.fold(sheet, (0, 0), (-0.7, -5), angle=radians(80), layers="FLAP", at=(-1.5, -4.8))
    api.fold(sheet, (-0.7, -5), (0, 0), angle=radians(80), layers="FLAP", at=(-1.5, -4.8), normal=(0, 0, -1))
    return sheet


def build() -> Object:
    rolled = leaflet()
    box = carton()
    plane = paper_plane()
    rolled.location = (-5.4, -2.3, 0)
    rolled.rotation_euler = (0, 0, radians(8))
    box.location = (1.6, -1.9, 0.04)
    box.rotation_euler = (radians(90), 0, radians(-25))
    plane.location = (4.9, 1.4, 1.2)
    plane.rotation_euler = (0, radians(90), radians(-112))
    return rolled
