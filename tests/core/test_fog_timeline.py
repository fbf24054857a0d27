"""The poses between two frames, against the motion that they are taken from."""

from math import pi, sin

import numpy as np
import pytest

from flatwork.core.fog.shadows import Eye
from flatwork.core.fog.timeline import MAX_HALVINGS, Pace, between

PACE = Pace(0.5, 0.1)


def poses(eye_at):
    """The eyes that are given for one viewer within a frame."""
    return [eye for (eye,) in between(lambda share: (eye_at(share),), (eye_at(0),), (eye_at(1),), PACE)]


@pytest.mark.parametrize("field", ["x", "y", "z", "sight_range"])
def test_a_viewer_that_speeds_up_is_sampled_at_least_at_the_pace(field):
    still = {"x": 0, "y": 0, "z": 0, "sight_range": 0}
    values = [getattr(eye, field) for eye in poses(lambda share: Eye(**still | {field: 20 * share**3}))]
    assert np.diff(sorted([0, *values, 20])).max() <= PACE.travel
    assert len(values) < 2 * 20 / PACE.travel


@pytest.mark.parametrize(("field", "step"), [("heading", 0.1), ("cone", 0.2)])
def test_the_edge_of_a_cone_is_sampled_at_least_at_the_pace(field, step):
    values = [getattr(eye, field) for eye in poses(lambda share: Eye(0, 0, 0, 5, **{field: 3 * share}))]
    assert step / 2 < np.diff(sorted([0, *values, 3])).max() <= step


def test_a_slow_viewer_needs_no_poses_even_where_its_heading_wraps():
    assert poses(lambda share: Eye(0.4 * share, 0, 0, 5, pi - 0.01 if share < 0.3 else 0.01 - pi, 1)) == []


def test_a_viewer_that_goes_out_and_back_within_a_frame_is_followed():
    places = [eye.x for eye in poses(lambda share: Eye(4 * sin(pi * share), 0, 0, 5))]
    assert np.diff(sorted([0, *places])).max() <= PACE.travel
    assert max(places) == 4


@pytest.mark.parametrize("after", [Eye(100, 0, 0, 5), None], ids=["jump", "switched off"])
def test_a_sudden_change_shows_nothing_on_its_way_and_takes_few_samples(after):
    before = Eye(0, 0, 0, 5)
    found = poses(lambda share: before if share < 0.3 else after)
    assert set(found) == {before, after}
    assert len(found) == MAX_HALVINGS


def test_each_pose_is_given_while_the_scene_is_still_at_its_time():
    asked = []

    def eyes_at(share):
        asked.append(share)
        return (Eye(8 * share, 0, 0, 5),)

    in_step = [eye.x == 8 * asked[-1] for (eye,) in between(eyes_at, eyes_at(0), eyes_at(1), PACE)]
    assert in_step == [True] * 15
