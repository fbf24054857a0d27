"""From a level's file to a folder of textures, for the command line."""

import os
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ....core.checks import LONGEST, number, point
from ....core.errors import FlatworkError
from ....core.jobs import Job
from ....core.messages import Message
from ....formats import files, uvtt
from ....host import animation
from ....host.scene import by_name
from ..data import frame_folder
from ..data.roles import viewer_settings
from ..data.settings import fog_scene_settings, fog_settings, has_fog_settings
from .bake import bake, frame_range
from .export_for_engines import engine_files, export_fog
from .export_player_map import export_player_map, is_rendered
from .export_uvtt import squares_of, write_uvtt
from .import_uvtt import import_uvtt
from .inputs import Inputs
from .placement import fitted_viewer, plane_of
from .plane_frame import PlaneFrame
from .viewers import scene_viewers

# A plane whose normal has less of Z than this stands upright.
UPRIGHT = 1e-6


def open_level(file: Path | None, plane_name: str | None) -> tuple[Object, str]:
    """Load a file in place of the open one. Returns its fog plane, and a name for what is written."""
    if file is None and not bpy.data.filepath:
        raise FlatworkError("Name a .blend file or a Universal VTT map to bake.")
    if file is not None:
        _load(file.expanduser().absolute())
    name = files.safe_name(Path(file or bpy.data.filepath).stem)
    if plane := by_name(bpy.data.objects, plane_name, "object"):
        return plane, name
    baked = [obj for obj in bpy.context.scene.objects if has_fog_settings(obj) and fog_settings(obj).version]
    if plane := fog_scene_settings().plane or (baked[0] if len(baked) == 1 else plane_of(bpy.context)):
        return plane, name
    raise FlatworkError("The file has no plane chosen for fog. Name one with --plane.")


def _load(file: Path) -> None:
    if file.suffix.lower() in uvtt.SUFFIXES:
        bpy.ops.wm.read_homefile(use_empty=True)
        import_uvtt(file)
    elif not os.path.isfile(file):
        raise FlatworkError(Message("There is no file '{}'.", file))
    elif not file.suffix.lower().startswith(".blend"):
        raise FlatworkError(f"'{file.name}' must end in .blend, {', '.join(uvtt.SUFFIXES)}.")
    else:
        try:
            bpy.ops.wm.open_mainfile(filepath=str(file), load_ui=False)
        except RuntimeError as error:
            raise FlatworkError(f"Cannot read '{file}': {str(error).removeprefix('Error:').strip()}") from None


def _viewers_at(inputs: Inputs, spots: list[list[float]]) -> list[Object]:
    """New viewers where the plane is under some world X and Y."""
    *normal, level = inputs.plane.from_world[2]
    if abs(normal[2]) < UPRIGHT:
        raise FlatworkError(f"'{inputs.obj.name}' stands upright, so an X and a Y name no point of it.")
    inputs.read()
    places = [point("--viewer", spot) for spot in spots]
    return [fitted_viewer(inputs, np.append(place[:2], -(place @ normal + level) / normal[2])) for place in places]


def _set_range(sight_range: float) -> None:
    for viewer in scene_viewers():
        for curve in animation.curves_on(viewer, "flatwork_viewer.sight_range"):
            curve.mute = True
        viewer_settings(viewer).sight_range = number("--range", sight_range, 0, LONGEST)


def write_textures(
    plane: Object,
    folder: Path,
    name: str,
    *,
    frame: int | None,
    frames: list[int] | None,
    spots: list[list[float]] | None,
    sight_range: float | None,
    player_map: bool,
    tabletop: bool,
    square: float,
    pixels_per_square: int,
    overwrite: bool,
    **given: Any,
) -> Job[dict[str, Any]]:
    """Bake, and write all of the files or none. `given` has arguments of `bake_fog`, with data-blocks by name."""
    given["obstacles"] = by_name(bpy.data.collections, given["obstacles"], "collection")
    given["ground"] = by_name(bpy.data.objects, given["ground"], "object")
    masks, overlay, players, film = (f"{name}_{end}" for end in ("fog.png", "overlay.png", "players.png", "frames"))
    table = f"{name}{uvtt.SUFFIXES[0]}"
    paths = [*engine_files(folder / masks), folder / overlay, *[folder / players] * player_map]
    paths += [folder / table] * tabletop
    old_frames = [file for pattern in ("*fog*", f"{frame_folder.LEVEL}*") for file in (folder / film).glob(pattern)]
    files.check_free([*paths, *(old_frames if frames else ())], overwrite)
    if frames:
        frame_folder.check_format(folder / film)
    if player_map:
        is_rendered(Inputs(plane, **given))  # it refuses a plane with nothing to show
    if tabletop:
        squares_of(PlaneFrame.of(plane), square, pixels_per_square)
    if frame is not None:
        bpy.context.scene.frame_set(frame_range((frame, frame))[0])
    if spots:
        given["viewers"] = _viewers_at(Inputs(plane, **given), spots)
    if sight_range is not None:
        _set_range(sight_range)
    with files.drafting(folder) as draft:
        fog = yield from bake(plane, frames, draft, **given)
        if frames:
            next(draft.iterdir()).rename(draft / film)
        export_fog(plane, draft / masks)
        files.write({draft / overlay: bytes(fog.image.packed_file.data)})
        if player_map:
            export_player_map(plane, draft / players)
        if tabletop:
            write_uvtt(Inputs(plane, **given), draft / table, square, pixels_per_square)
    if frames:
        frame_folder.trim(folder / film, frames[1] - frames[0] + 1, fog_settings(plane).surface == "OBJECTS")
    height, width = fog.first_seen.shape
    return {
        "folder": folder,
        "files": [*paths, *[folder / film] * bool(frames)],
        "plane": plane.name,
        "width": width,
        "height": height,
        "frames": frames,
        "visible": np.count_nonzero(fog.visible) / (width * height),
        "explored": np.count_nonzero(fog.first_seen < np.inf) / (width * height),
        "visible_area": fog.visible_area,
        "explored_area": fog.explored_area,
        "warning": fog.warning,
    }
