"""A finished bake, as it is kept on its plane."""

import json
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ....core.errors import FlatworkError
from ....core.fog.picture import Areas, Knowledge
from ....core.messages import Message
from ....host import mesh as meshes
from ....host import storage
from ....host.upgrades import FORMAT, check_version
from .digests import Digests
from .settings import FogSettings, fog_settings


@dataclass(frozen=True, eq=False)
class StoredBake:
    knowledge: Knowledge
    top: float  # the height of the tallest obstacle
    frames: tuple[int, int] | None = None
    fade: int = 0
    # The names of the obstacles and the ground, where a script gave those in place of the plane's own.
    obstacles: tuple[str, ...] = ()
    ground: str = ""

    @property
    def given(self) -> tuple[str, ...]:
        return *self.obstacles, self.ground

    def store(self, settings: FogSettings, digests: Digests, areas: Areas) -> None:
        settings.areas = json.dumps(areas)
        settings.digests = digests.text
        more = {"top": self.top, "frames": np.array(self.frames or (), np.int64), "fade": self.fade}
        more |= {"obstacles": np.array(self.obstacles, str), "ground": self.ground}
        settings.bake = storage.pack(self.knowledge.arrays() | more)
        settings.version = FORMAT
        settings.explored_share = np.count_nonzero(self.knowledge.first_seen < np.inf) / self.knowledge.texels.count

    @staticmethod
    def areas(settings: FogSettings) -> Areas | None:
        return Areas(*json.loads(settings.areas)) if settings.bake and settings.areas else None

    @staticmethod
    def digests(settings: FogSettings) -> Digests | None:
        return Digests.from_text(settings.digests) if settings.bake else None

    @staticmethod
    def load(settings: FogSettings) -> "StoredBake | None":
        if not (arrays := storage.unpack(settings.bake)):
            return None
        frames = tuple(arrays["frames"].tolist()) or None
        given = tuple(map(str, arrays.get("obstacles", ()))), str(arrays.get("ground", ""))
        return StoredBake(Knowledge.from_arrays(arrays), float(arrays["top"]), frames, int(arrays["fade"]), *given)

    @staticmethod
    def required(plane: Object) -> "StoredBake":
        """The bake of a plane that must have one."""
        settings = fog_settings(meshes.require_mesh(plane, "fog plane"))
        check_version(plane.name, settings.version)
        if stored := StoredBake.load(settings):
            return stored
        raise FlatworkError(Message("'{}' has no fog yet. Bake it first.", plane.name))
