"""PNG with exactly the given values: no colour management, and quick on the flat areas of masks."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..core.arrays import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by the number of channels
# Rows are filtered this many bytes at a time, so that a large picture is never copied whole.
BAND_BYTES = 1 << 20
# The filter that stores each row as its difference from the row above, which turns flat areas into zeros.
UP_FILTER = 2
SOFTWARE = b"Software\0Flatwork"
SIGNED_WITHIN = 64  # bytes


def encode(pixels: Array, is_signed: bool = False) -> bytes:
    """(H, W, channels) of uint8 or uint16, with row 0 at the bottom as in Blender."""
    height, width, channels = pixels.shape
    # The zeros are the only compression and filter method that there is, and no interlacing.
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, COLOUR_TYPES[channels], 0, 0, 0)
    packer = zlib.compressobj(zlib.Z_BEST_SPEED)
    parts = [packer.compress(band.data) for band in _filtered_bands(pixels[::-1])]
    body = b"".join([*parts, packer.flush()])
    signed = _chunk(b"tEXt", SOFTWARE) if is_signed else b""
    return SIGNATURE + _chunk(b"IHDR", header) + signed + _chunk(b"IDAT", body) + _chunk(b"IEND", b"")


def is_ours(path: Path) -> bool:
    """Whether a file is a PNG that `encode` has signed."""
    with suppress(OSError), path.open("rb") as file:
        return SOFTWARE in file.read(SIGNED_WITHIN)
    return False


def _filtered_bands(pixels: Array) -> Iterator[Array]:
    """The bytes of some rows at a time, each row after the number of its filter."""
    height, width, channels = pixels.shape
    row_bytes = width * channels * pixels.itemsize
    step = max(1, BAND_BYTES // row_bytes)
    above = np.zeros(row_bytes, np.uint8)
    for start in range(0, height, step):
        band = np.ascontiguousarray(pixels[start : start + step], pixels.dtype.newbyteorder(">"))
        rows = band.reshape(len(band), -1).view(np.uint8)
        filtered = np.full((len(rows), 1 + row_bytes), UP_FILTER, np.uint8)
        np.subtract(rows[0], above, out=filtered[0, 1:])
        np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
        above = rows[-1]
        yield filtered


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
