"""Reads variables, constants and operators."""

from itertools import pairwise

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.lookups import note_lookup
from extractors.languages.php.branches import Branches
from extractors.languages.php.literals import joined_string
from extractors.languages.php.narrowing import (
    CONJUNCTIONS,
    DISJUNCTIONS,
    chain_operands,
    narrow,
    narrowed,
    operator_of,
)
from extractors.languages.php.types import NAMES, class_named
from extractors.languages.php.walker import SUPERGLOBALS, PhpWalker

# Paths are taken from the file's folder.
_PATHS = {"__DIR__": ".", "__FILE__": "./file", "DIRECTORY_SEPARATOR": "/"}


def on_variable_name(walker: PhpWalker, node: Node) -> int:
    name = walker.text(node)
    if (value := walker.locals.get(name)) is not None:
        return value
    if name in SUPERGLOBALS:
        return walker.global_name([name], Space.VALUE)
    return walker.unset_value(name)


def on_name(walker: PhpWalker, node: Node) -> int:
    """A name that no other handler has taken is a constant."""
    written = walker.text(node)
    if (path := _PATHS.get(written.lstrip("\\"))) is not None:
        return walker.literal("string", path)
    if written == "__NAMESPACE__":
        return walker.literal("string", "\\".join(walker.namespace))
    if written == "__CLASS__":
        return walker.class_of(walker.class_instance("self"))
    return walker.refer(Role.READ, walker.function_or_constant(written, Space.VALUE), node)


def on_subscript_expression(walker: PhpWalker, node: Node) -> int:
    owner, key, *_ = *walker.visit_parts(node), UNKNOWN, UNKNOWN
    if ex.name_of(walker.expressions[owner]) in SUPERGLOBALS:
        note_lookup(walker, node, owner, key)
    return narrowed(walker, node) or (walker.add(ex.Index(owner, key)) if owner else UNKNOWN)


def on_binary_expression(walker: PhpWalker, node: Node) -> int:
    operator, operands = operator_of(node), chain_operands(node)
    if operator in CONJUNCTIONS or operator in DISJUNCTIONS:
        walker.visit(operands[0])
        branches = Branches(walker)
        with branches.branch():
            for before, operand in pairwise(operands):
                narrow(walker, before, holds=operator in CONJUNCTIONS)
                walker.visit(operand)
        branches.join()
        return UNKNOWN
    if operator == "instanceof" and (cls := operands[-1]) is not None and cls.type in NAMES:
        class_named(walker, cls, Role.READ)
        operands.pop()
    values = [walker.visit(operand) for operand in operands]
    if operator == ".":
        return joined_string(walker, values, node)
    return walker.union(values) if operator == "??" else UNKNOWN


def on_conditional_expression(walker: PhpWalker, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    tested, branches, values = walker.visit(condition), Branches(walker), []
    for field in ("body", "alternative"):
        with branches.branch():
            narrow(walker, condition, holds=field == "body")
            result = node.child_by_field_name(field)
            values.append(tested if result is None else walker.visit(result))
    branches.join(exhaustive=True)
    return walker.union(values)


def on_match_expression(walker: PhpWalker, node: Node) -> int:
    """In `match (true)`, each arm's condition holds for its result."""
    subject = node.child_by_field_name("condition")
    walker.visit(subject)
    values = []
    for arm in walker.parts(node.child_by_field_name("body")):
        conditions = walker.parts(arm.child_by_field_name("conditional_expressions"))
        for condition in conditions:
            walker.visit(condition)
        with walker.undoing():
            if len(conditions) == 1 and walker.text(subject) == "(true)":
                narrow(walker, conditions[0], holds=True)
            values.append(walker.visit_field(arm, "return_expression"))
    return walker.union(values)


def on_cast_expression(walker: PhpWalker, node: Node) -> int:
    value = walker.visit_field(node, "value")
    return walker.add(ex.Template((value,))) if walker.field_text(node, "type") == "string" else UNKNOWN


def on_throw_expression(walker: PhpWalker, node: Node) -> int:
    thrown = walker.first_part(node)
    value = walker.visit(thrown)
    if thrown is not None and thrown.type in ("object_creation_expression", "scoped_call_expression"):
        name = walker.first_part(thrown) or thrown
        walker.refer(Role.THROWS, value, name, walker.text(name) if name.type in NAMES else "throw")
    return UNKNOWN


def on_variadic_unpacking(walker: PhpWalker, node: Node) -> int:
    return walker.add(ex.Spread(walker.visit_first(node)))
