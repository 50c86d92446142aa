"""Reads Angular's templates, in their own files and in a component's decorator. Bare names are the component's members.

Which component a tag stands for depends on selectors in other files, so each element that may match one is only noted.
"""

import posixpath
import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Facts, Role
from extractors.languages.typescript.specifiers import TEMPLATE_OWNER, template_export
from extractors.machine_output import refuse_machine_output
from extractors.registry import Extractor
from extractors.source import Source
from extractors.templates.angular_expressions import clauses, expression
from extractors.templates.brackets import closing
from extractors.templates.components import (
    PATH,
    UNKNOWN_VALUE,
    ComponentWalker,
    component_language,
    interpolated,
    open_markup,
    quoted,
    value,
)
from extractors.templates.markup import Attribute, Code, Dialect, Element, parse
from extractors.templates.projection import Part, Positions, Projection

ELEMENT = "<element>"  # the name of the reference that records a tag and its attributes' names
ROUTER_LINK = "<routerLink>"

_BLOCKS = r"if|else\s++if|for|switch|case|defer|placeholder|loading"
_DIALECT = Dialect(rf"\{{\{{(?!\{{)|@(?:{_BLOCKS})\s*+\(|@let\s|[{{}}]")
_WHOLE_DOCUMENT = re.compile(r"<(?:!doctype|html|head|body)[\s>]|\A\s*+<template[\s>]", re.IGNORECASE)
_SETTING = re.compile(r"""(?<![\w$])(template|templateUrl)["']?\s*+:\s*+(?:/\*[^*]*+\*/\s*+)?(["'`])""")
_STRING_REST = {quote: re.compile(rf"(?>\\.|[^\\{quote}])*+", re.DOTALL) for quote in "\"'`"}
_HOST = re.compile(r"(?<![\w$])host\s*+:\s*+\{")
_HOST_BINDING = re.compile(r"""["']([(\[])[^"'\n]*+["']\s*+:\s*+(?:'([^'\\\n]*+)'|"([^"\\\n]*+)")""")
_DECORATOR = re.compile(r"^[ \t]*+(?:export\s++)?@(?:Component|Directive)\(", re.MULTILINE)
_BINDING = re.compile(r"(\[\(|[\[(*#]|(?:bindon|bind|on|let|ref)-)?([^\])]*)")
_HOLE = re.compile(r"\{\{(.*?)(?:\}\}|\Z)", re.DOTALL)
_ICU_VALUE = re.compile(r"\s*+([\w$.]++)\s*+,\s*+(?:plural|select)")
_PLAIN_ATTRIBUTES = frozenset({"class", "style", "id"})


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Reads a template's file."""
    if _WHOLE_DOCUMENT.search(source.text):
        facts.status, facts.reason, facts.format = "skipped", "no extractor reads this kind of file", "html"
        return
    code = Projection(source)
    _write_template(code, slice(0, len(source.text)), "")
    facts.manifest = {"template": source.name}
    code.walk(_LANGUAGE, "typescript", facts)


def extract_components(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Reads a TypeScript file, with the templates and host bindings in its decorators."""
    assert extractor.grammar
    text, code, positions, end = source.text, Projection(source), Positions(source.text), 0
    if not source.requested:
        refuse_machine_output(source.name, text)
    code.add(0, slice(0, len(text)))
    while decorator := _DECORATOR.search(text, end):
        start, end = decorator.end(), closing(text, decorator.end(), len(text))
        label = f"_{positions.of(start)[0]}"
        if setting := _SETTING.search(text, start, end):
            written = _STRING_REST[setting[2]].match(text, setting.end(), end)
            if written and setting[1] == "templateUrl":
                open_markup(code, written.start(), f"{label}_url")
                code.add(written.start(), quoted(written[0]), "}")
            elif written and "${" not in written[0] and (setting[2] == "`" or "\\" not in written[0]):
                _write_template(code, slice(*written.span()), label)
        if host := _HOST.search(text, start, end):
            open_markup(code, host.start(), label)
            for bound in _HOST_BINDING.finditer(text, host.end(), closing(text, host.end(), end)):
                span = slice(*bound.span(bound.lastindex or 0))
                code.add(span.start, *_handler(text, span), ";\n")
            code.add(host.start(), "}")
    code.walk(_LANGUAGE, extractor.grammar, facts)


class _Walker(ComponentWalker):
    sees_script = False

    def enter_markup(self, label: str, node: Node) -> int:
        """The label has the line of the class's decorator. A template's own file has none."""
        if not label:
            exported = template_export(self.facts.manifest["template"])
            return self.instance(self.member(self.add(ex.Module(TEMPLATE_OWNER)), exported))
        cls = self._class_at(int(label.split("_")[1]))
        if cls and label.endswith("_url"):
            self._link_template(cls, self.first_part(self.first_part(node.child_by_field_name("body"))) or node)
        self.enclosing = cls
        return cls and self.add(ex.This(cls))

    def _class_at(self, line: int) -> int:
        """The first class that ends on or after a line, and has a decorator."""
        found = (
            (definition.end_line, index)
            for index, definition in enumerate(self.definitions)
            if definition.kind == "class" and definition.decorators and definition.end_line >= line
        )
        return min(found, default=(0, UNKNOWN))[1]

    def _link_template(self, cls: int, string: Node) -> None:
        url = self.text(string)[1:-1]
        url = url if url.startswith(".") else f"./{url}"
        self.bind(template_export(posixpath.basename(url)), self.add(ex.Defined(cls)), local=False, exported=True)
        with self.enclosed_by(cls):
            self.refer(Role.RENDERS, self.add(ex.Module(url)), string, url)


_LANGUAGE = component_language(_Walker)


def _write_template(code: Projection, span: slice, label: str) -> None:
    nodes = parse(code.source.text, span, _DIALECT)
    open_markup(code, span.start, label)
    names = sorted({"$event", "$index", "$count", "$first", "$last", "$even", "$odd", *_references(nodes)})
    code.add(span.start, *(f"const {name} = {UNKNOWN_VALUE};" for name in names), "\n")
    _write(code, nodes)
    code.add(span.stop, "}")


def _references(nodes: list[Element | Code]) -> list[str]:
    """The names that `#name` declares, which the whole template sees."""
    pending, names = list(nodes), []
    for node in pending:  # the list grows meanwhile
        if isinstance(node, Element):
            pending += node.children
            names += [one.name[1:] for one in node.attributes if re.fullmatch(r"#[A-Za-z_]\w*", one.name)]
    return names


def _write(code: Projection, nodes: list[Element | Code]) -> None:
    """Blocks open and close among siblings. The head of a block is written inside the brace that follows it."""
    text, depth = code.source.text, 0
    head: list[Part] = []
    for node in nodes:
        if isinstance(node, Element):
            _write_element(code, node)
        elif node.opening == "{":
            counted = _ICU_VALUE.match(text, node.span.start)
            head += [slice(*counted.span(1)), ";"] if counted else []
            code.add(node.span.start, "{", *head, "\n")
            depth, head = depth + 1, []
        elif node.opening == "}":
            code.add(node.span.start, "}\n" * (depth > 0))
            depth -= depth > 0
        elif node.opening.startswith("@let"):
            code.add(node.span.start, "const ", *expression(text, node.span), "\n;")
        elif node.opening.startswith("@"):
            head += clauses(text, node.span)
        elif text[node.span].strip():
            code.add(node.span.start, *value(*expression(text, node.span)), ";\n")
    code.add(len(text), "}" * depth)


def _write_element(code: Projection, element: Element) -> None:
    text, at = code.source.text, element.start + 1
    bindings = [(found[1] or "", found[2], one) for one in element.attributes if (found := _BINDING.match(one.name))]
    is_scope = any(mark in ("*", "let-") for mark, _, _ in bindings)
    code.add(at, "{" * is_scope)
    for mark, name, attribute in sorted(bindings, key=lambda binding: binding[0] != "*"):
        given = _statements(text, mark, name, attribute)
        if given and name == "routerLink":
            given = [f"$$note({quoted(ROUTER_LINK)},", *given, ")"]
        elif given and (element.tag, name) == ("a", "href"):
            given = ["$$anchor(", *given, ")"]
        if len(given) > 1:  # not only text
            code.add(attribute.start, *given, ";\n")
    names = [name for mark, name, _ in bindings if mark not in ("#", "let-") and name not in _PLAIN_ATTRIBUTES]
    if names or "-" in element.tag:
        code.add(at, f"$$note({quoted(ELEMENT)},{quoted(' '.join([element.tag, *names])[:400])});\n")
    if not element.has("ngNonBindable"):
        _write(code, element.children)
    code.add(at, "}\n" * is_scope)


def _statements(text: str, mark: str, name: str, attribute: Attribute) -> list[Part]:
    span = attribute.value
    if mark == "let-":
        return [f"const {name} = ", UNKNOWN_VALUE] if PATH.fullmatch(name) else []
    if not span or not text[span].strip() or mark in ("#", "ref-"):
        return []
    if mark == "*":
        return clauses(text, span)
    if mark in ("(", "on-"):
        return _handler(text, span)
    if mark:
        return value(*expression(text, span))
    found = (hole for hole in _HOLE.finditer(text, span.start, span.stop) if hole[1].strip())
    holes = [(slice(*hole.span()), value(*expression(text, slice(*hole.span(1))))) for hole in found]
    return interpolated(text, span, holes)


def _handler(text: str, span: slice) -> list[Part]:
    return ["{", *expression(text, span), "\n}"]
