"""Durations, a rig that is updated in place, and one carton in a .glb."""

import json
import struct

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from pytest import approx

from flatwork import api
from flatwork.tools.fold.jobs.export_glb import export_glb
from support.cartons import tray
from support.fold import right_over, sheet
from support.operators import chosen, state
from support.scenes import box, census, evaluated, image_of, points, reopen


def at_frame(obj, frame):
    bpy.context.scene.frame_set(frame)
    return points(obj)


def apart(these, those):
    """How far the furthest of these points is from all of those."""
    return np.linalg.norm(these[:, None] - those, axis=2).min(axis=1).max()


def all_data():
    return [*census(), *(len(getattr(bpy.data, kind)) for kind in ("actions", "armatures", "scenes"))]


def content(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])


def test_a_duration_stretches_its_step_in_the_rig_and_not_on_the_slider():
    obj = sheet(4, 1)
    right_over(obj, 3, angle=np.pi / 2)
    right_over(obj, 1, angle=np.pi / 2)
    first, second = obj.flatwork_fold.steps
    first.duration, second.duration, obj.flatwork_fold.progress = 3, 0.5, 0.5
    assert points(obj)[:, 2].max() == approx(np.sin(np.pi / 4))
    rig = api.rig_fold(obj, frames_per_step=4)
    heights = [at_frame(rig.children[0], frame)[:, 2].max() for frame in (1, 5, 13, 15)]
    assert heights == approx([0, np.sin(np.pi / 6), 1, 2], abs=1e-5)
    assert tuple(rig.animation_data.action.frame_range) == (1, 15)

    first.duration, second.duration, second.together = 0.3, 0.3, True  # pooled, and rounded to whole frames
    assert tuple(api.rig_fold(obj, frames_per_step=4).animation_data.action.frame_range) == (1, 3)


def test_an_updated_rig_plays_the_new_steps_where_the_user_has_put_it(tmp_path):
    rig = api.rig_fold(tray(), frames_per_step=2)
    rig.name, rig.parent, rig.location = "Mine", box((0, 0, 4), (1, 1, 5)), (7, 0, 0)
    rig.children[0].modifiers.new("Weld", "WELD").show_viewport = False
    rig.keyframe_insert("location", frame=1)
    rig.hide_set(True)
    reopen(tmp_path / "a.blend")
    obj, rig = bpy.data.objects["Tray"], bpy.data.objects["Mine"]
    (skin,) = rig.children
    obj.flatwork_fold.steps[4].angle, obj.flatwork_fold.steps[0].mute = 0.5, True
    before = all_data()
    assert api.rig_fold(obj, frames_per_step=3, rig=rig) == rig
    assert (all_data(), rig.children, rig.hide_get(), rig.flatwork_rig.warning) == (before, (skin,), True, "")
    assert apart(np.add(points(obj), (7.5, 0.5, 4.5)), at_frame(skin, 16)) < 1e-4
    assert [modifier.type for modifier in skin.modifiers] == ["ARMATURE", "WELD"]
    rig.location.x = 0
    assert apart(np.add(points(obj), (7.5, 0.5, 4.5)), at_frame(skin, 17)) < 1e-4  # its own key is still there


def test_what_hangs_on_a_bone_stays_on_its_paper():
    obj = tray(thickness=0)
    rig = api.rig_fold(obj, frames_per_step=1)
    lid = max(rig.data.bones, key=lambda bone: bone.head_local.y).name
    label = bpy.data.objects.new("Label", None)
    bpy.context.collection.objects.link(label)
    label.parent, label.parent_type, label.parent_bone = rig, "BONE", lid
    bpy.context.scene.frame_set(1)
    label.matrix_world = Matrix.Translation((0, 2, 0))
    for muted, expected in ((0, (0, 0, 1)), (4, (0, 0.5, 1.5))):  # the panels are numbered anew; the lid's is gone
        obj.flatwork_fold.steps[muted].mute = True
        api.rig_fold(obj, frames_per_step=1, rig=rig)
        bpy.context.scene.frame_set(6)
        assert evaluated(label).matrix_world.translation[:] == approx(expected, abs=1e-5)


def test_hand_edits_to_a_rig_are_kept_and_named():
    obj = tray()
    obj.data.materials.append(bpy.data.materials.new("Print"))
    rig = api.rig_fold(obj, frames_per_step=2)
    (skin,) = rig.children
    skin.data.materials[0] = gold = bpy.data.materials.new("Gold")
    skin.data.vertices[0].co.z = 9
    rig.pose.bones[1].keyframe_insert("location", frame=99)
    api.rig_fold(obj, frames_per_step=2, rig=rig)
    _, action, _, mesh, _ = rig.flatwork_rig.warning.replace("rig's", "").split("'")
    assert (bpy.data.actions[action].frame_range[1], bpy.data.meshes[mesh].vertices[0].co.z) == (99, 9)
    assert (skin.data.materials[0], at_frame(skin, 11)[:, 2].max()) == (gold, approx(1, abs=0.05))


def test_the_button_updates_and_a_script_adds():
    obj = tray()
    bpy.ops.flatwork.rig_fold(frames_per_step=1, in_place=True)
    rig = bpy.context.object
    (skin,) = rig.children
    for active in (rig, skin):
        chosen(active)
        bpy.ops.flatwork.rig_fold(frames_per_step=2, in_place=True)
    bpy.ops.flatwork.edit_fold_steps()
    assert (bpy.context.object, bpy.context.visible_objects) == (obj, [obj])
    bpy.ops.flatwork.rig_fold(frames_per_step=3, in_place=True)
    assert (set(bpy.context.visible_objects), rig.animation_data.action.frame_range[1]) == ({rig, skin}, 16)

    bpy.ops.flatwork.edit_fold_steps()
    bpy.ops.flatwork.rig_fold(frames_per_step=1)
    assert len(bpy.data.armatures) == 2
    twin = obj.copy()
    bpy.context.collection.objects.link(twin)
    chosen(twin)
    bpy.ops.flatwork.rig_fold(frames_per_step=1, in_place=True)
    assert len(bpy.data.armatures) == 3


def test_a_rig_that_knows_nothing_of_its_sheet_is_found_by_name_and_updated():
    obj = tray()
    rig = api.rig_fold(obj, frames_per_step=1)
    rig.property_unset("flatwork_rig")
    for bone in rig.data.bones:
        bone.id_properties_clear()
    obj.flatwork_fold.steps[4].angle = 0
    bpy.ops.flatwork.rig_fold(frames_per_step=1, in_place=True)
    assert (len(bpy.data.armatures), rig.flatwork_rig.warning.count("kept")) == (1, 2)
    assert apart(points(obj), at_frame(rig.children[0], 6)) < 1e-4


def test_only_a_folds_rig_is_updated():
    obj = tray()
    bpy.ops.object.armature_add()
    for other in (bpy.context.object, obj, "Rig"):
        with pytest.raises(api.FlatworkError, match="not the rig"):
            api.rig_fold(obj, rig=other)


def test_a_glb_has_one_animated_carton_in_metres_and_the_scene_is_as_it_was(tmp_path):
    obj = tray()
    obj.data.materials.append(api.add_disc(image_of(np.ones((4, 4, 4)))).active_material)
    api.rig_fold(obj, frames_per_step=1)
    bpy.context.scene.unit_settings.scale_length = 0.1
    bpy.context.scene.frame_set(3)
    obj.flatwork_fold.progress = 3.5
    half_way = points(obj)
    obj.flatwork_fold.progress = 5
    closed = points(obj)
    chosen(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    before = state(), all_data()
    file = export_glb(obj, tmp_path / "tray é", frames_per_step=2)
    assert (state(), all_data(), bpy.context.scene.frame_current, obj.mode) == (*before, 3, "EDIT")
    assert [len(content(file)[kind]) for kind in ("scenes", "meshes", "skins", "animations", "images")] == [1] * 5

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "tray é.glb"))
    (skin,) = (other for other in bpy.data.objects if other.type == "MESH" and other.parent)
    assert np.ptp(at_frame(skin, 1), axis=0) == approx((0.3, 0.4, 0), abs=1e-4)
    assert apart(half_way / 10, at_frame(skin, 8)) < 1e-4
    assert apart(closed / 10, at_frame(skin, 11)) < 1e-4


def test_blenders_own_export_has_the_carton_that_shows(tmp_path):
    def exported():
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
        return [len(content(tmp_path / "a.glb").get(kind, ())) for kind in ("meshes", "animations")]

    tray()
    bpy.ops.flatwork.rig_fold(frames_per_step=1)
    assert exported() == [1, 1]
    bpy.ops.flatwork.edit_fold_steps()
    assert exported() == [1, 0]
