"""Assembling cartons, judged on the finished mesh: by its size, by rays from outside, and by Blender's overlap test."""

import json
from math import pi, radians

import bpy
import numpy as np
import pytest
import shapely
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from pytest import approx

from flatwork import api
from flatwork.host import mesh as meshes
from support import dielines
from support.data import DATA, ROOT, shared
from support.dielines import CREASE, CUT, KINDS, closed, rectangle, saved, svg
from support.scenes import grid, points

CARTONS = [path.name for path in sorted(DATA.glob("dielines/*")) if path.suffix in (".svg", ".dxf")] or ["none"]
CARTONS = [name for name in CARTONS if name not in ("gable-box.dxf", "handle-K016A.svg")]  # see test_gables
PAGE = 2000


def assembled(path, **options):
    api.assemble(obj := api.import_dieline(path, **options))
    return obj


def faults(obj):
    return [
        (step.name, step.problem or step.warning) for step in obj.flatwork_fold.steps if step.problem or step.warning
    ]


def size(obj):
    return np.sort(np.ptp(points(obj), axis=0)) * 1000


def crossings(obj):
    """How many pairs of triangles pass through each other, those of the rounded creases included."""
    spots = points(obj) * 1000
    triangles = meshes.fetch(obj.data.loop_triangles, "vertices", np.uint32, 3)
    normals = meshes.fetch(obj.data.loop_triangles, "normal", np.float32, 3)
    tree = BVHTree.FromPolygons(spots.tolist(), triangles.tolist(), all_triangles=True)
    a, b = np.array(tree.overlap(tree), int).reshape(-1, 2).T
    heights = [
        np.einsum("nij,nj->ni", spots[triangles[p]] - spots[triangles[q, :1]], normals[q]) for p, q in ((a, b), (b, a))
    ]
    straddle = np.all([(own.max(axis=1) > 2e-3) & (own.min(axis=1) < -2e-3) for own in heights], axis=0)
    return int((straddle & ~(triangles[a, :, None] == triangles[b, None]).any(axis=(1, 2))).sum())


class Carton:
    """An assembled dieline, whose faces know their panels by their UVs."""

    def __init__(self, dieline, folder, **options):
        self.dieline = dieline
        self.obj = assembled(saved(folder / "a.svg", dieline), **options)

    def panel_of(self, face):
        uv = self.obj.data.uv_layers[0].data
        ring = (np.array([uv[corner].uv for corner in face.loop_indices]) - 0.5) * PAGE
        spot = shapely.Polygon(ring).representative_point()
        return next(
            name for name, own in self.dieline.panels.items() if shapely.Polygon(own).buffer(1e-3).contains(spot)
        )

    def faces(self):
        strips = self.obj.data.attributes["flatwork_crease"].data
        return [face for face in self.obj.data.polygons if not strips[face.index].value]

    def layers_through(self, name):
        """The panels that a ray meets on its way in, through the middle of one."""
        faces = self.faces()
        face = next(face for face in faces if self.panel_of(face) == name)
        outward = face.normal * np.sign(face.normal.dot(face.center - Vector(points(self.obj).mean(axis=0))))
        tree = BVHTree.FromPolygons(points(self.obj).tolist(), [own.vertices[:] for own in faces])
        start, found = face.center + outward * 0.005, []
        while (hit := tree.ray_cast(start, -outward, 0.01))[0] is not None:
            found.append(self.panel_of(faces[hit[2]]))
            start = hit[0] - outward * 1e-5
        return found


@pytest.mark.parametrize("name", CARTONS)
def test_a_real_dieline_assembles_to_its_listed_size(name):
    facts = json.loads(shared("dielines/facts.json").read_text())[name]
    obj = assembled(shared(f"dielines/{name}"))
    settings = obj.flatwork_fold
    assert size(obj) == approx(sorted(facts["box_mm"]), abs=4.5 * settings.thickness * 1000)
    assert (faults(obj), crossings(obj)) == ([], 0)
    assert "Check" not in settings.assembly_report
    settings.thickness = 0.003
    assert (faults(obj), crossings(obj)) == ([], 0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.thorough
def test_each_kind_of_box_gets_its_own_angles_with_the_print_outside(kind, tmp_path):
    dieline = KINDS[kind]()
    carton = Carton(dieline, tmp_path)
    steps = carton.obj.flatwork_fold.steps
    assert sorted(-np.degrees(step.angle) for step in steps) == approx(sorted(dieline.turns), abs=0.05)
    assert (faults(carton.obj), crossings(carton.obj)) == ([], 0)
    assert len({step.name for step in steps}) == len(steps)
    middle = Vector(points(carton.obj).mean(axis=0))
    walls = [face for face in carton.faces() if carton.panel_of(face).startswith(("wall", "floor", "lid"))]
    assert all(face.normal.dot(face.center - middle) > 0 for face in walls)


@pytest.mark.thorough
@pytest.mark.parametrize("kind", KINDS)
def test_a_box_is_the_same_turned_mirrored_and_of_any_size(kind, tmp_path):
    dieline = KINDS[kind]()
    random = np.random.default_rng(len(kind))
    matrix = np.array(Matrix.Rotation(random.uniform(0, 7), 2)) * [-1, 1] * random.choice([0.3, 2.5])
    lines = (CUT, random.permutation(dieline.cuts()) @ matrix), (CREASE, random.permutation(dieline.creases) @ matrix)
    obj = assembled(svg(tmp_path / "a.svg", *lines))
    assert sorted(-np.degrees(step.angle) for step in obj.flatwork_fold.steps) == approx(
        sorted(dieline.turns), abs=0.05
    )
    assert (faults(obj), crossings(obj)) == ([], 0)


@pytest.mark.parametrize(
    ("kind", "through", "layers"),
    [
        ("straight tuck", "glue", ["wall 3", "glue"]),
        ("straight tuck", "top dust 1", ["top lid", "top dust 1"]),
        ("reverse tuck", "bottom tuck", ["wall 0", "bottom tuck"]),
        ("prism 6", "top tuck", ["wall 3", "top tuck"]),
        ("double wall", "corner 0 1", ["wall 3", "corner 0 1", "inner 3"]),
        ("roll end", "foot 1", ["floor", "foot 1"]),
        ("lidded tray", "wing 1", ["wall 1", "wing 1"]),
        ("clamshell", "skirt 3", ["skirt 3", "wall 0"]),
    ],
)
def test_flaps_lie_in_their_layers(kind, through, layers, tmp_path):
    assert Carton(KINDS[kind](), tmp_path).layers_through(through) == layers


def test_a_snap_lock_bottom_has_its_notched_flap_inside_and_its_tongue_outside(tmp_path):
    dieline = dielines.tube([80, 60, 80, 60], 70)
    notched = [(0, 0), (80, 0), (80, 45), (60, 45), (60, 30), (20, 30), (20, 45), (0, 45)]
    dieline.flap("notched", "wall 0", 0, 0, outline=notched)
    dieline.flap("tongue", "wall 2", 1, 0, outline=[(0, 0), (80, 0), (60, 30), (60, 45), (20, 45), (20, 30)])
    for wall in (1, 3):
        dieline.flap(f"side {wall}", f"wall {wall}", 1, 35, taper=12)
    carton = Carton(dieline, tmp_path)
    depths = {carton.panel_of(face): face.center.y for face in carton.faces()}
    assert depths["tongue"] < depths["side 1"] == approx(depths["side 3"])
    assert depths["side 1"] < depths["notched"]


@pytest.mark.parametrize("kind", ["reverse tuck", "slotted", "double wall", "prism 6"])
@pytest.mark.thorough
def test_nothing_passes_through_anything_on_the_way(kind, tmp_path):
    dieline = KINDS[kind]()
    obj = Carton(dieline, tmp_path).obj
    count = len(obj.flatwork_fold.steps)
    for progress in [*np.arange(0.3, count, 0.6), *(count - np.arange(0.02, 0.3, 0.04))]:
        obj.flatwork_fold.progress = progress
        assert not crossings(obj), progress


def test_steps_come_in_a_persons_order_with_the_lid_last(tmp_path):
    names = [step.name.rstrip(" 1234") for step in Carton(dielines.tuck_end(), tmp_path).obj.flatwork_fold.steps]
    assert names == [
        "Glue Flap",
        *["Side"] * 3,
        *["Dust Flap"] * 2,
        "Bottom Tuck",
        "Bottom Lid",
        *["Dust Flap"] * 2,
        "Tuck",
        "Lid",
    ]


def test_the_steps_are_ordinary_ones(tmp_path):
    obj = Carton(dielines.tuck_end(), tmp_path, board="KRAFT").obj
    settings, shut = obj.flatwork_fold, points(obj)
    settings.steps["Lid"].angle = 0
    assert np.ptp(points(obj)[:, 1]) * 1000 == approx(90 + 40, abs=3)
    settings.steps["Lid"].angle = -pi / 2
    assert points(obj) == approx(shut, abs=1e-7)
    api.unfold(obj)
    assert (np.ptp(points(obj)[:, 1]) * 1000, faults(obj)) == (approx(90 + 40, abs=3), [])
    bpy.ops.flatwork.remove_fold_step(index=12)
    obj.scale = (2, 2, 2)
    bpy.ops.object.transform_apply(location=False, rotation=False)
    bpy.context.view_layer.update()
    settings.progress = 0
    settings.progress = 12
    assert (points(obj), settings.problem) == (approx(2 * shut, abs=1e-6), "")
    settings.thickness = 0
    assert size(obj) == approx([80, 120, 180], abs=0.1)


def test_a_flap_that_does_not_fit_is_named(tmp_path):
    dieline = dielines.tuck_end()
    del dieline.panels["top tuck"], dieline.creases[-1]
    dieline.flap("top tuck", "top lid", 2, 150)
    obj = Carton(dieline, tmp_path).obj
    assert faults(obj)
    assert obj.flatwork_fold.assembly_report == "Check these steps, whose angles are guesses: Tuck."


def test_a_missing_crease_makes_the_body_a_guess(tmp_path):
    dieline = dielines.tuck_end()
    cuts = dieline.cuts()
    obj = assembled(svg(tmp_path / "a.svg", (CUT, cuts), (CREASE, np.delete(dieline.creases, 1, axis=0))))
    assert "guesses: Side" in obj.flatwork_fold.assembly_report


@pytest.mark.parametrize("board", ["WHITE", "CORRUGATED"])
def test_an_inner_wall_keeps_its_place_and_its_tab_finds_its_slot(board, tmp_path):
    """The lid's wings are drawn a little too wide for the inner walls, and the slots a little too far out."""
    dieline = dielines.with_lid(dielines.tray(200, 120, 40), wings=False)
    tabbed = [(0, 0), (120, 0), (120, 40), (75, 40), (75, 45), (45, 45), (45, 40), (0, 40)]
    for wall, left in ((1, 195.3), (3, 1)):
        dieline.flap(f"rim {wall}", f"wall {wall}", 2, 5)
        dieline.flap(f"inner {wall}", f"rim {wall}", 2, 0, outline=tabbed)
        dieline.windows.append(rectangle(3.7, 32, left, 44))
    lid = dieline.panels["lid"]
    lid[:, 0] += np.where(lid[:, 0] > 100, -4, 4)
    dieline.creases[8] = lid[:2]
    for side in (1, 3):
        dieline.flap(f"wing {side}", "lid", side, 30, taper=10, inset=2)
    del dieline.panels["tuck"], dieline.creases[9]
    carton = Carton(dieline, tmp_path, board=board)
    carton.obj.flatwork_fold.solid, carton.obj.flatwork_fold.back_material = False, None
    places = {carton.panel_of(face): face.center * 1000 for face in carton.faces()}
    assert places["inner 3"].x - places["wall 3"].x > 4
    assert places["inner 3"].x < places["wing 3"].x < places["wing 1"].x < places["inner 1"].x
    assert (faults(carton.obj), places["floor"].z - places["lid"].z) == ([], approx(40, abs=4))


def test_a_seal_end_carton_is_a_tube_and_a_hang_tab_folds_back(tmp_path):
    dieline = dielines.tube([70, 40, 70, 40], 110, glue=14)
    for wall in range(4):
        for end, side in dielines.ends(wall):
            dieline.flap(f"{end} {wall}", f"wall {wall}", side, 22 if wall % 2 else 39, taper=3 * (wall % 2))
    assert Carton(dieline, tmp_path).obj.flatwork_fold.steps[0].name == "Glue Flap"

    dieline = dielines.tuck_end()
    header = dieline.panels["wall 2"]
    dieline.panels["wall 2"] = np.array([*header[1:], header[3] + (0, 30), header[0] + (0, 30), header[0]])
    dieline.flap("tab", "wall 2", 3, 38)
    carton = Carton(dieline, tmp_path)
    obj, heights = carton.obj, {carton.panel_of(face): face.center.y * 1000 for face in carton.faces()}
    assert heights["top lid"] - heights["bottom lid"] == approx(90, abs=1.5)
    assert (min(step.angle for step in obj.flatwork_fold.steps), faults(obj)) == (approx(-pi), [])


def test_doors_in_a_wall_stay_flat_and_curved_creases_are_reported(tmp_path):
    dieline = dielines.tray(height=15)
    doors = [[(x, 5), (x + 15, 5), (x + 15, 20), (x, 20)] for x in (3, 50)]
    arc = [(60 + 60 * np.cos(turn), 80 - 20 * np.sin(turn)) for turn in np.linspace(0, pi, 20)]
    creases = [*dieline.creases, *([door[0], door[3]] for door in doors), arc]
    obj = assembled(svg(tmp_path / "a.svg", (CUT, [*dieline.cuts(), *doors]), (CREASE, creases)))
    assert sorted(round(step.angle, 2) for step in obj.flatwork_fold.steps) == [-1.57] * 8 + [0] * 2
    assert "curved" in obj.flatwork_fold.assembly_report


def test_a_guess_is_named_in_the_report_and_is_no_warning(tmp_path):
    obj = Carton(dielines.wedge(), tmp_path).obj
    assert (obj.flatwork_fold.assembly_report, faults(obj)) == (
        "Check these steps, whose angles are guesses: Side 1, Side 2.",
        [],
    )


def test_valleys_fold_toward_the_print(tmp_path):
    dieline = dielines.tray()
    obj = assembled(saved(tmp_path / "a.svg", dieline), roles={"#ff0000": "VALLEY"})
    assert [step.angle for step in obj.flatwork_fold.steps] == approx([pi / 2] * 8)
    assert (faults(obj), crossings(obj), points(obj)[:, 2].min()) == ([], 0, approx(0, abs=1e-6))


def test_a_plain_mesh_assembles_at_its_edges():
    obj = grid(4, 1, 4, 1)
    obj.rotation_euler = (radians(30), 0, 1)
    api.assemble(obj)
    assert [step.angle for step in obj.flatwork_fold.steps] == approx([-pi / 2] * 3)


def test_the_manuals_carton_stands_upright_with_each_label_on_its_own_wall():
    bpy.ops.flatwork.import_dieline(filepath=str(ROOT / "docs/carton.svg"), board="NONE")
    obj = bpy.context.object
    bpy.context.view_layer.update()
    spots = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices]) * 1000
    assert [*np.ptp(spots, axis=0), spots[:, 2].min()] == approx([60, 40, 80, 0], abs=1)
    # Going round it to the right, the page is read from left to right, and its top is up.
    walls = [face for face in obj.data.polygons if face.area > 0.003]
    for face in walls:
        uv = np.array([obj.data.uv_layers[0].data[corner].uv for corner in face.loop_indices]) * (212, 160)
        right, up = np.linalg.lstsq(uv - uv[0], spots[face.vertices[:],] - spots[face.vertices[0]], rcond=None)[0]
        outward = spots[face.vertices[:],].mean(axis=0) * (1, 1, 0)
        assert [*up, *right] == approx([0, 0, 1, *np.cross((0, 0, 1), outward / np.linalg.norm(outward))], abs=0.02)
    assert len(walls) == 4


def test_what_cannot_be_assembled_is_refused_and_left_as_it_is(tmp_path):
    def refused(obj, cause):
        before = points(obj), len(obj.flatwork_fold.steps)
        with pytest.raises(api.FlatworkError, match=cause):
            api.assemble(obj)
        assert (points(obj), len(obj.flatwork_fold.steps)) == (approx(before[0]), before[1])

    refused(assembled(ROOT / "docs/carton.svg"), "has steps already")
    refused(grid(), "has no creases")
    refused(grid(1100, 1, 1100, 1), "limit of 1,000 steps")
    bpy.ops.mesh.primitive_cube_add()
    refused(bpy.context.object, "is not flat")
    curve = [[(20, 0), (28, 10), (30, 20), (28, 30), (20, 40)]]
    refused(
        api.import_dieline(svg(tmp_path / "a.svg", (CUT, [closed(rectangle(60, 40))]), (CREASE, curve))), "no carton"
    )
