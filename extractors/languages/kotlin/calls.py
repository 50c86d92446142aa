"""Reads Kotlin's calls, lambdas and annotations."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import TRAILING, UNKNOWN, Space
from extractors.facts import Parameter, Passing, Role
from extractors.languages.kotlin.expressions import operands
from extractors.languages.kotlin.types import array_of, class_named, declared_type, type_arguments
from extractors.languages.kotlin.variables import bind_pattern
from extractors.languages.kotlin.walker import THIS, KotlinWalker

_PRECONDITIONS = frozenset({"require", "check", "assertTrue"})  # after these, the compiler takes the argument as true


def on_call_expression(walker: KotlinWalker, node: Node) -> int:
    function, suffixes = node.children[0], [node.children[-1]]
    if function.type == "call_expression" and suffixes[0].child_count == 1:
        inner = function.children[-1]  # the grammar may split `f(x) { }` into two calls
        if suffixes[0].children[0].type == "annotated_lambda" and not walker.child(inner, "annotated_lambda"):
            function, suffixes = function.children[0], [inner, *suffixes]
    callee, at = _callee(walker, function)
    given = type_arguments(walker, walker.child(suffixes[0], "type_arguments"), Role.TYPE_HINT)
    written = walker.child(suffixes[0], "value_arguments")
    name = walker.word(at)
    arguments, keywords = read_arguments(walker, written, name)
    if trailing := walker.child(suffixes[-1], "annotated_lambda"):
        label = walker.text(walker.child(trailing, "label")).rstrip("@") or name
        arguments.append(read_lambda(walker, walker.child(trailing, "lambda_literal"), label))
        keywords.append(TRAILING)
    if name in _PRECONDITIONS and (condition := walker.first_part(walker.first_part(written))):
        walker.cast(walker.casts.pop(condition.id, ({}, {}))[0], node)
    call = walker.call(callee, at, arguments, keywords, given, role=None)
    return walker.refer(Role.CALL, call, at, name if at.type == "simple_identifier" else "invoke")


def _callee(walker: KotlinWalker, function: Node) -> tuple[int, Node]:
    """What is called, and the node that names it."""
    if function.type == "simple_identifier":
        name = walker.word(function)
        if (local := walker.locals.get(name)) is None:
            return walker.name(name, Space.CALLED), function
        return local if _is_function(walker, local) else walker.add(
            ex.First((walker.name(name, Space.CALLED), local))
        ), function
    suffix = function.children[-1] if function.type == "navigation_expression" else None
    if suffix is None or (member := walker.child(suffix, "simple_identifier")) is None or walker.child(suffix, "::"):
        return walker.member(walker.visit(function), "invoke", Space.CALLED), function.children[
            -1
        ] if function.child_count else function
    owner, name = walker.visit(function.children[0]), walker.word(member)
    if _is_function(walker, local := walker.locals.get(name, UNKNOWN), with_receiver=True):
        return local, member
    return owner if name == "invoke" and _is_function(walker, owner) else walker.member(
        owner, name, Space.CALLED
    ), member


def _is_function(walker: KotlinWalker, value: int, *, with_receiver: bool = False) -> bool:
    expression = walker.expressions[value]
    if type(expression) is ex.Parameter:
        expression = walker.expressions[walker.definitions[expression.function].parameters[expression.position].type]
    if type(expression) is ex.Signature:
        return expression.has_receiver or not with_receiver
    return type(expression) is ex.Defined and not with_receiver


def read_arguments(walker: KotlinWalker, node: Node | None, label: str = "") -> tuple[list[int], list[str]]:
    """The arguments, and the names of the last ones. A named argument before a positional one is in its own place."""
    arguments, keywords = [], []
    for argument in walker.children(node, "value_argument"):
        parts = walker.parts(argument)
        if len(parts) > 1 and walker.child(argument, "="):
            keywords.append(walker.word(parts[-2]))
        else:
            keywords.clear()
        is_lambda = bool(parts) and parts[-1].type == "lambda_literal"
        arguments.append(
            read_lambda(walker, parts[-1], label) if is_lambda else walker.visit(parts[-1] if parts else None)
        )
    return arguments, keywords


def construct(walker: KotlinWalker, made: int, at: Node, written: Node | None) -> int:
    return walker.call(walker.add(ex.ClassOf(made)), at, *read_arguments(walker, written))


def on_spread_expression(walker: KotlinWalker, node: Node) -> int:
    """`*items` passes a whole array, which is how Java writes it too."""
    return array_of(walker, walker.method_result(walker.visit_first(node), "get", walker.literal("int")))


def on_infix_expression(walker: KotlinWalker, node: Node) -> int:
    first, steps = operands(walker, node)
    if not steps:
        return walker.descend(node)
    value = walker.visit(first)
    for name, right in steps:
        value = walker.call(walker.member(value, walker.word(name), Space.CALLED), name, [walker.visit(right)])
    return value


def on_lambda_literal(walker: KotlinWalker, node: Node) -> int:
    return read_lambda(walker, node, "")


def read_lambda(walker: KotlinWalker, node: Node | None, label: str) -> int:
    if node is None:
        return UNKNOWN
    index = walker.define("", "lambda", node)
    walker.labels[index] = label
    with walker.inside(index) as definition:
        walker.locals.pop(THIS, None)
        if written := walker.child(node, "lambda_parameters"):
            for position, pattern in enumerate(walker.parts(written)):
                name = walker.word(walker.child(pattern, "simple_identifier"))
                definition.parameters.append(Parameter(name, declared_type(walker, pattern)))
                bind_pattern(walker, pattern, walker.add(ex.Parameter(index, position)), is_typed=True)
        elif not walker.child(node, "->"):
            definition.parameters.append(Parameter("it", UNKNOWN, Passing.OPTIONAL, walker.locals.get("it", UNKNOWN)))
            walker.locals["it"] = walker.add(ex.Parameter(index, 0))
        definition.values.append(walker.visit(walker.child(node, "statements")))
        for unparsed in walker.children(node, "ERROR"):
            walker.visit(unparsed)
    return walker.add(ex.Defined(index))


def read_annotations(walker: KotlinWalker, node: Node, role: int, arguments_from: Node | None = None) -> list[int]:
    """Each annotation of `@A` or `@[A B]` as a call of its type. `arguments_from` holds a misparsed one's argument."""
    found = []
    for written in walker.children(node, "user_type", "constructor_invocation"):
        names = walker.children(walker.child(written, "user_type") or written, "type_identifier")
        arguments, keywords = read_arguments(walker, walker.child(written, "value_arguments"))
        arguments += walker.visit_parts(arguments_from)
        if names:
            named = walker.refer(role, class_named(walker, [walker.word(name) for name in names]), names[-1])
            found.append(walker.call(named, names[-1], arguments, keywords, role=None))
    return found


def on_annotation(walker: KotlinWalker, node: Node) -> int:
    read_annotations(walker, node, Role.READ)
    return UNKNOWN
