"""Every script and command in the manual is run: here, or by `.ci/run` where it installs or runs the tests."""

import json
import re
import shlex
import shutil
import struct
import subprocess
import sys
import types
from pathlib import Path

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api, cli
from support import command
from support.data import ROOT
from support.operators import MAP_FILE, PICTURE, saved
from support.scenes import points

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = [
    (page.stem, kind, code)
    for page in PAGES
    for kind, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
]
SCRIPTS = [(page, code) for page, kind, code in BLOCKS if kind == "python"]
RECIPES = {match[1]: code for _, code in SCRIPTS if (match := re.match(r"# (\w+\.py)\n", code))}
LINES = [line.partition(" #")[0].strip() for _, kind, code in BLOCKS if kind == "sh" for line in code.splitlines()]
OURS = [line for line in LINES if re.match(r"flatwork |blender .*-c flatwork ", line)]
RECIPE_LINES = {name: next(line for line in LINES if f"--python {name}" in line) for name in RECIPES}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/saved/format_1", tmp_path / "work"))
    Path("project.blend").rename("level.blend")
    saved(Path("tower.dd2vtt"), MAP_FILE)
    saved(Path("print.png"), PICTURE)
    shutil.copy(ROOT / "docs/carton.svg", "carton.svg")
    if not bpy.app.binary_path:  # installed with pip, the package has another name
        monkeypatch.setitem(sys.modules, "bl_ext.user_default.flatwork", types.SimpleNamespace(api=api))


def picks_tests(line):
    """Whether a command runs some of the tests, by paths and a name that are there."""
    match = re.fullmatch(r"uv run pytest((?: tests/\S+)+)(?: -k (\w+))?", line)
    paths = [ROOT / path for path in match[1].split()] if match else []
    is_named = not (match and match[2]) or re.search(rf"def test_\w*{match[2]}", paths[0].read_text("utf-8"))
    return bool(paths and all(path.exists() for path in paths) and is_named)


def test_no_block_is_left_out():
    assert {kind for _, kind, _ in BLOCKS} == {"python", "sh"}
    scripts = "".join(path.read_text() for path in (*(ROOT / ".ci").iterdir(), ROOT / "docs/pictures.sh"))
    others = [part for line in LINES if line not in (*OURS, *RECIPE_LINES.values()) for part in line.split(" && ")]
    assert others
    others = [part for part in others if not picks_tests(part)]
    assert [part for part in others if part not in scripts] == []


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            assert (page.parent / target).is_file(), (page.name, target)
            assert (
                not heading or f"# {heading.replace('-', ' ')}\n" in (page.parent / target).read_text("utf-8").lower()
            )


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=page) for page, code in SCRIPTS if code not in RECIPES.values()]
)
def test_a_script_runs(code):
    exec(code, {"api": api})


@pytest.mark.parametrize("line", OURS)
@pytest.mark.thorough
def test_a_command_runs(line):
    words, before = shlex.split(line), set(Path().rglob("*.png"))
    if words[0] == "blender":
        subprocess.run(command.flatwork(*words[4:], blend=words[1]), check=True)
    else:
        assert cli.main(words[1:]) == 0
    assert set(Path().rglob("*.png")) > before


def run_recipe(name, monkeypatch):
    words = shlex.split(RECIPE_LINES[name])
    if bpy.app.binary_path:
        Path(name).write_text(RECIPES[name])
        monkeypatch.setenv("PWD", str(Path.cwd()))  # where Blender looks for a file
        subprocess.run(words, executable=bpy.app.binary_path, check=True)
        return
    monkeypatch.setattr(sys, "argv", words)
    for blend in (word for word in words if word.endswith(".blend")):
        bpy.ops.wm.open_mainfile(filepath=str(Path(blend).absolute()))
    exec(RECIPES[name], {})


def test_every_recipe_has_a_test():
    assert sorted(RECIPES) == ["hits.py", "leaflet.py", "tokens.py"]


def test_portraits_become_tokens(monkeypatch):
    Path("portraits").mkdir()
    for name in ("Ana é.png", "Bo.PNG", "notes.txt"):
        saved(Path("portraits", name), PICTURE)
    run_recipe("tokens.py", monkeypatch)
    data = Path("tokens.glb").read_bytes()
    content = json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])
    assert (sorted(node["name"] for node in content["nodes"]), len(content["images"])) == (["Ana é", "Bo"], 2)


def test_a_leaflet_folds_in_its_glb(monkeypatch):
    run_recipe("leaflet.py", monkeypatch)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(Path("leaflet.glb").absolute()))
    (skin,) = (obj for obj in bpy.data.objects if obj.type == "MESH" and obj.parent)
    for frame, size in ((1, (0.297, 0.21, 0.0002)), (49, (0.1, 0.21, 0.0006))):
        bpy.context.scene.frame_set(frame)
        assert np.ptp(points(skin), axis=0) == approx(size, rel=0.02)


def test_pixels_become_hits(monkeypatch):
    saved(Path("pixels.json"), [[80.5, 10.25], [99, 1]])
    run_recipe("hits.py", monkeypatch)
    hit, miss = json.loads(Path("hits.json").read_text())
    assert (hit["object"], hit["location"], miss) == ("Token", approx([30.5, 0.25, 0], abs=1e-4), None)
