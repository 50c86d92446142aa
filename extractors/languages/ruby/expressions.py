"""Reads Ruby's literals, subscripts and argument lists."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.lookups import note_lookup
from extractors.languages.ruby.constants import external_name
from extractors.languages.ruby.flow import walk_statements
from extractors.languages.ruby.names import on_identifier
from extractors.languages.ruby.walker import RubyWalker
from extractors.writer import MAX_ITEMS

_PLAIN_TYPES = {"float": "Float", "nil": "NilClass", "heredoc_beginning": "String", "character": "String"}


# Literals


def on_string(walker: RubyWalker, node: Node) -> int:
    children = node.named_children
    if all(child.type != "interpolation" for child in children):
        return walker.literal("String", "".join(map(walker.text, children)))
    parts = [
        walk_statements(walker, child)
        if child.type == "interpolation"
        else walker.literal("String", walker.text(child))
        for child in children
    ]
    return walker.add(ex.Template((walker.literal("String", ""), *parts)))


def on_chained_string(walker: RubyWalker, node: Node) -> int:
    return walker.add(ex.Template(_visit_items(walker, node)))


def on_symbol(walker: RubyWalker, node: Node) -> int:
    return walker.literal("Symbol", walker.text(node).removeprefix(":"))


def on_delimited_symbol(walker: RubyWalker, node: Node) -> int:
    return walker.literal("Symbol", walker.text_of(on_string(walker, node)))


def on_integer(walker: RubyWalker, node: Node) -> int:
    return walker.literal("Integer", walker.text(node))


def on_boolean(walker: RubyWalker, node: Node) -> int:
    return walker.literal(f"{node.type.title()}Class", node.type)


def on_plain_literal(walker: RubyWalker, node: Node) -> int:
    return walker.literal(_PLAIN_TYPES[node.type])


def on_regex(walker: RubyWalker, node: Node) -> int:
    return walker.literal("Regexp", walker.text_of(on_string(walker, node)))


def on_range(walker: RubyWalker, node: Node) -> int:
    return walker.add(ex.Sequence("Range", _visit_items(walker, node)))


def _visit_items(walker: RubyWalker, node: Node) -> tuple[int, ...]:
    return walker.visit_parts(node)[:MAX_ITEMS]


def on_array(walker: RubyWalker, node: Node) -> int:
    return walker.add(ex.Sequence("Array", _visit_items(walker, node)))


def on_right_assignment_list(walker: RubyWalker, node: Node) -> int:
    return walker.add(ex.Tuple(_visit_items(walker, node)))


def on_argument_list(walker: RubyWalker, node: Node) -> int:
    """The value that `return` or `next` gives."""
    items = _visit_items(walker, node)
    return items[0] if len(items) == 1 else walker.add(ex.Tuple(items))


def on_splat_argument(walker: RubyWalker, node: Node) -> int:
    return walker.add(ex.Spread(walk_statements(walker, node)))


def on_hash(walker: RubyWalker, node: Node) -> int:
    pairs = [read_pair(walker, child) for child in walker.parts(node)][:MAX_ITEMS]
    return hash_of(walker, pairs)


def hash_of(walker: RubyWalker, pairs: list[tuple[int, int]]) -> int:
    return walker.add(ex.Mapping("Hash", tuple(key for key, _ in pairs), tuple(value for _, value in pairs)))


def read_pair(walker: RubyWalker, node: Node) -> tuple[int, int]:
    key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
    if key is None:
        return UNKNOWN, walker.visit(node)
    shorthand = value is None and key.type == "hash_key_symbol"
    return walker.visit(key), on_identifier(walker, key) if shorthand else walker.visit(value)


def on_subshell(walker: RubyWalker, node: Node) -> int:
    call = walker.call(external_name(walker, "Kernel.`"), node, [on_string(walker, node)], role=None)
    walker.refer(Role.CALL, call, node, "`")
    return walker.literal("String")


# Operators


def on_element_reference(walker: RubyWalker, node: Node) -> int:
    owner, *keys = _visit_items(walker, node) or (UNKNOWN,)
    if not owner or not keys:
        return UNKNOWN
    if type(key := walker.expressions[keys[0]]) is ex.Sequence and key.type_name == "Range":
        return owner
    note_lookup(walker, node, owner, keys[0])
    return walker.add(ex.Index(owner, keys[0]))


def on_unary(walker: RubyWalker, node: Node) -> int:
    return UNKNOWN if walker.source.startswith(b"defined?", node.start_byte) else walker.descend(node)
