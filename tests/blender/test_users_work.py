"""What users add to Flatwork's results, hide or delete is never lost or misread."""

from math import pi
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from support.fog import at, key, plane
from support.fold import crossing_panels, right_over, sheet
from support.scenes import grid, points


def folded():
    right_over(obj := sheet(thickness=0.01), 0.5)
    return obj


@pytest.mark.parametrize("add", [lambda o: o.shape_key_add(), lambda o: o.vertex_groups.new().add([0], 1, "REPLACE")])
@pytest.mark.parametrize(
    ("make", "group", "name"), [(api.add_disc, "flatwork_disc", "fill"), (folded, "flatwork_fold", "progress")]
)
def test_shape_keys_and_weights_pause_rebuilding(add, make, group, name):
    add(obj := make())
    before = points(obj)
    setattr(getattr(obj, group), name, 0.5)
    assert "edited by hand" in getattr(obj, group).problem
    assert np.array_equal(points(obj), before)


def test_discarding_edits_drops_shape_keys_that_no_longer_fit():
    disc = api.add_disc()
    disc.shape_key_add()
    disc.flatwork_disc.radius = 2
    bpy.ops.flatwork.settle_disc(action="DISCARD")
    assert points(disc).max() == 2


def test_a_copied_disc_material_is_the_users():
    disc = api.add_disc()
    original, mine = disc.active_material, disc.active_material.copy()
    api.add_disc()
    mine.name, disc.active_material = "A Copy", mine
    disc.flatwork_disc.tint = (1, 0, 0, 1)
    assert (disc.active_material, api.add_disc().active_material) == (mine, original)


def test_a_keyed_disc_is_refused_a_fold_and_a_still_one_folds():
    keyed, still = api.add_disc(), api.add_disc()
    keyed.keyframe_insert("flatwork_disc.fill")
    bpy.context.scene.frame_set(2)
    with pytest.raises(api.FlatworkError, match="keyed fill"):
        right_over(keyed, 0)
    right_over(still, 0, angle=pi / 2)
    assert points(still)[:, 2].max() == approx(1, abs=0.01)


def test_a_viewer_that_is_disabled_in_viewports_still_moves(tmp_path):
    floor, viewer = plane(), api.add_viewer((0, 0, 0), sight_range=2)
    viewer.hide_viewport, viewer.location = True, (-7, 7, 0)
    assert at(api.bake_fog(floor, resolution=40, blur=0).visible, -7, 7) == 1
    key(viewer, "location", {1: (-7, 0, 0), 3: (7, 0, 0)})
    assert api.bake_fog(floor, resolution=40, blur=0, frames=(1, 3), directory=tmp_path).explored[20, 4:36].all()
    assert viewer.hide_viewport


def test_an_unsaved_file_leaves_another_projects_frames_alone(tmp_path):
    for last in (5, 2):
        bpy.ops.wm.read_homefile(use_empty=True)
        api.add_viewer((0, 0, 0))
        floor = plane()
        for _ in range(2):
            api.bake_fog(floor, resolution=8, frames=(1, last), directory=tmp_path)
    assert [len(list(folder.glob("*.png"))) for folder in sorted(tmp_path.iterdir())] == [6, 3]


def test_what_is_explored_is_not_stretched_with_the_plane():
    floor = plane()
    api.add_viewer((0, 0, 0))
    floor.flatwork_fog.accumulate, floor.flatwork_fog.resolution = True, 16
    api.bake_fog(floor)
    floor.scale *= 2
    with pytest.raises(api.FlatworkError, match="another size"):
        api.bake_fog(floor)


def test_exports_and_rigs_take_the_sheet_as_it_now_is(tmp_path):
    obj = folded()
    obj.data.materials.append(None)
    obj.scale, obj.material_slots[0].link = (0.2, 0.2, 0.2), "OBJECT"
    obj.material_slots[0].material = material = bpy.data.materials.new("Print")
    api.export_fold(obj, tmp_path / "sheet.svg")
    assert ElementTree.parse(tmp_path / "sheet.svg").getroot().get("width") == "200.0000mm"
    assert api.rig_fold(obj).children[0].material_slots[0].material == material


@pytest.mark.thorough
def test_random_folds_in_3d_never_cross_without_a_warning():
    rng, clean = np.random.default_rng(0), 0
    for _ in range(150):
        obj = grid()
        for _ in range(3):
            try:
                api.fold(obj, *rng.integers(0, 5, (2, 2)) / 4, angle=rng.choice([pi / 2, -pi / 2, pi]))
            except api.FlatworkError:
                continue
        if obj.flatwork_fold.steps and not any(step.warning for step in obj.flatwork_fold.steps):
            assert not crossing_panels(obj)
            clean += 1
        bpy.data.objects.remove(obj)
    assert clean > 75


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("images", lambda block: api.add_disc(block)),
        ("collections", lambda block: api.add_disc(collection=block)),
        ("collections", lambda block: api.bake_fog(plane(), obstacles=block)),
        ("objects", lambda block: api.pick([(0, 0)], camera=block)),
        ("objects", lambda block: right_over(block, 0)),
    ],
)
def test_a_deleted_data_block_is_named(kind, call):
    blocks = getattr(bpy.data, kind)
    block = blocks.new("Gone", *{"images": (1, 1), "collections": (), "objects": (None,)}[kind])
    blocks.remove(block)
    with pytest.raises(api.FlatworkError, match="deleted"):
        call(block)


@pytest.mark.parametrize("solid", [False, True])
def test_scrubbing_gives_what_a_whole_rebuild_gives(solid):
    obj = grid(4, 2, 8, 4)
    obj.scale, settings = (1, 2, 1), obj.flatwork_fold
    right_over(obj, 2.2)
    api.fold(obj, (2, 1.9, 0), (0, 2.1, 0))
    settings.solid = solid
    for progress in (1.9, 1.2, 1, 0.7, 0.1, 0, 0.4, 2):
        settings.progress = progress
        scrubbed = points(obj), settings.fingerprint
        assert not settings.problem
        bpy.ops.flatwork.discard_fold_edits()
        assert (np.array_equal(points(obj), scrubbed[0]), settings.fingerprint) == (True, scrubbed[1])


@pytest.mark.parametrize(
    "edit",
    [
        lambda mesh: setattr(mesh.vertices[0].co, "z", 0.5),
        lambda mesh: setattr(mesh.uv_layers[0].data[0].uv, "x", 0.3),
        lambda mesh: mesh.flip_normals(),
    ],
)
def test_a_hand_edit_pauses_scrubbing(edit):
    obj = folded()
    obj.flatwork_fold.progress = 0.6
    edit(obj.data)
    before, obj.flatwork_fold.progress = points(obj), 0.5
    assert ("edited by hand" in obj.flatwork_fold.problem, np.array_equal(points(obj), before)) == (True, True)


def test_scrubbing_follows_a_change_to_the_flat_sheet():
    settings = (obj := folded()).flatwork_fold
    settings.progress = 0.6
    settings.source.uv_layers[0].data[0].uv = (7, 7)
    settings.progress = 0.5
    assert max(item.uv.x for item in obj.data.uv_layers[0].data) == 7
