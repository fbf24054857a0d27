"""A picture that a JSON file holds as text."""

import base64
import binascii

from . import png
from .document import Field


def picture(field: Field) -> tuple[bytes, str] | None:
    """An image file and its suffix, from bare base64 or a data: URI. None for no text."""
    if not (text := field.text("").rpartition(",")[2].strip()):  # without any "data:image/png;base64,"
        return None
    try:
        data = base64.b64decode(text + "==")
    except (binascii.Error, ValueError):
        raise field.error("is not valid base64") from None
    for suffix, start, mark in ((".png", 0, png.SIGNATURE), (".webp", 8, b"WEBP"), (".jpg", 0, b"\xff\xd8\xff")):
        if data.startswith(mark, start):
            return data, suffix
    raise field.error("is not a PNG, WebP or JPEG picture")
