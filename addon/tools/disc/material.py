"""A disc's material. Discs whose settings agree share one. One that the user has edited is changed in place."""

import json
import re
from dataclasses import dataclass, fields
from functools import lru_cache
from math import ceil
from typing import Any

import bpy
from bpy.types import Image, Material, Object

from ...host import images, materials
from ...host.nodes import Graph, MaterialGraph
from ...host.scene import release
from ...host.storage import resolve
from . import stand_ins
from .source import Source, source_of

# On a material: its look as JSON, the name that it was given, and the image that it was made for.
TAG = "flatwork_disc"
NAME = "flatwork_disc_name"
IMAGE = "flatwork_disc_image"
# The summaries of materials as they are made, by look and image.
_fresh: dict[tuple[object, ...], object] = {}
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

    @property
    def text(self) -> str:
        return json.dumps({"version": 1, **vars(self)})  # the nodes are those of format 1

    @staticmethod
    def of(material: Any) -> "Look":
        values: dict[str, Any] = {
            name: tuple(own) if isinstance(own, list) else own for name, own in json.loads(material[TAG]).items()
        }
        return Look(**{field.name: values[field.name] for field in fields(Look)})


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
    left, top, width, height = (value * source.scale for value in (sprite.x, sprite.y, *sprite.stored_size))
    alpha = images.pixels(image)[::-1][int(top) : ceil(top + height), int(left) : ceil(left + width), 3]
    if alpha.min(initial=1) > 1 - ALPHA_NOISE:
        return "OPAQUE"
    return "BLEND" if ((alpha > ALPHA_NOISE) & (alpha < 1 - ALPHA_NOISE)).any() else "CUTOUT"


def assign(obj: Any, image: Image | None, look: Look) -> None:
    """Give the disc this look. A material that Flatwork did not make is left as it is."""
    settings = obj.flatwork_disc
    slots = obj.data.materials
    old = slots[0] if slots else None
    wanted = f"{look.text} {image and image.name}"
    unchanged = settings.look == wanted and bool(_image(old)) == bool(image)
    settings.look = wanted
    if old and (TAG not in old or unchanged or (old[TAG] == look.text and _made_for(old) == image)):
        return
    settings.overruled = ""
    shown = old and _made_for(old)
    if old and not _is_untouched(old):
        slots[0] = edited = old.copy() if old.library or _is_shown_elsewhere(old, obj) else old
        settings.overruled = _change(edited, image, look)
    else:
        alike = (own for own in bpy.data.materials if own.get(TAG) == look.text and _made_for(own) == image)
        material = next((own for own in alike if not own.library and _is_untouched(own)), None) or _make(image, look)
        if slots:
            slots[0] = material
        else:
            slots.append(material)
        release(old)
    if shown != image:
        stand_ins.drop(shown)


def _image(material: Material | None) -> Image | None:
    node = images.image_node(material)
    return node and node.image


def outdated(obj: Any) -> bool:
    """Whether the disc shows a stand-in for a picture that has changed since."""
    slots = obj.data.materials
    shown = slots[0].get(IMAGE) if slots and slots[0] else None
    return stand_ins.is_untouched(shown) and source_of(obj.flatwork_disc).image != shown


def _made_for(material: Any) -> Image | None:
    """A material of format 1 does not say, and has its image in the first of its image nodes."""
    if f"{TAG}_nodes" not in material:
        return material.get(IMAGE)
    return next((node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE"), None)


def _is_untouched(material: Any) -> bool:
    """Whether nothing of the user's would be lost with it."""
    if material.name != material.get(NAME):
        return False
    image = _made_for(material)
    look = Look.of(material)
    key = look, image and (image.session_uid, image.source, image.filepath)
    if key not in _fresh:
        if len(_fresh) > 64:
            _fresh.clear()
        with materials.scratch(lambda fresh: _fill(fresh, image, look)) as fresh:
            _fresh[key] = materials.summary(fresh)
    return materials.summary(material) == _fresh[key]


def _is_shown_elsewhere(material: Material, obj: Object) -> bool:
    return any(slot.material == material for other in bpy.data.objects if other != obj for slot in other.material_slots)


def _change(material: Any, image: Image | None, look: Look) -> str:
    was = _made_for(material), Look.of(material)
    with (
        materials.scratch(lambda fresh: _fill(fresh, *was)) as before,
        materials.scratch(lambda fresh: _fill(fresh, image, look)) as after,
    ):
        overruled = materials.merge(material, before, after)
    _label(material, image, look)
    return overruled


def _make(image: Image | None, look: Look) -> Material:
    material = bpy.data.materials.new(bpy.path.display_name_from_filepath(image.name) if image else "Disc")
    _fill(material, image, look)
    _label(material, image, look)
    material[NAME] = material.name
    return material


def _label(material: Any, image: Image | None, look: Look) -> None:
    material[TAG] = look.text
    for name in (f"{TAG}_nodes", IMAGE):
        material.pop(name, None)
    if image:
        material[IMAGE] = image


def _fill(material: Any, image: Image | None, look: Look) -> None:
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
        colour.default_value = solid_tint
        alpha.default_value = look.tint[3]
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
