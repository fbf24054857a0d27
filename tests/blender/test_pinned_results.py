"""What each release saved is rebuilt as that release rebuilt it."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest

from flatwork.core.disc import mapping, shape
from flatwork.core.fog import level, picture
from flatwork.core.fold import paper, replay
from flatwork.host import caches
from flatwork.host.sheets import state
from flatwork.host.upgrades import FORMAT
from flatwork.tools.fog.data import frame_folder
from support import pinned
from support.data import ROOT


@pytest.fixture(autouse=True)
def nothing_remembered():
    """A remembered result would hide a planted change, and a planted one must not outlive its test."""
    caches.clear()
    yield
    caches.clear()


def changed(version, group, folder, names=None):
    """The objects of one tool whose snapshots differ from the pinned ones."""
    copy = shutil.copytree(ROOT / f"tests/saved/format_{version}/pinned", folder / "copy")
    bpy.ops.wm.open_mainfile(filepath=str(copy / "pinned.blend"))
    with np.load(copy / "snapshots.npz") as archive:
        saved = {key: archive[key] for key in archive if key.startswith(group)}
    now = {}
    for name in names or {key.split("/")[1] for key in saved}:
        now |= pinned.snapshots(bpy.data.objects[name], group)
    assert names or now.keys() == saved.keys()
    return {key.split("/")[1] for key in now if pinned.differs(key, saved[key], now[key])}


@pytest.mark.parametrize("group", pinned.GROUPS)
@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_saved_project_rebuilds_as_it_did(version, group, tmp_path):
    assert changed(version, group, tmp_path) == set()


def with_step(**changes):
    """Replays each step with some of its fields changed."""

    def altered(step):
        return replace(step, **{name: change(step) for name, change in changes.items() if hasattr(step, name)})

    def plant(fold):
        return lambda sheet, step, *rest: fold(sheet, altered(step), *rest)

    return replay, "fold", plant


def with_placement(**changes):
    return mapping, "to_sprite", lambda real: lambda placement, *rest: real(replace(placement, **changes), *rest)


SHEETS = ("All", "Top", "Flap", "Selected", "Edges", "Anchored", "Unfold", "Muted", "Part Way", "Solid", "Scaled")
# What is planted, where, and the objects that must show it.
PLANTS = {
    "reversed folds": ("fold", with_step(angle=lambda step: -step.angle), SHEETS),
    "every layer folds": ("fold", with_step(layers=lambda _: "ALL"), ("Top", "Flap", "Selected")),
    "another step is opened": ("fold", with_step(opens=lambda step: step.opens and 0), ("Unfold",)),
    "no rim": ("fold", (paper.Stock, "of", lambda real: lambda *given: replace(real(*given), rim=False)), ("Solid",)),
    "whole steps only": ("fold", (state, "shares", lambda real: lambda at, *rest: real(int(at), *rest)), ("Part Way",)),
    "one fit": ("disc", with_placement(fit="COVER"), ("Contained", "Fan", "Keyed")),
    "no repeat": ("disc", with_placement(repeat=1), ("Polar",)),
    "no pan": ("disc", with_placement(pan=(0, 0)), ("Circle",)),
    "fewer rungs": ("disc", (shape, "CAP_RUNGS", lambda rungs: rungs - 1), ("Parts", "Keyed")),
    "the first sprite": (
        "disc",
        (mapping, "to_image", lambda real: lambda sprite, *rest: real(replace(sprite, x=0), *rest)),
        ("Repeated", "Unnamed", "Cell", "Trimmed"),
    ),
    "a turned picture": ("disc", with_placement(rotation=-np.pi / 2), ("Sideways",)),
    "no reveal": ("fog", (level, "near", lambda real: lambda a, b, _, rows: real(a, b, 1e-6, rows)), ("Still", "Walk")),
    "less blur": ("fog", (picture, "_ramp", lambda real: lambda squares, _: real(squares, 1)), ("Still", "Height")),
    "swapped channels": (
        "fog",
        (frame_folder, "write_frame", lambda real: lambda folder, number, a, b: real(folder, number, b, a)),
        ("Walk",),
    ),
}


@pytest.mark.thorough
@pytest.mark.parametrize("name", PLANTS)
def test_the_snapshots_catch_a_planted_change(name, monkeypatch, tmp_path):
    group, (owner, attribute, plant), objects = PLANTS[name]
    monkeypatch.setattr(owner, attribute, plant(getattr(owner, attribute)))
    for number, obj in enumerate(objects):
        try:
            found = changed(1, group, tmp_path / str(number), [obj])
        except AssertionError:  # it no longer rebuilds at all
            found = {obj}
        assert found == {obj}
