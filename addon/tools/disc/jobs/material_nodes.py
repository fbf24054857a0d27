"""The nodes of a disc's material, made afresh."""

import re
from typing import Any, cast

from bpy.types import Image, Material, NodeSocket

from ....host.nodes import Graph, MaterialGraph
from ....host.storage import resolve
from ..data.look import Look

# A UV this near the picture's window is inside it.
IN_WINDOW = 1e-6


def fill_material(material: Material, image: Image | None, look: Look) -> None:
    graph = MaterialGraph(material)
    colour, alpha = _tinted(graph, image, look) if image else _plain(graph, look)
    if look.alpha_mode != "BLEND":
        alpha = graph.math("ROUND", alpha) if look.alpha_mode == "CUTOUT" else None
    if look.window:
        inside = _in_window(graph, look.window)
        alpha = inside if alpha is None else graph.math("MULTIPLY", alpha, inside)
    if look.background:
        colour, alpha = _over(graph, colour, 1 if alpha is None else alpha, look.background)
    if look.shading == "LIT":
        inputs = {"Base Color": colour, "Alpha": 1 if alpha is None else alpha, "Roughness": 0.7}
        graph.finish(graph.out("ShaderNodeBsdfPrincipled", inputs))
    else:
        graph.finish_unlit(colour, alpha)
    material.surface_render_method = "BLENDED" if look.alpha_mode == "BLEND" else "DITHERED"
    material.use_backface_culling = bool(look.one_sided)
    cast(Any, material).diffuse_color = look.tint


def _over(graph: Graph, colour: NodeSocket, alpha: Any, behind: tuple[float, ...]) -> tuple[NodeSocket, Any]:
    """The colour and the alpha in front of a background. If that is opaque, there is no alpha."""
    if behind[3] == 1:
        return graph.mix(alpha, behind, colour, label="Background"), None
    both = graph.math("MULTIPLY_ADD", alpha, 1 - behind[3], behind[3])
    return graph.mix(graph.math("DIVIDE", alpha, both), behind, colour, label="Background"), both


def _plain(graph: Graph, look: Look) -> tuple[NodeSocket, NodeSocket]:
    colour, alpha = graph.out("ShaderNodeRGB"), graph.out("ShaderNodeValue")
    colour.default_value = (*look.tint[:3], 1)
    alpha.default_value = look.tint[3]
    return colour, alpha


def _tinted(graph: Graph, image: Image, look: Look) -> tuple[NodeSocket, NodeSocket]:
    texture = _texture(graph, image, look)
    colour, alpha = texture.outputs["Color"], texture.outputs["Alpha"]
    # FBX export takes the first Principled BSDF with an output, and only a texture that is linked straight to it.
    straight = {"Base Color": colour} | ({} if look.alpha_mode == "OPAQUE" else {"Alpha": alpha})
    for_fbx = graph.out("ShaderNodeBsdfPrincipled", straight, label="For FBX")
    graph.node("ShaderNodeOutputMaterial", {"Surface": for_fbx})
    if look.tint[:3] != (1, 1, 1):
        colour = graph.mix(1, colour, (*look.tint[:3], 1), blend_type="MULTIPLY")
    if look.tint[3] < 1:
        alpha = graph.math("MULTIPLY", alpha, look.tint[3])
    return colour, alpha


def _in_window(graph: Graph, window: tuple[float, ...]) -> NodeSocket:
    """1 where holding the UV within the window does not move it."""
    uv = graph.out("ShaderNodeUVMap")
    held = graph.vector_math("MINIMUM", graph.vector_math("MAXIMUM", uv, (*window[:2], 0)), (*window[2:], 0))
    return graph.math("LESS_THAN", graph.vector_math("DISTANCE", uv, held), IN_WINDOW)


def _texture(graph: Graph, image: Image, look: Look) -> Any:
    node = graph.node(
        "ShaderNodeTexImage",
        image=image,
        interpolation="Closest" if look.filtering == "NEAREST" else "Linear",
        extension="REPEAT" if look.repeats else "EXTEND",
    )
    graph.tree.nodes.active = node
    if image.source in ("MOVIE", "SEQUENCE"):
        first, count = _sequence(image) if image.source == "SEQUENCE" else (1, image.frame_duration)
        player = node.image_user
        player.frame_start = 1
        player.frame_offset = first - 1
        player.frame_duration = count
        player.use_auto_refresh = player.use_cyclic = True
    return node


def _sequence(image: Image) -> tuple[int, int]:
    """The first number among the files of a sequence, and how many frames they span."""
    path = resolve(image.filepath, image.library)
    parts = re.fullmatch(r"(.*?)\d+(\D*)", path.stem)
    pattern = parts and re.escape(parts[1]) + r"(\d+)" + re.escape(parts[2] + path.suffix)
    matches = [re.fullmatch(pattern, file.name) for file in path.parent.glob("*")] if pattern else []
    numbers = [int(match[1]) for match in matches if match] or [1]
    return min(numbers), max(numbers) - min(numbers) + 1
