"""A HUD: an avatar in a segmented health ring, a cooldown dial and a gauge."""

from math import pi
from typing import Any

from bpy.types import Object

from .. import api
from . import art


def build() -> Object:
    top: dict[str, Any] = {"start_angle": pi / 2, "clockwise": True, "segments": 128}
    avatar = api.add_disc(art.fox(), radius=2.5, segments=128, name="Avatar", location=(-2.2, 0, 0.02))
    track: Any = api.add_disc(
        art.gradient("2d3563", "2d3563"),
        shape="RING",
        radius=3.2,
        width=0.45,
        name="Track",
        location=(-2.2, 0, 0),
        **top,
    )
    health: Any = api.add_disc(
        art.gradient(art.CORAL, art.GOLD),
        shape="RING",
        radius=3.2,
        width=0.45,
        fill=0.75,
        mapping="POLAR",
        name="Health",
        location=(-2.2, 0, 0.02),
        **top,
    )
    for ring in (track, health):
        ring.flatwork_disc.parts = 12
        ring.flatwork_disc.gap = 0.14

    bolt = art.bolt()
    spent: Any = api.add_disc(bolt, radius=1.5, name="Cooldown Back", location=(3.8, 1.7, 0), **top)
    spent.flatwork_disc.tint = (0.1, 0.1, 0.16, 1)
    api.add_disc(bolt, shape="FAN", radius=1.5, fill=0.65, name="Cooldown", location=(3.8, 1.7, 0.02), **top)

    api.add_disc(art.sunset(), radius=1.05, segments=128, name="Place", location=(3.8, -1.7, 0))
    gauge: Any = api.add_disc(
        art.gradient(art.SKY, art.TEAL),
        shape="RING",
        radius=1.5,
        width=0.3,
        fill=0.8,
        mapping="POLAR",
        name="Gauge",
        location=(3.8, -1.7, 0),
        **top,
    )
    gauge.flatwork_disc.round_caps = True
    return avatar
