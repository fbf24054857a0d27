"""The three file readers: files as people save them read alike, and any other gives a FlatworkError."""

import base64
import json
import random
import shutil
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
import pytest

from flatwork import api, cli
from support.data import shared
from support.fog import plane
from support.operators import FOLD_FILE, MAP_FILE, PICTURE, saved, state
from support.scenes import census, grid

ODD_VALUES = [None, 0, 1, 2, -1, 1e14, 1e-30, 10**400, float("nan"), "x", "", "\ud800", [], {}, True, [0], 0.5]
ATLAS = {
    "frames": [
        {
            "filename": "a",
            "frame": {"x": 0, "y": 0, "w": 3, "h": 3},
            "verticesUV": [[0, 0], [3, 0], [0, 3]],
            "triangles": [[0, 1, 2]],
        },
        {"filename": "a", "frame": {"x": 1, "y": 1, "w": 3, "h": 2}, "rotated": True, "sourceSize": {"w": 4, "h": 4}},
    ],
    "meta": {"image": "data:image/png;base64," + MAP_FILE["image"], "size": {"w": 4, "h": 4}},
}
GRAPH = {
    "vertices_coords": [[0, 0], [3, 0], [3, 3], [0, 3], [1, 1], [2, 1], [2, 2], [1, 2]],
    "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7], [7, 4], [0, 4]],
    "edges_assignment": list("BBBBVCCCM"),
    "frame_unit": "cm",
}
FACES = GRAPH | {"faces_vertices": [[0, 1, 2, 3, 0, 4, 7, 6, 5, 4], [4, 5, 6, 7]], "faceOrders": [[0, 1, 1]]}
DUNGEON = MAP_FILE | {
    "portals": [{"bounds": [{"x": 1, "y": 1}, {"x": 2, "y": 1}], "closed": True}],
    "lights": [{"position": {"x": 2, "y": 2}, "range": 3, "intensity": 1, "color": "ffff8000"}],
}
# The files that are made here, so that a clone without the samples tests the readers too.
OWN = {"own atlas": ATLAS, "own graph": GRAPH, "own faces": FACES, "own map": DUNGEON}
READERS = {
    "own atlas": lambda path: api.add_discs([path]),
    "own graph": api.import_fold,
    "own faces": api.import_fold,
    "own map": api.import_uvtt,
    "fold/simple.fold": api.import_fold,
    "fold/kabuto.fold": api.import_fold,
    "uvtt/sampleMap.dd2vtt": api.import_uvtt,
    "atlas/building1.json": lambda path: api.add_discs([path]),
}


@pytest.fixture(params=[pytest.param(name, marks=[pytest.mark.thorough] * (name not in OWN)) for name in READERS])
def sample(request, tmp_path):
    """A reader, a sample's content with a small picture, and a path to write it to."""
    (folder := tmp_path / "Mes données 地图").mkdir()
    if request.param in OWN:
        return READERS[request.param], OWN[request.param], folder / "la carte é.json"
    shutil.copyfile(shared("atlas/building1.png"), folder / "building1.png")
    content = json.loads(shared(request.param).read_text()) | {"image": base64.b64encode(PICTURE).decode()}
    return READERS[request.param], content, folder / "la carte é.json"


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def respelled(content, spell):
    for holder, key in places(content := json.loads(json.dumps(content))):
        if type(holder[key]) in (int, float):
            holder[key] = spell(holder[key])
    return json.dumps(content).encode()


def test_a_file_as_people_save_it_reads_like_a_clean_one(sample):
    read, content, path = sample
    text, results = json.dumps(content | {"unknown": {"note": "café"}}, indent=2, ensure_ascii=False), []
    forms = [text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")]
    forms += [text.replace("\n", end).encode() for end in ("\r\n", "\r")]
    for data in (*forms, respelled(content, str), respelled(content, float)):
        bpy.ops.wm.read_homefile(use_empty=True)
        read(saved(path, data))
        results.append(state())
    assert results[0]
    assert results == results[:1] * len(results)


def change_a_value(content, rng):
    holder, key = rng.choice(list(places(content := json.loads(json.dumps(content)))))
    if rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD_VALUES)
    return json.dumps(content).encode()


def change_bytes(content, rng):
    data = bytearray(json.dumps(content).encode())
    start = rng.randrange(len(data))
    data[start : start + rng.choice([0, 1, 1, 1, 8, 10**9])] = rng.choice(
        [b"", b"7", b"7", b"-", b"e9", rng.randbytes(1)]
    )
    return bytes(data)


@pytest.mark.parametrize("mutate", [change_a_value, change_bytes])
@pytest.mark.thorough
def test_a_mutated_file_is_read_or_refused_whole(sample, mutate):
    (read, content, path), rng, refused = sample, random.Random(0), 0
    for _ in range(80):
        before = census()
        try:
            made = read(saved(path, mutate(content, rng)))
        except api.FlatworkError:
            refused += 1
            assert census() == before
            continue
        if read is api.import_uvtt:
            with suppress(api.FlatworkError):
                api.bake_fog(made, resolution=16)
        bpy.data.batch_remove(list(bpy.data.objects))
    assert 10 < refused < 80


@contextmanager
def memory_cap(megabytes):
    import resource

    limits, pages = resource.getrlimit(resource.RLIMIT_AS), int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + (megabytes << 20), limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space as Linux does")
def test_input_past_a_limit_is_refused_without_the_memory_for_it(tmp_path):
    with open(huge := tmp_path / "huge.json", "wb") as file:
        file.truncate(512 * 2**20 + 1)
    nested = [saved(tmp_path / f"{depth}.json", b'{"a":' + b"[" * depth + b"]" * depth + b"}") for depth in (64, 10**6)]
    sheet, floor = grid(), plane()
    api.add_viewer((0, 0, 0))
    for _ in range(1000):
        sheet.flatwork_fold.steps.add()
    calls = [
        *((lambda read=read: read(huge), "512 MB") for read in READERS.values()),
        *((lambda read=read, path=path: read(path), "64 levels") for read in READERS.values() for path in nested),
        (lambda: api.add_disc(segments=10**9), "65,536"),
        (lambda: api.fold(sheet, (0.5, 0), (0.5, 1)), "1,000 steps"),
        (lambda: api.bake_fog(floor, resolution=16_385), "16,384"),
        (lambda: api.bake_fog(floor, resolution=16_384, frames=(0, 100_000), directory=tmp_path), "100,000"),
        (
            lambda: api.import_fold(saved(tmp_path / "a", FOLD_FILE | {"vertices_coords": [[0, 1e999]]})),
            r"coords\[0\]\[1\]",
        ),
    ]
    with memory_cap(128):
        with pytest.raises(MemoryError):
            bytearray(512 << 20)
        for call, limit in calls:
            with pytest.raises(api.FlatworkError, match=limit):
                call()


@pytest.mark.parametrize("name", ["../../escaped", "..\\..\\escaped", "/escaped", "..", "C:escaped"])
def test_a_name_in_a_file_sends_no_output_out_of_the_chosen_folder(name, tmp_path):
    (inputs := tmp_path / "a/b/inputs").mkdir(parents=True)
    floor = api.import_uvtt(saved(inputs / "...uvtt", MAP_FILE))
    floor.name = floor.active_material.name = bpy.data.images[0].name = name
    bpy.ops.wm.save_as_mainfile(filepath=str(inputs / "...blend"))
    before, chosen = set(tmp_path.rglob("*")), tmp_path / "a/b/chosen"
    api.bake_fog(floor, resolution=8, frames=(1, 2), directory=chosen)
    assert cli.main(["fog", bpy.data.filepath, "--resolution", "8", "--frames", "1", "2", "--output", str(chosen)]) == 0
    assert set(tmp_path.rglob("*")) - before == {chosen, *chosen.rglob("*")}
