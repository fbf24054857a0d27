"""Reading a plane's obstacles and its ground, in its own frame. What has not changed stays the very same body."""

from collections.abc import Hashable

import numpy as np
from bpy.types import Object

from ....core.errors import FlatworkError
from ....core.fog.bodies import Body, Kind
from ....core.fog.tolerances import SLAB
from ....core.geometry import cross2, transform
from ....core.messages import Message
from ....host.evaluated import Piece, Reader
from ....host.scene import ancestry
from ..data.roles import obstacle_settings
from .plane_frame import FLAT, PlaneFrame


class ObstacleReader:
    def __init__(
        self, plane: Object, ground: Object | None, obstacles: list[Object], tokens: set[Object], reader: Reader
    ) -> None:
        """`tokens` are the obstacles that are part of a viewer."""
        self._plane = plane
        self._ground = ground
        self._wanted = {*obstacles, ground or plane}
        self._tokens = tokens
        self._reader = reader
        self._made: dict[Hashable, Body] = {}
        self._is_uneven: dict[Body, bool] = {}

    def read(self, frame: PlaneFrame, storey_height: float, use_scatter: bool) -> tuple[list[Body], list[Body]]:
        """The obstacles of the storey, and the terrain. A plane that has hills is its own."""
        ground = self._ground or self._plane
        made: dict[Hashable, Body] = {}
        roles: dict[tuple[Object, Object], tuple[Kind, bool, int]] = {}
        bodies: list[Body] = []
        terrain: list[Body] = []
        for piece in self._reader.read(self._wanted.__contains__, self._wanted):
            if (objects := (piece.source, piece.owner)) not in roles:
                roles[objects] = _role(*objects)
            matrix = frame.from_world @ piece.matrix
            key = piece.shape, matrix.tobytes(), piece.owner, piece.instance, roles[objects]
            body = made[key] = self._made.get(key) or self._body(piece.moved(frame.from_world), *roles[objects])
            if piece.owner != ground or (use_scatter and piece.instance >= 0):
                bodies += [body] * is_in_storey(body, storey_height)
            elif self._ground or (piece.instance < 0 and self._has_hills(body, frame)):
                terrain.append(body)
        self._made = made
        if self._ground and not any(len(body.triangles) for body in terrain):
            raise FlatworkError(
                Message("The ground '{}' has no faces, or is disabled in viewports.", self._ground.name)
            )
        return bodies, terrain

    def _body(self, piece: Piece, kind: Kind, blocks: bool, family: int) -> Body:
        owner = piece.owner.session_uid
        # What an Empty instances is like its children. What nodes or particles scatter is a thing each.
        is_scattered = piece.instance >= 0 and piece.owner.instance_type != "COLLECTION"
        return Body(
            transform(piece.matrix, piece.shape.vertices),
            piece.shape.triangles,
            piece.shape.loose_edges,
            kind,
            blocks,
            owner,
            family=owner if is_scattered else family,
            instance=piece.instance if is_scattered else -1,
            is_token=piece.owner in self._tokens,
        )

    def _has_hills(self, body: Body, frame: PlaneFrame) -> bool:
        """Whether the top of the plane's own mesh is not the plane. That of a slab is."""
        if body not in self._is_uneven:
            corners = body.vertices[body.triangles]
            areas = cross2(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
            level = (np.abs(corners[..., 2]) <= FLAT * max(frame.size)).all(axis=1)
            # Seen from above, a slab's faces cancel, and half of their area is its top.
            whole = np.abs(areas).sum()
            is_slab = abs(areas.sum()) <= FLAT * whole and np.abs(areas[level]).sum() >= (0.5 - FLAT) * whole
            self._is_uneven = {body: not level.all() and not is_slab}
        return self._is_uneven[body]


def plain_body(piece: Piece, frame: PlaneFrame) -> Body:
    vertices = transform(frame.from_world @ piece.matrix, piece.shape.vertices)
    return Body(vertices, piece.shape.triangles, piece.shape.loose_edges)


def is_in_storey(body: Body, storey_height: float) -> bool:
    """Whether it starts in a storey or reaches into it. The next one's floor does not, nor the walls of the last."""
    if not storey_height:
        return len(body.vertices) > 0
    bottom, top = body.bounds[:, 2] / storey_height
    return bool(bottom < 1 - SLAB and (bottom >= -SLAB or top > SLAB))


def kind_holder(obj: Object) -> Object | None:
    """The object, or its nearest parent, on which a Kind is set."""
    holders = (own for own in ancestry(obj) if own.is_property_set("flatwork_obstacle"))
    return next((own for own in holders if obstacle_settings(own).is_property_set("kind")), None)


def _role(source: Object, owner: Object) -> tuple[Kind, bool, int]:
    """A body's kind, whether it blocks, and its family."""
    holder = kind_holder(source) or kind_holder(owner)
    kind = obstacle_settings(holder).kind if holder else "WALL"
    blocks = kind != "WINDOW" and not _lets_sight_pass(source) and not _lets_sight_pass(owner)
    return kind, blocks, (holder if holder and holder in ancestry(owner) else owner).session_uid


def _lets_sight_pass(obj: Object) -> bool:
    """Blocks Sight is off on the object or on a parent, such as the Empty that a door hangs on."""
    holders = (own for own in ancestry(obj) if own.is_property_set("flatwork_obstacle"))
    return any(not obstacle_settings(own).blocks_sight for own in holders)
