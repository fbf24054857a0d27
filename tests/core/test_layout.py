"""Imports are relative and run downward only."""

import ast

import pytest

from support.data import ROOT

RANKS = {"cli": 0, "examples": 1, "api": 2, "tools": 3, "host": 4, "formats": 5, "core": 6}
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
