"""What is revealed or hidden by hand: the footprints of regions, and the room around a point."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..tracing.rings import edge_of
from .bodies import Body, footprint, joined
from .layout import Layout
from .raster import Fences, grown
from .texels import Spans, Texels

# A room's walls are also cut at this share of their usual height, where lintels close the doorways.
LINTEL = 0.85
# In statures: how far a wall's cap may overhang it. A brick stands out half as far.
OVERHANG = 0.2


@dataclass(frozen=True, eq=False)
class Marks:
    """Nothing that is hidden is among the other two."""

    explored: Spans
    shown: Spans
    hidden: Spans

    @staticmethod
    def of(explored: list[Body], shown: list[Body], hidden: list[Body], texels: Texels, rounding: float) -> "Marks":
        def under(bodies: list[Body]) -> Spans:
            mesh = joined(bodies, rounding)
            return Spans.union([footprint(mesh, mesh.object_of_piece, texels)[1]])

        secret = under(hidden)
        return Marks(under(explored).without(secret), under(shown).without(secret), secret)


NO_MARKS = Marks(Spans.none(), Spans.none(), Spans.none())


def room_at(layout: Layout, point: Floats) -> Bools | None:
    """(H, W): the texels that no wall, door or window parts from a (2,) point, and as much of the walls as sight shows.

    None off the map, or within a wall.
    """
    texel = layout.texels.at(point[None])[0]
    if texel < 0 or layout.solid.ravel()[texel]:
        return None
    bodies = [body for body in layout.bodies if body.kind not in ("PROP", "COVER")]
    # A wall that is switched off is a door that stands open, unless it is flat: that is a floor.
    bodies = [body for body in bodies if body.blocks or len(body.edges) or np.ptp(body.bounds[:, 2]) > layout.rounding]
    tops = [body.bounds[1, 2] for body in bodies if body.bounds[1, 2] > layout.stature.cut]
    top = min(float(np.median(tops)) if tops else 0, layout.rules.storey_height or np.inf)
    walls = layout.cut(bodies).from_outside.walls.ends
    lintels = layout.cut(bodies, max(LINTEL * top, layout.stature.cut)).from_outside.walls.ends
    rooms = Fences.of(np.concatenate([walls, lintels]), layout.texels).rooms()
    room = rooms == rooms.ravel()[texel]
    # That has stopped at the walls' caps too. It goes on under those, to the walls themselves.
    fences = Fences.of(walls, layout.texels)
    overhang = round(layout.texels.across(OVERHANG * layout.stature.height))
    for reached, _ in fences.spread(room, grown(fences.beside, overhang) & ~room, 2 * overhang):
        room.ravel()[reached] = True
    return room | (layout.solid & grown(room, round(layout.texels.across(layout.rules.reveal)) + overhang // 2))


def outline_of(mask: Bools, texels: Texels) -> Floats:
    """(N, 2, 2): the borders between a mask's texels and the others, as closed outlines."""
    edges = edge_of(mask, most=np.inf).edges
    return np.stack([edges.real, edges.imag], axis=-1) * texels.step
