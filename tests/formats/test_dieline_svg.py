"""Reading SVG, held against svgelements where that has the feature, and against worked values elsewhere."""

import io

import numpy as np
import pytest
import svgelements

from flatwork.core.dieline.drawing import Style
from flatwork.core.errors import FlatworkError
from flatwork.core.messages import Message
from flatwork.formats import dieline
from flatwork.formats.dieline import colours
from support.data import shared
from support.drawings import assert_same_lines, rows

LINE = '<path d="M0 0H10" stroke="red"/>'
PIXEL = 0.0254 / 96
RED, BLUE, BLACK = "#ff0000", "#0000ff", "#000000"


def svg(body, attributes="", prologue=""):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"{prologue}<svg {namespaces} {attributes}>{body}</svg>"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.svg").write_bytes(text.encode(encoding))
        return dieline.read(tmp_path / "a.svg")

    return read


def reference(source):
    """The lines that svgelements finds, in the root's user units with y up, and the shape that each is of."""
    document = svgelements.SVG.parse(source, reify=False)
    to_user_units = ~svgelements.Matrix(document.viewbox_transform)
    lines, shapes = [], []
    for shape in document.elements():
        if not isinstance(shape, svgelements.Shape):
            continue
        matrix = shape.transform * to_user_units
        for subpath in svgelements.Path(shape.segments(transformed=False)).as_subpaths():
            drawn = [own for own in subpath if not isinstance(own, svgelements.Move) and own.start is not None]
            counts = [2 if isinstance(own, svgelements.Linear) else 600 for own in drawn]
            parts = [own.npoint(np.linspace(0, 1, count)) for own, count in zip(drawn, counts)]
            if parts and np.ptp(points := np.concatenate(parts), axis=0).any():
                placed = points @ [[matrix.a, matrix.b], [matrix.c, matrix.d]] + (matrix.e, matrix.f)
                lines.append(placed * (1, -1))
                shapes.append(shape)
    return lines, shapes


@pytest.mark.parametrize("folder", ["dielines", "patterns"])
def test_real_files_have_the_lines_and_colours_that_svgelements_finds(folder):
    files = sorted(shared(folder).rglob("*.svg"))
    assert files
    for file in files:
        drawing = dieline.read(file)
        lines, shapes = reference(str(file))
        assert_same_lines(drawing, lines)
        assert [path.style.colour for path in drawing.paths] == [shape.stroke.hexrgb or "" for shape in shapes]


@pytest.mark.parametrize(
    "body",
    [
        '<path d="M1 2 10 2 10 9zl-5-5m1 1 2 0h3v4H0V1Z"/>',
        '<path d="M0,0C1,5 4,5 5,0S9-5 10,0s2 2 3 0c1 1 2 1 3 0 1-1 2-1 3 0L20 5S22 9 25 5"/>',
        '<path d="M0 0Q2 5 4 0T8 0t4 0q1 1 2 0L15 3T18 4"/>',
        '<path d="M.5.5l1e1-.5.5.5+2E-1,3"/>',
        '<path d="M0 0C9 9-9 9 0 0"/>',
        '<path d="M0 0A6 4 30 0 0 5 3M0 0A6 4 30 0 1 5 3M0 0A6 4 30 1 0 5 3M0 0A6 4 30 1 1 5 3"/>',
        '<path d="M0 0a5 5 0 016.5 2 5 5 0 10-3 4a1 2 20 11.5 9"/>',
        '<rect x="1" y="2" width="30" height="20"/><rect width="30" height="20" rx="4" ry="7"/>',
        '<rect width="30" height="20" ry="3"/><rect width="30" height="20" rx="40"/>',
        '<circle cx="3" cy="4" r="5"/><ellipse cx="1" rx="9" ry="2"/>',
        '<polygon points="0,0 4,0 4-3"/><polyline points="0 0,1 1,2 0"/><line x1="1" y2="3" stroke="red"/>',
        '<g transform="translate(3) rotate(30 1 2),scale(2 -1)"><circle r="4" transform="skewX(20)skewY(9)"/></g>',
        '<g transform="matrix(1 2 -3 4 5 6)"><path transform="rotate(-70) scale(50)" d="M0 0q1 2 3 0"/></g>',
        '<defs><path id="p" d="M0 0h4v2"/></defs><use xlink:href="#p" x="3" y="1" transform="rotate(20)"/>',
        '<g id="a"><circle r="2"/></g><use id="b" href="#a" x="9"/><use href="#b" transform="scale(3)"/>',
        '<svg x="5" y="6" width="40" height="20" viewBox="1 2 10 10"><path d="M1 2h10v10"/></svg>',
    ],
)
def test_shapes_lie_where_svgelements_has_them(read, body):
    text = svg(body, 'width="100" height="100" viewBox="0 0 100 100"')
    assert_same_lines(read(text), reference(io.StringIO(text))[0])


def test_straight_lines_stay_single_and_ends_exact(read):
    drawing = read(svg('<path d="M.1 .2C1 .2 2 .2 3.3 .2A0 1 0 0 0 4 1M0 0A1 1 0 0 0 .7 .3"/><circle cx=".1" r=".3"/>'))
    straight, arc, circle = rows(drawing)
    assert straight == [[0.1, -0.2], [3.3, -0.2], [4, -1]]
    assert (arc[0], arc[-1]) == ([0, 0], [0.7, -0.3])
    assert circle[0] == circle[-1]


@pytest.mark.parametrize("ending", ["", "z"])
def test_relative_moves_that_return_close_without_a_sliver(read, ending):
    [points] = rows(read(svg(f'<path d="m.1 .1 .1 0 .1 .7-.2-.7{ending}"/>')))
    assert (len(points), points[-1]) == (4, points[0])


@pytest.mark.parametrize("radius", [1e-3, 1e5])
def test_flattening_follows_the_drawings_size(read, radius):
    [points] = rows(read(svg(f'<circle r="{radius}"/>')))
    assert 1 - np.cos(np.pi / (len(points) - 1)) == pytest.approx(2 * 4e-5, rel=0.02)


def test_a_symbol_is_fitted_to_its_use_and_painted_by_it(read):
    symbol = '<symbol id="s" viewBox="0 0 2 2"><line x2="100%" y2="2"/></symbol>'
    drawing = read(svg(symbol + '<use href="#s" x="1" width="20" height="10" stroke="blue"/>'))
    assert (rows(drawing), drawing.paths[0].style.colour) == ([[[6, 0], [16, -10]]], BLUE)


def test_lengths_may_have_units_and_percentages(read):
    drawing = read(svg('<line x1="1in" y1="72pt" x2="50%" y2="10%" stroke="red"/>', 'viewBox="0 0 400 200"'))
    assert rows(drawing) == [[[96, -96], [200, -20]]]


@pytest.mark.parametrize(
    ("attributes", "unit", "page", "assumed"),
    [
        ('width="200mm" height="10cm" viewBox="-5 10 400 200"', 0.0005, [[-5, -210], [395, -10]], False),
        ('width="2in" viewBox="0,0,2,1"', 0.0254, [[0, -1], [2, 0]], False),
        ('height="72pt" viewBox="0 0 2 1"', 0.0254, [[0, -1], [2, 0]], False),
        ('width="40mm" height="10mm" viewBox="0 0 10 10"', 0.001, [[-15, -10], [25, 0]], False),
        ('width="4cm" height="1cm" viewBox="0 0 1 1" preserveAspectRatio="xMaxYMin"', 0.01, [[-3, -1], [1, 0]], False),
        (
            'width="4m" height="1m" viewBox="0 0 4 4" preserveAspectRatio="xMinYMax slice"',
            1,
            [[0, -4], [4, -3]],
            False,
        ),
        ('width="100%" height="100%" viewBox="0 0 30 20"', PIXEL, [[0, -20], [30, 0]], True),
        ('width="60px" height="40" viewBox="0 0 30 20"', 2 * PIXEL, [[0, -20], [30, 0]], True),
        ('width="1in" height="2in"', PIXEL, [[0, -192], [96, 0]], True),
        ("", PIXEL, None, True),
    ],
)
def test_the_page_gives_the_unit(read, attributes, unit, page, assumed):
    drawing = read(svg(LINE, attributes))
    assert rows(drawing) == [[[0, 0], [10, 0]]]
    assert drawing.unit == pytest.approx(unit)
    assert drawing.page == (page and pytest.approx(np.array(page)))
    assert bool(drawing.unit_note) == assumed


def test_a_page_that_stretches_its_view_box_stretches_the_lines(read):
    drawing = read(svg('<path d="M0 0 1 1"/>', 'width="1in" height="3in" viewBox="0 0 1 1" preserveAspectRatio="none"'))
    assert (rows(drawing), drawing.page.tolist()) == ([[[0, 0], [1, -3]]], [[0, -3], [1, 0]])


@pytest.mark.parametrize(
    ("attributes", "prologue", "per_inch"),
    [
        ("", "<!-- Generator: Adobe Illustrator 27.0 -->", 72),
        ('id="Layer_1" data-name="Layer 1"', "", 72),
        ('inkscape:version="0.91 r13725"', "", 90),
        ('inkscape:version="0.92.4"', "", 96),
        ('inkscape:version="1.3" sodipodi:version="0.32"', "<!-- Generator: Adobe Illustrator 27.0 -->", 96),
    ],
)
def test_a_pixel_is_as_long_as_in_the_program_that_saved_it(read, attributes, prologue, per_inch):
    drawing = read(svg(LINE, f'viewBox="0 0 9 9" {attributes}', prologue))
    assert drawing.unit == pytest.approx(0.0254 / per_inch)
    assert isinstance(drawing.unit_note, Message)
    assert f"{per_inch} an inch" in drawing.unit_note


@pytest.mark.parametrize(
    ("sheet", "attributes"),
    [
        ("path{stroke:blue}", 'stroke="red"'),
        (".a{stroke:blue} path{stroke:red}", ""),
        ("#p{stroke:blue} g path.a.b{stroke:red}", ""),
        (".b{stroke:red} .a{stroke:blue}", ""),
        (".x, .b{stroke:blue} .a.x, rect.a{stroke:red}", ""),
        ("svg .outer .a{stroke:blue} .a{stroke:red} .x .a{stroke:red}", ""),
        (".outer>g > *{stroke:blue} .outer > path{stroke:red}", ""),
        ("#p{stroke:red}", 'style="fill:none; STROKE : blue ;"'),
        ("path{stroke:blue !important}", 'style="stroke:red"'),
        (".outer{stroke:blue}", 'stroke="inherit"'),
        (".outer{color:blue}", 'stroke="currentColor" color="currentColor"'),
        ("/* } .a{stroke:red} */ path{/*;*/stroke:blue} .a:hover{stroke:red}", ""),
        ("@import url(x.css); path{stroke:blue} @media print{.a{stroke:red}} @font-face{src:url(a;b)}", ""),
        ("", 'stroke="url(#linked)"'),
        ("", 'stroke="url(#missing) blue"'),
    ],
)
def test_the_cascade_chooses_the_right_stroke(read, sheet, attributes):
    swatch = '<linearGradient id="s"><stop style="stop-color:blue"/></linearGradient>'
    swatch += '<linearGradient id="linked" href="#s"/>'
    shape = f'<g class="outer"><g><path id="p" class="a b" d="M0 0H1" {attributes}/></g></g>'
    [path] = read(svg(f"{shape}<style><![CDATA[{sheet}]]></style>{swatch}")).paths
    assert path.style == Style((), ("outer", "a", "b"), BLUE)


@pytest.mark.parametrize(
    ("text", "colour", "alpha"),
    [
        ("#F0a", "#ff00aa", 1),
        ("#f0a3", "#ff00aa", 0.2),
        ("#12345633", "#123456", 0.2),
        ("#123456 icc-color(x, 0, 1)", "#123456", 1),
        ("rgb(1, 2, 300)", "#0102ff", 1),
        ("rgb(100%,20%,0%)", "#ff3300", 1),
        ("rgba(0,0,255,.5)", BLUE, 0.5),
        ("rgb(0 0 255 / 25%)", BLUE, 0.25),
        ("hsl(240deg, 100%, 50%)", BLUE, 1),
        ("Red", RED, 1),
        ("device-cmyk(0, 0, 0, 1)", BLACK, 1),
    ],
)
def test_every_form_of_colour_is_read(read, text, colour, alpha):
    [path] = read(svg(f'<path d="M0 0H1" stroke="{text}"/>')).paths
    assert (path.style.colour, path.opacity) == (colour, alpha)


def test_colour_names_are_those_of_svgelements():
    differing = {name for name in colours.NAMES if colours.css(name)[0] != svgelements.Color(name).hexrgb}
    assert len(colours.NAMES) == 148
    assert differing <= {"aliceblue", "rebeccapurple"}  # it has the one wrong, and lacks the other


@pytest.mark.parametrize(("dashes", "dashed"), [("4,2", True), ("3px", True), ("none", False), ("1 0", False)])
def test_a_line_is_dashed_if_it_has_gaps(read, dashes, dashed):
    assert read(svg(f'<g stroke-dasharray="{dashes}">{LINE}</g>')).paths[0].style.dashed == dashed


def test_opacities_multiply_but_the_strokes_own_is_inherited(read):
    body = f'<g opacity=".5" stroke-opacity=".1"><g opacity="50%" stroke-opacity=".5">{LINE}</g></g>'
    assert read(svg(body)).paths[0].opacity == 0.125


def test_a_shape_is_kept_if_it_has_a_stroke_or_a_fill(read):
    paints = ["", 'stroke="red"', 'stroke="red" fill="none"', 'fill="none"']
    drawing = read(svg("".join(f'<circle r="1" {paint}/>' for paint in paints) + '<line x2="1"/>'))
    assert [(path.style.colour, path.filled) for path in drawing.paths] == [("", True), (RED, True), (RED, False)]


def test_what_is_not_drawn_is_passed_over_with_a_note(read):
    body = "".join(f"<{tag}>{LINE}</{tag}>" for tag in ("defs", "symbol", "marker", "clipPath", "mask", "pattern"))
    body += f'<g style="display:none"><g display="inline">{LINE}</g><use href="b.svg#a"/></g>'
    body += f'<g visibility="hidden">{LINE}<path id="shown" visibility="visible" d="M0 0H1"/></g>'
    body += '<text>A</text><image href="b.png"/><use href="#gone"/><x:line x2="1" stroke="red"/>'
    body += f'<defs><g id="glyph0-1">{LINE}</g></defs><use href="#glyph0-1"/>'
    drawing = read(svg(body))
    assert [path.name for path in drawing.paths] == ["shown"]
    assert sorted(note.split()[0] for note in drawing.notes) == ["Copies", "Hidden", "Pictures", "Text"]
    assert all(isinstance(note, Message) for note in drawing.notes)


@pytest.mark.parametrize(
    ("attributes", "layers"),
    [
        ('id="layer1" inkscape:label="Cut lines"', ("Cut lines",)),
        ('id="Cut_lines-2" data-name="Cut lines"', ("Cut lines",)),
        ('id="Cut-lines" serif:id="Cut lines"', ("Cut lines",)),
        ('id="_x31_0_x5F_cut_1_"', ("10_cut",)),
        ('id="Layer_x0020_2"', ("Layer 2",)),
        *[(f'id="{made}"', ()) for made in ("g123", "g12-7", "XMLID_4_", "_2045", "surface1", "Group 3", "line2d_1")],
    ],
)
def test_layers_have_the_names_that_people_gave(read, attributes, layers):
    [path] = read(svg(f'<g id="box"><g {attributes}>{LINE}</g></g>', 'id="root"')).paths
    assert path.style.layers == ("box", *layers)


def test_illustrators_entities_and_private_data_are_handled(read, tmp_path):
    (tmp_path / "a.dtd").write_text('<!ATTLIST path transform CDATA "scale(2)">')
    prologue = '<!DOCTYPE svg SYSTEM "a.dtd" [<!ENTITY ns_ai "http://ns.adobe.com/AdobeIllustrator/10.0/">'
    prologue += '<!ENTITY st0 "fill:none;stroke:blue">]>'
    body = '<switch><foreignObject requiredExtensions="&ns_ai;"><i:pgfRef xlink:href="#pgf"/></foreignObject>'
    body += f'<g i:extraneous="self"><path style="&st0;" d="M0 0H1"/></g>{LINE}</switch><i:pgf id="pgf">eJzs</i:pgf>'
    drawing = read(svg(body, 'xmlns:i="&ns_ai;"', prologue))
    assert (rows(drawing), drawing.paths[0].style.colour, drawing.unit) == ([[[0, 0], [1, 0]]], BLUE, 0.0254 / 72)


@pytest.mark.parametrize("encoding", ["UTF-16", "windows-1252", "UTF-8"])
def test_the_declared_encoding_is_read(read, encoding):
    text = svg(f'<g id="Découpe">{LINE}</g>', prologue=f'<?xml version="1.0" encoding="{encoding}"?>')
    assert read(text, encoding).paths[0].style.layers == ("Découpe",)


@pytest.mark.parametrize(
    "text", [f"<svg>{LINE}</svg>", '<n:svg xmlns:n="http://www.w3.org/2000/svg"><n:path d="M0 0H10"/></n:svg>']
)
def test_the_namespace_may_be_missing_or_have_a_prefix(read, text):
    assert rows(read(text)) == [[[0, 0], [10, 0]]]


def copies(shape, levels, each):
    """A shape, drawn `each` ** `levels` times."""
    groups = [f'<g id="a{level + 1}">' + f'<use href="#a{level}"/>' * each + "</g>" for level in range(levels)]
    return svg(f'<defs><g id="a0">{shape}</g>{"".join(groups)}</defs><use href="#a{levels}"/>')


def entities(levels, each):
    """An entity that expands `each` ** `levels` times."""
    declared = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * each}">' for level in range(levels))
    return svg(f"<desc>&e{levels};</desc>", prologue=f'<!DOCTYPE svg [<!ENTITY e0 "{"a" * 999}">{declared}]>')


REFUSALS = [
    ("", "XML is damaged"),
    (svg(LINE)[:-3], "XML is damaged.*line 1"),
    ("<html/>", "not an SVG drawing"),
    ('<?xml version="1.0" encoding="Shift_JIS"?><svg/>', "Save it as UTF-8"),
    ('<?xml version="1.0" encoding="unheard-of"?><svg/>', "Save it as UTF-8"),
    (entities(12, 10), "expand without bound"),
    (entities(100, 1), "limit of 64 levels"),
    (svg("&a;", prologue='<!DOCTYPE svg [<!ENTITY a "&a;">]>'), "expand without bound"),
    (svg("&a;", prologue='<!DOCTYPE svg [<!ENTITY a SYSTEM "b.svg">]>'), "another file, 'b.svg'"),
    (svg(LINE + '<use xlink:href="b.svg#cut"/>'), "another file, 'b.svg#cut'"),
    (svg('<g id="a"><use href="#a"/></g>'), "copy of itself"),
    (copies(LINE, 12, 10), "limit of 400,000 parts"),
    (copies("", 12, 10), "limit of 400,000 parts"),
    (copies(LINE, 40, 1), "limit of 64 levels"),
    (svg("<g>" * 5000), "limit of 64 levels"),
    (copies(f'<path d="M0 0{"h1" * 500}"/>', 3, 10), "limit of 200,000 line segments"),
    (copies('<circle r="1"/>', 3, 10), "limit of 200,000 line segments"),
    (svg("<text>A</text>"), "no lines. Text was passed over"),
    (svg('<path d="M1 1zM2 2"/><rect width="0" height="1"/><circle/><polygon/>'), "no lines"),
    (svg(f'<g transform="scale(0)">{LINE}</g>'), "no lines"),
    (svg('\n<path d="M0 0LNaN 1"/>'), "<path> on line 2.*damaged at 'NaN 1'"),
    (svg('<path d="M0 0L1"/>'), "ends in the middle"),
    (svg('<path d="L1 1"/>'), "damaged"),
    (svg('<path d="M0 0H1z 5"/>'), "damaged at '5'"),
    (svg('<path d="M0 0L1e999 1"/>'), "not a finite number"),
    (svg('<circle r="Infinity"/>'), "not a finite length"),
    (svg('<polygon points="0 0 1 nan"/>'), "not a finite number"),
    (svg('<polygon points="0 0 1"/>'), "no y"),
    (svg(f'<g transform="rotate(1 2)">{LINE}</g>'), "not a transform"),
    (svg(f'<g transform="scale(2">{LINE}</g>'), "not a transform"),
    (svg(f'<g transform="{"scale(1e15)" * 30}">{LINE}</g>'), "transforms scale"),
    (svg(f'<g transform="scale(1e15)">{LINE}</g>'), "not within"),
    (svg(LINE, 'viewBox="0 0 1"'), "not four numbers"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_a_refusal_names_the_file_and_the_cause(read, text, cause):
    with pytest.raises(FlatworkError, match=f"'a.svg'.*{cause}"):
        read(text)
