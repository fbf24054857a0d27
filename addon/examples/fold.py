"""A crane folded by hand, a pinwheel from its crease pattern, and a curled page."""

from math import pi, radians, sqrt, tan
from typing import Any

import numpy as np
from bpy.types import Object

from .. import api
from ..host.mesh import Attribute, edges, positions, put
from . import art
from .stage import paint, rectangle, shape

FRONT, BACK = (0, 0, 1), (0, 0, -1)


def crane() -> Object:
    """From a square with sides of 2, which lies with a corner toward the viewer."""
    corner = sqrt(2)
    diamond = [(0, -corner), (corner, 0), (0, corner), (-corner, 0)]
    sheet: Any = shape("Crane", [diamond], paint(art.gradient(art.CORAL, art.GOLD)))
    sheet.flatwork_fold.thickness = 0.001
    sheet.flatwork_fold.back_material = paint(art.CREAM)

    def on_both_sides(a: tuple[float, float], b: tuple[float, float], **options: Any) -> None:
        api.fold(sheet, a, b, normal=FRONT, **options)
        api.fold(sheet, b, a, normal=BACK, **options)

    # The square base: in half twice, and then each flap is squashed.
    api.fold(sheet, (1, 0), (-1, 0), angle=-pi)
    api.fold(sheet, (0, 0), (0, -1), angle=-pi)
    on_both_sides((0, -1), (0, 0), method="SQUASH")
    # The bird base, whose legs are then made narrow.
    waist = 1 - corner
    on_both_sides((-1, waist), (1, waist), method="PETAL")
    foot, hip = (0, -corner), tan(pi / 16)
    on_both_sides(foot, (hip, waist), layers="FLAP", at=(0.3, waist - 0.1))
    on_both_sides((-hip, waist), foot, layers="FLAP", at=(-0.3, waist - 0.1))

    # One leg becomes the neck and the other the tail. Each ends up at twice its line's slant from the upright.
    root, slant = np.array([0, waist - 0.04]), radians(22)
    api.fold(sheet, root, root + _toward(-slant) / 4, method="INSIDE_REVERSE", at=(0.03, -1))
    api.fold(sheet, root + _toward(pi + slant) / 4, root, method="INSIDE_REVERSE", at=(-0.03, -1))
    neck = pi / 2 - 2 * slant
    nape, across = root + 0.76 * _toward(neck), _toward(neck - radians(50)) / 10
    api.fold(sheet, nape + across, nape - across, method="INSIDE_REVERSE")
    on_both_sides((1, -0.23), (-1, -0.23), layers="FLAP", at=(0.01, 0.4), angle=radians(68))
    return sheet


def _toward(heading: float) -> Any:
    return np.array([np.cos(heading), np.sin(heading)])


def pinwheel() -> Object:
    """Each of its four flaps lies on the next, so its layers go round in a circle."""
    quarter = [[(1, -1), (3, -3), (3, -1), (1, 1)], [(1, 1), (3, -1), (3, 3)]]
    turns = [np.linalg.matrix_power([(0, 1), (-1, 0)], count) for count in range(4)]
    rings = [rectangle(-1, -1, 1, 1), *(np.array(ring) @ turn for turn in turns for ring in quarter)]
    sheet: Any = shape("Pinwheel", rings, paint(art.gradient(art.TEAL, art.SKY)))
    sheet.flatwork_fold.thickness = 0.02
    sheet.flatwork_fold.back_material = paint(art.GOLD)
    # The middle square and the lines to the corners are valleys. The others, which end part way along a side, are not.
    ends = np.abs(positions(sheet.data)[edges(sheet.data), :2])
    is_mountain = (ends[..., 0] != ends[..., 1]).any(axis=1)
    put(sheet.data, "flatwork_fold_angle", Attribute("EDGE", "FLOAT", np.where(is_mountain, -pi, pi)))
    api.assemble(sheet)
    return sheet


def page() -> Object:
    sheet: Any = shape("Page", [rectangle(0, 0, 5.94, 4.2)], paint(art.sunset()))
    sheet.flatwork_fold.thickness = 0.01
    sheet.flatwork_fold.back_material = paint(art.CREAM)
    api.fold(sheet, (3.1, 0), (5.94, 2.5), radius=0.45, angle=radians(165))
    return sheet


def build() -> Object:
    bird = crane()
    wheel = pinwheel()
    curled = page()
    bird.scale = (4.6, 4.6, 4.6)
    bird.location = (2.2, -0.9, 2.5)
    bird.rotation_euler = (radians(90), 0, radians(-28))
    wheel.scale = (0.62, 0.62, 0.62)
    wheel.location = (-3.6, 3.1, 0.1)
    wheel.rotation_euler = (0, 0, radians(12))
    curled.scale = (0.75, 0.75, 0.75)
    curled.location = (-5.3, -3.6, 0.01)
    curled.rotation_euler = (0, 0, radians(6))
    return bird
