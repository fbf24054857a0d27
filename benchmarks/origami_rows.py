"""Finding layer orders beside a SAT solver, and the largest sample pattern from its file to its mesh."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import bpy
import numpy as np
from measure import Row, agree, race
from pysat.solvers import Minisat22

import flatwork
from flatwork import api
from flatwork.core.fold.linkage.hinges import Hinges
from flatwork.core.fold.sheet import Pose
from flatwork.core.fold.stacking import search
from flatwork.core.fold.stacking.layout import Layout
from flatwork.core.fold.stacking.overlaps import unpacked
from flatwork.core.fold.stacking.rules import Rules, rules_of
from flatwork.core.jobs import finish
from flatwork.host.sheets.state import state_of
from flatwork.tools.fold.data import creases

PATTERNS = Path(__file__).resolve().parents[2] / "shared" / "data" / "patterns"
LARGEST = PATTERNS / "161_tanaka_star.fold"
SMALL = 400  # faces
GOAL = 5


def rules_in(file: Path) -> Rules:
    """Those that a collapse of the whole pattern must keep."""
    obj = api.import_fold(file)
    flat = state_of(obj).sheet
    angles = np.sign(creases.angles(obj.data))[flat.pattern.edge_origin[flat.pattern.joints[0]]] * np.pi
    hinges = Hinges.of(flat.creased(angles != 0)[0], 0)
    angles = angles[hinges.joint]
    placing = hinges.composed(angles, angles != 0)
    placed = hinges.sheet.moved(Pose(hinges.ideal(placing), hinges.sheet.offset))
    layout = Layout(placed, hinges, angles != 0, angles == 0, max(flat.tolerance, 2 * hinges.gaps(placing).max()))
    return finish(rules_of(layout)).given(*layout.folded(angles))


def clauses_of(rules: Rules) -> list[list[int]]:
    """Written with NumPy, each rule once, and without the literals that are constant. Variable 1 is true."""
    pair, third = np.nonzero(unpacked(rules.thirds, rules.count))
    pair, third = pair[third > rules.other[pair]], third[third > rules.other[pair]]
    one, other = rules.one[pair], rules.other[pair]
    rings = np.column_stack([rules.above[one, other], rules.above[other, third], rules.above[third, one]])
    ways = np.array([own for own in np.ndindex(2, 2, 2, 2) if sum(own) % 2])
    parities = (rules.parities[:, None] ^ ways).reshape(-1, 4)
    parities = np.sort(parities[(parities != 0).all(axis=1)], axis=1)
    constants = (parities == 1).sum(axis=1)
    blocks = [rings, rings ^ 1, *(parities[constants == count, count:] for count in range(4))]
    return [[1], *(row for block in blocks for row in ((block // 2 + 1) * (1 - 2 * (block % 2))).tolist())]


def by_sat(rules: Rules) -> np.ndarray | None:
    with Minisat22(bootstrap_with=clauses_of(rules)) as solver:
        return np.array(solver.get_model()[1:]) > 0 if solver.solve() else None


def by_flatwork(rules: Rules) -> np.ndarray | None:
    return finish(search.order_of(rules, np.zeros(len(rules.one))))[0]


def orders() -> Iterator[Row]:
    rows = []
    for file in sorted(PATTERNS.glob("*.fold")) + sorted(PATTERNS.glob("impossible/*.fold")):
        bpy.ops.wm.read_homefile(use_empty=True)
        rules = rules_in(file)
        time, theirs, peak, ours, expected = race(lambda: by_flatwork(rules), lambda: by_sat(rules), 3)  # noqa: B023
        agree(float((ours is None) == (expected is None) == (file.parent != PATTERNS)))
        if ours is not None:
            with Minisat22(bootstrap_with=clauses_of(rules)) as solver:
                agree(float(solver.solve(((np.arange(len(ours)) + 2) * np.where(ours, 1, -1)).tolist())))
        rows.append((rules.count, time, theirs, peak))
    if not rows:
        return
    small = [row for row in rows if row[0] <= SMALL]
    middle = sorted(small, key=lambda row: row[2] / row[1])[len(small) // 2]
    for work, own in (
        (f"layer orders of {len(rows)} patterns, in all", rows),
        (f"the {len(small)} of up to {SMALL} panels, in all", small),
        ("the one of those with the median ratio", [middle]),
    ):
        _, time, theirs, peak = np.array(own).T
        yield Row(work, "writing clauses, and MiniSat", time.sum(), theirs.sum(), GOAL, int(peak.max()))


def largest() -> Iterator[str]:
    """In a process of its own, whose peak memory includes Blender's."""
    if LARGEST.is_file():
        yield "\n" + subprocess.check_output([sys.executable, __file__], text=True)


if __name__ == "__main__":
    flatwork.register()
    start = perf_counter()
    api.assemble(star := api.import_fold(LARGEST))
    agree(float(not star.flatwork_fold.steps[0].warning))
    seconds = perf_counter() - start
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    print(f"1,981 faces, from file to folded mesh: {seconds:.1f} s, and {peak:.0f} MB with Blender itself.", flush=True)
    os._exit(0)  # the bpy module can hang while Python exits
