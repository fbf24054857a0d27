"""How time and memory grow with the work, and the largest jobs."""

import gc
import itertools
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from fog_rows import level
from measure import Work, best, peak_memory
from pick_rows import rings_of, voronoi

import flatwork
from flatwork import api
from flatwork.host import caches

HEADER = "| ten times the | in | from | time grows | memory grows |\n" + "| --- " * 5 + "|"
LARGEST = "| job | measured | bound |\n" + "| --- " * 3 + "|"


def points(count: int) -> Work:
    index, spots = api.PolygonIndex(rings_of(voronoi(10_000))), np.random.default_rng(0).random((count, 2))
    return lambda: index.locate(spots)


def polygons(count: int) -> Work:
    rings = rings_of(voronoi(count))
    return lambda: api.PolygonIndex(rings).locate([(0.5, 0.5)])


def sheet(faces: int) -> Any:
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=round(faces**0.5), y_subdivisions=round(faces**0.5))
    return bpy.context.object


def picked(faces: int, pixels: int = 100_000) -> Work:
    sheet(faces)
    spots, view = np.random.default_rng(0).uniform(0, 1000, (pixels, 2)), (np.eye(4), np.eye(4))
    return lambda: (caches.clear(), api.pick(spots, view=view, size=(1000, 1000)))


def folded(faces: int) -> Work:
    obj = sheet(faces)
    flat = obj.data

    def work() -> None:
        obj.property_unset("flatwork_fold")
        obj.data = flat.copy()
        caches.clear()
        api.fold(obj, (0.3011, 0, 0), (0.3011, 1, 0))

    return work


def baked(boxes: int = 2500, texels: int = 2048**2, frames: int = 0) -> Work:
    plane, walls, viewers, _ = level(boxes=boxes)
    for frame in (1, 200):
        viewers[0].keyframe_insert("location", frame=frame)
        viewers[0].location.x += 300
    given = {"frames": (1, frames), "directory": tempfile.mkdtemp()} if frames else {}
    return lambda: api.bake_fog(plane, obstacles=[walls], resolution=round(texels**0.5), **given)


CASES: list[tuple[str, str, int, Callable[[int], Work]]] = [
    ("points", "`locate`", 10**6, points),
    ("polygons", "building the index", 10_000, polygons),
    ("pixels", "`api.pick`", 10**5, lambda count: picked(10_000, count)),
    ("faces", "`api.pick`", 10**5, picked),
    ("faces", "`api.fold`", 10**5, folded),
    ("boxes", "`bake_fog`", 2500, lambda count: baked(boxes=count)),
    ("texels", "`bake_fog`", 2048**2, lambda count: baked(texels=count)),
    ("frames", "`bake_fog`, 1024 x 1024", 20, lambda count: baked(texels=1024**2, frames=count)),
]


def rows() -> Iterator[str]:
    yield HEADER
    for what, where, size, prepare in CASES:
        found = []
        # Both sizes are timed over about as long, or only the small one could fit into the machine's quiet spells.
        for count, repeats in ((size, 10), (10 * size, 1)):
            bpy.ops.wm.read_homefile(use_empty=True)
            work = prepare(count)
            peak = peak_memory(work)
            found.append((min(timeit.repeat(work, gc.enable, repeat=3, number=repeats)) / repeats, peak))
        slower, larger = np.divide(found[1], found[0])
        yield f"| {what} | {where} | {size:,} | {slower:.1f} | {larger:.1f} |"
    yield "\n" + LARGEST
    for name, job, bound in (("8192 x 8192 bake", "bake", "3 GB"), ("10M points located", "points", "1 GB")):
        answer = subprocess.run([sys.executable, __file__, job], capture_output=True, check=True, text=True)
        seconds, peak = map(float, answer.stdout.split()[-2:])
        yield f"| {name} | {seconds:.1f} s, {peak / 1e9:.2f} GB for the whole process | {bound} |"
    last, scrub = halvings()
    yield f"| the tenth halving; scrubbing it | {last * 1e3:.0f} ms; {scrub * 1e3:.0f} ms | interactive |"


def alone(job: str) -> tuple[float, int]:
    """A job's time and the peak resident memory, in a process of its own."""
    flatwork.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    seconds, _ = best(baked(texels=8192**2) if job == "bake" else points(10**7), 1)
    with open("/proc/self/status") as status:
        return seconds, 1024 * next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


def halvings() -> tuple[float, float]:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=64, location=(32, 32, 0))
    obj, seconds = bpy.context.object, 0.0
    obj.flatwork_fold.thickness = 1e-4
    for step in range(10):
        middle = 32 / 2 ** (step // 2)
        line = ((1, middle, 0), (0, middle, 0)) if step % 2 else ((middle, 0, 0), (middle, 1, 0))
        seconds, _ = best(lambda line=line: api.fold(obj, *line), 1)
    values = itertools.count(9.1, 0.05)
    return seconds, best(lambda: setattr(obj.flatwork_fold, "progress", next(values)), 10)[0]


if __name__ == "__main__":
    print(*alone(sys.argv[1]), flush=True)
    os._exit(0)
