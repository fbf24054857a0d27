"""Reading a plane's obstacles and its ground, in its own frame. What has not changed stays the very same body."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ....core.arrays import Floats
from ....core.errors import FlatworkError
from ....core.fog.bodies import Body, Kind
from ....core.fog.tolerances import SLAB
from ....core.geometry import cross2, transform
from ....core.messages import Message
from ....host.batches import Batch, read_batches
from ....host.evaluated import Piece, Reader
from ....host.scene import ancestry
from ..data.roles import obstacle_settings
from .plane_frame import FLAT, PlaneFrame


class _Role(NamedTuple):
    kind: Kind
    blocks: bool
    owner: int
    family: int
    is_token: bool
    # What nodes or particles scatter is a thing each. What an Empty instances is like its children.
    scatters: bool


class _Made(NamedTuple):
    poses: Floats  # per body: its number among the owner's instances, and its matrix
    bodies: list[Body]


class ObstacleReader:
    def __init__(
        self, plane: Object, ground: Object | None, obstacles: list[Object], tokens: set[Object], reader: Reader
    ) -> None:
        """`tokens` are the obstacles that are part of a viewer."""
        self._plane = plane
        self._ground = ground
        self._obstacles = obstacles
        self._tokens = tokens
        self._reader = reader
        self._made: dict[Hashable, _Made] = {}
        self._is_uneven: dict[Body, bool] = {}

    def continue_from(self, earlier: "ObstacleReader") -> None:
        self._made, self._is_uneven = earlier._made, earlier._is_uneven

    def read(self, frame: PlaneFrame, storey_height: float, use_scatter: bool) -> tuple[list[Body], list[Body]]:
        """The obstacles of the storey, and the terrain. A plane that has hills is its own."""
        ground = self._ground or self._plane
        made: dict[Hashable, _Made] = {}
        bodies: list[Body] = []
        terrain: list[Body] = []
        # Blender still evaluates a disabled object that the plane's settings point to, but no longer moves it.
        enabled = (obj for obj in self._obstacles if not obj.hide_viewport)
        for batch in read_batches(self._reader, dict.fromkeys([*enabled, ground])):
            role = _role(batch.source, batch.owner, batch.owner in self._tokens)
            is_own = bool(batch.instances[0] < 0)
            key = batch.shape, batch.source.session_uid, role, is_own
            made[key] = _make(batch, frame.from_world @ batch.matrices, role, self._made.get(key))
            found = made[key].bodies
            if batch.owner != ground or (use_scatter and not is_own):
                bodies += [own for own in found if is_in_storey(own, storey_height)]
            else:
                terrain += [own for own in found if self._ground or (is_own and self._has_hills(own, frame))]
        self._made = made
        if self._ground and not any(len(body.triangles) for body in terrain):
            raise FlatworkError(
                Message("The ground '{}' has no faces, or is disabled in viewports.", self._ground.name)
            )
        return bodies, terrain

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


def _role(source: Object, owner: Object, is_token: bool) -> _Role:
    holder = kind_holder(source) or kind_holder(owner)
    kind = obstacle_settings(holder).kind if holder else "WALL"
    blocks = kind != "WINDOW" and not _lets_sight_pass(source) and not _lets_sight_pass(owner)
    family = holder if holder and holder in ancestry(owner) else owner
    return _Role(kind, blocks, owner.session_uid, family.session_uid, is_token, owner.instance_type != "COLLECTION")


def _make(batch: Batch, matrices: Floats, role: _Role, before: _Made | None) -> _Made:
    """A body for each matrix of a batch. One that stands as it did `before` is taken from there."""
    poses = np.column_stack([batch.instances.astype(np.float64), matrices.reshape(-1, 16)])
    if before and np.array_equal(before.poses, poses):
        return before
    known = {pose.tobytes(): body for pose, body in zip(before.poses, before.bodies)} if before else {}
    shape = batch.shape
    placed = shape.vertices @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
    bodies: list[Body] = []
    for pose, vertices, instance in zip(poses, placed, batch.instances.tolist()):
        if (body := known.get(pose.tobytes())) is None:
            is_scattered = role.scatters and instance >= 0
            body = Body(
                vertices.copy(),  # so that one body which stays does not keep the vertices of all
                shape.triangles,
                shape.loose_edges,
                role.kind,
                role.blocks,
                role.owner,
                family=role.owner if is_scattered else role.family,
                instance=instance if is_scattered else -1,
                is_token=role.is_token,
            )
        bodies.append(body)
    return _Made(poses, bodies)


def _lets_sight_pass(obj: Object) -> bool:
    """Blocks Sight is off on the object or on a parent, such as the Empty that a door hangs on."""
    holders = (own for own in ancestry(obj) if own.is_property_set("flatwork_obstacle"))
    return any(not obstacle_settings(own).blocks_sight for own in holders)
