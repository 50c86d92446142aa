"""Follows local variables through Python's branches, loops and handlers, and records what functions return."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Role
from extractors.languages.python.annotations import last_name, type_of
from extractors.languages.python.assignments import assign
from extractors.languages.python.expressions import element_of, first_value
from extractors.languages.python.narrowing import local_key, narrow, widen
from extractors.languages.python.walker import PythonWalker
from extractors.writer import Locals

_EXITS = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})


# Leaving a function


def on_return_statement(walker: PythonWalker, node: Node) -> int:
    value = first_value(walker, node)
    if value and walker.in_function():
        walker.definitions[walker.scope].values.append(value)
    return UNKNOWN


def on_yield(walker: PythonWalker, node: Node) -> int:
    value = first_value(walker, node)
    if any(child.type == "from" for child in node.children):
        value = element_of(walker, value)
    if walker.in_function():
        generator = walker.member(walker.add(ex.Module("typing")), "Generator")
        walker.definitions[walker.scope].values.append(walker.instance(generator, (value,)))
    return UNKNOWN


def on_raise_statement(walker: PythonWalker, node: Node) -> int:
    raised = walker.first_part(node)
    value, name = first_value(walker, node), last_name(raised)
    if value and name is not None:
        walker.refer(Role.THROWS, value, name)
    return UNKNOWN


# Control flow


def _walk_branch(walker: PythonWalker, block: Node | None, ends: list[Locals]) -> None:
    """Walk a branch. Add its final variables to `ends`, unless it ends in `return`, `raise` or the like."""
    walker.visit(block)
    last = block.named_child(block.named_child_count - 1) if block and block.named_child_count else None
    if last is None or last.type not in _EXITS:
        ends.append(walker.locals)


def on_if_statement(walker: PythonWalker, node: Node) -> int:
    ends: list[Locals] = []
    for clause in (node, *node.children_by_field_name("alternative")):
        condition = clause.child_by_field_name("condition")
        if condition is None:
            _walk_branch(walker, clause.child_by_field_name("body"), ends)
            break
        walker.visit(condition)
        with walker.block():
            hidden = narrow(walker, condition, holds=True)
            narrowed = {key: walker.locals[key] for key in hidden}
            _walk_branch(walker, clause.child_by_field_name("consequence"), ends)
            widen(walker, {key: old for key, old in hidden.items() if walker.locals.get(key) == narrowed[key]})
        narrow(walker, condition, holds=False)
    else:
        ends.append(walker.locals)
    walker.merge_branches(ends[::-1])
    return UNKNOWN


def on_for_statement(walker: PythonWalker, node: Node) -> int:
    iterable = walker.visit_field(node, "right")
    if walker.source.startswith(b"async", node.start_byte):
        item = walker.method_result(walker.method_result(iterable, "__aiter__"), "__anext__")
    else:
        item = element_of(walker, iterable)
    assign(walker, node.child_by_field_name("left"), item, local=True)
    return on_while_statement(walker, node)


def on_while_statement(walker: PythonWalker, node: Node) -> int:
    condition = node.child_by_field_name("condition")
    walker.visit(condition)
    before = dict(walker.locals)
    narrow(walker, condition, holds=True)
    walker.visit_field(node, "body")
    walker.merge_branches([before, walker.locals])
    walker.visit_field(node, "alternative")
    return UNKNOWN


def on_try_statement(walker: PythonWalker, node: Node) -> int:
    walker.visit_field(node, "body")
    ends: list[Locals] = []
    for clause in node.named_children[1:]:
        if clause.type.startswith("except"):
            with walker.block():
                *heads, block = walker.parts(clause) or [clause]
                for head in heads:
                    _read_except(walker, head)
                _walk_branch(walker, block if block != clause else None, ends)
        else:
            walker.visit(clause)
    walker.merge_branches([walker.locals, *ends])
    return UNKNOWN


def _read_except(walker: PythonWalker, node: Node) -> None:
    caught = node.named_child(0) if node.type == "as_pattern" else node
    walker.visit(caught)
    if caught is not None and caught != node:
        classes = walker.parts(caught) if caught.type == "tuple" else [caught]
        error = walker.union(type_of(walker, found, None) for found in classes)
        assign(walker, node.child_by_field_name("alias"), error, local=True)


def on_with_item(walker: PythonWalker, node: Node) -> int:
    item = node.child_by_field_name("value")
    while item is not None and item.type == "parenthesized_expression":
        item = item.named_child(0)
    if item is None or item.type != "as_pattern":
        return walker.visit(item)
    statement = node.parent and node.parent.parent
    asynchronous = statement is not None and walker.source.startswith(b"async", statement.start_byte)
    entered = walker.method_result(walker.visit(item.child(0)), "__aenter__" if asynchronous else "__enter__")
    assign(walker, item.child_by_field_name("alias"), entered, local=True)
    return UNKNOWN


def on_assert_statement(walker: PythonWalker, node: Node) -> int:
    walker.descend(node)
    narrow(walker, node.named_child(0), holds=True)
    return UNKNOWN


def on_match_statement(walker: PythonWalker, node: Node) -> int:
    subjects = node.children_by_field_name("subject")
    for subject in subjects:
        walker.visit(subject)
    ends = [walker.locals]
    for case in walker.parts(node.child_by_field_name("body")):
        with walker.block():
            for pattern in case.named_children:
                if pattern.type == "case_pattern":
                    matched = _match_pattern(walker, pattern)
                    if matched and len(subjects) == 1 and (key := local_key(walker, subjects[0])):
                        walker.locals[key] = matched
            walker.visit_field(case, "guard")
            _walk_branch(walker, case.child_by_field_name("consequence"), ends)
    walker.merge_branches(ends)
    return UNKNOWN


def _match_pattern(walker: PythonWalker, node: Node) -> int:
    """Bind a pattern's captures, and return the type that it proves."""
    parts = walker.parts(node)
    if node.type == "identifier" or (node.type == "dotted_name" and len(parts) == 1):
        walker.locals[walker.text(node)] = UNKNOWN
    elif node.type == "dotted_name":
        return UNKNOWN
    elif node.type == "class_pattern":
        for part in parts[1:]:
            _match_pattern(walker, part)
        return type_of(walker, parts[0], Role.READ)
    elif node.type == "as_pattern" and len(parts) == 2:
        walker.locals[walker.text(parts[1])] = matched = _match_pattern(walker, parts[0])
        return matched
    else:
        proven = [_match_pattern(walker, part) for part in parts[node.type == "keyword_pattern" :]]
        return walker.union(proven) if node.type in ("case_pattern", "union_pattern") else UNKNOWN
    return UNKNOWN
