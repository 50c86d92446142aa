"""Reads TypeScript's blocks, loops, branches and handlers, each of which has its own local variables."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.typescript.narrowing import narrowed
from extractors.languages.typescript.patterns import set_local, unpack
from extractors.languages.typescript.syntax import last_name
from extractors.languages.typescript.walker import TypeScriptWalker

_EXITS = frozenset({"return_statement", "throw_statement", "continue_statement", "break_statement"})


@contextmanager
def _nested_block(walker: TypeScriptWalker) -> Iterator[None]:
    walker.block_depth += 1
    with walker.block(), walker.body():
        yield
    walker.block_depth -= 1


def on_block(walker: TypeScriptWalker, node: Node) -> int:
    with _nested_block(walker):
        return walker.descend(node)


def on_for_in_statement(walker: TypeScriptWalker, node: Node) -> int:
    source = walker.visit_field(node, "right")
    over_keys = walker.field_text(node, "operator") == "in"
    with _nested_block(walker):
        item = walker.literal("String") if over_keys else walker.element_of(source)
        unpack(walker, node.child_by_field_name("left"), item, set_local)
        walker.visit_field(node, "body")
    return UNKNOWN


def on_catch_clause(walker: TypeScriptWalker, node: Node) -> int:
    with _nested_block(walker):
        unpack(walker, node.child_by_field_name("parameter"), UNKNOWN, set_local)
        walker.visit_field(node, "body")
    return UNKNOWN


def on_if_statement(walker: TypeScriptWalker, node: Node) -> int:
    outer = walker.locals
    clause: Node | None = node
    while clause is not None and clause.type == "if_statement":  # a loop, since `else if` chains are long
        condition = clause.child_by_field_name("condition")
        walker.visit(condition)
        before = walker.locals
        if proven := narrowed(walker, condition, holds=True):
            walker.locals = before | proven
        walker.visit_field(clause, "consequence")
        walker.locals = before
        proven = narrowed(walker, condition, holds=False)
        walker.locals = before | proven if proven else before
        clause = walker.first_part(clause.child_by_field_name("alternative"))
    walker.visit(clause)
    walker.locals = outer
    if _ends_in_exit(walker, node.child_by_field_name("consequence")):
        outer.update(narrowed(walker, node.child_by_field_name("condition"), holds=False))
    return UNKNOWN


def _ends_in_exit(walker: TypeScriptWalker, node: Node | None) -> bool:
    if node is not None and node.type == "statement_block":
        node = (None, *walker.parts(node))[-1]
    return node is not None and node.type in _EXITS


def on_throw_statement(walker: TypeScriptWalker, node: Node) -> int:
    thrown = walker.first_part(node)
    if (value := walker.visit(thrown)) and thrown is not None and thrown.type not in ("string", "object"):
        walker.refer(Role.THROWS, value, last_name(walker, thrown))
    return UNKNOWN
