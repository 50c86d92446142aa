"""Follows Kotlin's control flow, and the smart casts that its conditions allow."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FUNCTION_KINDS, Role
from extractors.languages.kotlin.expressions import operands, operate, path_of
from extractors.languages.kotlin.types import declared_type
from extractors.languages.kotlin.variables import PATTERNS, bind_pattern
from extractors.languages.kotlin.walker import NARROWED, THIS, KotlinWalker
from extractors.writer import Locals

_STABLE = ("simple_identifier", "navigation_expression", "this_expression")
_NEVER_RETURN = ("error(", "fail(", "TODO(", "exitProcess(")

# Smart casts


def _narrowing(walker: KotlinWalker, subject: Node | None, value: int, proven: int) -> Locals:
    if subject is None or subject.type not in _STABLE or not (path := path_of(walker, subject)) or not proven:
        return {}
    key = path if path == THIS or path in walker.locals else NARROWED + path
    return {key: walker.add(ex.Only(value, proven))}


def _condition(walker: KotlinWalker, node: Node | None) -> tuple[Locals, Locals]:
    """Visit a condition, and return the smart casts that hold if it is true, and those if it is false."""
    walker.visit(node)
    return walker.casts.pop(node.id, ({}, {})) if node else ({}, {})


def on_check_expression(walker: KotlinWalker, node: Node) -> int:
    value = walker.visit(subject := node.children[0])
    if operator := walker.child(node, "is", "!is"):
        casts = _narrowing(walker, subject, value, declared_type(walker, node, Role.READ))
        walker.casts[node.id] = (casts, {}) if operator.type == "is" else ({}, casts)
    elif operator := walker.child(node, "in", "!in"):
        operate(walker, walker.visit(node.children[-1]), "contains", operator, value)
    return walker.literal("boolean")


def on_logical_expression(walker: KotlinWalker, node: Node) -> int:
    """Each operand of `&&` sees the casts of the true ones before it, and each of `||` those of the false ones."""
    first, steps = operands(walker, node)
    if not steps:
        return walker.descend(node)
    side = node.type == "disjunction_expression"
    casts: Locals = {}
    with walker.block():
        for operand in (first, *(right for _, right in steps)):
            walker.cast(own := _condition(walker, operand)[side], operand)
            casts |= own
    walker.casts[node.id] = ({}, casts) if side else (casts, {})
    return walker.literal("boolean")


def on_as_expression(walker: KotlinWalker, node: Node) -> int:
    value, declared = walker.visit(node.children[0]), declared_type(walker, node, Role.READ)
    walker.expect(value, declared)
    if walker.child(node, "as"):
        walker.cast(_narrowing(walker, node.children[0], value, declared), node)
    return declared


# Branches


def on_statements(walker: KotlinWalker, node: Node) -> int:
    with walker.block():
        values = walker.visit_parts(node)
    return values[-1] if values else UNKNOWN


def _branch(walker: KotlinWalker, node: Node | None, casts: Locals) -> int:
    if node is None:
        return UNKNOWN
    with walker.block():
        walker.cast(casts, node)
        values = walker.visit_parts(node)
    return values[-1] if values else UNKNOWN


def _leaves(walker: KotlinWalker, branch: Node | None) -> bool:
    """Whether a branch ends in a jump, so that the code after it runs only if the branch was not taken."""
    while branch is not None and branch.type in ("control_structure_body", "statements"):
        branch = next(reversed(walker.parts(branch)), None)
    if branch is not None and branch.type == "call_expression":
        return walker.source.startswith(tuple(map(str.encode, _NEVER_RETURN)), branch.start_byte)
    return branch is not None and branch.type == "jump_expression"


def on_if_expression(walker: KotlinWalker, node: Node) -> int:
    """A chain of `else if` is walked in a loop, since a long one would overflow the stack."""
    taken, passed = _condition(walker, node.child_by_field_name("condition"))
    first, rest = node.child_by_field_name("consequence"), node.child_by_field_name("alternative")
    values, last = [_branch(walker, first, taken)], rest
    with walker.block():
        walker.cast(passed, node)
        while last is not None and last.child_count == 1 and (link := last.children[0]).type == "if_expression":
            walker.note_decisions([link.start_byte])
            own, others = _condition(walker, link.child_by_field_name("condition"))
            values.append(_branch(walker, link.child_by_field_name("consequence"), own))
            walker.cast(others, link)
            last = link.child_by_field_name("alternative")
        values.append(_branch(walker, last, {}))
    if passed and _leaves(walker, first):
        walker.cast(passed, node)
    elif taken and _leaves(walker, rest):
        walker.cast(taken, node)
    return walker.union(values)


def on_when_expression(walker: KotlinWalker, node: Node) -> int:
    head, values = walker.child(node, "when_subject"), []
    with walker.block():
        subject = next(reversed(walker.parts(head)), None)
        value = walker.visit(subject)
        if variable := walker.child(head, "variable_declaration"):
            bind_pattern(walker, variable, value)
            subject = walker.first_part(variable)
        for entry in walker.children(node, "when_entry", "ERROR"):
            tests = [_when_test(walker, one, subject, value) for one in walker.children(entry, "when_condition")]
            is_guarded = len(tests) == 2 and walker.text(walker.child(entry, ",")) != ","  # `if` was respelled
            taken, passed = tests[0] if len(tests) == 1 or is_guarded else ({}, {})
            values.append(_branch(walker, walker.child(entry, "control_structure_body"), taken))
            walker.cast({} if is_guarded else passed, entry)
    return walker.union(values)


def _when_test(walker: KotlinWalker, test: Node, subject: Node | None, value: int) -> tuple[Locals, Locals]:
    inner = walker.first_part(test)
    if inner is None or inner.type != "type_test":
        return _condition(walker, inner)
    casts = _narrowing(walker, subject, value, declared_type(walker, inner, Role.READ))
    return ({}, casts) if walker.child(inner, "!is") else (casts, {})


def on_try_expression(walker: KotlinWalker, node: Node) -> int:
    values = zip(walker.parts(node), walker.visit_parts(node), strict=True)
    return walker.union([value for part, value in values if part.type != "finally_block"])


def on_catch_block(walker: KotlinWalker, node: Node) -> int:
    with walker.block():
        walker.locals[walker.word(walker.child(node, "simple_identifier"))] = declared_type(walker, node, Role.READ)
        return walker.visit(walker.child(node, "statements"))


# Loops and jumps


def on_for_statement(walker: KotlinWalker, node: Node) -> int:
    with walker.block():
        if keyword := walker.child(node, "in"):
            iterator = operate(walker, walker.visit(walker.after(node, "in")), "iterator", keyword)
            bind_pattern(walker, walker.child(node, *PATTERNS), operate(walker, iterator, "next", keyword))
        _branch(walker, walker.child(node, "control_structure_body"), {})
    return UNKNOWN


def on_while_statement(walker: KotlinWalker, node: Node) -> int:
    _branch(walker, walker.child(node, "control_structure_body"), _condition(walker, walker.first_part(node))[0])
    return UNKNOWN


def on_jump_expression(walker: KotlinWalker, node: Node) -> int:
    given = [part for part in walker.parts(node) if part.type != "label"]
    if not given:
        return UNKNOWN
    value = walker.visit(given[0])
    if walker.child(node, "throw"):
        if given[0].type == "call_expression" and walker.text(name := given[0].children[0])[:1].isupper():
            walker.refer(Role.THROWS, value, name)
        return UNKNOWN
    label, scope = walker.text(walker.child(node, "label")), walker.scope
    while scope and (
        walker.definitions[scope].kind not in FUNCTION_KINDS
        or walker.labels.get(scope, label) != label
        or (scope in walker.labels and not label)
    ):
        scope = walker.definitions[scope].parent
    if scope:
        walker.definitions[scope].values.append(value)
        walker.expect(value, walker.definitions[scope].type)
    return UNKNOWN
