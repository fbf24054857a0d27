"""A file with one value changed at random gives a result or a FlatworkError, and nothing else."""

import json
import random
import shutil

import bpy
import pytest

from flatwork import api
from support.data import shared

ODD_VALUES = [None, 0, 1, 2, -1, 1e14, 1e-30, "x", "", [], {}, True, [0], 0.5]
READERS = {
    "fold/simple.fold": api.import_fold,
    "fold/kabuto.fold": api.import_fold,
    "uvtt/sampleMap.dd2vtt": lambda path: api.bake_fog(api.import_uvtt(path), resolution=16),
    "atlas/building1.json": lambda path: api.add_discs([path]),
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", READERS)
def test_a_mutated_file_is_read_or_refused_whole(name, tmp_path):
    shutil.copyfile(shared("atlas/building1.png"), tmp_path / "building1.png")
    text, rng, refused = json.dumps(json.loads(shared(name).read_text()) | {"image": ""}), random.Random(0), 0
    for _ in range(100):
        holder, key = rng.choice(list(places(content := json.loads(text))))
        holder[key] = rng.choice(ODD_VALUES)
        (tmp_path / "mutated.json").write_text(json.dumps(content))
        try:
            READERS[name](tmp_path / "mutated.json")
        except api.FlatworkError:
            refused += 1
            assert not bpy.data.objects or name.startswith("uvtt")  # there, the bake may be what refuses
        bpy.data.batch_remove(list(bpy.data.objects))
    assert 10 < refused < 100
