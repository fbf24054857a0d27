"""OpenEXR with one channel of exact 32-bit floats, which readers take as grey.

A file is a header of named attributes, a table of where each block starts, and the blocks of scan lines from the top.
"""

import struct
import zlib

import numpy as np

from ..core.arrays import Array, offsets

MAGIC = 20000630
VERSION = 2
FLOAT_PIXELS = 2
ZIP_COMPRESSION = b"\3"
TOP_ROW_FIRST = b"\0"
ROWS_IN_BLOCK = 16  # fixed by ZIP compression
OFFSET = np.dtype("<u8")


def encode(values: Array) -> bytes:
    """(H, W) values, with row 0 at the bottom as in Blender."""
    height, width = values.shape
    header = _header(width, height)
    from_top = values[::-1]
    blocks = [_block(row, from_top[row : row + ROWS_IN_BLOCK]) for row in range(0, height, ROWS_IN_BLOCK)]
    first_block = len(header) + OFFSET.itemsize * len(blocks)
    table = first_block + offsets(np.array([len(block) for block in blocks]))[:-1]
    return b"".join([header, table.astype(OFFSET).tobytes(), *blocks])


def _header(width: int, height: int) -> bytes:
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channel = b"Y\0" + struct.pack("<4i", FLOAT_PIXELS, 0, 1, 1)  # no flags, and a sample at every column and row
    attributes = (
        _attribute(b"channels", b"chlist", channel + b"\0"),
        _attribute(b"compression", b"compression", ZIP_COMPRESSION),
        _attribute(b"dataWindow", b"box2i", window),
        _attribute(b"displayWindow", b"box2i", window),
        _attribute(b"lineOrder", b"lineOrder", TOP_ROW_FIRST),
        _attribute(b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        _attribute(b"screenWindowCenter", b"v2f", struct.pack("<2f", 0, 0)),
        _attribute(b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    )
    return struct.pack("<2i", MAGIC, VERSION) + b"".join(attributes) + b"\0"


def _attribute(name: bytes, kind: bytes, data: bytes) -> bytes:
    return name + b"\0" + kind + b"\0" + struct.pack("<i", len(data)) + data


def _block(row: int, values: Array) -> bytes:
    raw = np.ascontiguousarray(values, "<f4").ravel().view(np.uint8)
    # The format splits even bytes from odd ones, then stores each as a difference.
    shuffled = np.concatenate([raw[::2], raw[1::2]])
    shuffled[1:] = np.diff(shuffled) + np.uint8(128)
    packed = zlib.compress(shuffled.tobytes(), zlib.Z_BEST_SPEED)
    data = packed if len(packed) < len(raw) else raw.tobytes()  # a reader tells which by the length
    return struct.pack("<2i", row, len(data)) + data
