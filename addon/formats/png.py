"""PNG with exactly the given values: no colour management, and quick on the flat areas of masks."""

import struct
import zlib

import numpy as np

from ..core.arrays import Array

SIGNATURE = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 3: 2, 4: 6}  # by the number of channels
BAND_BYTES = 1 << 20


def encode(pixels: Array) -> bytes:
    """(H, W, channels) of uint8 or uint16, with row 0 at the bottom as in Blender."""
    height, width, channels = pixels.shape
    header = struct.pack(">IIBBBBB", width, height, 8 * pixels.itemsize, COLOUR_TYPES[channels], 0, 0, 0)
    packer = zlib.compressobj(1)
    parts: list[bytes] = []
    above = np.zeros(width * channels * pixels.itemsize, np.uint8)
    step = max(1, BAND_BYTES // len(above))
    for start in range(0, height, step):
        band = np.ascontiguousarray(pixels[::-1][start : start + step], pixels.dtype.newbyteorder(">"))
        rows = band.reshape(len(band), -1).view(np.uint8)
        # Filter 2 stores each row as its difference from the row above.
        filtered = np.full((len(rows), len(above) + 1), 2, np.uint8)
        np.subtract(rows[0], above, out=filtered[0, 1:])
        np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
        above = rows[-1]
        parts.append(packer.compress(filtered.data))
    body = b"".join([*parts, packer.flush()])
    return SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", body) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
