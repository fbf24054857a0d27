"""Imports are relative and run downward only."""

import ast

import pytest

from support.data import ROOT

RANKS = {"cli": 0, "examples": 1, "api": 2, "tools": 3, "host": 4, "formats": 5, "core": 6, "translations": 7}
ROOMS = {"ui": 0, "jobs": 1, "data": 2}
BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "bpy_extras"}
MODULES = [path.relative_to(ROOT / "addon").with_suffix("").parts for path in (ROOT / "addon").rglob("*.py")]


def imports(module):
    """Each import as (is it relative, the parts of its name)."""
    for node in ast.walk(ast.parse(ROOT.joinpath("addon", *module).with_suffix(".py").read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*(module[: -node.level] if node.level else ()), *(node.module.split(".") if node.module else ())]
            yield from ((node.level > 0, [*base, alias.name]) for alias in node.names)


@pytest.mark.parametrize("layer", RANKS)
def test_imports_run_downward(layer):
    modules = [module for module in MODULES if module[0] == layer]
    assert modules
    for module in modules:
        for relative, name in imports(module):
            if not relative:
                assert name[0] != "flatwork", module
                assert layer not in ("core", "formats") or name[0] not in BLENDER, module
            elif layer != "cli":
                assert RANKS[name[0]] >= RANKS[layer], (module, name)
                assert name[0] != "tools" or layer != "tools" or name[1] == module[1], (module, name)


@pytest.mark.parametrize("tool", sorted({module[1] for module in MODULES if module[0] == "tools"} - {"__init__"}))
def test_each_tool_has_the_three_rooms_and_only_a_setting_calls_upward(tool):
    modules = [module for module in MODULES if module[:2] == ("tools", tool) and module[2] != "__init__"]
    assert {module[2] for module in modules} == set(ROOMS)
    for module in modules:
        own = [name for _, name in imports(module) if name[0] == "tools"]
        upward = {name[2] for name in own if ROOMS[name[2]] < ROOMS[module[2]]}
        assert upward <= ({"jobs"} if module[2:] == ("data", "settings") else set()), module


def test_nothing_is_remembered_but_through_the_caches_owner():
    """No module that meets Blender has an empty container of its own to fill, or caches a function's answers."""
    found = set()
    for module in (module for module in MODULES if module[0] in ("tools", "host", "examples")):
        for node in ast.parse(ROOT.joinpath("addon", *module).with_suffix(".py").read_text("utf-8")).body:
            fills = isinstance(node, ast.Assign | ast.AnnAssign) and ast.unparse(node.value) in ("[]", "{}")
            if fills or any("cache" in ast.unparse(own) for own in getattr(node, "decorator_list", ())):
                found.add(module)
    assert found == {("host", "caches"), ("host", "changes")}  # the second lists running tools and listeners
