"""PNG files, read back by the specification."""

import struct
import zlib

import numpy as np
import pytest

from flatwork.formats import png


def chunks(data):
    assert data[:8] == bytes([137, 80, 78, 71, 13, 10, 26, 10])
    place = 8
    while place < len(data):
        (size,) = struct.unpack_from(">I", data, place)
        body, checksum = struct.unpack_from(f">{4 + size}sI", data, place + 4)
        assert checksum == zlib.crc32(body)
        yield body[:4], body[4:]
        place += 12 + size


def decode(data):
    """(H, W, channels) from the top."""
    found = dict(chunks(data))
    assert list(found) == [b"IHDR", b"IDAT", b"IEND"]  # so nothing asks for colour management
    width, height, bits, colour_type, *methods = struct.unpack(">IIBBBBB", found[b"IHDR"])
    assert methods == [0, 0, 0]
    rows = np.frombuffer(zlib.decompress(found[b"IDAT"]), np.uint8).reshape(height, -1)
    assert (rows[:, 0] == 2).all()  # each row is added to the one above
    samples = np.cumsum(rows[:, 1:], axis=0, dtype=np.uint8).view(f">u{bits // 8}")
    return samples.reshape(height, width, {0: 1, 2: 3, 6: 4}[colour_type])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 5, 1), (7, 5, 3), (7, 5, 4), (600, 500, 4)])
def test_every_value_comes_back_with_the_last_row_on_top(shape, dtype):
    pixels = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    data = png.encode(pixels)
    assert np.array_equal(decode(data), pixels[::-1])
    assert png.encode(decode(data)[::-1]) == data


def test_a_view_of_an_array_is_written_as_it_looks():
    view = np.arange(120, dtype=np.uint8).reshape(5, 6, 4).swapaxes(0, 1)[::2, :, 1:]
    assert np.array_equal(decode(png.encode(view)), view[::-1])


def test_a_flat_mask_is_small():
    assert len(png.encode(np.full((1000, 1000, 1), 255, np.uint8))) < 10_000
