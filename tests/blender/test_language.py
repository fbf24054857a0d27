import re

import bpy
import pytest

from flatwork import api
from flatwork.core.messages import Message
from flatwork.host.language import translate, wrap
from flatwork.host.storage import message_in
from flatwork.translations import CATALOGUES
from support import wording
from support.fog import plane
from support.scenes import box, reopen

CHINESE = "[\u4e00-\u9fff]"


@pytest.mark.parametrize("locale", CATALOGUES)
def test_no_text_of_the_interface_is_missing_and_none_is_left_over(locale):
    texts, needed = CATALOGUES[locale], {text for _, text in wording.registered()} | wording.written()
    assert {"Round Caps", "Drag a Point", "Select a mesh to fold", "There is no viewer on team {}."} < needed
    assert (needed - set(texts), set(texts) - needed) == (set(), set())
    assert [key for key, text in texts.items() if key.count("{}") != text.count("{}")] == []


def test_every_text_with_values_in_it_keeps_its_template():
    assert wording.f_strings() == set()


@pytest.fixture
def chinese():
    if not bpy.app.build_options.international:
        pytest.skip("the bpy module is built without translations; the executable has them")
    view = bpy.context.preferences.view
    view.language, view.use_translate_interface = "zh_HANS", True
    yield CATALOGUES["zh_HANS"]
    view.language = "en_US"


def test_blender_shows_each_label_in_the_sense_that_is_meant(chinese):
    shown = {(text, bpy.app.translations.pgettext_iface(text, context)) for context, text in wording.registered()}
    assert {(text, found) for text, found in shown if found != chinese[text]} == set()


def test_a_refusal_is_translated_and_keeps_the_users_names(chinese):
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.name, bpy.context.object.scale.x = "Plane", 0
    with pytest.raises(RuntimeError, match=f"“Plane”{CHINESE}+ 0。{CHINESE}"):
        bpy.ops.flatwork.fold(b=(0, 1, 0))
    assert re.fullmatch(f"{CHINESE}+", translate(Message("Image {}", Message("Ring"))))
    assert translate("An {odd} sentence. Nothing was changed.") == "An {odd} sentence. 未作任何更改。"


def test_a_users_name_is_never_taken_for_a_sentence(chinese):
    name = "Nothing was changed. {} Ring"
    shown = translate("Added a plane. " + Message("'{}' has no fog yet. Bake it first.", name))
    assert re.fullmatch(f"{CHINESE}+。“{re.escape(name)}”{CHINESE}+。{CHINESE}+。", shown)


def test_a_saved_warning_keeps_its_template(tmp_path):
    floor = plane()
    floor.name = "Floor"
    wall = box((1, 1, 0), (2, 2, 2))
    wall.name, wall.hide_viewport = "Wall. Two", True
    api.add_viewer((0, 0, 0))
    api.bake_fog(floor, obstacles=[wall], resolution=8)
    reopen(tmp_path / "a.blend")
    settings = bpy.data.objects["Floor"].flatwork_fog
    warning = message_in(settings, "warning")
    assert (warning, warning.values[0].values) == (settings.warning, ("Wall. Two",))


def test_text_wraps_by_its_width_on_screen():
    assert wrap("Open an image, then press a shape.", 14) == ["Open an image,", "then press a", "shape."]
    assert wrap("先打开一张图像。再点击 Esc 键", 14) == ["先打开一张图", "像。再点击 Esc", "键"]
    assert wrap("x" * 30, 14) == ["x" * 14, "x" * 14, "xx"]
