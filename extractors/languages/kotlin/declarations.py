"""Reads what all of Kotlin's declarations have: modifiers, annotations, a doc comment and a signature."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Flag, Role
from extractors.languages.kotlin.calls import read_annotations
from extractors.languages.kotlin.types import declare_type_parameters
from extractors.languages.kotlin.walker import KotlinWalker
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_VISIBILITIES = ("public", "protected", "internal", "private")
_JVM_NAME = re.compile(r'JvmName\s*\(\s*"([\w$-]+)"')
_TEST_MARKS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})


def modifier_words(walker: KotlinWalker, node: Node) -> list[str]:
    written = walker.parts(walker.child(node, "modifiers"))
    return [walker.text(modifier) for modifier in written if modifier.type != "annotation"]


def jvm_name(walker: KotlinWalker, annotations: list[Node]) -> str:
    """The name that `@JvmName` gives a file or a function for Java, if there is one."""
    return next((found[1] for one in annotations if (found := _JVM_NAME.search(walker.text(one)))), "")


@contextmanager
def declaring(walker: KotlinWalker, name: str, kind: str, node: Node, end: Node | None) -> Iterator[int]:
    """Define what `node` declares and make it the enclosing definition, without entering its scope.

    Its signature stops at `end`.
    """
    words, strays = modifier_words(walker, node), _stray_annotations(node)
    index = walker.define(name, kind, node, Flag.ABSTRACT * ("abstract" in words))
    definition = walker.definitions[index]
    definition.flags |= Flag.TWIN * ("expect" in words or "actual" in words)
    definition.flags |= Flag.UNLISTED * ("DeprecationLevel.HIDDEN" in walker.text(walker.child(node, "modifiers")))
    definition.start_line = (strays[0] if strays else node).start_point[0] + 1
    definition.visibility = next((word for word in _VISIBILITIES if word in words), "public")
    definition.signature = _signature(walker, node, words, end)
    definition.doc = _doc(walker, strays[0] if strays else node)
    outer, walker.enclosing = walker.enclosing, index if name else walker.enclosing
    with walker.block():
        for stray in strays:
            for annotation in _annotations_of(stray):
                argument = annotation.next_named_sibling
                is_own = argument is not None and argument.type == "parenthesized_expression"
                definition.decorators += read_annotations(
                    walker, annotation, Role.DECORATOR, argument if is_own else None
                )
        for annotation in walker.children(walker.child(node, "modifiers"), "annotation"):
            definition.decorators += read_annotations(walker, annotation, Role.DECORATOR)
        if any(_annotation_name(walker, one) in _TEST_MARKS for one in definition.decorators):
            definition.flags |= Flag.TEST
        declare_type_parameters(walker, index, node)
        yield index
    walker.enclosing = outer


def _annotation_name(walker: KotlinWalker, annotation: int) -> str | None:
    call = walker.expressions[annotation]
    return ex.name_of(walker.expressions[call.callee]) if type(call) is ex.Call else None


def is_stray(node: Node) -> bool:
    """Whether the grammar took a declaration's `@Name("x")` for an annotated expression in parentheses."""
    while node.type == "prefix_expression" and node.children[0].type == "annotation":
        head, node = node.children[0], node.children[-1]
        if node.type == "parenthesized_expression":
            return node.start_byte == head.end_byte
    return False


def _stray_annotations(declaration: Node) -> list[Node]:
    found, node = [], declaration.prev_named_sibling
    while node is not None and (node.is_extra or is_stray(node)):
        found += [] if node.is_extra else [node]
        node = node.prev_named_sibling
    return found[::-1]


def _annotations_of(stray: Node) -> Iterator[Node]:
    while stray.type == "prefix_expression":
        yield stray.children[0]
        stray = stray.children[-1]


def _signature(walker: KotlinWalker, node: Node, words: list[str], end: Node | None) -> str:
    modifiers = walker.child(node, "modifiers")
    start = modifiers.end_byte if modifiers else node.start_byte
    rest = walker.signature_text(node, start, node.end_byte if end is None else end.start_byte)
    return " ".join([*words, rest]).rstrip(" =")[:MAX_SIGNATURE]


def _doc(walker: KotlinWalker, node: Node) -> str:
    """The comment above a declaration. The grammar may have put it at the end of the node before."""
    if doc := walker.comment_above(node):
        return doc[:MAX_DOC]
    last = node.prev_sibling
    while last is not None and last.child_count:
        last = last.child(last.child_count - 1)
    if last is None or not walker.text(last).startswith("/**") or last.end_point[0] < node.start_point[0] - 1:
        return ""
    lines = walker.text(last).removesuffix("*/").splitlines()
    return "\n".join(line.strip().lstrip("/*").strip() for line in lines).strip()[:MAX_DOC]
