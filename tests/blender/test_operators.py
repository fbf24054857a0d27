"""Every operator, undone and redone, and called where it was not meant to be."""

import re
import tempfile
from pathlib import Path

import bpy
import pytest

from flatwork import cli, examples
from support.data import ROOT
from support.operators import cases, chosen, state, state_of
from support.scenes import census

with tempfile.TemporaryDirectory() as scratch:
    NAMES = list(cases(Path(scratch)))


def test_no_operator_is_left_out():
    """The gesture needs a pointer, and is tested in a window."""
    assert sorted([*NAMES, "pick_gesture"]) == sorted(dir(bpy.ops.flatwork))


@pytest.mark.parametrize("name", NAMES)
def test_it_is_one_undo_step(name, tmp_path):
    (scene, arguments, _), operator = cases(tmp_path)[name], getattr(bpy.ops.flatwork, name)
    scene()
    bpy.ops.ed.undo_push()
    before, files = state(), set(tmp_path.iterdir())
    assert operator("EXEC_DEFAULT", True, **arguments) == {"FINISHED"}
    after = state()
    if "UNDO" not in operator.bl_options:
        assert (after, set(tmp_path.iterdir()) > files) == (before, True)
        return
    assert after != before
    for step, expected in ((bpy.ops.ed.undo, before), (bpy.ops.ed.redo, after), (bpy.ops.ed.undo, before)):
        step()
        assert state() == expected
    operator("EXEC_DEFAULT", True, **arguments)
    assert state() == after


def nothing_selected(obj, _):
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = None


def empty_scene(obj, _):
    bpy.data.batch_remove(list(bpy.data.objects))


def in_mode(mode):
    modes = {"MESH": mode, "CAMERA": "OBJECT"}
    return lambda obj, _: bpy.ops.object.mode_set(mode=modes.get(obj.type, "EDIT")) and None


def linked(obj, folder):
    library, selected = str(folder / "library.blend"), [other.name for other in bpy.context.selected_objects]
    bpy.data.libraries.write(library, set(bpy.data.objects))
    name = obj.name
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(library, link=True) as (source, target):
        target.objects = source.objects
    for other in target.objects:
        bpy.context.collection.objects.link(other)
    bpy.context.scene.camera, bpy.context.scene.frame_end = bpy.data.objects.get("Camera"), 3
    bpy.context.scene.render.resolution_percentage = 1
    chosen(*(bpy.data.objects[other] for other in (*selected, name)))
    return list(target.objects)


def shared(obj, _):
    twins = [other.copy() for other in bpy.context.selected_objects]
    for twin in twins:
        bpy.context.collection.objects.link(twin)
    chosen(*(other for other in bpy.context.selected_objects if other not in twins), obj)
    return twins


def newer(obj, _):
    groups = [group for group in (obj.flatwork_disc, obj.flatwork_fold, obj.flatwork_fog) if group.version]
    for group in groups:
        group.version = 99
    return [obj] * bool(groups)


def hidden(obj, _):
    for other in (obj, *bpy.context.selected_objects):
        other.hide_set(True)


TROUBLES = {
    "nothing selected": nothing_selected,
    "empty scene": empty_scene,
    "edit mode": in_mode("EDIT"),
    "paint mode": in_mode("WEIGHT_PAINT"),
    "sculpt mode": in_mode("SCULPT"),
    "linked": linked,
    "shared": shared,
    "newer": newer,
    "hidden": hidden,
    "disabled": lambda obj, _: setattr(obj, "hide_viewport", True),
    "zero scale": lambda obj, _: setattr(obj, "scale", (0, 0, 0)),
}


@pytest.mark.parametrize("name", NAMES)
def test_it_works_or_refuses_whole_and_leaves_others_data_alone(name, tmp_path):
    (scene, arguments, _), operator = cases(tmp_path)[name], getattr(bpy.ops.flatwork, name)
    for trouble, cause in TROUBLES.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        scene()
        untouchable = cause(bpy.context.object, tmp_path) or []
        before, theirs = (state(), census()), [state_of(obj) | {"collections": 0} for obj in untouchable]
        try:
            assert operator(**arguments) == {"FINISHED"}, trouble
        except RuntimeError as refusal:
            assert not any(sign in str(refusal) for sign in ("Traceback", "context is incorrect")), trouble
            assert (state(), census()) == before, trouble
        assert [state_of(obj) | {"collections": 0} for obj in untouchable] == theirs, trouble


def test_every_class_of_the_interface_is_registered_and_every_tool_has_its_example():
    text = "".join(path.read_text("utf-8") for path in (ROOT / "addon").rglob("*.py"))
    names = re.findall(r"^class (FLATWORK_(?:OT|PT|UL|FH)_\w+)", text, re.MULTILINE)
    assert len(names) > 30
    assert [name for name in names if not hasattr(bpy.types, name)] == []
    tools = {path.parent.name for path in (ROOT / "addon/tools").glob("*/__init__.py")}
    assert set(cli.TOOLS) == set(examples.BUILDERS) == tools
