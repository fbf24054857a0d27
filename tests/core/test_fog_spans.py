"""Spans against Python's sets, and texels against their definition."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from flatwork.core.fog.texels import Spans, Texels, coverage

TEXELS = Texels((4.0, 6.0), 8, 6)
PLACES = st.integers(0, TEXELS.count)
SETS = st.sets(st.integers(0, TEXELS.count - 1))
# As shadows come: in any order, overlapping, empty or reversed.
UNTIDY = st.lists(st.tuples(PLACES, PLACES), max_size=8)


def spans_of(texels):
    return Spans.of(np.array(sorted(texels), np.int64))


def untidy(pairs):
    return Spans(*np.array(pairs, np.int64).reshape(-1, 2).T)


def members(pairs):
    return {texel for start, stop in pairs for texel in range(start, stop)}


def assert_tidy_spans_of(spans, texels):
    assert spans.start.tolist() == sorted(texel for texel in texels if texel - 1 not in texels)
    assert spans.stop.tolist() == sorted(texel + 1 for texel in texels if texel + 1 not in texels)


@given(SETS)
def test_spans_list_mask_and_hold_the_texels_that_they_were_made_of(texels):
    spans = spans_of(texels)
    expected = [texel in texels for texel in range(TEXELS.count)]
    assert_tidy_spans_of(spans, texels)
    assert spans.indices().tolist() == sorted(texels)
    assert spans.holds(np.arange(TEXELS.count)).tolist() == expected
    assert np.array_equal(spans.mask(TEXELS), np.reshape(expected, (6, 8)))


@given(st.lists(UNTIDY, max_size=3))
def test_the_union_of_any_spans_is_that_of_their_sets(parts):
    assert_tidy_spans_of(Spans.union([untidy(part) for part in parts]), set().union(*map(members, parts)))


@given(SETS, UNTIDY)
def test_difference_and_intersection_are_those_of_sets(texels, others):
    assert_tidy_spans_of(spans_of(texels).without(untidy(others)), texels - members(others))
    assert_tidy_spans_of(spans_of(texels).intersection(untidy(others)), texels & members(others))


@given(st.lists(SETS, max_size=4))
def test_coverage_counts_the_sets_that_hold_each_texel(sets):
    expected = [sum(texel in texels for texels in sets) for texel in range(TEXELS.count)]
    assert coverage([spans_of(texels) for texels in sets], TEXELS).ravel().tolist() == expected


def test_coverage_counts_past_a_byte():
    assert coverage([spans_of({0, 47})] * 300, TEXELS).ravel().tolist() == [300, *[0] * 46, 300]


@given(SETS)
def test_lowering_changes_only_the_higher_values_within_the_spans(texels):
    before = np.random.default_rng(0).choice([1, 5, 9, np.inf], TEXELS.shape)
    image = before.copy()
    spans_of(texels).lower(image, 5)
    assert image.ravel().tolist() == [min(old, 5) if n in texels else old for n, old in enumerate(before.ravel())]


def test_a_point_is_in_the_texel_with_the_nearest_centre_or_off_the_map():
    points = np.random.default_rng(0).uniform(-1, 7, (300, 2))
    centres = np.array([(0.25 + column / 2, 0.5 + row) for row in range(6) for column in range(8)])
    nearest = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
    on_map = [0 <= x <= 4 and 0 <= y <= 6 for x, y in points]
    assert np.array_equal(TEXELS.centres(np.arange(48)), centres)
    assert np.array_equal(TEXELS.at(points), np.where(on_map, nearest, -1))
    assert TEXELS.at(np.array([(0.0, 0.0), (4.0, 6.0)])).tolist() == [0, 47]


def test_a_centre_is_from_its_own_place_but_not_after_it():
    x = np.arange(-1, 5, 0.125)
    centres = 0.25 + np.arange(8) / 2
    assert np.array_equal(TEXELS.first_from(x, axis=0), centres.searchsorted(x, "left"))
    assert np.array_equal(TEXELS.first_after(x, axis=0), centres.searchsorted(x, "right"))
