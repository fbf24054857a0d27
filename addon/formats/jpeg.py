"""How a camera's JPEG is to be turned, which its EXIF data says, and whether a printer's is in CMYK.

A JPEG is a series of segments, each with a marker and a length. The EXIF segment holds a TIFF structure, whose first
directory is a table of tagged values, and the orientation is one of those.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress

START_OF_IMAGE = b"\xff\xd8"
MARKER = 0xFF  # starts a segment, and may be repeated as padding. The next byte is the segment's kind
START_OF_SCAN = 0xDA  # the pixels follow
APP1 = 0xE1
EXIF_NAME = b"Exif\0"
# Bytes into the EXIF segment: its name follows the marker, kind and length, and is padded by one byte.
NAME_AT = 4
TIFF_AT = 10
# An entry of a TIFF directory is a tag, a type, a count and a value.
ENTRY_BYTES = 12
VALUE_AT = 8
ORIENTATION_TAG = 274
# The kinds of segment that start a frame, in which the number of colour components stands this many bytes in.
FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
COMPONENTS_AT = 9


def orientation(data: bytes) -> tuple[int, bytes]:
    """The EXIF orientation, 1 to 8, and the file with that set to 1. Any other file has 1, and stays as it is."""
    try:
        tiff = _tiff_start(data)
        byte_order = "<" if data.startswith(b"II", tiff) else ">"
        for entry in _entries(data, tiff, byte_order):
            tag, _, _, value = struct.unpack_from(f"{byte_order}HHIH", data, entry)
            if tag == ORIENTATION_TAG and 2 <= value <= 8:
                upright = struct.pack(f"{byte_order}H", 1)
                place = entry + VALUE_AT
                return value, data[:place] + upright + data[place + len(upright) :]
    except (struct.error, LookupError):
        pass  # viewers show a picture as it is stored if they cannot read this
    return 1, data


def is_cmyk(data: bytes) -> bool:
    with suppress(struct.error, LookupError):
        return any(kind in FRAMES and data[place + COMPONENTS_AT] == 4 for kind, place in _segments(data))
    return False


def _tiff_start(data: bytes) -> int:
    """Where the TIFF structure within the file begins."""
    for kind, place in _segments(data):
        if kind == APP1 and data.startswith(EXIF_NAME, place + NAME_AT):
            return place + TIFF_AT
    raise LookupError


def _segments(data: bytes) -> Iterator[tuple[int, int]]:
    """The kind and the place of each, up to the pixels."""
    if not data.startswith(START_OF_IMAGE):
        return
    place = len(START_OF_IMAGE)
    while data[place] == MARKER and (kind := data[place + 1]) != START_OF_SCAN:
        if kind == MARKER:
            place += 1
        else:
            yield kind, place
            (length,) = struct.unpack_from(">H", data, place + 2)
            place += 2 + length  # the length counts itself, but not the marker and kind


def _entries(data: bytes, tiff: int, byte_order: str) -> range:
    """Where each entry of the first directory begins."""
    (directory,) = struct.unpack_from(f"{byte_order}4xI", data, tiff)  # after the byte order and a magic number
    (count,) = struct.unpack_from(f"{byte_order}H", data, tiff + directory)
    first = tiff + directory + 2
    return range(first, first + ENTRY_BYTES * count, ENTRY_BYTES)
