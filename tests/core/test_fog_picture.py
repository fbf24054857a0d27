"""Soft edges, fades, colours, the stored form and secrets, each against a plain calculation of every texel."""

import io

import numpy as np
import pytest
import shapely

from flatwork.core.fog.picture import Knowledge, Palette, compose, fade, soften
from flatwork.core.fog.secrets import Secrets
from flatwork.core.fog.texels import Texels

BYTES = np.arange(256, dtype=np.uint8)


@pytest.mark.parametrize("radius", [0.7, 1, 2.4, 6, 11.5, 200])
@pytest.mark.parametrize("shape", [(24, 31), (1, 40), (40, 2)])
def test_a_soft_edge_is_the_smoothstep_of_the_distance_to_the_nearest_unseen_texel(shape, radius):
    mask = np.ones(shape, bool)
    mask.ravel()[np.random.default_rng(0).choice(mask.size, 3)] = False
    places = np.argwhere(np.ones(shape))
    distance = np.linalg.norm(places[:, None] - np.argwhere(~mask), axis=2).min(axis=1).reshape(shape)
    share = np.clip((distance - 0.5) / radius, 0, 1)
    expected = np.where(mask, np.maximum(255 * (3 * share**2 - 2 * share**3), 1), 0)
    assert np.abs(soften(mask, radius) - expected).max() <= 0.5 + 1e-9


def test_the_border_of_the_map_is_no_edge_and_no_blur_leaves_a_mask_sharp():
    mask = np.eye(5, dtype=bool)
    assert (soften(np.ones((5, 5), bool), 3) == 255).all()
    assert np.array_equal(soften(mask, 0), 255 * mask)


@pytest.mark.parametrize(("frames", "step"), [(0, 255), (1, 255), (2, 128), (7, 37), (255, 1), (1000, 1)])
def test_every_byte_fades_by_the_least_step_that_arrives_in_time(frames, step):
    shown, target = np.meshgrid(BYTES, BYTES)
    expected = np.clip(target, shown.astype(int) - step, shown.astype(int) + step)
    assert np.array_equal(fade(shown, target, frames), expected)
    assert np.array_equal([shown, target], np.meshgrid(BYTES, BYTES))


def srgb_bytes(linear):
    return 255 * np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def test_colours_mix_in_linear_light_by_their_alpha():
    rng = np.random.default_rng(0)
    colours = rng.uniform(0.05, 1, (3, 4))
    visible, explored = rng.integers(0, 256, (2, 20, 30), np.uint8)
    seen = visible / 255
    known = explored / 255
    alphas = np.stack([(1 - seen) * (1 - known), (1 - seen) * known, seen], axis=2) * colours[:, 3]
    alpha = alphas.sum(axis=2, keepdims=True)
    expected = np.concatenate([srgb_bytes(alphas @ colours[:, :3] / alpha), 255 * alpha], axis=2)
    assert np.abs(compose(visible, explored, Palette(*map(tuple, colours))) - expected).max() <= 0.5 + 1e-9


def test_a_clear_colour_shows_alone_but_hardly_tints_another():
    palette = Palette(unexplored=(1, 0, 0, 1), explored=(1, 0, 0, 1), visible=(0, 1, 0, 0))
    visible = np.array([[255, 128]], np.uint8)
    assert compose(visible, visible, palette).tolist() == [[[0, 255, 0, 0], [255, 0, 0, 127]]]


def test_knowledge_comes_back_from_a_file_as_it_was():
    rng = np.random.default_rng(0)
    viewers = rng.choice([0, 0, 0, 1, 300], (7, 11)).astype(np.uint16)
    first_seen = rng.choice([np.inf, np.inf, -4, 12], (7, 11)).astype(np.float32)
    file = io.BytesIO()
    np.savez(file, **Knowledge(Texels((5.5, 3.5), 11, 7), viewers, first_seen, 0.25).arrays())
    file.seek(0)
    back = Knowledge.from_arrays(dict(np.load(file)))
    assert (back.texels, back.blur) == (Texels((5.5, 3.5), 11, 7), 0.25)
    np.testing.assert_array_equal(back.viewers, viewers, strict=True)
    np.testing.assert_array_equal(back.first_seen, first_seen, strict=True)


def test_knowledge_is_stored_as_runs_under_the_keys_of_the_format():
    viewers = np.array([[0, 0, 2], [2, 2, 0]], np.uint16)
    first_seen = np.array([[np.inf, 1, 1], [1, 1, 1]], np.float32)
    knowledge = Knowledge(Texels((3.0, 2.0), 3, 2), viewers, first_seen, 0)
    assert {key: values.tolist() for key, values in knowledge.arrays().items()} == {
        "size": [3, 2],
        "shape": [3, 2],
        "blur": 0,
        "viewers": [0, 2, 0],
        "viewers_runs": [2, 3, 1],
        "first_seen": [np.inf, 1],
        "first_seen_runs": [1, 5],
    }
    assert knowledge.visible.tolist() == [[0, 0, 255], [255, 255, 0]]
    assert knowledge.explored.tolist() == [[0, 255, 255], [255, 255, 255]]


@pytest.mark.parametrize("seed", range(12))
def test_all_of_a_hidden_room_is_secret_and_nothing_far_from_it(seed):
    rng = np.random.default_rng(seed)
    room = shapely.affinity.rotate(shapely.box(*rng.uniform(9, 12, 2), *rng.uniform(19, 23, 2)), rng.uniform(0, 90))
    seen = ~shapely.contains_xy(room, *np.meshgrid(np.arange(32) + 0.5, np.arange(32) + 0.5))
    x, y = np.meshgrid(*[np.linspace(0, 32, 400)] * 2)
    secret = Secrets(seen).may_hold(x / 32, y / 32)
    assert secret[shapely.contains_xy(room, x, y)].all()
    assert not secret[~shapely.contains_xy(room.buffer(3), x, y)].any()


def test_at_the_fogs_own_resolution_only_unseen_texels_are_secret():
    seen = np.random.default_rng(0).random((9, 14)) < 0.7
    u, v = np.meshgrid((np.arange(14) + 0.5) / 14, (np.arange(9) + 0.5) / 9)
    assert np.array_equal(Secrets(seen).may_hold(u, v), ~seen)
