"""A disc's material. Discs whose settings agree share one."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Any

import bpy
from bpy.types import Image, Material, Object

from ...host import images
from ...host.nodes import Graph, MaterialGraph
from ...host.scene import release
from ...host.storage import FORMAT, resolve
from .source import Source

TAG = "flatwork_disc"
# An alpha within this of 0 or 1 is that.
ALPHA_NOISE = 1.5 / 255


@dataclass(frozen=True)
class Look:
    tint: tuple[float, ...]
    shading: str
    alpha_mode: str
    filtering: str
    repeats: bool
    # Least and greatest UV, where the mesh reaches past the picture and the material must hide the rest.
    window: tuple[float, ...] | None = None


def needed_alpha(source: Source, tint_alpha: float) -> str:
    """The cheapest alpha mode that shows the picture as it is."""
    image = source.image
    if tint_alpha < 1:
        return "BLEND"
    if image is None or image.alpha_mode == "NONE" or image.depth in (8, 24, 96):
        return "OPAQUE"
    if image.source in ("MOVIE", "SEQUENCE"):  # any frame may be partly transparent
        return "BLEND"
    state = images.state(image)
    return _alpha_of(source, object() if state is None else state)


@lru_cache(maxsize=8)
def _alpha_of(source: Source, _state: object) -> str:
    """Reading a large image takes too long to repeat while a slider is dragged."""
    image, sprite = source.image, source.sprite
    scale = images.size(image)[0] / source.size[0]
    left, top, width, height = (value * scale for value in (sprite.x, sprite.y, *sprite.stored_size))
    alpha = images.pixels(image)[::-1][int(top) : ceil(top + height), int(left) : ceil(left + width), 3]
    if alpha.min(initial=1) > 1 - ALPHA_NOISE:
        return "OPAQUE"
    return "BLEND" if ((alpha > ALPHA_NOISE) & (alpha < 1 - ALPHA_NOISE)).any() else "CUTOUT"


def assign(obj: Object, image: Image | None, look: Look) -> None:
    """Give the disc the material for this look, unless the user has given it another."""
    mesh: Any = obj.data
    old = mesh.materials[0] if mesh.materials else None
    if old and not _is_ours(old):
        return
    key = json.dumps({"version": FORMAT, **vars(look)})
    candidates = (material for material in (old, *bpy.data.materials) if material and material.get(TAG) == key)
    material = next((m for m in candidates if _image(m) == image and _is_ours(m) and not m.library), None) or _make(
        image, look, key
    )
    if not mesh.materials:
        mesh.materials.append(material)
    elif material != old:
        mesh.materials[0] = material
        release(old)


def _is_ours(material: Any) -> bool:
    """Whether it is as it was made here. One that the user has copied or built on is the user's."""
    if TAG not in material or len(material.node_tree.nodes) != material.get(f"{TAG}_nodes"):
        return False
    original = bpy.data.materials.get(material.get(f"{TAG}_name", ""))
    return original in (None, material) or original.get(TAG) != material[TAG] or _image(original) != _image(material)


def _image(material: Material) -> Image | None:
    node = images.image_node(material)
    return node and node.image


def _make(image: Image | None, look: Look, key: str) -> Material:
    material: Any = bpy.data.materials.new(bpy.path.display_name_from_filepath(image.name) if image else "Disc")
    graph = MaterialGraph(material)
    solid_tint = (*look.tint[:3], 1)
    if image:
        texture = _texture(graph, image, look)
        colour, alpha = texture.outputs["Color"], texture.outputs["Alpha"]
        # FBX export takes the first Principled BSDF with an output, and only a texture that is linked straight to it.
        plain = {"Base Color": colour} | ({} if look.alpha_mode == "OPAQUE" else {"Alpha": alpha})
        graph.node(
            "ShaderNodeOutputMaterial", {"Surface": graph.out("ShaderNodeBsdfPrincipled", plain, label="For FBX")}
        )
        if solid_tint != (1, 1, 1, 1):
            colour = graph.mix(1, colour, solid_tint, blend_type="MULTIPLY")
        if look.tint[3] < 1:
            alpha = graph.math("MULTIPLY", alpha, look.tint[3])
    else:
        colour, alpha = graph.out("ShaderNodeRGB"), graph.out("ShaderNodeValue")
        colour.default_value, alpha.default_value = solid_tint, look.tint[3]
    if look.alpha_mode != "BLEND":
        alpha = graph.math("ROUND", alpha) if look.alpha_mode == "CUTOUT" else None
    if look.window:
        uv = graph.out("ShaderNodeUVMap")
        held = graph.vector_math(
            "MINIMUM", graph.vector_math("MAXIMUM", uv, (*look.window[:2], 0)), (*look.window[2:], 0)
        )
        inside = graph.math("LESS_THAN", graph.vector_math("DISTANCE", uv, held), 1e-6)
        alpha = inside if alpha is None else graph.math("MULTIPLY", alpha, inside)
    if look.shading == "LIT":
        inputs = {"Base Color": colour, "Alpha": 1 if alpha is None else alpha, "Roughness": 0.7}
        graph.finish(graph.out("ShaderNodeBsdfPrincipled", inputs))
    else:
        graph.finish_unlit(colour, alpha)
    material.surface_render_method = "BLENDED" if look.alpha_mode == "BLEND" else "DITHERED"
    material.diffuse_color = look.tint
    material[TAG], material[f"{TAG}_nodes"], material[f"{TAG}_name"] = key, len(graph.tree.nodes), material.name
    return material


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
        player.frame_start, player.frame_offset, player.frame_duration = 1, first - 1, count
        player.use_auto_refresh = player.use_cyclic = True
    return node


def _sequence(image: Image) -> tuple[int, int]:
    """The first number among the files of a sequence, and how many frames they span."""
    path = resolve(image.filepath, image.library)
    parts = re.fullmatch(r"(.*?)\d+(\D*)", path.stem)
    pattern = parts and re.escape(parts[1]) + r"(\d+)" + re.escape(parts[2] + path.suffix)
    matches = [re.fullmatch(pattern, file.name) for file in path.parent.iterdir()] if pattern else []
    numbers = [int(match[1]) for match in matches if match] or [1]
    return min(numbers), max(numbers) - min(numbers) + 1
