"""Reads Go's statements and tracks local variables. A variable keeps the type that it was declared with."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.go.expressions import is_text, use_channel
from extractors.languages.go.types import item_of, key_of
from extractors.languages.go.walker import GoWalker


def on_block(walker: GoWalker, node: Node) -> int:
    """Walk a block. A default that it gives to a value from the environment outlasts the block."""
    outer, walker.block_names = walker.block_names, set()
    with walker.block():
        walker.descend(node)
        kept = [(name, walker.locals[name]) for name in walker.defaulted - walker.block_names if name in walker.locals]
    for name, value in kept:
        if value != walker.locals.get(name, value) and _is_from_environment(walker, walker.locals[name]):
            walker.locals[name] = value
    walker.block_names = outer
    return UNKNOWN


def values_for(walker: GoWalker, count: int, right: Node | None) -> list[int]:
    """One value for each of `count` names. Only a call gives several; in `v, ok := m[k]`, `ok` is unknown."""
    nodes = walker.parts(right) if right is None or right.type == "expression_list" else [right]
    values = [walker.visit(node) for node in nodes]
    if count > 1 and len(nodes) == 1 and type(walker.expressions[values[0]]) is ex.Call and _is_call(nodes[0]):
        return [walker.add(ex.Index(values[0], walker.literal("int", str(position)))) for position in range(count)]
    return (values + [UNKNOWN] * count)[:count]


def set_local(walker: GoWalker, name: str, value: int) -> None:
    walker.locals[name] = value
    walker.block_names.add(name)


def _assign_targets(walker: GoWalker, node: Node, values: list[int]) -> int:
    declares = any(child.type == ":=" for child in node.children)
    for target, value in zip(walker.parts(node.child_by_field_name("left")), values, strict=False):
        name = walker.text(target) if target.type == "identifier" else ""
        if declares and not (name in walker.block_names and walker.locals.get(name)):
            set_local(walker, name, value)
        elif name not in walker.locals:
            walker.visit(target)
        elif is_text(walker, value) and is_text(walker, walker.locals[name]):
            appends = walker.field_text(node, "operator") == "+="
            walker.locals[name] = walker.add(ex.Template((walker.locals[name], value))) if appends else value
        elif _is_from_environment(walker, walker.locals[name]):  # as in `if port == "" { port = "80" }`
            walker.locals[name] = walker.union((walker.locals[name], value))
            walker.defaulted.add(name)
    return UNKNOWN


def _is_from_environment(walker: GoWalker, value: int) -> bool:
    held = walker.expressions[value]
    if type(held) is ex.Index:
        held = walker.expressions[held.owner]
    callee = walker.expressions[held.callee if type(held) is ex.Call else UNKNOWN]
    return type(callee) is ex.Member and callee.name in ("Getenv", "LookupEnv")


def on_assignment(walker: GoWalker, node: Node) -> int:
    count = len(walker.parts(node.child_by_field_name("left")))
    return _assign_targets(walker, node, values_for(walker, count, node.child_by_field_name("right")))


def on_range_clause(walker: GoWalker, node: Node) -> int:
    right = node.child_by_field_name("right")
    ranged = walker.visit(right)
    if len(walker.parts(node.child_by_field_name("left"))) < 2:
        use_channel(walker, Role.RECEIVES, ranged, right)
    return _assign_targets(walker, node, [key_of(walker, ranged), item_of(walker, ranged)])


def on_send_statement(walker: GoWalker, node: Node) -> int:
    channel = node.child_by_field_name("channel")
    use_channel(walker, Role.SENDS, walker.visit(channel), channel)
    return walker.visit_field(node, "value")


def on_return_statement(walker: GoWalker, node: Node) -> int:
    values = [walker.visit(item) for part in walker.parts(node) for item in walker.parts(part)]
    if values and values[0]:
        walker.definitions[walker.scope].values.append(values[0])
    return UNKNOWN


def on_type_switch_statement(walker: GoWalker, node: Node) -> int:
    """In `switch v := x.(type)`, `v` has the case's type if the case lists just one, and is otherwise `x`."""
    outer, walker.block_names = walker.block_names, set()
    with walker.block():
        walker.visit_field(node, "initializer")
        value = walker.visit_field(node, "value")
        alias = walker.field_text(node, "alias")
        for case in (part for part in walker.parts(node) if part.type in ("type_case", "default_case")):
            written = [found for found in case.children_by_field_name("type") if found.is_named]
            types = [value if walker.text(found) == "nil" else walker.visit(found) for found in written]
            walker.block_names = set()
            with walker.block():
                set_local(walker, alias, types[0] if len(types) == 1 else value)
                for statement in walker.parts(case)[len(written) :]:
                    walker.visit(statement)
    walker.block_names = outer
    return UNKNOWN


def _is_call(node: Node) -> bool:
    return node.type in ("call_expression", "type_conversion_expression", "parenthesized_expression")
