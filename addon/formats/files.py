"""Reading and writing whole files, with errors that name them."""

import os
import re
import shutil
import tempfile
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager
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
        raise FlatworkError(f"Cannot read '{path}': {_cause(error)}.") from None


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
        raise FlatworkError(f"Cannot write '{path}': {_cause(error)}.") from None
    finally:
        for draft in drafts.values():
            if os.path.exists(draft):
                draft.unlink()


@contextmanager
def drafting(folder: Path) -> Generator[Path, None, None]:
    """A hidden folder, whose contents move into `folder` if the block ends without an error."""
    try:
        home = next(parent for parent in (folder, *folder.parents) if os.path.lexists(parent))
        draft = Path(tempfile.mkdtemp(prefix=".flatwork.", dir=home))
    except (OSError, ValueError) as error:
        raise FlatworkError(f"Cannot write '{folder}': {_cause(error)}.") from None
    try:
        yield draft
        try:
            _move_in(draft, folder)
        except KeyboardInterrupt:  # too late: stopping now would leave old and new files mixed
            _move_in(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _move_in(draft: Path, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for made in sorted(draft.iterdir()):
            if made.is_dir():
                _move_in(made, folder / made.name)
            else:
                made.replace(folder / made.name)
    except OSError as error:
        raise FlatworkError(f"Cannot write '{folder}': {_cause(error)}.") from None


def check_free(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse, before any work, files that a command may not replace."""
    for path in paths:
        if os.path.isdir(path):
            raise FlatworkError(f"Cannot write '{path}': it is a folder.")
        if os.path.lexists(path) and not overwrite:
            raise FlatworkError(f"'{path}' exists. Choose another folder, or pass --overwrite.")


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


def safe_name(text: str) -> str:
    """`text` as one harmless part of a file name, on any system."""
    return re.sub(r"[^\w\-]+", "_", text).strip("_")[:60] or "unnamed"
