"""The fog's material. It is plain nodes, and plays without the add-on."""

from typing import Any

from ...core.fog.picture import Palette
from ...host import animation
from ...host.nodes import Graph, MaterialGraph

UV_MAP = "Flatwork Fog"
TAG = "flatwork_fog"


def show_still(material: Any, image: Any) -> None:
    graph = _start(material)
    texture = _texture(graph, graph.out("ShaderNodeUVMap", uv_map=UV_MAP), image, "Linear")
    graph.finish_unlit(texture.outputs["Color"], texture.outputs["Alpha"])


def show_animation(material: Any, settings: Any, frames: tuple[int, int], fade: int, palette: Palette) -> None:
    """The first-seen map says what is explored by now. The sequence has what is visible, and the soft edges."""
    graph = _start(material)
    math, uv = graph.math, graph.out("ShaderNodeUVMap", uv_map=UV_MAP)
    now = graph.out("ShaderNodeValue", label="Frame")
    animation.drive(now, "default_value", f"min(max(frame, {frames[0]}), {frames[1]})")
    first_seen = _texture(graph, uv, settings.first_seen, "Closest").outputs["Color"]
    first_seen = graph.out("ShaderNodeSeparateColor", {0: first_seen})
    faded_in = math("DIVIDE", math("ADD", math("SUBTRACT", now, first_seen), 1), max(fade, 1), clamp=True)
    faded_in = math("MAXIMUM", faded_in, math("LESS_THAN", first_seen, frames[0] + 0.5))

    texture = _texture(graph, uv, settings.sequence, "Linear")
    player = texture.image_user
    player.frame_start, player.frame_duration, player.frame_offset = frames[0], frames[1] - frames[0] + 1, 0
    player.use_auto_refresh = True
    visible, explored, _ = graph.node("ShaderNodeSeparateColor", {0: texture.outputs["Color"]}).outputs
    explored = math("MULTIPLY", explored, faded_in)

    colours = (palette.unexplored, palette.explored, palette.visible)
    dark, dim, clear = ((*(channel * colour[3] for channel in colour[:3]), 1) for colour in colours)
    light = graph.mix(visible, graph.mix(explored, dark, dim), clear)
    alpha = graph.mix(visible, graph.mix(explored, colours[0][3], colours[1][3], "FLOAT"), colours[2][3], "FLOAT")
    _texture(graph, uv, settings.image, "Linear").label = "Last Frame, for Solid Shading"
    graph.finish_unlit(graph.mix(1, light, alpha, blend_type="DIVIDE"), alpha)


def _start(material: Any) -> MaterialGraph:
    graph = MaterialGraph(material)
    graph.tree.animation_data_clear()
    material.surface_render_method = "BLENDED"
    material.specular_intensity, material.roughness = 0, 1  # black stays black in Solid shading
    material[TAG] = True
    return graph


def _texture(graph: Graph, uv: Any, image: Any, interpolation: str) -> Any:
    node = graph.node(
        "ShaderNodeTexImage", {"Vector": uv}, image=image, interpolation=interpolation, extension="EXTEND"
    )
    graph.tree.nodes.active = node
    return node
