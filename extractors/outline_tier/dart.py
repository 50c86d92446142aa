"""Dart. Its grammar makes a function's signature and its body siblings."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from extractors.facts import FILE, Facts, Key, Offer
from extractors.infra.outline import Outline
from extractors.outline_tier.quotes import C_COMMENTS, lexer
from extractors.outline_tier.syntax import Declared, Import, Syntax, child, children, field, file_at, text_of
from extractors.registry import Extractor
from extractors.source import Source

_TYPES = {
    "class_definition": "class",
    "enum_declaration": "enum",
    "extension_declaration": "class",
    "extension_type_declaration": "class",
    "mixin_declaration": "mixin",
}
_FUNCTIONS = {"function_signature": "function", "getter_signature": "property", "setter_signature": "property"}
_CONSTRUCTORS = (
    "constructor_signature",
    "constant_constructor_signature",
    "factory_constructor_signature",
    "redirecting_factory_constructor_signature",
)
_WRAPPERS = ("method_signature", "declaration")
_UNNAMED_LIBRARY = re.compile(r"^library;", re.MULTILINE)  # which the grammar lacks
_PACKAGE_NAME = re.compile(r"""^name:[ \t]*["']?(\w+)""", re.MULTILINE)


def _declared(name: str, kind: str, body: Node | None, first: Node | None = None, last: Node | None = None) -> Declared:
    return Declared(name, kind, body, "private" if name.startswith("_") else "public", first=first, last=last)


def _type(node: Node) -> Iterator[Declared]:
    name = field(node, "name") or child(node, "identifier") or field(node, "class")
    yield _declared(text_of(name), _TYPES[node.type], field(node, "body") or child(node, "class_body"))


def _alias(node: Node) -> Iterator[Declared]:
    names = children(node, "type_identifier")
    yield from (_declared(text_of(name), "type", None) for name in (names[:1] if child(node, "=") else names[-1:]))


def _function(node: Node) -> Iterator[Declared]:
    first = node.parent if node.parent is not None and node.parent.type in _WRAPPERS else node
    following = first.next_named_sibling
    body = following if following is not None and following.type == "function_body" else None
    if node.type == "operator_signature":
        name = f"operator{text_of(child(node, 'binary_operator', '[]', '[]=', '~'))}"
    else:
        name = text_of(next(reversed(children(node, "identifier")), None))
    kind = "constructor" if node.type in _CONSTRUCTORS else _FUNCTIONS.get(node.type, "function")
    yield _declared(name, kind, child(first, "initializers", "redirection") or body, first, body)


def _variable(node: Node) -> Iterator[Declared]:
    holder = node.parent and node.parent.parent
    if holder is not None and holder.type in ("program", "declaration"):
        is_field = holder.type == "declaration"
        first = holder if is_field and node.prev_sibling is None else node
        kind = "field" if is_field else "constant" if node.type == "static_final_declaration" else "variable"
        yield _declared(text_of(child(node, "identifier")), kind, child(node, "=") or node.next_sibling, first, node)


def _case(node: Node) -> Iterator[Declared]:
    yield _declared(text_of(field(node, "name")), "constant", child(node, "argument_part"))


def _uri(node: Node) -> Iterator[Import]:
    written = text_of(node).strip("'\"")
    if written.startswith("package:"):
        package, _, path = written.removeprefix("package:").partition("/")
        yield Import(written, (file_at(path),), is_own=True, via=Key("dart.package", package))
    elif ":" not in written:
        yield Import(written, (file_at(written),), is_own=True)


def read_pubspec(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Offers the package's name, under which `package:` imports find its folder `lib`."""
    if name := _PACKAGE_NAME.search(source.text):
        Outline(source, facts).facts.offers.append(Offer(FILE, Key("dart.package", name[1]), "lib"))


SYNTAX = Syntax(
    definitions={
        **dict.fromkeys(_TYPES, _type),
        **dict.fromkeys((*_FUNCTIONS, *_CONSTRUCTORS, "operator_signature"), _function),
        **dict.fromkeys(("initialized_identifier", "static_final_declaration"), _variable),
        "enum_constant": _case,
        "type_alias": _alias,
    },
    imports={"uri": _uri},
    calls=dict.fromkeys(
        ("new_expression", "const_object_expression"), lambda node: text_of(child(node, "type_identifier"))
    ),
    arguments="argument_part",
    names=frozenset({"identifier", "type_identifier", "comment"}),
    test_file=r"_test\.dart",
    strings=lexer(C_COMMENTS, "\"{3}|'{3}", "(?P=long)", "\"'"),
    respell=lambda text: _UNNAMED_LIBRARY.sub(" " * len("library;"), text),
)
