"""A picture of a level from straight above, as a tabletop map shows it.

It is rendered in a scene of its own, so that the user's lights, camera and settings neither count nor change. The light
casts no shadows, which leaves no noise and no dark room. A level with ceilings is cut open under them. The walls are
then drawn in, with a soft shadow at their feet, so that they stand out from a floor of the same stone.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import cos, pi, radians
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ....core.arrays import Array, Floats
from ....core.errors import FlatworkError
from ....core.fog.bodies import Body, footprint, joined
from ....core.fog.layout import Layout
from ....core.fog.picture import soften
from ....core.fog.raster import Fences, filled, grown
from ....core.fog.texels import Spans, Texels
from ....core.fog.tolerances import FLUSH
from ....core.fog.triangles import normals
from ....core.geometry import length
from ....host import images, scene
from ....host.nodes import Graph
from ..data.settings import fog_settings, has_fog_settings
from . import covering, surface
from .inputs import UNIT_TAG, Inputs

SAMPLES = 4
# Blender renders no picture with a shorter side.
FEWEST_PIXELS = 4
# A level floor gets this share of its light from all around, and the rest from a sun at this angle, which shows slopes.
AMBIENT = 0.45
SUN_TILT = radians(40)
# A level is roofed if this share of its open ground lies under something level and overhead. It is then cut at this
# many times the eye's height.
ROOFED = 0.1
HEADROOM = 1.2
# A wall's shadow, in statures and in pixels at most; how bright the floor is at its foot; and a cut wall's sRGB colour.
SHADOW = 0.2
WIDEST_SHADOW = 32
AT_FOOT = 0.45
CUT_WALL = (72, 68, 66)


@dataclass(frozen=True, eq=False)
class TopView:
    pixels: Array  # (H, W, 3) sRGB bytes
    is_cut_open: bool


def render(inputs: Inputs, corner: Floats, picture: Texels) -> TopView:
    """Of the scene as last read. The picture's lowest corner is at (2,) `corner` of the plane."""
    layout = inputs.layout()
    is_cut_open = _is_roofed(layout, inputs.overhead)
    floor = float(np.max(layout.ground_heights))
    top = inputs.rules.storey_height * (1 + FLUSH) or inputs.top() + max(picture.size)
    height = floor + HEADROOM * layout.stature.cut if is_cut_open else top
    with _studio(inputs) as studio, covering.lifted():
        middle = corner + np.array(picture.size) / 2
        pixels = _shot(studio, inputs, np.append(middle, height), picture)[..., :3]
        _draw_walls(pixels, layout, corner, picture, is_cut_open)
        if is_cut_open and _leave_tall_props(studio, inputs.scenery.bodies, height):
            props = _shot(studio, inputs, np.append(middle, top), picture)
            pixels = np.rint(pixels + (props[..., :3].astype(np.int16) - pixels) * (props[..., 3:] / np.float32(255)))
    return TopView(pixels.astype(np.uint8), is_cut_open)


def _leave_tall_props(studio: Any, bodies: list[Body], height: float) -> bool:
    """Take all out of the studio but the props that the cut went through, to show those whole. Are there any?"""
    cut = {body.owner for body in bodies if body.bounds[0, 2] < height < body.bounds[1, 2]}
    tall = cut - {body.owner for body in bodies if body.kind not in ("PROP", "COVER")}
    for obj in list(studio.collection.objects):
        if obj.session_uid not in tall and obj.type not in ("CAMERA", "LIGHT"):
            studio.collection.objects.unlink(obj)
    studio.render.film_transparent = True
    return bool(tall)


def _is_roofed(layout: Layout, overhead: list[Body]) -> bool:
    mesh = joined([*(body for body in layout.bodies if body.kind == "WALL"), *overhead], layout.rounding)
    normal = normals(mesh.corners)
    is_level = np.abs(normal[:, 2]) > length(normal[:, :2])
    is_roof = is_level & (mesh.corners[..., 2].min(axis=1) > HEADROOM * layout.stature.cut)
    roofs = joined([Body(mesh.vertices, mesh.triangles[is_roof], mesh.loose_edges[:0])], layout.rounding)
    under = Spans.union([footprint(roofs, roofs.object_of_piece, layout.texels)[1]]).mask(layout.texels)
    # A wall's own top is no roof, nor is a cap that overhangs it.
    is_open = ~grown(layout.solid | layout.fences.beside, round(layout.texels.across(layout.stature.height / 3)))
    return bool(np.count_nonzero(under & is_open) > ROOFED * np.count_nonzero(is_open))


@contextmanager
def _studio(inputs: Inputs) -> Iterator[Any]:
    """A scene with the level, and without the party, the hidden units, the regions and the fog."""
    with ExitStack() as undo:

        def temporary(block: Any) -> Any:
            undo.callback(bpy.data.batch_remove, [block])
            return block

        studio = temporary(bpy.data.scenes.new("Top View"))
        try:
            studio.render.engine = "CYCLES"
        except TypeError:
            raise FlatworkError("The picture is rendered with Cycles. Enable that add-on in the Preferences.") from None
        studio.frame_current = bpy.context.scene.frame_current
        for obj in _level(inputs):
            if surface.shows_fog(obj):
                obj = temporary(obj.copy())
                surface.restore_slots(obj)
            studio.collection.objects.link(obj)
        for name, data in (
            ("Camera", bpy.data.cameras.new("Top View")),
            ("Sun", bpy.data.lights.new("Top View", "SUN")),
        ):
            studio.collection.objects.link(temporary(bpy.data.objects.new(f"Top View {name}", temporary(data))))
        studio.camera, sun = studio.collection.objects[-2:]
        sun.parent = studio.camera
        sun.rotation_euler = 0, SUN_TILT, 3 * pi / 4
        sun.data.energy = (1 - AMBIENT) * pi / cos(SUN_TILT)
        sun.data.use_shadow = False
        studio.world = temporary(bpy.data.worlds.new("Top View"))
        _set_up(studio)
        yield studio


def _level(inputs: Inputs) -> list[Object]:
    units = fog_settings(inputs.obj).units
    left_out = {*inputs.viewers, *(units.all_objects if units else ())}

    def belongs(obj: Object) -> bool:
        is_others_plane = obj != inputs.obj and has_fog_settings(obj) and surface.shows_only_fog(obj)
        is_marker = obj.type in ("LIGHT", "CAMERA") or surface.is_fog_surface(obj) or is_others_plane
        return not (is_marker or UNIT_TAG in obj or left_out.intersection(scene.ancestry(obj)))

    return list(filter(belongs, dict.fromkeys(_rendered(bpy.context.view_layer.layer_collection))))


def _rendered(layer: Any) -> Iterator[Object]:
    if not layer.exclude and not layer.collection.hide_render:
        yield from layer.collection.objects
        for child in layer.children:
            yield from _rendered(child)


def _set_up(studio: Any) -> None:
    cycles = studio.cycles
    cycles.samples = SAMPLES
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.diffuse_bounces = 0
    cycles.filter_width = 1
    # Ambient occlusion that reaches no distance is an even light. The world itself shows only in metal and glass.
    cycles.use_fast_gi = True
    cycles.fast_gi_method = "ADD"
    studio.world.light_settings.ao_factor = AMBIENT
    studio.world.light_settings.distance = 1e-5
    if bpy.app.version < (5, 0):
        studio.world.use_nodes = True
    graph = Graph(studio.world.node_tree)
    path = graph.node("ShaderNodeLightPath").outputs
    strength = graph.math("MULTIPLY", path["Is Glossy Ray"], AMBIENT)
    sky = graph.out("ShaderNodeBackground", {"Color": (1, 1, 1, 1), "Strength": strength})
    graph.node("ShaderNodeOutputWorld", {"Surface": sky})
    studio.world.cycles.sampling_method = "NONE"
    studio.display_settings.display_device = "sRGB"
    studio.view_settings.view_transform = "Standard"
    studio.render.dither_intensity = 0
    studio.render.image_settings.compression = 0


def _aim(studio: Any, inputs: Inputs, place: Floats, picture: Texels) -> bool:
    """Look down from a point of the plane's frame. Returns whether that frame is mirrored, as a camera cannot be."""
    to_world = np.linalg.inv(inputs.plane.from_world)
    to_world[:3, 3] = (to_world @ np.append(place, 1))[:3]
    is_mirrored = bool(np.linalg.det(to_world) < 0)
    to_world[:3, 0] *= -1 if is_mirrored else 1
    studio.camera.matrix_world = Matrix(to_world.tolist())
    lens = studio.camera.data
    lens.type = "ORTHO"
    lens.sensor_fit = "HORIZONTAL"
    lens.ortho_scale = picture.size[0]
    lens.clip_start = inputs.plane.rounding
    lens.clip_end = abs(place[2]) + 2 * max(picture.size)
    render = studio.render
    render.resolution_x, render.resolution_y = picture.columns, picture.rows
    render.pixel_aspect_x, render.pixel_aspect_y = (picture.step / picture.step.min()).tolist()
    return is_mirrored


def _shot(studio: Any, inputs: Inputs, place: Floats, picture: Texels) -> Array:
    """(H, W, 4) bytes, from a point of the plane's frame."""
    is_mirrored = _aim(studio, inputs, place, picture)
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.render.render(scene=studio.name)
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        result.save_render(path := os.path.join(folder, "top.png"), scene=studio)
        with bpy.data.temp_data() as scratch:
            pixels = np.rint(255 * images.pixels(scratch.images.load(path))).astype(np.uint8)
    return pixels[:, ::-1] if is_mirrored else pixels


def _draw_walls(pixels: Array, layout: Layout, corner: Floats, picture: Texels, is_cut_open: bool) -> None:
    """Not those that are only lines, as a tabletop map's picture has them already."""
    storey = layout.cut([body for body in layout.bodies if body.blocks and np.ptp(body.bounds[:, 2]) > layout.rounding])
    outlines = storey.solid_outlines
    solid = Spans.union([filled(outlines.ends - corner, outlines.piece, picture)[1]]).mask(picture)
    walls = solid | Fences.of(storey.from_outside.walls.ends - corner, picture).beside
    clear = soften(~walls, min(picture.across(SHADOW * layout.stature.height), WIDEST_SHADOW))
    shaded = (clear < 255) & ~solid
    pixels[shaded] = pixels[shaded] * (AT_FOOT + (1 - AT_FOOT) / 255 * clear[shaded, None])
    if is_cut_open:
        pixels[solid] = CUT_WALL
