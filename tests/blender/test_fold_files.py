"""FOLD files and dielines as other programs write them: read, folded, written and read again."""

import json
from itertools import combinations
from math import pi
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork import api
from support.data import shared
from support.fold import right_over, sheet
from support.operators import saved
from support.scenes import area, grid, points


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: api.import_fold(saved(tmp_path / "in.fold", content), **options)


@pytest.fixture
def written(tmp_path):
    def export(obj):
        api.export_fold(obj, tmp_path / "out.fold")
        return json.loads((tmp_path / "out.fold").read_text())

    return export


def drawing(*paths):
    """A file without faces, from each path's assignment and points. A path of B is closed."""
    vertices, content = {}, {"edges_vertices": [], "edges_assignment": []}
    for letter, *path in paths:
        ring = [vertices.setdefault(point, len(vertices)) for point in path]
        pairs = list(zip(ring, ring[1:] + ring[:1] * (letter == "B")))
        content["edges_vertices"] += pairs
        content["edges_assignment"] += [letter] * len(pairs)
    return content | {"vertices_coords": list(vertices)}


def square(low, high, letter="B"):
    return letter, (low, low), (high, low), (high, high), (low, high), *[(low, low)] * (letter != "B")


def creases(content):
    """By its midpoint: each mountain's and valley's letter."""
    places = np.array(content["vertices_coords"], float)[:, :2]
    pairs = zip(content["edges_vertices"], content["edges_assignment"])
    return {tuple(places[list(edge)].mean(axis=0).round(5)): letter for edge, letter in pairs if letter in "MV"}


def check_clean(obj, expected_area):
    """The faces are valid, and tile that area."""
    mesh = obj.data
    faces = [shapely.Polygon([mesh.vertices[v].co.xy for v in face.vertices]) for face in mesh.polygons]
    assert (mesh.copy().validate(), shapely.is_valid(faces).all(), min(f.normal.z for f in mesh.polygons) > 0.999) == (
        False,
        True,
        True,
    )
    assert (area(obj), shapely.union_all(faces).area) == approx((expected_area, expected_area))


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([square(0, 3), square(1, 2)], 8),
        ([square(0, 3), square(1, 2), ("V", (0, 0), (1, 1))], 8),
        ([square(0, 3), square(1, 2), ("V", (0, 0), (1, 1)), ("M", (2, 2), (3, 3))], 8),
        ([square(0, 3), square(1, 2, "V")], 9),
        ([square(0, 3), square(1, 2, "C")], 9),
        ([square(0, 7), square(1, 6), square(2, 5), square(3, 4)], 49 - 25 + 9 - 1),
        ([square(0, 7), square(1, 2), square(2, 3), square(4, 6)], 43),
        ([square(0, 3), ("B", (0, 0), (2, 1), (1, 2))], 7.5),
        ([square(0, 1), square(2, 4)], 5),
        ([square(0, 3), ("C", (0, 0), (1, 1), (2, 1))], 9),
    ],
    ids=["hole", "bridged", "between creases", "panel", "cut round", "island", "holes", "pinch", "two sheets", "slit"],
)
def test_a_file_without_faces_has_paper_where_its_edges_say(paths, expected, read, written):
    check_clean(obj := read(content := drawing(*paths)), expected)
    again = written(obj)
    assert creases(again) == creases(content)
    check_clean(read(again), expected)
    check_clean(read(again | {"faces_vertices": None}), expected)


@pytest.mark.parametrize("seed", range(10))
def test_any_holes_agree_with_geos(seed, read):
    rng = np.random.default_rng(seed)
    blobs = [
        shapely.Point(*rng.uniform(0, 10, 2)).buffer(rng.uniform(0.3, 1.6), int(rng.integers(1, 4))) for _ in range(14)
    ]
    paper = shapely.box(0, 0, 10, 10).difference(shapely.union_all(blobs))
    rings = shapely.get_rings(shapely.get_parts(paper))
    check_clean(read(drawing(*(("B", *ring.coords[:-1]) for ring in rings))), paper.area)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([("V", (1, 0), (1, 2))], {(1, 1): "V"}),
        ([("V", (1e-7, 0), (2, 2 - 1e-7))], {(1, 1): "V"}),
        ([("V", (0, 0), (1, 1))], {(0.5, 0.5): "V"}),
        (
            [("V", (0, 0), (2, 2)), ("M", (0, 2), (2, 0))],
            {(0.5, 0.5): "V", (1.5, 1.5): "V", (0.5, 1.5): "M", (1.5, 0.5): "M"},
        ),
    ],
    ids=["on the border", "nearly at corners", "ending nowhere", "crossing"],
)
def test_a_crease_that_shares_no_vertex_with_what_it_meets_is_kept(paths, expected, read, written):
    check_clean(obj := read(drawing(square(0, 2), *paths)), 4)
    assert creases(written(obj)) == expected


def test_faces_may_be_given_by_their_edges(read):
    content = drawing(("B", (0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)), ("M", (1, 0), (1, 1)))
    check_clean(read(content | {"faces_edges": [[0, 6, 4, 5]]}), 1)
    with pytest.raises(api.FlatworkError, match="run round a face"):
        read(content | {"faces_edges": [[0, 4, 6, 5]]})


TAB = drawing(square(0, 3), ("C", (1, 1), (1, 2), (2, 2), (2, 1)), ("V", (1, 1), (2, 1)))
TAB["edges_foldAngle"] = [0] * 7 + [90]


@pytest.mark.parametrize("faces", [None, [[0, 1, 2, 3, 0, 4, 5, 6, 7, 4], [4, 7, 6, 5]]], ids=["edges", "keyhole"])
def test_a_tab_that_is_cut_on_three_sides_stands_up(faces, read, written):
    check_clean(obj := read(TAB | {"faces_vertices": faces}), 9)
    for own in (read(written(obj)), obj):
        own.flatwork_fold.thickness = 0
        api.fold_along_edges(own)
        assert sorted(map(tuple, points(own)[points(own)[:, 2] > 0.5].round(5))) == [(1, 1, 1), (2, 1, 1)]


HALVES = drawing(("B", (0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)), ("M", (1, 0), (1, 1)))
HALVES["faces_vertices"] = [[0, 1, 4, 5], [1, 2, 3, 4]]


def with_more(**more):
    return HALVES | {name: [*more[name], *HALVES.get(name, [])] for name in more}


@pytest.mark.parametrize(
    "content",
    [
        with_more(faces_vertices=[[0, 1, 4, 5]]),
        with_more(faces_vertices=[[4, 5, 0, 1], [3, 4, 1, 2, 3]]),
        with_more(faces_vertices=[[5, 4, 1, 0]]),
        with_more(edges_vertices=[[4, 1]], edges_assignment=["U"]),
        with_more(edges_vertices=[[4, 1], [1, 4]], edges_assignment=["B", "F"]),
        with_more(edges_vertices=[[4, 1]], edges_assignment=["B"]) | {"faces_vertices": None},
        HALVES
        | {
            "vertices_coords": [*HALVES["vertices_coords"], (1, 0), (1, 1)],
            "faces_vertices": [[0, 1, 4, 5], [6, 2, 3, 7]],
        },
        HALVES
        | {
            "vertices_coords": [*HALVES["vertices_coords"], (1, 0)],
            "edges_vertices": [*HALVES["edges_vertices"][:6], (6, 4)],
            "faces_vertices": None,
        },
    ],
    ids=["face", "from another corner", "reversed", "edge", "edge thrice", "no faces", "vertices", "an edge's vertex"],
)
def test_a_repeated_element_is_read_as_one(content, read, written):
    check_clean(obj := read(content), 2)
    again = written(obj)
    assert (len(again["faces_vertices"]), creases(again)) == (2, {(1, 0.5): "M"})
    api.fold_along_edges(obj)
    assert (np.ptp(points(obj)[:, 0]), points(obj)[:, 2].min() < 0) == (approx(1, abs=0.01), True)


def test_repeated_faces_keep_their_order(read, written):
    folded = {"vertices_coords": [(0, 0), (1, 0), (0.2, 0), (0.2, 1), (1, 1), (0, 1)]}
    content = with_more(faces_vertices=[[0, 1, 4, 5]]) | folded | {"faceOrders": [[2, 0, -1], [2, 1, -1]]}
    assert written(read(content))["faceOrders"] == [[1, 0, -1]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"vertices_coords": [(0, 0), (2, 0), (2, 2), (0, 2), (1, 1)], "faces_vertices": [[0, 1, 2, 4, 2, 3]]}, 4),
        (HALVES | {"frame_unit": "furlong"}, 2),
        (
            {
                "vertices_coords": [(0, 0), (1, 0), (1, 1), (0, 1)],
                "vertices_vertices": [[1, 2, 3], [2, 0], [3, 0, 1], [0, 2]],
            },
            1,
        ),
    ],
    ids=["slit", "unit", "neighbours"],
)
def test_what_the_specification_allows_is_read(content, expected, read, written):
    check_clean(obj := read(content), expected)
    check_clean(read(written(obj)), expected)


@pytest.mark.parametrize("scale", [0.001, 1, 0.0254])
def test_a_sheet_keeps_its_size_in_any_scene(scale, read, written):
    bpy.context.scene.unit_settings.scale_length = scale
    content = written(grid(0.297 / scale, 0.21 / scale))
    assert np.ptp(content["vertices_coords"], axis=0) == approx((0.297, 0.21))
    assert np.ptp(points(read(content)), axis=0) * scale == approx((0.297, 0.21, 0))


def test_a_layer_order_with_a_cycle_is_written_as_it_was_read(read, written):
    places = [(x + dx, y + dy) for x, y in ((0, 0), (1, 0), (0, 1)) for dx, dy in ((0, 0), (3, 0), (0, 3))]
    orders = [[0, 1, 1], [1, 2, 1], [2, 0, 1]]
    obj = read({"vertices_coords": places, "faces_vertices": [[0, 1, 2], [3, 4, 5], [6, 7, 8]], "faceOrders": orders})
    assert "cycle" in obj.flatwork_fold.problem
    assert written(read(written(obj), frame=1))["file_frames"][0]["faceOrders"] == orders


def cross(letters):
    """A 2 x 2 sheet, with creases to the south, east, north and west of its centre."""
    ends = (1, 0), (2, 1), (1, 2), (0, 1)
    rim = ("B", (0, 0), ends[0], (2, 0), ends[1], (2, 2), ends[2], (0, 2), ends[3])
    return drawing(rim, *((letter, (1, 1), end) for letter, end in zip(letters, ends)))


def senses_as_folded(obj):
    """By its midpoint on the flat sheet: whether a crease's two panels face each other, as a valley's do."""
    mesh, found = obj.data, {}
    strip, uv = mesh.attributes["flatwork_crease"].data, mesh.uv_layers[0].data
    panels = [face for face in mesh.polygons if not strip[face.index].value]
    places = [{tuple(np.round(uv[corner].uv, 4)) for corner in face.loop_indices} for face in panels]
    for a, b in combinations(range(len(panels)), 2):
        if len(places[a] & places[b]) != 2:
            continue
        in_front = (panels[b].center - panels[a].center).dot(panels[a].normal) > 0
        found[tuple(np.sum(list(places[a] & places[b]), axis=0))] = "V" if in_front else "M"
    return found


@pytest.mark.parametrize("letters", ["MVVV", "VMVV", "VVMV", "VVVM", "VMMM", "MMVM"])
def test_each_crease_of_a_line_gets_its_own_sense(letters, read):
    obj = read(content := cross(letters))
    api.fold_along_edges(obj)
    assert senses_as_folded(obj) == creases(content)
    assert (np.ptp(points(obj), axis=0), len(obj.flatwork_fold.steps)) == (approx((1, 1, 0), abs=0.01), 2)


def strip(places, letters):
    rim = ("B", (0, 0), (places[-1], 0), (places[-1], 1), (0, 1))
    return drawing(rim, *((letter, (x, 0), (x, 1)) for x, letter in zip(places, letters)))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.thorough
def test_a_strip_gets_every_sense_or_is_refused(seed, read, written):
    rng = np.random.default_rng(seed)
    content = strip(np.cumsum(rng.integers(1, 6, 8)).tolist(), rng.choice(["M", "V"], 7).tolist())
    try:
        api.fold_along_edges(obj := read(content))
    except api.FlatworkError as error:
        assert "through" in str(error)
    else:
        assert creases(written(obj)) == creases(content)


def test_an_order_in_which_nothing_crosses_is_preferred(read):
    api.fold_along_edges(obj := read(strip(range(1, 13), "VMVMVVMVMMV")))
    assert [step.warning for step in obj.flatwork_fold.steps] == [""] * 11


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(24))
def test_a_pattern_of_simple_folds_is_folded_again_as_it_was(seed, read, written):
    rng, obj = np.random.default_rng(seed), sheet(4, 4, thickness=0.001)
    lines = [((2, 0), (2, 4)), ((0, 2), (4, 2)), ((0, 0), (4, 4)), ((1, 0), (1, 4))]
    for line in rng.permutation(4)[:3]:
        try:
            api.fold(obj, *lines[line], angle=rng.choice([-pi, pi]))
        except api.FlatworkError:
            continue
    content = written(obj)
    api.fold_along_edges(again := read(content))
    assert len(creases(content)) > 1
    assert creases(written(again)) == creases(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (cross("VVVV"), "because of its senses"),
        (cross("MVMV"), "because of its senses"),
        (cross("MVVV") | {"edges_foldAngle": [0] * 8 + [-90, 90, 90, 90]}, "cannot all come to their angles"),
    ],
)
def test_creases_that_cannot_be_folded_in_turn_or_at_once_are_refused_with_that_cause(content, cause, read):
    obj = read(content)
    with pytest.raises(api.FlatworkError, match=cause):
        api.fold_along_edges(obj)
    assert not obj.flatwork_fold.steps


def test_every_sample_pattern_survives_being_written_and_read(read, written):
    for path in sorted(shared("patterns").glob("*.fold"))[::4]:
        content, obj = json.loads(path.read_text()), api.import_fold(path)
        again = written(obj)
        assert sorted(creases(again).values()) == sorted(creases(content).values()), path.name
        assert area(read(again)) == approx(area(obj))


def test_an_svg_has_every_crease_with_its_sense_and_angle(tmp_path):
    obj = sheet(5, 1, 10, 2)
    for x, angle in ((4, pi / 2), (3, -pi / 4), (2, pi)):
        right_over(obj, x, angle=angle)
    api.unfold(obj)
    api.export_fold(obj, tmp_path / "a.svg")
    lines = ElementTree.parse(tmp_path / "a.svg").iter("{http://www.w3.org/2000/svg}line")
    found = {
        (line.get("x1"), line.get("style"), line.get("opacity")) for line in lines if line.get("stroke") != "#000000"
    }
    expected = {(4, "#0000ff", "0.5"), (3, "#ff0000", "0.25"), (2, "#808080", "1")}
    assert found == {(f"{x}000.0000", f"stroke:{colour}", opacity) for x, colour, opacity in expected}


def test_the_default_thickness_comes_from_the_sheet_and_not_its_modifiers():
    obj = grid(2, 1)
    obj.scale.x, obj.modifiers.new("Array", "ARRAY").count = 1.5, 50
    right_over(obj, 1)
    assert (obj.flatwork_fold.thickness, obj.flatwork_fog.weld) == approx((0.003, 0.001), rel=0.01)


@pytest.mark.parametrize("degrees", [13.84, 13.846, 14, 14.39, 14.401, -14.41])
@pytest.mark.thorough
def test_a_poster_is_rolled_by_fifty_slight_folds(degrees):
    obj = sheet(0.6, 0.4)
    for number in range(1, 51):
        right_over(obj, 0.6 - 0.006 * number, angle=np.radians(degrees))
    assert (len(obj.data.polygons), area(obj)) == (51, approx(0.24))
    assert max(face.area * face.normal.z for face in obj.data.polygons) == approx(0.12)
