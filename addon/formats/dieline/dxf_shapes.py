"""The outlines of DXF's entities, seen from above.

Lines, ellipses, splines and 3D polylines are in the drawing's coordinates. The rest are in a plane of their own, given
by its normal. That is (0, 0, -1) for an entity that was mirrored, and its x then runs the other way.
"""

import math
from collections.abc import Callable

from ...core.checks import LONGEST
from . import splines
from .curves import Arc, Outline, Transform, ellipse, polyline
from .dxf_records import FLAGS, Record
from .limits import Unreadable, number

POINT = 10
SECOND_POINT = 11
START_TANGENT, END_TANGENT = 12, 13
HEIGHT, ELEVATION = 30, 38
RADIUS = RATIO = KNOT = 40
WEIGHT = 41
START_PARAMETER, END_PARAMETER = 41, 42
BULGE = 42
START_ANGLE, END_ANGLE = 50, 51
DEGREE = 71
NORMAL = (210, 220, 230)
# Bits of the flags of a polyline or a spline, and the one of a vertex that only steers a smoothed polyline.
CLOSED = 1
IN_SPACE = 8
MESH = 16 | 64
STEERING = 16
# DXF's own bound on a normal that counts as upright, for choosing its plane's x axis.
UPRIGHT = 1 / 64
# A sweep within this many degrees of a full turn is one: programs round 2π to as few as four decimals.
FULL_TURN_SLACK = 0.01

Shape = tuple[Outline, Transform]


def is_shape(entity: Record) -> bool:
    return entity.kind in SHAPES and not (entity.kind == "POLYLINE" and entity.whole(FLAGS) & MESH)


def plane(entity: Record) -> Transform:
    """From the entity's own plane to the drawing, by DXF's arbitrary axis rule."""
    x, y, z = _normal(entity)
    x_axis = (z, 0.0, -x) if abs(x) < UPRIGHT and abs(y) < UPRIGHT else (-y, x, 0.0)
    a, b, c = (part / math.hypot(*x_axis) for part in x_axis)
    elevation = entity.number(ELEVATION if entity.kind == "LWPOLYLINE" else HEIGHT)
    return Transform(complex(a, b), complex(y * c - z * b, z * a - x * c), complex(x, y) * elevation)


def _normal(entity: Record) -> list[float]:
    parts = [entity.number(code, default) for code, default in zip(NORMAL, (0.0, 0.0, 1.0))]
    length = math.hypot(*parts)
    return [part / length for part in parts] if length else [0.0, 0.0, 1.0]


def _line(entity: Record) -> Shape:
    return polyline([entity.point(POINT), entity.point(SECOND_POINT)]), Transform()


def _circle(entity: Record) -> Shape:
    radius = abs(entity.number(RADIUS))
    angles = _start_and_sweep(entity.number(START_ANGLE), entity.number(END_ANGLE, 360))
    return ellipse(entity.point(POINT), radius, radius * 1j, *(angles if entity.kind == "ARC" else ())), plane(entity)


def _ellipse(entity: Record) -> Shape:
    x, y, z = _normal(entity)
    major = entity.point(SECOND_POINT)
    major_height = entity.number(HEIGHT + 1)
    minor = entity.number(RATIO, 1) * 1j * (z * major - major_height * complex(x, y))  # the normal across the major
    start = math.degrees(entity.number(START_PARAMETER))
    end = math.degrees(entity.number(END_PARAMETER, math.tau))
    return ellipse(entity.point(POINT), major, minor, *_start_and_sweep(start, end)), Transform()


def _start_and_sweep(start: float, end: float) -> tuple[float, float]:
    """An arc always runs counter-clockwise."""
    return start, 360.0 if abs(abs(end - start) - 360) < FULL_TURN_SLACK else (end - start) % 360


def _light_polyline(entity: Record) -> Shape:
    bulges: list[float] = []
    for code, value in entity.pairs:
        if code == POINT:
            bulges.append(0.0)
        elif code == BULGE and bulges:
            bulges[-1] = number(value)
    return _bulging(entity.points(POINT), bulges, bool(entity.whole(FLAGS) & CLOSED)), plane(entity)


def _polyline(entity: Record) -> Shape:
    flags = entity.whole(FLAGS)
    vertices = [vertex for vertex in entity.members if not vertex.whole(FLAGS) & STEERING]
    points = [vertex.point(POINT) for vertex in vertices]
    bulges = [vertex.number(BULGE) for vertex in vertices]
    return _bulging(points, bulges, bool(flags & CLOSED)), Transform() if flags & IN_SPACE else plane(entity)


def _bulging(points: list[complex], bulges: list[float], closed: bool) -> Outline:
    """A polyline in which each vertex has the tangent of a quarter of the angle through which the next side turns."""
    outline = Outline(points[:1])
    for start, end, bulge in zip(points, points[1:] + (points[:1] if closed else []), bulges):
        if abs(bulge) < 1 / LONGEST or start == end:
            outline.add(end)
        else:
            radius = (start - end) / 2 * complex(1, (1 / bulge - bulge) / 2)
            outline.add(end, Arc(start, radius, radius * 1j, 4 * math.atan(bulge)))
    return outline


def _spline(entity: Record) -> Shape:
    if controls := entity.points(POINT):
        degree = entity.whole(DEGREE, 3)
        return splines.from_controls(degree, controls, entity.numbers(KNOT), entity.numbers(WEIGHT)), Transform()
    if points := entity.points(SECOND_POINT):
        closed = bool(entity.whole(FLAGS) & CLOSED)
        return splines.through(points, entity.point(START_TANGENT), entity.point(END_TANGENT), closed), Transform()
    raise Unreadable("there are neither control points nor fit points")


SHAPES: dict[str, Callable[[Record], Shape]] = {
    "LINE": _line,
    "ARC": _circle,
    "CIRCLE": _circle,
    "ELLIPSE": _ellipse,
    "LWPOLYLINE": _light_polyline,
    "POLYLINE": _polyline,
    "SPLINE": _spline,
}
