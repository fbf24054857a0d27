"""FOLD 1.2, the origami format."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..core.arrays import Floats, group, offsets
from ..core.errors import FlatworkError
from ..core.fold.diagram import ASSIGNMENTS, MOUNTAIN, VALLEY, Diagram, faces_of_graph, facing_up
from ..core.geometry import Polygons
from . import document
from .document import Field

METRES = {"unit": 1, "m": 1, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "in": 0.0254, "pt": 0.0254 / 72}


def read(path: Path, frame: int | None = None) -> Diagram:
    """One frame, in metres: the given one, where 0 is the top level, or else the first with coordinates."""
    root = document.load(path)
    frames = [root, *root["file_frames"].items()]
    if frame is not None and not 0 <= frame < len(frames):
        raise FlatworkError(f"'{path.name}' has no frame {frame}. Its frames are 0 to {len(frames) - 1}.")
    frame = next((n for n, f in enumerate(frames) if f["vertices_coords"].items()), 0) if frame is None else frame
    field = _inherited(frames, frame)

    unit = field("frame_unit") if field("frame_unit").given else root["frame_unit"]
    if (name := unit.text("unit").strip().lower() or "unit") not in METRES:
        raise unit.error(f"must be one of {', '.join(METRES)}")
    if not (points := field("vertices_coords").items()):
        raise field("vertices_coords").error("is missing")
    vertices = (
        np.array([[x.number() for x in _sized(p, 2, 3)] + [0] * (3 - len(p.value)) for p in points]) * METRES[name]
    )
    listed = field("edges_vertices").items()
    edges = np.array([[v.index(len(points)) for v in _sized(e, 2, 2)] for e in listed], np.int64).reshape(-1, 2)

    assignments, angles = np.zeros(len(edges), np.int64), np.zeros(len(edges))
    for place, item in enumerate(_per_edge(field("edges_assignment"), len(edges))):
        if len(letter := item.text("U").strip().upper() or "U") > 1 or letter not in ASSIGNMENTS:
            raise item.error(f"must be one of {', '.join(ASSIGNMENTS)}")
        assignments[place] = ASSIGNMENTS.index(letter)
    angles[assignments == VALLEY], angles[assignments == MOUNTAIN] = 180, -180
    given = field("edges_foldAngle") if field("edges_foldAngle").given else field("edges_foldAngles")
    for place, item in enumerate(_per_edge(given, len(edges))):
        angles[place] = item.number(angles[place])
    kept = np.sort(group(np.sort(edges, axis=1))[1])
    kept = kept[edges[kept, 0] != edges[kept, 1]]

    faces = [_face(item, len(points)) for item in field("faces_vertices").items()]
    if faces:
        mesh = Polygons(vertices, np.concatenate(faces), offsets(np.array([len(face) for face in faces])))
    else:
        mesh = faces_of_graph(vertices, edges[kept])
    if not mesh.face_count:
        raise field("faces_vertices").error("is missing, and the edges enclose no face")
    triples = [_sized(item, 3, 3) for item in field("faceOrders").items()] if faces else []
    orders = np.array(
        [(f.index(len(faces)), g.index(len(faces)), np.sign(s.number())) for f, g, s in triples], np.int64
    )
    mesh = mesh if len(orders) else facing_up(mesh)
    return Diagram(
        mesh, edges[kept], assignments[kept], np.radians(np.clip(angles[kept], -180, 180)), orders.reshape(-1, 3)
    )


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


def _face(field: Field, count: int) -> list[int]:
    ring = [item.index(count) for item in field.items()]
    ring = [vertex for vertex, after in zip(ring, ring[1:] + ring[:1]) if vertex != after]
    if len(ring) < 3 or len(set(ring)) < len(ring):
        raise field.error("must have at least 3 vertices, each once")
    return ring
