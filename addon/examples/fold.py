"""A rolled leaflet, a tray from its net, and a paper plane."""

from math import pi, radians, tan
from typing import Any

from bpy.types import Object

from .. import api
from . import art
from .stage import paint, rectangle, shape


def leaflet() -> Object:
    sheet: Any = shape("Leaflet", [rectangle(0, 0, 5.94, 4.2)], paint(art.sunset()))
    sheet.flatwork_fold.thickness = 0.02
    api.fold(sheet, (4, 0), (4, 1), angle=radians(65))
    api.fold(sheet, (2, 1), (2, 0), angle=radians(50))
    return sheet


def tray() -> Object:
    walls = [
        rectangle(1.2, -1, 2.1, 1),
        rectangle(-2.1, -1, -1.2, 1),
        rectangle(-1.2, 1, 1.2, 1.9),
        rectangle(-1.2, -1.9, 1.2, -1),
    ]
    sheet: Any = shape("Tray", [rectangle(-1.2, -1, 1.2, 1), *walls], paint(art.fox()))
    sheet.flatwork_fold.thickness, sheet.flatwork_fold.solid = 0.04, True
    corners = [(1.2, -1), (1.2, 1), (-1.2, 1), (-1.2, -1)]
    for a, b, degrees in zip(corners, corners[1:] + corners[:1], (90, 90, 90, 35)):
        api.fold(sheet, a, b, angle=radians(degrees))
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
    rolled, box, plane = leaflet(), tray(), paper_plane()
    rolled.location, rolled.rotation_euler = (-5.4, -2.3, 0), (0, 0, radians(8))
    box.location, box.rotation_euler = (2.7, -2.2, 0.02), (0, 0, radians(-18))
    plane.location, plane.rotation_euler = (4.9, 0.3, 1.9), (0, radians(90), radians(-112))
    return rolled
