from math import pi, radians

import bmesh
import bpy
import numpy as np
import pytest
import shapely
from mathutils import Matrix, Vector
from pytest import approx

from flatwork import api
from support.fold import crossing_panels, layers_at, left_over, letters_at, panel_faces, right_over, sheet
from support.scenes import area, as_bmesh, census, corners, grid, mesh_object, points, reopen


def test_the_crease_and_the_tip_keep_their_uvs():
    obj = sheet()
    right_over(obj, 0.75)
    places, uvs = corners(obj)
    assert {(round(x, 6), round(u, 6)) for x, u in zip(places[:, 0], uvs[:, 0])} == {(0, 0), (0.75, 0.75), (0.5, 1)}
    assert sorted(face.normal.z for face in obj.data.polygons) == [-1, 1]
    assert len(obj.data.vertices) == 6


@pytest.mark.parametrize("cells", [1, 4])
def test_a_drag_across_the_diagonal_leaves_no_sliver(cells):
    obj = sheet(1, 1, cells, cells)
    api.fold(obj, (1, 1, 0), (0, 0, 0), gesture="DRAG")
    assert len(obj.data.polygons) == cells**2 + cells
    assert len(obj.data.vertices) == (cells + 1) ** 2
    assert min(face.area for face in obj.data.polygons) == approx(0.5 / cells**2)
    assert points(obj)[:, :2].sum(axis=1).max() == approx(1)


def test_progress_follows_an_arc():
    obj = sheet()
    right_over(obj, 0.5)
    obj.flatwork_fold.progress = 0.5
    places, uvs = corners(obj)
    assert places[uvs[:, 0] == 1][:, [0, 2]] == approx(0.5)


def test_a_top_fold_leaves_the_layer_under_it():
    obj = sheet(4, 1, 4, 1, thickness=0.01)
    right_over(obj, 2)
    left_over(obj, 1, layers="TOP")
    assert (letters_at(obj, 0.5), letters_at(obj, 1.5)) == ("A", "BCD")
    assert [z for z, _ in layers_at(obj, 1.5, 0.4)] == approx([0, 0.01, 0.02], abs=1e-4)


def test_moved_layers_arrive_in_reverse_order():
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 2)
    right_over(obj, 1)
    assert letters_at(obj, 0.5) == "ADCB"


def test_a_mountain_fold_goes_behind():
    obj = sheet(4, 1, 4, 1, thickness=0.01)
    right_over(obj, 3, angle=-pi)
    assert letters_at(obj, 2.5) == "DC"


def test_top_takes_as_many_layers_as_counted():
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 2)
    right_over(obj, 1)
    api.fold(obj, (0, 0.8, 0), (1, 0.8, 0), layers="TOP", count=4, angle=pi)
    assert len(layers_at(obj, 0.5, 0.9)) == 8


@pytest.mark.parametrize(
    ("options", "cause"), [({"layers": "TOP"}, "tear"), ({"angle": 7}, "angle"), ({"layers": "FLAP"}, "at")]
)
def test_a_refused_fold_changes_nothing(options, cause):
    obj = sheet(4, 1)
    right_over(obj, 2)
    before, blocks = points(obj), census()
    with pytest.raises(api.FlatworkError, match=cause):
        right_over(obj, 1, **options)
    assert np.array_equal(points(obj), before)
    assert (len(obj.flatwork_fold.steps), census()) == (1, blocks)


def test_layers_cannot_pass_through_ones_that_stay():
    obj = sheet(4, 1)
    right_over(obj, 2)
    with pytest.raises(api.FlatworkError, match="pass through"):
        left_over(obj, 1, layers="TOP", angle=-pi)


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ((2, 0), (2, 1), "Nothing lies"),
        ((2, 1), (2, 0), "whole sheet"),
        ((0.5, 0), (0.5, 0), "no length"),
        ((np.nan, 0), (1, 1), "finite"),
    ],
)
def test_a_line_that_misses_is_refused(a, b, cause):
    obj = sheet()
    with pytest.raises(api.FlatworkError, match=cause):
        api.fold(obj, a, b)
    assert obj.flatwork_fold.source is None


def test_an_angle_of_zero_is_flat_again_with_the_crease_kept():
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 2.5)
    obj.flatwork_fold.steps[0].angle = 0
    places, uvs = corners(obj)
    assert (len(obj.data.polygons), len(obj.data.vertices)) == (2, 6)
    assert places == approx(np.column_stack([uvs * (4, 1), 0 * uvs[:, 0]]))


def test_three_halvings_stack_eight_layers_in_a_closed_solid():
    obj = sheet(16, 16, thickness=0.1)
    right_over(obj, 8)
    api.fold(obj, (1, 8, 0), (0, 8, 0))
    right_over(obj, 4)
    assert [z for z, _ in layers_at(obj, 2, 3)] == approx(np.arange(8) * 0.1, abs=1e-4)
    assert not crossing_panels(obj)
    mesh = as_bmesh(obj)
    assert len(mesh.verts) - len(mesh.edges) + len(mesh.faces) == 1  # a disc: no hole where creases cross
    assert all(edge.is_contiguous or edge.is_boundary for edge in mesh.edges)
    obj.flatwork_fold.solid = True
    assert np.ptp(points(obj), axis=0) == approx(
        (4 + 0.4 + 0.1, 8 + 0.2, 0.8), abs=1e-5
    )  # with the outer creases' radii
    mesh = as_bmesh(obj)
    assert all(edge.is_contiguous for edge in mesh.edges)
    assert mesh.calc_volume(signed=True) == approx(25.6, rel=0.2)


def test_a_net_stands_its_walls_around_a_base_that_stays():
    obj = grid(3, 3, 3, 3)
    mesh = as_bmesh(obj)
    bmesh.ops.delete(mesh, geom=[f for f in mesh.faces if f.index in (0, 2, 6, 8)], context="FACES")
    mesh.to_mesh(obj.data)
    base = [(2, 1, 0), (2, 2, 0), (1, 2, 0), (1, 1, 0)]
    for a, b in zip(base, base[1:] + base[:1]):
        api.fold(obj, a, b, angle=pi / 2)
    floor, *walls = sorted(panel_faces(obj), key=lambda face: face.center.z)
    assert {tuple(obj.data.vertices[v].co) for v in floor.vertices} == set(base)
    assert [(wall.normal.z, wall.center.z) for wall in walls] == [approx((0, 0.5), abs=0.005)] * 4
    assert not crossing_panels(obj)

    # A lip on one wall, which then follows that wall.
    api.fold(obj, (2, 1, 0.8), (2, 2, 0.8), angle=pi / 2, normal=(-1, 0, 0))
    obj.flatwork_fold.steps[0].angle = 0
    assert not obj.flatwork_fold.steps[4].problem
    assert points(obj)[:, 0].max() == approx(2.8, abs=0.005)


def test_a_glue_flap_stacks_on_the_side_that_it_came_from():
    obj = sheet(4.3, 1, thickness=0.01)
    for x in (4, 3, 2, 1):
        right_over(obj, x, angle=pi / 2)
    assert [z for z, _ in layers_at(obj, 0.15, 0.5)][:2] == approx([0, 0.01], abs=1e-4)
    assert letters_at(obj, 0.15)[:2] == "AD"


def test_a_leaflet_scaled_to_a4_rolls_with_its_short_panel_inside():
    obj = sheet(thickness=0.0002)
    obj.scale, obj.flatwork_fold.solid = (0.297, 0.21, 1), True
    right_over(obj, 0.2)
    right_over(obj, 0.1)
    assert np.ptp(points(obj), axis=0) == approx((0.1, 0.21, 0.0006), rel=0.006)
    places, uvs = corners(obj)
    assert places[uvs[:, 0] == 1, 2] == approx(0.0002, abs=0.000101)


@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 0.5, 7), (-2, 1, 1), (1e-3, 1e-3, 1e-3)])
def test_any_transform_folds_as_a_rigid_turn_in_the_world(scale):
    obj = grid(1, 1, 3, 3)
    obj.location, obj.rotation_euler, obj.scale = np.array([5, -3, 2]) * abs(scale[0]), (0.4, 1.1, -2), scale
    obj.flatwork_fold.thickness = 0
    matrix = Matrix.LocRotScale(obj.location, obj.rotation_euler, obj.scale)
    a, b = matrix @ Vector((0.2, 0, 0)), matrix @ Vector((0.9, 1, 0))
    api.fold(obj, a, b, angle=radians(70))
    right = (b - a).cross(obj.rotation_euler.to_matrix().col[2])
    for place, uv in zip(*corners(obj)):
        flat = matrix @ Vector((*uv, 0)) - a
        expected = a + (Matrix.Rotation(radians(70), 3, a - b) @ flat if flat.dot(right) > 0 else flat)
        assert place == approx(np.array(expected), abs=2e-5 * max(map(abs, scale)))


def comb():
    outline = [(0, 0), (5, 0), (5, 3), (4, 3), (4, 1), (3, 1), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    obj = mesh_object(outline, [range(12)])
    obj.data.uv_layers.new().data.foreach_set("uv", np.ravel(outline).astype(np.float32))
    return obj


@pytest.mark.parametrize(("y", "faces"), [(2, 4), (1, 4), (0.5, 2)])
def test_a_concave_face_splits_into_its_real_pieces(y, faces):
    obj = comb()
    obj.flatwork_fold.thickness = 0
    api.fold(obj, (1, y), (0, y))
    assert (len(obj.data.polygons), area(obj)) == (faces, approx(11))
    assert not obj.data.validate()


def test_a_flap_fold_takes_one_tooth():
    obj = comb()
    api.fold(obj, (1, 2), (0, 2), layers="FLAP", at=(2.5, 2.5))
    assert [len(layers_at(obj, x, 1.5)) for x in (0.5, 2.5, 4.5)] == [1, 2, 1]
    assert len(panel_faces(obj)) == 2


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.thorough
def test_random_folds_keep_lengths_and_keep_layers_apart(seed):
    rng = np.random.default_rng(seed)
    obj = [comb, lambda: grid(1, 1, 5, 4), lambda: api.add_disc(shape="RING", width=0.6, segments=12), grid][seed % 4]()
    flat_area, (places, uvs) = area(obj), corners(obj)
    to_flat = np.ptp(places[:, 0]) / np.ptp(uvs[:, 0])
    thickness = obj.flatwork_fold.thickness
    while len(obj.flatwork_fold.steps) < 5:
        spots = points(obj)[[v for face in obj.data.polygons[:200] for v in face.vertices]] * (1, 1, 0)
        a, b = spots[rng.integers(len(spots), size=(2, 2))].mean(axis=1)
        options = {
            "angle": rng.choice([-pi, pi]),
            "layers": rng.choice(["ALL", "TOP", "FLAP"]),
            "count": rng.integers(1, 4),
        }
        try:
            api.fold(obj, a, b, at=spots[rng.integers(len(spots))], gesture=rng.choice(["CREASE", "DRAG"]), **options)
        except api.FlatworkError:
            continue
    assert not any(step.problem for step in obj.flatwork_fold.steps)
    faces, (places, uvs) = panel_faces(obj), corners(obj)
    assert sum(face.area for face in faces) == approx(flat_area, rel=1e-4)
    for face in faces:
        folded, flat = places[list(face.loop_indices)], uvs[list(face.loop_indices)] * to_flat
        assert np.linalg.norm(folded - folded[0], axis=1) == approx(np.linalg.norm(flat - flat[0], axis=1), abs=2e-4)
    shapes = [shapely.Polygon(places[list(face.loop_indices), :2]).buffer(-5e-4) for face in faces]
    for i, j in shapely.STRtree(shapes).query(shapes, predicate="intersects").T:
        assert i == j or abs(faces[i].center.z - faces[j].center.z) > thickness * 0.999
    obj.flatwork_fold.solid = True
    mesh = as_bmesh(obj)
    assert all(edge.is_contiguous for edge in mesh.edges)


def test_selected_faces_are_cut_free_and_stay_selected():
    obj = sheet(4, 3, 1, 3, thickness=0.01)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    list(bmesh.from_edit_mesh(obj.data).faces)[1].select_set(True)
    for x in (2, 1):
        assert bpy.ops.flatwork.fold(a=(x, 0, 0), b=(x, 1, 0)) == {"FINISHED"}
        assert obj.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    assert [len(layers_at(obj, x, y)) for x, y in ((0.5, 1.5), (1.5, 1.5), (3, 1.5), (3, 0.5), (0.5, 2.5))] == [
        4,
        0,
        0,
        1,
        1,
    ]
    assert sum(face.area for face in panel_faces(obj) if face.select) == approx(4)


def test_attributes_carry_over():
    obj = sheet(2, 1, 2, 1)
    mesh = obj.data
    mesh.uv_layers.new(name="Second").active_render = True
    mesh.attributes.new("x", "FLOAT", "POINT").data.foreach_set("value", [v.co.x for v in mesh.vertices])
    mesh.materials.append(bpy.data.materials.new("One"))
    mesh.materials.append(bpy.data.materials.new("Two"))
    mesh.polygons[1].material_index = 1
    next(edge for edge in mesh.edges if set(edge.vertices) == {1, 2}).use_seam = True
    obj.vertex_groups.new(name="Tip").add([2, 5], 1, "REPLACE")
    right_over(obj, 1.25)
    mesh = obj.data
    flat_x = np.array([item.value for item in mesh.attributes["x"].data])
    assert flat_x[[loop.vertex_index for loop in mesh.loops]] == approx(2 * corners(obj)[1][:, 0])
    assert [sum(g.weight for g in v.groups) for v in mesh.vertices] == approx(np.maximum(flat_x - 1, 0))
    assert sorted(face.material_index for face in mesh.polygons) == [0, 1, 1]
    assert sorted(sorted(flat_x[list(e.vertices)]) for e in mesh.edges if e.use_seam) == [[1, 1.25], [1.25, 2]]
    assert [(layer.name, layer.active_render) for layer in mesh.uv_layers] == [("UVMap", False), ("Second", True)]
    assert (obj.vertex_groups.keys(), len(mesh.materials)) == (["Tip"], 2)


def test_a_step_that_no_longer_works_is_marked_and_kept():
    obj = sheet(4, 1)
    right_over(obj, 3.5)
    right_over(obj, 3)
    first, second = obj.flatwork_fold.steps
    first.a.x = first.b.x = 2
    assert "Nothing lies" in second.problem
    first.mute = True
    assert (second.problem, points(obj)[:, 0].max()) == ("", approx(3))
    bpy.ops.flatwork.remove_fold_step(index=1)
    assert points(obj)[:, 0].max() == approx(4)


def test_a_hand_edit_pauses_rebuilding_until_it_is_settled():
    obj = sheet()
    right_over(obj, 0.5)
    obj.data.vertices[0].co.z = 3
    obj.flatwork_fold.progress = 0
    assert "edited by hand" in obj.flatwork_fold.problem
    assert points(obj)[:, 2].max() == 3
    bpy.ops.flatwork.discard_fold_edits()
    assert np.ptp(points(obj), axis=0) == approx((1, 1, 0))
    bpy.ops.flatwork.apply_folds()
    assert (len(obj.flatwork_fold.steps), len(bpy.data.meshes)) == (0, 1)


def test_a_saved_sheet_and_its_duplicate_fold_on_independently(tmp_path):
    obj = sheet(4, 1, thickness=0.01)
    right_over(obj, 2)
    bpy.context.collection.objects.link(obj.copy())
    reopen(tmp_path / "sheet.blend")
    obj, twin = bpy.data.objects
    right_over(twin, 1)
    assert (len(layers_at(obj, 0.5, 0.5)), letters_at(twin, 0.5)) == (2, "ADCB")


def test_a_curved_mesh_is_refused_with_the_reason():
    bpy.ops.mesh.primitive_monkey_add()
    with pytest.raises(api.FlatworkError, match="curved"):
        right_over(bpy.context.object, 0)


@pytest.mark.thorough
def test_ten_halvings_give_1024_layers_of_convex_faces_with_their_colours():
    obj = sheet(32, 32, thickness=0.001)
    colours = obj.data.color_attributes.new("Ink", "FLOAT_COLOR", "CORNER")
    colours.data.foreach_set("color", np.pad(corners(obj)[1], ((0, 0), (0, 2))).ravel().tolist())
    for half in (16, 8, 4, 2, 1):
        right_over(obj, half)
        api.fold(obj, (1, half, 0), (0, half, 0))
    faces = panel_faces(obj)
    assert sorted(face.center.z for face in faces) == approx(np.arange(1024) * 0.001, abs=1e-5)
    assert [face.area for face in faces] == approx([1] * 1024, abs=1e-4)
    ink = obj.data.color_attributes["Ink"].data
    assert np.array([ink[n].color[:2] for n in range(4096)]) == approx(corners(obj)[1][:4096])
