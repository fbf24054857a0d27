"""Checksums of what a bake was made from, by which the panel tells that it is out of date.

They are stored, so the same scene must give the same sums in every later release. The values of format 1 are summed in
a fixed order. Any other field of `Eye` or `Rules` counts by its name, and only where it differs from its default. So a
new field needs just that default, and puts no saved bake out of date.
"""

import json
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields

import numpy as np

from ....core.arrays import Array, Floats, Ints
from ....core.fog.shadows import Eye
from ....core.fog.sight import Rules

# Lengths count to this share of the plane's size, about a tenth of a texel, and angles to this many radians.
GRAIN = 1e-4
# Added before rounding down. It keeps round numbers away from the border between two grains.
ODD_OFFSET = 0.382
SIGHT_CODES = {"LEVEL": 5, "HEIGHT": 6}

EYE_LENGTHS = ("x", "y", "z", "sight_range")
EYE_ANGLES = ("heading", "cone")
# An eye's `height` is part of its z already.
FIXED_OF_EYE = (*EYE_LENGTHS, *EYE_ANGLES, "height")
FIXED_OF_RULES = ("texels", "sight", "reveal", "weld", "target_height")


@dataclass(frozen=True)
class Digests:
    """One for each frame, and for an animation its first frame and one of its keys."""

    moments: list[int]
    first: int | None = None
    timing: int = 0

    @property
    def text(self) -> str:
        return json.dumps([self.moments, self.first, self.timing])

    @staticmethod
    def from_text(text: str) -> "Digests":
        moments, first, timing, *_ = json.loads(text)
        return Digests(moments, first, timing)

    def match(self, frame: int, moment: int, timing: int) -> bool:
        if self.first is None:
            return moment == self.moments[0]
        baked = 0 <= frame - self.first < len(self.moments)
        return timing == self.timing and (not baked or moment == self.moments[frame - self.first])


def of_rules(rules: Rules, blur: float, size: tuple[float, float]) -> int:
    lengths = np.array([*size, blur, rules.reveal, rules.weld, rules.target_height]) / (max(size) * GRAIN)
    counts = np.array([rules.texels.count, SIGHT_CODES[rules.sight]])
    return _checksum(lengths, counts) + _of_later_fields(rules, FIXED_OF_RULES)


def of_eye(eye: Eye, size: tuple[float, float]) -> int:
    lengths = np.array([getattr(eye, name) for name in EYE_LENGTHS]) / (max(size) * GRAIN)
    angles = np.array([getattr(eye, name) for name in EYE_ANGLES]) / GRAIN
    return _checksum(lengths, angles) + _of_later_fields(eye, FIXED_OF_EYE)


def of_mesh(vertices: Floats, triangles: Ints, edges: Ints, size: tuple[float, float]) -> int:
    return _checksum(vertices / (max(size) * GRAIN), triangles, edges)


def of_role(role: str, digest: int) -> int:
    """For a lamp's eye, or the mesh of a prop or a region, which must count otherwise than a viewer's or a wall's."""
    return zlib.crc32(f"{role} {digest}".encode())


def of_timing(keys: Iterable[bytes], fade: int, travel_step: float, turn_step: float) -> int:
    return sum(map(zlib.crc32, [*keys, f"{fade} {travel_step:.3g} {turn_step:.3g}".encode()]))


def _of_later_fields(values: Eye | Rules, fixed: Collection[str]) -> int:
    total = 0
    for field in fields(values):
        if field.name not in fixed and (text := _text(getattr(values, field.name))) != _text(field.default):
            total += zlib.crc32(f"{field.name}={text}".encode())
    return total


def _text(value: object) -> str:
    """A number to four digits, so that a default is still that after a 32-bit property has held it."""
    if isinstance(value, tuple):
        return " ".join(f"{own + ODD_OFFSET * GRAIN:.4f}" for own in value)
    return f"{value:.4g}" if isinstance(value, int | float) else str(value)


def _checksum(*arrays: Array) -> int:
    total = 0
    for values in arrays:
        whole = values if values.dtype.kind == "i" else np.floor(values + ODD_OFFSET)
        total = zlib.crc32(whole.astype(np.int64).tobytes(), total)
    return total
