"""Reading and writing whole files, with errors that name them.

Several files are written all or none. Each is first drafted under a hidden name near its place, where any failure does
no harm. The drafts are then renamed into place, and if a rename fails, those before it are undone from backups.
"""

import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..core.errors import FlatworkError

MAX_BYTES = 512 * 2**20
# Characters kept of a name that goes into a file's name, since Windows limits the length of a whole path.
MAX_NAME = 60
# Windows takes these names for devices, whatever their case or ending.
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]", re.IGNORECASE)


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
    """Write files, making their folders: all of them, or none."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            with _writing(path):
                if path.is_dir():
                    raise FlatworkError(f"Cannot write '{path}': it is a folder.")
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = _hidden_in(path.parent)
                drafts[path].write_bytes(data)
        _replace_all(drafts)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def drafting(folder: Path) -> Generator[Path, None, None]:
    """A hidden folder, all of whose contents move into `folder` if the block ends without an error."""
    with _writing(folder):
        # Not by `tempfile`: on Windows, files would take its private permissions along.
        nearest_existing = next(parent for parent in (folder, *folder.parents) if os.path.lexists(parent))
        draft = _hidden_in(nearest_existing)
        draft.mkdir()
    try:
        yield draft
        made = [path for path in sorted(draft.rglob("*")) if path.is_file()]
        _replace_all({folder / path.relative_to(draft): path for path in made})
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _replace_all(drafts: dict[Path, Path]) -> None:
    """Move each draft to its path. If one fails, as one does that is open on Windows, put the others back."""
    with ExitStack() as cleanup, ExitStack() as undo:
        backups = _back_up(drafts, cleanup)
        for path, draft in drafts.items():
            with _writing(path):
                _make_parents(path, undo)
                undo.callback(_put_back, path, draft, backups.get(path), os.path.lexists(path))
                draft.replace(path)
        undo.pop_all()


def _back_up(drafts: dict[Path, Path], cleanup: ExitStack) -> dict[Path, Path]:
    """Hidden copies of the files that may have to be put back, which `cleanup` deletes."""
    backups: dict[Path, Path] = {}
    for path in list(drafts)[:-1]:  # nothing can fail after the last
        if os.path.isfile(path):
            backups[path] = _hidden_in(drafts[path].parent)
            cleanup.callback(backups[path].unlink, missing_ok=True)
            with _writing(path):
                shutil.copyfile(path, backups[path])
    return backups


def _make_parents(path: Path, undo: ExitStack) -> None:
    missing = [parent for parent in path.parents if not os.path.lexists(parent)]
    for folder in reversed(missing):
        folder.mkdir()
        undo.callback(folder.rmdir)


def _put_back(path: Path, draft: Path, backup: Path | None, existed: bool) -> None:
    if draft.exists():  # it never moved
        return
    with _writing(path):
        if backup:
            backup.replace(path)
        elif not existed:
            path.unlink()


def _hidden_in(folder: Path) -> Path:
    return folder / f".flatwork.{secrets.token_hex(4)}"


@contextmanager
def _writing(path: Path) -> Generator[None, None, None]:
    """Turn the system's errors into one that names the file."""
    try:
        yield
    except (OSError, ValueError) as error:
        held = isinstance(error, PermissionError) and os.path.isfile(path)
        mend = " Close it in any other program, and check that it is not read-only." if held else ""
        raise FlatworkError(f"Cannot write '{path}': {_cause(error)}.{mend}") from None


def check_free(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuse, before any work, files that a command may not replace."""
    for path in paths:
        if os.path.isdir(path):
            raise FlatworkError(f"Cannot write '{path}': it is a folder.")
        if os.path.lexists(path) and not overwrite:
            raise FlatworkError(f"'{path}' exists. Choose another folder, or pass --overwrite.")


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


def safe_name(text: str, ending: str = "") -> str:
    """`text` and an `ending` as one harmless part of a file name, on any system."""
    stem = re.sub(r"[^\w\-]+", "_", text).strip("_")[:MAX_NAME]
    name = (stem or "unnamed") + ending
    return f"{name}_" if DEVICES.fullmatch(name) else name


def loosely(path: Path) -> str:
    """The same for any two paths that Windows or macOS would take for one."""
    return unicodedata.normalize("NFC", str(path)).casefold()
