"""Shared geometry, against brute force."""

import numpy as np
import pytest

from flatwork.core import geometry


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_the_sweep_finds_each_pair_of_touching_boxes_once(seed, dimensions, monkeypatch):
    """Whole coordinates make many boxes start level, or only just touch."""
    monkeypatch.setattr(geometry, "BATCH", 50)
    rng = np.random.default_rng(seed)
    low, other_low = (rng.integers(0, 12, (count, dimensions)).astype(float) for count in (60, 45))
    high, other_high = (own + rng.integers(0, 4, own.shape) for own in (low, other_low))
    expected = ((low[:, None] <= other_high) & (other_low <= high[:, None])).all(axis=2)
    found = geometry.touching_boxes(low, high, other_low, other_high)
    assert sorted(zip(*found)) == list(zip(*np.nonzero(expected)))
