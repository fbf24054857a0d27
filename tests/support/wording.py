"""Every piece of text that the interface can show, from Blender's own registry and from the source."""

import ast
import re

import bpy

from flatwork.host.language import sentences

from .data import ROOT

# The command line and what only a script can meet are in English, as is what is wrong within a damaged file.
ENGLISH = ("cli.py", "command_line.py", "demo.py", "index.py", "translations", "language.py", "messages.py")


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
    return _sentences(ast.Constant | ast.JoinedStr)


def f_strings():
    """Those of the texts that are put together without a template, and so cannot be translated."""
    return _sentences(ast.JoinedStr)


def _sentences(kinds):
    found = set()
    for path in (ROOT / "addon").rglob("*.py"):
        trees = [ast.parse(path.read_text("utf-8"))]
        if "formats" in path.parts:  # its notes, and its advice on other kinds of file, are translated
            trees = [node for node in ast.walk(trees[0]) if getattr(getattr(node, "func", None), "id", "") == "Message"]
        elif set(path.relative_to(ROOT).parts) & set(ENGLISH):
            continue
        found.update(text for tree in trees for node, text in _texts(tree) if isinstance(node, kinds))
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
        text = re.sub(r"\{:[^}]*\}", "{}", text)
        is_sentence = " " in text.strip() and re.search(r"\. *(\{\})?$", text)
        if is_sentence or (shown and re.match(r"[A-Z][a-z]|.*[a-z] |.* [a-z]", text)):
            yield node, text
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
        "TypedNumbers",
        "Message",
    )
    for child in ast.iter_child_nodes(node):
        yield from _texts(child, shown)
