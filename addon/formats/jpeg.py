"""How a camera's JPEG is to be turned, which its EXIF data says."""

import struct

ORIENTATION_TAG = 274


def orientation(data: bytes) -> tuple[int, bytes]:
    """The EXIF orientation, 1 to 8, and the file with that set to 1. Any other file has 1, and stays as it is."""
    try:
        start = _exif_start(data)
        order = "<" if data[start : start + 2] == b"II" else ">"
        (table,) = struct.unpack_from(f"{order}I", data, start + 4)
        (count,) = struct.unpack_from(f"{order}H", data, start + table)
        for place in range(start + table + 2, start + table + 2 + 12 * count, 12):
            tag, _, _, value = struct.unpack_from(f"{order}HHIH", data, place)
            if tag == ORIENTATION_TAG and 2 <= value <= 8:
                return value, data[: place + 8] + struct.pack(f"{order}H", 1) + data[place + 10 :]
    except (struct.error, LookupError):
        pass  # viewers show a picture as it is stored if they cannot read this
    return 1, data


def _exif_start(data: bytes) -> int:
    """Where the TIFF structure within the file begins."""
    place = 2 if data.startswith(b"\xff\xd8") else len(data)
    while data[place] == 0xFF and data[place + 1] != 0xDA:  # segments, up to the one with the pixels
        if data[place + 1] == 0xE1 and data.startswith(b"Exif\0", place + 4):
            return place + 10
        place += 1 if data[place + 1] == 0xFF else 2 + struct.unpack_from(">H", data, place + 2)[0]
    raise LookupError
