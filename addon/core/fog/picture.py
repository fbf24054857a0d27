"""From what was seen to the pixels that show it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, run_starts
from ..colour import to_srgb
from .texels import Texels

Colour = tuple[float, float, float, float]
BAND = 1 << 18  # texels in one pass


@dataclass(frozen=True)
class Palette:
    """Linear colours with straight alpha."""

    unexplored: Colour
    explored: Colour
    visible: Colour


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What a team sees and has seen."""

    texels: Texels
    viewers: Array  # (H, W): how many see each texel now
    first_seen: Array  # (H, W): a frame number, or infinity
    blur: float

    @cached_property
    def visible(self) -> Array:
        return soften(self.viewers > 0, self.texels.across(self.blur))

    @cached_property
    def explored(self) -> Array:
        known = self.first_seen < np.inf
        return self.visible if np.array_equal(known, self.viewers > 0) else soften(known, self.texels.across(self.blur))

    def arrays(self) -> dict[str, Array]:
        """All of it, with each image as the starts and values of its runs."""
        texels = self.texels
        result = {
            "size": np.array(texels.size),
            "shape": np.array([texels.columns, texels.rows]),
            "blur": np.array(self.blur),
        }
        for name, image in (("viewers", self.viewers), ("first_seen", self.first_seen)):
            starts = run_starts(image.ravel())
            result |= {f"{name}_runs": np.diff(starts, append=image.size).astype(np.int32), name: image.ravel()[starts]}
        return result

    @staticmethod
    def from_arrays(arrays: dict[str, Array]) -> "Knowledge":
        texels = Texels(tuple(arrays["size"].tolist()), *arrays["shape"].tolist())
        viewers, first_seen = (
            np.repeat(arrays[name], arrays[f"{name}_runs"]).reshape(texels.rows, texels.columns)
            for name in ("viewers", "first_seen")
        )
        return Knowledge(texels, viewers, first_seen, float(arrays["blur"]))


def reach_of(radius: float) -> int:
    """How many texels away the edge of a mask is still felt."""
    return int(radius + 0.5)


def soften(mask: Bools, radius: float) -> Array:
    """A mask as 0 to 255, rising over `radius` texels from its edge inward. Nothing outside it is above 0."""
    reach = min(reach_of(radius), max(mask.shape))
    if reach < 1 or not mask.any() or mask.all():
        return mask * np.uint8(255)
    far = (reach + 1) ** 2
    dtype = np.min_scalar_type(2 * far)
    # The squared distance to the nearest texel outside: first along columns, then along rows.
    square = mask * dtype.type(far)
    for view in (square, square.T):
        before = view.copy(order="K")
        for shift in range(1, min(reach + 1, len(view))):
            moved = before + dtype.type(shift**2)
            np.minimum(view[shift:], moved[:-shift], out=view[shift:])
            np.minimum(view[:-shift], moved[shift:], out=view[:-shift])
    result = np.empty(mask.shape, np.uint8)
    table = _ramp(np.arange(far + 1), radius) if far < BAND else None
    for start in range(0, mask.size, BAND):
        band = square.ravel()[start : start + BAND]
        result.ravel()[start : start + BAND] = _ramp(band, radius) if table is None else table.take(band)
    return result


def _ramp(squares: Array, radius: float) -> Array:
    # The edge runs half a texel before the nearest centre outside.
    share = np.clip((np.sqrt(squares.astype(np.float64)) - 0.5) / radius, 0, 1)
    return np.maximum(np.rint(255 * share**2 * (3 - 2 * share)), squares > 0).astype(np.uint8)


def fade(shown: Array, target: Array, frames: int) -> Array:
    """0 to 255 values one frame nearer to their target, which they reach within `frames`."""
    step = -(-255 // max(frames, 1))
    room = np.full(shown.shape[-1], step, np.uint8)  # NumPy is several times as quick with a row as with one number
    return np.minimum(np.maximum(target, np.maximum(shown, room) - room), np.minimum(shown, ~room) + room)


def compose(visible: Array, explored: Array, palette: Palette) -> Array:
    """(H, W, 4) sRGB bytes with straight alpha."""
    seen, known = (np.arange(256).reshape(shape) / 255 for shape in ((-1, 1, 1), (1, -1, 1)))
    colours = np.array([palette.unexplored, palette.explored, palette.visible])
    # A clear colour counts a little, so that it shows where nothing else does, as in Solid shading.
    weight = np.maximum(colours[:, 3:], 1e-4)
    colours = np.hstack([colours[:, :3] * weight, weight, colours[:, 3:]])
    mixed = (colours[0] * (1 - known) + colours[1] * known) * (1 - seen) + colours[2] * seen
    rgba = np.concatenate([to_srgb(mixed[..., :3] / mixed[..., 3:4]), mixed[..., 4:]], axis=2)
    table = np.rint(255 * rgba).astype(np.uint8).view(np.uint32).ravel()
    result = np.empty(visible.size, np.uint32)
    for start in range(0, visible.size, BAND):
        band = slice(start, start + BAND)
        result[band] = table.take(visible.ravel()[band].astype(np.uint16) << 8 | explored.ravel()[band])
    return result.view(np.uint8).reshape(*visible.shape, 4)
