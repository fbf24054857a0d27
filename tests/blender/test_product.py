"""The add-on as a whole."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

import flatwork
from flatwork import api
from support import acceptance
from support.data import ROOT, shared
from support.scenes import top_camera


def test_a_ring_is_made_from_a_png():
    image = bpy.data.images.load(str(shared("atlas/multi-pack-1.png")))
    bpy.ops.flatwork.add_disc(shape="RING", image=image.name, location=(1, 2, 3))
    ring = bpy.context.object
    assert (len(ring.data.polygons), ring.flatwork_disc.image, tuple(ring.location)) == (64, image, (1, 2, 3))


def test_a_sheet_is_folded_three_times():
    sheet = acceptance.picture_sheet()
    bpy.ops.flatwork.fold(a=(2, 0, 0), b=(2, 4, 0))
    bpy.ops.flatwork.fold(a=(0, 4, 0), b=(0, 0, 0), gesture="DRAG")
    bpy.ops.flatwork.fold(a=(1, 0, 0), b=(2, 1, 0), gesture="CREASE")
    acceptance.check_folded_three_times(sheet)


def test_a_pixel_on_lesotho_hits_lesotho():
    _, names = acceptance.countries()
    top_camera((28.2, -29.5), width=16)
    assert [names[face] for face in api.pick([(32, 32), (10, 32)]).face] == ["Lesotho", "South Africa"]


def test_fog_is_baked_for_two_viewers():
    things = acceptance.cubes_and_suzanne()
    viewers = [api.add_viewer(spot, sight_range=9, eye_height=0.55) for spot in ((-3, 1.5, 0), (2.5, -2, 0))]
    bpy.ops.mesh.primitive_plane_add()
    floor = bpy.context.object
    floor.scale = (10, 10, 1)
    bpy.context.view_layer.update()
    for thing in things:
        thing.select_set(True)
    bpy.ops.flatwork.add_obstacles()
    bpy.ops.flatwork.bake_fog(resolution=128, reveal=0, blur=0.4)
    acceptance.check_baked_sight(floor, things, viewers)


def traces():
    handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    functions = [function for group in handlers if isinstance(group, list) for function in group]
    for menu in (bpy.types.VIEW3D_MT_mesh_add, bpy.types.VIEW3D_MT_edit_mesh, bpy.types.TOPBAR_MT_file_import):
        functions += getattr(menu.draw, "_draw_funcs", [])
    owners = (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager)
    names = [*dir(bpy.types), *(p.identifier for owner in owners for p in owner.bl_rna.properties)]
    return sorted(name for name in (*names, *(f.__module__ for f in functions)) if "flatwork" in name.lower())


def test_disabling_leaves_nothing_behind():
    enabled = traces()
    flatwork.unregister()
    assert traces() == []
    flatwork.register()
    assert traces() == enabled != []


def test_the_package_and_the_extension_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]


@pytest.mark.skipif(bool(bpy.app.binary_path), reason="in the executable, every test runs against the installed zip")
@pytest.mark.parametrize("way", ["zip", "clone"])
def test_the_extension_installs_in_a_clean_blender(way, tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    archive = tmp_path / "flatwork.zip"
    if way == "zip":
        builder = next(Path(bpy.utils.resource_path("LOCAL")).rglob("blender_ext.py"))
        subprocess.run([sys.executable, builder, "build", "--output-filepath", archive], cwd=ROOT, check=True)
        subprocess.run([sys.executable, builder, "validate", archive], check=True)
        tops = {name.split("/")[0] for name in zipfile.ZipFile(archive).namelist()}
        assert tops == {"__init__.py", "addon", "blender_manifest.toml", "LICENSE"}
        install = f"bpy.ops.extensions.package_install_files(filepath={str(archive)!r}, repo='user_default')"
    else:
        shutil.copytree(ROOT, tmp_path / "extensions/user_default/flatwork", ignore=shutil.ignore_patterns(".*"))
        install = ""
    script = f"""
import bpy, os
{install}
for switch in ("enable", "disable", "enable"):
    getattr(bpy.ops.preferences, f"addon_{{switch}}")(module="bl_ext.user_default.flatwork")
    assert hasattr(bpy.types.Object, "flatwork_disc") == (switch == "enable")
from bl_ext.user_default.flatwork import api
assert len(api.add_disc().data.polygons) == 64
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
