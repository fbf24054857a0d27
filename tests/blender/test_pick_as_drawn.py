"""A click hits what is drawn, and goes through the grid index to find it."""

import json
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from flatwork import api
from flatwork.core.grid import Grid
from flatwork.core.grid import query as grid_query
from flatwork.formats import png
from flatwork.tools.pick.jobs import picker, viewport
from flatwork.tools.pick.jobs.query import passed_over, view_of
from support.fog import key
from support.pictures import write_png
from support.scenes import box, grid, image_of, pixels_of, render, top_camera

SIZE = 48
PIXELS = np.indices((SIZE, SIZE))[::-1].reshape(2, -1).T + 0.5


def blotches(seed=0, width=6, height=4):
    """White, with clear, faint, strong and opaque texels."""
    alpha = np.random.default_rng(seed).permutation(np.resize([0, 70, 190, 255], width * height))
    return np.dstack([np.full((height, width, 3), 255), alpha.reshape(height, width)]).astype(np.uint8)


def check_against_render(some_of_each=True):
    """Cycles draws partial alpha by chance, so only pixels that are well clear of the threshold are compared."""
    top_camera(width=2.2, size=(SIZE, SIZE))
    bpy.context.scene.cycles.samples, bpy.context.scene.cycles.use_adaptive_sampling = 64, False
    drawn, hit = render()[..., 3].ravel(), api.pick(PIXELS, alpha=0.5).face >= 0
    clear_cut = np.abs(drawn - 0.5) > 0.1
    assert (hit != (drawn > 0.5))[clear_cut].sum() <= 2  # a pixel's centre may be on an edge
    assert not some_of_each or 0.02 < hit.mean() < 0.95
    return hit


@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize("shading", ["SHADELESS", "LIT"])
@pytest.mark.parametrize(
    "settings",
    [
        {"alpha_mode": "OPAQUE"},
        {"alpha_mode": "CUTOUT", "filtering": "NEAREST"},
        {"alpha_mode": "BLEND", "tint": (1, 1, 1, 0.7)},
        {"fit": "CONTAIN"},
        {"fit": "CONTAIN", "alpha_mode": "OPAQUE", "rotation": 0.5},
        {"shape": "RING", "width": 0.6, "mapping": "POLAR", "repeat": 3},
        {"columns": 2, "cell": 1, "zoom": 0.7},
    ],
    ids=str,
)
def test_a_disc_is_hit_where_it_renders(settings, shading, keyed):
    disc = api.add_disc(image_of(blotches() / 255), fill=0.8)
    for name, value in (settings | {"shading": shading}).items():
        setattr(disc.flatwork_disc, name, value)
    if keyed:
        key(disc, "flatwork_disc.fill", {1: 0, 11: 1})
        bpy.context.scene.frame_set(9)
    check_against_render()


def test_a_trimmed_sprite_with_a_keyed_fill_is_missed_in_its_margin(tmp_path):
    write_png(tmp_path / "a.png", np.full((8, 8, 3), 255, np.uint8))
    frame = {"frame": {"x": 2, "y": 2, "w": 4, "h": 4}, "spriteSourceSize": {"x": 1, "y": 3}}
    (tmp_path / "a.json").write_text(json.dumps({"frames": {"a": frame | {"sourceSize": {"w": 8, "h": 8}}}}))
    key(api.add_disc(atlas=tmp_path / "a.json"), "flatwork_disc.fill", {1: 1})
    assert check_against_render().mean() < 0.25


@pytest.mark.parametrize("picture", [False, True])
def test_a_disc_with_a_clear_tint_is_missed(picture):
    api.add_disc(image_of(np.ones((2, 2, 4))) if picture else None).flatwork_disc.tint = (1, 0, 0, 0)
    assert not check_against_render(some_of_each=False).any()


def card(image):
    """A square with a new material whose image gives its colour only. Also a way to add linked nodes to it."""
    obj, material = grid(2, 2), bpy.data.materials.new("Card")
    obj.location.xy = (-1, -1)
    obj.data.materials.append(material)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree

    def node(kind, inputs=(), **settings):
        made = next((own for own in tree.nodes if own.bl_idname == kind and kind.endswith(UNIQUE)), None)
        made = made or tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(made, name, value)
        for name, value in dict(inputs).items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[name])
            else:
                made.inputs[name].default_value = value
        return made

    texture = node("ShaderNodeTexImage", image=image)
    node(PRINCIPLED, {"Base Color": texture.outputs[0]})
    return node, texture


PRINCIPLED, OUTPUT, MATH = "ShaderNodeBsdfPrincipled", "ShaderNodeOutputMaterial", "ShaderNodeMath"
UNIQUE = (PRINCIPLED, OUTPUT)


def mixed_with_clear(node, alpha):
    shaders = node("ShaderNodeBsdfTransparent").outputs[0], node("ShaderNodeEmission").outputs[0]
    node(OUTPUT, {0: node("ShaderNodeMixShader", enumerate((alpha, *shaders))).outputs[0]})


def muted(node, alpha):
    node(PRINCIPLED, {"Alpha": node(MATH, {0: alpha, 1: 0}, operation="MULTIPLY", mute=True).outputs[0]})


def clipped_as_gltf_does(node, alpha):
    below = node(MATH, {0: alpha, 1: 0.2}, operation="LESS_THAN").outputs[0]
    node(PRINCIPLED, {"Alpha": node(MATH, {0: 1, 1: below}, operation="SUBTRACT").outputs[0]})


def through_a_group(node, alpha):
    tree = bpy.data.node_groups.new("Halve", "ShaderNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Value", in_out=direction, socket_type="NodeSocketFloat")
    start, scale, end = map(tree.nodes.new, ("NodeGroupInput", MATH, "NodeGroupOutput"))
    scale.operation, scale.inputs[1].default_value = "MULTIPLY", 0.7
    tree.links.new(start.outputs[0], scale.inputs[0])
    tree.links.new(scale.outputs[0], end.inputs[0])
    node(PRINCIPLED, {"Alpha": node("ShaderNodeGroup", {0: alpha}, node_tree=tree).outputs[0]})


def through_a_ramp(node, alpha):
    ramp = node("ShaderNodeValToRGB", {0: alpha})
    ramp.color_ramp.elements[0].color, ramp.color_ramp.elements[1].color = (1, 1, 1, 1), (0, 0, 0, 1)
    node(PRINCIPLED, {"Alpha": ramp.outputs[0]})


def with_a_glow(node, alpha):
    shaders = node(PRINCIPLED, {"Alpha": alpha}).outputs[0], node("ShaderNodeEmission", {1: alpha}).outputs[0]
    node(OUTPUT, {0: node("ShaderNodeAddShader", enumerate(shaders)).outputs[0]})


def flipbook(node):
    shift = node("ShaderNodeCombineXYZ", {0: node(MATH, {0: 1.5, 1: 1}, operation="MODULO").outputs[0]})
    return node("ShaderNodeMapping", {0: node("ShaderNodeUVMap").outputs[0], 1: shift.outputs[0]}).outputs[0]


def mapping_of(kind):
    inputs = {"Rotation": (0, 0, 0.4), "Scale": (2, 0.7, 1)}
    return lambda node: node(
        "ShaderNodeMapping", {0: node("ShaderNodeUVMap").outputs[0]} | inputs, vector_type=kind
    ).outputs[0]


COORDINATES = {
    "generated": lambda node: node("ShaderNodeTexCoord").outputs["Generated"],
    "object": lambda node: node("ShaderNodeTexCoord").outputs["Object"],
    "attribute": lambda node: node("ShaderNodeAttribute", attribute_name="UVMap").outputs["Vector"],
    "flipbook": flipbook,
    "vector": mapping_of("VECTOR"),
    "texture": mapping_of("TEXTURE"),
}


@pytest.mark.parametrize("source", COORDINATES)
def test_an_image_is_read_where_its_coordinates_say(source):
    node, texture = card(image_of(blotches() / 255))
    texture.id_data.links.new(COORDINATES[source](node), texture.inputs[0])
    texture.texture_mapping.translation.y = 0.3
    node(PRINCIPLED, {"Alpha": texture.outputs["Alpha"]})
    check_against_render()


WIRINGS = {
    "ramp": through_a_ramp,
    "glowing": with_a_glow,
    "ignored": lambda node, alpha: None,
    "for roughness only": lambda node, alpha: node(PRINCIPLED, {"Roughness": alpha}),
    "straight": lambda node, alpha: node(PRINCIPLED, {"Alpha": alpha}),
    "rerouted": lambda node, alpha: node(PRINCIPLED, {"Alpha": node("NodeReroute", {0: alpha}).outputs[0]}),
    "inverted": lambda node, alpha: node(PRINCIPLED, {"Alpha": node("ShaderNodeInvert", {1: alpha}).outputs[0]}),
    "mixed with clear": mixed_with_clear,
    "muted": muted,
    "clipped": clipped_as_gltf_does,
    "grouped": through_a_group,
}


@pytest.mark.parametrize("wiring", WIRINGS)
def test_a_card_is_hit_where_its_material_renders(wiring):
    node, texture = card(image_of(blotches() / 255))
    WIRINGS[wiring](node, texture.outputs["Alpha"])
    assert (check_against_render().mean() > 0.8) == (wiring in ("ignored", "for roughness only"))


@pytest.mark.parametrize("interpolation", ["Closest", "Linear", "Cubic"])
@pytest.mark.parametrize("extension", ["REPEAT", "EXTEND", "CLIP", "MIRROR"])
def test_an_image_is_read_as_its_node_says(extension, interpolation):
    node, texture = card(image_of(blotches(1, 4, 3) / 255))
    uv = node("ShaderNodeTexCoord").outputs["UV"]
    mapping = node("ShaderNodeMapping", {0: uv, 1: (-0.2, -0.5, 0), 2: (0, 0, 0.3), 3: (1.7, 1.6, 1)})
    texture.id_data.links.new(mapping.outputs[0], texture.inputs[0])
    texture.extension, texture.interpolation = extension, interpolation
    node(PRINCIPLED, {"Alpha": texture.outputs["Alpha"]})
    check_against_render()


def bright(node, kind, inputs=(), output=0, **settings):
    return node(f"ShaderNode{kind}", inputs, **settings).outputs[output]


def curved(node, kind, inputs, curve):
    made = node(f"ShaderNode{kind}", inputs)
    made.mapping.curves[curve].points.new(0.3, 0.8)
    made.mapping.update()
    return made.outputs[0]


# From the colour and the alpha of a picture whose channels all differ, to an opacity.
MASKS = {
    "colour alone": lambda node, colour, alpha: colour,
    "colour times alpha": lambda node, colour, alpha: bright(node, "Math", {0: colour, 1: alpha}, operation="MULTIPLY"),
    "green": lambda node, colour, alpha: bright(node, "SeparateColor", {0: colour}, 1),
    "saturation": lambda node, colour, alpha: bright(node, "SeparateColor", {0: colour}, 1, mode="HSV"),
    "grey": lambda node, colour, alpha: bright(node, "RGBToBW", {0: bright(node, "Gamma", {0: colour, 1: 0.5})}),
    "contrast": lambda node, colour, alpha: bright(node, "BrightContrast", {0: colour, 1: 0.3, 2: 1}),
    "screen": lambda node, colour, alpha: bright(
        node, "Mix", {0: 0.7, 6: colour, 7: alpha}, 2, data_type="RGBA", blend_type="SCREEN"
    ),
    "old mix": lambda node, colour, alpha: bright(node, "MixRGB", {0: 1, 1: colour, 2: alpha}, blend_type="DIFFERENCE"),
    "range": lambda node, colour, alpha: bright(
        node, "MapRange", {0: alpha, 1: 0.4, 2: 0.1}, interpolation_type="SMOOTHSTEP"
    ),
    "steps": lambda node, colour, alpha: bright(node, "MapRange", {0: alpha, 4: 3, 5: 3}, interpolation_type="STEPPED"),
    "power": lambda node, colour, alpha: bright(node, "Math", {0: alpha, 1: 4}, operation="POWER"),
    "ping-pong": lambda node, colour, alpha: bright(
        node, "Math", {0: bright(node, "Math", {0: alpha, 1: 2.5}, operation="MULTIPLY"), 1: 1}, operation="PINGPONG"
    ),
    "clamp": lambda node, colour, alpha: bright(node, "Clamp", {0: alpha, 1: 0.7, 2: 0.1}, clamp_type="RANGE"),
    "keyed colour": lambda node, colour, alpha: bright(
        node, "VectorMath", {0: colour, 1: (0.4, 0, 0)}, 1, operation="DISTANCE"
    ),
    "curve": lambda node, colour, alpha: curved(node, "FloatCurve", {1: alpha}, 0),
    "curves": lambda node, colour, alpha: curved(node, "RGBCurve", {1: colour}, 3),
    "gradient": lambda node, colour, alpha: bright(node, "TexGradient", gradient_type="DIAGONAL"),
    "checker": lambda node, colour, alpha: bright(node, "TexChecker", {3: 3}, 1),
}


@pytest.mark.parametrize("mask", MASKS)
def test_a_mask_is_worked_out_as_it_renders(mask):
    node, texture = card(image_of(np.dstack([blotches(seed)[..., 3] for seed in range(4)]) / 255))
    texture.interpolation = "Closest"
    node(PRINCIPLED, {"Alpha": MASKS[mask](node, *texture.outputs)})
    check_against_render()


def test_a_separate_mask_is_read_by_its_own_uv_map():
    node, _ = card(image_of(np.ones((2, 2, 4))))
    second = bpy.context.object.data.uv_layers.new(name="Mask")
    for corner in second.data:
        corner.uv = 1.5 * corner.uv.yx
    mask = image_of(blotches()[..., [3, 3, 3, 0]] / 255)
    mask.colorspace_settings.is_data = True
    mixed_with_clear(node, bright(node, "TexImage", {0: bright(node, "UVMap", uv_map="Mask")}, image=mask))
    check_against_render()


def test_a_transparent_shader_lets_through_as_much_as_its_colour():
    node, texture = card(image_of(blotches() / 255))
    node(OUTPUT, {0: bright(node, "BsdfTransparent", {0: texture.outputs["Alpha"]})})
    check_against_render()


@pytest.mark.parametrize("source", ["back", "object"])
def test_one_material_may_differ_from_object_to_object(source):
    node, _ = card(None)
    mixed_with_clear(
        node,
        bright(node, "NewGeometry", (), "Backfacing") if source == "back" else bright(node, "ObjectInfo", (), "Alpha"),
    )
    first = bpy.context.object
    bpy.context.collection.objects.link(second := first.copy())
    first.location.x, second.location, second.rotation_euler.y, first.color[3] = -2, (2, -1, 0), np.pi, 0
    assert check_against_render().reshape(SIZE, SIZE)[SIZE // 2, [10, 40]].tolist() == [False, True]


@pytest.mark.parametrize("mode", ["OPAQUE", "MASK", "BLEND"])
@pytest.mark.parametrize("unlit", [False, True])
def test_what_the_gltf_importer_makes_is_hit_where_it_renders(mode, unlit, tmp_path):
    """With a factor, vertex colours, a texture transform and wrap modes that differ."""
    write_png(tmp_path / "a.png", blotches())
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
    places = np.column_stack([2 * corners[:, 0] - 1, np.zeros(6), 1 - 2 * corners[:, 1]])
    arrays = [np.float32(own) for own in (places, corners, np.column_stack([np.ones((6, 3)), 1 - 0.6 * corners[:, 0]]))]
    (tmp_path / "a.bin").write_bytes(data := b"".join(own.tobytes() for own in arrays))
    texture = {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [-0.3, -0.2], "scale": [1.8, 1.5]}}}
    material = {"alphaMode": mode, "alphaCutoff": 0.3, "extensions": {"KHR_materials_unlit": {}} if unlit else {}}
    content = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}, "material": 0}]}],
        "materials": [
            material | {"pbrMetallicRoughness": {"baseColorTexture": texture, "baseColorFactor": [1, 1, 1, 0.9]}}
        ],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": 33648, "wrapT": 33071}],
        "images": [{"uri": "a.png"}],
        "buffers": [{"uri": "a.bin", "byteLength": len(data)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {"bufferView": 0, "byteOffset": start, "componentType": 5126, "count": 6, "type": f"VEC{own.shape[1]}"}
            for start, own in zip((0, 72, 120), arrays)
        ],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(content))
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.gltf"))
    assert (check_against_render().mean() > 0.8) == (mode == "OPAQUE")


@pytest.mark.parametrize("shader", ["PRINCIPLED", "SHADELESS", "EMISSION"])
def test_what_images_as_planes_makes_is_hit_where_it_renders(shader, tmp_path):
    write_png(tmp_path / "a.png", blotches())
    bpy.ops.image.import_as_mesh_planes(
        files=[{"name": "a.png"}], directory=str(tmp_path), shader=shader, align_axis="+Z"
    )
    assert check_against_render().mean() < 0.25


def test_the_tooltip_names_a_node_that_cannot_be_followed():
    node, texture = card(image_of(np.zeros((2, 2, 4))))
    shifted = bright(node, "HueSaturation", {"Color": texture.outputs["Alpha"]})
    top_camera()
    for alpha, is_known in ((shifted, False), (bright(node, "Mix", {0: 0, 2: 1, 3: shifted}), True)):
        node(PRINCIPLED, {"Alpha": alpha})
        viewport.shared().move(pointer_at(40, 41))
        assert ("cannot follow 'Hue" not in viewport.shared().front.details[-1]) == is_known


def test_a_grey_picture_as_a_mask_is_hit_where_it_is_bright():
    node, texture = card(image_of(blotches()[..., [3, 3, 3, 0]] / 255))
    texture.interpolation = "Closest"  # Cycles blends the bytes, and EEVEE the light
    node(PRINCIPLED, {"Alpha": texture.outputs["Color"]})
    check_against_render()


def test_an_alpha_that_cannot_be_known_counts_as_opaque():
    node, _ = card(None)
    noise = node("ShaderNodeTexNoise", {0: node("ShaderNodeTexCoord").outputs["UV"]}).outputs[0]
    mixed_with_clear(node, node(MATH, {0: noise, 1: 0}, operation="GREATER_THAN").outputs[0])
    assert check_against_render().mean() > 0.8


def movie_of(files):
    scene = bpy.data.scenes.new("Movie")
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    for frame, file in enumerate(files, 1):
        strips.new_image(file.name, str(file), 1, frame)
    settings = scene.render
    if hasattr(settings.image_settings, "media_type"):
        settings.image_settings.media_type = "VIDEO"
    settings.image_settings.file_format, settings.ffmpeg.format, settings.ffmpeg.codec = "FFMPEG", "QUICKTIME", "QTRLE"
    settings.image_settings.color_mode, settings.filepath = "RGBA", str(files[0].with_name("film.mov"))
    settings.resolution_x, settings.resolution_y, scene.frame_end = 48, 32, len(files)
    bpy.ops.render.render(animation=True, scene=scene.name)
    return bpy.data.images.load(settings.filepath)


@pytest.mark.parametrize("kind", ["SEQUENCE", "MOVIE"])
def test_a_moving_picture_is_hit_as_its_current_frame_renders(kind, tmp_path):
    files = [
        write_png(tmp_path / f"take2_{number:03d}.png", blotches(number).repeat(8, 0).repeat(8, 1))
        for number in (8, 9, 10)
    ]
    image = bpy.data.images.load(str(files[0])) if kind == "SEQUENCE" else movie_of(files)
    image.source = kind
    api.add_disc(image)
    found = []
    for frame in (2, 1, 3, 5):
        bpy.context.scene.frame_set(frame)
        found.append(check_against_render().tobytes())
    assert (len(set(found)), found[0]) == (3, found[3])


def by_generated():
    node, texture = card(image_of(blotches() / 255))
    node(PRINCIPLED, {"Alpha": texture.outputs["Alpha"]})
    texture.id_data.links.new(node("ShaderNodeTexCoord").outputs["Generated"], texture.inputs[0])
    return bpy.context.scene.objects[-1]


def with_shape_key(obj):
    obj.shape_key_add()
    moved = obj.shape_key_add()
    moved.data[3].co.x -= 0.9
    moved.value = 1


def twisted(obj):
    modifier = obj.modifiers.new("Taper", "SIMPLE_DEFORM")
    modifier.deform_method, modifier.factor = "TAPER", -0.8


def arrayed(obj):
    obj.scale.x = 0.5
    obj.modifiers.new("Array", "ARRAY")


def with_own_space(obj):
    obj.data.use_auto_texspace = False
    obj.data.texspace_size = (2, 0.7, 1)


@pytest.mark.parametrize("change", [with_shape_key, twisted, arrayed, with_own_space])
def test_generated_coordinates_stay_with_a_mesh_that_is_changed(change):
    change(by_generated())
    check_against_render()


def test_generated_coordinates_that_are_lost_count_as_opaque():
    obj = by_generated()
    twisted(obj)
    obj.modifiers.new("Finer", "SUBSURF")
    top_camera(width=2.2, size=(SIZE, SIZE))
    assert np.array_equal(api.pick(PIXELS, alpha=0.5).face, api.pick(PIXELS).face)


@pytest.mark.parametrize("kind", ["FLOAT2", "FLOAT_VECTOR", "FLOAT"])
def test_a_picture_is_placed_by_an_attribute(kind):
    obj = by_generated()
    values = np.array([vertex.co for vertex in obj.data.vertices])[:, : {"FLOAT2": 2, "FLOAT": 1}.get(kind, 3)] / 2
    obj.data.attributes.new("place", kind, "POINT").data.foreach_set(
        "value" if kind == "FLOAT" else "vector", values.ravel()
    )
    tree = obj.active_material.node_tree
    attribute = tree.nodes.new("ShaderNodeAttribute")
    attribute.attribute_name = "place"
    tree.links.new(attribute.outputs["Vector"], tree.nodes["Image Texture"].inputs[0])
    check_against_render()


def test_a_deep_mask_sequence_from_zero_is_read_as_it_renders(tmp_path):
    for number in range(2):
        mask = blotches(number)[..., 3:].repeat(8, 0).repeat(8, 1).astype(np.uint16) * 230
        (tmp_path / f"mask{number}.png").write_bytes(png.encode(mask))
    image = bpy.data.images.load(str(tmp_path / "mask0.png"))
    image.source, image.colorspace_settings.name = "SEQUENCE", "Non-Color"
    node, texture = card(image)
    node(PRINCIPLED, {"Alpha": texture.outputs["Color"]})
    player = texture.image_user
    player.frame_duration, player.frame_start, player.frame_offset = 2, 10, -1
    for frame in (5, 11):
        bpy.context.scene.frame_set(frame)
        check_against_render()


def test_the_output_of_the_scenes_own_engine_counts():
    node, texture = card(image_of(blotches() / 255))
    node(PRINCIPLED, {"Alpha": texture.outputs["Alpha"]})
    node(OUTPUT, target="CYCLES")
    other = texture.id_data.nodes.new(OUTPUT)
    other.target = "EEVEE"
    texture.id_data.links.new(node("ShaderNodeEmission").outputs[0], other.inputs[0])
    check_against_render()


def test_exports_name_what_is_locked_and_spare_a_users_picture(tmp_path):
    disc, cover, aside = api.add_disc(), box((-2, -2, 1), (2, 2, 2)), box((50, 50, 1), (52, 52, 2))
    cover.hide_select = aside.hide_select = True
    top_camera(size=(8, 8))
    assert passed_over().endswith(f"left out: {cover.name}.")
    (tmp_path / "hits_preview.png").write_bytes(b"mine")
    for _ in range(2):
        api.bake_hit_map(tmp_path / "hits.png")
    assert sorted(path.name for path in tmp_path.glob("*preview*")) == ["hits_preview.png", "hits_preview_2.png"]
    assert (tmp_path / "hits_preview.png").read_bytes() == b"mine"

    cover.hide_select, cover.hide_render = False, True
    for obj in (disc, cover):
        obj.select_set(True)
    bpy.ops.flatwork.export_shapes(filepath=str(tmp_path / "shapes.json"), only_selected=True)
    assert [shape["object"] for shape in json.loads((tmp_path / "shapes.json").read_text())["shapes"]] == [disc.name]


def hidden_by_its_collection(obj):
    collection = bpy.data.collections.new("Helpers")
    bpy.context.scene.collection.children.link(collection)
    obj.users_collection[0].objects.unlink(obj)
    collection.objects.link(obj)
    collection.hide_render = True


@pytest.mark.parametrize("display", ["TEXTURED", "WIRE", "BOUNDS"])
@pytest.mark.parametrize(
    "hide",
    [
        None,
        lambda obj: setattr(obj, "hide_render", True),
        lambda obj: setattr(obj, "visible_camera", False),
        hidden_by_its_collection,
    ],
)
def test_a_hit_map_has_what_renders_and_a_click_passes_through_wires(hide, display, tmp_path):
    disc, cube = api.add_disc(), box((-2, -2, 1), (2, 2, 2))
    cube.display_type = display
    if hide:
        hide(cube)
    top_camera(size=(8, 8))
    picture, legend = api.bake_hit_map(tmp_path / "hits.png")
    shown = json.loads(legend.read_text())["ids"][round(pixels_of(picture)[4, 4, 2] * 255) - 1]["object"]
    assert shown == (disc if hide else cube).name
    bpy.ops.flatwork.pick(pixel=(4.2, 4.1))
    hits = api.pick([(4.2, 4.1)])
    assert hits.objects[hits.object_index[0]] == bpy.context.object == (cube if display == "TEXTURED" else disc)
    assert api.pick([(4.2, 4.1)], objects=[cube]).face[0] >= 0
    assert api.pick([(4.2, 4.1)], objects=bpy.context.scene.collection).face[0] == hits.face[0]


def pointer_at(x, y):
    """All that a hover needs of a viewport, for one that looks through the camera."""
    area, region = SimpleNamespace(spaces=SimpleNamespace(active=None)), SimpleNamespace(as_pointer=lambda: 1)
    return SimpleNamespace(area=area, region=region, view=view_of(), pixel=(x, y))


def test_clicks_a_little_apart_step_down_a_stack():
    """Around the centre, each click is on other faces, and one is on an edge between two."""
    discs = [api.add_disc(location=(0, 0, -z), start_angle=z) for z in range(4)]
    top_camera()
    clicks = [(33, 32), (32.2, 33.5), (31, 32.4), (31.7, 30.6), (32, 32), (33, 33)]
    assert [viewport.shared().click(pointer_at(*spot)).name for spot in clicks] == [d.name for d in discs * 2][:6]
    assert viewport.shared().click(pointer_at(50, 40)).name == discs[0].name


def test_a_button_that_lies_on_a_board_is_in_front():
    board, button = grid(2, 2, 8, 8), api.add_disc(radius=0.2, location=(0.9, 0.9, 0), segments=3)
    top_camera()
    for count in (1, 2, 3000):
        hits = api.pick([(61.2, 61.1)] * count)
        assert {hits.objects[index] for index in hits.object_index} == {button} != {board}


@pytest.mark.parametrize("cells", [2, 80], ids=["one grid", "patches"])
@pytest.mark.parametrize("overlay", [False, True])
@pytest.mark.parametrize("way", ["hover", "click", "operator", "script"])
def test_one_pixel_is_answered_by_the_grid_and_its_exact_predicate(way, overlay, cells, monkeypatch):
    """Both are made to lie, and the answer must follow them."""
    grid(2, 2, cells, cells).location = (-1, -1, 0)
    top_camera()
    bpy.context.window_manager.flatwork_pick.show_grid, pixel = overlay, (40.25, 40.125)

    def hits():
        if way == "hover":
            viewport.shared().move(pointer_at(*pixel))
            return bool(viewport.shared().front)
        if way == "click":
            return bool(viewport.shared().click(pointer_at(*pixel)))
        if way == "operator":
            bpy.ops.flatwork.pick(pixel=pixel)
            return bool(bpy.context.window_manager.flatwork_pick.stack)
        return api.pick([pixel]).face[0] >= 0

    assert hits()
    with monkeypatch.context() as patch:
        patch.setattr(Grid, "pairs", lambda *_: (np.empty(0, np.int64),) * 2)
        assert not hits()
    asked, side = [], grid_query.side
    monkeypatch.setattr(grid_query, "side", lambda *values: asked.append(values[4:]) or side(*values))
    assert hits()
    assert {(x[0], y[0]) for x, y in asked} == {pixel}


def test_the_overlay_shows_the_very_grid_that_answers_without_it():
    api.add_disc()
    top_camera()
    state, pointer = viewport.shared(), pointer_at(40.3, 40.1)
    state.move(pointer)
    screen = state.picker.screen
    bpy.context.window_manager.flatwork_pick.show_grid = True
    state.move(pointer)
    (cells, loads), (trace, _) = screen.cells(np.array(pointer.pixel), 0), screen.trace(np.array(pointer.pixel))
    own = np.flatnonzero(np.abs(cells - trace.cell).max(axis=1) < 1e-6)
    assert (state.picker.screen, loads[own].tolist(), len(trace.hits)) == (screen, [len(trace.in_cell)], 1)
    assert np.prod(cells[:, 2:] - cells[:, :2], axis=1).sum() == pytest.approx(64 * 64)


def test_a_pointer_that_crosses_a_dense_mesh_gets_the_answers_of_a_bulk_call():
    grid(2, 2, 150, 150).location = (-1, -1, 0)
    top_camera(size=(900, 900))
    path = np.random.default_rng(0).uniform(0, 900, (3000, 2))
    bulk = api.pick(path).face
    screen = picker.shared().screen
    assert [screen.crossings(pixel[None]).triangle[0] // 2 for pixel in path[:400]] == bulk[:400].tolist()
