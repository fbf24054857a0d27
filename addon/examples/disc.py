"""A HUD: a bordered avatar in a health ring, a square cooldown, a hexagonal gauge, a walking sprite and a cut-out."""

from math import pi
from typing import Any

from bpy.types import Object

from .. import api
from . import art

FROM_THE_TOP: dict[str, Any] = {"start_angle": pi / 2, "clockwise": True}
# What lies on another disc is this far in front of it.
LAYER = 0.02


def build() -> Object:
    avatar = _avatar(-2.75, 0)
    _cooldown(2.0, 1.55)
    _gauge(4.75, 1.55)
    walker: Any = api.add_disc(art.walker(), outline="RECTANGLE", radius=1.3, name="Walker", location=(2.0, -1.55, 0))
    walker.flatwork_disc.columns = art.STRIDES
    walker.flatwork_disc.animation = "All"
    cream = art.linear(art.CREAM)
    api.add_disc(
        art.key(), outline="ALPHA", radius=1.1, tolerance=0.8, border=0.12, border_color=cream, location=(4.6, -1.4, 0)
    )
    return avatar


def _avatar(x: float, y: float) -> Object:
    ring = {"shape": "RING", "radius": 3.0, "width": 0.4, "segments": 128, **FROM_THE_TOP}
    track: Any = api.add_disc(art.gradient("2d3563", "2d3563"), name="Track", location=(x, y, 0), **ring)
    health: Any = api.add_disc(
        art.gradient(art.CORAL, art.GOLD), fill=0.75, mapping="POLAR", name="Health", location=(x, y, LAYER), **ring
    )
    for disc in (track, health):
        disc.flatwork_disc.parts = 12
        disc.flatwork_disc.gap = 0.14
    gold = art.linear(art.GOLD)
    return api.add_disc(
        art.fox(), radius=2.4, segments=128, border=0.16, border_color=gold, name="Avatar", location=(x, y, 0)
    )


def _cooldown(x: float, y: float) -> None:
    square = {"outline": "RECTANGLE", "radius": 1.2, "corner_radius": 0.3, **FROM_THE_TOP}
    api.add_disc(art.bolt(dimmed=True), name="Cooldown Back", location=(x, y, 0), **square)
    ready: Any = api.add_disc(art.bolt(), name="Cooldown", location=(x, y, LAYER), **square)
    for frame, fill in ((48, 1), (1, 0.65)):
        ready.flatwork_disc.fill = fill
        ready.keyframe_insert("flatwork_disc.fill", frame=frame)


def _gauge(x: float, y: float) -> None:
    hexagon = {"outline": "POLYGON", "location": (x, y, 0), **FROM_THE_TOP}
    api.add_disc(art.sunset(), radius=0.95, corner_radius=0.05, name="Place", **hexagon)
    colours = art.gradient(art.SKY, art.TEAL)
    gauge: Any = api.add_disc(
        colours,
        shape="RING",
        radius=1.35,
        corner_radius=0.4,
        width=0.24,
        fill=0.75,
        mapping="POLAR",
        name="Gauge",
        **hexagon,
    )
    gauge.flatwork_disc.round_caps = True
