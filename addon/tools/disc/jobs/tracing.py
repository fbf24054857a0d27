"""A traced disc's triangles: those within the outline of the opaque pixels, and those of a border round it."""

import zlib

import numpy as np
from bpy.types import Object

from ....core.arrays import Bools, Complexes
from ....core.cache import Cache
from ....core.disc import sheet
from ....core.disc.mapping import WIDEST_INSET
from ....core.disc.plan import Traced
from ....core.errors import FlatworkError
from ....core.messages import Message
from ....core.tracing import MAX_VERTICES, Rings, trace, winding
from ....host import triangles
from ....host.caches import Kept
from ..data.settings import DiscSettings, disc_settings
from .source import Source, source_of

# The borders round all vertices may cross each other, so the work can grow with the square of their number.
MAX_BORDERED = 4_096
# However many segments are asked for, a border's arcs have at most this many in a turn.
MAX_ARC_SEGMENTS = 256

_rings = Kept(lambda: Cache[Rings](4))
_traced = Kept(lambda: Cache[Traced](4))


def traced(settings: DiscSettings, source: Source, inset: float) -> tuple[Traced, str]:
    """The triangles, and the checksum of the pixels that they are of."""
    mask = _mask(source)
    checksum = _checksum(mask)
    sprite = source.sprite
    height, width = mask.shape
    border = settings.border / (2 * settings.radius) * max(sprite.full_size) * width / sprite.width  # in texels
    segments = min(settings.segments, MAX_ARC_SEGMENTS)
    insets = (min(inset / sprite.width, WIDEST_INSET), min(inset / sprite.height, WIDEST_INSET))

    def work_out() -> Traced:
        rings = _rings().get((checksum, settings.tolerance), lambda: trace(mask, settings.tolerance))
        inside, around = (own.real / width + 1j * own.imag / height for own in _triangles(rings, border, segments))
        return Traced(inside, around, insets)

    return _traced().get((checksum, settings.tolerance, border, segments, insets), work_out), checksum


def outdated(obj: Object) -> bool:
    """Whether the disc was traced from other pixels than its picture has now."""
    settings = disc_settings(obj)
    return bool(settings.traced_from) and _checksum(_mask(source_of(settings))) != settings.traced_from


def _mask(source: Source) -> Bools:
    """The sprite's texels of half alpha or more, upright and with row 0 at the bottom. Those of any frame count."""
    sprite = source.sprite
    if source.playback:
        return source.playback.most_alpha[::-1] >= 128
    if source.moves or not source.has_alpha:
        return np.ones((max(round(sprite.height), 1), max(round(sprite.width), 1)), np.bool_)
    return sheet.upright(sheet.stored_pixels(source.alpha, sprite, source.scale), sprite)[::-1] >= 0.5


def _checksum(mask: Bools) -> str:
    return f"{mask.shape} {zlib.crc32(np.packbits(mask).data):x}"


def _triangles(rings: Rings, border: float, segments: int) -> tuple[Complexes, Complexes]:
    """Those of the picture and those of the border."""
    if border and len(rings.points) > MAX_BORDERED:
        raise FlatworkError(
            Message("The outline has {:,} vertices, and a border can go round {:,}. ", len(rings.points), MAX_BORDERED)
            + Message("Raise the tolerance.")
        )
    inner = triangles.boundary(rings.edges)
    outer = triangles.boundary(winding.grown(rings, border, segments)) if border else inner[:0]
    if len(inner) + len(outer) > MAX_VERTICES:
        raise FlatworkError(
            Message("The outline would pass the limit of {:,} vertices. ", MAX_VERTICES)
            + Message("Raise the tolerance.")
        )
    found = triangles.triangles_between(np.concatenate([inner, outer]))
    is_inside = winding.encloses(inner, found.mean(axis=1))
    return found[is_inside], found[~is_inside & winding.encloses(outer, found.mean(axis=1))]
