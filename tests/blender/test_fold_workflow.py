"""Fold beyond single creases: dielines, history, animation and exchange."""

import json
from math import pi, radians
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.kdtree import KDTree
from pytest import approx

from flatwork import api
from flatwork.host import mesh as meshes
from support.data import ROOT, shared
from support.fold import crossing_panels, layers_at, panel_faces, right_over, sheet
from support.models import carton, paper_plane
from support.scenes import area, census, corners, image_of, points, render, top_camera

FILES = {"simple": 4, "diagonal-cp": 2, "diagonal-folded": 2, "squaretwist": 9, "box": 42, "kabuto": 18, "crane": 72}
FILES |= {"line-folder-birdbase": 16, "oriedita-bird-base": 4, "origami-simulator-wave": 2500}


def distances(a, b):
    """From each point of a to the nearest of b."""
    tree = KDTree(len(b))
    for index, point in enumerate(b):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(point)[2] for point in a])


def select_edges(obj, test):
    meshes.select_edges(obj.data, np.array([test(*points(obj)[list(e.vertices)]) for e in obj.data.edges]))


def test_an_svg_dieline_becomes_a_carton():
    bpy.ops.preferences.addon_enable(module="io_curve_svg")
    bpy.ops.import_curve.svg(filepath=str(ROOT / "docs" / "carton.svg"))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.flatwork.sheet_from_dieline()
    obj = bpy.context.object
    obj.flatwork_fold.thickness = 0.0004
    bpy.ops.flatwork.fold_along_edges()
    assert [(step.problem, step.warning) for step in obj.flatwork_fold.steps] == [("", "")] * 10
    assert sorted(np.ptp(points(obj), axis=0)) == approx([0.04, 0.06, 0.08], abs=0.0015)
    assert not crossing_panels(obj)


def test_the_example_carton_closes_with_its_lids_outside():
    obj = carton()
    for step in obj.flatwork_fold.steps:
        step.angle = pi / 2
    obj.flatwork_fold.solid, obj.flatwork_fold.back_material = False, None
    assert not crossing_panels(obj)
    ends = sorted((face for face in panel_faces(obj) if abs(face.normal.y) > 0.99), key=lambda face: face.center.y)
    assert [face.area > 3 for face in ends] == [True, False, False, False, False, True]


@pytest.mark.parametrize(("active", "span"), [(-1, (1, 4)), (0, (0, 1))])
def test_the_active_side_stays_else_the_larger(active, span):
    obj = sheet(4, 1, 4, 1)
    select_edges(obj, lambda a, b: a[0] == b[0] == 1)
    obj.data.polygons.active = active
    api.fold_along_edges(obj)
    assert (points(obj)[:, 0].min(), points(obj)[:, 0].max()) == approx(span, abs=1e-6)


def test_edges_that_free_no_flap_are_refused():
    obj = sheet(2, 2, 2, 2)
    select_edges(obj, lambda a, b: a[0] == b[0] == 1 and a[1] + b[1] == 1)
    with pytest.raises(api.FlatworkError, match="end to end"):
        api.fold_along_edges(obj)
    assert obj.flatwork_fold.source is None


@pytest.mark.parametrize("order", [1, -1])
def test_steps_in_one_slot_turn_together_and_stay_joined(order):
    obj = sheet(3, 1)
    if order == 1:
        right_over(obj, 2, angle=pi / 2)
        right_over(obj, 1, angle=pi / 2)
    else:
        right_over(obj, 1, angle=pi / 2)
        api.fold(obj, (1, 0, 1), (1, 1, 1), angle=pi / 2, normal=(-1, 0, 0))
    obj.flatwork_fold.steps[1].together, obj.flatwork_fold.progress = True, 1
    places, uvs = corners(obj)
    assert places[uvs[:, 0] == 1][0, [0, 2]] == approx((1 + 0.5**0.5, 1 + 0.5**0.5), abs=1e-6)


def test_progress_has_no_jump_at_a_steps_ends():
    obj = paper_plane()
    for end in range(len(obj.flatwork_fold.steps) + 1):
        shapes = []
        for progress in (end - 1e-5, end, end + 1e-5):
            obj.flatwork_fold.progress = progress
            shapes.append(points(obj))
        assert max(distances(shape, shapes[1]).max() for shape in shapes) < 1e-3


@pytest.mark.parametrize("angle", [pi, -pi, radians(50)])
def test_unfold_opens_a_fold_through_layers_and_leaves_its_crease(angle):
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 2)
    before = points(obj)
    right_over(obj, 1, angle=angle)
    with pytest.raises(api.FlatworkError, match=r"pass through|no fold|must be"):
        api.unfold(obj, 0 if abs(angle) == pi else 5)
    api.unfold(obj)
    assert (distances(before, points(obj)).max(), len(panel_faces(obj))) == (approx(0, abs=1e-6), 4)
    api.unfold(obj, 0)
    assert (*np.ptp(points(obj), axis=0), len(obj.data.polygons)) == approx((4, 1, 0, 4), abs=1e-6)
    bpy.ops.flatwork.remove_fold_step(index=1)
    assert ["gone" in step.problem for step in obj.flatwork_fold.steps] == [False, True, False]


def test_the_flat_sheet_can_be_edited_and_folded_up_again():
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 3)
    bpy.ops.flatwork.edit_flat_sheet()
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(1, 0, 0))
    bpy.ops.flatwork.edit_flat_sheet()
    assert (obj.mode, len(layers_at(obj, 1.2, 0.5)), len(bpy.data.meshes)) == ("OBJECT", 2, 2)


@pytest.mark.parametrize("solid", [False, True])
def test_the_backs_artwork_reads_the_right_way_round(solid):
    obj, disc = sheet(2, 1, thickness=0.01), api.add_disc(image_of(np.array([[(1, 0, 0, 1), (0, 0, 1, 1)]])))
    obj.flatwork_fold.solid, obj.flatwork_fold.back_material = solid, disc.active_material
    bpy.data.objects.remove(disc)
    right_over(obj, 1.99, angle=0)
    top_camera((1, 0.5))
    assert render()[32, 5, :3].max() == 0  # the front is unlit
    obj.rotation_euler.y, obj.location.x = pi, 2
    assert render()[32, [5, 58], :3] == approx(np.array([(1, 0, 0), (0, 0, 1)]), abs=0.01)


@pytest.mark.parametrize("route", ["blend", "gltf", "fbx"])
@pytest.mark.parametrize("solid", [False, True])
def test_the_rig_matches_the_slider_also_between_steps(tmp_path, route, solid):
    obj = paper_plane()
    obj.flatwork_fold.solid, obj.flatwork_fold.steps[6].together = solid, True
    obj.matrix_world = Matrix.Translation((1, 2, 3)) @ Matrix.Rotation(1, 4, "X")
    rig = api.rig_fold(obj, frames_per_step=8)
    (skin,) = rig.children
    skin.select_set(True)
    if route == "gltf":
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "plane.glb"), use_selection=True)
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "plane.glb"))
    elif route == "fbx":
        options = {
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
            "bake_anim_simplify_factor": 0,
        }
        bpy.context.scene.frame_end = 57
        bpy.ops.export_scene.fbx(filepath=str(tmp_path / "plane.fbx"), use_selection=True, **options)
        bpy.ops.import_scene.fbx(filepath=str(tmp_path / "plane.fbx"), anim_offset=0)
    if route != "blend":
        skin = next(other for other in bpy.data.objects if other.modifiers and other != skin)
    for progress in (0, 0.5, 1.3125, 4, 4.75, 6.25, 7):
        obj.flatwork_fold.progress, frame = progress, 1 + 8 * progress
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        on_slider, on_rig = points(obj), points(skin)
        panels = np.unique([vertex for face in panel_faces(obj) for vertex in face.vertices])
        assert distances(on_slider[panels], on_rig).max() < 1e-3
        assert (
            max(distances(on_rig, on_slider).max(), distances(on_slider, on_rig).max())
            < 2 * obj.flatwork_fold.thickness
        )


@pytest.mark.parametrize(("name", "faces"), FILES.items())
def test_real_files_import_as_stored_and_survive_an_export(tmp_path, name, faces):
    path = shared(f"fold/{name}.fold")
    stored, obj = json.loads(path.read_text()), api.import_fold(path)
    obj.flatwork_fold.thickness = 0
    expected = [(*point, 0)[:3] for point in stored["vertices_coords"]]
    assert (len(obj.data.polygons), points(obj)) == (faces, approx(np.array(expected), abs=1e-4))

    def creases(obj):
        kinds, angles = (meshes.per_edge(obj.data, f"flatwork_{name}") for name in ("assignment", "fold_angle"))
        return {
            frozenset(e.vertices): ("UBMVFCJ"[int(k)], round(a, 4)) for e, k, a in zip(obj.data.edges, kinds, angles)
        }

    letters = dict(zip(map(frozenset, stored.get("edges_vertices", [])), stored.get("edges_assignment", [])))
    assert all(creases_of[edge][0] == letter for creases_of in [creases(obj)] for edge, letter in letters.items())
    api.export_fold(obj, tmp_path / "again.fold")
    two = "file_frames" in json.loads((tmp_path / "again.fold").read_text())
    again = api.import_fold(tmp_path / "again.fold", frame=int(two))
    again.flatwork_fold.thickness = 0
    assert (points(again), area(again)) == (approx(points(obj), abs=1e-4), approx(area(obj)))
    assert not letters or creases(again) == creases(obj)


def test_a_files_layer_order_shows():
    path = shared("fold/line-folder-birdbase.fold")
    faces = panel_faces(api.import_fold(path))
    orders = json.loads(path.read_text())["faceOrders"]
    assert all((faces[f].center - faces[g].center).dot(faces[g].normal) * side > 1e-4 for f, g, side in orders)


def test_an_imported_pattern_folds_along_its_own_creases():
    obj = api.import_fold(shared("fold/diagonal-cp.fold"))
    api.fold_along_edges(obj)
    assert sorted(round(face.normal.z) for face in panel_faces(obj)) == [-1, 1]


def test_an_export_holds_the_pattern_and_the_order(tmp_path):
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 2)
    right_over(obj, 1)
    obj.name = "<Strip> & co"
    api.export_fold(obj, tmp_path / "strip.fold")
    written = json.loads((tmp_path / "strip.fold").read_text())
    creases = zip(written["edges_vertices"], written["edges_assignment"], written["edges_foldAngle"])
    inner = {written["vertices_coords"][edge[0]][0]: (kind, angle) for edge, kind, angle in creases if kind != "B"}
    assert inner == {1: ("V", 180), 2: ("V", 180), 3: ("M", -180)}
    again = api.import_fold(tmp_path / "strip.fold", frame=1)
    flat = api.import_fold(tmp_path / "strip.fold").data.polygons
    assert "".join("ABCD"[int(flat[face.index].center.x)] for _, face in layers_at(again, 0.5, 0.5)) == "ADCB"

    api.export_fold(obj, tmp_path / "strip.svg")
    root = ElementTree.parse(tmp_path / "strip.svg").getroot()
    assert (root.get("width"), root[0].text) == ("4000.0000mm", obj.name)
    places = {group.get("id"): {float(line.get("x1")) for line in group} for group in root[1:]}
    assert (places["mountain"], places["valley"], len(root[1])) == ({3000}, {1000, 2000}, 10)


SQUARE = {"vertices_coords": [[0, 0], [10, 0], [10, 10], [0, 10]], "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0]]}


def test_units_inheritance_and_stray_edges(tmp_path):
    edges = [*SQUARE["edges_vertices"], [0, 2.0], ["2", 0], [3, 4]]
    frame = {"frame_inherit": True, "vertices_coords": [*SQUARE["vertices_coords"], [0, 20]]}
    (tmp_path / "a.fold").write_text(
        json.dumps({"frame_unit": "cm", "edges_vertices": edges, "file_frames": [frame]}), "utf-16"
    )
    obj = api.import_fold(tmp_path / "a.fold")
    assert [(face.normal.z, face.area) for face in obj.data.polygons] == [approx((1, 0.005))] * 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vertices_coords": None}, "vertices_coords is missing"),
        ({"faces_vertices": [[0, 1, 9]]}, r"faces_vertices\[0\]\[2\]"),
        ({"edges_assignment": ["B"]}, "each of the 4 edges"),
        ({"edges_vertices": []}, "no face"),
        ({"frame_unit": ["mm"]}, "frame_unit"),
    ],
)
def test_a_damaged_file_is_named_and_adds_nothing(tmp_path, change, cause):
    (tmp_path / "bad.fold").write_text(json.dumps(SQUARE | change))
    with pytest.raises(api.FlatworkError, match=f"bad.fold.*{cause}"):
        api.import_fold(tmp_path / "bad.fold")
    assert not any(census())
