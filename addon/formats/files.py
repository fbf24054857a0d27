"""Reading and writing whole files, with errors that name them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..core.errors import FlatworkError

MAX_BYTES = 512 * 2**20


def read(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise FlatworkError(f"There is no file '{path}'.")
        if path.stat().st_size > MAX_BYTES:
            raise FlatworkError(f"'{path.name}' is larger than the limit of {MAX_BYTES >> 20} MB.")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise FlatworkError(f"Cannot read '{path}': {getattr(error, 'strerror', error)}.") from None


def write(files: Mapping[Path, bytes]) -> None:
    """Write files, making their folders. None takes its name until all are complete."""
    drafts: dict[Path, Path] = {}
    path = None
    try:
        for path, data in files.items():
            if path.is_dir():
                raise FlatworkError(f"Cannot write '{path}': it is a folder.")
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            draft.replace(path)
    except (OSError, ValueError) as error:
        raise FlatworkError(f"Cannot write '{path}': {getattr(error, 'strerror', error)}.") from None
    finally:
        for draft in drafts.values():
            if os.path.exists(draft):
                draft.unlink()


def safe_name(text: str) -> str:
    """`text` as one harmless part of a file name, on any system."""
    return re.sub(r"[^\w\-]+", "_", text).strip("_")[:60] or "unnamed"
