"""Importing dielines: real files, roles, units, artwork, boards, curves in the scene, and refusals."""

import json
import re
from itertools import pairwise
from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from flatwork.formats import png
from flatwork.host import mesh as meshes
from support.data import DATA, ROOT, shared
from support.dielines import CREASE, CUT, closed, ends, rectangle, saved, svg, tube, tuck_end
from support.scenes import area, census, points, render, top_camera

SAMPLES = sorted(path.name for path in DATA.glob("dielines/*") if path.suffix in (".svg", ".dxf")) or ["none"]
OUTLINE, WINDOW, MIDDLE = closed(rectangle(60, 40)), closed(rectangle(10, 10, 10, 10)), [(30, -2), (30, 42)]
CARTON = tuck_end()
CUTS, CREASES = CARTON.cuts(), CARTON.creases


def facts_of(name):
    return json.loads(shared("dielines/facts.json").read_text())[name]


def selected_length(obj):
    edges = points(obj)[meshes.edges(obj.data)[[edge.select for edge in obj.data.edges]]]
    return np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1).sum()


def is_the_carton(obj, holes=0):
    creased = np.linalg.norm(np.diff(CREASES, axis=1), axis=2).sum()
    return (area(obj) * 1e6, selected_length(obj) * 1e3) == approx((CARTON.area - holes, creased), rel=1e-4)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_real_dieline_has_its_listed_blank_and_area(name):
    facts = facts_of(name)
    obj = api.import_dieline(shared(f"dielines/{name}"))
    assert np.ptp(points(obj), axis=0) * 1000 == approx([*facts["blank_mm"], 0], abs=0.02)
    assert area(obj) * 1e6 == approx(facts["area_mm2"], rel=1e-4)
    assert all(face.normal.z > 0.999 for face in obj.data.polygons)


@pytest.mark.thorough
@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.endswith(".dxf")])
def test_a_real_dieline_needs_none_of_its_names(name, tmp_path):
    facts = facts_of(name)
    text = shared(f"dielines/{name}").read_text()
    for word, nonsense in (("cut", "a"), ("CUT", "A"), ("fold", "b"), ("crease", "b"), ("CREASE", "B")):
        text = text.replace(word, nonsense)
    (tmp_path / name).write_text(text)
    assert area(api.import_dieline(tmp_path / name)) * 1e6 == approx(facts["area_mm2"], rel=1e-4)


BLEED = ('stroke="green"', [closed(rectangle(230, 220, -20, -65))])
SAFE = ('stroke="cyan"', [closed(rectangle(50, 80, 5, 5)), closed(rectangle(50, 80, 105, 5))])
MEASURES = ('stroke="black" class="x"', [[(0, -70), (200, -70)], [(0, 45), (200, 45)], [(210, 0), (210, 90)]])
BACKGROUND = '<rect x="-1000" y="-1000" width="2000" height="2000" fill="white"/>'


@pytest.mark.parametrize(
    ("cut", "crease"),
    [
        ('stroke="black"', 'stroke="red"'),
        ('stroke="red"', 'stroke="black"'),
        ('stroke="blue" stroke-dasharray="2"', 'stroke="blue"'),
        ('stroke="red" id="1"', 'stroke="red" id="2" stroke-dasharray="2"'),
        ('stroke="black" class="cut"', 'stroke="black" class="cut" stroke-dasharray="2"'),
        ('stroke="blue"', 'stroke="red" id="Falz"'),
    ],
)
@pytest.mark.parametrize("clutter", [(), (BLEED, SAFE, MEASURES)], ids=["alone", "among other lines"])
def test_roles_come_from_geometry_and_never_from_colour(tmp_path, cut, crease, clutter):
    obj = api.import_dieline(svg(tmp_path / "a.svg", *clutter, (crease, CREASES), (cut, CUTS), more=BACKGROUND))
    assert is_the_carton(obj)
    assert not meshes.per_edge(obj.data, "flatwork_fold_angle").any()


def test_a_dieline_is_found_under_a_drawing_with_more_line(tmp_path):
    random = np.random.default_rng(0)
    scribbles = [(f'stroke="#{n}08040"', random.normal(0, 1, (9, 200, 2)).cumsum(axis=1) + 50) for n in range(6)]
    file = svg(tmp_path / "a.svg", *scribbles, ('stroke="black"', CUTS), ('stroke="red"', CREASES))
    assert is_the_carton(api.import_dieline(file))


def test_further_styles_are_creases_or_windows_if_they_fit(tmp_path):
    groups = ('stroke="black"', CUTS), ('stroke="red"', CREASES[:7]), ('stroke="green"', CREASES[7:])
    obj = api.import_dieline(svg(tmp_path / "a.svg", *groups, ('stroke="orange"', [WINDOW])))
    assert is_the_carton(obj, holes=100)
    assert "Taken for creases: #ff0000, #008000." in obj.flatwork_fold.import_report


def test_a_drawing_in_one_style_has_its_creases_across_the_paper(tmp_path):
    obj = api.import_dieline(svg(tmp_path / "a.svg", ('stroke="black"', [*CUTS, *CREASES, WINDOW])))
    assert is_the_carton(obj, holes=100)
    assert "look alike" in obj.flatwork_fold.import_report


def test_a_carton_in_one_style_keeps_the_slits_between_its_flaps(tmp_path):
    dieline = tube([60, 40, 60, 40], 90)
    for wall in range(4):
        dieline.flap(f"top {wall}", f"wall {wall}", ends(wall)[1][1], 20)
    obj = api.import_dieline(svg(tmp_path / "a.svg", ('stroke="black"', [*dieline.cuts(), *dieline.creases])))
    assert selected_length(obj) * 1000 == approx(4 * 90 + 200)


def test_other_layers_beside_named_ones_are_neither_holes_nor_safe_areas_creases(tmp_path):
    safe = ('stroke="green" stroke-dasharray="2"', [closed(rectangle(56, 86, 2, 2))])
    file = svg(tmp_path / "a.svg", (CUT, CUTS), (CREASE, CREASES), ('id="Layer_2" stroke="black"', [WINDOW]), safe)
    assert is_the_carton(api.import_dieline(file))


def test_a_crease_that_is_set_back_is_drawn_on_and_one_that_is_outlined_is_a_line(tmp_path):
    for creases in ((CREASE, [[(30, 3), (30, 37)]]), ('id="crease" fill="red"', [closed(rectangle(0.5, 40, 29.75))])):
        obj = api.import_dieline(svg(tmp_path / "a.svg", (CUT, [OUTLINE]), creases))
        assert [face.area * 1e6 for face in obj.data.polygons] == approx([1200, 1200])


@pytest.mark.parametrize("key", ["holes", "#FFA500"])
def test_roles_are_given_by_name_or_colour(tmp_path, key):
    file = svg(tmp_path / "a.svg", (CUT, CUTS), (CREASE, CREASES), ('id="holes" stroke="orange"', [WINDOW]))
    assert is_the_carton(api.import_dieline(file), holes=100)
    assert is_the_carton(api.import_dieline(file, roles={key: "IGNORE"}))


def test_origami_colours_give_senses_and_angles(tmp_path):
    folds = ('stroke="red" opacity="0.5"', [[(20, 0), (20, 40)]]), ('stroke="blue"', [[(40, 0), (40, 40)]])
    obj = api.import_dieline(svg(tmp_path / "a.svg", ('stroke="black"', [OUTLINE]), *folds))
    assert sorted(set(meshes.per_edge(obj.data, "flatwork_fold_angle"))) == approx([-pi / 2, 0, pi])
    api.assemble(obj)
    assert sorted(step.angle for step in obj.flatwork_fold.steps) == approx([-pi / 2, pi])


def test_a_crease_pattern_in_cp_folds_flat(tmp_path):
    sides = "".join(f"1 {a} {b} {c} {d}\n" for (a, b), (c, d) in pairwise(OUTLINE))
    (tmp_path / "a.cp").write_text(f"{sides}2 20 0 20 40\n3 40 0 40 40\n4 10 0 10 40\n")
    api.assemble(obj := api.import_dieline(tmp_path / "a.cp"))
    assert np.ptp(points(obj), axis=0) * 1000 == approx([20, 40, 0], abs=0.2)


def test_size_follows_the_unit_and_the_scene(tmp_path):
    file = svg(tmp_path / "a.svg", (CUT, [OUTLINE]), (CREASE, [MIDDLE]))
    assert np.ptp(points(api.import_dieline(file, unit=0.0254)), axis=0) == approx([1.524, 1.016, 0])
    bpy.context.scene.unit_settings.scale_length = 0.001
    obj = api.import_dieline(file, board="CORRUGATED")
    assert (*np.ptp(points(obj), axis=0), obj.flatwork_fold.thickness) == approx([60, 40, 0, 1.5])


def test_a_notch_in_a_straight_crease_leaves_one_step(tmp_path):
    notch = closed(rectangle(0.06, 0.06, 29.97, 20))
    file = svg(tmp_path / "a.svg", (CUT, [OUTLINE, notch]), (CREASE, [[(30, 0), (30, 20)], [(30, 20.06), (30, 40)]]))
    api.fold_along_edges(obj := api.import_dieline(file))
    assert len(obj.flatwork_fold.steps) == 1


def picture(path, pixels):
    path.write_bytes(png.encode(np.array(pixels, np.uint8)))
    return path


def test_artwork_spans_the_page_and_the_board_shows_where_it_is_clear(tmp_path):
    pixels = np.zeros((20, 20, 4))
    pixels[10:, :10], pixels[:10, 10:] = (255, 0, 0, 255), (0, 0, 255, 255)
    file = svg(
        tmp_path / "a.svg", (CUT, [closed(rectangle(80, 80, -30, -30))]), (CREASE, [[(9, -30), (9, 50)]]), size=100
    )
    obj = api.import_dieline(file, artwork=picture(tmp_path / "a.png", pixels), board="KRAFT")
    uv = meshes.values(obj.data, "UVMap")
    assert [*uv.min(axis=0), *uv.max(axis=0)] == approx([0.2, 0.2, 1, 1])
    obj.scale = [25] * 3
    top_camera(size=(8, 8))
    bpy.context.scene.world = bpy.data.worlds.new("White")
    bpy.context.scene.world.color = (1, 1, 1)
    shown = render()[..., :3]
    assert (shown[-2, 1].argmax(), shown[1, -2].argmax()) == (0, 2)
    assert shown[-2, -2, 0] > shown[-2, -2, 1] > shown[-2, -2, 2] > 0.05


def test_artwork_of_another_shape_is_reported(tmp_path):
    obj = api.import_dieline(
        saved(tmp_path / "a.svg", CARTON), artwork=picture(tmp_path / "a.png", np.zeros((20, 30, 3)))
    )
    assert "stretched" in obj.flatwork_fold.import_report


def test_another_board_keeps_the_artwork_and_what_the_user_set(tmp_path):
    obj = api.import_dieline(
        ROOT / "docs/carton.svg", artwork=picture(tmp_path / "a.png", np.zeros((8, 8, 4))), board="WHITE"
    )
    api.assemble(obj)
    surface = obj.data.materials[0].node_tree.nodes["Principled BSDF"]
    surface.inputs["Roughness"].default_value = 0.125
    twin = obj.copy()
    twin.data = obj.data.copy()
    bpy.context.collection.objects.link(twin)
    bpy.ops.flatwork.choose_board(board="CORRUGATED")
    front, inside, edge = obj.data.materials
    assert (inside.name, edge.name, obj.flatwork_fold.thickness) == (
        "Corrugated Inside",
        "Corrugated Edge",
        approx(0.0015),
    )
    assert front.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value == 0.125
    assert front.node_tree.nodes["Image Texture"].image.name == "a.png"
    assert front.diffuse_color[2] < 0.5 < twin.data.materials[0].diffuse_color[2]
    areas = np.bincount([face.material_index for face in obj.data.polygons], [face.area for face in obj.data.polygons])
    assert areas[0] > areas[1] > 10 * areas[2] > 0


def test_the_operator_lists_the_groups_and_takes_changes(tmp_path):
    svg(tmp_path / "a.svg", (CUT, CUTS), (CREASE, CREASES), ('id="holes" stroke="orange"', [WINDOW]))
    art = picture(tmp_path / "b.png", np.zeros((8, 8, 3)))
    chosen = {"filepath": str(art), "files": [{"name": "b.png"}, {"name": "a.svg"}]}
    bpy.ops.flatwork.import_dieline(**chosen, assemble=False, groups=[{"name": "holes", "role": "IGNORE"}])
    assert is_the_carton(bpy.context.object)
    assert bpy.data.images["b.png"].users == 1


@pytest.mark.parametrize(
    ("groups", "options", "cause"),
    [
        ([(CUT, [OUTLINE[:-2]]), (CREASE, [[(30, 5), (30, 35)]])], {}, "no closed outline"),
        ([(CUT, [OUTLINE, WINDOW])], {}, "no creases"),
        ([('stroke="red"', [OUTLINE, WINDOW])], {}, "no creases"),
        ([(CUT, np.random.default_rng(0).uniform(0, 99, (500, 2, 2))), (CREASE, [MIDDLE])], {}, "than 20,000 times"),
        ([(CUT, [OUTLINE]), ('id="crease" fill="red"', [WINDOW])], {}, "filled shapes"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"artwork": "print.pdf"}, "as PNG"),
        ([(CREASE, [MIDDLE])], {}, "no closed outline"),
        ([(CUT, [OUTLINE]), (CREASE, [[(30, 10), (30, 30)]])], {}, "edge to edge"),
        ([(CUT, [OUTLINE, [(50, 0), (50, 40)]]), (CREASE, [MIDDLE])], {}, "2 fragments"),
        ([(CUT, [OUTLINE]), (CREASE, [[(30, 1), (30, 39)]])], {"gap": 0.0005}, "edge to edge"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"roles": {"fold": "CUT"}}, "no lines called 'fold'.*'cut', 'crease'"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"roles": {"cut": "KNIFE"}}, "must be one of"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"roles": {"cut": "IGNORE", "crease": "IGNORE"}}, "are ignored"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"roles": ["cut"]}, "must map"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"unit": 0}, "unit must be"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"gap": float("nan")}, "gap must be"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"piece": 1}, "no piece 2"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"board": "OAK"}, "board must be"),
        ([(CUT, CUTS), (CREASE, CREASES)], {"artwork": "missing.png"}, "Cannot open the image"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(tmp_path, groups, options, cause):
    before = census()
    with pytest.raises(api.FlatworkError, match=cause):
        api.import_dieline(svg(tmp_path / "a.svg", *groups), **options)
    assert census() == before


def sheet_from(*paths):
    """Each path is closed if it ends where it starts."""
    for path in paths:
        curve, is_closed = bpy.data.curves.new("Curve", "CURVE"), path[0] == path[-1]
        spline = curve.splines.new("POLY")
        spline.points.add(len(path) - 1 - is_closed)
        spline.use_cyclic_u = is_closed
        for point, place in zip(spline.points, path):
            point.co = (*place, 0, 1)
        bpy.context.collection.objects.link(bpy.data.objects.new("Curve", curve))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.flatwork.sheet_from_dieline()
    return bpy.context.object


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([*(OUTLINE[n : n + 2] for n in range(4)), WINDOW], 2300),
        ([OUTLINE, OUTLINE, WINDOW], 2300),
        ([OUTLINE, closed(rectangle(40, 32, 10, 4)), MIDDLE], 2400 - 1280),
        ([OUTLINE, closed(rectangle(10, 10, 10)), MIDDLE], 2300),
        ([OUTLINE, closed(rectangle(70, 50, -5, -5)), MIDDLE], 2400),
        ([OUTLINE, MIDDLE, closed(rectangle(5, 5, 70))], 2400),
        ([OUTLINE, MIDDLE, closed(rectangle(10, 10, 70)), [(75, 0), (75, 10)]], 2500),
        ([OUTLINE, WINDOW, closed(rectangle(4, 4, 13, 13)), closed(rectangle(5, 5, 70))], 2341),
    ],
    ids=["four lines", "twice", "window on a crease", "notch", "bleed", "insert", "two blanks", "islands"],
)
def test_curves_are_mended_as_a_file_is(paths, expected):
    assert area(sheet_from(*paths)) == approx(expected)


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ([OUTLINE, closed(rectangle(20, 40, 20))], "fragments"),
        ([[(0, 0), (60, 40), (60, 0), (0, 40), (0, 0)]], "2 fragments"),
        ([OUTLINE[:-1], MIDDLE], "no closed outline"),
    ],
)
def test_curves_that_make_no_whole_sheet_are_refused(paths, cause):
    with pytest.raises(RuntimeError, match=cause):
        sheet_from(*paths)
    assert census()[:2] == [len(paths), 0]


def test_a_sheet_from_curves_keeps_its_window_and_its_creases(tmp_path):
    api.export_fold(sheet_from(OUTLINE, WINDOW, MIDDLE), tmp_path / "a.svg")
    bpy.context.scene.unit_settings.scale_length = 1
    again = api.import_dieline(tmp_path / "a.svg")
    assert (area(again), selected_length(again)) == approx((2300, 40))


# The tray's insert and the lock box's gap at a corner can be told only by styles, which that importer drops.
@pytest.mark.parametrize("name", [name for name in SAMPLES if not re.search("dxf|tray|lock", name)])
@pytest.mark.thorough
def test_curves_from_blenders_own_importer_give_the_blank(name):
    facts = facts_of(name)
    bpy.ops.preferences.addon_enable(module="io_curve_svg")
    bpy.ops.import_curve.svg(filepath=str(shared(f"dielines/{name}")))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.flatwork.sheet_from_dieline()
    obj = bpy.context.object
    scale = facts["blank_mm"][0] / np.ptp(points(obj)[:, 0])  # that importer has its own idea of a pixel
    assert area(obj) * scale**2 == approx(facts["area_mm2"], rel=0.004)
