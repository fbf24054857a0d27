"""Scenes and checks that the headless tests and the window tests share."""

import bpy
import numpy as np
from mathutils import Vector
from mathutils.geometry import tessellate_polygon
from pytest import approx

from flatwork import api

from .data import regions, shared
from .scenes import corners, evaluated, grid, mesh_object, pixels_of, tree_of


def countries():
    """A mesh of the world with one n-gon a country, or triangles where it has a hole, and each face's country."""
    vertices, faces, names = [], [], []
    for rings, properties in zip(*regions("ne_110m_admin_0_countries")):
        rings = [[(x, y, 0) for x, y in ring[:-1]] for ring in rings]
        own = tessellate_polygon(rings) if len(rings) > 1 else [range(len(rings[0]))[::-1]]
        faces += [[len(vertices) + corner for corner in face] for face in own]
        names += [properties["NAME"]] * len(own)
        vertices += [point for ring in rings for point in ring]
    return mesh_object(vertices, faces, name="Countries"), names


def cubes_and_suzanne(seed=0, count=9):
    rng, things = np.random.default_rng(seed), []
    for number in range(count):
        turn = 2 * np.pi * number / count
        place = np.array([np.cos(turn), np.sin(turn), 0]) * rng.uniform(4.5, 8) + (0, 0, 0.5)
        bpy.ops.mesh.primitive_cube_add(size=rng.uniform(1, 2), location=place, rotation=rng.uniform(0, 3, 3))
        things.append(bpy.context.object)
    bpy.ops.mesh.primitive_monkey_add(location=(0, 0, 0.5), rotation=(0, 0, 0.4))
    return [*things, bpy.context.object]


def sight_errors(seen, plane, obstacles, viewers, target=None):
    """The texels at which `seen` differs from ray casting, other than within rounding of a shadow's edge.

    The plane is a square mesh from -1 to 1 at any transform. `target` gives the point looked at for a point of the
    plane; without it, sight is level.
    """
    tree, matrix = tree_of(obstacles)[0], evaluated(plane).matrix_world
    up = (matrix.to_3x3().inverted().transposed() @ Vector((0, 0, 1))).normalized()
    eyes = [(evaluated(v).matrix_world, v.flatwork_viewer) for v in viewers]

    def sees(column, row):
        spot = matrix @ Vector((2 * (column + 0.5) / seen.shape[1] - 1, 2 * (row + 0.5) / seen.shape[0] - 1, 0))
        for placed, viewer in eyes:
            eye = placed.translation + up * viewer.eye_height
            level = spot - eye - up * (spot - eye).dot(up)
            ahead = placed.col[1].xyz - up * placed.col[1].xyz.dot(up)
            if level.length <= viewer.sight_range and level.angle(ahead, 0) <= viewer.cone / 2:
                ray = target(spot) - eye if target else level
                if tree.ray_cast(eye, ray.normalized(), ray.length - 1e-3 * bool(target))[0] is None:
                    return True
        return False

    wrong = [(c, r) for r, c in np.ndindex(seen.shape) if sees(c, r) != seen[r, c]]
    nudges = [(x, y) for x in (-0.01, 0.01) for y in (-0.01, 0.01)]
    return [(c, r) for c, r in wrong if all(sees(c + x, r + y) != seen[r, c] for x, y in nudges)]


def check_baked_sight(plane, obstacles, viewers):
    """The plane's image is unexplored exactly where no ray arrives, and has a soft edge."""
    alpha = pixels_of(plane.flatwork_fog.image)[..., 3]
    assert 0.1 < (alpha < 1).mean() < 0.9
    assert ((alpha > 0) & (alpha < 0.6)).any()
    assert sight_errors(alpha < 1, plane, obstacles, viewers) == []


def picture_sheet():
    sheet = grid(4, 4)
    disc = api.add_disc(shared("atlas/multi-pack-1.png"))
    sheet.data.materials.append(disc.active_material)
    bpy.data.objects.remove(disc)
    bpy.context.view_layer.objects.active = sheet
    sheet.select_set(True)
    for area in bpy.context.window_manager.windows[0].screen.areas:
        if area.type == "VIEW_3D":
            area.spaces.active.shading.color_type = "TEXTURE"
    return sheet


def check_folded_three_times(sheet):
    """Halved at x = 2 and y = 2, then a corner over the line from (1, 0) to (2, 1)."""
    assert [step.problem for step in sheet.flatwork_fold.steps] == [""] * 3
    places, uvs = corners(sheet)
    x, y = 2 - np.abs(4 * uvs.T - 2)
    over = x - y > 1
    assert places[:, :2] == approx(np.where(over, [y + 1, x - 1], [x, y]).T, abs=0.03)
    assert places[:, 2].max() == approx(7 * sheet.flatwork_fold.thickness, rel=1e-3)
