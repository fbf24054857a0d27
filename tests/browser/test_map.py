import numpy as np
import shapely
from mathutils.geometry import tessellate_polygon

from flatwork import api
from support.data import regions
from support.scenes import mesh_object, top_camera

SCALE = 4  # pixels to a degree


def test_countries_are_clicked_rightly_in_chromium(node, tmp_path):
    parts = {}
    for rings, properties in zip(*regions("ne_110m_admin_0_countries")):
        parts.setdefault(properties["NAME"], []).append(rings)
    spots = {None: (-30, -30)}
    for name, polygons in parts.items():
        vertices, faces = [], []
        for rings in polygons:
            rings = [[(x, y, 0) for x, y in ring[:-1]] for ring in rings]
            faces += (len(vertices) + np.array(tessellate_polygon(rings))).tolist()
            vertices += [point for ring in rings for point in ring]
        mesh_object(vertices, faces, name=name)
        radius = shapely.maximum_inscribed_circle(
            max((shapely.Polygon(r[0], r[1:]) for r in polygons), key=shapely.area)
        )
        if radius.length * SCALE > 2:
            spots[name] = radius.coords[0]
    size = (360 * SCALE, 180 * SCALE)
    top_camera(width=360, size=size)
    file = api.export_shapes(tmp_path / "world.svg")
    pixels = [((x + 180) * SCALE, (90 - y) * SCALE) for x, y in spots.values()]
    assert len(spots) > 150
    assert {"Lesotho", "Côte d'Ivoire"} < set(spots)
    assert node("click.cjs", file=file, size=size, pixels=pixels) == list(spots)
