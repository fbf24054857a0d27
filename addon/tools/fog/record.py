"""A finished bake, as it is kept on its plane."""

import json
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ...core.fog.picture import Knowledge
from ...host import storage


@dataclass(frozen=True)
class Digests:
    """Of what a bake was made from: one for each frame, and for an animation its first frame and one of its keys."""

    moments: list[int]
    first: int | None = None
    timing: int = 0

    def match(self, frame: int, moment: int, timing: int) -> bool:
        if self.first is None:
            return moment == self.moments[0]
        baked = 0 <= frame - self.first < len(self.moments)
        return timing == self.timing and (not baked or moment == self.moments[frame - self.first])


@dataclass(frozen=True, eq=False)
class Record:
    knowledge: Knowledge
    top: float  # the height of the tallest obstacle
    frames: tuple[int, int] | None = None
    fade: int = 0

    def store(self, settings: Any, digests: Digests) -> None:
        settings.digests = json.dumps(astuple(digests))
        more = {"top": self.top, "frames": np.array(self.frames or (), np.int64), "fade": self.fade}
        settings.bake = storage.pack(self.knowledge.arrays() | more)
        settings.version = storage.FORMAT
        settings.explored_share = np.count_nonzero(self.knowledge.first_seen < np.inf) / self.knowledge.texels.count

    @staticmethod
    def digests(settings: Any) -> Digests | None:
        return Digests(*json.loads(settings.digests)) if settings.bake else None

    @staticmethod
    def load(settings: Any) -> "Record | None":
        if not (arrays := storage.unpack(settings.bake)):
            return None
        frames = tuple(arrays["frames"].tolist()) or None
        return Record(Knowledge.from_arrays(arrays), float(arrays["top"]), frames, int(arrays["fade"]))
