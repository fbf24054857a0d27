"""A finished bake, as it is kept on its plane."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.fog.picture import Knowledge
from ...host import storage


@dataclass(frozen=True, eq=False)
class Record:
    knowledge: Knowledge
    top: float  # the height of the tallest obstacle
    frames: tuple[int, int] | None = None
    fade: int = 0

    def store(self, settings: Any) -> None:
        more = {"top": self.top, "frames": np.array(self.frames or (), np.int64), "fade": self.fade}
        settings.bake, settings.version = storage.pack(self.knowledge.arrays() | more), storage.FORMAT
        settings.explored_share = np.count_nonzero(self.knowledge.first_seen < np.inf) / self.knowledge.texels.count

    @staticmethod
    def load(settings: Any) -> "Record | None":
        if not (arrays := storage.unpack(settings.bake)):
            return None
        frames = tuple(arrays["frames"].tolist()) or None
        return Record(Knowledge.from_arrays(arrays), float(arrays["top"]), frames, int(arrays["fade"]))
