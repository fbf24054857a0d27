"""Finding the panels of a mesh before any step: one for each flat piece of it."""

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import FlatworkError
from ..geometry import Polygons, dot, extent, length, unit
from . import tolerances
from .pattern import Pattern
from .sheet import Pose, Sheet

# A mesh with more panels than this is a curved surface.
MAX_FLAT_PANELS = 256


def unfolded(mesh: Polygons, corner_edges: Ints, layers: Floats | None = None, scored: Bools | None = None) -> Sheet:
    """The sheet before any step. `layers` has an (F, 3) offset for each face of a mesh that is folded already.

    Edges that are `scored` part its panels from the start, which saves each step that folds one from doing so.
    """
    if not mesh.face_count or not length(mesh.areas).any():
        raise FlatworkError("The mesh has no faces to fold.")
    size = float(extent(mesh.vertices).max())
    tolerance = tolerances.OF_SIZE * size + tolerances.OF_COORDINATES * float(np.abs(mesh.vertices).max())
    pattern = Pattern.of(mesh, corner_edges)
    normal = _main_normal(mesh)
    backward = mesh.areas @ normal < -(tolerance**2)
    doubles_back = (backward[pattern.neighbours[0]] != backward[pattern.neighbours[1]]).any()
    is_flat = np.ptp((mesh.vertices @ normal)[mesh.corners]) < tolerances.ON * tolerance
    if layers is None and is_flat and not doubles_back:
        pattern = pattern.turned_over(backward) if backward.any() else pattern
        joint_edges = pattern.edge_origin[pattern.joints[0]]
        panel = pattern.parts(np.ones(len(joint_edges), bool) if scored is None else ~scored[joint_edges])
        normals = np.tile(normal, (panel.max() + 1, 1))
    else:
        panel, normals = _flat_panels(pattern, tolerance, layers)
    offset = np.zeros_like(normals)
    offset[panel] = 0 if layers is None else layers
    return Sheet(pattern, panel, normals, offset, Pose.at_rest(offset), tolerance)


def _main_normal(mesh: Polygons) -> Floats:
    """The mean normal of faces that may point either way, toward the side that most of their area faces."""
    areas = length(mesh.areas)
    facing = np.sign(mesh.areas @ mesh.areas[areas.argmax()])
    return unit(facing @ mesh.areas) * (1 if facing @ areas >= 0 else -1)


def _flat_panels(pattern: Pattern, tolerance: float, layers: Floats | None) -> tuple[Ints, Floats]:
    """Each face's panel, and the panels' normals."""
    mesh = pattern.mesh
    a, b = pattern.neighbours
    face_normals = unit(mesh.areas)
    joined = dot(face_normals[a], face_normals[b]) > 1 - tolerances.PARALLEL_FACES
    if layers is not None:
        joined &= length(layers[a] - layers[b]) < tolerances.HALF_A_LAYER
    panel = pattern.parts(joined)
    normals = unit(np.array([np.bincount(panel, mesh.areas[:, axis]) for axis in range(3)], float).T)
    if (len(normals) > MAX_FLAT_PANELS and layers is None) or _warp(mesh, panel, normals) > tolerances.ON * tolerance:
        raise FlatworkError("The mesh is curved, and only flat sheets fold. Flatten it, or separate a flat part of it.")
    return panel, normals


def _warp(mesh: Polygons, panel: Ints, normals: Floats) -> float:
    """The furthest that a corner is from its panel's mean plane."""
    own = panel[mesh.face]
    height = dot(mesh.vertices[mesh.corners], normals[own])
    return float(np.abs(height - (np.bincount(own, height) / np.bincount(own))[own]).max())
