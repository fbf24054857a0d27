"""A carton from its net, and a paper plane."""

from itertools import pairwise
from math import pi, radians, tan

import numpy as np

from flatwork import api
from flatwork.examples import art
from flatwork.examples.stage import paint, rectangle, shape


def carton():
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
    sheet = shape("Carton", panels, paint(art.CREAM))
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


def paper_plane():
    sheet = shape("Paper Plane", [rectangle(-1.75, -5, 1.75, 0)], paint(art.gradient(art.SKY, art.CREAM)))
    sheet.flatwork_fold.thickness = 0.008
    for slope in (1, tan(pi / 8)):  # the nose's corners to the middle, twice
        api.fold(sheet, (slope, -1), (0, 0))
        api.fold(sheet, (0, 0), (-slope, -1))
    api.fold(sheet, (0, -1), (0, 0))
    # The wings turn out to either side.
    api.fold(sheet, (0, 0), (-0.7, -5), angle=radians(80), layers="FLAP", at=(-1.5, -4.8))
    api.fold(sheet, (-0.7, -5), (0, 0), angle=radians(80), layers="FLAP", at=(-1.5, -4.8), normal=(0, 0, -1))
    return sheet
