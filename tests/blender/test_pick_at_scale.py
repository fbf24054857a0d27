"""Many instances, large meshes and deep piles: what is read and projected, and that the answers stay right."""

import tracemalloc

import bpy
import numpy as np
import pytest
from mathutils import Vector

from flatwork import api
from flatwork.core.pick import piles, screen
from flatwork.tools.pick.jobs import areas, picker, query
from support.discs import badge
from support.scenes import grid, image_of, mesh_object, top_camera, tree_of


def scatter(kind):
    """400 small cubes, in one of the ways that Blender has."""
    points = grid(19, 19, 19, 19)
    bpy.ops.mesh.primitive_cube_add(size=0.6, location=(0, 0, 0) if kind == "vertices" else (0, 0, -5))
    cube = bpy.context.object
    if kind == "vertices":
        cube.parent, points.instance_type = points, "VERTS"
    elif kind == "nodes":
        tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
        for direction in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
        kinds = ("NodeGroupInput", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput")
        start, small, spread, end = map(tree.nodes.new, kinds)
        small.inputs[0].default_value = (0.6, 0.3, 0.6)
        for source, target in ((start, spread.inputs[0]), (small, spread.inputs["Instance"]), (spread, end.inputs[0])):
            tree.links.new(source.outputs[0], target)
        points.modifiers.new("Scatter", "NODES").node_group = tree
    else:
        (collection := bpy.data.collections.new("Cube")).objects.link(cube)
        for vertex in points.data.vertices:
            copy = cube.copy() if kind == "objects" else bpy.data.objects.new("Instance", None)
            copy.location = vertex.co + Vector((0, 0, 0 if kind == "objects" else 5))
            if kind == "collections":
                copy.instance_type, copy.instance_collection = "COLLECTION", collection
            bpy.context.collection.objects.link(copy)
    bpy.ops.object.camera_add(location=(9.5, -6, 18), rotation=(0.7, 0, 0))
    bpy.context.scene.camera = bpy.context.object


@pytest.mark.parametrize("kind", ["vertices", "nodes", "collections", "objects"])
def test_one_pixel_reads_only_what_is_near_it_and_agrees_with_ray_casting(kind):
    scatter(kind)
    view = query.view_of()
    tree, owners = tree_of(list(bpy.data.objects))
    pixels = np.random.default_rng(0).random((3000, 2)) * view.size
    bulk = api.pick(pixels)
    eye = bpy.context.scene.camera.location
    assert len(set(bulk.instance) | set(bulk.object_index)) > 50
    for row in np.flatnonzero(bulk.face >= 0)[:25]:
        alone = api.pick(pixels[row])
        assert len(picker.shared().stock.pieces) < 12
        assert (alone.instance[0], alone.face[0]) == (bulk.instance[row], bulk.face[row])
        place, _, triangle, _ = tree.ray_cast(eye, Vector(alone.location[0]) - eye)
        assert (alone.objects[alone.object_index[0]], alone.face[0]) == owners[triangle]
        assert np.allclose(place, alone.location[0], atol=1e-3)


def test_one_pixel_projects_a_small_part_of_a_large_mesh_in_any_order_of_faces():
    sheet = grid(2, 2, 200, 200)
    faces = np.random.default_rng(0).permutation([face.vertices[:] for face in sheet.data.polygons])
    shuffled = mesh_object(
        [(*vertex.co.xy, np.sin(9 * vertex.co.x) / 9) for vertex in sheet.data.vertices], faces.tolist()
    )
    bpy.data.objects.remove(sheet)
    top_camera((1, 1), size=(1000, 1000))
    for x, y in ((3, 996), (501, 502), (777, 123)):
        centre = shuffled.data.polygons[api.pick([(x, y)]).face[0]].center
        assert np.abs(500 * np.array(centre.xy) - (x, y)).max() <= 2.5
    assert picker.shared().screen._mesh.triangle_count < 8000


def pile(count, spacing, tilt=0):
    rng = np.random.default_rng(0)
    image = image_of(badge())
    first = api.add_disc(image, outline="RECTANGLE")
    for height in rng.permutation(count):
        bpy.context.collection.objects.link(copy := first.copy())
        copy.location = (*rng.uniform(-0.3, 0.3, 2), height * spacing)
        copy.rotation_euler = (*rng.uniform(-tilt, tilt, 2), rng.uniform(0, 6))
    top_camera(size=(300, 300))


@pytest.mark.parametrize(
    ("spacing", "tilt"), [(0.01, 0), (0, 0), (0.01, 0.3)], ids=["stacked", "in one plane", "crossing"]
)
@pytest.mark.parametrize("count", [500, 5000])
def test_a_pile_taken_in_slabs_gives_the_same_answers(spacing, tilt, count, monkeypatch):
    pile(20, spacing, tilt)
    pixels = np.random.default_rng(1).uniform(-5, 305, (count, 2))
    at_once = api.pick(pixels, alpha=0.5)
    monkeypatch.setattr(screen, "MOST_CROSSINGS", 2000)
    monkeypatch.setattr(piles, "TESTS_IN_SLAB", 20_000)
    in_slabs = api.pick(pixels, alpha=0.5)
    assert np.array_equal(at_once.object_index, in_slabs.object_index)
    assert np.allclose(at_once.uv, in_slabs.uv, equal_nan=True)


def test_many_pixels_through_a_deep_pile_take_little_memory():
    pile(2000, 0.001)
    tracemalloc.start()
    hits = api.pick(np.random.default_rng(1).uniform(0, 300, (100_000, 2)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak < 200 << 20, hits.location[:, 2].min() > 1) == (True, True)


def test_an_area_takes_only_what_shows_within_it():
    api.add_disc(name="Ring", shape="RING", location=(0, 0, 1))
    api.add_disc(name="Covered", radius=0.05, location=(0.87, 0, 0))
    api.add_disc(name="Speck", radius=0.002, location=(0.3111, 0.2077, 0))
    api.add_disc(image_of(np.zeros((2, 2, 4))), name="Clear", location=(0, 0, 2))
    top_camera(size=(1000, 1000))
    shared = query.prepared(query.view_of(), None, 0.5)

    def within(*corners):
        return {name for name, _ in areas.shown_within(shared, np.array(corners, float), 0.5, True, False)}

    assert within((0, 0), (1000, 0), (1000, 1000), (0, 1000)) == {"Ring", "Speck"}
    assert within((300, 300), (700, 300), (700, 700), (300, 700)) == {"Speck"}
    assert within((300, 300), (700, 300), (300, 700)) == within((-9, -9), (-5, -9), (-5, -5)) == set()


def test_a_silhouette_is_the_part_of_the_object_that_shows():
    api.add_disc(name="Ring", shape="RING", width=0.5)
    grid(1, 2).location = (0, -1, 1)
    top_camera(size=(400, 400))
    shared = query.prepared(query.view_of(), None, 0.5)
    item = shared.crossings(np.array([(30.0, 201)]), 0.5, True).part[0]
    for is_covered, share in ((True, 0.5), (False, 1)):
        a, b, c = areas.silhouette(shared, item, 0.5, True, is_covered).triangles.swapaxes(0, 1)
        (x, y), (u, v) = (b - a).T, (c - a).T
        assert (x * v - y * u).sum() / 2 == pytest.approx(share * 0.75 * np.pi * 200**2, rel=0.04)
