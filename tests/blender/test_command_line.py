import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import cli
from flatwork.formats import png
from flatwork.tools.fog.jobs import command_line
from support.command import flatwork
from support.data import ROOT
from support.fog import at
from support.operators import MAP_FILE, saved
from support.scenes import pixels_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/saved/format_1", tmp_path / "Mes données"))
    saved(Path("la tour é.dd2vtt"), MAP_FILE)
    return Path.cwd()


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def result_of(arguments, capsys):
    assert cli.main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out.splitlines()[-1])


def test_a_blend_file_gives_textures_and_one_json_object_and_stays_as_it_is(folder):
    before = contents(folder)
    run = subprocess.run(flatwork("fog", "--plane", "Still", "--json", blend="project.blend"), capture_output=True)
    result = json.loads(run.stdout)
    assert (run.returncode, result["plane"], result["width"]) == (0, "Still", 40)
    assert sorted(map(Path, result["files"])) == sorted((folder / "project-fog").iterdir())
    assert before.items() <= contents(folder).items()
    masks, overlay = (pixels_of(folder / f"project-fog/project_{name}.png") for name in ("fog", "overlay"))
    x, y = np.meshgrid(*[np.arange(-9.75, 10, 0.5)] * 2)
    seen = (np.hypot(x - 2, y) <= 5) & (x < 4)
    assert (np.array_equal(masks[..., 0], seen), np.array_equal(overlay[..., 3], ~seen)) == (True, True)
    assert result["explored"] == approx(seen.mean())


def test_a_folder_of_portraits_gives_tokens_or_a_glb(folder, capsys):
    Path("my party").mkdir()
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[:, :4] = (0, 200, 0, 255)
    for name in ("Ana é.png", "Bo.PNG", "._Bo.png", "notes.txt"):
        saved(Path("my party", name), png.encode(pixels) if name[0] in "AB" else b"other")
    arguments = ["disc", "my party", "--border", "0.25", "--border-color", "#c9a227", "--background", "00f"]
    files = result_of([*arguments, "--size", "16"], capsys)["files"]
    assert [Path(file).relative_to(folder).as_posix() for file in files] == [
        f"my party-tokens/{n}.png" for n in ("Ana_é", "Bo")
    ]
    row = np.rint(255 * pixels_of(files[0])[8, [1, 4, 11]])
    assert row == approx(np.array([(201, 162, 39, 255), (0, 200, 0, 255), (0, 0, 255, 255)]), abs=1)

    assert cli.main([*arguments, "--output", "my party-tokens"]) == 1
    assert "pass --overwrite" in capsys.readouterr().err
    (glb,) = result_of([*arguments, "--glb", "--thickness", "0.1", "--outline", "polygon"], capsys)["files"]
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=glb)
    assert {obj.name: round(obj.dimensions.z, 4) for obj in bpy.data.objects} == {"Ana é": 0.1, "Bo": 0.1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["project.blend"], "not an image"),
        (["project_Walk_fog", "--border", "1"], "too wide"),
        (["windows"], "no picture in the folder"),
    ],
)
def test_tokens_that_cannot_be_made_leave_nothing(arguments, cause, folder, capsys):
    before = contents(folder)
    assert (cli.main(["disc", *arguments]), cause in capsys.readouterr().err, contents(folder)) == (1, True, before)


def test_a_dieline_gives_one_printed_carton_that_folds_and_a_picture_of_it(folder, capsys):
    shutil.copy(ROOT / "docs/carton.svg", "boîte.svg")
    art = np.zeros((16, 21, 4), np.uint8)
    art[4:12, :, ::3] = 255  # red walls, and bare flaps
    saved(Path("art.png"), png.encode(art))
    arguments = ["fold", "boîte.svg", "--artwork", "art.png", "--board", "kraft", "--width", "32"]
    result = result_of([*arguments, "--frames-per-step", "2"], capsys)
    assert (result["size_mm"], result["steps"], result["warning"]) == (approx([60, 40, 80], abs=3.5), 10, "")
    model, picture = result["files"]
    wall, corner = pixels_of(picture)[[14, 0], [14, 0]]
    assert (wall[0] > 0.5 > 0.3 > wall[1], corner[3]) == (True, 0)

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    (skin,) = (obj for obj in bpy.data.objects if obj.modifiers)
    sizes = []
    for frame in (1, 100):
        bpy.context.scene.frame_set(frame)
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        sizes += np.ptp([shown.matrix_world @ vertex.co for vertex in shown.data.vertices], axis=0).tolist()
    assert np.array(sizes) * 1000 == approx([212, 0.5, 160, *result["size_mm"]], abs=0.05)
    (image,) = (own for own in bpy.data.images if own.size[0] == 21)
    assert np.reshape(image.pixels[:], (16, 21, 4))[[0, 8], 0, :3] * 255 == approx(
        np.array([(190, 152, 106), (255, 0, 0)])
    )

    before = contents(folder)
    for more in (["--output", result["folder"]], ["--role", "creases=ignore"], ["--artwork", "none.png"]):
        assert (cli.main([*arguments, *more]), contents(folder)) == (1, before)


def test_a_map_is_seen_from_given_places(folder, capsys):
    arguments = ["fog", "la tour é.dd2vtt", "--viewer", "2", "3", "--resolution", "8", "--blur", "0", "--player-map"]
    assert result_of([*arguments, "--range", "20"], capsys)["explored"] == 0.5
    assert pixels_of(folder / "la_tour_é-fog/la_tour_é_players.png")[0, :, 0] == approx([0.78, 0.78, 0, 0], abs=0.03)
    both = result_of([*arguments, "--viewer", "6", "3", "--range", "1"], capsys)
    assert (both["explored"], Path(both["folder"]).name) == (8 / 48, "la_tour_é-fog-2")


def test_an_animation_replaces_a_longer_one_only_when_asked(folder, capsys):
    arguments = ["fog", "project.blend", "--plane", "Walk", "--output", "out", "--frames", "1"]
    result_of([*arguments, "5"], capsys)
    assert at(pixels_of(folder / "out/project_frames/fog_0001.png")[..., 0], -8, 0) == 1
    before = contents(folder)
    assert (cli.main([*arguments, "2"]), "--overwrite" in capsys.readouterr().err) == (1, True)
    assert contents(folder) == before
    assert result_of([*arguments, "2", "--overwrite"], capsys)["frames"] == [1, 2]
    assert len(list(folder.glob("out/project_frames/*.png"))) == 3


def test_a_frame_and_the_planes_settings_can_be_chosen(folder, capsys):
    result_of(
        ["fog", "project.blend", "--plane", "Still", "--frame", "1", "--sight", "height", "--obstacles", "Walls"],
        capsys,
    )
    masks = pixels_of(folder / "project-fog/project_fog.png")[..., 0]
    assert (at(masks, -8, 0), at(masks, 2, 0)) == (1, 0)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "COMMAND"),
        ("fog project.blend --frames 1", 2, "expected 2"),
        ("fog", 1, "Name a .blend"),
        ("fog nothing.blend", 1, "no file"),
        ("fog broken.blend", 1, "Cannot read"),
        ("fog broken.uvtt", 1, "not valid JSON"),
        ("fog art/sprites.png", 1, "must end in .blend"),
        ("fog project.blend --plane Nothing", 1, "no object named 'Nothing'"),
        ("fog project.blend --plane Camera --viewer 0 0", 1, "must be a mesh"),
        ("fog project.blend --team 7", 1, "no viewer on team 7"),
        ("fog project.blend --resolution 99999", 1, "16,384"),
        ("fog project.blend --range nan", 1, "--range"),
        ("fog project.blend --frames 9 1", 1, "must run forward"),
        ("fog project.blend --player-map", 1, "no picture"),
        ("fog project.blend --output project.blend/out", 1, "Cannot write"),
        ("demo --width 0", 1, "width"),
    ],
)
def test_an_error_is_a_message_and_a_status_and_writes_nothing(arguments, status, cause, folder, capsys):
    for name in ("broken.blend", "broken.uvtt"):
        saved(folder / name, b"not what it says")
    before = contents(folder)
    assert cli.main(arguments.split()) == status
    errors = capsys.readouterr().err
    assert (cause in errors, "Traceback" in errors, "Unexpected" in errors) == (True, False, False)
    assert contents(folder) == before


def test_a_fault_of_flatworks_own_has_a_traceback_only_on_request(monkeypatch, capsys):
    monkeypatch.setattr(command_line, "export_fog", None)
    for flags in ([], ["--traceback"]):
        assert cli.main(["fog", "project.blend", *flags]) == 1
        assert ("Traceback" in capsys.readouterr().err) == bool(flags)


def test_every_option_has_help(capsys):
    for name, command in cli.parser()._subparsers._group_actions[0].choices.items():
        assert cli.main([name, "--help"]) == 0
        assert f"flatwork {name}" in capsys.readouterr().out
        assert all(action.help for action in command._actions)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal and signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_an_interrupted_run_leaves_nothing(stop, folder):
    before, (screen, terminal) = contents(folder), os.openpty()
    command = flatwork("fog", "--frames", 1, 90_000, "--output", "out/deep", blend="project.blend")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        deadline = time.monotonic() + 60
        while not list(folder.rglob(".flatwork.*/**/fog_0003.png")) and time.monotonic() < deadline:
            time.sleep(0.05)
        process.send_signal(stop)
        try:
            assert (process.wait(30), process.stdout.read()) == (130, b"")
        finally:
            process.kill()
    os.close(terminal)
    shown = os.read(screen, 1 << 16).decode()
    assert ("]   0%" in shown, "Interrupted" in shown, "Traceback" in shown) == (True, True, False)
    assert contents(folder) == before


@pytest.mark.parametrize("tool", cli.TOOLS)
@pytest.mark.thorough
def test_the_demo_writes_a_scene_and_its_picture(tool, folder, capsys):
    assert cli.main(["demo", "--tool", tool, "--width", "64"]) == 0
    made = folder / "flatwork-demo"
    assert str(made) in capsys.readouterr().out
    assert len(np.unique(pixels_of(made / f"{tool}.png").reshape(-1, 4), axis=0)) > 100
    assert cli.main(["demo", "--tool", tool, "--output", str(made)]) == 1
    assert "exists" in capsys.readouterr().err
    bpy.ops.wm.open_mainfile(filepath=str(made / f"{tool}.blend"))
    beside = [Path(bpy.path.abspath(image.filepath)) for image in bpy.data.images if image.source == "SEQUENCE"]
    assert [(file.is_file(), file.parent.parent) for file in beside] == [(True, made)] * 2 * (tool == "fog")
    assert all(image.packed_file for image in bpy.data.images if image.source not in ("VIEWER", "SEQUENCE"))


@pytest.mark.thorough
def test_the_installed_command_runs_all_four_tools(folder):
    run = subprocess.run(flatwork("demo", "--width", 16, "--json"), capture_output=True, text=True)
    assert (run.returncode, "Error" in run.stderr) == (0, False)
    assert [Path(file).stat().st_size > 0 for file in json.loads(run.stdout)["files"]] == [True] * 8


@pytest.mark.parametrize("file", ["project.blend", "la tour é.dd2vtt"])
def test_the_command_opens_a_file_that_is_named_after_it(file):
    run = subprocess.run(flatwork("fog", file, "--resolution", 8, "--json"), capture_output=True, check=True)
    assert 0 < json.loads(run.stdout)["explored"] < 1
