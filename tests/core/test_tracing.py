"""Traced outlines, against GEOS."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from flatwork.core.errors import FlatworkError
from flatwork.core.tracing import trace, winding

Y, X = np.mgrid[:90, :120]
MASKS = {
    "island in a hole": (np.hypot(X - 50, Y - 45) < 40) ^ (np.abs(np.hypot(X - 50, Y - 45) - 20) < 8),
    "blobs at the edge": np.sin(X / 7) * np.sin(Y / 5) > 0.3,
    "hairs": ((X + 3 * Y) % 37 == 0) | (X == Y),
    "checkers": (X + Y) % 2 == 0,
}


def texels(mask):
    y, x = np.nonzero(mask)
    return shapely.union_all(shapely.box(x, y, x + 1, y + 1))


def inside(edges):
    lines = shapely.linestrings(np.stack([edges.real, edges.imag], axis=2))
    cells = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=1e-7)]))
    spots = shapely.get_coordinates(shapely.point_on_surface(cells))
    return shapely.union_all(cells[winding.encloses(edges, spots[:, 0] + 1j * spots[:, 1])])


def assert_holds(mask, tolerance):
    traced, opaque = inside(trace(mask, tolerance).edges), texels(mask)
    assert (opaque - traced).area < 1e-4
    assert (traced - (opaque.buffer(1.2 * tolerance) & shapely.box(0, 0, *mask.shape[::-1]))).area < 1e-4


@pytest.mark.parametrize("tolerance", [0, 1, 4])
@pytest.mark.parametrize("mask", MASKS.values(), ids=MASKS)
def test_nothing_is_cut_off_and_little_is_added(mask, tolerance):
    assert_holds(mask[:40, :50] if mask is MASKS["checkers"] else mask, tolerance)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(np.bool_, st.tuples(st.integers(1, 12), st.integers(1, 12))).filter(np.any), st.integers(0, 24))
def test_that_holds_for_any_mask(mask, quarters):
    assert_holds(mask, quarters / 4)


def test_holes_and_islands_are_rings_of_few_vertices():
    rings = trace(MASKS["island in a hole"], 1.5)
    assert len(rings.sizes) == 3
    assert rings.sizes.max() < 30


def test_an_empty_mask_has_no_ring_and_a_full_one_its_rectangle():
    assert not len(trace(np.zeros((3, 5), bool), 2).points)
    assert trace(np.ones((3, 5), bool), 50).points.tolist() == [5, 5 + 3j, 3j, 0]


@pytest.mark.parametrize("distance", [0.5, 5, 40])
def test_grown_rings_are_the_buffer(distance):
    rings = trace(MASKS["blobs at the edge"][:40, :70], 1.5)
    expected = inside(rings.edges).buffer(distance, 64)
    assert (inside(winding.grown(rings, distance, 128)) ^ expected).area < 1e-3 * expected.area


@pytest.mark.parametrize(("side", "cause"), [(1000, "over 500,000 corners"), (350, "It needs")])
def test_noise_is_refused(side, cause):
    with pytest.raises(FlatworkError, match=f"too noisy for an outline of 65,536 vertices.*{cause}"):
        trace(np.random.default_rng(0).random((side, side)) < 0.5, 0)
