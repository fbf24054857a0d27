"""An independent look at a finished mesh: whether its panels cross, and which way its creases turn."""

import numpy as np
import shapely


def crossings(vertices, faces, margin):
    """The pairs of flat faces of a flat-folded model that cross, or touch over some area, seen along Z.

    GEOS gives what each two share, less a margin. Each is a plane, so they cross if their heights change order there.
    """
    rings = [vertices[list(face)] for face in faces]
    shapes = shapely.buffer(shapely.make_valid([shapely.Polygon(ring[:, :2]) for ring in rings]), -margin, 1)
    planes = np.array([_plane(ring) for ring in rings])
    one, other = shapely.STRtree(shapes).query(shapes, "intersects")
    one, other = one[one < other], other[one < other]
    corners, pair = shapely.get_coordinates(shapely.intersection(shapes[one], shapes[other]), return_index=True)
    apart = ((planes[one] - planes[other])[pair] * np.column_stack([corners, np.ones(len(pair))])).sum(axis=1)
    is_over, is_under = (np.bincount(pair, side, len(one)) > 0 for side in (apart >= 0, apart <= 0))
    return np.column_stack([one, other])[is_over & is_under]


def _plane(ring):
    middle = ring.mean(axis=0)
    slope = np.linalg.lstsq(ring[:, :2] - middle[:2], ring[:, 2] - middle[2], rcond=None)[0]
    return [*slope, middle[2] - slope @ middle[:2]]
