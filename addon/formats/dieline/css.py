"""The cascade: which value each element declares for each property, by attribute, style sheet or `style`.

Selectors are stored as a tree of their steps, so `g .cut` and `g .fold` share the step `g`. Going down the document,
each element looks up only the steps that can follow those its ancestors matched, by its own tag, id and classes. So
the work does not grow as rules times elements.

Selectors may have types, classes, ids, `*`, and descendants or children. Others, and at-rules, are passed over.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .xml_tree import Element

PROPERTIES = frozenset(
    {"color", "display", "fill", "fill-opacity", "opacity", "stop-color", "visibility"}
    | {"stroke", "stroke-dasharray", "stroke-opacity", "transform"}
)
COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
COMPOUND = re.compile(r"(?:\*|[\w-]+)?(?:[.#][\w-]+)*")
SIMPLE = re.compile(r"[.#]?[\w-]+")

# Which declaration wins: !important, then being in `style`, then the selector's ids, classes and types, then order.
Rank = tuple[bool, bool, int, int, int, int]
Declared = dict[str, str]


@dataclass(eq=False)
class _Step:
    """The selectors that start alike, up to here."""

    values: dict[str, tuple[Rank, str]] = field(default_factory=dict[str, tuple[Rank, str]])
    # By combinator and one of the names that it needs, and then by all of them.
    following: dict[tuple[str, str], dict[frozenset[str], "_Step"]] = field(
        default_factory=dict[tuple[str, str], dict[frozenset[str], "_Step"]]
    )

    def then(self, combinator: str, names: list[str]) -> "_Step":
        alike = self.following.setdefault((combinator, names[-1] if names else "*"), {})
        return alike.setdefault(frozenset(names), _Step())

    def matches(self, combinator: str, names: set[str]) -> Iterator["_Step"]:
        for name in names:
            for needed, step in self.following.get((combinator, name), {}).items():
                if needed <= names:
                    yield step


def cascade(root: Element) -> dict[Element, Declared]:
    sheets = ["".join(element.text) for element in root.all() if element.tag == "style"]
    found: dict[Element, Declared] = {}

    def visit(element: Element, by_ancestors: set[_Step], by_parent: set[_Step]) -> None:
        names = {"*", element.tag, "#" + element.get("id"), *("." + own for own in element.get("class").split())}
        matched = {step for before in by_ancestors for step in before.matches(" ", names)}
        matched |= {step for before in by_parent for step in before.matches(">", names)}
        found[element] = _declared(element, matched)
        unfinished = {step for step in matched if step.following}
        for child in element.children:
            visit(child, by_ancestors | unfinished, unfinished)

    visit(root, {_selector_tree(sheets)}, set())
    return found


def _declared(element: Element, matched: set[_Step]) -> Declared:
    ranked = [(rank, name, value) for step in matched for name, (rank, value) in step.values.items()]
    for order, (name, value, important) in enumerate(_declarations(COMMENT.sub("", element.get("style")))):
        ranked.append(((important, True, 0, 0, 0, order), name, value))
    values = {name: value.strip() for name, value in element.attributes.items() if name in PROPERTIES}
    values |= {name: value for _, name, value in sorted(ranked)}
    return {name: value for name, value in values.items() if value and value.lower() != "inherit"}


def _selector_tree(sheets: list[str]) -> _Step:
    start = _Step()
    for order, (selectors, body) in enumerate(rule for sheet in sheets for rule in _rules(sheet)):
        declarations = {(name, important): value for name, value, important in _declarations(body)}
        for steps in filter(None, map(_steps, selectors.split(","))):
            step = start
            for combinator, names in steps:
                step = step.then(combinator, names)
            marks = [name[0] for _, names in steps for name in names]
            ids, classes = marks.count("#"), marks.count(".")
            for (name, important), value in declarations.items():
                ranked = (important, False, ids, classes, len(marks) - ids - classes, order), value
                step.values[name] = max(ranked, step.values.get(name, ranked))
    return start


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """The selectors and the body of each rule that is not an at-rule, or in one."""
    pieces = re.split(r"([{}])", COMMENT.sub("", sheet))
    depth = 0
    selectors = ""
    for text, brace in zip(pieces[::2], [*pieces[1::2], "}"]):
        if depth == 0:
            selectors = text.rpartition(";")[2].strip()  # an @import ends with a semicolon
        elif depth == 1 and brace == "}" and not selectors.startswith("@"):
            yield selectors, text
        depth = depth + 1 if brace == "{" else max(depth - 1, 0)


def _steps(selector: str) -> list[tuple[str, list[str]]]:
    """Each compound of a selector as its combinator and its names. An unsupported selector has none."""
    steps: list[tuple[str, list[str]]] = []
    combinator = " "
    for word in selector.replace(">", " > ").split():
        if word == ">":
            combinator = word
        elif COMPOUND.fullmatch(word):
            steps.append((combinator, SIMPLE.findall(word)))
            combinator = " "
        else:
            return []
    return steps


def _declarations(body: str) -> Iterator[tuple[str, str, bool]]:
    """Each property that matters here, its value, and whether that is important."""
    for declaration in body.split(";"):
        name, _, rest = declaration.partition(":")
        value, important, _ = rest.partition("!")
        if name.strip().lower() in PROPERTIES and value.strip():
            yield name.strip().lower(), value.strip(), bool(important)
