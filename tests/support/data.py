"""Real files written by other programs. They live beside the checkout and are never copied into it."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"


def shared(name):
    if not DATA.is_dir():
        if os.environ.get("FLATWORK_NEEDS_SAMPLES"):
            pytest.fail(f"{DATA} is missing")
        pytest.skip("needs the sample files in ../shared/data")
    return DATA / name


def regions(name):
    """A GeoJSON file's polygons, each a list of rings, and the properties of each."""
    polygons, properties = [], []
    for feature in json.loads(shared(f"polygons/{name}.geojson").read_text("utf-8"))["features"]:
        geometry = feature["geometry"]
        parts = geometry["coordinates"] if geometry["type"] == "MultiPolygon" else [geometry["coordinates"]]
        polygons += parts
        properties += [feature["properties"]] * len(parts)
    return polygons, properties
