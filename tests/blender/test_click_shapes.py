"""Click shapes, against `api.pick` and GEOS."""

import json
import xml.etree.ElementTree as ElementTree

import bpy
import numpy as np
import pytest
import shapely
from pytest import approx

from flatwork import api
from support.acceptance import countries, cubes_and_suzanne
from support.discs import badge
from support.scenes import grid, image_of, mesh_object, pixels_of, top_camera


def exported(folder, **options):
    """By object and face. Every shape is valid, and is tiled by its convex parts."""
    content = json.loads(api.export_shapes(folder / "shapes.json", **options).read_text("utf-8"))
    shapes = {}
    for shape in content["shapes"]:
        area = shapely.MultiPolygon([(rings[0], rings[1:]) for rings in shape["polygons"]])
        parts = [shapely.Polygon(ring) for ring in shape["convex"]]
        assert area.is_valid, shapely.is_valid_reason(area)
        assert all(own.exterior.is_ccw and not any(hole.is_ccw for hole in own.interiors) for own in area.geoms)
        assert shapely.area(parts) == approx(shapely.area(shapely.convex_hull(parts)))
        assert (shapely.area(parts).sum(), (shapely.union_all(parts) ^ area).area) == approx((area.area, 0), abs=1e-6)
        assert max(map(len, shape["convex"])) <= 8
        shapes[shape["object"], shape.get("face")] = area
    assert shapely.area(list(shapes.values())).sum() == approx(shapely.union_all(list(shapes.values())).area)
    return shapes, content["size"]


def assert_agree(shapes, size, tolerance=1, by_face=False, **options):
    """A point may differ near a shape's border, or on a speck that is too small to have one."""
    options["size"] = size
    pixels = np.random.default_rng(0).random((30_000, 2)) * size
    hits = api.pick(pixels, alpha=0.5, **options)
    picked = [
        (hits.objects[i].name, face if by_face else None) if i >= 0 else None
        for i, face in zip(hits.object_index, hits.face)
    ]
    points, keys = shapely.points(pixels), list(shapes)
    claimed = [None] * len(pixels)
    for point, shape in shapely.STRtree(list(shapes.values())).query(points, "within").T:
        claimed[point] = keys[shape]
    wrong = [place for place in range(len(pixels)) if claimed[place] != picked[place]]
    borders = shapely.STRtree(shapely.boundary(list(shapes.values())))
    assert len(wrong) < 0.02 * tolerance * len(pixels)
    for place in wrong:
        if borders.query_nearest(points[place], return_distance=True)[1][0] > tolerance:
            around = api.pick(pixels[place] + tolerance * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]), **options)
            assert (around.face != hits.face[place]).sum() >= 3


def sprites():
    image = image_of(badge())
    for number, outline in enumerate(("ROUND", "RECTANGLE", "ALPHA", "POLYGON")):
        api.add_disc(image, outline=outline, radius=0.7, location=(0.45 * number - 0.7, 0.3 * (number % 2), number))
    api.add_disc(shape="RING", radius=0.5, location=(0.8, -0.7, 5))
    top_camera(size=(240, 200))


@pytest.mark.parametrize("tolerance", [0.4, 1, 5])
def test_stacked_sprites_agree_with_picking_within_the_tolerance(tolerance, tmp_path):
    sprites()
    shapes, size = exported(tmp_path, tolerance=tolerance)
    assert (len(shapes), size) == (5, [240, 200])
    assert_agree(shapes, size, tolerance)


@pytest.mark.parametrize("by", ["OBJECT", "FACE"])
def test_solids_in_perspective_leave_no_gaps(by, tmp_path):
    cubes_and_suzanne()
    grid(400, 400, 5, 5).location = (-200, -200, 0.3)
    bpy.ops.object.camera_add(location=(0, -13, 14), rotation=(0.7, 0, 0.1))
    look = {"camera": bpy.context.object, "size": (320, 200)}
    shapes, size = exported(tmp_path, by=by, **look)
    assert (shapely.union_all(list(shapes.values())) ^ shapely.box(0, 0, *size)).area == 0
    assert_agree(shapes, size, by_face=by == "FACE", camera=look["camera"])


def test_a_turned_square_has_four_sharp_corners(tmp_path):
    square = grid()
    square.location, square.rotation_euler.z = (-0.3, -0.7, 0), 0.4
    top_camera(size=(200, 200))
    (area,) = exported(tmp_path)[0].values()
    corners = shapely.Polygon([(square.matrix_world @ square.data.vertices[n].co)[:2] for n in (0, 1, 3, 2)])
    assert len(area.geoms[0].exterior.coords) == 5
    assert shapely.hausdorff_distance(area, shapely.transform(corners, lambda xy: 100 * (xy + 1))) < 0.6


def test_speckles_still_give_valid_shapes(tmp_path):
    rng = np.random.default_rng(0)
    for height in range(3):
        disc = api.add_disc(image_of(rng.random((30, 30, 4)).round()), outline="RECTANGLE", location=(0, 0, height))
        disc.rotation_euler.z = 0.3 * height
    top_camera(size=(48, 48))
    for tolerance in (1, 4):
        assert len(exported(tmp_path, tolerance=tolerance)[0]) == 3


@pytest.mark.thorough
def test_countries_by_face(tmp_path):
    countries()
    top_camera(width=360, size=(720, 360))
    assert_agree(*exported(tmp_path, by="FACE"), by_face=True)


def test_names_stay_text_in_the_svg(tmp_path):
    names = ['<b onload="x">&amp;\'', "地图 é", "地图-é", "1", "?"]
    for place, name in enumerate(names):
        mesh_object([(0, 0), (0.3, 0), (0, 0.5)], [(0, 1, 2)], name=name).location.x = 0.4 * place - 1
    top_camera(size=(100, 100))
    root = ElementTree.parse(api.export_shapes(tmp_path / "map.svg")).getroot()
    paths = [link[0] for link in root if link.tag.endswith("}a")]
    assert [(path.get("data-object"), path[0].text) for path in paths] == [(name, name) for name in sorted(names)]
    assert len({path.get("id") for path in paths}) == len(names)
    heights = [float(pair.split(",")[1]) for pair in paths[0].get("d")[1:-1].split()]
    assert (min(heights), max(heights)) == approx((25, 50), abs=1)


@pytest.mark.parametrize("write", [api.export_shapes, api.bake_hit_map])
def test_bad_input_is_named_and_nothing_is_written(write, tmp_path):
    name = "a.svg" if write is api.export_shapes else "a.png"
    disc = api.add_disc(location=(9, 0, 0))
    (tmp_path / "file").touch()
    with pytest.raises(api.FlatworkError, match="no camera"):
        write(tmp_path / name)
    top_camera()
    with pytest.raises(api.FlatworkError, match="Nothing that can be picked is in the camera's view"):
        write(tmp_path / name)
    disc.location.x = 0
    with pytest.raises(api.FlatworkError, match="Cannot write"):
        write(tmp_path / "file" / name)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"path": "a.png"}, "svg or .json"),
        ({"tolerance": 0}, "tolerance"),
        ({"size": (16000, 16000)}, "limit"),
        ({"by": "X"}, "FACE"),
    ],
)
def test_bad_arguments_are_named(options, cause, tmp_path):
    sprites()
    with pytest.raises(api.FlatworkError, match=cause):
        api.export_shapes(**{"path": tmp_path / "a.svg"} | options)


def test_a_hit_map_has_a_preview_with_a_bright_colour_for_each_id(tmp_path):
    sprites()
    ids = pixels_of(api.bake_hit_map(tmp_path / "hits.png")[0])[..., 2]
    preview = pixels_of(tmp_path / "hits_preview.png")
    colours = np.array([np.unique(preview[ids == own], axis=0) for own in np.unique(ids)])[:, 0]
    assert (colours[0, 3], colours[1:, :3].max(axis=1).min() > 0.5) == (0, True)
    assert (np.abs(colours[:, None] - colours).max(axis=2) + np.eye(6)).min() > 0.1
