"""A fold with a radius: a page curl, a turning page, or a roll.

From the line on, the moving side is cut into narrow *facets*, whose edges lie on the curve. They are rigid panels like
any others, so the paper keeps its length. Beyond the last it goes on straight. On the way, the facets turn one after
the other from the far end, so that a roll rolls and a curl peels.
"""

from dataclasses import dataclass, replace
from math import ceil, pi, radians

import numpy as np

from ... import quaternions
from ...arrays import Bools, Floats, Ints, extremes
from ...geometry import cross, length, transform, transform_vectors
from ...messages import Message
from .. import convex, tolerances
from ..move import Move
from ..pattern import Pattern
from ..refusals import MAX_FACES, PASSES_THROUGH, FoldRefused, FoldTears
from ..sheet import Pose, Sheet
from ..split import ALONG, ASIDE, HEIGHT, RIGHT, split
from .base import Cut
from .line import places_of
from .swing import Flap

MAX_TURNS = 50
FACET = radians(5)
# A facet is at least this many of the sheet's tolerances wide, so that it is not taken for rounding.
NARROWEST = 10
# From this angle to a whole turn, a bend becomes a spiral, whose end passes inside its start.
SPIRAL_FROM = 1.5 * pi


@dataclass(frozen=True, eq=False)
class Roll(Move):
    origin: Floats
    right: Floats
    up: Floats  # the way that it sets off
    stations: Floats  # how far from the line each facet starts, and last the straight end
    turns: Floats  # at each of those
    facet: Ints  # per panel: the station that it starts at
    pivot: Floats  # the offset of the layer that has the very radius
    base: int  # a panel that stays, at the line
    has_tail: bool

    @property
    def facets(self) -> Bools:
        return self.moving & (self.facet < len(self.stations) - self.has_tail)

    def advance(self, start: Pose, share: float) -> Pose:
        widths = np.diff(self.stations)
        all_of_it = np.abs(self.turns).sum()
        later = all_of_it - np.cumsum(np.abs(self.turns))
        headings = np.cumsum(np.sign(self.turns) * np.clip(share * all_of_it - later, 0, np.abs(self.turns)))
        ways = np.outer(np.cos(headings), self.right) + np.outer(np.sin(headings), self.up)
        edges = self.origin + np.cumsum(np.vstack([np.zeros(3), widths[:, None] * ways[:-1]]), axis=0)
        motion = np.tile(np.eye(4), (len(headings), 1, 1))
        motion[:, :3, :3] = quaternions.matrices(quaternions.of_turns(np.outer(headings, cross(self.right, self.up))))
        motion[:, :3, 3] = edges - transform_vectors(motion, self.origin + np.outer(self.stations, self.right))

        own = motion[self.facet[self.moving]]
        ideal, offset = start.ideal.copy(), start.offset.copy()
        ideal[self.moving] = own @ ideal[self.moving]
        offset[self.moving] = transform_vectors(own, offset[self.moving] - self.pivot) + self.pivot
        return Pose(ideal, offset, start.flex)

    def carried(self, planned: Pose, actual: Pose) -> "Roll":
        to_actual = actual.ideal[self.base] @ np.linalg.inv(planned.ideal[self.base])
        right, up, pivot = transform_vectors(
            to_actual, np.array([self.right, self.up, self.pivot - planned.offset[self.base]])
        )
        return replace(
            self, origin=transform(to_actual, self.origin), right=right, up=up, pivot=pivot + actual.offset[self.base]
        )


@dataclass(frozen=True, eq=False)
class Faceted(Cut):
    roll: Roll


def faceted(flap: Flap, angle: float, radius: float, thickness: float) -> Faceted:
    """A positive angle lifts the flap toward its crease's normal."""
    sheet, crease = flap.sheet, flap.crease
    up = crease.normal * np.sign(angle)
    in_stack = sheet.in_plane(crease.origin, up) & flap.moving
    top = (sheet.offset @ up + sheet.pose.reach)[in_stack].max()
    depth = thickness * (1 + top - (sheet.offset @ up - sheet.pose.reach)[in_stack].min())
    nearest, furthest = _spans(flap)
    reach = float(furthest[flap.moving].max()) - NARROWEST * sheet.tolerance
    stations, turns, has_tail = _stations(abs(angle), radius, depth, reach, sheet.tolerance)
    _refuse_standing(sheet, flap.moving & ~in_stack & (nearest < stations[-1] - tolerances.ON * sheet.tolerance))

    cut, facet, base = _in_facets(flap, in_stack, stations)
    curve = (crease.origin, crease.right, up, stations, turns)
    return Faceted(
        cut.sheet, cut.parent, cut.moving, Roll(cut.parent, cut.moving, *curve, facet, top * up, base, has_tail)
    )


def _spans(flap: Flap) -> tuple[Floats, Floats]:
    """Per panel: from how far to how far it lies beyond the line."""
    sheet, mesh = flap.sheet, flap.sheet.pattern.mesh
    return extremes(sheet.panel[mesh.face], places_of(sheet, flap.crease)[mesh.corners, ASIDE], sheet.count)


def _refuse_standing(sheet: Sheet, panels: Bools) -> None:
    if panels.any():
        raise FoldTears("A part that stands up lies in the bend, and cannot follow it.", sheet.outlines(panels))


def _in_facets(flap: Flap, in_stack: Bools, stations: Floats) -> tuple[Cut, Ints, int]:
    """The flap cut at the stations; the station that each panel starts at; and a panel that stays, at the line."""
    sheet = flap.sheet
    places = places_of(sheet, flap.crease)
    pattern, face, facet = _sliced(sheet.pattern, in_stack[sheet.panel], places, stations, sheet.tolerance)
    old = sheet.panel[face]
    divided, parent = sheet.divided(pattern, old, old * len(stations) + facet)
    of_panel = np.zeros(divided.count, np.int64)
    of_panel[divided.panel] = np.where(in_stack[old], facet, len(stations) - 1)
    base = np.append(sheet.panel_at(flap.hinge[1]), flap.moving.argmin())[0]
    return Cut(divided, flap.parent[parent], flap.moving[parent]), of_panel, int((parent == base).argmax())


def rolled(cut: Faceted, thickness: float) -> Roll:
    """With a warning, if the paper ends up crossing itself."""
    landed = cut.sheet.moved(cut.roll.advance(cut.sheet.pose, 1))
    quads = landed.quads + thickness * landed.offset[landed.panel_of_quad, None]
    margin = max(tolerances.GRAZES * thickness, landed.tolerance)
    crosses = convex.pass_through(quads[cut.moving[landed.panel_of_quad]], quads, margin)
    return replace(cut.roll, warning=PASSES_THROUGH * crosses)


def _stations(angle: float, radius: float, depth: float, reach: float, tolerance: float) -> tuple[Floats, Floats, bool]:
    """Those within `reach` for paper of some `depth`, the turn at each, and whether paper is left after the last."""
    radius = max(radius, depth / 2)
    count = max(min(ceil(angle / FACET - 1e-3), int(angle * radius / (NARROWEST * tolerance))), 1)
    angles = np.linspace(0, angle, count + 1)
    pitch = depth * np.clip((angle - SPIRAL_FROM) / (2 * pi - SPIRAL_FROM), 0, 1)
    radii = radius - pitch * angles / (2 * pi)
    chords = np.diff(radii[:, None] * np.column_stack([np.sin(angles), -np.cos(angles)]), axis=0)
    stations = np.append(0, np.cumsum(length(chords)))
    used = max(int(stations.searchsorted(reach)), 1)
    if radii[min(used, count)] < pitch / 2:
        raise FoldRefused("The roll has no room for so many turns. Give it a larger radius, or a smaller angle.")
    headings = np.unwrap(np.append(np.arctan2(chords[:, 1], chords[:, 0]), angle))
    return stations[:used], np.diff(headings, prepend=0)[:used], used > count


def _sliced(
    pattern: Pattern, chosen: Bools, places: Floats, stations: Floats, tolerance: float
) -> tuple[Pattern, Ints, Ints]:
    """Split the chosen faces at every station. Returns each new face's original, and the station that it starts at.

    Each round halves all runs of facets. Those that lie side by side share vertices, and so take turns.
    """
    aside, along = places[:, ASIDE], places[:, ALONG]
    face = np.arange(len(chosen))
    facet = np.zeros(len(chosen), np.int64)
    for half in 2 ** np.arange((len(stations) - 1).bit_length())[::-1]:
        for parity in (0, 1):
            mesh = pattern.mesh
            own = chosen[face] & (facet + half < len(stations)) & (facet // (2 * half) % 2 == parity)
            corners = np.flatnonzero(own[mesh.face])
            places = np.column_stack([np.zeros_like(aside), along, aside])  # the height carries the distance along
            places[mesh.corners[corners], ASIDE] = (
                aside[mesh.corners[corners]] - stations[facet[mesh.face[corners]] + half]
            )
            places[np.abs(places[:, ASIDE]) <= tolerance, ASIDE] = 0
            parts = split(pattern, places, own)
            facet = facet[parts.parent] + half * (own[parts.parent] & parts.reaches(RIGHT))
            pattern, face = parts.pattern, face[parts.parent]
            along, aside = parts.places[:, ALONG], parts.places[:, HEIGHT]
            if len(face) > MAX_FACES:
                raise FoldRefused(Message("The fold would make more than the limit of {:,} faces.", MAX_FACES))
    return pattern, face, facet
