"""OpenEXR files, read back by the specification."""

import struct
import zlib

import numpy as np
import pytest

from flatwork.formats import exr


def header(data):
    """The attributes by name, and where they end."""
    assert data[:8] == b"\x76\x2f\x31\x01\2\0\0\0"
    attributes = {}
    place = 8
    while data[place]:
        name, kind, rest = data[place:].split(b"\0", 2)
        (size,) = struct.unpack_from("<i", rest)
        attributes[name.decode()] = rest[4 : 4 + size]
        place += len(name) + len(kind) + 6 + size
    return attributes, place + 1


def unzipped(packed):
    differences = zlib.decompress(packed)
    shuffled = [differences[0]]
    for difference in differences[1:]:
        shuffled.append((shuffled[-1] + difference - 128) % 256)
    half = len(shuffled) // 2
    return bytes(byte for pair in zip(shuffled[:half], shuffled[half:]) for byte in pair)


def decode(data):
    """(H, W) from the top."""
    attributes, table = header(data)
    _, _, right, bottom = struct.unpack("<4i", attributes["dataWindow"])
    raw = b""
    for block, first_row in enumerate(range(0, bottom + 1, 16)):
        (start,) = struct.unpack_from("<Q", data, table + 8 * block)
        row, size = struct.unpack_from("<2i", data, start)
        assert row == first_row
        stored = data[start + 8 : start + 8 + size]
        raw += stored if size == 4 * (right + 1) * min(16, bottom + 1 - row) else unzipped(stored)
    return np.frombuffer(raw, "<f4").reshape(bottom + 1, right + 1)


@pytest.mark.parametrize("shape", [(1, 1), (16, 9), (35, 20)])
@pytest.mark.parametrize("kind", ["noise", "steps"])
def test_every_bit_comes_back_with_the_last_row_on_top(kind, shape):
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 2**32, shape, np.uint32).view(np.float32)  # too random to compress
    values = noise if kind == "noise" else rng.choice([0, 0.1, -3], shape).astype(np.float32)
    data = exr.encode(values)
    assert decode(data).tobytes() == values[::-1].tobytes()
    assert exr.encode(decode(data)[::-1]) == data


def test_the_header_has_all_required_attributes_and_one_float_channel():
    attributes, _ = header(exr.encode(np.zeros((2, 3))))
    window = struct.pack("<4i", 0, 0, 2, 1)
    assert attributes == {
        "channels": b"Y\0" + struct.pack("<iB3xii", 2, 0, 1, 1) + b"\0",
        "compression": b"\3",
        "dataWindow": window,
        "displayWindow": window,
        "lineOrder": b"\0",
        "pixelAspectRatio": struct.pack("<f", 1),
        "screenWindowCenter": bytes(8),
        "screenWindowWidth": struct.pack("<f", 1),
    }


def test_a_flat_picture_is_small():
    assert len(exr.encode(np.ones((256, 256)))) < 10_000
