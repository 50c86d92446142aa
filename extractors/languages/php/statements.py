"""Follows local variables through branches and loops. A variable lasts until its function ends."""

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.languages.php.assignments import assign
from extractors.languages.php.narrowing import join_branches, narrow
from extractors.languages.php.types import type_of
from extractors.languages.php.walker import PhpWalker
from extractors.writer import Locals

_JUMPS = frozenset(
    {"return_statement", "continue_statement", "break_statement", "exit_statement", "goto_statement"}
    | {"throw_expression"}
)
_NEVER_RETURN = frozenset({"die", "exit", "abort", "markTestSkipped", "markTestIncomplete", "fail"})
_BLOCKS = frozenset(
    {"compound_statement", "colon_block", "expression_statement", "case_statement", "default_statement"}
)


def _last_statement(walker: PhpWalker, node: Node | None) -> str:
    """The type of the node that a block ends with. A call that never returns counts as a `throw`."""
    while node is not None and node.type in _BLOCKS:
        node = next(reversed(walker.parts(node)), None)
    if node is None:
        return ""
    name = node.child_by_field_name("name") or node.child_by_field_name("function") or node
    return "throw_expression" if name.type == "name" and walker.text(name) in _NEVER_RETURN else node.type


def on_if_statement(walker: PhpWalker, node: Node) -> int:
    ends: list[Locals] = []
    clauses = [node, *node.children_by_field_name("alternative")]
    for clause in clauses:  # the list grows: `else if` continues the chain
        condition, body = clause.child_by_field_name("condition"), clause.child_by_field_name("body")
        if condition is None and body is not None and body.type == "if_statement":
            walker.note_decisions([body.start_byte])
            clauses += [body, *body.children_by_field_name("alternative")]
            continue
        if clause.type == "else_if_clause":
            walker.note_decisions([clause.start_byte])
        walker.visit(condition)
        otherwise, walker.locals = walker.locals, walker.locals.copy()
        narrow(walker, condition, holds=True)
        walker.visit(body)
        if _last_statement(walker, body) not in _JUMPS:
            ends.append(walker.locals)
        walker.locals = otherwise
        narrow(walker, condition, holds=False)
    join_branches(walker, ends if clauses[-1].type == "else_clause" else [walker.locals, *ends])
    return UNKNOWN


def on_switch_statement(walker: PhpWalker, node: Node) -> int:
    """In `switch (true)`, each case's condition holds in it, unless the case before it falls through."""
    subject = node.child_by_field_name("condition")
    walker.visit(subject)
    before, falls_through = walker.locals, False
    ends = [before]
    for case in walker.parts(node.child_by_field_name("body")):
        walker.locals = before.copy()
        if not falls_through and walker.text(subject) == "(true)":
            narrow(walker, case.child_by_field_name("value"), holds=True)
        walker.visit(case)
        last = _last_statement(walker, case)
        falls_through = last not in _JUMPS
        if last not in ("return_statement", "throw_expression"):
            ends.append(walker.locals)
    join_branches(walker, ends)
    return UNKNOWN


def on_foreach_statement(walker: PhpWalker, node: Node) -> int:
    parts = walker.parts(node)
    if len(parts) < 2:
        return walker.descend(node)
    iterable, before = walker.visit(parts[0]), walker.locals
    walker.locals = before.copy()
    *key, item = (walker.parts(parts[1]) if parts[1].type == "pair" else []) or [parts[1]]
    assign(walker, next(iter(key), None), walker.element(iterable, "key") if key else UNKNOWN)
    assign(walker, item, walker.element(iterable))
    for part in parts[2:]:
        walker.visit(part)
    join_branches(walker, [before, walker.locals])
    return UNKNOWN


def on_while_statement(walker: PhpWalker, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    walker.visit(condition)
    before, walker.locals = walker.locals, walker.locals.copy()
    narrow(walker, condition, holds=True)
    walker.visit_field(node, "body")
    join_branches(walker, [before, walker.locals])
    return UNKNOWN


def on_catch_clause(walker: PhpWalker, node: Node) -> int:
    before, walker.locals = walker.locals, walker.locals.copy()
    assign(walker, node.child_by_field_name("name"), type_of(walker, node.child_by_field_name("type")))
    walker.visit(body := node.child_by_field_name("body"))
    join_branches(walker, [before] if _last_statement(walker, body) in _JUMPS else [before, walker.locals])
    return UNKNOWN
