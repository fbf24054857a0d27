"""FOLD 1.2, the origami format.

A file holds frames: the top level is frame 0, and a frame may inherit keys from another. No key is required, so each
kind of element is read from whichever key gives it. This module only checks and converts what is listed.
`diagram_of` makes a clean mesh of that.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import FlatworkError
from ..core.fold.diagram import ASSIGNMENTS, MOUNTAIN, VALLEY, Diagram
from ..core.fold.mending import diagram_of
from . import document
from .document import Field

METRES = {"m": 1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "in": 0.0254, "pt": 0.0254 / 72}
# Angles are written in degrees to this many decimals, which hides the rounding of 32-bit radians.
ANGLE_DECIMALS = 4

# Gives the value of a key in one frame.
Lookup = Callable[[str], Field]


def read(path: Path, frame: int | None = None, metre: float = 1.0) -> Diagram:
    """One frame: the given one, where 0 is the top level, or else the first with coordinates.

    A metre comes out `metre` long. A file without a unit, or with one of its own, keeps its numbers.
    """
    root = document.load(path)
    frames = [root, *root["file_frames"].items()]
    if frame is None:
        frame = next((number for number, own in enumerate(frames) if own["vertices_coords"].items()), 0)
    elif not 0 <= frame < len(frames):
        raise FlatworkError(f"'{path.name}' has no frame {frame}. Its frames are 0 to {len(frames) - 1}.")
    field = _inherited(frames, frame)

    scale = _scale(field("frame_unit") if field("frame_unit").given else root["frame_unit"], metre)
    vertices = _vertices(field("vertices_coords")) * scale
    edges = _edges(field, len(vertices))
    faces = _faces(field, len(vertices), edges)
    orders = _orders(field("faceOrders"), len(faces))
    assignments = _assignments(field, len(edges))
    diagram = diagram_of(vertices, faces, edges, assignments, _angles(field, assignments), orders)
    if not diagram.mesh.face_count:
        raise field("faces_vertices").error("has no area" if faces else "is missing, and the edges enclose no face")
    return diagram


def _scale(unit: Field, metre: float) -> float:
    name = normalize("NFKC", unit.text("")).strip().rstrip(".").lower()
    return METRES[name] * metre if name in METRES else 1


def _vertices(coordinates: Field) -> Floats:
    """(V, 3), where a point of two numbers has z = 0."""
    points = [[value.number() for value in _sized(point, 2, 3)] for point in coordinates.items()]
    if not points:
        raise coordinates.error("is missing")
    return np.array([[*point, 0][:3] for point in points], float)


def _edges(field: Lookup, count: int) -> Ints:
    """(E, 2), among `count` vertices: as listed, or else from each vertex to its neighbours."""
    if listed := field("edges_vertices").items():
        pairs = [[vertex.index(count) for vertex in _sized(edge, 2, 2)] for edge in listed]
    else:
        around = field("vertices_vertices").items()
        if len(around) not in (0, count):
            raise field("vertices_vertices").error(f"must have one item for each of the {count} vertices")
        pairs = [[vertex, other.index(count)] for vertex, own in enumerate(around) for other in own.items()]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _faces(field: Lookup, vertex_count: int, edges: Ints) -> list[Ints]:
    """Each face's vertices: as listed, or else from its edges. A file may give neither."""
    faces = [_face(item, vertex_count) for item in field("faces_vertices").items()]
    return faces or [_face_of_edges(item, edges) for item in field("faces_edges").items()]


def _orders(listed: Field, face_count: int) -> Ints:
    """(N, 3): two faces and a sign. In a file that lists no faces, their numbers would mean nothing."""
    triples = [_sized(item, 3, 3) for item in listed.items()] if face_count else []
    orders = [(f.index(face_count), g.index(face_count), np.sign(side.number())) for f, g, side in triples]
    return np.array(orders, np.int64).reshape(-1, 3)


def _assignments(field: Lookup, count: int) -> Ints:
    """For each of `count` edges, the place of its letter in ASSIGNMENTS."""
    assignments = np.zeros(count, np.int64)
    for place, item in enumerate(_per_edge(field("edges_assignment"), count)):
        letter = item.text("U").strip().upper() or "U"
        if len(letter) > 1 or letter not in ASSIGNMENTS:
            raise item.error(f"must be one of {', '.join(ASSIGNMENTS)}")
        assignments[place] = ASSIGNMENTS.index(letter)
    return assignments


def _angles(field: Lookup, assignments: Ints) -> Floats:
    """Each edge's angle in radians. A mountain or a valley without one is folded flat."""
    degrees = np.zeros(len(assignments))
    degrees[assignments == VALLEY] = 180
    degrees[assignments == MOUNTAIN] = -180
    given = field("edges_foldAngle") if field("edges_foldAngle").given else field("edges_foldAngles")  # as in 1.0
    for place, item in enumerate(_per_edge(given, len(assignments))):
        degrees[place] = item.number(degrees[place])
    return np.radians(np.clip(degrees, -180, 180))


def write(folded: Diagram, pattern: Floats | None, title: str) -> bytes:
    """The (V, 2) crease pattern, if there is one, at the top level, and the folded state as the next frame."""
    mesh = folded.mesh
    top: dict[str, Any] = {
        "file_spec": 1.2,
        "file_creator": "Flatwork",
        "file_title": title,
        "frame_unit": "m",
        "edges_vertices": folded.edges.tolist(),
        "edges_assignment": [ASSIGNMENTS[kind] for kind in folded.assignments.tolist()],
        "edges_foldAngle": np.degrees(folded.angles).round(ANGLE_DECIMALS).tolist(),
        "faces_vertices": [face.tolist() for face in np.split(mesh.corners, mesh.starts[1:-1])],
    }
    state = {
        "frame_classes": ["foldedForm"],
        "vertices_coords": mesh.vertices.tolist(),
        "faceOrders": folded.orders.tolist(),
    }
    if pattern is None:
        return document.dump(top | state)
    flat = {
        "frame_classes": ["creasePattern"],
        "vertices_coords": pattern.tolist(),
        "file_frames": [state | {"frame_parent": 0, "frame_inherit": True}],
    }
    return document.dump(top | flat)


def _inherited(frames: list[Field], number: int) -> Lookup:
    """Looks a key up in a frame, and then in those that it inherits from."""
    own = frames[number]
    chain = {number: own}
    while number and frames[number]["frame_inherit"].flag():
        parent = frames[number]["frame_parent"]
        number = parent.index(len(frames)) if parent.given else 0
        if number in chain:
            raise parent.error("leads round in a circle")
        chain[number] = frames[number]
    return lambda key: next((frame[key] for frame in chain.values() if frame[key].given), own[key])


def _sized(field: Field, least: int, most: int) -> list[Field]:
    if not least <= len(items := field.items()) <= most:
        raise field.error(f"must have {least if least == most else f'{least} or {most}'} numbers")
    return items


def _per_edge(field: Field, count: int) -> list[Field]:
    if len(items := field.items()) not in (0, count):
        raise field.error(f"must have one item for each of the {count} edges")
    return items


def _face(field: Field, count: int) -> Ints:
    """A face's vertices, without any that is repeated at once, as the first may be at the end."""
    ring = [item.index(count) for item in field.items()]
    ring = [vertex for vertex, after in zip(ring, ring[1:] + ring[:1]) if vertex != after]
    if len(set(ring)) < 3:
        raise field.error("must have at least 3 vertices")
    return np.array(ring, np.int64)


def _face_of_edges(field: Field, edges: Ints) -> Ints:
    """Each of a face's vertices is the one that an edge shares with the edge before it."""
    sides = [set(edges[item.index(len(edges))].tolist()) for item in field.items()]
    shared = [before & side for before, side in zip(sides[-1:] + sides[:-1], sides)]
    if len(sides) < 3 or any(len(vertices) != 1 for vertices in shared):
        raise field.error("must list edges that run round a face")
    return np.array([vertices.pop() for vertices in shared], np.int64)
