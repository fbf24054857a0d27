"""Made-up sprite atlases."""

import json
from base64 import b64encode

import pytest

from flatwork.core.disc.mapping import Sprite
from flatwork.core.errors import FlatworkError
from flatwork.formats import atlas

META = {"image": "page.png", "size": {"w": 64, "h": 32}}


def item(x=0, y=0, w=8, h=4, **keys):
    return {"frame": {"x": x, "y": y, "w": w, "h": h}, **keys}


@pytest.fixture
def read(tmp_path):
    def read(**keys):
        path = tmp_path / "hero.json"
        path.write_text(json.dumps(keys))
        return atlas.read(path)

    return read


@pytest.mark.parametrize(
    "keys",
    [
        {"frames": {"b": item(1, 2), "a": item(rotated=True)}, "meta": META},
        {"frames": [item(1, 2, filename="b"), item(rotated=True, filename="a")], "meta": META},
        {"textures": [META | {"frames": {"b": item("1", 2.0)}}, META | {"frames": {"a": item(rotated="true")}}]},
    ],
    ids=["hash", "array", "pages"],
)
def test_every_layout_gives_the_same_frames(keys, read):
    found = read(**keys)
    assert found.default == "b"
    assert found.frames == {
        "b": atlas.Frame(Sprite(1, 2, 8, 4), "page.png", (64, 32)),
        "a": atlas.Frame(Sprite(0, 0, 8, 4, rotated=True), "page.png", (64, 32)),
    }


@pytest.mark.parametrize(("trimmed", "margins"), [(True, (1, 2, 3, 4)), (None, (1, 2, 3, 4)), (False, (0, 0, 0, 0))])
def test_margins_are_what_was_trimmed_off_each_side(trimmed, margins, read):
    sprite = item(trimmed=trimmed, spriteSourceSize={"x": 1, "y": 2}, sourceSize={"w": 12, "h": 10})
    assert read(frames=[sprite]).frame("0").sprite.margins == margins


def test_repeated_names_are_numbered_and_the_last_keeps_the_name(read):
    names = ["walk", "walk #1", "walk", "walk"]
    frames = read(frames=[item(x, filename=name) for x, name in enumerate(names)]).frames
    places = {name: frame.sprite.x for name, frame in frames.items()}
    assert places == {"walk #1 #1": 0, "walk #1": 1, "walk #2": 2, "walk": 3}


def test_an_unknown_name_is_answered_with_the_nearest(read):
    with pytest.raises(FlatworkError, match=r"no sprite 'wlak'\. The nearest are: walk,"):
        read(frames={"jump": item(), "walk": item()}).frame("wlak")


def test_an_image_may_be_held_in_the_file(read):
    data = b"\x89PNG\r\n\x1a\n"
    found = read(frames=[item()], meta={"image": "data:image/png;base64," + b64encode(data).decode()})
    assert found.frame("0").image == (data, ".png")


def test_an_image_is_sought_as_named_then_by_its_last_part_then_like_the_atlas(read, tmp_path):
    found = read(frames=[item()])
    with pytest.raises(FlatworkError, match=r"'page\.png' of 'hero\.json' is not in its folder"):
        found.image_path("art\\page.png")
    (tmp_path / "art").mkdir()
    for better in ("hero.webp", "hero.png", "page.png", "art/page.png"):
        (tmp_path / better).touch()
        assert found.image_path("art\\page.png") == tmp_path / better
    assert found.image_path("C:\\art\\page.png") == found.image_path("/art/page.png") == tmp_path / "page.png"


@pytest.mark.parametrize(("image", "size"), [((128, 64), (64, 32)), ((21, 11), (64, 32)), ((64, 64), (64, 64))])
def test_only_an_image_in_the_stated_proportions_is_a_scaled_copy(image, size):
    sprite = Sprite(0, 0, 8, 4)
    assert atlas.fitted(atlas.Frame(sprite, "", (64, 32)), "a", image) == (sprite, size)


def test_a_sprite_must_lie_in_its_image_as_it_is_stored():
    assert atlas.fitted(atlas.Frame(Sprite(0, 0, 8, 4), "", None), "a", (8, 4))[1] == (8, 4)
    with pytest.raises(FlatworkError, match="'a' reaches outside its image of 8 x 4"):
        atlas.fitted(atlas.Frame(Sprite(0, 0, 8, 4, rotated=True), "", None), "a", (8, 4))


@pytest.mark.parametrize(("x", "crowded"), [(7, True), (8, False)])
def test_a_polygon_is_crowded_if_another_rectangle_reaches_into_its_own(x, crowded, read):
    polygons = [item(at, verticesUV=[[at, 0], [at + 8, 0], [at, 4]], triangles=[[2, 0, 1]]) for at in (0, x)]
    found = read(frames=polygons)
    assert found.frame("0").triangles == (((0, 4), (0, 0), (8, 0)),)
    assert found.is_crowded(found.frame("0")) == crowded


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (None, "frames is missing"),
        ({}, "frames has no sprites"),
        ({"a": {}}, "frames.a.frame.x is missing"),
        ([item(x=-1)], "frames[0].frame must lie in the image"),
        ([item(w=0)], "frames[0].frame must lie in the image"),
        ([item(sourceSize={"w": 0, "h": 1})], "frames[0].sourceSize must be at least 1 pixel"),
        ([item(verticesUV=[[0]])], "frames[0].verticesUV[0] must have 2 numbers"),
        ([item(verticesUV=[[0, 0]], triangles=[[0, 0, 1]])], "frames[0].triangles[0][2] must be a whole number"),
    ],
)
def test_a_damaged_atlas_is_refused_by_its_key(frames, message, read):
    with pytest.raises(FlatworkError) as error:
        read(frames=frames)
    assert str(error.value).startswith(f"'hero.json': {message}")
