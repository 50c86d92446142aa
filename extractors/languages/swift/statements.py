"""Walks Swift's statements. An `if` or a `switch` has a value, which is that of its branches."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.lookups import WRITES
from extractors.languages.swift.decisions import conditions
from extractors.languages.swift.patterns import bind_pattern
from extractors.languages.swift.syntax import after, child_of, split, tokens
from extractors.languages.swift.walker import SwiftWalker

_PROGRAM_PATHS = ("executableURL", "launchPath")  # of a `Process`; noted for `pipeline/frameworks`
_FROM_PATH = (("fileURLWithPath",), ("filePath",))
_CONDITION_ENDS = frozenset({"{", "else"})


def walk_body(walker: SwiftWalker, statements: Node | None) -> None:
    """Walk the body of the current scope's function. A body of one expression returns it."""
    value = walker.visit_as(statements, walker.definitions[walker.scope].type)
    only = walker.first_part(statements) if len(walker.parts(statements)) == 1 else None
    if value or (only is not None and only.type.endswith("_expression")):
        _add_result(walker, value)


def _add_result(walker: SwiftWalker, value: int) -> None:
    if walker.scope:
        walker.definitions[walker.scope].values.append(value)


def on_statements(walker: SwiftWalker, node: Node) -> int:
    expected, parts = walker.context(node).expected, walker.parts(node)
    with walker.block():
        if len(parts) == 1:
            return walker.visit_as(parts[0], expected)
        return walker.descend(node)


def on_control_transfer_statement(walker: SwiftWalker, node: Node) -> int:
    keyword, *rest = tokens(node)
    if rest and keyword.type == "throw_keyword":
        thrown = walker.visit(rest[0])
        name = walker.text(rest[0]).partition("(")[0]
        if name[:1].isupper() and name.replace(".", "").isidentifier():
            walker.refer(Role.THROWS, thrown, rest[0], name)
    elif rest and keyword.type in ("return", "yield"):
        _add_result(walker, walker.visit_as(rest[0], walker.definitions[walker.scope].type))
    return UNKNOWN


def _walk_conditions(walker: SwiftWalker, parts: list[Node]) -> list[Node]:
    """Walk the conditions after a statement's keyword, bind their variables, and return the parts that follow them."""
    end = next((at for at, part in enumerate(parts) if part.type in _CONDITION_ENDS), len(parts))
    for condition in split(parts[1:end]):
        pattern, *value = split(condition, "=") or [condition]
        if value:
            bind_pattern(walker, pattern, walker.unwrapped(walker.visit(value[0][0])))
        elif pattern[0].type == "value_binding_pattern" and len(pattern) > 1:  # `if let name` unwraps the name
            name = walker.identifier(pattern[1])
            walker.locals[name] = walker.unwrapped(walker.visit(pattern[1]))
        else:
            walker.visit(pattern[0])
    return parts[end:]


def on_if_statement(walker: SwiftWalker, node: Node) -> int:
    """Also `while`. The variables of the conditions end with the first block."""
    expected, values = walker.context(node).expected, []
    link: Node | None = node
    while link is not None:  # `else if` is walked in a loop, since a chain may be long
        with walker.block():
            rest = _walk_conditions(walker, tokens(link))
            end = next((at for at, part in enumerate(rest) if part.type == "else"), len(rest))
            values += [walker.visit_as(part, expected) for part in rest[:end] if part.is_named]
        others = [part for part in rest[end + 1 :] if part.is_named]
        link = next((part for part in others if part.type == "if_statement"), None)
        values += [walker.visit_as(part, expected) for part in others if part is not link]
        if link is not None:
            walker.note_decisions(conditions(link))
    return walker.union(values)


def on_guard_statement(walker: SwiftWalker, node: Node) -> int:
    """The variables of the conditions last to the end of the block around it, but its `else` does not see them."""
    walker.visit(child_of(node, "statements"))
    _walk_conditions(walker, tokens(node))
    return UNKNOWN


def on_for_statement(walker: SwiftWalker, node: Node) -> int:
    sequence = walker.visit(after(node, "in"))
    maker = "makeAsyncIterator" if child_of(node, "await") else "makeIterator"
    element = walker.method_result(walker.method_result(sequence, maker), "next")
    with walker.block():
        pattern = [part for part in node.named_children if part.type in ("pattern", "type_annotation")]
        bind_pattern(walker, pattern, element, binds=True)
        walker.visit(child_of(node, "where_clause"))
        walker.visit(child_of(node, "statements"))
    return UNKNOWN


def on_switch_statement(walker: SwiftWalker, node: Node) -> int:
    expected, values = walker.context(node).expected, []
    subject = walker.visit_field(node, "expr")
    for entry in walker.parts(node)[1:]:
        with walker.block():
            for part in walker.parts(entry):
                if part.type == "switch_pattern":
                    bind_pattern(walker, [part], subject)
                elif part.type == "statements":
                    values.append(walker.visit_as(part, expected))
                else:
                    walker.visit(part)
    return walker.union(values)


def on_catch_block(walker: SwiftWalker, node: Node) -> int:
    with walker.block():
        error = walker.builtin("Error")
        if (pattern := node.child_by_field_name("error")) is None:
            walker.locals["error"] = error
        else:
            bind_pattern(walker, [pattern], error)
        walker.visit(child_of(node, "where_clause"))
        walker.visit(child_of(node, "statements"))
    return UNKNOWN


def on_assignment(walker: SwiftWalker, node: Node) -> int:
    """A variable keeps the type that it was declared with, so an assignment only tells its value what to be."""
    target = walker.visit(walker.first_part(node.child_by_field_name("target")))
    value = walker.visit_as(node.child_by_field_name("result"), target)
    if ex.name_of(walker.expressions[target]) in _PROGRAM_PATHS:
        url = walker.expressions[value]
        value = url.arguments[0] if type(url) is ex.Call and url.keywords[:1] in _FROM_PATH else value
        walker.refer(Role.READ, walker.add(ex.Tuple((target, value))), node, WRITES)
    return UNKNOWN
