"""What all declarations share: modifiers, attributes, a docblock and a signature."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors.facts import Flag, Role
from extractors.languages.php.annotations import read_annotations
from extractors.languages.php.calls import read_arguments
from extractors.languages.php.docblocks import Tag, declare_type_names, docblock_above, tags_of, without_margins
from extractors.languages.php.types import class_named
from extractors.languages.php.walker import PhpWalker
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_FLAGS = {"static_modifier": Flag.STATIC, "abstract_modifier": Flag.ABSTRACT}


@contextmanager
def declaring(walker: PhpWalker, index: int, node: Node, end: Node | None) -> Iterator[list[Tag]]:
    """Describe a definition by the node that declares it, and make it the enclosing one. Yields its docblock's tags.

    Its signature stops at `end`.
    """
    definition, docblock = walker.definitions[index], docblock_above(walker, node)
    for child in node.named_children:
        definition.flags |= _FLAGS.get(child.type, 0)
        if child.type == "visibility_modifier" and "(" not in (word := walker.text(child).lower()):
            definition.visibility = word
    attributes = node.child_by_field_name("attributes")
    start = node.start_byte if attributes is None else attributes.end_byte
    written = walker.signature_text(node, start, node.end_byte if end is None else end.start_byte)
    definition.signature = written.rstrip(" ;={")[:MAX_SIGNATURE]
    lines = without_margins(walker, docblock).splitlines()
    definition.doc = ("\n".join(map(str.strip, lines)).strip() or walker.comment_above(node))[:MAX_DOC]
    saved, tags = (walker.enclosing, walker.type_names), tags_of(walker, docblock)
    if not definition.flags & Flag.HIDDEN:
        walker.enclosing = index
    if tags:
        declare_type_names(walker, index, node, tags)
    definition.decorators = read_attributes(walker, node) + read_annotations(walker, tags)
    yield tags
    walker.enclosing, walker.type_names = saved


def read_attributes(walker: PhpWalker, node: Node) -> list[int]:
    calls = []
    for group in walker.parts(node.child_by_field_name("attributes")):
        for attribute in walker.parts(group):
            if (name := walker.first_part(attribute)) is not None:
                arguments = read_arguments(walker, attribute.child_by_field_name("parameters"))
                callee = walker.class_of(class_named(walker, name, None))
                calls.append(walker.call(callee, name, *arguments, role=None))
                walker.refer(Role.DECORATOR, calls[-1], name)
    return calls


def define_alias(walker: PhpWalker, name: str, node: Node, value: int) -> None:
    """Give the enclosing class a member that is no node. A call of it reaches the method that `value` is."""
    walker.definitions[walker.define(name, "field", node, Flag.HIDDEN, walker.cls.index)].values = [value]
