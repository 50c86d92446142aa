"""Follows local variables through branches and loops. A variable lasts until its function ends."""

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.languages.php.assignments import assign
from extractors.languages.php.branches import Branches
from extractors.languages.php.narrowing import narrow
from extractors.languages.php.types import type_of
from extractors.languages.php.walker import PhpWalker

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
    branches, clauses = Branches(walker), [node, *node.children_by_field_name("alternative")]
    for clause in clauses:  # the list grows: `else if` continues the chain
        condition, body = clause.child_by_field_name("condition"), clause.child_by_field_name("body")
        if condition is None and body is not None and body.type == "if_statement":
            walker.note_decisions([body.start_byte])
            clauses += [body, *body.children_by_field_name("alternative")]
            continue
        if clause.type == "else_if_clause":
            walker.note_decisions([clause.start_byte])
        with branches.between():
            walker.visit(condition)
        with branches.branch(continues=_last_statement(walker, body) not in _JUMPS):
            narrow(walker, condition, holds=True)
            walker.visit(body)
        with branches.between():
            narrow(walker, condition, holds=False)
    branches.join(exhaustive=clauses[-1].type == "else_clause")
    return UNKNOWN


def on_switch_statement(walker: PhpWalker, node: Node) -> int:
    """In `switch (true)`, each case's condition holds in it, unless the case before it falls through."""
    subject = node.child_by_field_name("condition")
    walker.visit(subject)
    branches, falls_through, tests_cases = Branches(walker), False, walker.text(subject) == "(true)"
    for case in walker.parts(node.child_by_field_name("body")):
        last = _last_statement(walker, case)
        with branches.branch(continues=last not in ("return_statement", "throw_expression")):
            if tests_cases and not falls_through:
                narrow(walker, case.child_by_field_name("value"), holds=True)
            walker.visit(case)
        falls_through = last not in _JUMPS
    branches.join()
    return UNKNOWN


def on_foreach_statement(walker: PhpWalker, node: Node) -> int:
    parts = walker.parts(node)
    if len(parts) < 2:
        return walker.descend(node)
    iterable, branches = walker.visit(parts[0]), Branches(walker)
    *key, item = (walker.parts(parts[1]) if parts[1].type == "pair" else []) or [parts[1]]
    with branches.branch():
        assign(walker, next(iter(key), None), walker.element(iterable, "key") if key else UNKNOWN)
        assign(walker, item, walker.element(iterable))
        for part in parts[2:]:
            walker.visit(part)
    branches.join()
    return UNKNOWN


def on_while_statement(walker: PhpWalker, node: Node) -> int:
    condition, branches = node.child_by_field_name("condition"), Branches(walker)
    walker.visit(condition)
    with branches.branch():
        narrow(walker, condition, holds=True)
        walker.visit_field(node, "body")
    branches.join()
    return UNKNOWN


def on_catch_clause(walker: PhpWalker, node: Node) -> int:
    body, branches = node.child_by_field_name("body"), Branches(walker)
    with branches.branch(continues=_last_statement(walker, body) not in _JUMPS):
        assign(walker, node.child_by_field_name("name"), type_of(walker, node.child_by_field_name("type")))
        walker.visit(body)
    branches.join()
    return UNKNOWN
