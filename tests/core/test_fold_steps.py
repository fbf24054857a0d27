"""Folding without Blender. The oracles are conserved lengths, GEOS, and a strip of paper followed by hand."""

from dataclasses import dataclass, replace
from math import pi

import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork.core.fold import convex, replay, runs
from flatwork.core.fold.diagram import describe, layer_offsets
from flatwork.core.fold.layer_order import LayerOrder
from flatwork.core.fold.motion import pose, shares
from flatwork.core.fold.move import Move, layer_order_of
from flatwork.core.fold.panels import unfolded
from flatwork.core.fold.paper import Stock, paper
from flatwork.core.fold.pattern import Pattern, extend
from flatwork.core.fold.refusals import FoldRefused, FoldTears
from flatwork.core.fold.regions import faces_in, regions_of
from flatwork.core.fold.rig import Rig
from flatwork.core.fold.sheet import Pose
from flatwork.core.fold.split import split
from flatwork.core.fold.steps import Cut, LineStep, Step, UnfoldStep, fold
from flatwork.core.geometry import Polygons, length, transform
from flatwork.core.jobs import finish

UP = np.array([0.0, 0, 1])
THICKNESS = 0.01


def grid(width, height, columns=1, rows=1):
    x, y = np.meshgrid(np.linspace(0, width, columns + 1), np.linspace(0, height, rows + 1))
    first = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    corners = (first + np.array([0, 1, columns + 2, columns + 1])).ravel()
    vertices = np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()])
    return Polygons(vertices, corners, 4 * np.arange(columns * rows + 1))


def sheet_of(*size):
    mesh = grid(*size)
    return unfolded(mesh, np.arange(len(mesh.corners)))


def line(a, b, angle=pi, **more):
    return LineStep(np.array([*a, 0.0]), np.array([*b, 0.0]), UP, angle, **more)


def right_over(x, angle=pi, **more):
    return line((x, 0), (x, 1), angle, **more)


def folded(sheet, *steps):
    for step in steps:
        sheet = fold(sheet, step, THICKNESS)
    return sheet


def faces_of(mesh, vertices=None):
    points = (mesh.vertices if vertices is None else vertices)[mesh.corners, :2]
    return np.array([shapely.Polygon(ring) for ring in np.split(points, mesh.starts[1:-1])])


def crumpled(seed, count=4, last_angle=pi):
    """A sheet after flat folds along random lines, and each of those steps."""
    rng, sheet, steps = np.random.default_rng(seed), sheet_of(4, 3, 3, 2), []
    for number in range(count):
        a = sheet.centre[rng.integers(sheet.count), :2]
        angle = rng.choice([-1, 1]) * (last_angle if number == count - 1 else pi)
        steps.append(line(a, a + rng.normal(size=2), angle))
        sheet = folded(sheet, steps[-1])
    return sheet, steps


@pytest.mark.parametrize("seed", range(12))
def test_flat_folds_put_each_point_where_mirroring_it_does(seed):
    sheet, steps = crumpled(seed)
    points = sheet.pattern.mesh.vertices[:, :2].copy()
    for step in steps:
        right = np.cross(step.b - step.a, UP)[:2] / length(step.b - step.a)
        points -= 2 * np.outer(np.maximum((points - step.a[:2]) @ right, 0), right)
    assert sheet.positions() == approx(np.pad(points, ((0, 0), (0, 1))), abs=2e-4)
    assert shapely.area(faces_of(sheet.pattern.mesh)).sum() == approx(12)


@pytest.mark.parametrize("seed", range(8))
def test_the_paper_neither_stretches_nor_parts_on_the_way(seed):
    sheet, _ = crumpled(seed, last_angle=1.2)
    corners = np.arange(len(sheet.pattern.sample))
    flat = length(np.diff(sheet.pattern.segments(corners), axis=1))
    for progress in (0, 0.3, 1.5, 2.99, 3.5):
        now = sheet.moved(pose(sheet, shares(progress, [False] * 4)))
        assert length(np.diff(now.edges(corners), axis=1)) == approx(flat)
        one, other = (now.edges(side) for side in sheet.pattern.joints)
        assert one == approx(other[:, ::-1], abs=2e-4)


def test_steps_that_go_together_share_their_time():
    assert shares(1.5, [False, False, True, False]) == [1, 0.25, 0.25, 0]


@pytest.mark.parametrize("seed", range(12))
def test_a_strips_layers_are_in_the_order_that_a_hand_gives(seed):
    """The strip is 16 squares. Each fold halves the piles, turning the right ones over onto or under the left."""
    piles, sheet = [[square] for square in range(16)], sheet_of(16, 1)
    for is_valley in np.random.default_rng(seed).random(4) < 0.5:
        half = len(piles) // 2
        sheet = folded(sheet, right_over(half, pi if is_valley else -pi))
        pairs = zip(piles[:half], piles[::-1])
        piles = [stays + moves[::-1] if is_valley else moves[::-1] + stays for stays, moves in pairs]
    square = transform(np.linalg.inv(sheet.ideal), sheet.centre)[:, 0].astype(int)
    assert square[np.argsort(sheet.offset[:, 2])].tolist() == piles[0]
    assert np.diff(np.sort(sheet.offset[:, 2])) == approx(1)

    order, height = layer_order_of(sheet), np.argsort(piles[0])[square]
    assert len(order.side) == 16 * 15 / 2
    assert order.side * sheet.normal[order.other, 2] == approx(np.sign(height[order.one] - height[order.other]))
    assert order.sides(order.other, order.one, sheet.normal) * sheet.normal[order.one, 2] == approx(
        np.sign(height[order.other] - height[order.one])
    )


@pytest.mark.parametrize("seed", range(8))
def test_just_the_panels_that_overlap_have_an_order_and_offsets_keep_it(seed):
    sheet, _ = crumpled(seed)
    faces = faces_of(sheet.pattern.mesh, sheet.positions())
    panels = np.array([shapely.union_all(faces[sheet.panel == own], grid_size=1e-9) for own in range(sheet.count)])
    shared = np.triu(shapely.area(shapely.intersection(panels[:, None].copy(), panels)), 1)
    order = layer_order_of(sheet)
    found = set(zip(order.one.tolist(), order.other.tolist()))
    assert set(zip(*np.nonzero(shared > 1e-3))) <= found <= set(zip(*np.nonzero(shared > 1e-9)))

    diagram, _, _ = describe(sheet, np.zeros(24, np.int64), np.zeros(24))
    f, g, side = diagram.orders.T
    offsets = layer_offsets(diagram)
    assert len(side)
    assert np.sign((offsets[f] - offsets[g])[:, 2] * diagram.mesh.areas[g, 2]).tolist() == side.tolist()


def test_an_order_with_a_cycle_has_no_offsets():
    normals, none = np.tile(UP, (3, 1)), np.empty(0, np.int64)
    chain = LayerOrder(np.array([0, 1, 0]), np.array([1, 2, 2]), np.array([1, 1, 1]))
    assert chain.offsets(normals, (none, none))[:, 2].tolist() == [2, 1, 0]
    assert replace(chain, side=np.array([1, 1, -1])).offsets(normals, (none, none)) is None


@pytest.mark.parametrize(
    ("choice", "area"),
    [({}, 2), ({"layers": "TOP"}, 1), ({"layers": "FLAP", "at": np.array([0.5, 0.5, 0])}, 1)],
)
def test_a_choice_of_layers_moves_just_those(choice, area):
    sheet = folded(sheet_of(4, 1), right_over(2), line((1, 1), (1, 0), **choice))
    assert sheet.area[sheet.last_move.moving].sum() == approx(area)


def test_selected_faces_are_cut_free_and_found_again_after_other_creases():
    flat = sheet_of(3, 2, 3, 2)
    regions = regions_of(flat, np.arange(6) == 2)
    sheet = folded(flat, right_over(2.5, pi / 2, layers="SELECTED", regions=regions))
    assert (sheet.slit_edges, sheet.area[sheet.last_move.moving].sum()) == (1, approx(0.5))
    assert sheet.pattern.face_origin[faces_in(sheet, regions)].tolist() == [2, 2]


def test_what_paper_cannot_do_is_refused_and_shown():
    doubled = folded(sheet_of(4, 1), right_over(2))
    with pytest.raises(FoldTears, match="earlier crease") as tear:
        folded(doubled, right_over(1, layers="TOP"))
    assert tear.value.where[..., 0] == approx(2)
    with pytest.raises(FoldRefused, match="pass through"):
        folded(doubled, line((1, 1), (1, 0), -pi, layers="TOP"))


@pytest.mark.parametrize("seed", range(6))
def test_unfolding_each_step_in_turn_gives_the_flat_sheet(seed):
    sheet = folded(crumpled(seed, 3)[0], *map(UnfoldStep, (2, 1, 0)))
    assert sheet.positions() == approx(sheet.pattern.mesh.vertices, abs=2e-4)


def test_an_anchored_step_follows_its_paper_when_an_earlier_angle_changes():
    before = folded(sheet_of(3, 1), right_over(1, pi / 2))
    step = LineStep(np.array([1.0, 0, 1]), np.array([1.0, 1, 1]), np.array([-1.0, 0, 0]), pi / 2)
    sheet = folded(sheet_of(3, 1), right_over(1, 0.3), step.anchored(before, folded(before, step)))
    assert np.sort(sheet.dihedrals(sheet.creases[0])) == approx([0.3, pi / 2])


def test_chosen_creases_each_get_their_own_angle():
    flat = sheet_of(5, 1, 5, 1)
    angles, every = np.array([0.5, -1, pi / 2, -0.25]), np.ones(4, bool)
    sheet = folded(flat, *finish(runs.steps_along(flat, every, angles, every, None, THICKNESS)))
    assert sheet.dihedrals(np.arange(4)) == approx(angles)


@pytest.mark.parametrize("seed", range(10))
def test_a_concave_face_is_split_as_geos_splits_it_and_attributes_follow(seed):
    rng, angles = np.random.default_rng(seed), np.linspace(0, 2 * pi, 16, endpoint=False)
    vertices = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * rng.uniform(0.2, 2, (16, 1))
    mesh = Polygons(vertices, np.arange(16), np.array([0, 16]))
    pattern = split(Pattern.of(mesh, np.arange(16)), vertices - (0.3, 0, 0), np.ones(1, bool)).pattern
    sides = shapely.intersection(faces_of(mesh)[0], [shapely.box(-9, -9, 0.3, 9), shapely.box(0.3, -9, 9, 9)])
    assert sorted(shapely.area(faces_of(pattern.mesh))) == approx(sorted(shapely.area(shapely.get_parts(sides))))
    assert extend(vertices, pattern.corner_blends)[pattern.sample] == approx(
        pattern.mesh.vertices[pattern.mesh.corners]
    )


@pytest.mark.parametrize("seed", range(10))
def test_quads_tile_any_set_of_faces(seed):
    mesh = grid(6, 5, 6, 5)
    label = np.random.default_rng(seed).integers(-1, 2, 30)
    quads, owner = convex.tile(Pattern.of(mesh, mesh.corners), label, np.tile(UP, (2, 1)), 1e-5)
    for own in (0, 1):
        tiles = shapely.polygons(quads[owner == own, :, :2])
        assert shapely.area(tiles).sum() == approx((label == own).sum())
        assert (
            shapely.union_all(tiles).symmetric_difference(shapely.union_all(faces_of(mesh)[label == own])).area < 1e-9
        )


@pytest.mark.parametrize("seed", range(6))
def test_a_solid_is_closed_and_has_the_sheets_volume(seed):
    sheet, _ = crumpled(seed, 3, last_angle=2)
    mesh = paper(sheet, sheet.pose, Stock.of(sheet, 1e-3, solid=True, two_sided=False)).mesh
    assert sorted(zip(mesh.corners, mesh.ends)) == sorted(zip(mesh.ends, mesh.corners))
    volume = (mesh.vertices[mesh.corners[mesh.starts[:-1]]] * mesh.areas).sum() / 3
    assert volume == approx(12e-3, rel=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_a_rigs_bones_carry_its_mesh_to_the_folded_one(seed):
    sheet, _ = crumpled(seed, 3, last_angle=2)
    stock = Stock.of(sheet, THICKNESS, solid=False, two_sided=False)
    rig = Rig(sheet, stock)
    moved = transform(rig.matrices([1, 1, 1])[rig.bones], rig.paper.mesh.vertices[:, None])
    miss = length((moved * rig.weights[..., None]).sum(axis=1) - paper(sheet, sheet.pose, stock).mesh.vertices)
    surface = rig.paper.surface
    in_patches = sum(len(rims) * len(weights) for rims, weights in surface.patches)
    assert miss[: len(miss) - in_patches].max() < 1e-3 * THICKNESS
    assert miss.max() < 8 * THICKNESS


def replayed(replayer, places, made):
    def entry(x):
        return replay.ListedStep(str(x), lambda: made.append(x) or right_over(x, 0.1))

    return replayer.replay(replayer.start("flat", lambda: sheet_of(10, 1)), [entry(x) for x in places], THICKNESS)


def test_a_replay_goes_on_from_the_last_step_that_did_not_change():
    replayer, made = replay.Replayer(), []
    for places in ([9, 8, 7, 6], [9, 8, 7, 6], [9, 8, 5, 4], [9, 8, 7, 6, 3], [9]):
        stage = replayed(replayer, places, made)
        assert stage.sheet.positions() == approx(replayed(replay.Replayer(), places, []).sheet.positions())
    assert made == [9, 8, 7, 6, 5, 4, 3]


def test_it_does_so_after_the_first_steps_have_been_forgotten(monkeypatch):
    monkeypatch.setattr(replay, "MAX_STAGES", 3)
    replayer, made = replay.Replayer(), []
    replayed(replayer, [9, 8, 7, 6, 5], [])
    replayed(replayer, [9, 8, 7, 6, 5, 4], made)
    assert made == [4]


def test_a_step_that_cannot_be_made_is_passed_over_with_its_cause():
    stage = replayed(replay.Replayer(), [9, 20, 8], [])
    assert ([bool(problem) for problem in stage.problems], stage.sheet.count) == ([False, True, False], 3)


@dataclass(frozen=True, eq=False)
class Rise(Move):
    height: float

    def advance(self, start, share):
        ideal = start.ideal.copy()
        ideal[:, 2, 3] += share * self.height
        return Pose(ideal, start.offset)

    def carried(self, planned, actual):
        return self

    def layer_order(self, after):
        return LayerOrder(np.array([0]), np.array([1]), np.array([1]))


@dataclass(frozen=True, eq=False)
class RiseStep(Step):
    def cut(self, sheet, thickness):
        return Cut(sheet, np.arange(sheet.count), np.ones(sheet.count, bool))

    def move(self, cut, thickness):
        return Rise(cut.parent, cut.moving, 2)


def test_a_new_kind_of_step_needs_only_the_interface():
    before = folded(sheet_of(4, 1), right_over(2))
    sheet = folded(before, RiseStep())
    assert sheet.moved(pose(sheet, [1, 0.25])).positions() == approx(before.positions() + UP / 2)
    assert Rig(sheet, Stock.of(sheet, 0, False, False)).matrices([1, 1])[:, 2, 3] == approx(2)
    sides = [describe(own, np.zeros(4, np.int64), np.zeros(4))[0].orders[0, 2] for own in (before, sheet)]
    assert sides == [layer_order_of(before).side[0], 1]
