"""OpenEXR with one channel of exact 32-bit floats, which readers take as grey."""

import struct
import zlib

import numpy as np

from ..core.arrays import Array, offsets

ROWS_IN_BLOCK = 16  # fixed by ZIP compression


def encode(values: Array) -> bytes:
    """(H, W) values, with row 0 at the bottom as in Blender."""
    height, width = values.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = (
        (b"channels", b"chlist", b"Y\0" + struct.pack("<4i", 2, 0, 1, 1) + b"\0"),
        (b"compression", b"compression", b"\3"),
        (b"dataWindow", b"box2i", window),
        (b"displayWindow", b"box2i", window),
        (b"lineOrder", b"lineOrder", b"\0"),
        (b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        (b"screenWindowCenter", b"v2f", struct.pack("<2f", 0, 0)),
        (b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    )
    header = struct.pack("<2i", 20000630, 2)
    header += b"".join(
        b"%s\0%s\0%s%s" % (name, kind, struct.pack("<i", len(data)), data) for name, kind, data in attributes
    )
    blocks = [_block(row, values[::-1][row : row + ROWS_IN_BLOCK]) for row in range(0, height, ROWS_IN_BLOCK)]
    table = len(header) + 1 + 8 * len(blocks) + offsets(np.array([len(block) for block in blocks]))[:-1]
    return b"".join([header, b"\0", table.astype("<u8").tobytes(), *blocks])


def _block(row: int, values: Array) -> bytes:
    raw = np.ascontiguousarray(values, "<f4").ravel().view(np.uint8)
    # The format splits even bytes from odd ones, then stores each as a difference.
    shuffled = np.concatenate([raw[::2], raw[1::2]])
    shuffled[1:] = np.diff(shuffled) + np.uint8(128)
    packed = zlib.compress(shuffled.tobytes(), 1)
    data = packed if len(packed) < len(raw) else raw.tobytes()
    return struct.pack("<2i", row, len(data)) + data
