"""The vector helpers, against plain loops."""

from itertools import accumulate, groupby

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from flatwork.core import arrays

small = st.integers(0, 5)


def ints(values):
    return np.array(values, np.int64)


@given(st.lists(st.tuples(st.integers(-9, 9), small)))
def test_runs_laid_end_to_end_are_those_of_range(runs):
    starts, counts = ints(runs).reshape(-1, 2).T
    expected = [(run, item) for run, (start, count) in enumerate(runs) for item in range(start, start + count)]
    assert list(zip(*arrays.ranges(starts, counts))) == expected
    assert arrays.offsets(counts).tolist() == [0, *accumulate(counts.tolist())]


def test_offsets_of_32_bit_counts_do_not_overflow():
    assert arrays.offsets(np.full(3, 2**30, np.int32))[-1] == 3 * 2**30


@given(st.lists(st.integers(1, 5)))
def test_the_last_item_of_a_ring_is_followed_by_its_first(sizes):
    starts = [0, *accumulate(sizes)]
    expected = [start + (place + 1) % size for start, size in zip(starts, sizes) for place in range(size)]
    assert arrays.following(ints(starts)).tolist() == expected


@given(st.lists(st.integers(0, 20)), st.integers(1, 30))
def test_batches_take_every_item_once_and_as_many_as_the_budget_allows(costs, budget):
    batches = list(arrays.batches(ints(costs), budget))
    assert [item for batch in batches for item in range(batch.start, batch.stop)] == list(range(len(costs)))
    for batch in batches:
        assert sum(costs[batch]) <= budget or len(costs[batch]) == 1
        assert batch.stop == len(costs) or sum(costs[batch.start : batch.stop + 1]) > budget


@given(st.lists(small))
def test_a_run_starts_wherever_the_key_changes(keys):
    lengths = [len(list(run)) for _, run in groupby(keys)]
    assert arrays.run_starts(ints(keys)).tolist() == [0, *accumulate(lengths)][:-1]


@given(st.lists(st.tuples(small, small)) | st.lists(small, min_size=1))
def test_equal_rows_share_a_number_in_sorted_order(rows):
    label, first = arrays.group(ints(rows) if rows else np.empty((0, 2)))
    distinct = sorted(set(rows))
    assert label.tolist() == [distinct.index(row) for row in rows]
    assert first.tolist() == [rows.index(row) for row in distinct]


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=30))
def test_components_are_numbered_by_their_lowest_nodes(edges):
    lowest = list(range(20))
    for a, b in edges:
        joined = (lowest[a], lowest[b])
        lowest = [min(joined) if own in joined else own for own in lowest]
    expected = [sorted(set(lowest)).index(own) for own in lowest]
    assert arrays.components(20, *ints(edges).reshape(-1, 2).T).tolist() == expected


def test_a_long_shuffled_path_is_one_component():
    nodes = np.random.default_rng(0).permutation(5000)
    assert not arrays.components(5000, nodes[:-1], nodes[1:]).any()


@given(st.lists(st.tuples(small, st.integers(-9, 9))))
def test_extremes_are_by_label_and_infinite_for_an_unused_one(rows):
    low, high = arrays.extremes(*ints(rows).reshape(-1, 2).T, 7)
    values = [[value for own, value in rows if own == label] for label in range(7)]
    assert low.tolist() == [min(own, default=np.inf) for own in values]
    assert high.tolist() == [max(own, default=-np.inf) for own in values]


@given(st.lists(small))
def test_just_the_given_items_are_marked(indices):
    assert arrays.marked(7, ints(indices)).tolist() == [item in indices for item in range(7)]


@given(st.lists(st.integers(-4, 3)))
def test_gathering_is_indexing_the_last_axis(indices):
    table = np.arange(24).reshape(2, 3, 4)
    assert np.array_equal(arrays.gather(table, ints(indices)), table[..., ints(indices)])
