"""Crease patterns as SVG, read back by an XML parser."""

from xml.etree import ElementTree

import numpy as np
import pytest

from flatwork.formats import svg

BORDER, MOUNTAIN, VALLEY, FLAT, CUT, JOIN = range(1, 7)
LINE = [(0, 0), (0.2, 0.1)]


def drawing(lines, assignments, degrees, title=""):
    return ElementTree.fromstring(svg.write(np.array(lines), np.array(assignments), np.radians(degrees), title))


def test_lines_are_in_millimetres_from_the_top_left():
    root = drawing([[(-0.1, 0.5), (0.11, 0.5)], [(0, 0.203), (-0.1, 0.4)]], [BORDER] * 2, [0, 0])
    assert (root.get("width"), root.get("height")) == ("210.0000mm", "297.0000mm")
    assert [float(number) for number in root.get("viewBox").split()] == [0, 0, 210, 297]
    ends = [[float(line.get(key)) for key in ("x1", "y1", "x2", "y2")] for line in root.iterfind(".//{*}line")]
    assert ends == [[0, 0, 210, 0], [100, 297, 0, 100]]


@pytest.mark.parametrize(
    ("assignment", "group", "colour", "dashed"),
    [
        (0, "unassigned", "#ff00ff", True),
        (BORDER, "cut", "#000000", False),
        (MOUNTAIN, "mountain", "#ff0000", True),
        (VALLEY, "valley", "#0000ff", True),
        (FLAT, "flat", "#808080", True),
        (CUT, "slit", "#00ff00", False),
    ],
)
def test_each_assignment_has_its_group_and_colour_and_a_join_is_not_drawn(assignment, group, colour, dashed):
    root = drawing([LINE, LINE], [JOIN, assignment], [0, 0])
    (own,) = (found for found in root.iterfind("{*}g") if len(found))
    (line,) = own
    assert (own.get("id"), line.get("stroke"), line.get("style")) == (group, colour, f"stroke:{colour}")
    assert (own.get("stroke-dasharray") != "none") == dashed


def test_opacity_is_the_share_of_a_half_turn_but_no_line_is_invisible():
    root = drawing([LINE] * 4, [BORDER, MOUNTAIN, VALLEY, VALLEY], [90, -90, 45, 0])
    assert [float(line.get("opacity")) for line in root.iterfind(".//{*}line")] == [1, 0.5, 0.25, 1]


def test_a_title_stays_text():
    assert drawing([LINE], [BORDER], [0], "</title><g/>&\0鶴").findtext("{*}title") == "</title><g/>& 鶴"
