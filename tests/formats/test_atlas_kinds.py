"""Made-up Starling, Cocos and libGDX atlases, and the animations in any."""

import json
import plistlib

import pytest

from flatwork.core.disc.mapping import Sprite
from flatwork.core.errors import FlatworkError
from flatwork.formats import atlas

TRIMMED = {"margins": (1, 2, 3, 4)}
STARLING = """<TextureAtlas imagePath="a.png">
<SubTexture name="é0001" x="5" y="6" width="4" height="8" rotated="true" frameX="-1" frameY="-2" frameWidth="12"
  frameHeight="10" pivotX="6" pivotY="10"/>
<SubTexture name="é0002" x="0" y="0" width="2.0" height="2" frameWidth="0" frameHeight="0"/>
<SubTexture name="blank" x="0" y="0" width="0" height="0"/>
</TextureAtlas>"""
OLD_GDX = """
page.png
format: RGBA8888
hero
  rotate: {}
  xy: 5, 6
  size: 8, 4
  orig: 12, 10
  offset: 1, 4
  index: -1
"""
NEW_GDX = "page.png\n\tsize:64,32\n\tpma:true\nhero\n\tbounds:5,6,8,4\n\toffsets:1,4,12,10\n\trotate:{}\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return atlas.read(tmp_path / name)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_starling_has_the_stored_size_and_a_pivot_that_holds_through_a_run(read, encoding):
    found = read("a.XML", STARLING.encode(encoding))
    assert {name: frame.sprite for name, frame in found.frames.items()} == {
        "é0001": Sprite(5, 6, 8, 4, True, pivot=(6, 10), **TRIMMED),
        "é0002": Sprite(0, 0, 2, 2, pivot=(6, 10)),
        "blank": Sprite(0, 0, 1, 1),
    }
    assert (found.frame("é0001").image, found.animations) == ("a.png", {"é": ("é0001", "é0002")})


@pytest.mark.parametrize("kind", [plistlib.FMT_XML, plistlib.FMT_BINARY])
@pytest.mark.parametrize(
    ("frame", "more"),
    [
        (
            {
                "x": 5,
                "y": 6,
                "width": 8,
                "height": 4,
                "offsetX": -1,
                "offsetY": 1.0,
                "originalWidth": -12,
                "originalHeight": 10,
            },
            {},
        ),
        ({"frame": "{{5,6},{8,4}}", "offset": "{-1,1}", "sourceSize": "{12,10}"}, {}),
        (
            {"frame": "{{5, 6}, {8, 4}}", "offset": "{-1, 1}", "sourceSize": "{12, 10}", "rotated": True},
            {"rotated": True},
        ),
        (
            {
                "textureRect": "{{5,6},{4,8}}",
                "spriteSize": "{8,4}",
                "spriteOffset": "{-1,1}",
                "spriteSourceSize": "{12,10}",
            }
            | {"textureRotated": True, "anchor": "{0.25,0}", "aliases": ["twin"]},
            {"rotated": True, "pivot": (3, 10)},
        ),
    ],
    ids=range(4),
)
def test_every_cocos_format_gives_the_same_sprite(read, kind, frame, more):
    found = read("a.plist", plistlib.dumps({"frames": {"hero": frame}}, fmt=kind))
    assert found.frame("twin" if "aliases" in frame else "hero").sprite == Sprite(5, 6, 8, 4, **TRIMMED, **more)


def test_animates_symbols_may_end_in_digits_and_reach_out_of_their_frames(read):
    element = (
        '<SubTexture name="hit{}000{}" x="0" y="0" width="8" height="8" frameX="2" frameY="-3" frameWidth="10" {}/>'
    )
    elements = [element.format(symbol, n, 'frameHeight="10"') for symbol in (1, 2) for n in (0, 1)]
    found = read("a.xml", f"<TextureAtlas>{''.join(elements)}</TextureAtlas>")
    assert found.animations == {"hit1": ("hit10000", "hit10001"), "hit2": ("hit20000", "hit20001")}
    assert found.frame("hit10000").sprite == Sprite(0, 0, 8, 8, margins=(0, 3, 4, 0), pivot=(7, 5))


def test_dragon_bones_is_starling_in_json(read):
    content = {"imagePath": "a.png", "SubTexture": [{"name": "arm", "x": 1, "y": 2, "width": 3, "height": 4}]}
    assert read("a.json", json.dumps(content)).frames == {"arm": atlas.Frame(Sprite(1, 2, 3, 4), "a.png", None)}


def test_a_cocos_polygon_has_its_triangles(read):
    frame = {"textureRect": "{{0,0},{8,4}}", "verticesUV": "0 0 8 0 0 4", "triangles": "2 0 1"}
    assert read("a.plist", plistlib.dumps({"frames": {"a": frame}})).frame("a").triangles == (((0, 4), (0, 0), (8, 0)),)


@pytest.mark.parametrize("text", [OLD_GDX, NEW_GDX, "\ufeff" + NEW_GDX.replace("\n", " \r\n")], ids=range(3))
@pytest.mark.parametrize(
    ("rotate", "rotated", "upside_down"),
    [("false", False, False), ("true", True, True), (90, True, True), (180, False, True), (270, True, False)],
)
def test_both_libgdx_syntaxes_give_the_same_sprite(read, text, rotate, rotated, upside_down):
    frame = read("a.atlas.txt", text.format(rotate)).frame("hero")
    assert frame.sprite == Sprite(5, 6, 8, 4, rotated, upside_down=upside_down, **TRIMMED)
    assert (frame.image, frame.premultiplied) == ("page.png", "pma" in text)


def test_libgdx_indices_make_a_run_over_pages(read):
    found = read("a.atlas", "a.png\nrun\nindex:10\nbounds:0,0,1,1\n\nb.png\nrun\nindex:9\nbounds:0,0,2,2\n")
    assert (found.animations, found.frame("run").image) == ({"run": ("run_9", "run_10")}, "b.png")


def frames_named(*names):
    return [{"filename": name, "frame": {"x": 0, "y": 0, "w": 8, "h": 4}} for name in names]


def test_json_may_have_any_ending(read):
    assert list(read("a.atlas", json.dumps({"frames": frames_named("a")}).encode("utf-16")).frames) == ["a"]


def test_runs_are_found_in_the_names_that_people_give(read):
    names = ["jump (10).png", "jump (2).png", "run/01", "run/00", "7.png", "8.png", "p1_walk2", "p1_walk1", "solo1"]
    found = read("digits.json", json.dumps({"frames": frames_named(*names)}))
    assert found.animations == {
        "jump": ("jump (2).png", "jump (10).png"),
        "run": ("run/00", "run/01"),
        "digits": ("7.png", "8.png"),
        "p1_walk": ("p1_walk1", "p1_walk2"),
    }
    assert found.animation("run/") == found.animations["run"]


def test_tags_may_repeat_and_damaged_ones_do_not_spoil_the_sprites(read):
    tags = [{"name": "a", "from": 0, "to": 0}, {"name": "a", "from": 1, "to": 1}, {"name": "b", "from": 0, "to": 9}, 3]
    content = {
        "frames": frames_named("x", "y"),
        "meta": {"frameTags": tags},
        "animations": {"c": ["y", "x"], "d": ["z"]},
    }
    assert read("a.json", json.dumps(content)).animations == {"a": ("x",), "a #2": ("y",), "c": ("y", "x")}


def test_an_aseprite_slice_gives_the_pivot_from_its_frame_on(read):
    keys = [{"frame": 1, "bounds": {"x": 1, "y": 2}, "pivot": {"x": 3, "y": 1}}]
    content = {"frames": frames_named(*"abc"), "meta": {"slices": [{"keys": [{"frame": 0}]}, {"keys": keys}]}}
    assert [own.sprite.pivot for own in read("a.json", json.dumps(content)).frames.values()] == [None, (4, 3), (4, 3)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", "<svg/>", "XML, but not a Starling atlas"),
        ("a.xml", "<TextureAtlas><sprite/></TextureAtlas>", "Export it as Sparrow"),
        ("a.xml", "<TextureAtlas>", "not valid XML"),
        ("a.xml", "<TextureAtlas/>", "has no sprites"),
        ("a.xml", STARLING.replace('y="6"', 'y="six"'), "line 2, SubTexture.y must be a number"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><TextureAtlas/>', "entities"),
        ("a.xml", "<a>" * 99, "nested deeper"),
        ("a.plist", plistlib.dumps({"maxParticles": 3}), "not a Cocos atlas"),
        ("a.plist", b"bplist00", "not a valid property list"),
        ("a.plist", plistlib.dumps({"frames": {"a": {"frame": b"x"}}}), "frames.a.frame must be text"),
        ("a.plist", plistlib.dumps({"frames": {"a": {"frame": "{1,2}"}}}), "frames.a.frame must have 4 numbers"),
        ("a.atlas", "a.png\nhero\nrotate: true", "line 2, hero.bounds is missing"),
        ("a.atlas", NEW_GDX.format(45), "multiple of 90"),
        ("a.atlas", b"\x89PNG", "not text"),
        ("a.aseprite", b"\0\1", "Export it as JSON, Starling"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_by_its_cause(read, name, content, cause):
    with pytest.raises(FlatworkError, match=f"'{name}'.*{cause}"):
        read(name, content)
