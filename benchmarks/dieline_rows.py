"""How importing and assembling grow with a dieline's creases, and what changing one step of a mailer takes."""

import tempfile
from collections.abc import Iterator
from itertools import count
from math import pi, radians, tan
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from measure import Row, agree, ours, race

from flatwork import api
from flatwork.host.mesh import positions

MAILER = Path(__file__).resolve().parents[2] / "shared" / "data" / "dielines" / "mailer-0427.svg"
SIDE, HEIGHT, FLAP = 20, 100, 8  # millimetres
# A change is interactive if it takes no longer than this many seconds.
INTERACTIVE = 0.1


def drum(folder: Path, sides: int) -> Path:
    """A tube with a glue flap, and a flap at both ends of each wall: three creases a side."""
    right = sides * SIDE
    cuts = [f"M0 0L-5 3V{HEIGHT - 3}L0 {HEIGHT}", f"M{right} 0V{HEIGHT}"]
    creases = [f"M0 0H{right}", f"M0 {HEIGHT}H{right}"]
    for x in range(0, right, SIDE):
        creases.append(f"M{x} 0V{HEIGHT}")
        cuts += [f"M{x} {y}l1 {way}h{SIDE - 2}l1 {-way}" for y, way in ((0, -FLAP), (HEIGHT, FLAP))]
    paths = [
        f'<path class="{role}" d="{own}"/>' for role, lines in (("cut", cuts), ("crease", creases)) for own in lines
    ]
    page = f'width="{right + 20}mm" height="140mm" viewBox="-10 -20 {right + 20} 140"'
    path = folder / f"drum-{sides}.svg"
    path.write_text(f'<svg {page} fill="none" stroke="black">{"".join(paths)}</svg>')
    return path


def assembled(path: Path) -> Any:
    obj = api.import_dieline(path, board="WHITE")
    api.assemble(obj)
    return obj


def growth() -> Iterator[Row]:
    sizes = (167, 17)
    with tempfile.TemporaryDirectory() as folder:
        large, small = (drum(Path(folder), sides) for sides in sizes)

        def reset() -> None:
            bpy.ops.wm.read_homefile(use_empty=True)

        time, theirs, peak, _, _ = race(lambda: assembled(large), lambda: assembled(small), 5, reset)
        for sides, path in zip(sizes, (large, small)):
            obj = assembled(path)
            steps = obj.flatwork_fold.steps
            across = SIDE / tan(pi / sides) / 1000
            agree(np.isclose(np.sort(np.ptp(positions(obj.data), axis=0))[-2:], [across, across], rtol=0.15).mean())
            agree(np.mean([len(steps) == 3 * sides and not (step.warning or step.problem) for step in steps]))
    yield Row("importing and assembling a dieline of 501 creases", "one of 51", time, theirs, 1 / 12, peak)


def editing() -> Iterator[Row]:
    if not MAILER.is_file():
        return
    obj = assembled(MAILER)
    first = obj.flatwork_fold.steps[0]
    angles = count(-radians(89), 0.001)
    time, _, peak = ours(lambda: setattr(first, "angle", next(angles)), 10)
    agree(float(not obj.flatwork_fold.problem))
    yield Row("changing the first of a mailer's 18 steps", "a tenth of a second", time, INTERACTIVE, 1, peak)
