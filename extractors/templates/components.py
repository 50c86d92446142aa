"""Writes markup as TypeScript, and walks the result. Vue, Svelte, Astro and Angular share this.

A projection has four forms that mean more than their syntax says:

    $$markup: { ... }          markup, whose bare names may be members of the component
    $$render(Child, { ... })   an element that renders a component, with its props
    $$anchor(url)              the `href` of an `<a>`
    $$note("<pipe>", a, b)     values for a framework to read, as a reference of that name
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Facts, Role
from extractors.language import Language
from extractors.languages.typescript import LANGUAGE
from extractors.languages.typescript.objects import ANCHOR
from extractors.languages.typescript.syntax import last_name
from extractors.languages.typescript.vue_objects import forget_placeholder
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.templates.markup import Element
from extractors.templates.projection import Part, Projection
from extractors.writer import Dispatch, Handlers

PATH = re.compile(r"\s*(?:[^\W\d]|\$)[\w$]*(?:\.[\w$]+)*\s*")  # a name, or a member such as `a.b.c`
UNKNOWN_VALUE = "void 0"

_MARKUP = "$$markup"
_RECEIVER = "<receiver>"  # the key in `locals`
_GRAMMARS = {"ts": "typescript", "typescript": "typescript", "tsx": "tsx"}

Props = Sequence[tuple[str, Sequence[Part]]]  # each name with its value; an empty name spreads the value


# Writing


def value(*parts: Part) -> list[Part]:
    """An expression that cannot be taken for a declaration, a block or a method, and may end in a comment."""
    return ["(0,", *parts, "\n)"]


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def interpolated(text: str, whole: slice, holes: Iterable[tuple[slice, Sequence[Part]]]) -> list[Part]:
    """A string in which some spans are replaced by the values of expressions."""
    pieces: list[Sequence[Part]] = []
    at = whole.start
    for span, expression in holes:
        pieces += [[quoted(text[at : span.start])]] * (at < span.start) + [expression]
        at = span.stop
    pieces += [[quoted(text[at : whole.stop])]] * (at < whole.stop or not pieces)
    return [part for piece in pieces for part in ("+", *piece)][1:]


def write_element(code: Projection, element: Element, component: str, props: Props) -> None:
    """Write the statements for a start tag. `component` is the name that it renders, if any."""
    at = element.start + 1
    if component and PATH.fullmatch(component):
        entries = (part for name, given in props for part in (f"{quoted(name)}:" if name else "...", *given, ","))
        code.add(at, f"$$render({component},{{", *entries, "});\n")
        return
    for name, given in props:
        if (element.tag, name) == ("a", "href"):
            code.add(at, "$$anchor(", *given, ");\n")
        elif len(given) > 1:  # not only text
            code.add(at, *given, ";\n")


def open_markup(code: Projection, at: int, label: str = "") -> None:
    code.add(at, f"\n;{_MARKUP}{label}: {{\n")


def script_grammar(text: str, scripts: Iterable[Element]) -> str:
    written = (text[span].lower() for script in scripts if (span := script.value("lang")))
    return min((_GRAMMARS[name] for name in written if name in _GRAMMARS), default="javascript")


def write_script(code: Projection, script: Element) -> None:
    """Copy a `<script>`, unless it holds data."""
    kind = script.value("type")
    if script.raw and (not kind or re.search("script|module|babel", code.source.text[kind])):
        code.add(script.start, script.raw, "\n;\n")


# Walking


class ComponentWalker(TypeScriptWalker):
    """Walks the markup last, once the scripts have said what the component is."""

    sees_script = True  # whether markup can also use the names of the file's top level

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.markup: list[Node] = []

    def enter_markup(self, label: str, node: Node) -> int:
        """Returns the object whose members the markup uses by their bare names, if there is one."""
        return UNKNOWN

    def name(self, name: str, space: int = Space.VALUE) -> int:
        receiver = self.locals.get(_RECEIVER)
        if not receiver or space == Space.TYPE:
            return super().name(name, space)
        member = self.member(receiver, name)
        return self.add(ex.First((member, super().name(name, space)))) if self.sees_script else member

    def component(self, name: str) -> int:
        """What a tag names: something in scope, or else what the component has registered under that name."""
        receiver = self.locals.get(_RECEIVER)
        if not receiver or "." in name or name in self.locals:
            return self.dotted(name)
        spellings = dict.fromkeys((name, name[0].lower() + name[1:], re.sub(r"\B([A-Z])", r"-\1", name).lower()))
        # A union of one denotes the value of the member, which is the component, and not the member itself.
        registered = [self.add(ex.Union((self.member(receiver, spelling),))) for spelling in spellings]
        return self.add(ex.First((super().name(name), *registered)))


def component_language(walker: type[ComponentWalker], **handlers: Callable[[Any, Node], int]) -> Language:
    """TypeScript with the forms of a projection. `handlers` replace its own, by the type of the syntax node."""
    own: Handlers[ComponentWalker] = {
        "program": _on_program,
        "labeled_statement": _on_labeled_statement,
        "call_expression": _on_call_expression,
    }
    return replace(LANGUAGE, walker=walker, handlers={**LANGUAGE.handlers, **own, **handlers})


def _on_program(walker: ComponentWalker, node: Node) -> int:
    with walker.body():
        LANGUAGE.handlers["program"](walker, node)
    for definition in walker.definitions if walker.markup else ():
        owner = walker.definitions[definition.parent].kind
        if (owner, definition.kind) in (("file", "variable"), ("class", "field")):
            forget_placeholder(walker, definition)
    for markup in walker.markup:
        outer = walker.enclosing
        receiver = walker.enter_markup(walker.field_text(markup, "label").removeprefix(_MARKUP), markup)
        with walker.block():
            walker.locals |= {_RECEIVER: receiver, "this": receiver}
            walker.visit_field(markup, "body")
        walker.enclosing = outer
    return UNKNOWN


def _on_labeled_statement(walker: ComponentWalker, node: Node) -> int:
    if not walker.field_text(node, "label").startswith(_MARKUP):
        return walker.descend(node)
    walker.markup.append(node)
    return UNKNOWN


def _on_call_expression(walker: ComponentWalker, node: Node) -> int:
    form = walker.text(node.child(0)) if walker.source.startswith(b"$$", node.start_byte) else ""
    given = walker.parts(node.child_by_field_name("arguments")) if form else []
    if form == "$$render" and len(given) == 2:
        component = walker.component(walker.text(given[0]))
        return walker.call(component, last_name(walker, given[0]), [walker.visit(given[1])], role=Role.RENDERS)
    if form == "$$anchor" and given:
        return walker.refer(Role.READ, walker.add(ex.Template((walker.visit(given[0]),))), node, ANCHOR)
    if form == "$$note" and given:
        noted = walker.add(ex.Tuple(tuple(map(walker.visit, given[1:]))))
        walker.refer(Role.READ, noted, node, walker.text(given[0])[1:-1])
        return UNKNOWN
    return LANGUAGE.handlers["call_expression"](walker, node)
