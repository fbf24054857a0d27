"""Fog beside ray casting, shadowcasting and Blender's PNG writer."""

import tempfile
import time as clock
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import bpy
import numpy as np
import tcod
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from measure import Row, Work, agree, best, ours, race

from flatwork import api
from flatwork.core.fog.sight import Sight
from flatwork.core.fog.texels import coverage
from flatwork.tools.fog.data import frame_folder
from flatwork.tools.fog.jobs.inputs import Inputs

SIDE, RANGE, SAMPLE = 2048, 256, 3000  # one unit is one texel
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def add_mesh(vertices: Any, faces: Any) -> Any:
    obj = bpy.data.objects.new("Mesh", bpy.data.meshes.new("Mesh"))
    obj.data.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(faces).tolist())
    bpy.context.collection.objects.link(obj)
    return obj


def level(eye_height: float = 10, boxes: int = 2500) -> tuple[Any, Any, list[Any], Any]:
    """The plane, the boxes as one mesh, 64 viewers clear of them, and the boxes' texels."""
    rng = np.random.default_rng(0)
    low, size = rng.integers(0, SIDE - 20, (boxes, 2)), rng.integers(6, 20, (boxes, 2))
    corners = np.pad(low, ((0, 0), (0, 1)))[:, None] + np.column_stack([size, rng.uniform(12, 40, boxes)])[
        :, None
    ] * list(np.ndindex(2, 2, 2))
    walls = add_mesh(corners.reshape(-1, 3), (8 * np.arange(boxes)[:, None, None] + SIDES).reshape(-1, 4))
    clear = np.ones((SIDE, SIDE), bool)
    for (x, y), (width, height) in zip(low, size):
        clear[y : y + height, x : x + width] = False
    spots = [(x + 0.47, y + 0.52, 0) for x, y in rng.integers(RANGE, SIDE - RANGE - 1, (2000, 2)) if clear[y, x]][:64]
    plane = add_mesh([(0, 0, 0), (SIDE, 0, 0), (SIDE, SIDE, 0), (0, SIDE, 0)], [range(4)])
    return plane, walls, [api.add_viewer(spot, sight_range=RANGE, eye_height=eye_height) for spot in spots], clear


def sight_alone(setup: Inputs) -> Work:
    """From walls or triangles that are ready to the count of viewers at each texel. It returns each viewer's spans."""
    eyes = setup.eyes()
    setup.read()
    ready: Sight = setup.sight()

    def work() -> list[Any]:
        ready._seen.clear()
        seen = list(ready.seen(eyes))
        coverage(seen, setup.rules.texels)
        return seen

    return work


def ray_loop(obj: Any, viewers: list[Any], seen: list[Any], heights: Any) -> float:
    """The time of a ray to each texel in range, from a sample, which is also checked against `seen`."""
    tree, rng, total, same = (
        BVHTree.FromObject(obj, bpy.context.evaluated_depsgraph_get()),
        np.random.default_rng(2),
        0.0,
        [],
    )
    for viewer, spans in zip(viewers, seen):
        eye = viewer.location + Vector((0, 0, viewer.flatwork_viewer.eye_height))
        texels = (np.array(eye.xy) + rng.uniform(-RANGE, RANGE, (SAMPLE, 2))).astype(int)
        texels = texels[np.linalg.norm(texels + 0.5 - eye.xy, axis=1) < RANGE - 1]
        texels = texels[np.lexsort(texels.T)]
        flat = texels[:, 1] * SIDE + texels[:, 0]
        rays = (
            np.column_stack([texels + 0.5, heights[flat] if isinstance(heights, np.ndarray) else 0 * flat + heights])
            - eye
        )
        pairs, cast = list(zip(rays.tolist(), np.linalg.norm(rays, axis=1).tolist())), tree.ray_cast
        time, free = best(
            lambda pairs=pairs, cast=cast, eye=eye: [cast(eye, ray, reach)[0] is None for ray, reach in pairs], 3
        )
        total += time / len(pairs) * np.pi * RANGE**2
        same.append(np.mean(spans.holds(flat) == free))
    agree(np.mean(same), 0.998)  # the rest are within rounding of a shadow's edge
    return total


def boxes() -> Iterator[Row]:
    plane, walls, viewers, clear = level()
    given = {"obstacles": [walls], "resolution": SIDE, "reveal": 0, "weld": 0}
    level_sight = sight_alone(Inputs(plane, **given))
    time, _, peak = ours(lambda: api.bake_fog(plane, obstacles=[walls], resolution=SIDE))
    yield Row(
        "whole `bake_fog`: 2048 x 2048, 2,500 boxes, 64 viewers",
        "a ray a texel, sampled",
        time,
        ray_loop(walls, viewers, level_sight(), 10),
        25,
        peak,
    )

    def shadowcast() -> Any:
        result = np.zeros_like(clear)
        for viewer in viewers:
            window = np.s_[tuple(slice(int(v) - RANGE, int(v) + RANGE + 1) for v in viewer.location.yx)]
            result[window] |= tcod.map.compute_fov(
                clear[window], (RANGE, RANGE), RANGE, False, tcod.constants.FOV_SYMMETRIC_SHADOWCAST
            )
        return result

    time, theirs, peak, seen, lit = race(level_sight, shadowcast, 15)
    agree(np.mean(lit == (coverage(seen, Inputs(plane, **given).rules.texels) > 0)), 0.95)  # shadowcasting is inexact
    yield Row("its sight alone", "tcod's symmetric shadowcasting", time, theirs, 1, peak)
    time, seen, peak = ours(sight_alone(Inputs(plane, sight="HEIGHT", target_height=1, **given)))
    yield Row(
        "`HEIGHT` sight alone, same scene", "a ray a texel, sampled", time, ray_loop(walls, viewers, seen, 1), 30, peak
    )

    for viewer in viewers:
        viewer.flatwork_viewer.eye_height = 25
    time, seen, peak = ours(sight_alone(Inputs(plane, sight="HEIGHT", target_height=1, **given)))
    yield Row(
        "the same, with eyes above half the boxes",
        "a ray a texel, sampled",
        time,
        ray_loop(walls, viewers, seen, 1),
        30,
        peak,
    )


def terrain() -> Iterator[Row]:
    plane, _, viewers, _ = level(eye_height=30)
    x, y = np.meshgrid(*[np.linspace(0, SIDE, 257)] * 2)
    first = (np.arange(256)[:, None] * 257 + np.arange(256)).reshape(-1, 1)
    ground = add_mesh(
        np.stack([x, y, 20 * np.sin(x / 37) * np.cos(y / 51)], axis=2).reshape(-1, 3),
        first + np.array([0, 1, 258, 257]),
    )
    setup = Inputs(plane, viewers=viewers[:8], ground=ground, sight="HEIGHT", target_height=1, resolution=SIDE)
    time, seen, peak = ours(sight_alone(setup))
    theirs = ray_loop(ground, viewers[:8], seen, setup.sight().ground.heights + 1)
    yield Row("`HEIGHT` sight alone, 256 x 256 terrain, 8 viewers", "a ray a texel, sampled", time, theirs, 5, peak)


def animation() -> Iterator[Row]:
    plane, walls, viewers, _ = level()
    for frame in (1, 9):
        viewers[0].keyframe_insert("location", frame=frame)
        viewers[0].location.x += 16
    folder, write, marks = Path(tempfile.mkdtemp()), frame_folder.write_frame, []
    # Writing is timed by itself below. Here it only marks the end of each frame.
    with mock.patch.object(frame_folder, "write_frame", lambda *_: marks.append(clock.perf_counter())):
        _, _, peak = ours(
            lambda: api.bake_fog(plane, obstacles=[walls], resolution=SIDE, frames=(1, 2), directory=folder), 1
        )
        marks[:] = [clock.perf_counter()]
        fog = api.bake_fog(plane, obstacles=[walls], resolution=SIDE, frames=(1, 9), directory=folder)
    bpy.context.scene.frame_set(9)
    agree(np.mean(fog.visible == api.bake_fog(plane, obstacles=[walls], resolution=SIDE).visible))
    yield Row(
        "each further frame, 1 viewer of 64 moving",
        "the first frame",
        np.median(np.diff(marks[2:])),
        marks[1] - marks[0],
        10,
        peak,
    )

    channels = [np.rint(values * 255).astype(np.uint8) for values in (fog.visible, fog.explored)]
    write(folder, 1, *channels)
    image = bpy.data.images.load(str(frame_folder.frame_file(folder, 1)))
    pixels = np.empty(SIDE * SIDE * 4, np.float32)
    image.pixels.foreach_get(pixels)
    agree(np.mean(np.rint(pixels[::4] * 255) == channels[0].ravel()))
    time, theirs, peak, _, _ = race(
        lambda: write(folder, 1, *channels), lambda: image.save(filepath=str(folder / "peer.png"))
    )
    yield Row("writing that frame's image", "`Image.save`", time, theirs, 2, peak)
