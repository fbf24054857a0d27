"""Every kind of hand edit to a mesh or a material, across every kind of rebuild: it stays, or the rebuild pauses."""

import shutil
from math import pi

import bpy
import numpy as np
import pytest
from pytest import approx

import flatwork
from flatwork import api
from flatwork.host import animation
from flatwork.tools.fog.ui import monitor
from support.data import ROOT
from support.fog import at, key, plane
from support.fold import right_over
from support.operators import chosen
from support.scenes import census, grid, image_of, pixels_of, points, render, reopen, top_camera


def in_edit_mode(obj, *operators):
    chosen(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    for operator in operators:
        operator()
    bpy.ops.object.mode_set(mode="OBJECT")


def attribute(kind, domain):
    return lambda obj: obj.data.attributes.new("Mine", kind, domain), lambda obj: "Mine" in obj.data.attributes


def marked_edge(operator, name):
    def holds(obj):
        return any(getattr(edge, name) for edge in obj.data.edges)

    return lambda obj: in_edit_mode(obj, operator), holds


def has_freestyle_mark(obj):
    return "freestyle_edge" in obj.data.attributes or any(getattr(e, "use_freestyle_mark", 0) for e in obj.data.edges)


def mask(obj):
    obj.data.attributes.new(".sculpt_mask", "FLOAT", "POINT").data[0].value = 1


# Each edit, and how to tell that it is still there.
MESH_EDITS = {
    "a moved vertex": (lambda o: setattr(o.data.vertices[0].co, "z", 7), lambda o: o.data.vertices[0].co.z == 7),
    "a loose vertex": (
        lambda o: o.data.vertices.add(1),
        lambda o: len({v for edge in o.data.edges for v in edge.vertices}) < len(o.data.vertices),
    ),
    "a moved UV": (
        lambda o: setattr(o.data.uv_layers[0].data[0], "uv", (7, 7)),
        lambda o: o.data.uv_layers[0].data[0].uv.x == 7,
    ),
    "a pinned UV": (
        lambda o: setattr(o.data.uv_layers[0].data[0], "pin_uv", True),
        lambda o: o.data.uv_layers[0].data[0].pin_uv,
    ),
    "an empty UV map": (
        lambda o: o.data.uv_layers.new(name="Mine", do_init=False),
        lambda o: "Mine" in o.data.uv_layers,
    ),
    "a renamed UV map": (lambda o: setattr(o.data.uv_layers[0], "name", "Mine"), lambda o: "Mine" in o.data.uv_layers),
    "another UV map to render": (
        lambda o: setattr(o.data.uv_layers[1], "active_render", True),
        lambda o: o.data.uv_layers[1].active_render,
    ),
    "zero numbers": attribute("FLOAT", "POINT"),
    "zero flags": attribute("BOOLEAN", "FACE"),
    "zero vectors": attribute("FLOAT_VECTOR", "EDGE"),
    "colours": attribute("BYTE_COLOR", "CORNER"),
    "texts": attribute("STRING", "FACE"),
    "an empty vertex group": (lambda o: o.vertex_groups.new(name="Mine"), lambda o: "Mine" in o.vertex_groups),
    "a shape key": (lambda o: o.shape_key_add(), lambda o: bool(o.data.shape_keys)),
    "seams": marked_edge(bpy.ops.mesh.mark_seam, "use_seam"),
    "Freestyle marks": (lambda o: in_edit_mode(o, bpy.ops.mesh.mark_freestyle_edge), has_freestyle_mark),
    "custom normals": (
        lambda o: o.data.normals_split_custom_set_from_vertices([(1, 0, 0)] * len(o.data.vertices)),
        lambda o: o.data.has_custom_normals,
    ),
    "a sculpt mask": (mask, lambda o: ".sculpt_mask" in o.data.attributes),
    "a face's material": (
        lambda o: setattr(o.data.polygons[0], "material_index", 1),
        lambda o: o.data.polygons[0].material_index == 1,
    ),
    "a second slot": (
        lambda o: o.data.materials.append(bpy.data.materials.new("Mine")),
        lambda o: "Mine" in o.data.materials,
    ),
    "a property": (lambda o: o.data.__setitem__("mine", 1), lambda o: "mine" in o.data),
    "a modifier": (lambda o: o.modifiers.new("Mine", "TRIANGULATE"), lambda o: "Mine" in o.modifiers),
}


def folded_sheet():
    obj = grid(2, 1, 4, 2)
    obj.data.uv_layers.new(name="Second")
    right_over(obj, 1.3, angle=2)
    obj.flatwork_fold.progress = 0.9
    return obj


def folded_disc():
    right_over(obj := api.add_disc(segments=8), 0.3)
    return obj


def keyed_disc():
    key(obj := api.add_disc(segments=8), "flatwork_disc.fill", {1: 0.5, 5: 1})
    bpy.context.scene.frame_set(2)
    return obj


def setting(group, name, value):
    return lambda obj: setattr(getattr(obj, f"flatwork_{group}"), name, value)


def keying_the_fill(obj):
    obj.keyframe_insert("flatwork_disc.fill")
    bpy.context.scene.frame_set(2)


def clearing_the_keys(obj):
    obj.keyframe_delete("flatwork_disc.fill", frame=1)
    obj.keyframe_delete("flatwork_disc.fill", frame=5)
    obj.flatwork_disc.fill = 0.3


def operator(name):
    return lambda obj: (chosen(obj), getattr(bpy.ops.flatwork, name)())


def small_disc():
    return api.add_disc(segments=8)


MESH_REBUILDS = {
    "a disc's radius": (small_disc, setting("disc", "radius", 2)),
    "a disc's tint": (small_disc, setting("disc", "tint", (1, 0, 0, 1))),
    "keying a fill": (small_disc, keying_the_fill),
    "a keyed disc's radius": (keyed_disc, setting("disc", "radius", 2)),
    "clearing the keys": (keyed_disc, clearing_the_keys),
    "a folded disc's radius": (folded_disc, setting("disc", "radius", 2)),
    "scrubbing": (folded_sheet, setting("fold", "progress", 0.8)),
    "laying flat": (folded_sheet, setting("fold", "progress", 0)),
    "thickness": (folded_sheet, setting("fold", "thickness", 0.01)),
    "a step's angle": (folded_sheet, lambda obj: setattr(obj.flatwork_fold.steps[0], "angle", 1)),
    "another fold": (folded_sheet, lambda obj: api.fold(obj, (0.2, 1), (0.2, 0))),
    "unfolding": (folded_sheet, api.unfold),
    "deleting a step": (folded_sheet, operator("remove_fold_step")),
    "editing the flat sheet": (folded_sheet, operator("edit_flat_sheet")),
}


@pytest.mark.parametrize("rebuild", MESH_REBUILDS)
def test_an_edit_to_a_mesh_stays(rebuild):
    (make, change), lost = MESH_REBUILDS[rebuild], []
    for name, (edit, holds) in MESH_EDITS.items():
        obj = make()
        edit(obj)
        assert holds(obj), name
        before = points(obj)
        try:
            change(obj)
            said = obj.flatwork_disc.problem + obj.flatwork_fold.problem
        except (api.FlatworkError, RuntimeError) as error:
            said = str(error)
        if obj.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        followed = rebuild == "a disc's tint" or not np.array_equal(points(obj), before) or "key" in rebuild
        lost += [name] * (not holds(obj) or not (followed or said))
        bpy.data.objects.remove(obj)
    assert lost == []


@pytest.mark.parametrize("make", [small_disc, keyed_disc, folded_sheet, folded_disc])
def test_looking_at_a_mesh_is_no_edit(make, tmp_path):
    obj = make()
    name, bpy.context.scene.tool_settings.use_uv_select_sync = obj.name, False
    in_edit_mode(obj, lambda: bpy.ops.uv.select_all(action="SELECT"), bpy.ops.mesh.hide, bpy.ops.mesh.reveal)
    for mode in ("SCULPT", "WEIGHT_PAINT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
    reopen(tmp_path / "a.blend")
    obj = bpy.data.objects[name]
    obj.flatwork_disc.radius, obj.flatwork_fold.thickness = 2, 0.02
    assert (obj.flatwork_disc.problem, obj.flatwork_fold.problem) == ("", "")


def test_pins_and_empty_attributes_of_a_flat_sheet_carry_over():
    obj = grid(2, 1)
    obj.data.uv_layers[0].data.foreach_set("pin_uv", [True, False, False, False])
    obj.data.attributes.new("Mine", "FLOAT", "POINT")
    right_over(obj, 1.3)
    obj.flatwork_fold.thickness = 0
    pinned = [tuple(corner.uv) for corner in obj.data.uv_layers[0].data if corner.pin_uv]
    assert (obj.flatwork_fold.problem, pinned, "Mine" in obj.data.attributes) == ("", [(0, 0)], True)


TRANSFORMS = {
    "even": {"scale": (2, 2, 2)},
    "small": {"scale": (0.001, 0.001, 0.001)},
    "uneven": {"scale": (2, 3, 1)},
    "in its plane": {"scale": (2, 2, 1)},
    "all": {"scale": (3, 3, 3), "rotation_euler": (0.3, 1, 2), "location": (5, -2, 1)},
}


@pytest.mark.parametrize("progress", [0, 1.5, 3])
@pytest.mark.parametrize("scale_before", [(1, 1, 1), (0.5, 2, 1)])
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_a_sheet_stays_editable_after_its_transform_is_applied(transform, scale_before, progress):
    """It must do all that a twin does whose transform is left on the object."""
    twins = [grid(4, 2, 4, 2) for _ in range(2)]
    for obj in twins:
        obj.scale, obj.flatwork_fold.thickness = scale_before, 0.01
        api.fold(obj, (1.5, 0), (1.5, 1), angle=pi / 2)
        api.fold(obj, (1.5, 0, 0.3), (1.5, 1, 0.3), angle=1, normal=(-1, 0, 0))
        api.unfold(obj)
        obj.flatwork_fold.progress = progress
        for name, value in TRANSFORMS[transform].items():
            setattr(obj, name, np.multiply(value, scale_before) if name == "scale" else value)
    applied, twin = twins
    chosen(applied)
    bpy.ops.object.transform_apply()
    size = float(np.ptp(points(twin), axis=0).max())
    for step in (progress, 3, 0.7, 0, 2):
        applied.flatwork_fold.progress = twin.flatwork_fold.progress = step
        assert applied.flatwork_fold.problem == ""
        assert points(applied) == approx(points(twin), abs=1e-4 * size)
    growth = 1 if transform in ("uneven", "in its plane") else TRANSFORMS[transform]["scale"][0]
    assert applied.flatwork_fold.thickness == approx(0.01 * growth, rel=1e-4)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, -1), (-1, 1, -1)])
def test_a_mirror_that_is_applied_to_a_sheet_laid_flat_never_turns_its_folds_over(scale):
    """Blender 5 also reverses the faces, which pauses the sheet as any hand edit does."""
    applied, twin = folded_sheet(), folded_sheet()
    for obj in (applied, twin):
        obj.flatwork_fold.progress, obj.scale = 0, scale
    chosen(applied)
    bpy.ops.object.transform_apply()
    applied.flatwork_fold.progress = twin.flatwork_fold.progress = 1
    if bpy.app.version < (5, 0) or not applied.flatwork_fold.problem:
        assert points(applied) == approx(points(twin), abs=1e-4)
    else:
        assert "edited by hand" in applied.flatwork_fold.problem


@pytest.mark.parametrize("pause", ["reopened", "disabled"])
def test_a_scale_across_a_flat_sheet_is_followed_after_a_pause(pause, tmp_path):
    for name in ("Applied", "Twin"):
        obj = folded_sheet()
        obj.name, obj.flatwork_fold.progress, obj.scale = name, 0, (1, 1, 3)
    bpy.context.view_layer.update()
    if pause == "reopened":
        reopen(tmp_path / "a.blend")
    else:
        flatwork.unregister()
        flatwork.register()
    applied, twin = bpy.data.objects["Applied"], bpy.data.objects["Twin"]
    chosen(applied)
    bpy.ops.object.transform_apply()
    applied.flatwork_fold.progress = twin.flatwork_fold.progress = 1
    assert points(applied) == approx(points(twin), abs=1e-4)


def test_applying_a_scale_leaves_a_duplicate_alone_and_discarding_edits_keeps_the_size():
    obj = folded_sheet()
    chosen(obj)
    bpy.ops.object.duplicate()
    copy, before = bpy.context.object, points(obj)
    copy.scale *= 2
    bpy.ops.object.transform_apply()
    bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY")
    copy.data.vertices[0].co.z = 9
    bpy.ops.flatwork.discard_fold_edits()
    obj.flatwork_fold.solid = False
    assert (points(copy), points(obj)) == (approx(2 * before, abs=1e-5), approx(before))


@pytest.mark.parametrize("make", [small_disc, keyed_disc, folded_disc])
def test_a_disc_takes_an_applied_scale_into_its_radius(make):
    chosen(obj := make())
    obj.scale *= 3
    expected = points(obj)
    bpy.ops.object.transform_apply()
    obj.flatwork_disc.tint = (1, 0, 0, 1)
    assert (obj.flatwork_disc.problem, obj.flatwork_disc.radius) == ("", approx(3))
    assert np.sort(points(obj), axis=0) == approx(np.sort(expected, axis=0), abs=1e-4)


def test_a_scale_that_is_applied_to_several_things_at_once_reaches_each():
    things = [small_disc(), folded_sheet(), folded_disc(), folded_sheet()]
    for obj in things:
        obj.scale *= 2
        obj.select_set(True)
    bpy.ops.object.transform_apply()
    for obj in things:
        obj.flatwork_disc.segments, obj.flatwork_fold.progress = 12, 0
    assert [obj.flatwork_disc.problem + obj.flatwork_fold.problem for obj in things] == [""] * 4
    assert [np.ptp(points(obj)[:, 0]) for obj in things] == approx([4] * 4)


def first(material, kind):
    return next(node for node in material.node_tree.nodes if node.type == kind)


def shader(material):
    return next(node for node in reversed(material.node_tree.nodes[:]) if node.type in ("EMISSION", "BSDF_PRINCIPLED"))


def value(kind, name, number):
    def edit(material):
        first(material, kind).inputs[name].default_value = number

    def holds(material):
        return any(node.inputs[name].default_value == number for node in material.node_tree.nodes if node.type == kind)

    return edit, holds


def option(find, name, choice):
    return lambda material: setattr(
        find(material), name, choice
    ), lambda material: getattr(find(material), name) == choice


def key_the_shader(material):
    shader(material).inputs[1 if shader(material).type == "EMISSION" else "Roughness"].keyframe_insert("default_value")


def is_keyed(material):
    curves = [curve for group in animation.all_curves(material.node_tree) for curve in group]
    return bool(curves) and all(material.node_tree.path_resolve(curve.data_path) is not None for curve in curves)


def invert(material):
    """Put a node between the colour and the shader."""
    tree, colour = material.node_tree, shader(material).inputs[0]
    node = tree.nodes.new("ShaderNodeInvert")
    tree.links.new(colour.links[0].from_socket, node.inputs[1])
    tree.links.new(node.outputs[0], colour)


def inverts(material):
    node = next((node for node in material.node_tree.nodes if node.type == "INVERT"), None)
    return bool(node) and node.inputs[1].is_linked and node.outputs[0].is_linked


MATERIAL_EDITS = {
    "a name": option(lambda material: material, "name", "Mine"),
    "culling": option(lambda material: material, "use_backface_culling", True),
    "a fake user": option(lambda material: material, "use_fake_user", True),
    "a property": (lambda material: material.__setitem__("mine", 1), lambda material: "mine" in material),
    "a label": option(lambda material: first(material, "TEX_IMAGE"), "label", "Mine"),
    "a filter": option(lambda material: first(material, "TEX_IMAGE"), "interpolation", "Cubic"),
    "a key": (key_the_shader, is_keyed),
    "a loose node": (lambda m: m.node_tree.nodes.new("ShaderNodeGamma"), lambda m: "Gamma" in m.node_tree.nodes),
    "a node in the way": (invert, inverts),
}
DISC_CHANGES = {
    "radius": 2,
    "tint": (1, 0, 0, 0.5),
    "shading": "SHADELESS",
    "alpha_mode": "CUTOUT",
    "filtering": "NEAREST",
    "image": lambda: image_of(np.ones((2, 2, 4)), "Other"),
}


def lit_disc():
    disc = api.add_disc(image_of(np.full((2, 2, 4), (0, 1, 1, 1))))
    disc.flatwork_disc.shading = "LIT"
    return disc


@pytest.mark.parametrize("folded", [False, True])
@pytest.mark.parametrize("name", DISC_CHANGES)
@pytest.mark.parametrize("edit", [*MATERIAL_EDITS, "metallic"])
def test_an_edit_to_a_discs_material_stays(edit, name, folded):
    make, holds = MATERIAL_EDITS.get(edit) or value("BSDF_PRINCIPLED", "Metallic", 0.75)
    disc, change = lit_disc(), DISC_CHANGES[name]
    if folded:
        right_over(disc, 0.5)
    make(material := disc.active_material)
    old = getattr(disc.flatwork_disc, name)
    for new in (change() if callable(change) else change, tuple(old) if name == "tint" else old):
        setattr(disc.flatwork_disc, name, new)
        assert (disc.active_material, holds(material), disc.flatwork_disc.problem) == (material, True, "")
    assert api.add_disc(disc.flatwork_disc.image).active_material != material


def test_links_into_a_shader_outlast_a_change_of_shading():
    disc = lit_disc()
    tree = disc.active_material.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeBump").outputs[0], shader(disc.active_material).inputs["Normal"])
    disc.flatwork_disc.shading = "SHADELESS"
    disc.flatwork_disc.shading = "LIT"
    shown = tree.get_output_node("ALL").inputs[0].links[0].from_node
    assert [link.from_node.type for link in shown.inputs["Normal"].links] == ["BUMP"]


def colour_at_the_centre():
    top_camera(size=(4, 4))
    return render()[2, 2].round(1).tolist()


def test_settings_still_show_through_an_edited_material():
    disc = api.add_disc(image_of(np.full((2, 2, 4), (1, 1, 0, 1))))
    invert(disc.active_material)
    assert colour_at_the_centre() == [0, 0, 1, 1]
    disc.flatwork_disc.tint = (0, 1, 1, 1)
    assert colour_at_the_centre() == [1, 0, 1, 1]
    disc.flatwork_disc.shading = "LIT"
    assert shader(disc.active_material).inputs["Base Color"].links[0].from_node.type == "INVERT"
    disc.flatwork_disc.shading, disc.flatwork_disc.image = "SHADELESS", image_of(np.full((2, 2, 4), (1, 0, 1, 1)))
    assert colour_at_the_centre() == [1, 1, 0, 1]
    disc.flatwork_disc.tint = (1, 1, 1, 1)
    assert (colour_at_the_centre(), disc.flatwork_disc.overruled) == ([0, 1, 0, 1], "")


@pytest.mark.parametrize("seed", range(6))
def test_a_renamed_material_follows_any_run_of_changes_as_a_new_one_would(seed):
    rng, picture = np.random.default_rng(seed), image_of(np.full((2, 4, 4), (1, 0.5, 0.2, 0.7)))
    renamed, plain = (api.add_disc(picture, location=(x, 0, 0)) for x in (-1, 1))
    renamed.active_material = renamed.active_material.copy()
    choices = {
        "tint": [(1, 1, 1, 1), (0, 1, 1, 1), (1, 1, 0, 0.5)],
        "shading": ["LIT", "SHADELESS"],
        "alpha_mode": ["OPAQUE", "CUTOUT", "BLEND"],
        "image": [picture, None],
    }

    def wiring(socket):
        if not socket.is_linked:
            return np.round(np.array(getattr(socket, "default_value", 0), float), 5).tolist()
        node = (source := socket.links[0].from_socket).node
        own = np.round(getattr(source, "default_value", 0), 5).tolist(), getattr(node, "operation", "")
        return node.type, source.name, own, [wiring(feed) for feed in node.inputs if feed.enabled]

    for name in rng.choice(list(choices), 14):
        new = choices[name][rng.integers(len(choices[name]))]
        found = []
        for disc in (renamed, plain):
            setattr(disc.flatwork_disc, name, new)
            tree = disc.active_material.node_tree
            found.append((wiring(tree.get_output_node("ALL").inputs[0]), len(tree.nodes)))
        assert (found[0], renamed.flatwork_disc.overruled) == (found[1], "")


def test_a_setting_that_a_hand_edit_overrules_says_so():
    disc = lit_disc()
    first(disc.active_material, "TEX_IMAGE").interpolation = "Cubic"
    disc.flatwork_disc.filtering = "NEAREST"
    assert "interpolation' was changed by hand" in disc.flatwork_disc.overruled


def test_an_edited_material_that_two_discs_share_is_copied_for_the_one_that_changes():
    one = api.add_disc(image_of(np.ones((2, 2, 4))))
    other, shared = api.add_disc(one.flatwork_disc.image), one.active_material
    invert(shared)
    other.flatwork_disc.tint = (1, 0, 0, 1)
    assert (one.active_material, shared.diffuse_color[1], other.active_material.diffuse_color[1]) == (shared, 1, 0)
    assert inverts(other.active_material)


def test_a_material_taken_from_another_disc_stays_until_the_look_is_changed():
    one, other = lit_disc(), api.add_disc()
    other.active_material = one.active_material
    other.flatwork_disc.radius = 2
    assert other.active_material == one.active_material


def live_and_back(floor):
    floor.flatwork_fog.live = True
    monitor.update(floor)
    floor.flatwork_fog.explored_color[0] = 0.5
    monitor.update(floor)
    floor.flatwork_fog.live = False


def reset_and_bake(floor):
    bpy.ops.flatwork.reset_fog()
    api.bake_fog(floor)


def there_and_back(floor):
    for surface in ("PLANE", "ABOVE"):
        floor.flatwork_fog.surface = surface


FOG_REBUILDS = {
    "a still bake": api.bake_fog,
    "an animated bake": lambda floor: api.bake_fog(floor, frames=(2, 4)),
    "a colour": setting("fog", "explored_color", (1, 0, 0, 0.5)),
    "the surface": there_and_back,
    "the live preview": live_and_back,
    "a reset": reset_and_bake,
}


def baked(folder, frames=None):
    floor, settings = plane(), bpy.context.object.flatwork_fog
    settings.resolution, settings.directory, settings.surface, settings.blur = 16, str(folder), "ABOVE", 0
    api.add_viewer((0, 0, 0), sight_range=4)
    api.bake_fog(floor, frames=frames)
    chosen(floor)
    return floor


@pytest.mark.parametrize("frames", [None, (1, 2)])
@pytest.mark.parametrize("rebuild", FOG_REBUILDS)
def test_an_edit_to_the_fogs_material_stays(rebuild, frames, tmp_path):
    floor = baked(tmp_path, frames)
    material = floor.flatwork_fog.material
    for edit, _ in MATERIAL_EDITS.values():
        edit(material)
    labelled = first(material, "TEX_IMAGE")
    FOG_REBUILDS[rebuild](floor)
    assert [name for name, (_, holds) in MATERIAL_EDITS.items() if not holds(material)] == []
    assert (floor.children[0].active_material, labelled.label, floor.flatwork_fog.problem) == (
        material,
        "Mine",
        "",
    )
    floor.hide_render = True
    top_camera(width=20, size=(8, 8))
    shown = render()
    assert (shown[4, 4, 3], shown[0, 0].round(1).tolist()) == (0, [1, 1, 1, 1])  # inverted, from nearly black


@pytest.mark.parametrize("rebuild", FOG_REBUILDS)
def test_a_rebuild_of_untouched_fog_leaves_nothing_behind(rebuild, tmp_path):
    floor = baked(tmp_path)
    before, nodes = census(), len(floor.flatwork_fog.material.node_tree.nodes)
    FOG_REBUILDS[rebuild](floor)
    api.bake_fog(floor)
    tree = floor.flatwork_fog.material.node_tree
    assert (census(), len(tree.nodes), bool(tree.animation_data and tree.animation_data.drivers)) == (
        before,
        nodes,
        False,
    )


@pytest.mark.parametrize("rebuild", FOG_REBUILDS)
def test_an_edit_to_the_fogs_own_plane_or_picture_stays(rebuild, tmp_path):
    floor = baked(tmp_path)
    child, picture = floor.children[0], floor.flatwork_fog.image
    child.data.vertices[0].co.z = 5
    child.data.materials.append(mine := bpy.data.materials.new("Mine"))
    picture.pixels[0] = 1
    FOG_REBUILDS[rebuild](floor)
    assert (floor.children, child.data.vertices[0].co.z, child.data.materials[1], child.hide_render) == (
        (child,),
        5,
        mine,
        False,
    )
    assert (pixels_of(picture)[0, 0, 0], picture.use_fake_user) == (1, True)
    assert pixels_of(floor.flatwork_fog.image)[0, 0, 0] < 0.1


def test_a_material_on_the_plane_as_an_object_comes_back():
    floor = plane()
    floor.data.materials.append(None)
    floor.material_slots[0].link = "OBJECT"
    floor.material_slots[0].material = mine = bpy.data.materials.new("Mine")
    floor.flatwork_fog.surface, floor.flatwork_fog.resolution = "PLANE", 8
    api.add_viewer((0, 0, 0))
    api.bake_fog(floor)
    assert floor.active_material == floor.flatwork_fog.material
    floor.flatwork_fog.surface = "AUTO"
    assert floor.active_material == mine


def test_edits_to_materials_that_format_1_saved_stay(tmp_path):
    bpy.ops.wm.open_mainfile(
        filepath=str(shutil.copytree(ROOT / "tests/saved/format_1", tmp_path / "a") / "project.blend")
    )
    token, walk = bpy.data.objects["Token"], bpy.data.objects["Walk"]
    materials = token.active_material, walk.flatwork_fog.material
    for material in materials:
        invert(material)
    token.flatwork_disc.tint, walk.flatwork_fog.unexplored_color = (0, 1, 1, 1), (1, 0, 0, 1)
    assert (walk.active_material, inverts(walk.active_material), inverts(token.active_material)) == (
        materials[1],
        True,
        True,
    )
    bpy.data.objects["Still"].hide_render = True
    shown = render()
    assert (shown[10, 80].round(1).tolist(), shown[1, 58].round(1).tolist()) == ([1, 1, 1, 1], [0, 1, 1, 1])
    assert at(pixels_of(walk.flatwork_fog.image)[..., 0], 8, -9) == 1
