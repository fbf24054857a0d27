"""Writing a bake out for a game engine."""

from os import PathLike
from pathlib import Path

import numpy as np
from bpy.types import Object

from ....formats import document, exr, files, png
from ....host import images
from ....host.storage import png_path
from ....host.upgrades import FORMAT
from ..data.stored_bake import StoredBake
from .plane_frame import PlaneFrame


def export_fog(plane: Object, path: str | PathLike[str]) -> list[Path]:
    """Write the last bake for an engine, as four files named after `path`, and return their paths.

    NAME.png has visible in red and explored in green. NAME_first_seen.exr has frame numbers. NAME_viewers.png counts
    the viewers that see each texel. NAME.json has the transform from the world to their UVs.
    """
    stored = StoredBake.required(plane)
    frame = PlaneFrame.of(plane)
    knowledge = stored.knowledge
    base, first_seen, viewers, sidecar = engine_files(png_path(path))
    about = {
        "version": FORMAT,
        "width": knowledge.texels.columns,
        "height": knowledge.texels.rows,
        "size": frame.size,
        "world_to_uv": (frame.from_world[:2] / np.array(frame.size)[:, None]).tolist(),
        "uv_origin": "bottom left",
        "frames": stored.frames,
        "fog": base.name,
        "channels": {"red": "visible", "green": "explored"},
        "first_seen": first_seen.name,
        "viewers": viewers.name,
    }
    if not document.check_replaceable(sidecar, about):
        images.check_not_shown(base)
        # Without the JSON file, only a whole set is known to be an earlier export.
        beside = [file for file in (first_seen, viewers) if file.exists()]
        if beside and not (base.exists() and len(beside) == 2):
            raise document.in_the_way(beside[0])
    counts = knowledge.viewers.astype(np.uint8 if knowledge.viewers.max() < 256 else np.uint16)
    written = {
        base: png.encode(np.stack([knowledge.visible, knowledge.explored, 0 * knowledge.visible], axis=2)),
        first_seen: exr.encode(knowledge.first_seen),
        viewers: png.encode(counts[..., None]),
        sidecar: document.dump(about),
    }
    files.write(written)
    return list(written)


def engine_files(base: Path) -> list[Path]:
    return [base, *(base.with_name(base.stem + end) for end in ("_first_seen.exr", "_viewers.png", ".json"))]
