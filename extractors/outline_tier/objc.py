"""Objective-C. A method is named by its selector, such as `addItem:count:`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from extractors.facts import Facts
from extractors.outline_tier import walker
from extractors.outline_tier.quotes import C_COMMENTS, CHARACTER, lexer
from extractors.outline_tier.syntax import (
    Declared,
    Import,
    Syntax,
    child,
    children,
    field,
    file_at,
    file_ending,
    text_of,
)
from extractors.registry import Extractor
from extractors.source import Source

_IS_OBJECTIVE_C = re.compile(
    r"^[ \t]*+(?:@(?:interface|implementation|protocol|class|import)\s|#[ \t]*+import\b)", re.M
)
_MAY_BE_C = re.compile(r"^[ \t]*+(?:#[ \t]*+(?:include|define|pragma|ifn?def)\b|//|/\*)", re.MULTILINE)
_TYPES = {"class_interface": "class", "class_implementation": "class", "protocol_declaration": "interface"}
_TAGS = {"struct_specifier": "struct", "enum_specifier": "enum"}
_HEAD = ("identifier", "parameterized_arguments", "protocol_reference_list", "generic_arguments")
# Apple's macros, which the grammar does not know.
_ENUM = re.compile(r"\btypedef (?:NS|CF)_(?:ENUM|OPTIONS|CLOSED_ENUM|ERROR_ENUM)\([\w ]++, *+(\w++)\)", re.ASCII)
_ARGUMENTS = r"\((?>[ -'*-~]|\((?>[ -'*-~]|\([ -'*-~]*+\))*+\))*+\)"
_ATTRIBUTE = re.compile(
    r"\b(?:NS_(?!ENUM|OPTIONS|CLOSED_ENUM|ERROR_ENUM)[A-Z_]++|(?:__)?API_[A-Z_]++|UI_APPEARANCE_SELECTOR|__deprecated\w*+"
    rf"|CF_RETURNS_\w++|(?:FOUNDATION|UIKIT|APPKIT|OBJC)_(?:EXPORT|EXTERN)|DEPRECATED_\w*ATTRIBUTE)(?:{_ARGUMENTS})?"
    r"|^[ \t]*+#[ \t]*+(?:if|ifdef|ifndef|elif|else|endif|pragma)\b[ -.0-\[\]-~\t]*+(?=\r?$|//|/\*)",
    re.ASCII | re.MULTILINE,
)


def is_objective_c(text: str) -> bool:
    return bool(_IS_OBJECTIVE_C.search(text))


def extract(extractor: Extractor, source: Source, facts: Facts) -> None:
    """Reads a file that is known to be Objective-C, or has its suffix. MATLAB's files end in `.m` too."""
    if is_objective_c(source.text) or _MAY_BE_C.search(source.text):
        walker.extract(replace(extractor, language="objc", grammar="objc"), source, facts)
        facts.format = "objc"
    else:
        facts.status, facts.reason = "skipped", "no extractor reads this kind of file"
        facts.format = "matlab" if source.name.lower().endswith(".m") else "xml"  # `.mm` is also a mind map


def _respell(text: str) -> str:
    """All the branches of an `#if` are read, since the grammar takes directives in few places."""
    text = _ENUM.sub(lambda found: f"enum {found[1]}".ljust(len(found[0])), text)
    return _ATTRIBUTE.sub(lambda found: " " * len(found[0]), text)


def _type(node: Node) -> Iterator[Declared]:
    body = next((one for one in node.named_children if one.type not in _HEAD), None) or child(node, "@end")
    yield Declared(text_of(child(node, "identifier")), _TYPES[node.type], body)


def _method(node: Node) -> Iterator[Declared]:
    words = [text_of(word) for word in children(node, "identifier")]
    count = len(children(node, "method_parameter"))
    selector = "".join(f"{word}:" for word in words[:count]) if count else "".join(words[:1])
    wrapper = node.parent if node.parent is not None and node.parent.type == "implementation_definition" else None
    yield Declared(selector, "method", child(node, "compound_statement"), first=wrapper)


def _declarator_name(node: Node | None) -> str:
    while node is not None and not node.type.endswith("identifier"):
        node = field(node, "declarator") or next(reversed(node.named_children), None)
    return text_of(node)


def _property(node: Node) -> Iterator[Declared]:
    yield Declared(_declarator_name(child(child(node, "struct_declaration"), "struct_declarator")), "property")


def _function(node: Node) -> Iterator[Declared]:
    visibility = "private" if text_of(child(node, "storage_class_specifier")) == "static" else "public"
    yield Declared(_declarator_name(field(node, "declarator")), "function", field(node, "body"), visibility)


def _tag(node: Node) -> Iterator[Declared]:
    if body := field(node, "body"):
        yield Declared(text_of(field(node, "name")), _TAGS[node.type], body)


def _macro(node: Node) -> Iterator[Declared]:
    yield Declared(text_of(field(node, "name")), "macro", field(node, "value"))


def _included(node: Node) -> Iterator[Import]:
    """Xcode finds a project's header by its name, in whatever folder it is."""
    written = text_of(field(node, "path"))
    path = written.strip('"<>')
    if written.startswith('"'):
        yield Import(path, (file_at(path), file_ending(path)))
    elif path[:1].isupper() and "/" in path:  # a framework's header
        yield Import(path, (file_ending(path), file_ending(path.rpartition("/")[2])))


def _message(node: Node) -> str:
    words = [text_of(word) for word in node.children_by_field_name("method")]
    return "".join(f"{word}:" for word in words) if child(node, ":") else "".join(words)


def _called(node: Node) -> str:
    named = field(node, "function")
    return text_of(named) if named is not None and named.type == "identifier" else ""


SYNTAX = Syntax(
    definitions={
        **dict.fromkeys(_TYPES, _type),
        **dict.fromkeys(_TAGS, _tag),
        **dict.fromkeys(("method_declaration", "method_definition"), _method),
        **dict.fromkeys(("preproc_def", "preproc_function_def"), _macro),
        "function_definition": _function,
        "property_declaration": _property,
    },
    imports={"preproc_include": _included},
    calls={"message_expression": _message, "call_expression": _called},
    names=frozenset({"identifier", "type_identifier", "field_identifier", "comment"}),
    test_file=r"(?:Tests?|Spec)\.mm?",
    strings=lexer(f"{C_COMMENTS}|{CHARACTER}", r'\bR"(?P<mark>\w{0,16})\(', r'\)(?P=mark)"', '"'),
    respell=_respell,
)
