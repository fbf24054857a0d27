"""Regions: objects whose footprints reveal or hide the map by hand."""

import bpy
import numpy as np
from bpy.types import Object

from ....core.fog.bodies import Body
from ....core.fog.marks import NO_MARKS, Marks
from ....core.fog.texels import Texels
from ....core.geometry import transform
from ....host import animation, scene
from ....host.batches import read_pieces
from ....host.evaluated import Reader
from ..data import digests
from ..data.roles import Effect, region_settings
from ..data.settings import fog_settings, has_fog_settings
from .obstacles import is_in_storey, plain_body
from .plane_frame import PlaneFrame

EFFECT = "flatwork_region.effect"
EFFECTS: tuple[Effect, ...] = ("EXPLORE", "SHOW", "HIDE")
ROUND_SIDES = 64


def is_region(obj: Object) -> bool:
    """Whether the object has an effect now, or that is animated."""
    is_set = obj.is_property_set("flatwork_region")
    return is_set and (region_settings(obj).effect != "NONE" or bool(animation.curves_on(obj, EFFECT)))


def regions_of(plane: Object) -> list[Object]:
    """A region counts on every plane, unless it is the child of one."""

    def is_anothers(obj: Object) -> bool:
        parent = obj.parent
        return parent not in (None, plane) and has_fog_settings(parent) and bool(fog_settings(parent).version)

    return [obj for obj in bpy.context.scene.objects if is_region(obj) and not is_anothers(obj)]


class RegionReader:
    def __init__(self, regions: list[Object], texels: Texels, storey_height: float) -> None:
        self._regions = regions
        self._texels = texels
        self._storey_height = storey_height
        self._reader = Reader()
        self.marks = NO_MARKS  # the very same for as long as no region changes
        self.digest = 0

    def read(self, frame: PlaneFrame) -> None:
        by_effect: dict[Effect, list[Body]] = {effect: [] for effect in EFFECTS}
        digest = 0
        for obj, body in self.bodies(frame):
            effect = region_settings(obj).effect
            by_effect[effect].append(body)
            digest += digests.of_role(effect, digests.of_mesh(body.vertices, body.triangles, body.edges, frame.size))
        if digest != self.digest:
            self.digest = digest
            explored, shown, hidden = (by_effect[effect] for effect in EFFECTS)
            self.marks = Marks.of(explored, shown, hidden, self._texels, frame.rounding)

    def bodies(self, frame: PlaneFrame) -> list[tuple[Object, Body]]:
        """Of the storey's regions that have an effect now."""
        active = {obj for obj in self._regions if region_settings(obj).effect != "NONE"}
        pieces = read_pieces(active, self._reader) if active else []
        found = [(piece.owner, plain_body(piece, frame)) for piece in pieces]
        found += [(obj, _as_drawn(obj, frame)) for obj in active if obj.type == "EMPTY" and not obj.is_instancer]
        return [(obj, body) for obj, body in found if is_in_storey(body, self._storey_height)]


def _as_drawn(empty: Object, frame: PlaneFrame) -> Body:
    """An Empty has no geometry. It stands for the square that a cube shows from above, or else for a circle."""
    turns = np.linspace(0, 2 * np.pi, ROUND_SIDES, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    if empty.empty_display_type == "CUBE":
        ring = np.array([(-1.0, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    vertices = transform(frame.from_world @ scene.world_matrix(empty), ring * empty.empty_display_size)
    corners = np.arange(len(ring))
    return Body(vertices, np.empty((0, 3), np.int64), np.column_stack([corners, np.roll(corners, -1)]))
