"""Every public name, as one line of text each, from the running add-on."""

import argparse
import dataclasses
import inspect

import bpy

from flatwork import api, cli
from flatwork.tools.fog.jobs.bake import Fog
from flatwork.tools.pick.jobs.picker import Hits


def names():
    return {*_api(), *_operators(), *_settings(), *_command_line()}


def _signature(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        position = "" if parameter.kind >= parameter.KEYWORD_ONLY else f" at {place}"
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}({parameter.name}{position}{default})"
    required = [p for p in inspect.signature(function).parameters.values() if p.default is p.empty]
    yield f"{name} needs {sum(p.kind != p.VAR_KEYWORD for p in required)}"


def _api():
    for name in api.__all__:
        thing = getattr(api, name)
        yield from _signature(f"api.{name}", thing) if inspect.isfunction(thing) else [f"api.{name}"]
    for name, method in vars(api.PolygonIndex).items():
        if name in ("__init__", "__len__") or not name.startswith("_"):
            yield from _signature(f"api.PolygonIndex.{name}", method)
    for result in (Fog, Hits):
        members = {*vars(result), *(field.name for field in dataclasses.fields(result))}
        yield from (f"{result.__name__}.{name}" for name in members if not name.startswith("_"))


def _properties(owner, rna):
    inherited = rna.base.properties.keys() if rna.base else ()
    for own in rna.properties:
        if own.identifier in (*inherited, "rna_type") or (
            own.is_hidden and own.identifier not in ("directory", "files")
        ):
            continue
        name = f"{owner}.{own.identifier}"
        default = tuple(own.default_array) if getattr(own, "is_array", False) else getattr(own, "default", None)
        default = tuple(round(float(value), 5) for value in default) if isinstance(default, tuple) else default
        yield f"{name}: {own.type} = {round(default, 5) if isinstance(default, float) else default!r}"
        yield from (f"{name} may be {item.identifier}" for item in getattr(own, "enum_items_static", ()))
        if own.type == "COLLECTION" and own.identifier != "files":
            yield from _properties(f"{name}[]", own.fixed_type)


def _operators():
    for name in dir(bpy.ops.flatwork):
        yield f"ops.{name}"
        yield from _properties(f"ops.{name}", getattr(bpy.ops.flatwork, name).get_rna_type())


def _settings():
    for owner in (bpy.types.Object, bpy.types.Scene, bpy.types.WindowManager):
        for group in owner.bl_rna.properties:
            if group.identifier.startswith("flatwork"):
                yield from _properties(f"{owner.__name__}.{group.identifier}", group.fixed_type)


def _command_line():
    commands = next(action for action in cli.parser()._actions if isinstance(action, argparse._SubParsersAction))
    for command, parser in commands.choices.items():
        for action in parser._actions:
            for spelling in action.option_strings or [action.dest]:
                yield f"flatwork {command} {spelling} takes {1 if action.nargs is None else action.nargs}"
                yield from (f"flatwork {command} {spelling} may be {choice}" for choice in action.choices or ())
