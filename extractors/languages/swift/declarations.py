"""What all of Swift's declarations share: modifiers, visibility, docs and attributes."""

import re

from tree_sitter import Node

from extractors.expressions import NO_LABEL, UNKNOWN, Space
from extractors.facts import CLASS_KINDS, Flag, Role
from extractors.languages.swift.calls import write_call
from extractors.languages.swift.syntax import child_of, children_of, split, tokens
from extractors.languages.swift.walker import SwiftWalker

_VISIBILITIES = ("open", "public", "package", "internal", "fileprivate", "private")
_MARK = re.compile(r"^(?:MARK:|swiftlint:|swift-format-ignore).*\n?", re.MULTILINE)
_QUOTE = re.compile(r'#*"(?!\.\.\.")(?<!\.\.\.")|#+/')
# The other attributes that start with a small letter are advice to the compiler, as these with a capital are.
_RECORDED = frozenset({"objc", "objcMembers", "main", "propertyWrapper", "resultBuilder", "dynamicMemberLookup"})
_ADVICE = frozenset({"MainActor", "Sendable"})


def is_in_type(walker: SwiftWalker) -> bool:
    kind = walker.definitions[walker.scope].kind
    return kind in CLASS_KINDS or kind == "impl"


def modifiers_of(walker: SwiftWalker, node: Node) -> set[str]:
    written = walker.parts(child_of(node, "modifiers"))
    return {walker.text(part) for part in written if part.type != "attribute"}


def written_visibility(walker: SwiftWalker, node: Node) -> str | None:
    modifiers = modifiers_of(walker, node)
    return next((word for word in _VISIBILITIES if word in modifiers), None)


def declare(walker: SwiftWalker, name: str, kind: str, node: Node, body: Node | None) -> int:
    """Define something with its signature, doc, visibility and side. The signature stops before `body`."""
    is_static = modifiers_of(walker, node) & {"static", "class"} or (kind == "method" and child_of(node, "class"))
    index = walker.define(name, kind, node, Flag.STATIC if is_static else 0)
    walker.describe(index, node, body, _MARK.sub("", walker.comment_above(node)).strip())
    if node.has_error:  # a string may not have been recognised
        walker.definitions[index].signature = _QUOTE.split(walker.definitions[index].signature)[0].rstrip(" =")
    default = walker.default_visibility.get(walker.scope, "internal")
    walker.definitions[index].visibility = written_visibility(walker, node) or default
    return index


def bind_self(walker: SwiftWalker) -> None:
    """In a static member, `self` is the type."""
    if walker.definitions[walker.scope].flags & Flag.STATIC:
        walker.locals["self"] = walker.class_of(walker.locals.get("<Self>", UNKNOWN))


def attributes_of(node: Node) -> list[Node]:
    return [*children_of(node, "attribute"), *children_of(child_of(node, "modifiers"), "attribute")]


def decorate(walker: SwiftWalker, node: Node, wrapped: Node | None = None) -> None:
    """Record the attributes of the current scope's definition, which include macros and property wrappers.

    A wrapper's initializer takes the property's initial value first. `wrapped` stands in for that value.
    """
    definition = walker.definitions[walker.scope]
    for attribute in attributes_of(node):
        names = children_of(walker.first_part(attribute), "type_identifier")
        name = walker.text(names[-1]) if names else ""
        if name in _ADVICE or not (name[:1].isupper() or name in _RECORDED):
            continue
        named = walker.name(walker.text(names[0]), Space.VALUE if name[0].isupper() else Space.TYPE)
        for inner in names[1:]:
            named = walker.member(named, walker.text(inner), Space.TYPE)
        walker.refer(Role.DECORATOR, named, names[-1])
        arguments = split(tokens(attribute)[3:-1]) if name[0].isupper() else []
        written = [
            (walker.identifier(one[0]) if one[1:] and one[1].type == ":" else NO_LABEL, one[-1]) for one in arguments
        ]
        if written and wrapped is not None:
            written.insert(0, ("wrappedValue", wrapped))
        definition.decorators.append(write_call(walker, named, names[-1], written, None) if written else named)
        if name in ("Test", "Suite"):
            definition.flags |= Flag.TEST
