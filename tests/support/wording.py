"""Every piece of text that the interface can show, from Blender's own registry and from the source."""

import ast
import re

import bpy

from flatwork.host.language import sentences

from .data import ROOT

# The command line and what only a script can meet are in English, as is what is wrong within a damaged file.
ENGLISH = ("cli.py", "batch.py", "demo.py", "index.py", "formats", "zh_hans.py", "language.py")


def registered():
    """Labels and tooltips of operators, panels, tools and properties, each as its context and its text."""
    types = bpy.types
    waiting, found = [types.Operator, types.Panel, types.PropertyGroup, types.FileHandler, types.WorkSpaceTool], set()
    while waiting:
        waiting += (cls := waiting.pop()).__subclasses__()
        if "flatwork" not in cls.__module__:
            continue
        context = getattr(
            cls, "bl_translation_context", "Operator" if issubclass(cls, (types.Operator, types.WorkSpaceTool)) else "*"
        )
        found |= {(context, getattr(cls, "bl_label", "")), ("*", getattr(cls, "bl_description", ""))}
        if "bl_rna" not in vars(cls) or not issubclass(cls, (types.Operator, types.PropertyGroup)):
            continue
        rna = cls.bl_rna
        if issubclass(cls, types.Operator):
            rna = getattr(bpy.ops.flatwork, cls.bl_idname.split(".")[1]).get_rna_type()
            found.add(("*", rna.description * bool(cls.__doc__)))
        inherited = rna.base.properties.keys() if rna.base else ()
        for own in (own for own in rna.properties if own.identifier not in inherited):
            if own.is_runtime and not own.is_hidden and own.name != own.identifier and own.identifier != "align":
                for thing in (own, *(own.enum_items_static if own.type == "ENUM" else ())):
                    found |= {(own.translation_context, thing.name), ("*", thing.description)}
    return {(context, text) for context, text in found if re.search("[a-z]", text)}


def written():
    """Button texts and messages, with {} for what is filled in."""
    found = set()
    for path in (ROOT / "addon").rglob("*.py"):
        if not set(path.relative_to(ROOT).parts) & set(ENGLISH):
            found.update(_texts(ast.parse(path.read_text("utf-8"))))
    split = (sentence for text in found for sentence in sentences(text.strip()))
    # One that starts with an argument's name is for a script.
    return {sentence for sentence in split if re.search("[a-z]{2}", sentence) and not sentence[0].islower()}


def _texts(node, shown=False):
    """`shown` is true within a call or a function whose strings are all for the user."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        parts = node.values if isinstance(node, ast.JoinedStr) else [node]
        text = "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)
        is_sentence = " " in text.strip() and re.search(r"\. *(\{\})?$", text)
        if is_sentence or (shown and re.match(r"[A-Z][a-z]|.*[a-z] |.* [a-z]", text)):
            yield text
        return
    name = getattr(node, "name", None) or getattr(node, "arg", None) or getattr(getattr(node, "func", None), "id", None)
    if isinstance(node, ast.Assign):
        name = getattr(node.targets[0], "id", None)
    shown = shown or name in (
        "text",
        "unavailable",
        "translate",
        "FlatworkError",
        "keys",
        "KEYS",
        "fill",
        "draw_item",
        "_draw_grid",
        "_layer",
        "title",
        "rows",
        "Typed",
    )
    for child in ast.iter_child_nodes(node):
        yield from _texts(child, shown)
