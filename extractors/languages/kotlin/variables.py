"""Binds and assigns Kotlin's local variables."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.kotlin.expressions import OPERATORS, item, operate, select
from extractors.languages.kotlin.types import declared_type
from extractors.languages.kotlin.walker import KotlinWalker

PATTERNS = ("variable_declaration", "multi_variable_declaration")


def bind_pattern(walker: KotlinWalker, pattern: Node | None, value: int, *, is_typed: bool = False) -> None:
    """Bind `name: Type` or `(first, second)`. `is_typed` says that the value already has the declared type."""
    if pattern is not None and pattern.type == "multi_variable_declaration":
        for number, part in enumerate(walker.parts(pattern), 1):
            bind_pattern(walker, part, operate(walker, value, f"component{number}", part))
    elif name := walker.word(walker.child(pattern, "simple_identifier")):
        declared = UNKNOWN if is_typed else declared_type(walker, pattern)
        if declared:
            walker.expect(value, declared)
        is_kept = not declared or walker.is_text(value)
        walker.locals[name] = value if is_kept else walker.with_initializer(declared, value)


def initial_value(walker: KotlinWalker, node: Node) -> int:
    """What a variable or property holds: its initialiser, or what its delegate gives."""
    if delegate := walker.child(node, "property_delegate"):
        held = walker.visit_first(delegate)
        return operate(walker, held, "getValue", delegate.children[0], UNKNOWN, UNKNOWN)
    value = walker.visit(walker.after(node, "="))
    is_mutable = walker.text(walker.child(node, "binding_pattern_kind")) == "var"
    return walker.literal("String") if is_mutable and walker.is_text(value) else value  # its text may change


def on_assignment(walker: KotlinWalker, node: Node) -> int:
    parts = [one for one in node.children if not one.is_extra]
    if len(parts) != 3 or not (steps := walker.parts(parts[0])):
        return walker.descend(node)
    target, operator, value = _assigned(walker, steps, parts[2]), parts[1], UNKNOWN
    if steps[-1].type != "indexing_suffix":
        value = walker.visit(parts[2])
        walker.expect(value, target)
    if function := OPERATORS.get(operator.type[:-1]):
        operate(walker, target, f"{function}Assign", operator, value)
        operate(walker, target, function, operator, value)
    return UNKNOWN


def _assigned(walker: KotlinWalker, steps: list[Node], value: Node) -> int:
    """Record the target of an assignment, and return what it held. An indexed one is a call of `set` with the value."""
    name = walker.word(steps[0])
    if len(steps) == 1 and steps[0].type == "simple_identifier" and name not in walker.locals:
        return walker.refer(Role.READ, walker.name(name, Space.ASSIGNED), steps[0], name)
    if len(steps) == 1 and type(narrowed := walker.expressions[walker.locals.get(name, UNKNOWN)]) is ex.Only:
        walker.locals[name] = narrowed.value  # an assignment ends a smart cast
    owner = walker.visit(steps[0])
    for step in steps[1:]:
        if step.type == "navigation_suffix":
            owner = select(walker, owner, step, Space.ASSIGNED if step is steps[-1] else Space.VALUE)
        elif step.type == "indexing_suffix" and step is steps[-1]:
            operate(walker, owner, "set", step.children[0], *walker.visit_parts(step), walker.visit(value))
            return UNKNOWN
        elif step.type == "indexing_suffix":
            owner = item(walker, owner, step)
        else:
            owner = walker.descend(step)
    return owner
