"""A project with an assembled, printed and rigged carton, and what must hold when it is opened again."""

import bpy
import numpy as np
from pytest import approx

from flatwork import api
from flatwork.formats import png

from .dielines import double_walled, saved, with_lid
from .scenes import points

# Thicknesses and progresses at which the sheet is rebuilt.
STATES = ((0.0015, 99), (0.0015, 4.5), (0.0015, 15.9), (0.0003, 99))


def snapshots(sheet):
    found = []
    for sheet.flatwork_fold.thickness, sheet.flatwork_fold.progress in STATES:
        found.append(points(sheet))
    return found


def build(folder):
    folder.mkdir(parents=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "carton.blend"))
    (folder / "print.png").write_bytes(png.encode(np.full((4, 4, 4), (200, 30, 30, 128), np.uint8)))
    file = saved(folder / "Tray.svg", with_lid(double_walled(rim=3), wings=False))
    sheet = api.import_dieline(file, artwork=folder / "print.png", board="CORRUGATED")
    api.assemble(sheet)
    sheet.flatwork_fold.steps["Lid"].duration = 3
    api.rig_fold(sheet, frames_per_step=2)
    bpy.ops.wm.save_mainfile(compress=True)
    np.savez_compressed(folder / "snapshots.npz", *map(np.float32, snapshots(sheet)))
    file.unlink()


def check(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    sheet, rig = bpy.data.objects["Tray"], bpy.data.objects["Tray Rig"]
    frames = tuple(rig.animation_data.action.frame_range)
    api.rig_fold(sheet, frames_per_step=2, rig=rig)
    assert (tuple(rig.animation_data.action.frame_range), rig.flatwork_rig.warning) == (frames, "")
    with np.load(blend.with_name("snapshots.npz")) as expected:
        for now, then in zip(snapshots(sheet), expected.values(), strict=True):
            assert now == approx(then, abs=1e-6)
    settings = sheet.flatwork_fold
    assert (settings.problem, {step.problem or step.warning for step in settings.steps}) == ("", {""})
    assert [material.name for material in sheet.data.materials] == [
        "Tray Print",
        "Corrugated Inside",
        "Corrugated Edge",
    ]
    assert tuple(bpy.data.images["print.png"].size) == (4, 4)
