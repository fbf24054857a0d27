"""FOLD 1.2, the origami format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import FlatworkError
from ..core.fold.diagram import ASSIGNMENTS, MOUNTAIN, VALLEY, Diagram
from ..core.fold.mending import diagram_of
from . import document
from .document import Field

METRES = {"m": 1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "in": 0.0254, "pt": 0.0254 / 72}


def read(path: Path, frame: int | None = None, metre: float = 1.0) -> Diagram:
    """One frame: the given one, where 0 is the top level, or else the first with coordinates.

    A metre comes out `metre` long. A file without a unit, or with one of its own, keeps its numbers.
    """
    root = document.load(path)
    frames = [root, *root["file_frames"].items()]
    if frame is not None and not 0 <= frame < len(frames):
        raise FlatworkError(f"'{path.name}' has no frame {frame}. Its frames are 0 to {len(frames) - 1}.")
    frame = next((n for n, f in enumerate(frames) if f["vertices_coords"].items()), 0) if frame is None else frame
    field = _inherited(frames, frame)

    unit = (field("frame_unit") if field("frame_unit").given else root["frame_unit"]).text("").strip().lower()
    if not (points := field("vertices_coords").items()):
        raise field("vertices_coords").error("is missing")
    vertices = np.array([[x.number() for x in _sized(p, 2, 3)] + [0] * (3 - len(p.value)) for p in points], float)
    vertices *= METRES[unit] * metre if unit in METRES else 1
    edges = _edges(field, len(points))
    faces = [_face(item, len(points)) for item in field("faces_vertices").items()]
    faces = faces or [_face_of_edges(item, edges) for item in field("faces_edges").items()]
    triples = [_sized(item, 3, 3) for item in field("faceOrders").items()] if faces else []
    orders = [(f.index(len(faces)), g.index(len(faces)), np.sign(s.number())) for f, g, s in triples]
    diagram = diagram_of(
        vertices, faces, edges, *_creases(field, len(edges)), np.array(orders, np.int64).reshape(-1, 3)
    )
    if not diagram.mesh.face_count:
        raise field("faces_vertices").error("has no area" if faces else "is missing, and the edges enclose no face")
    return diagram


def _edges(field: Callable[[str], Field], count: int) -> Ints:
    if listed := field("edges_vertices").items():
        pairs = [[vertex.index(count) for vertex in _sized(edge, 2, 2)] for edge in listed]
    else:
        around = field("vertices_vertices").items()
        if len(around) not in (0, count):
            raise field("vertices_vertices").error(f"must have one item for each of the {count} vertices")
        pairs = [[vertex, other.index(count)] for vertex, own in enumerate(around) for other in own.items()]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _creases(field: Callable[[str], Field], count: int) -> tuple[Ints, Floats]:
    """Each edge's assignment, and its angle in radians."""
    assignments = np.zeros(count, np.int64)
    angles = np.zeros(count)
    for place, item in enumerate(_per_edge(field("edges_assignment"), count)):
        if len(letter := item.text("U").strip().upper() or "U") > 1 or letter not in ASSIGNMENTS:
            raise item.error(f"must be one of {', '.join(ASSIGNMENTS)}")
        assignments[place] = ASSIGNMENTS.index(letter)
    angles[assignments == VALLEY] = 180
    angles[assignments == MOUNTAIN] = -180
    given = field("edges_foldAngle") if field("edges_foldAngle").given else field("edges_foldAngles")
    for place, item in enumerate(_per_edge(given, count)):
        angles[place] = item.number(angles[place])
    return assignments, np.radians(np.clip(angles, -180, 180))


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
        "edges_foldAngle": np.degrees(folded.angles).round(4).tolist(),
        "faces_vertices": [face.tolist() for face in np.split(mesh.corners, mesh.starts[1:-1])],
    }
    state = {
        "frame_classes": ["foldedForm"],
        "vertices_coords": mesh.vertices.tolist(),
        "faceOrders": folded.orders.tolist(),
    }
    if pattern is None:
        return document.dump(top | state)
    frames = [state | {"frame_parent": 0, "frame_inherit": True}]
    return document.dump(
        top | {"frame_classes": ["creasePattern"], "vertices_coords": pattern.tolist(), "file_frames": frames}
    )


def _inherited(frames: list[Field], number: int) -> Callable[[str], Field]:
    """Looks a key up in a frame, and then in those that it inherits from."""
    chain = {number: frames[number]}
    while number and frames[number]["frame_inherit"].flag():
        parent = frames[number]["frame_parent"]
        if (number := parent.index(len(frames)) if parent.given else 0) in chain:
            raise parent.error("leads round in a circle")
        chain[number] = frames[number]
    own = list(chain.values())
    return lambda key: next((frame[key] for frame in own if frame[key].given), own[0][key])


def _sized(field: Field, least: int, most: int) -> list[Field]:
    if not least <= len(items := field.items()) <= most:
        raise field.error(f"must have {least if least == most else f'{least} or {most}'} numbers")
    return items


def _per_edge(field: Field, count: int) -> list[Field]:
    if len(items := field.items()) not in (0, count):
        raise field.error(f"must have one item for each of the {count} edges")
    return items


def _face(field: Field, count: int) -> Ints:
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
