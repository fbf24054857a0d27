"""A project with a crane, a woven pinwheel, a curl and a gusset tray, and what must hold when it is opened again."""

import bpy
import numpy as np
from pytest import approx

from flatwork import api
from flatwork.examples import fold

from .dielines import gusset_tray, saved
from .scenes import points

NAMES = ("Crane", "Pinwheel", "Page", "Tray")
# Each sheet is rebuilt at these multiples of its thickness, and these distances before the end of its steps.
STATES = ((2, 0), (0.5, 0.4))


def snapshots():
    found = []
    for sheet in (bpy.data.objects[name] for name in NAMES):
        settings = sheet.flatwork_fold
        for factor, left in STATES:
            settings.thickness *= factor
            settings.progress = len(settings.steps) - left
            found.append(points(sheet)[::7])
    return found


def build(folder):
    folder.mkdir(parents=True)
    fold.crane(), fold.page()
    api.rig_fold(fold.pinwheel(), frames_per_step=2)
    tray = api.import_dieline(file := saved(folder / "Tray.svg", gusset_tray()), board="PAPER")
    api.assemble(tray)
    for image in list(bpy.data.images):
        bpy.data.images.remove(image)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "origami.blend"), compress=True)
    np.savez_compressed(folder / "snapshots.npz", *map(np.float32, snapshots()))
    file.unlink()


def check(blend):
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    with np.load(blend.with_name("snapshots.npz")) as expected:
        for now, then in zip(snapshots(), expected.values(), strict=True):
            assert now == approx(then, abs=1e-5)
    for settings in (bpy.data.objects[name].flatwork_fold for name in NAMES):
        assert (settings.problem, {step.problem or step.warning for step in settings.steps}) == ("", {""})
    assert api.rig_fold(bpy.data.objects["Pinwheel"], rig=bpy.data.objects["Pinwheel Rig"]).flatwork_rig.warning == ""
