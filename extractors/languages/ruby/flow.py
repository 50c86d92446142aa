"""Follows values and local variables through Ruby's branches, loops and handlers."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.ruby.constants import constant_named, is_constant, read_constant
from extractors.languages.ruby.variables import assign
from extractors.languages.ruby.walker import RubyWalker
from extractors.writer import MAX_ITEMS, Locals

_EXITS = frozenset({"return", "next", "break", "retry", "redo"})
_CLASS_TESTS = ("is_a?", "kind_of?", "instance_of?")


def walk_statements(walker: RubyWalker, node: Node) -> int:
    """Walk a run of statements. Its value is that of the last one, or of a `rescue`."""
    value, rescued = UNKNOWN, []
    for child in node.named_children:
        kind = child.type
        if kind == "rescue":
            ends = [walker.locals]
            rescued.append(_walk_branch(walker, child, ends))
            walker.merge_branches(ends)
        elif kind == "ensure" or child.is_extra:
            walker.visit(child)
        else:
            value = walker.handlers[child.kind_id](walker, child)
    return walker.union((value, *rescued))


def _walk_branch(walker: RubyWalker, body: Node | None, ends: list[Locals], proven: Locals | None = None) -> int:
    """Walk a branch on a copy of the variables, and add them to `ends` unless it ends in `return` or the like."""
    with walker.block():
        hidden = {name: walker.locals[name] for name in proven or ()}
        walker.locals.update(proven or {})
        value = walker.visit(body)
        walker.locals.update(
            {name: old for name, old in hidden.items() if proven and walker.locals[name] == proven[name]}
        )
        last = (walker.parts(body) or [body])[-1] if body is not None and body.type in ("then", "else") else body
        if last is None or last.type not in _EXITS:
            ends.append(walker.locals)
    return value


def _proven(walker: RubyWalker, condition: Node | None) -> Locals:
    """The variable that a condition such as `x.is_a?(C)` narrows, with its new value."""
    if condition is None:
        return {}
    field = condition.child_by_field_name
    if condition.type == "binary" and walker.text(field("operator")) in ("&&", "and"):
        return _proven(walker, field("right"))
    if condition.type != "call" or walker.text(field("method")) not in _CLASS_TESTS:
        return {}
    return _narrowed_to(walker, field("receiver"), walker.parts(field("arguments")))


def _narrowed_to(walker: RubyWalker, variable: Node | None, classes: list[Node]) -> Locals:
    if variable is None or variable.type != "identifier" or walker.text(variable) not in walker.locals:
        return {}
    instance = _instance_of_any(walker, classes)
    return {walker.text(variable): instance} if instance else {}


def _instance_of_any(walker: RubyWalker, classes: list[Node]) -> int:
    if not all(is_constant(found) and not walker.text(found).isupper() for found in classes):
        return UNKNOWN
    return walker.union(walker.instance(read_constant(walker, found, None)) for found in classes)


def _narrow(walker: RubyWalker, condition: Node | None) -> Locals:
    proven = _proven(walker, condition)
    hidden = {name: walker.locals[name] for name in proven}
    walker.locals.update(proven)
    return hidden


def on_if(walker: RubyWalker, node: Node) -> int:
    field = node.child_by_field_name
    walker.visit(field("condition"))
    ends: list[Locals] = []
    proven, negated = _proven(walker, field("condition")), node.type.startswith("unless")
    chosen = _walk_branch(walker, field("consequence") or field("body"), ends, None if negated else proven)
    leaves = not ends
    other = _walk_branch(walker, field("alternative"), ends, proven if negated else None)
    walker.merge_branches(ends)
    if negated and leaves:
        walker.locals.update(proven)
    return walker.union((chosen, other))


def on_case(walker: RubyWalker, node: Node) -> int:
    subject = node.child_by_field_name("value")
    walker.visit(subject)
    ends: list[Locals] = []
    values = []
    for clause in walker.parts(node):
        if clause.type == "when":
            patterns = [part for found in clause.children_by_field_name("pattern") for part in walker.parts(found)]
            for pattern in patterns:
                walker.visit(pattern)
            proven = _narrowed_to(walker, subject, patterns)
            values.append(_walk_branch(walker, clause.child_by_field_name("body"), ends, proven))
        elif clause.type in ("else", "in_clause"):
            values.append(_walk_branch(walker, clause, ends))
    walker.merge_branches([*ends, walker.locals])
    return walker.union(values)


def on_in_clause(walker: RubyWalker, node: Node) -> int:
    field = node.child_by_field_name
    walker.visit(field("value"))
    _match_pattern(walker, field("pattern"))
    walker.visit(field("guard"))
    return walker.visit(field("body"))


def _match_pattern(walker: RubyWalker, node: Node | None) -> None:
    if node is None:
        return
    parts = walker.parts(node)
    if node.type == "identifier" or (node.type == "keyword_pattern" and len(parts) == 1):
        walker.locals[walker.text(parts[0] if parts else node)] = UNKNOWN
    elif node.type == "as_pattern" and len(parts) == 2:
        _match_pattern(walker, parts[0])
        assign(walker, parts[1], _instance_of_any(walker, parts[:1]))
    elif node.type.endswith(("_pattern", "_parameter")) and "reference" not in node.type:
        for part in parts:
            _match_pattern(walker, part)
    else:
        walker.visit(node)


def on_rescue(walker: RubyWalker, node: Node) -> int:
    field = node.child_by_field_name
    walker.visit(field("exceptions"))
    caught = walker.parts(field("exceptions"))
    error = _instance_of_any(walker, caught) if caught else walker.instance(constant_named(walker, "::StandardError"))
    assign(walker, walker.first_part(field("variable")), error)
    return walker.visit(field("body"))


def on_rescue_modifier(walker: RubyWalker, node: Node) -> int:
    return walker.union(walker.visit_parts(node)[:MAX_ITEMS])


def on_for(walker: RubyWalker, node: Node) -> int:
    field = node.child_by_field_name
    assign(walker, field("pattern"), walker.method_result(walker.visit(field("value")), "first"))
    return on_while(walker, node)


def on_while(walker: RubyWalker, node: Node) -> int:
    walker.visit_field(node, "condition")
    ends = [walker.locals]
    _walk_branch(walker, node.child_by_field_name("body"), ends)
    walker.merge_branches(ends)
    return UNKNOWN


def on_binary(walker: RubyWalker, node: Node) -> int:
    left_node, right_node = node.child_by_field_name("left"), node.child_by_field_name("right")
    left, operator = walker.visit(left_node), walker.field_text(node, "operator")
    if operator in ("&&", "and"):
        hidden = _narrow(walker, left_node)
        right = walker.visit(right_node)
        walker.locals.update(hidden)
        return right
    right = walker.visit(right_node)
    if operator in ("||", "or"):
        return walker.union((left, right))
    return walker.add(ex.Template((left, right))) if operator == "+" else walker.method_result(left, operator, right)
