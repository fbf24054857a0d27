"""No bake or export takes a file from the user, or from another .blend file, on any system."""

import json
import os
import shutil
import stat
import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
import pytest

from flatwork import api
from flatwork.formats import files
from flatwork.host.upgrades import FORMAT
from support import project
from support.data import ROOT
from support.fog import plane
from support.operators import MAP_FILE, saved
from support.scenes import pixels_of, top_camera


def level(name="Map"):
    floor = plane()
    floor.name, floor.flatwork_fog.resolution = name, 8
    return floor


def bake_at(x, name="Map", **options):
    """The frames' folder."""
    viewer = bpy.data.objects.get("Viewer") or api.add_viewer((0, 0, 0), sight_range=4)
    viewer.location.x = x
    api.bake_fog(bpy.data.objects[name], **{"frames": (1, 2)} | options)
    return first_frame(name).parent


def first_frame(name="Map"):
    return Path(os.path.normpath(bpy.path.abspath(bpy.data.objects[name].flatwork_fog.sequence.filepath)))


def side_seen_in(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    return int(np.sign(np.nonzero(pixels_of(first_frame())[..., 0])[1].mean() - 3.5))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("copy", [False, True])
@pytest.mark.parametrize("again", ["first.blend", "final.blend"])
def test_after_save_as_each_file_plays_its_own_frames(again, copy, tmp_path):
    level()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "first.blend"))
    bake_at(-5)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "final.blend"), copy=copy)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / again))
    assert bake_at(3) == bake_at(5)
    bpy.ops.wm.save_mainfile()
    sides = {file.name: side_seen_in(file) for file in tmp_path.glob("*.blend")}
    assert sides == {"first.blend": -1, "final.blend": -1} | {again: 1}
    assert len(list(tmp_path.glob("*_fog*"))) == 2


@pytest.mark.parametrize("names", [("level 1", "level (1)"), ("a/level", "b/level"), ("x" * 70 + "1", "x" * 70 + "2")])
def test_two_files_with_like_names_keep_their_own_frames(names, tmp_path):
    blends = [tmp_path / f"{name}.blend" for name in names]
    for blend, x in zip(blends, (-5, 5)):
        bpy.ops.wm.read_homefile(use_empty=True)
        level()
        blend.parent.mkdir(exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(blend))
        bake_at(x, directory=tmp_path)
        bpy.ops.wm.save_mainfile()
    assert list(map(side_seen_in, blends)) == [-1, 1]


def test_a_file_that_is_baked_and_never_saved_keeps_to_one_folder(tmp_path):
    level()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    for _ in range(3):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
        assert bake_at(5) == tmp_path / "level_Map_fog"


@pytest.mark.parametrize("name", ["fog_0001.png", "fog_0009.png", "notes.txt"])
def test_what_the_user_puts_in_a_folder_of_frames_stays(name, tmp_path):
    level()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    (mine := bake_at(-5) / name).write_bytes(b"mine")
    bake_at(5)
    bpy.ops.wm.save_mainfile()
    assert (mine.read_bytes(), side_seen_in(tmp_path / "level.blend")) == (b"mine", 1)


def test_planes_whose_names_are_one_on_some_systems_get_a_folder_each(tmp_path):
    names = ["Map", "map", "MAP", "Aux", "nul", "Caf\u00e9", "Cafe\u0301"]
    for name in names:
        level(name)
    folders = [bake_at(0, name, directory=tmp_path) for name in names]
    assert len({files.loosely(folder) for folder in folders}) == len(list(tmp_path.iterdir())) == len(names)
    assert [files.safe_name(name) for name in ("Aux", "com1", "auxiliary")] == ["Aux_", "com1_", "auxiliary"]


def export_fog(path):
    if "Map" not in bpy.data.objects:
        level()
        api.add_viewer((0, 0, 0))
    api.bake_fog(bpy.data.objects["Map"])
    return api.export_fog(bpy.data.objects["Map"], path)


def hit_map(path):
    api.add_disc()
    top_camera(size=(8, 8))
    return api.bake_hit_map(path)


@pytest.mark.parametrize("content", [b'{"enemies": 3}', b'{"version": 1, "ids": []}', b"[1]", b"not JSON", b""])
@pytest.mark.parametrize("export", [export_fog, hit_map])
def test_a_json_file_of_the_users_is_kept_and_named(export, content, tmp_path):
    (tmp_path / "level.json").write_bytes(content)
    with pytest.raises(api.FlatworkError, match=r"'level\.json'"):
        export(tmp_path / "level.png")
    assert contents(tmp_path) == {tmp_path / "level.json": content}


@pytest.mark.parametrize(("export", "other"), [(export_fog, hit_map), (hit_map, export_fog)])
def test_an_export_replaces_its_own_files_until_they_are_added_to(export, other, tmp_path):
    assert export(tmp_path / "level.png") == export(tmp_path / "level.png")
    with pytest.raises(api.FlatworkError, match=r"'level\.json'"):
        other(tmp_path / "level.png")
    about = json.loads((tmp_path / "level.json").read_text())
    about.get("ids", [about])[0]["link"] = "shop"
    saved(tmp_path / "level.json", about)
    with pytest.raises(api.FlatworkError, match=r"'level\.json'"):
        export(tmp_path / "level.png")


@pytest.mark.parametrize("name", ["level_viewers.png", "level_first_seen.exr"])
def test_a_file_named_like_a_part_of_an_export_is_kept(name, tmp_path):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(api.FlatworkError, match=name):
        export_fog(tmp_path / "level.png")


@pytest.mark.parametrize("export", [export_fog, hit_map])
def test_a_picture_in_use_is_not_written_over(export, tmp_path):
    bpy.data.images.new("Art", 2, 2).save(filepath=str(tmp_path / "level.png"))
    api.add_disc(tmp_path / "level.png")
    with pytest.raises(api.FlatworkError, match="a picture that this file uses"):
        export(tmp_path / "level.png")


@contextmanager
def held_open(path, monkeypatch):
    """On Windows an open file cannot be replaced. Elsewhere it can, so that refusal is brought about."""
    replace = os.replace

    def refusing(source, target):
        if path in (Path(source), Path(target)):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch, open(path, "rb"):
        if sys.platform != "win32":
            patch.setattr(os, "replace", refusing)
        yield


@pytest.mark.parametrize("job", ["frames", "engine", "hit map"])
def test_while_a_file_is_held_open_none_is_replaced(job, tmp_path, monkeypatch):
    floor = level()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    top_camera(size=(8, 8))

    def write(x):
        if job == "frames":
            return bake_at(x, frames=(1, 3 + x // 5), directory=tmp_path / "out")
        api.add_viewer((x, 0, 0), sight_range=4)
        api.bake_fog(floor)
        api.add_disc(location=(x / 10, 0, 1))
        return (
            api.export_fog(floor, tmp_path / "out/a.png") if job == "engine" else api.bake_hit_map(tmp_path / "out/a")
        )

    write(-5)
    before = contents(tmp_path / "out")
    for path in before:
        with held_open(path, monkeypatch), pytest.raises(api.FlatworkError, match=f"{path.name}.*other program"):
            write(5)
        assert contents(tmp_path / "out") == before
    write(5)
    assert contents(tmp_path / "out") != before


def test_a_draft_is_an_ordinary_folder_beside_its_target(tmp_path):
    """On Windows a file keeps the permissions of the folder that it was made in, so that must not be a private one."""
    (ordinary := tmp_path / "ordinary").mkdir()
    with files.drafting(ordinary) as draft:
        assert (draft.parent, stat.S_IMODE(draft.stat().st_mode)) == (ordinary, stat.S_IMODE(ordinary.stat().st_mode))


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_project_that_was_saved_on_windows_works(version, tmp_path):
    folder = shutil.copytree(ROOT / f"tests/saved/format_{version}/windows", tmp_path / "copy")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "project.blend"))
    project.check(*(bpy.data.objects[name] for name in project.NAMES))
    walk = bpy.data.objects["Walk"]
    api.bake_fog(walk, frames=(1, 2))
    walk.flatwork_fog.directory = "//fog\\frames\\"
    api.bake_fog(walk, frames=(1, 2))
    assert sorted(path.parent.relative_to(folder).as_posix() for path in folder.rglob("fog_0001.png")) == [
        "fog/frames/project_Walk_fog",
        "project_Walk_fog",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="there such a path is at home")
def test_a_path_on_a_drive_of_windows_is_found_or_refused(tmp_path):
    project.build(tmp_path)
    token, walk = bpy.data.objects["Token"], bpy.data.objects["Walk"]
    token.flatwork_disc.atlas, walk.flatwork_fog.directory = "D:\\Game\\art\\sprites.json", "D:\\Game\\fog"
    assert token.flatwork_disc.problem == ""
    with pytest.raises(api.FlatworkError, match="another system"):
        api.bake_fog(walk, frames=(1, 2))


def test_a_tabletop_map_survives_being_saved_and_exported_again(tmp_path):
    floor = api.import_uvtt(saved(tmp_path / "a.uvtt", MAP_FILE))
    fog = api.bake_fog(floor, resolution=16)
    masks, first_seen, *_ = api.export_fog(floor, tmp_path / "a")
    assert np.array_equal(np.rint(pixels_of(masks)[..., 0] * 255), np.rint(fog.visible * 255))
    assert np.array_equal(pixels_of(first_seen)[..., 0] == 1, fog.first_seen == 1)
