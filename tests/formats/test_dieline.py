"""Choosing a reader, and .cp crease patterns."""

import numpy as np
import pytest

from flatwork.core.errors import FlatworkError
from flatwork.core.messages import Message
from flatwork.formats import dieline
from support.data import shared
from support.drawings import rows


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / name).write_bytes(data)
        return dieline.read(tmp_path / name)

    return read


def test_a_real_crease_pattern_has_its_lines_with_y_up():
    path = shared("patterns/drawn/birdbase.cp")
    table = np.loadtxt(path)
    drawing = dieline.read(path)
    assert rows(drawing) == (table[:, 1:].reshape(-1, 2, 2) * (1, -1)).tolist()
    names = {1: "border", 2: "mountain", 3: "valley"}
    assert [own.style.layers for own in drawing.paths] == [(names[kind],) for kind in table[:, 0]]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_creases_have_the_origami_colours_and_are_in_millimetres(read, line_end):
    lines = [b"\xef\xbb\xbf1 0 0 1 0", b"2\t0 0 1 1", b"", b"3.0 0 0 0 1E0 ", b"4 1 0 1 1", b"0 0 1 1 1", b"2 5 5 5 5"]
    drawing = read("A.CP", line_end.join(lines))
    assert [(*path.style.layers, path.style.colour) for path in drawing.paths] == [
        ("border", "#000000"),
        ("mountain", "#ff0000"),
        ("valley", "#0000ff"),
        ("flat", "#808080"),
        ("flat", "#808080"),
    ]
    assert (drawing.unit, drawing.page) == (0.001, None)
    assert isinstance(drawing.unit_note, Message)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", b"", "choose SVG"),
        ("a.AI", b"", "choose SVG"),
        ("a.svg", b"%PDF-1.7", "choose SVG"),
        ("a.dxf", b"%!PS-Adobe-3.0", "choose SVG"),
        ("a.dwg", b"", "DWG file.*ASCII DXF"),
        ("a.dxf", b"AC1032\0\0", "DWG file.*ASCII DXF"),
        ("a.dxf", b"AutoCAD Binary DXF\r\n\x1a\0", "binary DXF.*ASCII DXF"),
        ("a.png", b"", "not an .svg, .dxf or .cp"),
        ("a.cp", b"\n", "no lines"),
        ("a.cp", b"1 0 0 1 1\n2 0 0 1", "line 2.*not five numbers"),
        ("a.cp", b"1 0 0 1 x", "line 1, 'x' is not a number"),
        ("a.cp", b"1 0 0 1 NaN", "'NaN' is not a finite"),
        ("a.cp", b"1 0 0 1 1e999", "not a finite"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, name, data, cause):
    with pytest.raises(FlatworkError, match=f"'{name}'.*{cause}"):
        read(name, data)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(FlatworkError, match="no file"):
        dieline.read(tmp_path / "a.svg")
