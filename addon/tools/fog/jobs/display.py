"""Showing a bake: its images and its material."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from bpy.types import Object
from mathutils import Color

from ....core.arrays import Array
from ....core.cache import Cache
from ....core.fog.picture import Knowledge, Palette, compose, heat_map
from ....core.fog.relief import Guide, Relief
from ....core.messages import joined
from ....formats import exr, png
from ....host import changes, images, scene, upgrades
from ....host import mesh as meshes
from ....host.caches import Kept
from ....host.storage import check_writable, message_in, put_message
from ..data.frame_folder import LEVEL, frame_file
from ..data.settings import FogSettings, fog_settings
from ..data.stored_bake import StoredBake
from . import covering, fog_images, surface
from . import material as materials
from .inputs import Inputs
from .level_nodes import HEIGHTS, OnLevel
from .material import TAG, Showing
from .plane_frame import PlaneFrame

# In the first-seen image, since a shader cannot work with infinity.
NEVER = 1e9
LEVEL_IMAGES = ("level_maps", "level_frames", "level_guide")
IMAGES = ("image", "first_seen", "sequence", "preview", *LEVEL_IMAGES)
# On the preview: it has the colours from before a change.
STALE = f"{TAG}_stale"
BAKE_AGAIN = "Bake the animation again for the tops of walls and for props."
# The files of the last guides, which stay the same while no obstacle moves.
_guides = Kept(lambda: Cache[bytes](2))


@dataclass(frozen=True, eq=False)
class Pictures:
    """What a new bake has for showing, beside what is stored."""

    folder: Path | None = None  # of an animation's frames
    ever_seen: Array | None = None  # an animation's frame numbers
    guide: Guide | None = None  # for the level's surfaces
    relief: Relief | None = None  # a still's, which makes its maps for those

    @staticmethod
    def of_still(relief: Relief) -> "Pictures":
        return Pictures(guide=relief.guide, relief=relief)


def palette_of(settings: FogSettings, srgb: bool = False) -> Palette:
    """In the file's working colour space, as nodes take colours; or with the primaries of an `srgb` picture."""
    colours = [tuple(getattr(settings, f"{name}_color")) for name in ("unexplored", "explored", "visible")]
    if srgb:
        colours = [(*Color(colour[:3]).from_scene_linear_to_rec709_linear(), colour[3]) for colour in colours]
    return Palette(*colours)


def refresh(obj: Object) -> None:
    """Show the stored bake again, with the plane's present colours."""
    settings = fog_settings(obj)
    check_writable(obj, settings)
    changes.touch()
    if settings.live:
        if settings.preview:
            settings.preview[STALE] = True  # the next redraw draws it again
    elif stored := StoredBake.load(settings):
        earlier = message_in(settings, "warning")
        put_message(settings, "warning", show(obj, stored) or ("" if earlier == BAKE_AGAIN else earlier))
    else:
        clear(obj)


def lacks_preview(settings: FogSettings) -> bool:
    return not settings.preview or STALE in settings.preview


def preview(obj: Object, knowledge: Knowledge, top: float) -> str:
    """Show a passing picture, or the heat map, in the bake's place. The bake itself stays as it is."""
    settings = fog_settings(obj)
    if settings.surface != "OBJECTS":
        return _preview(obj, knowledge, top, None)
    stored = StoredBake.load(settings)
    return _preview(obj, knowledge, top, covering.covered_objects(obj, stored.given if stored else ()))


def _preview(obj: Object, knowledge: Knowledge, top: float, covered: list[Object] | None) -> str:
    settings = fog_settings(obj)
    old = fog_images.own(obj, "preview")
    palette = palette_of(settings, srgb=True)
    data = png.encode(heat_map(knowledge.viewers)) if settings.heat_map else _coloured(knowledge, palette)
    was = None if old else _showing(settings)
    picture = settings.preview = images.packed(f"{obj.name} Fog Preview", data, ".png", old)
    picture.pop(STALE, None)
    if was or not settings.material:
        _dress(obj, was or Showing(None), Showing(picture))
    return _place(obj, top, covered, OnLevel(picture, *_lengths(knowledge, settings)))


def show(obj: Object, stored: StoredBake, fresh: Pictures | None = None) -> str:
    """Put a bake where the plane's settings say. Returns what to tell, as of hand edits."""
    settings = fog_settings(obj)
    PlaneFrame.of(obj)  # like the next two steps, it refuses before anything is changed
    covered = covering.covered_objects(obj, stored.given) if settings.surface == "OBJECTS" else None
    if covered and not (fresh or stored.frames or settings.level_maps):
        # It was baked for another surface, and gets its maps from the obstacles as they now are.
        fresh = Pictures.of_still(Inputs.like(obj, stored).relief())
    picture, maps = _files(stored.knowledge, palette_of(settings, srgb=True), fresh and fresh.relief)

    was = _showing(settings)
    notes = [fog_images.pack(obj, "image", "Fog", picture)]
    if fresh:
        notes += _pack_fresh(obj, fresh, maps)
    if stored.frames:
        animated = settings.first_seen, settings.sequence, stored.frames, stored.fade, palette_of(settings)
        notes.append(_dress(obj, was, Showing(settings.image, *animated)))
    else:
        notes.append(_dress(obj, was, Showing(settings.image)))
    passing = settings.preview
    settings.preview = None
    if settings.heat_map:
        notes.append(_preview(obj, stored.knowledge, stored.top, covered))
    else:
        notes.append(_place(obj, stored.top, covered, _on_level(stored, settings)))
        notes.append(BAKE_AGAIN if covered and not settings.level_guide else "")
    scene.release(passing)
    fog_images.drop(settings, *_outdated(stored, fresh))
    return joined(*notes)


def _coloured(knowledge: Knowledge, palette: Palette) -> bytes:
    return png.encode(compose(knowledge.visible, knowledge.explored, palette))


def _files(knowledge: Knowledge, palette: Palette, relief: Relief | None) -> tuple[bytes, bytes]:
    """The PNG of the fog's picture, and that of a still's maps for the level.

    NumPy and zlib let other threads run, so the two are made side by side. No thread touches Blender.
    """
    if relief is None:
        return _coloured(knowledge, palette), b""
    with ThreadPoolExecutor(2) as pool:
        picture = pool.submit(_coloured, knowledge, palette)
        maps = png.encode(relief.pixels(knowledge, pool.map))
        return picture.result(), maps


def _pack_fresh(obj: Object, fresh: Pictures, still_maps: bytes) -> list[str]:
    settings = fog_settings(obj)
    notes: list[str] = []
    if fresh.folder and fresh.ever_seen is not None:
        data = exr.encode(np.minimum(fresh.ever_seen, NEVER))
        notes.append(fog_images.pack(obj, "first_seen", "First Seen", data, ".exr"))
        fog_images.open_sequence(obj, "sequence", "Fog Frames", frame_file(fresh.folder, 1))
    if fresh.guide is None:
        return notes
    notes.append(
        fog_images.pack(obj, "level_guide", "Fog Guide", _guides().get(fresh.guide, partial(_encoded, fresh.guide)))
    )
    assert settings.level_guide is not None
    settings.level_guide[HEIGHTS] = fresh.guide.heights
    if fresh.folder:
        fog_images.open_sequence(obj, "level_frames", "Fog Level Frames", frame_file(fresh.folder, 1, LEVEL))
    else:
        notes.append(fog_images.pack(obj, "level_maps", "Fog Level", still_maps))
    maps = settings.level_frames if fresh.folder else settings.level_maps
    if maps.alpha_mode != "CHANNEL_PACKED":
        maps.alpha_mode = "CHANNEL_PACKED"
    return notes


def _encoded(guide: Guide) -> bytes:
    return png.encode(guide.pixels())


def _outdated(stored: StoredBake, fresh: Pictures | None) -> tuple[str, ...]:
    """The images of an earlier bake that this one has no use for. They can go once no node has them."""
    other_kind = ("level_maps",) if stored.frames else ("first_seen", "sequence", "level_frames")
    return (*other_kind, *(LEVEL_IMAGES if fresh and not fresh.guide else ()))


def _lengths(knowledge: Knowledge, settings: FogSettings) -> tuple[float, float, float]:
    return float(knowledge.texels.step.max()), knowledge.blur, settings.storey_height


def _on_level(stored: StoredBake, settings: FogSettings) -> OnLevel | None:
    """An animation that was baked for another surface has only its plain frames."""
    image = (settings.level_frames or settings.sequence) if stored.frames else settings.level_maps
    lengths = _lengths(stored.knowledge, settings)
    return image and OnLevel(image, *lengths, palette_of(settings), settings.level_guide, stored.frames)


def _place(obj: Object, top: float, covered: list[Object] | None, shown: OnLevel | None) -> str:
    """On the level's `covered` objects, or else on the plane or above it."""
    with meshes.object_mode(obj):
        if covered and shown:
            surface.remove(obj)
            return covering.cover(obj, covered, shown)
        note = covering.uncover(obj)
        surface.carry(obj, PlaneFrame.of(obj), top)
        return note


def clear(obj: Object) -> str:
    """Take the fog off a plane and its level. A material that the user has edited is kept for the next bake."""
    settings = fog_settings(obj)
    with meshes.object_mode(obj):
        surface.remove(obj)
        note = covering.uncover(obj)
    was = _showing(settings)
    material = fog_images.own(obj, "material")
    if material and (material.users > 1 or not materials.is_untouched(material, was)):
        materials.change(material, was, Showing(None))
    else:
        fog_images.drop(settings, "material")
    fog_images.drop(settings, *IMAGES)
    return note


def _showing(settings: FogSettings) -> Showing:
    """What the plane's material was last made from."""
    material = settings.material
    found = Showing(settings.preview or settings.image, settings.first_seen, settings.sequence)
    if not material:
        return found
    if upgrades.fog_numbers(material, TAG) is None and not settings.preview and (stored := StoredBake.load(settings)):
        return replace(found, frames=stored.frames, fade=stored.fade)
    return found.as_in(material)


def _dress(obj: Object, was: Showing, showing: Showing) -> str:
    settings = fog_settings(obj)
    if not settings.material and settings.surface == "OBJECTS":
        return ""
    if not settings.material:
        settings.material = materials.make(f"{obj.name} Fog", showing)
        return ""
    if not fog_images.own(obj, "material"):
        settings.material = settings.material.copy()
        settings.material.name = f"{obj.name} Fog"
    return materials.change(settings.material, was, showing)
