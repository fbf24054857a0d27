"""Universal VTT maps (.dd2vtt, .uvtt, .df2vtt). A square is one unit, and the map's top left corner is (0, height)."""

import base64
from dataclasses import dataclass
from math import atan2, tau
from pathlib import Path

import numpy as np

from ..core.arrays import Floats, group
from . import document, embedded
from .document import Field

SUFFIXES = (".dd2vtt", ".uvtt", ".df2vtt")
DEFAULT_REACH = 5  # in squares, of a light that gives no range
DIGITS = 6  # of the numbers that are written


@dataclass(frozen=True, eq=False)
class Portal:
    """A door or a window."""

    ends: Floats  # (2, 2)
    closed: bool


@dataclass(frozen=True, eq=False)
class Light:
    place: Floats
    reach: float
    intensity: float
    colour: tuple[float, ...]  # sRGB


@dataclass(frozen=True, eq=False)
class Map:
    size: tuple[float, float]
    walls: Floats  # (N, 2, 2)
    objects: Floats  # (N, 2, 2): the outlines of things that block sight
    portals: list[Portal]
    lights: list[Light]
    picture: tuple[bytes, str] | None  # an image file and its suffix


@dataclass(frozen=True)
class _Origin:
    """From the file's positions, which have y down and count from anywhere, to the map's, which have y up."""

    left: float  # of the map, in the file
    top: float
    height: float

    def places(self, points: list[Field]) -> Floats:
        """(N, 2)."""
        places = [(point["x"].number() - self.left, self.height - (point["y"].number() - self.top)) for point in points]
        return np.array(places).reshape(-1, 2)


def read(path: Path) -> Map:
    root = document.load(path)
    resolution = root["resolution"]
    width, height = (resolution["map_size"][axis].number() for axis in "xy")
    if min(width, height) <= 0:
        raise resolution["map_size"].error("must be more than 0 squares each way")
    left, top = (resolution["map_origin"][axis].number(0) for axis in "xy")
    origin = _Origin(left, top, height)
    return Map(
        size=(width, height),
        portals=[_portal(item, origin) for item in root["portals"].items()],
        lights=[_light(item, origin) for item in root["lights"].items()],
        walls=_segments(root["line_of_sight"], origin),
        objects=_segments(root["objects_line_of_sight"], origin),
        picture=embedded.picture(root["image"]),
    )


def _segments(polylines: Field, origin: _Origin) -> Floats:
    """(N, 2, 2): the segments of a list of polylines, less those of no length."""
    found: list[Floats] = [np.empty((0, 2, 2))]
    for polyline in polylines.items():
        points = origin.places(polyline.items())
        found.append(np.stack([points[:-1], points[1:]], axis=1))
    segments = np.concatenate(found)
    return segments[(segments[:, 0] != segments[:, 1]).any(axis=1)]


def _portal(item: Field, origin: _Origin) -> Portal:
    ends = origin.places(item["bounds"].items())
    if len(ends) != 2:
        raise item["bounds"].error("must be two points")
    return Portal(ends, item["closed"].flag(True))


def _light(item: Field, origin: _Origin) -> Light:
    return Light(
        place=origin.places([item["position"]])[0],
        reach=item["range"].number(DEFAULT_REACH),
        intensity=item["intensity"].number(1),
        colour=_colour(item["color"]),
    )


def _colour(field: Field) -> tuple[float, ...]:
    try:
        channels = bytes.fromhex(field.text("ffffffff").strip().lstrip("#"))
    except ValueError:
        channels = b""
    if len(channels) not in (3, 4):
        raise field.error("must be a colour as AARRGGBB")
    return tuple(channel / 255 for channel in channels[-3:])


def dump(level: Map, pixels_per_square: int, dark: bool) -> bytes:
    """MapTool wants format 0.2 or 0.3 and every field of a light, and Foundry each list, even an empty one."""

    def place(point: Floats) -> dict[str, float]:
        return {"x": round(float(point[0]), DIGITS), "y": round(level.size[1] - float(point[1]), DIGITS)}

    def portal(own: Portal) -> dict[str, object]:
        x, y = own.ends[1] - own.ends[0]
        about = {"rotation": round(atan2(-y, x) % tau, DIGITS), "closed": own.closed, "freestanding": False}
        return {"position": place(own.ends.mean(axis=0)), "bounds": list(map(place, own.ends)), **about}

    def light(own: Light) -> dict[str, object]:
        colour = bytes(round(255 * min(max(channel, 0), 1)) for channel in (1, *own.colour)).hex()
        about = {"range": round(own.reach, DIGITS), "intensity": round(own.intensity, DIGITS), "color": colour}
        return {"position": place(own.place), **about, "shadows": True}

    columns, rows = map(round, level.size)
    content = {
        "format": 0.3,
        "resolution": {
            "map_origin": {"x": 0, "y": 0},
            "map_size": {"x": columns, "y": rows},
            "pixels_per_grid": pixels_per_square,
        },
        "line_of_sight": [list(map(place, line)) for line in _polylines(level.walls)],
        "objects_line_of_sight": [list(map(place, line)) for line in _polylines(level.objects)],
        "portals": list(map(portal, level.portals)),
        "environment": {"baked_lighting": False, "ambient_light": "ff000000" if dark else "ffffffff"},
        "lights": list(map(light, level.lights)),
        "image": base64.b64encode(level.picture[0]).decode() if level.picture else "",
    }
    return document.dump(content)


def _polylines(segments: Floats) -> list[Floats]:
    """Segments joined end to end, each once. A loop ends where it starts, which MapTool needs to fill an object."""
    points = segments.reshape(-1, 2).round(DIGITS)
    node, first = group(points)
    neighbours: list[list[int]] = [[] for _ in first]
    for start, end in dict.fromkeys((min(pair), max(pair)) for pair in node.reshape(-1, 2).tolist()):
        if start != end:
            neighbours[start].append(end)
            neighbours[end].append(start)
    lines: list[Floats] = []
    # From the loose ends first, so that an open line is not begun in its middle.
    for start in sorted(range(len(first)), key=lambda own: len(neighbours[own]) % 2 == 0):
        while neighbours[start]:
            line = [start]
            while neighbours[line[-1]]:
                line.append(neighbours[line[-1]].pop())
                neighbours[line[-1]].remove(line[-2])
            lines.append(points[first[line]])
    return lines
