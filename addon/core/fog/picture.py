"""From what was seen to the pixels that show it.

The edge of the fog is softened inward only, so that it never shows what was not seen. Each seen texel takes a
smoothstep of its distance to the nearest unseen one. That comes from a separable Euclidean distance transform, which
looks no further than the blur. A colour depends on just two bytes, so it is looked up in a table of all their pairs.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Bools, run_starts
from ..colour import to_srgb
from .texels import Spans, Texels

Colour = tuple[float, float, float, float]
# Texels in one pass, to keep temporary arrays small.
TEXELS_AT_ONCE = 1 << 18
# The most squared distances for which a table of the ramp is made.
LARGEST_TABLE = 1 << 18
# As an alpha, and well under the 1 / 255 that a byte can show. A clear colour counts for this much in a mix, so that it
# shows where nothing else does, as in Solid shading.
LEAST_WEIGHT = 1e-4
# The heat map's sRGB bytes, for no viewer, one, and so on. The last is for that many or more. They run from dark to
# light, so that they can be told apart without colour vision.
HEAT_COLOURS = ((10, 10, 16), (95, 45, 200), (0, 140, 220), (60, 200, 90), (255, 220, 40), (255, 255, 255))
HEAT = np.array([(*colour, 242) for colour in HEAT_COLOURS], np.uint8)


@dataclass(frozen=True)
class Palette:
    """Linear colours with straight alpha."""

    unexplored: Colour
    explored: Colour
    visible: Colour


class Areas(NamedTuple):
    """In square world units."""

    visible: float
    explored: float
    by_viewers: list[float]  # seen by one, by two and so on, for each colour of the heat map


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What a team sees and has seen."""

    texels: Texels
    viewers: Array  # (H, W): how many see each texel now
    first_seen: Array  # (H, W): a frame number, or infinity
    blur: float
    shown: Spans = field(default_factory=Spans.none)  # what a region makes visible, with or without a viewer

    @cached_property
    def is_visible(self) -> Bools:
        """(H, W)."""
        seen = self.viewers > 0
        return seen | self.shown.mask(self.texels) if len(self.shown.start) else seen

    @cached_property
    def is_explored(self) -> Bools:
        """(H, W). It is the very same array as `is_visible` where the two are equal, as in most stills."""
        known = self.first_seen < np.inf
        return self.is_visible if np.array_equal(known, self.is_visible) else known

    @cached_property
    def visible(self) -> Array:
        """(H, W), from 0 to 255."""
        return soften(self.is_visible, self.texels.across(self.blur))

    @cached_property
    def explored(self) -> Array:
        """(H, W), from 0 to 255."""
        if self.is_explored is self.is_visible:
            return self.visible
        return soften(self.is_explored, self.texels.across(self.blur))

    def areas(self, on_map: Bools | None = None) -> Areas:
        """Those of the texels, or only of the ones `on_map`."""

        def area(mask: Bools) -> float:
            return np.count_nonzero(mask if on_map is None else mask & on_map) * float(self.texels.step.prod())

        most = min(int(self.viewers.max()), len(HEAT) - 1)
        at_least = [area(self.viewers > fewer) for fewer in range(most)]
        by_viewers = [own - more for own, more in zip(at_least, [*at_least[1:], 0])]
        return Areas(area(self.is_visible), area(self.is_explored), by_viewers)

    def arrays(self) -> dict[str, Array]:
        """All of it, with each image as the lengths and values of its runs. The keys are part of the stored format."""
        texels = self.texels
        result = {
            "size": np.array(texels.size),
            "shape": np.array([texels.columns, texels.rows]),
            "blur": np.array(self.blur),
        }
        if self.shown.size:
            result["shown"] = np.array([self.shown.start, self.shown.stop])
        for name, image in (("viewers", self.viewers), ("first_seen", self.first_seen)):
            starts = run_starts(image.ravel())
            result[f"{name}_runs"] = np.diff(starts, append=image.size).astype(np.int32)
            result[name] = image.ravel()[starts]
        return result

    @staticmethod
    def from_arrays(arrays: dict[str, Array]) -> "Knowledge":
        columns, rows = arrays["shape"].tolist()
        texels = Texels(tuple(arrays["size"].tolist()), columns, rows)

        def image(name: str) -> Array:
            return np.repeat(arrays[name], arrays[f"{name}_runs"]).reshape(texels.shape)

        shown = Spans(*arrays["shown"]) if "shown" in arrays else Spans.none()
        return Knowledge(texels, image("viewers"), image("first_seen"), float(arrays["blur"]), shown)


def blur_margin(radius: float) -> int:
    """How many texels away the edge of a mask is still felt."""
    return int(radius + 0.5)


def soften(mask: Bools, radius: float) -> Array:
    """A mask as 0 to 255, rising over `radius` texels from its edge inward. Nothing outside it is above 0."""
    margin = min(blur_margin(radius), max(mask.shape))
    if margin < 1 or not mask.any() or mask.all():
        return mask * np.uint8(255)
    cap = (margin + 1) ** 2
    squares = _squared_distances(mask, margin, cap).ravel()
    table = _ramp(np.arange(cap + 1), radius) if cap < LARGEST_TABLE else None
    result = np.empty(mask.size, np.uint8)
    for start in range(0, mask.size, TEXELS_AT_ONCE):
        part = slice(start, start + TEXELS_AT_ONCE)
        result[part] = _ramp(squares[part], radius) if table is None else table.take(squares[part])
    return result.reshape(mask.shape)


def _squared_distances(mask: Bools, margin: int, cap: int) -> Array:
    """From each texel to the nearest outside the mask, if one is within `margin` along both axes. At most `cap`."""
    dtype = np.min_scalar_type(2 * cap)  # the smallest that holds the sums below, as that is the quickest
    squares = mask * dtype.type(cap)
    # A squared distance is a sum over the axes, so its least can be taken along columns first and then along rows.
    for view in (squares, squares.T):
        before = view.copy(order="K")
        for shift in range(1, min(margin + 1, len(view))):
            further = before + dtype.type(shift**2)
            np.minimum(view[shift:], further[:-shift], out=view[shift:])
            np.minimum(view[:-shift], further[shift:], out=view[:-shift])
    return squares


def _ramp(squares: Array, radius: float) -> Array:
    """The smoothstep of squared distances, as bytes. A texel in the mask is never 0."""
    # The edge runs half a texel before the nearest centre outside.
    share = np.clip((np.sqrt(squares.astype(np.float64)) - 0.5) / radius, 0, 1)
    smooth = np.rint(255 * share**2 * (3 - 2 * share))
    return np.maximum(smooth, squares > 0).astype(np.uint8)


def fade(shown: Array, target: Array, frames: int) -> Array:
    """0 to 255 values one frame nearer to their target, which they reach within `frames`."""
    # NumPy is several times as quick with a row as with one number.
    step = np.full(shown.shape[-1], ceil(255 / max(frames, 1)), np.uint8)
    # Bytes wrap round, so each is brought a step clear of 0 or of 255 before it is moved.
    darkest = np.maximum(shown, step) - step
    brightest = np.minimum(shown, 255 - step) + step
    return np.minimum(np.maximum(target, darkest, out=darkest), brightest, out=darkest)


def compose(visible: Array, explored: Array, palette: Palette) -> Array:
    """(H, W, 4) sRGB bytes with straight alpha."""
    table = _colour_table(palette)
    result = np.empty(visible.size, np.uint32)
    for start in range(0, visible.size, TEXELS_AT_ONCE):
        part = slice(start, start + TEXELS_AT_ONCE)
        result[part] = table.take(visible.ravel()[part].astype(np.uint16) << 8 | explored.ravel()[part])
    return result.view(np.uint8).reshape(*visible.shape, 4)


def heat_map(viewers: Array) -> Array:
    """(H, W, 4) sRGB bytes with straight alpha, for how many viewers see each texel."""
    return HEAT[np.minimum(viewers, len(HEAT) - 1)]


def _colour_table(palette: Palette) -> Array:
    """At 256 times a visible byte plus an explored one: the four bytes of their colour, packed as one number."""
    colours = np.array([palette.unexplored, palette.explored, palette.visible])
    alpha = colours[:, 3:]
    weight = np.maximum(alpha, LEAST_WEIGHT)
    # Colours are mixed premultiplied. The weight is mixed along with them, to be divided out again.
    unexplored, explored, visible = np.hstack([colours[:, :3] * weight, weight, alpha])
    shares = np.arange(256) / 255
    seen = shares[:, None, None]
    known = shares[None, :, None]
    out_of_sight = unexplored * (1 - known) + explored * known
    mixed = out_of_sight * (1 - seen) + visible * seen
    rgba = np.concatenate([to_srgb(mixed[..., :3] / mixed[..., 3:4]), mixed[..., 4:]], axis=2)
    return np.rint(255 * rgba).astype(np.uint8).view(np.uint32).ravel()
