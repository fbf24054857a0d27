"""Made-up Universal VTT maps."""

import json
from base64 import b64encode

import numpy as np
import pytest

from flatwork.core.errors import FlatworkError
from flatwork.formats import png, uvtt


def points(*pairs):
    return [{"x": x, "y": y} for x, y in pairs]


@pytest.fixture
def read(tmp_path):
    """Reads a map of 8 x 6 squares whose top left corner is at (10, 20), with these keys."""

    def read(**keys):
        resolution = {"map_origin": {"x": 10, "y": 20}, "map_size": {"x": 8, "y": "6"}}
        path = tmp_path / "cave.dd2vtt"
        path.write_text(json.dumps({"resolution": resolution} | keys))
        return uvtt.read(path)

    return read


def test_a_map_needs_only_its_size(read):
    level = read(resolution={"map_size": {"x": 2, "y": 3}})
    assert (level.size, level.portals, level.lights, level.picture) == ((2, 3), [], [], None)
    assert level.walls.shape == level.objects.shape == (0, 2, 2)


@pytest.mark.parametrize(("key", "name"), [("line_of_sight", "walls"), ("objects_line_of_sight", "objects")])
def test_polylines_become_segments_with_y_up_and_none_of_no_length(key, name, read):
    level = read(**{key: [points((10, 20), (12, 21), (12, 21), (19, 26)), points((11, 21)), []]})
    assert getattr(level, name).tolist() == [[[0, 6], [2, 5]], [[2, 5], [9, 0]]]
    assert len(level.walls) + len(level.objects) == 2


def test_a_portal_is_closed_unless_it_says_otherwise(read):
    bounds = points((11, 22), (12, 22))
    portals = read(portals=[{"bounds": bounds}, {"bounds": bounds, "closed": False}]).portals
    assert [portal.closed for portal in portals] == [True, False]
    assert portals[0].ends.tolist() == [[1, 4], [2, 4]]


def test_a_light_has_its_values_or_is_plain_white(read):
    (position,) = points((13, 21))
    given = {"position": position, "range": 2, "intensity": 0.5, "color": "80ff3300"}
    lights = read(lights=[given, {"position": position}, {"position": position, "color": "#0000FF"}]).lights
    assert lights[0].place.tolist() == [3, 5]
    values = [(light.reach, light.intensity, light.colour) for light in lights]
    assert values == [(2, 0.5, (1, 0.2, 0)), (5, 1, (1, 1, 1)), (5, 1, (0, 0, 1))]


def test_the_picture_comes_out_as_it_went_in(read):
    data = b"\xff\xd8\xff" + bytes(range(256))
    assert read(image=b64encode(data).decode()).picture == (data, ".jpg")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"resolution": None}, "resolution.map_size.x is missing"),
        ({"resolution": {"map_size": {"x": 0, "y": 1}}}, "resolution.map_size must be more than 0"),
        ({"line_of_sight": [[{"x": 1}]]}, "line_of_sight[0][0].y is missing"),
        ({"portals": [{"bounds": points((0, 0))}]}, "portals[0].bounds must be two points"),
        ({"lights": [{}]}, "lights[0].position.x is missing"),
        ({"lights": [{"position": {"x": 0, "y": 0}, "color": "red"}]}, "lights[0].color must be a colour"),
        ({"image": "AAAA"}, "image is not a PNG"),
    ],
)
def test_a_damaged_map_is_refused_by_its_key(keys, message, read):
    with pytest.raises(FlatworkError) as error:
        read(**keys)
    assert str(error.value).startswith(f"'cave.dd2vtt': {message}")


@pytest.mark.parametrize("seed", range(5))
def test_a_map_that_is_written_reads_the_same_with_each_wall_once(seed, tmp_path):
    walls = np.random.default_rng(seed).integers(0, 5, (30, 2, 2)) / 2
    portal, light = (
        uvtt.Portal(np.array([(1.0, 1), (1, 2)]), False),
        uvtt.Light(np.array([2.0, 1]), 3, 0.5, (1, 0, 0.2)),
    )
    picture = png.encode(np.zeros((2, 2, 3), np.uint8)), ".png"
    (tmp_path / "a.uvtt").write_bytes(
        uvtt.dump(uvtt.Map((4, 3), walls, walls[:0], [portal], [light], picture), 10, True)
    )
    again = uvtt.read(tmp_path / "a.uvtt")
    expected = {tuple(sorted(map(tuple, wall))) for wall in walls.tolist() if wall[0] != wall[1]}
    assert sorted(tuple(sorted(map(tuple, wall))) for wall in again.walls.tolist()) == sorted(expected)
    assert (again.size, again.picture, again.portals[0].closed) == ((4, 3), picture, False)
    assert again.portals[0].ends.tolist() == [[1, 1], [1, 2]]
    assert (*again.lights[0].place, again.lights[0].reach, *again.lights[0].colour) == (2, 1, 3, 1, 0, 0.2)
