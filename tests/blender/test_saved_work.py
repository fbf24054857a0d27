"""Each tool's result stays whole and editable, wherever its file goes."""

import json
import shutil
from dataclasses import make_dataclass

import bpy
import numpy as np
import pytest
from pytest import approx

import flatwork
from flatwork import api
from flatwork.core.fog.shadows import Eye
from flatwork.host.caches import Kept
from flatwork.host.upgrades import FORMAT
from flatwork.tools.fog.data import digests
from flatwork.tools.fog.ui import monitor
from support import keep, project, saved_carton, saved_origami, saved_tokens
from support.data import ROOT
from support.operators import chosen, state_of
from support.scenes import render_without_addon


@pytest.fixture
def folder(tmp_path):
    project.build(tmp_path / "Mes données")
    return tmp_path / "Mes données"


def results(pattern="{}"):
    return [bpy.data.objects[pattern.format(name)] for name in project.NAMES]


def test_a_renamed_result_reopens(folder):
    for kind in ("objects", "meshes", "materials", "images", "node_groups", "collections", "actions"):
        for block in list(getattr(bpy.data, kind)):
            block.name = f"My {block.name} 雾"
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "project.blend"))
    project.check(*results("My {} 雾"))


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_independent(folder, linked):
    before = [state_of(obj) for obj in results()]
    chosen(*results())
    bpy.ops.object.duplicate(linked=linked)
    project.check(*results("{}.001"))
    assert [state_of(obj) for obj in results()] == before
    project.check(*results())


def test_a_result_is_appended_to_a_file_in_another_folder(folder, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"))
    bpy.ops.wm.append(directory=f"{folder}/project.blend/Object/", files=[{"name": name} for name in project.NAMES])
    project.check(*results())


def test_the_project_folder_moves(folder, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(folder.rename(tmp_path / "moved") / "project.blend"))
    project.check(*results())


def test_a_file_is_saved_to_another_folder(folder, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"))
    bpy.ops.wm.revert_mainfile()
    project.check(*results())


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_file_that_blender_4_2_saved_in_each_format_opens_and_plays(version, tmp_path):
    blend = shutil.copytree(ROOT / f"tests/saved/format_{version}", tmp_path / "copy") / "project.blend"
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    assert bpy.data.version[:2] == (4, 2)
    assert [monitor.update(floor).out_of_date for floor in results()[3:]] == [False, False]
    project.check(*results())
    first, last = render_without_addon(blend, [1, 5]).values()
    assert [np.count_nonzero(frame[:, 82:86, 3]) for frame in (first, last)] == [0, 4]  # the dial
    assert [last[10, 80].tolist(), last[10, 52, 3]] == [approx([1, 0, 0, 1], abs=0.02), 0]  # the token, the viewer


@pytest.mark.parametrize("version", range(2, FORMAT + 1))
def test_a_saved_level_plays_is_up_to_date_and_gives_its_materials_back(version, tmp_path):
    keep.check(shutil.copytree(ROOT / f"tests/saved/format_{version}/level", tmp_path / "copy") / "level.blend")


@pytest.mark.parametrize("version", range(2, FORMAT + 1))
def test_a_saved_carton_rebuilds_as_it_did_and_updates_its_rig(version, tmp_path):
    folder = shutil.copytree(ROOT / f"tests/saved/format_{version}/carton", tmp_path / "copy")
    saved_carton.check(folder / "carton.blend")


@pytest.mark.parametrize("version", range(3, FORMAT + 1))
def test_saved_origami_rebuilds_as_it_did(version, tmp_path):
    folder = shutil.copytree(ROOT / f"tests/saved/format_{version}/origami", tmp_path / "copy")
    saved_origami.check(folder / "origami.blend")


@pytest.mark.parametrize("version", range(4, FORMAT + 1))
def test_saved_tokens_play_without_the_addon_and_rebuild_as_they_did(version, tmp_path):
    saved_tokens.check(
        shutil.copytree(ROOT / f"tests/saved/format_{version}/tokens", tmp_path / "copy") / "tokens.blend"
    )


def test_data_of_a_newer_format_is_left_alone_with_a_message(folder):
    token, _, leaflet, still, walk = results()
    groups = token.flatwork_disc, leaflet.flatwork_fold, still.flatwork_fog
    for group, name, value in zip(groups, ("fill", "progress", "explored_color"), (0.5, 0.5, (1, 0, 0, 1))):
        assert group.version == FORMAT
        group.version += 1
        before = state_of(group.id_data)
        setattr(group, name, value)
        assert (state_of(group.id_data), "newer Flatwork" in group.problem) == (before, True)

    manifest = folder / "project_Walk_fog/flatwork_fog.json"
    assert json.loads(manifest.read_text())["version"] == FORMAT
    manifest.write_text(json.dumps({"version": FORMAT + 1}))
    frames = {file: file.read_bytes() for file in manifest.parent.iterdir()}
    with pytest.raises(api.FlatworkError, match="newer Flatwork"):
        api.bake_fog(walk, frames=(1, 2))
    assert {file: file.read_bytes() for file in manifest.parent.iterdir()} == frames


def test_a_new_field_counts_in_a_bakes_digest_only_once_it_is_set():
    later = make_dataclass("Eye", [("dark_range", float, 0.1)], bases=(Eye,), frozen=True)
    eyes = Eye(1, 2, 3, 4), later(1, 2, 3, 4, dark_range=float(np.float32(0.1))), later(1, 2, 3, 4, dark_range=5.0)
    old, same, other = (digests.of_eye(eye, (10, 10)) for eye in eyes)
    assert old == same != other
    assert digests.Digests.from_text("[[1, 2], 3, 4, 5]") == digests.Digests([1, 2], 3, 4)


@pytest.mark.parametrize("event", ["load", "undo", "disable"])
def test_nothing_is_remembered_across_a_change_of_blenders_data(event):
    kept = Kept(object)
    before = kept()
    assert kept() is before
    if event == "load":
        bpy.ops.wm.read_homefile(use_empty=True)
    elif event == "undo":
        for name in ("One", "Two"):
            bpy.ops.ed.undo_push(message=name)
        bpy.ops.ed.undo()
    else:
        flatwork.unregister()
        flatwork.register()
    assert kept() is not before
