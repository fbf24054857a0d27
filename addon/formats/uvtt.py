"""Universal VTT maps (.dd2vtt, .uvtt, .df2vtt). A square is one unit, and the map's top left corner is (0, height)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from . import document, embedded
from .document import Field

SUFFIXES = (".dd2vtt", ".uvtt", ".df2vtt")
DEFAULT_REACH = 5  # in squares, of a light that gives no range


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
