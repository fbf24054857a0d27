"""JSON as people save it, and the errors that name a file's key."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flatwork.core.errors import FlatworkError
from flatwork.formats import document
from flatwork.formats.document import Field

plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(plain, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


def load(folder, data):
    path = folder / "a.json"
    path.write_bytes(data)
    return document.load(path)


@given(value=st.dictionaries(st.text(), values, max_size=3))
@pytest.mark.thorough
def test_what_is_dumped_is_json_and_loads_as_it_was(value, tmp_path_factory):
    data = document.dump(value)
    assert json.loads(data) == value
    assert load(tmp_path_factory.getbasetemp(), data).value == value


def test_nan_is_never_written():
    with pytest.raises(ValueError, match="JSON"):
        document.dump([float("nan")])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_any_usual_encoding_is_read(encoding, tmp_path):
    assert load(tmp_path, '{\r\n"name": "café\t€"}\x1a'.encode(encoding))["name"].text() == "café\t€"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is not valid JSON"),
        (b'{"a": [1,', "is not valid JSON"),
        (b"\x81\xff\x81", "is not valid JSON"),
        (b"[1]", "the top level must be an object"),
        (b'{"a":' + b"[" * 64 + b"]" * 64 + b"}", "deeper than the limit of 64"),
    ],
    ids=["empty", "cut short", "not text", "a list", "too deep"],
)
def test_a_damaged_file_is_refused_by_name(data, message, tmp_path):
    with pytest.raises(FlatworkError, match=f"'a.json'.*{message}"):
        load(tmp_path, data)


def test_brackets_in_text_do_not_count_as_nesting(tmp_path):
    value = {"a": "\\", "b": '"' + "[{" * 99, "c": json.loads("[" * 63 + "]" * 63)}
    assert load(tmp_path, json.dumps(value).encode()).value == value


def test_a_repeated_key_is_listed_twice_and_looked_up_as_its_last(tmp_path):
    root = load(tmp_path, b'{"a": 1, "a": 2}')
    assert [(key, field.value) for key, field in root.members()] == [("a", 1), ("a", 2)]
    assert root["a"].value == 2


def test_values_are_read_however_they_are_spelt():
    root = Field({"number": " 2.5", "index": 1.0, "text": "a\0\ud800", "flags": ["TRUE", 1.0, "0"], "null": None}, "f")
    assert (root["number"].number(), root["index"].index(2), root["text"].text()) == (2.5, 1, "a?")
    assert [item.flag() for item in root["flags"].items()] == [True, True, False]
    for missing in (root["null"], root["absent"]["inner"]):
        assert (missing.number(3), missing.text("x"), missing.flag(True), missing.items()) == (3, "x", True, [])


@pytest.mark.parametrize(
    ("value", "read", "cause"),
    [
        (None, Field.number, "is missing"),
        (True, Field.number, "must be a number, not true"),
        ("one", Field.number, 'must be a number, not "one"'),
        ("nan", Field.number, 'must be a finite number within 1e+15, not "nan"'),
        (2e16, Field.number, "must be a finite number within 1e+15, not 2e+16"),
        (0.5, lambda field: field.index(3), "must be a whole number from 0 to 2, not 0.5"),
        (3, lambda field: field.index(3), "must be a whole number from 0 to 2, not 3"),
        (-1, lambda field: field.index(3), "must be a whole number from 0 to 2, not -1"),
        (2, Field.flag, "must be true or false, not 2"),
        ([], Field.text, "must be text, not []"),
        ("x" * 99, Field.items, 'must be a list, not "' + "x" * 39),
    ],
)
def test_an_error_gives_the_file_the_key_and_the_cause(value, read, cause):
    with pytest.raises(FlatworkError) as error:
        read(Field({"a": [0, {"b": value}]}, "f.json")["a"].items()[1]["b"])
    assert str(error.value) == f"'f.json': a[1].b {cause}."


def test_only_a_file_with_flatworks_own_keys_may_be_replaced(tmp_path):
    path = tmp_path / "a.json"
    assert not document.check_replaceable(path, ["rows"], ["id"])
    path.write_bytes(b'{"rows": [{"id": 1}]}')
    assert document.check_replaceable(path, ["rows"], ["id"])
    for foreign in (b"{}", b'{"rows": [], "mine": 1}', b'{"rows": [{"mine": 1}]}', b"notes"):
        path.write_bytes(foreign)
        with pytest.raises(FlatworkError, match="is in the way"):
            document.check_replaceable(path, ["rows"], ["id"])
