"""Reads Go's calls and type conversions.

The parser cannot tell `T(x)` from `f(x)`, or `F[T](x)` from `table[key](x)`, so the local variables decide.
"""

import re
from collections.abc import Sequence

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import CLASS_KINDS, FILE, Role
from extractors.languages.go.expressions import is_text, on_identifier, on_selector_expression, selection
from extractors.languages.go.types import BY_PACKAGE_NAME, PREDECLARED_TYPES, item_of, type_of
from extractors.languages.go.walker import GoWalker

_VERB = re.compile(r"%[-+# 0-9.]*[a-zA-Z]")
_TYPE_KINDS = CLASS_KINDS | {"type", "type_parameter"}


def on_call_expression(walker: GoWalker, node: Node) -> int:
    function, written = node.child_by_field_name("function"), walker.parts(node.child_by_field_name("arguments"))
    if function is None:
        return walker.descend(node)
    types = walker.parts(node.child_by_field_name("type_arguments"))
    if function.type == "index_expression" and not types and len(parts := walker.parts(function)) == 2:
        function, types = parts[0], parts[1:]
    name = walker.text(function) if function.type == "identifier" else ""
    if name in walker.locals:
        name = ""
    if name == "new" and written and not _may_be_type(walker, written[0]):
        return _as_value(walker, written[0])
    if name in ("new", "make") and written:
        made = type_of(walker, written[0])
        for size in written[1:]:
            walker.visit(size)
        return made
    if name in PREDECLARED_TYPES or (function.type == "parenthesized_expression" and _is_cast(walker, function)):
        return _convert(walker, function, written)
    return _read_call(walker, function, types, written, throws=name == "panic")


def _read_call(
    walker: GoWalker, function: Node, types: list[Node], written: list[Node], *, throws: bool = False
) -> int:
    if types and not _instantiates(walker, function, types):
        callee, at, given = _subscript(walker, function, *types), function, []
    else:
        callee, at = _callee(walker, function)
        given = [type_of(walker, _unwrapped(walker, argument), Role.READ) for argument in types]
    arguments = [walker.visit(argument) for argument in written]
    # The calls in a closure already count as the enclosing definition's.
    is_closure = type(walker.expressions[callee]) is ex.Defined
    call = walker.call(callee, at, arguments, (), given, None if is_closure else Role.CALL)
    if throws and arguments and _is_struct_literal(walker, arguments[0]):
        walker.refer(Role.THROWS, arguments[0], written[0])
    return _sprintf_template(walker, callee, arguments) or call


def _callee(walker: GoWalker, node: Node) -> tuple[int, Node]:
    node = _unwrapped(walker, node)
    if node.type in ("selector_expression", "qualified_type"):
        return selection(walker, node, Space.CALLED)
    if node.type not in ("identifier", "type_identifier"):
        return walker.visit(node), node
    name = walker.text(node)
    return walker.locals[name] if name in walker.locals else walker.add(ex.Name(FILE, name, Space.CALLED)), node


def _is_struct_literal(walker: GoWalker, value: int) -> bool:
    expression = walker.expressions[value]
    return type(expression) is ex.Call and type(walker.expressions[expression.callee]) is ex.ClassOf


def _sprintf_template(walker: GoWalker, callee: int, arguments: list[int]) -> int:
    """The template for a call of `fmt.Sprintf`, which is Go's string interpolation. Otherwise unknown."""
    named = walker.expressions[callee]
    if type(named) is not ex.Member or named.name != "Sprintf" or not arguments:
        return UNKNOWN
    owner, pattern = walker.expressions[named.owner], ex.text_of(walker.expressions[arguments[0]])
    fmt = ex.Module(f"{BY_PACKAGE_NAME}fmt")
    from_fmt = type(owner) is ex.First and walker.expressions[owner.alternatives[0]] == fmt
    if not from_fmt or not pattern or "%%" in pattern:
        return UNKNOWN
    texts = [walker.literal("string", text) for text in _VERB.split(pattern)]
    if len(texts) != len(arguments):
        return UNKNOWN
    parts = [part for pair in zip(arguments, texts, strict=True) for part in pair]
    return walker.add(ex.Template(tuple(parts[1:])))


# Conversions


def on_type_conversion_expression(walker: GoWalker, node: Node) -> int:
    """The parser cannot tell `F[T](x)` and `table[key](x)` from a conversion to a generic type."""
    written, operands = node.child_by_field_name("type"), walker.parts(node)[1:]
    if written is None or written.type != "generic_type" or len(parts := walker.parts(written)) != 2:
        return _convert(walker, written, operands)
    return _read_call(walker, parts[0], walker.parts(parts[1]), operands)


def _convert(walker: GoWalker, written: Node | None, operands: list[Node]) -> int:
    """A conversion has the written type, but known text stays known as `string(x)` or `[]byte(x)`."""
    values, made = [walker.visit(operand) for operand in operands], type_of(walker, written)
    keeps_text = values and is_text(walker, values[0]) and walker.text(written) in ("string", "[]byte")
    return values[0] if keeps_text else made


def _is_cast(walker: GoWalker, node: Node) -> bool:
    """Whether the callee is the `(*T)` of `(*T)(x)`, and not a local pointer to a function."""
    inner = next(iter(walker.parts(node)), node)
    operand = inner.child_by_field_name("operand") if inner.type == "unary_expression" else None
    return operand is not None and _may_be_type(walker, operand)


# Type arguments and subscripts


def on_type_instantiation_expression(walker: GoWalker, node: Node) -> int:
    """`F[T]`, and also `table[a][b]`, which the parser reads the same way."""
    return _subscript(walker, *walker.parts(node))


def _subscript(walker: GoWalker, owner: Node, *arguments: Node) -> int:
    value = _as_value(walker, owner)
    for argument in arguments:
        _as_value(walker, argument)
    return value if _instantiates(walker, owner, arguments) else item_of(walker, value)


def _unwrapped(walker: GoWalker, node: Node) -> Node:
    while node.type in ("type_elem", "parenthesized_expression") and len(parts := walker.parts(node)) == 1:
        node = parts[0]
    return node


def _instantiates(walker: GoWalker, function: Node, types: Sequence[Node]) -> bool:
    """Whether brackets hold type arguments rather than a key."""
    return function.type != "generic_type" and all(_may_be_type(walker, node) for node in (function, *types))


def _may_be_type(walker: GoWalker, node: Node) -> bool:
    """False for what must be a value: a literal, a call, or anything that starts with a local variable."""
    node = _unwrapped(walker, node)
    if node.type in ("selector_expression", "qualified_type", "unary_expression"):
        return any(_may_be_type(walker, part) for part in walker.parts(node)[:1])
    if not node.type.endswith("identifier"):
        return node.type.endswith("_type")
    if (held := walker.locals.get(walker.text(node))) is None:
        return walker.text(node) not in ("true", "false")
    expression = walker.expressions[held]
    return type(expression) is ex.Defined and walker.definitions[expression.definition].kind in _TYPE_KINDS


def _as_value(walker: GoWalker, node: Node) -> int:
    """Visit a node as a value, even if the parser took it for a type."""
    node = _unwrapped(walker, node)
    if node.type == "qualified_type":
        return on_selector_expression(walker, node)
    if node.type == "generic_type" and len(parts := walker.parts(node)) == 2:
        for key in walker.parts(parts[1]):
            _as_value(walker, key)
        return item_of(walker, _as_value(walker, parts[0]))
    return on_identifier(walker, node) if node.type == "type_identifier" else walker.visit(node)
