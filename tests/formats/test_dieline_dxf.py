"""Reading DXF, held against ezdxf, which also writes the made-up files."""

import math

import ezdxf
import ezdxf.path
import numpy as np
import pytest

from flatwork.core.dieline.drawing import Style
from flatwork.core.errors import FlatworkError
from flatwork.formats import dieline
from flatwork.formats.dieline import colours
from support.data import shared
from support.drawings import assert_same_lines, rows

MIRRORED = {"extrusion": (0, 0, -1)}
TILTED = {"extrusion": (1, 2, 3)}
POINTS = [(0, 0), (2, 5), (6, 4), (7, -1), (12, 0), (13, 6)]
BULGING = [(0, 0, 0.4), (5, 0, 0), (5, 5, -2), (0, 6, 1)]
LINE = "0 LINE 10 0 20 0 11 1 21 1"
RED, GREEN, BLUE, BLACK = "#ff0000", "#00ff00", "#0000ff", "#000000"


@pytest.fixture
def document():
    return ezdxf.new("R2018")


@pytest.fixture
def read(tmp_path):
    """Reads an ezdxf document, or codes and values parted by spaces."""

    def read(source, line_end="\n"):
        if isinstance(source, str):
            (tmp_path / "a.dxf").write_bytes(line_end.join(source.split()).encode())
        else:
            source.saveas(tmp_path / "a.dxf")
        return dieline.read(tmp_path / "a.dxf")

    return read


def dxf(entities, blocks=""):
    return f"0 SECTION 2 BLOCKS {blocks} 0 ENDSEC 0 SECTION 2 ENTITIES {entities} 0 ENDSEC 0 EOF"


def reference(entities):
    """The lines that ezdxf finds."""
    for entity in entities:
        kind = entity.dxftype()
        if kind == "INSERT":
            for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
                # Not by exploding it, which misplaces a turned block within one that is stretched.
                yield from (list(insert.matrix44().transform_vertices(own)) for own in reference(insert.block()))
        elif kind in ("ARC", "CIRCLE", "ELLIPSE"):
            yield [point.vec2 for point in entity.flattening(2e-5)]
        elif kind == "SPLINE":
            yield [point.vec2 for point in entity.construction_tool().approximate(1000)]
        elif kind in ("LINE", "LWPOLYLINE", "POLYLINE"):
            yield [point.vec2 for point in ezdxf.path.make_path(entity).flattening(1e-4)]


def lines_of(document):
    return [[(point.x, point.y) for point in line] for line in reference(document.modelspace())]


def test_real_files_have_the_lines_and_layers_that_ezdxf_finds():
    files = sorted(shared("dielines").glob("*.dxf"))
    assert files
    for file in files:
        drawing = dieline.read(file)
        document = ezdxf.readfile(file)
        assert_same_lines(drawing, lines_of(document))
        layers = [(entity.dxf.layer,) for entity in document.modelspace().query("LINE LWPOLYLINE")]
        assert [path.style.layers for path in drawing.paths] == layers
        assert (drawing.unit, drawing.unit_note, drawing.page) == (0.001, "", None)


@pytest.mark.parametrize("attributes", [{}, MIRRORED, TILTED])
def test_lines_and_arcs_lie_where_ezdxf_has_them(read, document, attributes):
    space = document.modelspace()
    space.add_line((1, 2, 3), (4, 5, 6), attributes)
    space.add_circle((1, 2, 3), 4, attributes)
    space.add_arc((3, 1), 5, 300, 40, dxfattribs=attributes)
    space.add_arc((3, 1), 2, -90, 180, dxfattribs=attributes)
    space.add_ellipse((1, 2), (3, 0, -1) if attributes is TILTED else (4, 3), 0.4, 5, 2, attributes)
    space.add_ellipse((1, 2), (2, -1), 0.5, dxfattribs=attributes)
    space.add_lwpolyline(POINTS, dxfattribs={"elevation": 2, **attributes})
    space.add_polyline3d([(0, 0, 1), (1, 2, 3), (4, 0, 0)], close=True)
    assert_same_lines(read(document), lines_of(document))


@pytest.mark.parametrize("attributes", [{}, MIRRORED])
@pytest.mark.parametrize("version", ["R12", "R2000"])
def test_bulges_are_the_arcs_that_ezdxf_makes_of_them(read, version, attributes):
    document = ezdxf.new(version)
    add = document.modelspace().add_polyline2d if version == "R12" else document.modelspace().add_lwpolyline
    pieces = reference(add(BULGING, format="xyb", close=True, dxfattribs=attributes).virtual_entities())
    # A DXF arc runs counter-clockwise, so one of a negative bulge is backwards.
    line = [tuple(point) for piece, (*_, bulge) in zip(pieces, BULGING) for point in piece[:: -1 if bulge < 0 else 1]]
    drawing = read(document)
    assert_same_lines(drawing, [line])
    assert rows(drawing)[0][0] == rows(drawing)[0][-1]


@pytest.mark.parametrize(
    "add",
    [
        lambda space: space.add_open_spline(POINTS, degree=1),
        lambda space: space.add_open_spline(POINTS, degree=5),
        lambda space: space.add_open_spline(POINTS, knots=[0, 0, 0, 0, 1, 1, 5, 5, 5, 5]),
        lambda space: space.add_rational_spline(POINTS, [1, 6, 0.3, 2, 1, 1], degree=2),
        lambda space: space.add_spline(POINTS),
        lambda space: space.add_spline(POINTS, dxfattribs={"start_tangent": (1, 0), "end_tangent": (0, -1)}),
    ],
)
def test_splines_lie_where_ezdxf_has_them(read, document, add):
    add(document.modelspace())
    assert_same_lines(read(document), lines_of(document))


def test_a_periodic_spline_closes(read, document):
    spline = document.modelspace().add_spline()
    spline.set_closed([(x, y, 0) for x, y in POINTS])
    curve = spline.construction_tool()
    drawing = read(document)
    along = np.linspace(curve.knots()[3], curve.knots()[-4], 1000)
    assert_same_lines(drawing, [[tuple(point.vec2) for point in curve.points(along)]])
    assert rows(drawing)[0][0] == rows(drawing)[0][-1]


def test_a_closed_spline_through_points_of_a_circle_is_round(read, document):
    angles = np.arange(12) * math.tau / 12
    document.modelspace().add_spline(zip(np.cos(angles), np.sin(angles))).closed = True
    [points] = rows(read(document))
    assert points[0] == points[-1]
    assert np.linalg.norm(points, axis=1) == pytest.approx(1, abs=3e-4)


def test_blocks_are_placed_as_ezdxf_places_them(read, document):
    inner = document.blocks.new("Inner", base_point=(1, 2))
    inner.add_lwpolyline(POINTS)
    inner.add_line((0, 0), (3, 1))
    outer = document.blocks.new("Outer", base_point=(-3, 0))
    outer.add_blockref("INNER", (5, 5), {"rotation": 90, "xscale": -2})
    space = document.modelspace()
    space.add_blockref("Outer", (10, 0), {"rotation": 25, "xscale": 2, "yscale": 0.5})
    space.add_blockref("Outer", (10, 3), {"rotation": 10, **MIRRORED})
    space.add_blockref("Inner", (0, 9), {"rotation": 30, "xscale": 3}).grid((2, 3), (20, 50))
    assert_same_lines(read(document), lines_of(document))


def test_colour_and_linetype_come_from_the_entity_its_layer_or_its_insert(read, document):
    document.linetypes.add("Dashed", [3, 2, -1])
    document.linetypes.add("Knife", [0])
    document.layers.add("Crease", color=1, linetype="Dashed")
    document.layers.add("Cut", true_color=0x123456)
    block = document.blocks.new("Flap")
    for attributes in ({}, {"color": 0, "linetype": "ByBlock"}, {"layer": "CUT"}, {"color": 3, "linetype": "Knife"}):
        block.add_line((0, 0), (1, 1), attributes)
    space = document.modelspace()
    space.add_blockref("Flap", (0, 0), {"layer": "Crease", "color": 5, "linetype": "Continuous"})
    space.add_line((0, 0), (1, 1), {"layer": "17"})
    space.add_line((0, 0), (1, 1), {"color": 1, "true_color": 0xABCDEF})
    assert [path.style for path in read(document).paths] == [
        Style(("Crease",), ("DASHED",), RED, dashed=True),
        Style(("Crease",), (), BLUE),
        Style(("Cut",), (), "#123456"),
        Style(("Crease",), ("KNIFE",), GREEN),
        Style(("17",), (), BLACK),
        Style(("0",), (), "#abcdef"),
    ]


def test_numbered_colours_are_those_of_ezdxf():
    # Its darkest pale shades stray from their own hues, and its seventh colour is the screen's white.
    numbers = [index for index in range(1, 256) if index != 7 and (index < 100 or index % 10 not in (7, 9))]
    found = [list(bytes.fromhex(colours.autocad(index)[1:])) for index in numbers]
    np.testing.assert_allclose(found, [ezdxf.colors.aci2rgb(index) for index in numbers], atol=1)


def test_what_is_not_drawn_is_passed_over_with_a_note(read, document):
    document.layers.add("Off").off()
    document.layers.add("Frozen").freeze()
    block = document.blocks.new("Flap")
    block.add_line((0, 0), (1, 1))
    block.add_line((0, 0), (2, 2), {"layer": "Cut"})
    space = document.modelspace()
    for layer in ("Off", "Frozen"):
        space.add_line((0, 0), (3, 3), {"layer": layer})
        space.add_blockref("Flap", (0, 0), {"layer": layer})
    space.add_line((0, 0), (4, 4), {"invisible": 1})
    document.paperspace().add_line((0, 0), (5, 5))
    space.add_text("A")
    space.add_hatch().paths.add_polyline_path(POINTS)
    space.add_linear_dim((0, 1), (0, 0), (3, 0)).render()
    space.add_polyface().append_face([(0, 0, 0), (1, 0, 0), (1, 1, 0)])
    drawing = read(document)
    assert rows(drawing) == [[[0, 0], [2, 2]]]
    assert drawing.notes == (
        "Hidden layers and lines were passed over.",
        "Paper space was passed over.",
        "These were passed over: DIMENSION, HATCH, POLYLINE, TEXT.",
    )


@pytest.mark.parametrize(("code", "unit"), [(0, 0.001), (1, 0.0254), (5, 0.01), (6, 1), (20, 0.001)])
def test_the_unit_is_the_headers_or_millimetres(read, code, unit):
    drawing = read(f"0 SECTION 2 HEADER 9 $INSUNITS 70 {code} 0 ENDSEC {dxf(LINE)}")
    assert (drawing.unit, bool(drawing.unit_note)) == (unit, code in (0, 20))


@pytest.mark.parametrize("version", ["R2000", "R2018"])
def test_a_layers_name_may_be_in_any_script(read, version):
    document = ezdxf.new(version)
    document.modelspace().add_line((0, 0), (1, 1), {"layer": "刀线"})
    assert read(document).paths[0].style.layers == ("刀线",)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_bare_file_of_entities_is_read(read, line_end):
    drawing = read(f"\ufeff999 comment 0 SECTION 2 ENTITIES {LINE} 0 ENDSEC", line_end)
    assert rows(drawing) == [[[0, 0], [1, 1]]]


def test_the_frame_of_a_smoothed_polyline_is_not_drawn(read):
    vertices = "0 VERTEX 10 9 20 9 70 16 0 VERTEX 10 0 20 0 70 8 0 VERTEX 10 1 20 2 70 8"
    assert rows(read(dxf(f"0 POLYLINE 70 4 {vertices} 0 SEQEND"))) == [[[0, 0], [1, 2]]]


def test_a_bulge_that_is_only_rounding_leaves_one_segment(read):
    assert rows(read(dxf("0 LWPOLYLINE 10 0 20 0 42 1e-14 10 7 20 3"))) == [[[0, 0], [7, 3]]]


def copies(entity, levels, each):
    """An entity, drawn `each` ** `levels` times."""
    blocks = [f"0 BLOCK 2 B{level + 1} {f'0 INSERT 2 B{level} ' * each} 0 ENDBLK" for level in range(levels)]
    return dxf(f"0 INSERT 2 B{levels}", f"0 BLOCK 2 B0 {entity} 0 ENDBLK {' '.join(blocks)}")


SPLINE = "0 SPLINE 71 1 10 0 20 0 10 1 20 1"
REFUSALS = [
    ("", "not a DXF drawing"),
    ("Some other text", "line 1 has 'Some' where a group code belongs"),
    (f"0 SECTION 2 ENTITIES {LINE}", "ends in the middle of the section 'ENTITIES'"),
    (dxf("0 TEXT 1 A"), "no lines. These were passed over: TEXT"),
    (dxf("0 LINE 10 nan"), "LINE on line 12, 'nan' is not a finite"),
    (dxf("0 CIRCLE 40 1e999"), "not a finite"),
    (dxf("0 LINE 10 1,5"), "'1,5' is not a number"),
    (dxf("0 LWPOLYLINE 10 0 20 0 10 1"), "lacks its x or its y"),
    (dxf("0 SPLINE"), "neither control points"),
    (dxf("0 SPLINE 71 99 10 0 20 0"), "degree must be"),
    (dxf(f"{SPLINE} 40 0"), "do not make a spline"),
    (dxf(f"{SPLINE} 40 0 40 1 40 0 40 1"), "out of order"),
    (dxf(f"{SPLINE} 40 0 40 0 40 0 40 0"), "all the same"),
    (dxf(f"{SPLINE} 40 0 40 0 40 1 40 1 41 1 41 0"), "weight above 0"),
    (dxf("0 INSERT 2 A"), "block 'A' is not in the file"),
    (dxf("0 INSERT 2 A", "0 BLOCK 2 A 70 4 1 b.dwg 0 ENDBLK"), "another file"),
    (dxf("0 INSERT 2 A", "0 BLOCK 2 A 0 INSERT 2 a 0 ENDBLK"), "copy of itself"),
    (dxf("0 INSERT 2 A 70 30000 71 30000", "0 BLOCK 2 A 0 ENDBLK"), "limit of 400,000 parts"),
    (copies(LINE, 12, 10), "limit of 400,000 parts"),
    (copies(LINE, 2000, 1), "limit of 64 levels"),
    (copies("0 CIRCLE 40 1", 3, 10), "limit of 200,000 line segments"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_a_refusal_names_the_file_and_the_cause(read, text, cause):
    with pytest.raises(FlatworkError, match=f"'a.dxf'.*{cause}"):
        read(text)
