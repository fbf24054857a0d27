"""Levels as people build them, from pieces snapped to a grid, and sight in them by casting a ray to every texel."""

import bpy
import numpy as np

from .data import shared
from .scenes import mesh_object, tree_of

# The quads of a box whose corners count in binary as x, y, z: four sides, the bottom and the top.
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
BUILDS = {
    "closed": QUADS,
    "inside out": [quad[::-1] for quad in QUADS],
    "one face flipped": [QUADS[0][::-1], *QUADS[1:]],
    "doubled": QUADS * 2,
    "one face doubled": [QUADS[0], *QUADS],
    "two-sided": [*QUADS, *(quad[::-1] for quad in QUADS)],
    "no bottom": [*QUADS[:4], QUADS[5]],
    "no back": [QUADS[0], *QUADS[2:]],
    "no top": QUADS[:5],
    "sides only": QUADS[:4],
}


def block(low, high, build="closed"):
    """The vertices and faces of a box."""
    return [[(low, high)[bit][axis] for axis, bit in enumerate(bits)] for bits in np.ndindex(2, 2, 2)], BUILDS[build]


def screen(a, b, two_sided=False, height=2):
    """A wall of no thickness."""
    return [(*a, 0), (*b, 0), (*b, height), (*a, height)], [(0, 1, 2, 3), (3, 2, 1, 0)][: 1 + two_sided]


def place(*pieces, joined=False):
    """An object for each piece, or one for all. Each face has vertices of its own, as in an imported model."""
    groups = [pieces] if joined else [[piece] for piece in pieces]
    corners = [[vertices[v] for vertices, faces in group for face in faces for v in face] for group in groups]
    return [mesh_object(own, np.arange(len(own)).reshape(-1, 4).tolist()) for own in corners]


def kit(name, location=(0, 0, 0), turns=0):
    """The meshes of a piece in the sample kit, turned by quarters."""
    bpy.ops.import_scene.gltf(filepath=str(shared(f"levels/{name}.glb")))
    made = list(bpy.context.selected_objects)
    for obj in (obj for obj in made if not obj.parent):
        obj.location, obj.rotation_mode, obj.rotation_euler.z = location, "XYZ", turns * np.pi / 2
    return [obj for obj in made if obj.type == "MESH"]


def kit_rooms():
    """Two rooms of 8 x 8 around (-4, 0) and (4, 0), with floors. A window joins them."""
    pieces = [("floor_tile_large", (x, y, 0), 0) for x in (-6, -2, 2, 6) for y in (-2, 2)]
    pieces += [("wall", (x, y, 0), 0) for x in (-6, -2, 2, 6) for y in (-4, 4)]
    pieces += [("wall", (x, y, 0), 1) for x in (-8, 8) for y in (-2, 2)]
    pieces += [("wall_window_open", (0, -2, 0), 1), ("wall_doorway", (0, 2, 0), 1)]
    pieces += [("pillar", (-5.5, 1.5, 0), 0), ("barrel_large", (3, -1, 0), 0)]
    return [obj for piece in pieces for obj in kit(*piece)]


def centres(resolution, half=10):
    """(H, W, 2): the texels of a square plane around the origin."""
    steps = (np.arange(resolution) + 0.5) * 2 * half / resolution - half
    return np.stack(np.meshgrid(steps, steps), axis=-1)


def cast(obstacles, eye, spots, z=None):
    """Which (H, W, 2) spots rays surely reach, and which they may: those with a reached point a hair away."""
    tree, eye, found = tree_of(obstacles)[0], np.array(eye, float), []
    for shift in 2e-3 * np.array([(1, 0.3), (-0.3, 1), (-1, -0.3), (0.3, -1)]):
        rays = np.insert(spots.reshape(-1, 2) + shift, 2, eye[2] if z is None else z, axis=1) - eye
        reaches = np.linalg.norm(rays, axis=1) - 1e-4
        found.append([tree.ray_cast(eye, ray, reach)[0] is None for ray, reach in zip(rays.tolist(), reaches)])
    return np.all(found, axis=0).reshape(spots.shape[:2]), np.any(found, axis=0).reshape(spots.shape[:2])


def agrees(seen, surely, maybe):
    return bool((seen >= surely).all() and (seen <= maybe).all())
