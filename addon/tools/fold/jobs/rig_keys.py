"""A rig's keys: the location and rotation of its own bones. Other curves of its action are the user's."""

import zlib
from typing import cast

import numpy as np
from bpy.types import Armature, FCurve, Object
from bpy.utils import escape_identifier
from mathutils import Matrix

from ....core.arrays import Floats, Ints
from ....core.fold.rig import Rig
from ....core.geometry import transform, transform_vectors
from ....core.messages import Message
from ....host import animation
from ..data.rigs import rig_record
from .rig_bones import is_own

CHANNELS = ("location", "rotation_quaternion")
# A value that changes by less than this from key to key stands still.
UNCHANGED = 1e-10


def clear(armature: Object) -> str:
    """Delete the keys that it was given. If they were edited since, a copy is kept, and the result says so."""
    if not (old := _own_curves(armature)):
        return ""
    said = ""
    if _checksum(old) != rig_record(armature).keys_checksum:
        copy = armature.animation_data.action.copy()
        copy.use_fake_user = True
        said = Message("The rig's earlier keys are kept in the action '{}'.", copy.name)
    curves = animation.own_curves(armature)
    for curve in _own_curves(armature):
        curves.remove(curve)
    return said


def write(armature: Object, rig: Rig, names: list[str], motion: Floats) -> None:
    """`motion` is (frames, bones, 4, 4), in the sheet's frame. A bone is keyed relative to its parent."""
    curves = animation.own_curves(armature)
    paths = {_path(name, channel) for name in names for channel in CHANNELS}
    for stray in [curve for curve in curves if curve.data_path in paths]:  # of a bone that was deleted by hand
        curves.remove(stray)
    for bone, (name, own, head, parent) in enumerate(zip(names, motion.swapaxes(0, 1), rig.heads, rig.parents)):
        local = own if parent < 0 else _undone(motion[:, parent]) @ own
        rotation = [_quaternions(local)] if rig.turns(bone) else []
        for channel, values in zip(CHANNELS, (transform(local, head) - head, *rotation)):
            keyed = _needing_keys(values)
            for index, column in enumerate(values.T):
                animation.add_curve(curves, _path(name, channel), index, keyed + 1, column[keyed], animation.LINEAR)
    rig_record(armature).keys_checksum = _checksum(_own_curves(armature))


def _path(bone: str, channel: str) -> str:
    return f'pose.bones["{escape_identifier(bone)}"].{channel}'


def _own_curves(armature: Object) -> list[FCurve]:
    bones = filter(is_own, cast(Armature, armature.data).bones)
    paths = {_path(bone.name, channel) for bone in bones for channel in CHANNELS}
    return [curve for curve in animation.curves_of(armature.animation_data) or () if curve.data_path in paths]


def _checksum(curves: list[FCurve]) -> str:
    """The same in whatever order Blender lists them."""
    return f"{sum(zlib.crc32(animation.describe(curve)) for curve in curves):x}"


def _undone(rigid: Floats) -> Floats:
    """The inverses of (N, 4, 4) transforms that only turn and move. A general inverse is many times as slow."""
    result = rigid.copy()
    result[:, :3, :3] = rigid[:, :3, :3].swapaxes(1, 2)
    result[:, :3, 3] = -transform_vectors(result, rigid[:, :3, 3])
    return result


def _quaternions(matrices: Floats) -> Floats:
    """A quaternion and its negative are one rotation. Each is that nearer to the last, lest a bone spin."""
    rotations = matrices[:, :3, :3]
    turns = np.append(True, np.abs(np.diff(rotations, axis=0)).max(axis=(1, 2)) > UNCHANGED)
    quaternions = np.array([Matrix(rotation).to_quaternion() for rotation in rotations[turns].tolist()])
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=1) < 0, -1, 1)
    quaternions[1:] *= np.cumprod(flips)[:, None]
    return quaternions[np.cumsum(turns) - 1]


def _needing_keys(values: Floats) -> Ints:
    """The first and the last of a channel's (frames, N) values, and those that are not between two equal ones.

    Its curves are keyed on the same frames, so that an exporter can take the keys as they are.
    """
    changes = (np.abs(np.diff(values, axis=0)) > UNCHANGED).any(axis=1)
    return np.flatnonzero(np.concatenate([[True], changes[:-1] | changes[1:], [True]]))
