"""The space in which a sheet is folded."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.errors import FlatworkError
from ...core.geometry import transform, unit
from ...core.messages import Message
from ..scene import world_matrix
from .settings import fold_settings

# An axis that is scaled to less than this share of another has no length left to fold along.
COLLAPSED = 1e-9


@dataclass(frozen=True, eq=False)
class Frame:
    """The sheet's own space: the object's, stretched as it was at the first fold, so that lengths are true."""

    stretch: Floats  # 4 x 4, from the object
    to_world: Floats

    @staticmethod
    def of(obj: Object) -> "Frame":
        world = world_matrix(obj)
        stretch = np.eye(4)
        _, scales, axes = np.linalg.svd(world[:3, :3])
        if scales[2] < COLLAPSED * scales[0] or not scales[0]:
            raise FlatworkError(Message("'{}' has a scale of 0. Give all three of its axes some scale.", obj.name))
        if fold_settings(obj).source:
            stretch[:3, :3] = np.reshape(fold_settings(obj).stretch, (3, 3))
        else:
            stretch[:3, :3] = (axes.T * scales @ axes).astype(np.float32)  # as it will be stored
        return Frame(stretch, world @ np.linalg.inv(stretch))

    def points(self, world: Floats) -> Floats:
        return transform(np.linalg.inv(self.to_world), world)

    def to_object(self, points: Floats) -> Floats:
        return points if np.array_equal(self.stretch, np.eye(4)) else points @ np.linalg.inv(self.stretch[:3, :3]).T

    def normal(self, world: Floats) -> Floats:
        return unit(world @ self.to_world[:3, :3])

    def world_normal(self, normal: Floats) -> Floats:
        return unit(normal @ np.linalg.inv(self.to_world[:3, :3]))

    @property
    def scale(self) -> float:
        """Of the world against the frame, on average."""
        return float(np.cbrt(abs(np.linalg.det(self.to_world))))

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.to_world) < 0)
