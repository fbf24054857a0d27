"""The examples' artwork, painted with signed distances."""

import numpy as np
from bpy.types import Image

from ..core.arrays import Array, Floats
from ..core.colour import to_linear
from ..formats import png
from ..host import images

INK = "1b2140"
CREAM = "fff4dc"
CORAL = "f2614f"
GOLD = "ffc24a"
TEAL = "1fb5a3"
SKY = "6ec3f4"
PLUM = "7a4b9c"
# A layer counts this much even where it is clear, so that a clear pixel still has a colour.
FAINT = 1e-6
STRIDES = 8


def rgb(code: str) -> Array:
    return np.array(list(bytes.fromhex(code))) / 255


def linear(code: str) -> tuple[float, ...]:
    return (*to_linear(rgb(code)).tolist(), 1.0)


def blend(a: str, b: str, share: Array) -> Floats:
    return rgb(a) + (rgb(b) - rgb(a)) * np.clip(share, 0, 1)[..., None]


class Painting:
    """y runs from -1 to 1, and x as far as the width takes it. A shape is negative inside."""

    def __init__(self, width: int, height: int) -> None:
        self.pixel = 2 / height
        self.x, self.y = np.meshgrid(*((np.arange(side) + 0.5 - side / 2) * self.pixel for side in (width, height)))
        self.rgba = np.zeros((height, width, 4))

    def fill(self, colour: str | Floats, shape: Array | float = -1.0, opacity: float = 1.0) -> None:
        cover = (np.clip(0.5 - (shape + 0 * self.x) / self.pixel, 0, 1) * opacity)[..., None]
        under = self.rgba[..., 3:] * (1 - cover)
        mixed = (rgb(colour) if isinstance(colour, str) else colour) * (cover + FAINT) + self.rgba[..., :3] * under
        self.rgba = np.concatenate([mixed / (cover + under + FAINT), cover + under], axis=2)

    def circle(self, x: float, y: float, radius: float) -> Array:
        return np.hypot(self.x - x, self.y - y) - radius

    def convex(self, *corners: tuple[float, float]) -> Array:
        """Of counter-clockwise corners."""
        edges = zip(corners, corners[1:] + corners[:1])
        sides = [((self.x - a) * (d - b) - (self.y - b) * (c - a)) / np.hypot(c - a, d - b) for (a, b), (c, d) in edges]
        return np.array(sides, float).max(axis=0)

    def image(self, name: str) -> Image:
        return images.packed(name, png.encode(np.rint(255 * np.clip(self.rgba, 0, 1)).astype(np.uint8)), ".png")


def sunset(width: int = 768, height: int = 512) -> Image:
    art = Painting(width, height)
    art.fill(blend(GOLD, CORAL, (art.y + 0.1) / 0.9))
    art.fill(CREAM, art.circle(0.25, 0.3, 0.5), 0.25)
    art.fill(CREAM, art.circle(0.25, 0.3, 0.34))
    for level, (colour, pace) in enumerate(((PLUM, 1.3), ("44397a", 1.9), (TEAL, 1.1), (INK, 0.8))):
        ridge = 0.3 - 0.27 * level - 0.42 / (1 + level) * np.abs((art.x * pace + 0.7 * level + 0.55) % 1.6 - 0.8)
        art.fill(colour, (art.y - ridge + 0.03 * np.sin(7 * art.x + level)) * 0.8)
    return art.image("Sunset")


def fox() -> Image:
    art = Painting(640, 512)
    art.fill(blend(TEAL, SKY, (art.y + 1) / 2))
    art.fill("d9492f", art.circle(0, -1.25, 0.75))
    art.x = np.abs(art.x)
    art.fill("d9492f", art.convex((0.15, 0.3), (0.62, 0.05), (0.56, 0.78)))
    art.fill(INK, art.convex((0.33, 0.35), (0.53, 0.25), (0.51, 0.6)))
    art.fill(CREAM, art.convex((0, -0.68), (0.74, -0.08), (0.4, 0.3), (0, 0.3)) - 0.01)
    face = art.convex((-0.05, -0.8), (0.74, -0.08), (0.45, 0.42), (-0.05, 0.42))
    art.fill("f57f3b", np.maximum(face, -art.circle(0.62, -0.62, 0.54)))
    art.fill(INK, np.minimum(art.circle(0.29, 0, 0.06), art.circle(0, -0.6, 0.1)))
    return art.image("Fox")


def bolt(dimmed: bool = False) -> Image:
    art = Painting(384, 384)
    art.fill(blend(PLUM, "3d63d8", (art.y + 1) / 2))
    art.fill(GOLD, art.convex((-0.42, -0.12), (0.08, -0.12), (0.2, 0.78)))
    art.fill(GOLD, art.convex((0.42, 0.12), (-0.08, 0.12), (-0.2, -0.78)))
    art.fill(INK, opacity=0.75 * dimmed)
    return art.image("Dimmed Bolt" if dimmed else "Bolt")


def walker() -> Image:
    """A sheet of one row: a robot in `STRIDES` poses."""
    poses = []
    for phase in np.arange(STRIDES) * 2 * np.pi / STRIDES:
        pose = Painting(160, 160)
        bob = 0.04 * np.cos(2 * phase)
        for side, colour in ((-1, PLUM), (1, CORAL)):
            x = 0.3 * side * np.sin(phase)
            lift = 0.12 * max(side * np.cos(phase), 0)
            pose.fill(colour, pose.convex((x - 0.09, lift - 0.85), (x + 0.09, lift - 0.85), (0.1, -0.2), (-0.1, -0.2)))
            pose.fill(colour, pose.circle(x + 0.05, lift - 0.83, 0.13))
        pose.fill(CREAM, pose.convex((-0.02, bob), (0.02, bob), (0.02, bob + 0.8), (-0.02, bob + 0.8)))
        pose.fill(GOLD, pose.circle(0, bob + 0.8, 0.09))
        pose.fill(TEAL, pose.circle(0, bob + 0.1, 0.5))
        pose.fill(CREAM, pose.circle(0.2, bob + 0.2, 0.2))
        pose.fill(INK, pose.circle(0.26, bob + 0.2, 0.09))
        poses.append(pose.rgba)
    sheet = Painting(160 * STRIDES, 160)
    sheet.rgba = np.hstack(poses)
    return sheet.image("Walker")


def key() -> Image:
    painting = Painting(256, 256)
    painting.fill(GOLD, np.abs(painting.circle(-0.5, 0.2, 0.34)) - 0.12)
    painting.fill(GOLD, painting.convex((-0.15, 0.1), (0.95, 0.1), (0.95, 0.3), (-0.15, 0.3)))
    for x, depth in ((0.45, 0.25), (0.77, 0.38)):
        painting.fill(GOLD, painting.convex((x, 0.1 - depth), (x + 0.18, 0.1 - depth), (x + 0.18, 0.2), (x, 0.2)))
    painting.fill(SKY, np.abs(painting.x + 0.05) + np.abs(painting.y + 0.55) - 0.2)
    return painting.image("Key")


def gradient(start: str, end: str) -> Image:
    art = Painting(256, 16)
    art.fill(blend(start, end, art.x / 32 + 0.5))
    return art.image("Gradient")


def bricks() -> Image:
    """Four courses of two, which repeat."""
    art = Painting(128, 128)
    course = np.floor(2 * art.y).astype(int)
    along = art.x + course % 2 / 2
    shade = np.random.default_rng(2).random((4, 2))[course, np.floor(along).astype(int) % 2]
    art.fill("4c4a63")
    art.fill(
        blend("77759a", "9b98b8", shade), np.maximum(np.abs(along % 1 - 0.5) - 0.47, np.abs(art.y % 0.5 - 0.25) - 0.22)
    )
    return art.image("Bricks")


def staves() -> Image:
    art = Painting(192, 64)
    art.fill(blend("9a5630", "c27a45", np.floor(2 * art.x) % 3 / 2))
    art.fill("4c4a63", np.abs(np.abs(art.y) - 0.5) - 0.09)
    return art.image("Staves")


def flagstones(columns: int, rows: int) -> Image:
    art = Painting(64 * columns, 64 * rows)
    x, y = art.x * rows / 2, art.y * rows / 2
    shade = np.random.default_rng(4).random((rows, columns))[np.floor(y).astype(int), np.floor(x).astype(int)]
    art.fill("8a7355")
    art.fill(
        blend("d6b985", "f0dcae", shade), (np.maximum(np.abs(x % 1 - 0.5), np.abs(y % 1 - 0.5)) - 0.475) * 2 / rows
    )
    return art.image("Flagstones")
