"""No name that a release made public may go, or change its place or its default."""

import bpy
import pytest

from flatwork import api
from support import public
from support.data import ROOT

LISTED = set((ROOT / "tests/saved/public_names.txt").read_text("utf-8").splitlines())


def test_every_released_name_is_still_there():
    assert LISTED - public.names() == set()


def test_every_public_name_is_listed():
    """A name is added to the list only if it is meant to be kept."""
    assert public.names() - LISTED == set()


def without_operator(monkeypatch, request):
    bpy.utils.unregister_class(operator := bpy.types.FLATWORK_OT_unfold)
    request.addfinalizer(lambda: bpy.utils.register_class(operator))


def without_settings(monkeypatch, request):
    group = type(bpy.context.scene.flatwork_disc)
    del bpy.types.Scene.flatwork_disc
    request.addfinalizer(lambda: setattr(bpy.types.Scene, "flatwork_disc", bpy.props.PointerProperty(type=group)))


@pytest.mark.parametrize(
    ("plant", "lost"),
    [
        (lambda patch, _: patch.setattr(api, "__all__", api.__all__[:-1]), "api.unfold"),
        (lambda patch, _: patch.setitem(api.fold.__kwdefaults__, "layers", "TOP"), "api.fold(layers = 'ALL')"),
        (lambda patch, _: patch.delattr(api.PolygonIndex, "all_at"), "api.PolygonIndex.all_at"),
        (lambda patch, _: patch.setattr("flatwork.cli.TOOLS", ("disc",)), "flatwork demo --tool may be fog"),
        (without_operator, "ops.unfold"),
        (without_settings, "Scene.flatwork_disc.image: POINTER = None"),
    ],
)
def test_the_list_catches_a_planted_change(plant, lost, monkeypatch, request):
    plant(monkeypatch, request)
    assert lost in LISTED - public.names()
