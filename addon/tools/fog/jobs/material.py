"""The fog's material. It is plain nodes, and plays without the add-on. What the user adds to it stays."""

import json
from dataclasses import astuple, dataclass, replace
from typing import Any

import bpy
from bpy.types import Image, Material, NodeSocket

from ....core.fog.picture import Palette
from ....host import animation, materials, upgrades
from ....host.nodes import Graph, MaterialGraph

UV_MAP = "Flatwork Fog"
# On the material: what its nodes were made from, as JSON.
TAG = "flatwork_fog"
# For a palette that is not known, with values that no real one has.
UNKNOWN = Palette(*[(2.0, 2.0, 2.0, 2.0)] * 3)


@dataclass(frozen=True)
class Showing:
    """All that the nodes are made from. A still bake has an image alone."""

    image: Image | None
    first_seen: Image | None = None
    sequence: Image | None = None
    frames: tuple[int, int] | None = None
    fade: int = 0
    palette: Palette = UNKNOWN

    def as_in(self, material: Material) -> "Showing":
        """These images, with the numbers that a material was made from, if it says."""
        if (numbers := upgrades.fog_numbers(material, TAG)) is None:
            return self
        frames, fade, colours = json.loads(numbers)
        return replace(self, frames=frames and tuple(frames), fade=fade, palette=Palette(*map(tuple, colours)))


def make(name: str, showing: Showing) -> Material:
    material = bpy.data.materials.new(name)
    _fill(material, showing)
    _label(material, showing)
    return material


def change(material: Material, was: Showing, showing: Showing) -> str:
    """Returns what to tell of a change that a hand edit overruled."""
    with (
        materials.scratch(lambda fresh: _fill(fresh, was)) as before,
        materials.scratch(lambda fresh: _fill(fresh, showing)) as after,
    ):
        overruled = materials.merge(material, before, after, unsure=upgrades.fog_numbers(material, TAG) is None)
    _label(material, showing)
    return overruled


def is_untouched(material: Material, was: Showing) -> bool:
    with materials.scratch(lambda fresh: _fill(fresh, was)) as fresh:
        return materials.summary(material) == materials.summary(fresh)


def _label(material: Material, showing: Showing) -> None:
    material[TAG] = json.dumps([showing.frames, showing.fade, astuple(showing.palette)])


def _fill(material: Material, showing: Showing) -> None:
    graph = MaterialGraph(material)
    material.surface_render_method = "BLENDED"
    material.specular_intensity = 0
    material.roughness = 1  # black stays black in Solid shading
    uv = graph.out("ShaderNodeUVMap", uv_map=UV_MAP)
    if showing.frames:
        _fill_animated(graph, uv, showing, showing.frames)
    else:
        texture = _texture(graph, uv, showing.image, "image")
        graph.finish_unlit(texture.outputs["Color"], texture.outputs["Alpha"])


def _fill_animated(graph: MaterialGraph, uv: NodeSocket, showing: Showing, frames: tuple[int, int]) -> None:
    """The first-seen map says what is explored by now. The sequence has what is visible, and the soft edges."""
    faded_in = _faded_in(graph, uv, showing, frames)
    texture = _texture(graph, uv, showing.sequence, "sequence")
    play(texture, frames)
    visible, explored, _ = graph.node("ShaderNodeSeparateColor", {0: texture.outputs["Color"]}).outputs
    explored = graph.math("MULTIPLY", explored, faded_in)

    colour, alpha = in_palette(graph, visible, explored, showing.palette)
    _texture(graph, uv, showing.image, "image").label = "Last Frame, for Solid Shading"
    graph.finish_unlit(colour, alpha)


def in_palette(graph: Graph, visible: NodeSocket, explored: NodeSocket, palette: Palette) -> tuple[Any, Any]:
    """The fog's colour and alpha. Colours are mixed times their alpha, and then divided by the mixed alpha."""
    colours = palette.unexplored, palette.explored, palette.visible
    dark, dim, clear = ((*(channel * colour[3] for channel in colour[:3]), 1) for colour in colours)
    light = graph.mix(visible, graph.mix(explored, dark, dim), clear)
    alpha = graph.mix(visible, graph.mix(explored, colours[0][3], colours[1][3], "FLOAT"), colours[2][3], "FLOAT")
    return graph.mix(1, light, alpha, blend_type="DIVIDE"), alpha


def play(texture: Any, frames: tuple[int, int]) -> None:
    """Let an image node play a sequence over the baked frames."""
    player = texture.image_user
    player.frame_start = frames[0]
    player.frame_duration = frames[1] - frames[0] + 1
    player.frame_offset = 0
    player.use_auto_refresh = True


def _faded_in(graph: MaterialGraph, uv: NodeSocket, showing: Showing, frames: tuple[int, int]) -> NodeSocket:
    """From 0 to 1 over the frames after a spot is first seen. What the first frame sees is there at once."""
    math = graph.math
    now = graph.out("ShaderNodeValue", label="Frame")
    animation.drive(now, "default_value", f"min(max(frame, {frames[0]}), {frames[1]})")
    first_seen = _texture(graph, uv, showing.first_seen, "first seen", "Closest").outputs["Color"]
    first_seen = graph.out("ShaderNodeSeparateColor", {0: first_seen})
    share = math("DIVIDE", math("ADD", math("SUBTRACT", now, first_seen), 1), max(showing.fade, 1), clamp=True)
    return math("MAXIMUM", share, math("LESS_THAN", first_seen, frames[0] + 0.5))


def _texture(
    graph: MaterialGraph, uv: NodeSocket, image: Image | None, role: str, interpolation: str = "Linear"
) -> Any:
    settings = {"image": image, "interpolation": interpolation, "extension": "EXTEND"}
    node = graph.tree.nodes.active = graph.node("ShaderNodeTexImage", {"Vector": uv}, role=role, **settings)
    return node
