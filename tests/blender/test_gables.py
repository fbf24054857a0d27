"""Cartons with gussets and gable tops. Each is held against the box that it was drawn for, and a `BVHTree`."""

from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

from flatwork import api
from flatwork.host import mesh as meshes
from support import dielines, layers
from support.data import shared
from support.fold import crossing_panels, faults
from support.scenes import points

THICKNESS = 0.0004


def assembled(path, **options):
    obj = api.import_dieline(path, **options)
    obj.flatwork_fold.thickness = THICKNESS
    api.assemble(obj)
    return obj


def size(obj):
    return sorted(np.ptp(points(obj), axis=0) * 1000)


@pytest.mark.parametrize(
    ("dieline", "collapses"),
    [
        (dielines.gusset_tray(), 1),
        (dielines.gusset_tray(60, 60, 25), 1),
        (dielines.with_lid(dielines.gusset_tray(), wings=False), 1),
        (dielines.milk_carton(), 2),
        (dielines.milk_carton(seam=6), 2),
        (dielines.gable_box(), 0),
    ],
)
def test_it_closes_to_its_size_with_nothing_crossing(dieline, collapses, tmp_path):
    obj = assembled(dielines.saved(tmp_path / "a.svg", dieline))
    layers_added = (size(obj) - np.sort(dieline.size)) / (1000 * THICKNESS)
    assert (layers_added.min() > 0, layers_added.max() < (16 if collapses == 2 else 7)) == (True, True)
    assert [step.kind for step in obj.flatwork_fold.steps].count("COLLAPSE") == collapses
    assert (faults(obj), crossing_panels(obj), obj.flatwork_fold.assembly_report) == ([], [], "")


@pytest.mark.thorough
def test_gussets_that_are_too_wide_for_the_inside_go_outside(tmp_path):
    obj = assembled(dielines.saved(tmp_path / "a.svg", dielines.gusset_tray(50, 50, 70)))
    assert (faults(obj), crossing_panels(obj), np.ptp(points(obj)[:, 2])) == ([], [], approx(0.07, abs=0.001))


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.thorough
def test_a_milk_carton_stands_on_its_flat_end_whichever_way_up_it_is_drawn(way, tmp_path):
    dieline = dielines.milk_carton()
    lines = [[np.array(line) * way for line in own] for own in (dieline.cuts(), dieline.creases)]
    file = dielines.svg(tmp_path / "a.svg", *zip((dielines.CUT, dielines.CREASE), lines))
    bpy.ops.flatwork.import_dieline(filepath=str(file))
    standing = points(bpy.context.object)
    assert np.ptp(standing[standing[:, 2] > 0.18, :2], axis=0).min() < 0.005


@pytest.mark.thorough
def test_a_trays_walls_lean_until_they_meet_and_it_is_rigid_on_the_way(tmp_path):
    dieline = dielines.gusset_tray(lean=15)
    obj = assembled(dielines.saved(tmp_path / "a.svg", dieline))
    assert (size(obj)[1:], faults(obj)) == (approx(np.sort(dieline.size)[1:] + 4, abs=4), [])
    for obj.flatwork_fold.progress in (0.2, 0.6, 0.9):
        assert layers.stretches(obj, 2) == approx(1, abs=1e-3)


@pytest.mark.parametrize("degrees", [90, 50, -90])
def test_selected_edges_raise_the_walls_by_the_angle_and_the_gussets_follow(degrees, tmp_path):
    obj = api.import_dieline(dielines.saved(tmp_path / "a.svg", dielines.gusset_tray()))
    obj.data.polygons.active = max(obj.data.polygons, key=lambda face: face.area).index
    obj.flatwork_fold.thickness = 0
    edges = meshes.edges(obj.data)
    flat = np.linalg.norm(np.diff(points(obj)[edges], axis=1), axis=2)
    api.fold_along_edges(obj, angle=degrees * pi / 180)
    walls = [face.normal.z for face in obj.data.polygons if len(face.vertices) == 4]
    assert sorted(walls) == approx([np.cos(degrees * pi / 180)] * 4 + [1], abs=1e-4)
    assert (np.sign(points(obj)[:, 2].sum()), faults(obj)) == (np.sign(degrees), [])
    assert np.linalg.norm(np.diff(points(obj)[edges], axis=1), axis=2) == approx(flat, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "expected"), [("gable-box.dxf", (110.2, 155, 184.2)), ("handle-K016A.svg", (120, 199, 200))]
)
@pytest.mark.thorough
def test_a_sample_gable_box_has_its_handles_back_to_back(name, expected):
    obj = assembled(shared(f"dielines/{name}"))
    assert (size(obj), faults(obj), crossing_panels(obj)) == (approx(np.add(expected, 1), abs=1.5), [], [])
    handles = [
        face
        for face in obj.data.polygons
        if face.center.y > points(obj)[:, 1].max() - 0.04 and abs(face.normal.z) > 0.999 and face.area > 1e-4
    ]
    assert {round(face.normal.z) for face in handles} == {1, -1}
    assert 0.9 * THICKNESS < np.ptp([face.center.z for face in handles]) < 0.002
