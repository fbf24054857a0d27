"""A picture that a JSON file holds as text."""

import base64
import binascii

from . import png
from .document import Field

# A picture's kind is told from its bytes: a suffix, and the mark that such a file has at an offset.
SIGNATURES = ((".png", png.SIGNATURE, 0), (".webp", b"WEBP", 8), (".jpg", b"\xff\xd8\xff", 0))


def picture(field: Field) -> tuple[bytes, str] | None:
    """An image file and its suffix, from bare base64 or a data: URI. None for no text."""
    text = field.text("").rpartition(",")[2].strip()  # without any "data:image/png;base64,"
    if not text:
        return None
    try:
        data = base64.b64decode(text + "==")  # padding may be missing, and too much does no harm
    except (binascii.Error, ValueError):
        raise field.error("is not valid base64") from None
    for suffix, mark, offset in SIGNATURES:
        if data.startswith(mark, offset):
            return data, suffix
    raise field.error("is not a PNG, WebP or JPEG picture")
