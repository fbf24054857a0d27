"""Universal VTT maps (.dd2vtt, .uvtt, .df2vtt). A square is one unit, and the map's top left corner is (0, height)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from . import document, embedded
from .document import Field

SUFFIXES = (".dd2vtt", ".uvtt", ".df2vtt")


@dataclass(frozen=True, eq=False)
class Portal:
    """A door or a window."""

    ends: Floats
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


def read(path: Path) -> Map:
    root = document.load(path)
    resolution = root["resolution"]
    width, height = (resolution["map_size"][axis].number() for axis in "xy")
    if min(width, height) <= 0:
        raise resolution["map_size"].error("must be more than 0 squares each way")
    left, top = (resolution["map_origin"][axis].number(0) for axis in "xy")

    def places(points: list[Field]) -> Floats:
        return np.array([(p["x"].number() - left, height - (p["y"].number() - top)) for p in points]).reshape(-1, 2)

    def segments(lines: Field) -> Floats:
        paths = [places(line.items()) for line in lines.items()]
        found = np.concatenate([np.empty((0, 2, 2)), *(np.stack([p[:-1], p[1:]], axis=1) for p in paths)])
        return found[(found[:, 0] != found[:, 1]).any(axis=1)]

    portals: list[Portal] = []
    for item in root["portals"].items():
        if len(ends := places(item["bounds"].items())) != 2:
            raise item["bounds"].error("must be two points")
        portals.append(Portal(ends, item["closed"].flag(True)))
    lights = [
        Light(
            places([item["position"]])[0], item["range"].number(5), item["intensity"].number(1), _colour(item["color"])
        )
        for item in root["lights"].items()
    ]
    walls, objects = segments(root["line_of_sight"]), segments(root["objects_line_of_sight"])
    return Map((width, height), walls, objects, portals, lights, embedded.picture(root["image"]))


def _colour(field: Field) -> tuple[float, ...]:
    try:
        channels = bytes.fromhex(field.text("ffffffff").strip().lstrip("#"))
    except ValueError:
        channels = b""
    if len(channels) not in (3, 4):
        raise field.error("must be a colour as AARRGGBB")
    return tuple(channel / 255 for channel in channels[-3:])
