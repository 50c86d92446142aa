"""Reads C#'s calls and object creation, and the other expressions that take a type from their context."""

from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.csharp.decisions import DECISIONS
from extractors.languages.csharp.literals import one_of
from extractors.languages.csharp.names import index_of, owner_of
from extractors.languages.csharp.patterns import match_pattern
from extractors.languages.csharp.syntax import operands_of, simple_name
from extractors.languages.csharp.types import element_of, system_type, tuple_of, type_of
from extractors.languages.csharp.walker import CSharpWalker

_CALLED_BY_NAME = frozenset({"identifier", "generic_name", "member_access_expression", "member_binding_expression"})
_COLLECTIONS = frozenset({"collection_expression", "initializer_expression"})


def visit_as(walker: CSharpWalker, node: Node | None, wanted: int) -> int:
    """Visit an expression that may take its type from its context, as `new()` and lambdas do."""
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in DECISIONS:  # some of these are read here, without the dispatch
        walker.note_decisions(DECISIONS[kind](node))
    if kind == "implicit_object_creation_expression":
        return _create_object(walker, node, wanted, node.children[0], "new")
    if kind in _COLLECTIONS:
        return _read_collection(walker, node, element_of(walker, wanted))
    if kind == "conditional_expression":
        walker.visit_field(node, "condition")
        branches = (node.child_by_field_name("consequence"), node.child_by_field_name("alternative"))
        return one_of(walker, [visit_as(walker, branch, wanted) for branch in branches])
    if kind == "switch_expression":
        return _switch_value(walker, node, wanted)
    if kind == "binary_expression" and walker.field_text(node, "operator") == "??":
        left = visit_as(walker, node.child_by_field_name("left"), wanted)
        return one_of(walker, [left, visit_as(walker, node.child_by_field_name("right"), left or wanted)])
    value = walker.visit(node)
    walker.expect(value, wanted)
    return value


def on_target_typed(walker: CSharpWalker, node: Node) -> int:
    """An expression that could take a type from its context, where the context gives none."""
    return visit_as(walker, node, UNKNOWN)


def _switch_value(walker: CSharpWalker, node: Node, wanted: int) -> int:
    tested, *arms = operands_of(node)
    subject, results = walker.visit(tested), []
    for arm in filter(None, map(operands_of, arms)):
        with walker.block():
            for part in arm[:-1]:
                match_pattern(walker, part, subject)
            results.append(visit_as(walker, arm[-1], wanted))
    return one_of(walker, results)


def on_cast_expression(walker: CSharpWalker, node: Node) -> int:
    wanted = type_of(walker, node.child_by_field_name("type"))
    visit_as(walker, node.child_by_field_name("value"), wanted)
    return wanted


# Calls


def on_invocation_expression(walker: CSharpWalker, node: Node) -> int:
    function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function is None:
        return walker.descend(node)
    if function.type not in _CALLED_BY_NAME:
        return invoke(walker, walker.visit(function), function, arguments)
    at, written = simple_name(walker, function)
    name = walker.identifier(at)
    if function.type not in ("identifier", "generic_name"):
        callee = walker.member(owner_of(walker, function), name, Space.CALLED)
    elif name == "nameof":
        for argument in walker.parts(arguments):
            walker.visit(argument)
        return walker.literal("String", walker.text(arguments).strip("() ").rpartition(".")[2])
    else:
        callee = walker.locals[name] if name in walker.locals else walker.name(name, Space.CALLED)
    return invoke(walker, callee, at, arguments, [type_of(walker, argument) for argument in written])


def on_argument(walker: CSharpWalker, node: Node) -> int:
    return walker.visit(node.children[-1]) if node.child_count else UNKNOWN


def invoke(
    walker: CSharpWalker,
    callee: int,
    at: Node,
    listed: Node | None,
    types: Sequence[int] = (),
    role: int | None = Role.CALL,
) -> int:
    """Add a call with the arguments in `listed`. Those that take their parameter's type are visited after it."""
    keywords: list[str] = []
    values, waiting = [], []
    for position, argument in enumerate(part for part in walker.parts(listed) if part.child_count):
        keyword, node = argument.child_by_field_name("name"), argument.children[-1]
        keywords = [*keywords, walker.identifier(keyword)] if keyword else []
        if _needs_parameter(walker, node):
            waiting.append((position, node))
            is_collection = node.type == "collection_expression"
            values.append(system_type(walker, "CollectionExpression") if is_collection else UNKNOWN)
        else:
            values.append(walker.visit(node))
    call = walker.call(callee, at, values, keywords, types, role)
    for position, node in waiting:
        wanted = walker.add(ex.Expected(call, position))
        if node.type == "declaration_expression":
            walker.locals[walker.identifier(node.child_by_field_name("name"))] = wanted
        else:
            visit_as(walker, node, wanted)
    return call


def _needs_parameter(walker: CSharpWalker, node: Node) -> bool:
    """Whether an argument takes its type from the parameter, as `new()` and `out var x` do."""
    kind = node.type
    if kind == "declaration_expression":
        return walker.field_text(node, "type") == "var"
    if kind == "collection_expression":
        return any(walker.source.startswith((b"new(", b"new ("), item.start_byte) for item in node.named_children)
    return kind == "implicit_object_creation_expression"


# Creating objects and collections


def on_object_creation_expression(walker: CSharpWalker, node: Node) -> int:
    written = node.child_by_field_name("type")
    if written is None:
        return walker.descend(node)
    at, arguments = simple_name(walker, written)
    for argument in arguments:
        type_of(walker, argument)
    return _create_object(walker, node, type_of(walker, written, None), at, walker.text(at))


def _create_object(walker: CSharpWalker, node: Node, made: int, at: Node, name: str) -> int:
    parts = {part.type: part for part in node.named_children}
    call = invoke(walker, walker.add(ex.ClassOf(made)), at, parts.get("argument_list"), role=None)
    walker.refer(Role.CALL, call, at, name)
    given = _read_initializer(walker, parts.get("initializer_expression"), made)
    if not given:
        return call
    keys = tuple([walker.literal("String", name) for name in given])
    # The spread lets dataflow read the properties. It has no type, so the call still gives the object's.
    return walker.add(ex.First((call, walker.add(ex.Spread(walker.add(ex.Mapping("", keys, tuple(given.values()))))))))


def _read_initializer(walker: CSharpWalker, initializer: Node | None, made: int) -> dict[str, int]:
    """Walk an object or collection initializer, and return the values that it gives to properties."""
    given = {}
    for entry in walker.parts(initializer):
        left = entry.child_by_field_name("left") if entry.type == "assignment_expression" else None
        if left is not None:
            given[walker.text(left)] = _set_member(walker, made, left, entry.child_by_field_name("right"))
        elif entry.type == "initializer_expression":  # the arguments of an `Add`, as a key and a value
            for position, part in enumerate(walker.parts(entry)):
                visit_as(walker, part, walker.add(ex.Index(made, UNKNOWN)) if position == 1 else UNKNOWN)
        elif entry.type == "lambda_expression":  # `Add` may take a function that is not itself an element
            walker.call(walker.member(made, "Add", Space.CALLED), entry, [walker.visit(entry)], role=None)
        else:
            visit_as(walker, entry, element_of(walker, made))
    return given


def _set_member(walker: CSharpWalker, made: int, left: Node, right: Node | None) -> int:
    if left.type == "identifier":
        wanted = walker.refer(Role.READ, walker.member(made, walker.identifier(left)), left)
    else:
        wanted = index_of(walker, made, left)
    if right is not None and right.type == "initializer_expression":
        _read_initializer(walker, right, wanted)
        return UNKNOWN
    return visit_as(walker, right, wanted)


def on_with_expression(walker: CSharpWalker, node: Node) -> int:
    original, *changes = operands_of(node)
    made = walker.visit(original)
    for change in changes:
        if len(parts := operands_of(change)) == 2:
            _set_member(walker, made, *parts)
    return made


def _read_collection(walker: CSharpWalker, node: Node, wanted: int) -> int:
    items = []
    for item in operands_of(node):
        while item.type in ("collection_element", "expression_element") and item.child_count:
            item = item.children[0]
        value = visit_as(walker, item, wanted)
        items.append(walker.add(ex.Spread(value)) if item.type == "spread_element" else value)
    made = "CollectionExpression" if node.type == "collection_expression" else "Array"
    return walker.add(ex.Sequence(made, tuple(items)))


def on_array_creation_expression(walker: CSharpWalker, node: Node) -> int:
    made = type_of(walker, node.child_by_field_name("type"))
    items = next((part for part in node.named_children if part.type == "initializer_expression"), None)
    listed = visit_as(walker, items, made)
    return listed if listed and made == system_type(walker, "Array", system_type(walker, "String")) else made


def on_implicit_array_creation_expression(walker: CSharpWalker, node: Node) -> int:
    return walker.visit(node.children[-1])


def on_anonymous_object_creation_expression(walker: CSharpWalker, node: Node) -> int:
    made, name = walker.define("", "object", node), ""
    parts = [part for part in node.children if not part.is_extra]
    for part, following in pairwise(parts):
        if following.type == "=":
            name = walker.identifier(part)
        elif part.is_named or part.type == "this":
            implied = walker.identifier(simple_name(walker, part)[0]) if part.type in _CALLED_BY_NAME else ""
            field = walker.define(name or implied, "field", part, Flag.HIDDEN, made)
            walker.definitions[field].values = [walker.visit(part)]
            name = ""
    return walker.add(ex.Defined(made))


def on_tuple_expression(walker: CSharpWalker, node: Node) -> int:
    items = walker.parts(node)
    return tuple_of(walker, items, [walker.visit(item) for item in items])
