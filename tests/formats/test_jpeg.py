"""The EXIF orientation of made-up photos."""

import struct

import pytest

from flatwork.formats import jpeg

SCAN = b"\xff\xda\0\2pixels"


def segment(kind, body):
    return struct.pack(">BBH", 0xFF, kind, len(body) + 2) + body


def exif(orientation, order="<"):
    entries = [struct.pack(f"{order}HHIH2x", tag, 3, 1, value) for tag, value in ((256, 5), (274, orientation))]
    tiff = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI4xH", 42, 12, len(entries))
    return segment(0xE1, b"Exif\0\0" + tiff + b"".join(entries))


def photo(*segments):
    return b"\xff\xd8" + b"".join(segments) + SCAN


@pytest.mark.parametrize("order", ["<", ">"], ids=["Intel", "Motorola"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_orientation_is_read_and_only_it_is_reset(orientation, order):
    before = segment(0xE0, b"JFIF\0") + segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0") + b"\xff\xff"
    upright = photo(before, exif(1, order))
    assert jpeg.orientation(photo(before, exif(orientation, order))) == (orientation, upright)


UNTURNED = {
    "empty": b"",
    "not a JPEG": b"\x89P" + exif(6),
    "no EXIF": photo(),
    "orientation 0": photo(exif(0)),
    "orientation 9": photo(exif(9)),
    "after the pixels": photo(segment(0xDA, b""), exif(6)),
    "in a thumbnail": photo(segment(0xE2, photo(exif(6)))),
}


@pytest.mark.parametrize("name", UNTURNED)
def test_any_other_file_stays_as_it_is(name):
    assert jpeg.orientation(UNTURNED[name]) == (1, UNTURNED[name])


def test_a_file_cut_off_before_the_orientation_stays_as_it_is():
    data = photo(exif(6))
    for size in range(data.index(SCAN) - 2):
        assert jpeg.orientation(data[:size]) == (1, data[:size])
