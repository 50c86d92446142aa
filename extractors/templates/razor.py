"""Reads Razor components (`.razor`) and views (`.cshtml`) as the classes that the compiler makes of them.

A component is a partial class with the file's name, and `renders` its file, where the markup's edges start. A view is
only a file. The namespace depends on the path, so `razor_files.py` fills it in later.

`Facts.manifest` has the file's `usings`, its `namespace`, its `model`, and its `pages` as pairs of URL and line.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import FILE, Definition, Facts, Flag, Role
from extractors.languages.csharp import LANGUAGE
from extractors.languages.csharp.razor_files import UNPLACED, identifier
from extractors.languages.csharp.types import type_of
from extractors.languages.csharp.walker import CSharpWalker
from extractors.registry import Extractor
from extractors.source import Source
from extractors.templates.projection import Part, Positions, Projection
from extractors.templates.razor_syntax import RazorReader

_MARKUP, _VIEW = "__Markup", "__View"
_COMPONENTS = "Microsoft.AspNetCore.Components"
_USING = re.compile(r"(?:static\s+)?(?:(\w+)\s*=\s*)?(?:global::)?([\w.]+)")


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    text, (stem, _, suffix) = source.text, source.name.rpartition(".")
    is_razor = suffix.lower() == "razor"
    is_component = is_razor and stem.lower() != "_imports"
    reader = RazorReader(source, has_components=is_razor)
    found, code = reader.directives, Projection(source)
    for named in found["using"]:
        code.add(named.start, "using ", named, ";\n")
    code.add(0, f"namespace {UNPLACED} {{\n")
    for attribute in found["attribute"]:
        code.add(attribute.start, attribute)
    for page in found["page"] if is_component else ():
        code.add(page.start, f"[{_COMPONENTS}.Route(", page, ")]")
    name = identifier(stem[:1].upper() + stem[1:]) if is_component else _VIEW
    parameters = ",".join(text[span].split()[0] for span in found["typeparam"] if text[span])
    code.add(0, "public " + "partial " * is_component + f"class {name}" + f"<{parameters}>" * bool(parameters))
    bases: list[Part] = [*found["inherits"][:1], *found["implements"]]
    if is_component and not found["inherits"]:
        bases.insert(0, f"{_COMPONENTS}.ComponentBase")
    for number, base in enumerate(bases):
        code.add(0, "," if number else ":", base)
    code.add(0, " {\n")
    for injected in found["inject"]:
        code.add(injected.start, "protected ", injected, " { get; set; }\n")
    code.extend(reader.members)
    code.add(0, f"async void {_MARKUP}() {{\n")
    for model in found["model"][:1]:
        code.add(model.start, model, " Model;\n")
    for layout in found["layout"][:1]:
        code.add(layout.start, "var _ = sizeof(", layout, ");\n")
    code.extend(reader.markup)
    code.add(max(len(text) - 1, 0), "\n}}}")
    code.walk(_LANGUAGE, "csharp", facts)
    for definition in facts.definitions:
        if definition.kind == "class" and definition.name == name:
            definition.start_line, definition.end_line = 1, facts.definitions[FILE].end_line
            definition.signature = f"partial class {name}"
    positions = Positions(text)
    facts.manifest = {
        "usings": [[using[1] or "*", using[2]] for span in found["using"] if (using := _USING.match(text[span]))],
        "namespace": "".join(text[span] for span in found["namespace"][:1]),
        "model": "".join(text[span] for span in found["model"][:1]),
        "pages": [[text[span].strip('"'), positions.of(span.start)[0]] for span in found["page"]],
    }


class _Walker(CSharpWalker):
    def define(self, name: str, kind: str, node: Node, flags: int = 0, parent: int | None = None) -> int:
        return super().define(name, kind, node, flags | Flag.HIDDEN * (name in (_MARKUP, _VIEW)), parent)

    @contextmanager
    def inside(self, index: int) -> Iterator[Definition]:
        with super().inside(index) as definition:
            if definition.name == _MARKUP and self.enclosing != FILE:
                self.refer_at(Role.RENDERS, self.add(ex.Defined(FILE)), "markup", definition.start_line - 1, 0)
                self.enclosing = FILE
            yield definition


def _on_element(walker: CSharpWalker, node: Node) -> int:
    """The projection writes a child component as `sizeof(Child)`."""
    return type_of(walker, node.child_by_field_name("type"), Role.RENDERS)


_LANGUAGE = replace(LANGUAGE, walker=_Walker, handlers={**LANGUAGE.handlers, "sizeof_expression": _on_element})
