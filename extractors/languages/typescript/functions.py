"""Reads TypeScript's functions: their parameters, results and bodies.

A body is walked at the end of the block around it, so that it sees the names that are declared below it.
"""

from functools import partial

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Definition, Flag, Parameter, Passing, Role
from extractors.languages.typescript.annotations import declare_type_parameters, type_parameter_locals
from extractors.languages.typescript.declarations import decorate, describe_declaration
from extractors.languages.typescript.jsdoc import RESULT, documented_types
from extractors.languages.typescript.patterns import unpack
from extractors.languages.typescript.syntax import FUNCTIONS, member_name
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.writer import Locals


def on_function_expression(walker: TypeScriptWalker, node: Node) -> int:
    whole = walker.named_callbacks.pop(node.id, node)
    name = member_name(walker, whole.child_by_field_name("name") or whole.child_by_field_name("key"))
    if name:  # only its own body sees the name
        index = walker.define(name, "function", whole, parent=walker.define("", "block", node))
        describe_declaration(walker, index, whole, node.child_by_field_name("body"))
        if walker.enclosing == FILE:  # as in `memo(function Row() {})`, where no name can refer to it
            walker.refer(Role.READ, walker.add(ex.Defined(index)), node, name)
    else:
        index = walker.define("", "lambda", node)
    walker.awaiting_type[index] = []
    return read_function(walker, index, node, own_name(walker, index, node))


def name_callback(walker: TypeScriptWalker, call: Node, callback: Node | None) -> None:
    """Note the name for a callback, so that `const save = useCallback(() => {})` defines the function `save`."""
    whole = call.parent
    if callback is not None and whole is not None and whole.type in ("variable_declarator", "pair"):
        walker.named_callbacks[callback.id] = whole


def own_name(walker: TypeScriptWalker, index: int, node: Node) -> Locals:
    """The local variable by which a named function expression can call itself."""
    name = walker.field_text(node, "name") if node.type in FUNCTIONS else ""
    return {name: walker.add(ex.Defined(index))} if name else {}


def on_function_type(walker: TypeScriptWalker, node: Node) -> int:
    index = walker.define("", "lambda", node)
    read_function(walker, index, node)
    definition = walker.definitions[index]
    return walker.add(ex.Signature(tuple([parameter.type for parameter in definition.parameters]), definition.type))


def read_function(
    walker: TypeScriptWalker, index: int, node: Node, own: Locals | None = None, expected: int = UNKNOWN
) -> int:
    """Fill in a function's definition, and return it as a value.

    `own` holds the names that only its body sees, such as `this`.
    """
    definition, holder = walker.definitions[index], walker.holder
    definition.expected = expected
    own = dict(own or {})
    if node.type != "arrow_function":
        own = {"this": UNKNOWN, "arguments": UNKNOWN} | own
    if _is_async(walker, node):
        definition.flags |= Flag.ASYNC
    walker.holder = 0
    with walker.inside(index):
        if walker.enclosing == FILE and holder and not walker.definitions[holder].flags & Flag.HIDDEN:
            walker.enclosing = holder  # `const Row = memo(() => ...)`
        walker.locals.update(own)
        definition.type_parameters = declare_type_parameters(walker, index, node)
        documented = documented_types(walker, definition.doc)
        if definition.type_parameters:
            own |= type_parameter_locals(walker, node)
        own |= _read_parameters(walker, index, node, documented)
        written = walker.visit_field(node, "return_type") or walker.visit_field(node, "type")
        definition.type = written or documented.get(RESULT, UNKNOWN)
        if (body := node.child_by_field_name("body")) is not None:
            walker.defer(own, partial(_walk_body, walker, definition, body))
    walker.holder = holder
    return walker.add(ex.Defined(index))


def _is_async(walker: TypeScriptWalker, node: Node) -> bool:
    if walker.source.startswith(b"(", node.start_byte):  # most arrow functions; listing the children is slower
        return False
    return "async" in [child.type for child in node.children]


def _walk_body(walker: TypeScriptWalker, definition: Definition, body: Node) -> None:
    holder, walker.holder = walker.holder, 0
    if body.type == "statement_block":
        walker.descend(body)
    else:
        _add_result(walker, walker.visit(body))
    if definition.name and definition.expected and not definition.type and not definition.flags & Flag.ASYNC:
        definition.type = walker.add(ex.First((walker.result_of(definition.expected), walker.union(definition.values))))
    walker.holder = holder


# Results


def _add_result(walker: TypeScriptWalker, value: int) -> None:
    """Record a result of the function that is being walked."""
    definition = walker.definitions[walker.scope]
    if value and walker.scope != FILE:
        if isinstance(walker.expressions[value], (ex.Defined, ex.Sequence, ex.Union)):
            walker.expect(value, walker.awaited(definition.type or walker.result_of(definition.expected)))
        definition.values.append(walker.awaited(value) if definition.flags & Flag.ASYNC else value)


def on_return_statement(walker: TypeScriptWalker, node: Node) -> int:
    _add_result(walker, walker.visit_first(node))
    return UNKNOWN


def on_yield_expression(walker: TypeScriptWalker, node: Node) -> int:
    value = walker.visit_first(node)
    if any(child.type == "*" for child in node.children):
        value = walker.element_of(value)
    _add_result(walker, walker.add(ex.Sequence("Generator", (value,))))
    return UNKNOWN


# Parameters


def _read_parameters(walker: TypeScriptWalker, index: int, node: Node, documented: dict[str, int]) -> Locals:
    """Record a function's parameters, and return the names that they declare."""
    own: Locals = {}

    def declare(walker: TypeScriptWalker, name: Node, value: int) -> None:
        own[walker.text(name)] = walker.locals[walker.text(name)] = value

    declared, single = walker.definitions[index].parameters, node.child_by_field_name("parameter")
    for child in [single] if single else walker.parts(node.child_by_field_name("parameters")):
        pattern = child.child_by_field_name("pattern") or child.child_by_field_name("left") or child
        annotated = walker.visit_field(child, "type") or (documented.get(walker.text(pattern), 0) if documented else 0)
        default = walker.visit_field(child, "value") or walker.visit_field(child, "right")
        if decorators := child.children_by_field_name("decorator"):
            _decorate_parameter(walker, index, decorators)
        if pattern.type == "this":
            declare(walker, pattern, annotated)
        elif pattern.type == "rest_pattern":
            declared += _rest_parameters(walker, walker.text(walker.first_part(pattern)), annotated)
            unpack(walker, walker.first_part(pattern), annotated or walker.add(ex.Sequence("Array", ())), declare)
        else:
            optional = pattern != child and (child.type != "required_parameter" or default)
            name = walker.text(pattern) if pattern.type == "identifier" else ""
            walker.expect(default, annotated)
            unpack(walker, pattern, walker.add(ex.Parameter(index, len(declared))), declare)
            declared.append(Parameter(name, annotated, Passing.OPTIONAL if optional else Passing.REQUIRED, default))
    return own


def _decorate_parameter(walker: TypeScriptWalker, function: int, decorators: list[Node]) -> None:
    """Record references to a parameter's decorators, but keep them out of the function's `decorators`."""
    own = list(walker.definitions[function].decorators)
    decorate(walker, function, decorators)
    walker.definitions[function].decorators = own


def _rest_parameters(walker: TypeScriptWalker, name: str, annotated: int) -> list[Parameter]:
    written = walker.expressions[annotated]
    if type(written) is ex.Tuple:
        return [Parameter(name, item) for item in written.items]
    item = written.items[0] if type(written) is ex.Sequence else walker.element_of(annotated)
    return [Parameter(name, item, Passing.VARIADIC)]
