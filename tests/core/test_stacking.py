"""Layer orders without Blender. The oracles are a SAT solver, brute force, and published counts of folded states."""

import csv
from dataclasses import replace
from itertools import combinations, permutations, product
from math import pi

import numpy as np
import pytest
from pysat.solvers import Minisat22
from pytest import approx

from flatwork.core import quaternions
from flatwork.core.banded import Banded
from flatwork.core.fold.linkage.hinges import Hinges
from flatwork.core.fold.panels import unfolded
from flatwork.core.fold.sheet import Pose
from flatwork.core.fold.stacking import graphs, search
from flatwork.core.fold.stacking.clauses import Exhausted, Solver
from flatwork.core.fold.stacking.layout import Layout
from flatwork.core.fold.stacking.overlaps import unpacked
from flatwork.core.fold.stacking.rules import rules_of
from flatwork.core.geometry import Polygons, rotation
from flatwork.core.jobs import finish
from flatwork.formats import fold as fold_format
from support.data import shared


def rules_for(mesh, angle_of):
    """With every joint shut to which `angle_of` gives a sense, or NaN for either."""
    flat = unfolded(mesh, np.arange(len(mesh.corners)))
    corners = flat.pattern.joints[0]
    angles = np.array([angle_of(*ends) for ends in zip(mesh.corners[corners], mesh.ends[corners])], float)
    hinges = Hinges.of(flat.creased(angles != 0)[0], 0)
    angles = angles[hinges.joint]
    every = np.ones(hinges.count, bool)
    placing = hinges.composed(pi * every, every)
    slack = max(1e-5 * hinges.size, hinges.gaps(placing).max())
    layout = Layout(hinges.sheet.moved(Pose(hinges.ideal(placing), hinges.sheet.offset)), hinges, every, ~every, slack)
    return finish(rules_of(layout)).given(*(own[~np.isnan(angles)] for own in layout.folded(np.nan_to_num(angles))))


def grid(columns, rows):
    x, y = np.meshgrid(np.arange(columns + 1.0), np.arange(rows + 1.0))
    first = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    corners = (first + np.array([0, 1, columns + 2, columns + 1])).ravel()
    return Polygons(np.column_stack([x.ravel(), y.ravel(), 0 * x.ravel()]), corners, 4 * np.arange(columns * rows + 1))


def of_file(name, turned=()):
    diagram = fold_format.read(shared(f"patterns/{name}"))
    angles = diagram.angles.copy()
    angles[np.flatnonzero(angles)[list(turned)]] *= -1
    by_ends = dict(zip(map(frozenset, diagram.edges.tolist()), angles))
    return rules_for(diagram.mesh, lambda *ends: by_ends[frozenset(ends)])


def count(rules, most=2000):
    return finish(search.order_of(rules, np.zeros(len(rules.one)), most))[1]


def sat_solver(rules):
    def variable(literal):
        return int((literal // 2 + 1) * (1 - 2 * (literal % 2)))

    solver = Minisat22(bootstrap_with=[[1]])
    for pair, c in zip(*np.nonzero(unpacked(rules.thirds, rules.count))):
        a, b = rules.one[pair], rules.other[pair]
        ring = [variable(rules.above[p, q]) for p, q in ((a, b), (b, c), (c, a))]
        solver.append_formula([ring, [-own for own in ring]])
    for row, signs in product(rules.parities, product((1, -1), repeat=4)):
        if np.prod(signs) < 0:
            solver.add_clause([sign * variable(own) for sign, own in zip(signs, row)])
    return solver


# The ways to fold a strip of stamps and a map, from Sloane's A000136 and A001415.
@pytest.mark.parametrize(
    ("columns", "rows", "ways"),
    [(2, 1, 2), (4, 1, 16), (6, 1, 144), (7, 1, 462), (2, 2, 8), (3, 2, 60), (4, 2, 320), (3, 3, 1368)],
)
def test_a_map_without_senses_folds_in_as_many_ways_as_are_known(columns, rows, ways):
    assert count(rules_for(grid(columns, rows), lambda *_: np.nan)) == ways


def test_each_number_gives_another_order_that_keeps_the_rules():
    rules = rules_for(grid(4, 1), lambda *_: np.nan)
    orders = [finish(search.order_of(rules, np.zeros(6), number))[0] for number in range(1, 17)]
    assert len({own.tobytes() for own in orders}) == 16
    for pile in permutations(range(4)):
        order = np.array([pile[a] > pile[b] for a, b in combinations(range(4), 2)])
        assert (search.checked(rules, *rules.sorted(order)) is not None) == any((order == own).all() for own in orders)
    assert search.checked(rules, *(own[1:] for own in rules.sorted(orders[0]))) is None


@pytest.mark.thorough
def test_the_samples_have_as_many_orders_as_flat_folder_found():
    with shared("patterns/facts.csv").open() as file:
        facts = [row for row in csv.DictReader(file) if len(row["folded_states"]) < 4]
    assert len(facts) > 25
    assert {row["file"]: str(count(of_file(row["file"]))) for row in facts} == {
        row["file"]: row["folded_states"] for row in facts
    }


@pytest.mark.thorough
@pytest.mark.parametrize(
    "name", ["002_traditional_Kabuto", "007_ku_Pinwheel_Pockets", "301_boxhard_Assigned_Crossover"]
)
def test_with_senses_turned_at_random_it_is_impossible_just_where_a_sat_solver_says_so(name):
    rng, answers = np.random.default_rng(1), set()
    whole = of_file(f"{name}.fold")
    for _ in range(16):
        rules = whole
        # Most senses are forgotten, and some of the others are turned.
        is_sense = (rules.parities[:, 1:] == 0).all(axis=1)
        parities = rules.parities.copy()
        parities[is_sense, 0] ^= rng.random(is_sense.sum()) < 0.3
        kept = ~is_sense | (rng.random(len(parities)) < 0.35)
        rules = replace(rules, parities=parities[kept], panels=rules.panels[kept])
        order = finish(search.order_of(rules, np.zeros(len(rules.one))))[0]
        with sat_solver(rules) as solver:
            assert solver.solve() == (order is not None)
            assert order is None or solver.solve(((np.arange(len(order)) + 2) * np.where(order, 1, -1)).tolist())
        answers.add(order is None)
    assert answers == {True, False}


@pytest.mark.parametrize("name", ["001_ku_Bad_Twist", "008_tachioripa_not_foldable"])
def test_the_panels_at_fault_allow_no_order_by_themselves_and_none_can_be_spared(name):
    rules = of_file(f"impossible/{name}.fold")
    chosen = finish(search.at_fault(rules))
    assert not sat_solver(rules.among(chosen)).solve()
    for panel in np.flatnonzero(chosen):
        assert sat_solver(rules.among(chosen & (np.arange(rules.count) != panel))).solve()


def test_the_solver_agrees_with_minisat_on_hard_random_clauses_and_keeps_its_limit():
    rng, answers = np.random.default_rng(2), []
    for _ in range(30):
        clauses = np.array([2 * rng.choice(40, 3, replace=False) + rng.integers(0, 2, 3) for _ in range(170)])
        holds = finish(Solver(list(range(0, 80, 2)), clauses.tolist(), 10**6).solve())
        answers.append(holds is not None)
        assert answers[-1] == Minisat22(bootstrap_with=((clauses // 2 + 1) * (1 - 2 * (clauses % 2))).tolist()).solve()
        assert holds is None or np.array(holds)[clauses].any(axis=1).all()
        if holds is None:
            with pytest.raises(Exhausted):
                finish(Solver(list(range(0, 80, 2)), clauses.tolist(), 2).solve())
    assert 5 < sum(answers) < 25


@pytest.mark.parametrize("nodes", [40, graphs.SMALL + 100])
def test_an_edge_is_on_a_cycle_if_its_end_leads_back_to_its_start(nodes):
    upper, lower = np.random.default_rng(3).integers(0, nodes, (2, nodes * 3 // 2))

    def leads(start, end):
        found = [start]
        for node in found:
            found += [own for own in set(upper[lower == node]) if own not in found]
        return end in found

    expected = [leads(*edge) for edge in zip(upper, lower)]
    assert (graphs.on_cycles(nodes, upper, lower).tolist(), set(expected)) == (expected, {True, False})


@pytest.mark.parametrize("width", [1, 6])
def test_a_banded_system_is_solved_as_a_dense_one_is(width):
    rng = np.random.default_rng(4)
    a = rng.integers(0, 150, 300)
    b = a + rng.integers(1, 9, 300)
    links, right = rng.normal(size=(300, width, width)), rng.normal(size=(170, width, 2))
    diagonal = np.tile(40.0 * np.eye(width), (170, 1, 1))
    dense = 40 * np.eye(170 * width).reshape(170, width, 170, width)
    for i, j, link in zip(a, b, links):
        dense[i, :, j] += link
        dense[j, :, i] += link.T
    expected = np.linalg.solve(dense.reshape(170 * width, -1), right.reshape(-1, 2)).reshape(right.shape)
    assert Banded(170, a, b, width).factor(diagonal, links).solve(right) == approx(expected)


def test_quaternions_turn_as_matrices_do():
    axes, angles = np.array([(0.6, 0, 0.8), (0, 1, 0)]), np.array([pi, -0.7])
    p, q = quaternions.of_turns(axes * angles[:, None])
    expected = rotation(axes[0], pi) @ rotation(axes[1], -0.7)
    assert quaternions.matrices(quaternions.product(p, q)) == approx(expected)
    assert quaternions.matrices(quaternions.of_matrices(expected[None])[0]) == approx(expected)
