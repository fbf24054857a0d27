"""Made-up FOLD files: a unit square with a valley along its diagonal."""

import json

import numpy as np
import pytest

from flatwork.core.errors import FlatworkError
from flatwork.formats import fold

FLAT = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
FOLDED = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 0, 0]]
SQUARE = {
    "vertices_coords": [point[:2] for point in FLAT],
    "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]],
    "edges_assignment": list("BBBBV"),
    "faces_vertices": [[0, 1, 2], [0, 2, 3]],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "square.fold"


@pytest.fixture
def read(path):
    """Reads the square with some keys changed. None takes a key away."""

    def read(frame=None, metre=1.0, **keys):
        path.write_text(json.dumps(SQUARE | keys))
        return fold.read(path, frame, metre)

    return read


def faces_of(diagram):
    """Each from its lowest vertex."""
    faces = np.split(diagram.mesh.corners, diagram.mesh.starts[1:-1])
    return sorted(np.roll(face, -face.argmin()).tolist() for face in faces)


@pytest.mark.parametrize("with_pattern", [False, True])
def test_a_folded_state_is_written_as_it_was_read_and_again_the_same(with_pattern, read, path):
    state = {"vertices_coords": FOLDED, "faceOrders": [[1, 0, 1]]}
    pattern = np.array(FLAT, float)[:, :2] if with_pattern else None
    data = fold.write(read(**state), pattern, "鶴")
    top = json.loads(data)
    folded_frame = top["file_frames"][0] if with_pattern else top
    assert {key: top[key] for key in SQUARE} == SQUARE | ({} if with_pattern else {"vertices_coords": FOLDED})
    assert {key: folded_frame[key] for key in state} == state
    assert (top["file_title"], top["frame_unit"], top["edges_foldAngle"]) == ("鶴", "m", [0, 0, 0, 0, 180])
    path.write_bytes(data)
    assert fold.write(fold.read(path, int(with_pattern)), pattern, "鶴") == data


@pytest.mark.parametrize(
    "keys",
    [
        {"faces_vertices": None},
        {"faces_vertices": None, "faces_edges": [[0, 1, 4], [4, 2, 3]]},
        {"faces_vertices": [[2, 1, 0], [3, 2, 0]]},
        {"faces_vertices": [[0, "1", 2.0, 0], [0, 2, 2, 3]]},
        {"edges_vertices": None, "edges_assignment": None},
        {
            **dict.fromkeys(["faces_vertices", "edges_vertices", "edges_assignment"]),
            "vertices_vertices": [[1, 2, 3], [2, 0], [3, 0, 1], [0, 2]],
        },
    ],
    ids=["from the graph", "from their edges", "clockwise", "loosely spelt", "without edges", "from neighbours"],
)
def test_faces_are_the_same_however_they_are_given(keys, read):
    diagram = read(**keys)
    assert diagram.mesh.vertices.tolist() == FLAT
    assert faces_of(diagram) == SQUARE["faces_vertices"]


@pytest.mark.parametrize(
    ("letter", "key", "given", "degrees"),
    [
        ("V", "edges_foldAngle", None, 180),
        ("m", "edges_foldAngle", None, -180),
        ("F", "edges_foldAngle", None, 0),
        ("V", "edges_foldAngle", 400, 180),
        ("M", "edges_foldAngles", -30, -30),
    ],
)
def test_an_angle_is_as_given_up_to_a_half_turn_or_follows_from_the_letter(letter, key, given, degrees, read):
    diagram = read(edges_assignment=[*"BBBB", letter], **{key: [0, 0, 0, 0, given]})
    assert np.degrees(diagram.angles) == pytest.approx([0, 0, 0, 0, degrees])


@pytest.mark.parametrize(("unit", "side"), [("m", 10), (" CM", 0.1), ("in", 0.254), ("unit", 1), (None, 1)])
def test_only_a_known_unit_is_scaled(unit, side, read):
    assert read(frame_unit=unit, metre=10).mesh.vertices.max() == pytest.approx(side)


def test_the_first_frame_with_coordinates_is_read_with_what_it_inherits(read):
    frames = [{"frame_inherit": True}, {"frame_inherit": True, "frame_parent": 1, "vertices_coords": FOLDED}]
    diagram = read(vertices_coords=None, file_frames=frames)
    assert diagram.mesh.vertices.tolist() == FOLDED
    assert faces_of(diagram) == SQUARE["faces_vertices"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"frame": 1}, " has no frame 1. Its frames are 0 to 0"),
        ({"frame": 1, "file_frames": [{}]}, ": file_frames[0].vertices_coords is missing"),
        ({"frame": 1, "file_frames": [{"frame_inherit": True, "frame_parent": 1}]}, "parent leads round in a circle"),
        ({"vertices_coords": [[0]]}, ": vertices_coords[0] must have 2 or 3 numbers"),
        ({"vertices_coords": [[0, 0]]}, ": edges_vertices[0][1] must be a whole number from 0 to 0"),
        ({"edges_vertices": None, "vertices_vertices": [[1]]}, "must have one item for each of the 4 vertices"),
        ({"edges_assignment": ["B"]}, ": edges_assignment must have one item for each of the 5 edges"),
        ({"edges_assignment": [*"BBBB", "MV"]}, ": edges_assignment[4] must be one of"),
        ({"faces_vertices": [[0, 1, 1]]}, ": faces_vertices[0] must have at least 3 vertices"),
        ({"faces_vertices": None, "faces_edges": [[0, 2, 4]]}, ": faces_edges[0] must list edges that run round"),
        ({"faceOrders": [[0, 2, 1]]}, ": faceOrders[0][1] must be a whole number from 0 to 1"),
        ({"faces_vertices": None, "edges_vertices": [[0, 1]], "edges_assignment": None}, "the edges enclose no face"),
    ],
)
def test_a_damaged_file_is_refused_by_its_key(keys, message, read):
    with pytest.raises(FlatworkError, match=r"^'square\.fold'") as error:
        read(**keys)
    assert message in str(error.value)


@pytest.mark.parametrize("typed", ["cm.", " CM", "\uff43\uff4d"])
def test_a_unit_is_known_however_it_is_typed(typed, read):
    assert read(frame_unit=typed).mesh.vertices.max() == read(frame_unit="cm").mesh.vertices.max() < 0.1
