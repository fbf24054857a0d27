"""Crease patterns, from their files to meshes, motion and rigs. The meshes are judged by GEOS and their own UVs."""

import json
from math import radians

import bmesh
import bpy
import numpy as np
import pytest
from mathutils.kdtree import KDTree
from pytest import approx

from flatwork import api
from flatwork.core.fold import collapsing
from flatwork.core.fold.stacking import search
from flatwork.examples.fold import pinwheel
from flatwork.host import mesh as meshes
from flatwork.tools.fold.jobs.export_glb import export_glb
from flatwork.tools.fold.jobs.folding import folding_along_edges
from support import layers
from support.data import DATA, shared
from support.fold import crossing_panels, faults
from support.operators import chosen
from support.scenes import area, as_bmesh, grid, points, reopen

SAMPLES = sorted(file.name for file in DATA.glob("patterns/*.fold")) or ["none"]
QUICK = ("007", "021")


def fan(headings, degrees, letters=None):
    """Creases from the middle of a polygon. An angle of None is an unassigned crease."""
    count = len(headings)
    letters = letters or ["U" if own is None else "MV"[own > 0] for own in degrees]
    return {
        "vertices_coords": [[np.cos(radians(own)), np.sin(radians(own))] for own in headings] + [[0, 0]],
        "edges_vertices": [[n, count] for n in range(count)] + [[n, (n + 1) % count] for n in range(count)],
        "edges_assignment": [*letters, *"B" * count],
        "edges_foldAngle": [own or 0 for own in degrees] + [0] * count,
    }


CORNER = (0, 50, 180, 310)


@pytest.fixture
def read(tmp_path):
    def imported(content):
        (tmp_path / "a.fold").write_text(json.dumps(content))
        return api.import_fold(tmp_path / "a.fold")

    return imported


@pytest.fixture
def written(tmp_path):
    def exported(obj):
        api.export_fold(obj, tmp_path / "b.fold")
        return json.loads((tmp_path / "b.fold").read_text())

    return exported


def creases_of(obj):
    """The UVs of a flat sheet's creases, and their senses."""
    flat = points(obj)[:, :2]
    angles = meshes.per_edge(obj.data, "flatwork_fold_angle")
    return ((flat - flat.min(axis=0)) / np.ptp(flat, axis=0))[meshes.edges(obj.data)[angles != 0]], np.sign(
        angles[angles != 0]
    )


def crossings(obj):
    """Of its mid-surface."""
    if obj.flatwork_fold.back_material:
        obj.flatwork_fold.back_material = None
    vertices, faces, _ = layers.of_object(obj)
    return len(layers.crossings(vertices, faces, 4e-5 * np.ptp(meshes.positions(obj.flatwork_fold.source)).max()))


def degrees_of(content):
    return sorted(round(own, 2) for own in content["edges_foldAngle"] if own)


@pytest.mark.parametrize(
    "name", [pytest.param(own, marks=[pytest.mark.thorough] * (own[:3] not in QUICK)) for own in SAMPLES]
)
def test_a_sample_folds_with_every_sense_right_and_no_crossing(name):
    obj = api.import_fold(shared(f"patterns/{name}"))
    (creases, senses), size = creases_of(obj), np.ptp(points(obj), axis=0)[:2]
    api.fold_along_edges(obj)
    is_long = np.linalg.norm(creases[:, 1] - creases[:, 0], axis=1) > 1e-3
    assert layers.senses(obj, creases[is_long], 2e-5).tolist() == senses[is_long].tolist()
    assert (crossings(obj), faults(obj)) == (0, [])
    assert np.median(layers.stretches(obj, size)) == approx(1, abs=0.01)


def test_the_check_for_crossing_finds_a_layer_that_is_pushed_through_another():
    obj = pinwheel()
    assert crossings(obj) == 0
    obj.data.vertices[obj.data.polygons[0].vertices[0]].co.z += 0.5
    assert crossings(obj) > 0


@pytest.mark.parametrize(
    "name", ["birdbase.cp", "waterbombBase.svg", "singlesquaretwist.svg", "mapfold.svg", "miura-ori.svg"]
)
@pytest.mark.thorough
def test_a_drawn_pattern_comes_to_its_own_angles(name, written):
    obj = api.import_dieline(shared(f"patterns/drawn/{name}"), board="PAPER")
    wanted = written(obj)["edges_foldAngle"]
    obj.flatwork_fold.solid, obj.flatwork_fold.back_material = False, None
    api.assemble(obj)
    assert written(obj)["edges_foldAngle"] == approx(wanted, abs=0.5)
    assert (faults(obj), crossing_panels(obj)) == ([], [])


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["miura-ori.svg", "waterbombBase.svg"])
def test_panels_stay_rigid_all_the_way_where_they_can(name):
    obj = api.import_dieline(shared(f"patterns/drawn/{name}"))
    obj.flatwork_fold.thickness = 0
    edges = meshes.edges(obj.data)
    flat = np.linalg.norm(np.diff(points(obj)[edges], axis=1), axis=2)
    api.assemble(obj)
    for obj.flatwork_fold.progress in np.linspace(0, 1, 42):
        assert np.linalg.norm(np.diff(points(obj)[edges], axis=1), axis=2) == approx(flat, rel=1e-3)
    assert np.ptp(points(obj), axis=0)[0] < 0.6 * np.ptp(meshes.positions(obj.flatwork_fold.source))


@pytest.mark.parametrize("name", ["fold/crane", "patterns/138_komatsu_Cat"])
@pytest.mark.thorough
def test_paper_that_must_bend_moves_without_a_jump_and_stays_in_one_piece(name):
    obj = api.import_fold(shared(f"{name}.fold"))
    obj.flatwork_fold.thickness, size, flat = 0, np.ptp(points(obj), axis=0)[:2], points(obj)
    api.assemble(obj)
    way, stretch = [], []
    for obj.flatwork_fold.progress in np.linspace(0, 1, 101):
        way.append(points(obj))
        stretch.append(np.abs(layers.stretches(obj, size) - 1).mean())
    assert way[0] == approx(flat)
    assert np.linalg.norm(np.diff(way, axis=0), axis=2).max() < 0.06 * size.max()
    assert (np.mean(stretch) < 0.05, stretch[-1]) == (True, approx(0, abs=1e-4))
    obj.flatwork_fold.thickness, obj.flatwork_fold.solid, obj.flatwork_fold.progress = size.max() / 1000, True, 0.5
    mesh = as_bmesh(obj)
    assert all(edge.is_manifold for edge in mesh.edges)
    assert len(mesh.verts) - len(mesh.edges) + len(mesh.faces) == 2


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("001_ku_Bad_Twist", "layers"),
        pytest.param("007_tanakaoripa_fish_base_old", "layers", marks=pytest.mark.thorough),
        ("008_tachioripa_not_foldable", "senses"),
    ],
)
def test_an_impossible_sample_is_refused_with_its_cause_and_left_flat(name, cause):
    obj = api.import_fold(shared(f"patterns/impossible/{name}.fold"))
    flat = points(obj)
    for job in (api.assemble, api.fold_along_edges):
        with pytest.raises(api.FlatworkError, match=f"because of its {cause}") as refusal:
            job(obj)
        assert 0 < len(refusal.value.where) < 60
    assert (points(obj), obj.flatwork_fold.source) == (approx(flat), None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (fan((0, 50, 180, 300), (-180, 180, 180, 180)), "angles"),
        (fan((0, 120, 240), (-180, 180, 180)), "angles"),
        (fan(CORNER, (180, -180, 180, -180)), "senses"),
        (fan(CORNER, (180, 180, -180, 180)), "senses"),
    ],
)
def test_a_vertex_that_cannot_fold_flat_is_marked(content, cause, read):
    with pytest.raises(api.FlatworkError, match=f"because of its {cause}") as refusal:
        api.fold_along_edges(read(content))
    assert refusal.value.where == approx(np.zeros((1, 2, 3)))


@pytest.mark.thorough
def test_a_search_that_reaches_its_limit_says_so_and_a_cancelled_one_changes_nothing(read, monkeypatch):
    content = json.loads(shared("patterns/138_komatsu_Cat.fold").read_text())
    obj = read(content | {"edges_assignment": ["B" if own == "B" else "U" for own in content["edges_assignment"]]})
    job = folding_along_edges(obj, None, False, False)
    while next(job) < 0.5:
        pass
    job.close()
    monkeypatch.setattr(search, "PATIENCE", 1)
    with pytest.raises(api.FlatworkError, match="reached its limit"):
        api.fold_along_edges(obj)
    monkeypatch.setattr(collapsing, "MAX_PANELS", 35)
    with pytest.raises(api.FlatworkError, match="at most 35 panels"):
        api.fold_along_edges(obj)
    assert (obj.flatwork_fold.source, points(obj)[:, 2].any()) == (None, False)


@pytest.mark.parametrize("known", [(None,) * 4, (None, 180, None, None), (-180, None, None, 180)])
def test_unassigned_creases_get_senses_that_work(known, read, written):
    api.fold_along_edges(obj := read(fan(CORNER, known)))
    assert degrees_of(written(obj)) in ([-180, 180, 180, 180], [-180, -180, -180, 180])
    assert (crossings(obj), faults(obj)) == (0, [])


def half_open(degrees):
    """The angles of `CORNER` with the straight pair at some angle, by the formula for a flat-foldable vertex."""
    side = 2 * np.degrees(np.arctan(np.tan(radians(degrees) / 2) / np.cos(radians(50))))
    return -degrees, side, degrees, side


def test_edges_that_are_added_to_a_pattern_stay_flat(written):
    obj = api.import_dieline(shared("patterns/drawn/singlesquaretwist.svg"))
    mesh = bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.triangulate(mesh, faces=mesh.faces[:])
    mesh.to_mesh(obj.data)
    api.assemble(obj)
    assert (degrees_of(written(obj)), crossings(obj), faults(obj)) == ([-180] * 4 + [180] * 8, 0, [])


@pytest.mark.parametrize("corners", [6, 12])
@pytest.mark.thorough
def test_edges_of_a_plain_mesh_that_cannot_all_be_valleys_still_all_fold(corners, written):
    bpy.ops.mesh.primitive_circle_add(vertices=corners, fill_type="TRIFAN")
    meshes.select_edges((obj := bpy.context.object).data, np.ones(2 * corners, bool))
    api.fold_along_edges(obj, angle=1)
    found = np.abs(degrees_of(written(obj)))
    assert (len(found), np.median(found), faults(obj)) == (corners, approx(57, abs=20), [])


@pytest.mark.parametrize(("job", "usual"), [(api.assemble, -90), (api.fold_along_edges, 90)])
def test_a_lone_crease_without_a_sense_turns_away_from_the_print_only_when_assembled(job, usual, written):
    obj = grid(3, 1, 3, 1)
    ends = points(obj)[meshes.edges(obj.data), 0]
    angles = np.where((ends == 1).all(axis=1), radians(30), 0)
    meshes.put(obj.data, "flatwork_fold_angle", meshes.Attribute("EDGE", "FLOAT", angles))
    meshes.select_edges(obj.data, np.ones(len(angles), bool))
    job(obj)
    assert degrees_of(written(obj)) == sorted([30, usual])


def test_creases_without_an_angle_take_the_one_that_closes(read, written):
    api.assemble(obj := read(fan(CORNER, (-70, None, None, None), "MVVV")))
    assert (degrees_of(written(obj)), faults(obj)) == (approx(sorted(half_open(70)), abs=0.05), [])


def test_angles_that_nearly_close_are_moved_to_ones_that_do_with_a_warning(read, written):
    api.assemble(obj := read(fan(CORNER, np.add(half_open(70), (0, 5, 0, -3)).tolist())))
    found = degrees_of(written(obj))
    assert (found, found[1]) == (approx(sorted(half_open(found[1])), abs=0.05), approx(70, abs=1.5))
    assert "moved by up to 4" in faults(obj)[0]


def test_a_flat_line_bends_only_if_the_others_cannot_close_without_it(read, written):
    api.assemble(obj := read(fan(CORNER, (0, *half_open(100)[1:]), "FVVV")))
    assert degrees_of(written(obj)) == approx(sorted(half_open(100)), abs=0.05)


def test_a_pattern_that_is_half_a_degree_out_folds_flat_with_a_warning(read):
    api.assemble(obj := read(fan((0, 50.5, 180, 310), (-180, 180, 180, 180))))
    assert "do not quite close" in faults(obj)[0]
    assert np.ptp(points(obj)[:, 2]) == approx(3 * obj.flatwork_fold.thickness, rel=0.01)


@pytest.mark.thorough
def test_orders_are_stepped_through_to_the_last_and_are_never_searched_for_again(written, tmp_path, monkeypatch):
    api.assemble(obj := api.import_fold(shared("patterns/001_traditional_Sailboat.fold")))
    step, orders = obj.flatwork_fold.steps[0], []
    for step.order in (1, 2, 3, 4, 9):
        orders.append(written(obj)["file_frames"][0]["faceOrders"])
        assert crossings(obj) == 0
    assert (step.order, len(set(map(str, orders))), len(orders[0])) == (4, 4, 158)

    step.order = 3
    reopen(tmp_path / "a.blend")
    monkeypatch.setattr(collapsing, "_remembered", collapsing.Cache(1))
    monkeypatch.delattr(search, "order_of")
    obj = bpy.data.objects["001_traditional_Sailboat"]
    obj.flatwork_fold.thickness, obj.flatwork_fold.progress = 0.003, 0.5
    obj.flatwork_fold.progress, obj.scale = 1, (3, 3, 3)
    chosen(obj)
    bpy.ops.object.transform_apply()
    obj.flatwork_fold.thickness = 0.002
    assert (written(obj)["file_frames"][0]["faceOrders"], obj.flatwork_fold.problem) == (orders[2], "")


def test_the_motion_is_not_worked_out_until_it_is_asked_for(read, monkeypatch):
    monkeypatch.delattr(collapsing, "path_of")
    api.assemble(obj := read(fan((0, 41, 180, 319), (-180, 180, 180, 180))))
    obj.flatwork_fold.thickness, obj.flatwork_fold.progress = 0.01, 0
    assert not points(obj)[:, 2].any()


@pytest.mark.parametrize("folds_on", [False, True])
def test_an_exported_order_has_its_cycle_also_after_a_later_fold(folds_on, written):
    obj = pinwheel()
    if folds_on:
        api.fold(obj, (0.4, -1), (0.4, 1))
    content = written(obj)
    places = np.array(content["file_frames"][0]["vertices_coords"])
    rings = [places[face] for face in content["faces_vertices"]]
    facing = [np.cross(ring, np.roll(ring, -1, axis=0))[:, 2].sum() for ring in rings]
    above = np.zeros((len(rings), len(rings)))
    for f, g, side in content["file_frames"][0]["faceOrders"]:
        above[(f, g) if side * facing[g] > 0 else (g, f)] = 1
    assert (np.trace(np.linalg.matrix_power(above, 4)) > 0, crossings(obj), faults(obj)) == (True, 0, [])


def test_a_collapse_comes_after_a_drawn_step_and_follows_its_change(read):
    obj = read(fan((0, 50, 115, 180, 310), (-180, 180, 0, 180, 180), "MVFVV"))
    api.fold(obj, (0, 0.9), (-0.7, 0.5))
    api.assemble(obj)
    assert ([step.kind for step in obj.flatwork_fold.steps], crossings(obj), faults(obj)) == (
        ["LINE", "COLLAPSE"],
        0,
        [],
    )
    before = area(obj)
    obj.flatwork_fold.steps[0].mute = True
    assert (crossings(obj), faults(obj), area(obj)) == (0, [], approx(before, rel=0.02))


def furthest(from_points, to_points):
    tree = KDTree(len(to_points))
    for number, point in enumerate(to_points):
        tree.insert(point, number)
    tree.balance()
    return max(tree.find(point)[2] for point in from_points)


@pytest.mark.thorough
def test_a_rig_and_its_glb_play_a_pinwheel_as_the_slider_does(tmp_path):
    obj = pinwheel()
    obj.name, thickness = "Wheel", obj.flatwork_fold.thickness
    skin = api.rig_fold(obj, frames_per_step=4).children[0]
    way = []
    for frame in range(5):
        obj.flatwork_fold.progress = frame / 4
        bpy.context.scene.frame_set(frame + 1)
        way.append(points(obj))
        assert furthest(way[-1], points(skin)) < 0.6 * thickness
    file = export_glb(obj, tmp_path / "a.glb", frames_per_step=4)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(file))
    (skin,) = [own for own in bpy.data.objects if own.modifiers]
    first = int(bpy.data.actions[0].frame_range[0])
    for frame, expected in enumerate(way):
        bpy.context.scene.frame_set(first + frame)
        assert furthest(expected, points(skin)) < 0.6 * thickness
