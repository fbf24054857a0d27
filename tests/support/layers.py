"""An independent look at a finished mesh: whether its panels cross, and which way its creases turn."""

import numpy as np
import shapely
from mathutils.bvhtree import BVHTree

from flatwork.host import mesh as meshes


def crossings(vertices, faces, margin):
    """The pairs of flat faces of a flat-folded model that cross, or touch over some area, seen along Z.

    GEOS gives what each two share, less a margin. Each is a plane, so they cross if their heights change order there.
    """
    rings = [vertices[list(face)] for face in faces]
    shapes = shapely.buffer(shapely.make_valid([shapely.Polygon(ring[:, :2]) for ring in rings]), -margin, quad_segs=1)
    planes = np.array([_plane(ring) for ring in rings])
    one, other = shapely.STRtree(shapes).query(shapes)
    one, other = one[one < other], other[one < other]
    low, high = np.array([(ring[:, 2].min(), ring[:, 2].max()) for ring in rings]).T
    is_level = (low[one] <= high[other]) & (low[other] <= high[one])
    one, other = one[is_level], other[is_level]
    corners, pair = shapely.get_coordinates(shapely.intersection(shapes[one], shapes[other]), return_index=True)
    apart = ((planes[one] - planes[other])[pair] * np.column_stack([corners, np.ones(len(pair))])).sum(axis=1)
    is_over, is_under = (np.bincount(pair, side, len(one)) > 0 for side in (apart >= 0, apart <= 0))
    return np.column_stack([one, other])[is_over & is_under]


def _plane(ring):
    middle = ring.mean(axis=0)
    slope = np.linalg.lstsq(ring[:, :2] - middle[:2], ring[:, 2] - middle[2], rcond=None)[0]
    return [*slope, middle[2] - slope @ middle[:2]]


def of_object(obj):
    """A mesh's vertices; the faces of its panels; and for each of their corners, its place in the UV map."""
    mesh = meshes.polygons(obj.data)
    is_panel = ~meshes.flags(obj.data, "flatwork_crease", mesh.face_count)
    corners, ends = is_panel[mesh.face], np.cumsum(mesh.sizes[is_panel])[:-1]
    uv = meshes.values(obj.data, obj.data.uv_layers[0].name)[corners].astype(float)
    world = np.array(obj.matrix_world)
    return mesh.vertices @ world[:3, :3].T + world[:3, 3], np.split(mesh.corners[corners], ends), np.split(uv, ends)


def crossings_in_space(obj):
    """The pairs of panels' faces that pass through each other. Each is shrunk a little, as a touch is none."""
    vertices, faces, _ = of_object(obj)
    rings = [vertices[face] + (vertices[face].mean(axis=0) - vertices[face]) / 1000 for face in faces]
    corners = np.split(np.arange(sum(map(len, faces))), np.cumsum([len(face) for face in faces])[:-1])
    tree = BVHTree.FromPolygons(np.vstack(rings).tolist(), [own.tolist() for own in corners])
    return [(a, b) for a, b in tree.overlap(tree) if a != b]


def senses(obj, creases, aside):
    """For (N, 2, 2) creases of a flat-folded model's UV map: 1 where it shows a valley, -1 a mountain, and 0 no fold.

    The paper a little to either side is found by its UVs. At a valley, each side lies in front of the other.
    """
    vertices, faces, uvs = of_object(obj)
    tree = shapely.STRtree([shapely.Polygon(own) for own in uvs])
    along = creases[:, 1] - creases[:, 0]
    step = aside * along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1)[:, None]
    sides = []
    for spots in (creases.mean(axis=1) + step, creases.mean(axis=1) - step):
        found = []
        for spot, face in zip(spots, tree.nearest(shapely.points(spots))):
            middle, ring = uvs[face].mean(axis=0), vertices[faces[face]]
            axes = np.linalg.lstsq(uvs[face] - middle, ring - ring.mean(axis=0), rcond=None)[0]
            found.append((ring[:, 2].mean() + (spot - middle) @ axes[:, 2], np.sign(np.cross(*axes)[2])))
        sides.append(np.array(found).T)
    (height, facing), (other_height, other_facing) = sides
    return np.sign(other_height - height) * facing * (facing != other_facing)


def stretches(obj, size):
    """The lengths of its panels' edges and diagonals, as shares of those in a UV map that spans `size`."""
    vertices, faces, uvs = of_object(obj)
    found = []
    for face, uv in zip(faces, uvs):
        now, flat = (np.linalg.norm(own[:, None] - own, axis=2) for own in (vertices[face], uv * size))
        found.append(now[flat > 1e-3 * np.max(size)] / flat[flat > 1e-3 * np.max(size)])
    return np.concatenate(found)
