"""Reading files, and writing several: all or none."""

from pathlib import Path

import pytest

from flatwork.core.errors import FlatworkError
from flatwork.formats import files


def contents(folder):
    """Everything in a folder, hidden or not: a file's bytes, or None for a folder."""
    found = folder.rglob("*")
    return {path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None for path in found}


def test_files_are_written_with_their_folders_and_nothing_else(tmp_path):
    (tmp_path / "old").write_bytes(b"before")
    files.write({tmp_path / "old": b"\r\n\0", tmp_path / "données" / "new": b""})
    assert contents(tmp_path) == {"old": b"\r\n\0", "données": None, "données/new": b""}
    assert files.read(tmp_path / "old") == b"\r\n\0"


def test_reading_refuses_what_is_missing_a_folder_or_too_large(tmp_path, monkeypatch):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(FlatworkError, match="There is no file"):
            files.read(path)
    (tmp_path / "large").write_bytes(bytes(11))
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    with pytest.raises(FlatworkError, match="'large' is larger than the limit"):
        files.read(tmp_path / "large")


@pytest.mark.parametrize("bad", ["folder", "old/below"])
def test_if_one_file_cannot_be_drafted_none_is_written(bad, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "old").write_bytes(b"before")
    with pytest.raises(FlatworkError, match="Cannot write"):
        files.write({tmp_path / name: b"after" for name in ("old", "new", bad)})
    assert contents(tmp_path) == {"folder": None, "old": b"before"}


def test_if_one_file_is_held_open_those_before_it_are_put_back(tmp_path, monkeypatch):
    def replace_unless_held(source, target, real=Path.replace):
        if target.name == "z":
            raise PermissionError(13, "Access is denied")
        return real(source, target)

    files.write({tmp_path / "a": b"before", tmp_path / "z": b"before"})
    monkeypatch.setattr(Path, "replace", replace_unless_held)
    with pytest.raises(FlatworkError, match="Close it in any other program"), files.drafting(tmp_path) as draft:
        files.write({draft / name: b"after" for name in ("a", "b", "c/d/e")})
        (draft / "z").write_bytes(b"after")
    assert contents(tmp_path) == {"a": b"before", "z": b"before"}


def test_a_drafted_folder_appears_only_at_the_end(tmp_path):
    with files.drafting(tmp_path / "out") as draft:
        files.write({draft / "frames" / "1": b"one"})
        assert not (tmp_path / "out").exists()
    assert contents(tmp_path) == {"out": None, "out/frames": None, "out/frames/1": b"one"}


def test_an_error_while_drafting_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), files.drafting(tmp_path / "out") as draft:
        (draft / "1").touch()
        raise ZeroDivisionError
    assert contents(tmp_path) == {}


def test_a_file_is_free_only_with_overwrite_and_a_folder_never(tmp_path):
    (tmp_path / "old").touch()
    files.check_free([tmp_path / "new"], overwrite=False)
    files.check_free([tmp_path / "old"], overwrite=True)
    with pytest.raises(FlatworkError, match="pass --overwrite"):
        files.check_free([tmp_path / "new", tmp_path / "old"], overwrite=False)
    with pytest.raises(FlatworkError, match="it is a folder"):
        files.check_free([tmp_path], overwrite=True)


@pytest.mark.parametrize(
    ("text", "ending", "name"),
    [
        ("../a b\\c:d.", "", "a_b_c_d"),
        ("鶴-é", "_2", "鶴-é_2"),
        ("..", "", "unnamed"),
        ("x" * 99, "_2", "x" * 60 + "_2"),
        ("Nul", "", "Nul_"),
        ("com", "1", "com1_"),
        ("console", "", "console"),
    ],
)
def test_any_text_becomes_one_harmless_name(text, ending, name):
    assert files.safe_name(text, ending) == name


def test_paths_are_loosely_the_same_in_any_case_and_composition():
    assert files.loosely(Path("CAFE\u0301")) == files.loosely(Path("caf\xe9")) != files.loosely(Path("cafe"))
