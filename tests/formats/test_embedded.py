"""Pictures held in JSON as base64."""

from base64 import b64encode

import pytest

from flatwork.core.errors import FlatworkError
from flatwork.formats import embedded
from flatwork.formats.document import Field

STARTS = {".png": b"\x89PNG\r\n\x1a\n", ".webp": b"RIFF\0\0\0\0WEBPV", ".jpg": b"\xff\xd8\xff\xe0"}


@pytest.mark.parametrize("prefix", ["", "data:image/gif;base64,"])
@pytest.mark.parametrize("suffix", STARTS)
def test_the_kind_is_told_by_the_bytes_with_or_without_padding(suffix, prefix):
    text = prefix + b64encode(STARTS[suffix]).decode()
    for spelt in (text, text.rstrip("=") + "\n"):
        assert embedded.picture(Field(spelt, "f")) == (STARTS[suffix], suffix)


@pytest.mark.parametrize("text", [None, "", " ", "data:image/png;base64,"])
def test_no_text_is_no_picture(text):
    assert embedded.picture(Field(text, "f")) is None


@pytest.mark.parametrize(("text", "cause"), [("A", "valid base64"), ("é", "valid base64"), ("R0lGODlh", "a PNG")])
def test_other_text_is_refused(text, cause):
    with pytest.raises(FlatworkError, match=f"'f': image is not {cause}"):
        embedded.picture(Field(text, "f", "image"))
