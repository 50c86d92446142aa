"""Reads Rust's names, fields, closures, operators and literals."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Parameter, Role
from extractors.languages.rust.patterns import item_of, match_pattern
from extractors.languages.rust.types import future_of, last_name, path_of, type_of
from extractors.languages.rust.walker import RustWalker
from extractors.writer import MAX_ITEMS

_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})
_INTEGER_SUFFIX = re.compile(r"[iu](?:\d+|size)$")


# Names and members


def on_identifier(walker: RustWalker, node: Node) -> int:
    name = walker.text(node)
    value = walker.locals.get(name)
    if value is not None and not name[:1].isupper():
        return walker.completed.get(value, value)
    return incomplete_value(walker) if name == "None" else on_scoped_identifier(walker, node)


def on_self(walker: RustWalker, node: Node) -> int:
    return walker.locals.get("self", UNKNOWN)


def on_scoped_identifier(walker: RustWalker, node: Node) -> int:
    name_node = last_name(node)
    name = walker.text(name_node)
    space = Space.CALLED if name[:1].islower() else Space.VALUE  # a function, and not a module of its name
    value = walker.refer(Role.READ, path_of(walker, node, space), name_node, name)
    refer_to_owner(walker, node)
    if name[:1].isupper() and not name.isupper():  # a unit struct's name is its one value
        return walker.first_of(walker.instance(value), value)
    return value


def refer_to_owner(walker: RustWalker, path: Node) -> None:
    owner = path.child_by_field_name("path")
    if owner is not None and (name := walker.text(at := last_name(owner)))[:1].isupper():
        walker.refer(Role.READ, path_of(walker, owner, Space.TYPE), at, name)


def incomplete_value(walker: RustWalker, container: str = "") -> int:
    """A new value whose type a later statement may complete. It is not shared with equal expressions."""
    walker.expressions.append(ex.Sequence(container, ()) if container else ex.Literal("Option"))
    walker.incomplete[len(walker.expressions) - 1] = container
    return len(walker.expressions) - 1


def on_field_expression(walker: RustWalker, node: Node) -> int:
    owner, field = walker.visit_field(node, "value"), node.child_by_field_name("field")
    if not owner or field is None:
        return UNKNOWN
    name = walker.text(field)
    value = walker.refer(Role.READ, walker.member(owner, name), field, name)
    return walker.first_of(value, item_of(walker, owner, int(name))) if name.isdecimal() and len(name) < 4 else value


def on_generic_function(walker: RustWalker, node: Node) -> int:
    return walker.visit_field(node, "function")


def on_index_expression(walker: RustWalker, node: Node) -> int:
    parts = walker.parts(node)
    values = [walker.visit(part) for part in parts]
    if len(values) != 2 or not values[0]:
        return UNKNOWN
    return values[0] if parts[1].type == "range_expression" else walker.add(ex.Index(*values))


# Closures


def on_closure_expression(walker: RustWalker, node: Node) -> int:
    index = walker.define("", "lambda", node)
    with walker.inside(index) as definition:
        parameters = node.child_by_field_name("parameters")
        for child in parameters.children if parameters else ():
            if child.type not in ("|", ",") and not child.is_extra:
                declare_parameter(walker, index, child)
        definition.type = type_of(walker, node.child_by_field_name("return_type"))
        definition.values.append(walker.visit_field(node, "body"))
    return walker.add(ex.Defined(index))


def declare_parameter(walker: RustWalker, function: int, node: Node) -> None:
    pattern = node.child_by_field_name("pattern") if node.type == "parameter" else node
    declared = type_of(walker, node.child_by_field_name("type")) if node.type == "parameter" else UNKNOWN
    parameters = walker.definitions[function].parameters
    value = walker.add(ex.Parameter(function, len(parameters)))
    parameters.append(Parameter(walker.text(pattern)[:100], declared))
    match_pattern(walker, pattern, value)
    if declared and pattern is not None and pattern.type == "tuple_struct_pattern":
        _unwrap_extractor(walker, pattern, declared)


def _unwrap_extractor(walker: RustWalker, pattern: Node, declared: int) -> None:
    """In `State(pool): State<Pool>`, assume that the wrapper from another crate holds its one type argument."""
    parts, wrapper = walker.parts(pattern), walker.expressions[declared]
    name = walker.text(parts[-1]).removeprefix("mut ")
    if len(parts) == 2 and type(wrapper) is ex.Instance and len(wrapper.type_arguments) == 1 and name in walker.locals:
        walker.locals[name] = walker.first_of(walker.locals[name], *wrapper.type_arguments)


# Operators


def values_in(walker: RustWalker, node: Node | None) -> list[int]:
    return [walker.visit(part) for part in walker.parts(node) if part.type != "attribute_item"]


def last_value(walker: RustWalker, node: Node) -> int:
    values = values_in(walker, node)
    return values[-1] if values else UNKNOWN


def on_unary_expression(walker: RustWalker, node: Node) -> int:
    """One `*` usually undoes a reference, which changes nothing here. A second one opens a smart pointer."""
    value = last_value(walker, node)
    return _through(walker, value, "deref") if walker.source.startswith(b"**", node.start_byte) else value


def _through(walker: RustWalker, value: int, member: str) -> int:
    return walker.add(ex.Through(value, member)) if value else UNKNOWN


def on_try_expression(walker: RustWalker, node: Node) -> int:
    return _through(walker, last_value(walker, node), "unwrap")


def on_await_expression(walker: RustWalker, node: Node) -> int:
    return _through(walker, last_value(walker, node), "__await")


def on_async_block(walker: RustWalker, node: Node) -> int:
    return future_of(walker, last_value(walker, node))


def on_binary_expression(walker: RustWalker, node: Node) -> int:
    left, right = walker.visit_field(node, "left"), walker.visit_field(node, "right")
    operator = walker.field_text(node, "operator")
    if operator in _TESTS:
        return walker.literal("bool")
    return walker.add(ex.Template((left, right) if operator == "+" else (left, UNKNOWN)))


def on_type_cast_expression(walker: RustWalker, node: Node) -> int:
    value = walker.visit_field(node, "value")
    return type_of(walker, node.child_by_field_name("type")) or value


def on_range_expression(walker: RustWalker, node: Node) -> int:
    return walker.instance(walker.standard("ops", "Range"), values_in(walker, node)[:1])


# Literals


def on_string_literal(walker: RustWalker, node: Node) -> int:
    if walker.source.startswith(b"b", node.start_byte):
        return walker.add(ex.Sequence("slice", (walker.literal("u8"),)))
    return walker.literal("str", string_text(walker, node))


def string_text(walker: RustWalker, node: Node) -> str:
    return "".join(map(walker.text, node.named_children))


def on_integer_literal(walker: RustWalker, node: Node) -> int:
    text = walker.text(node)
    suffix = _INTEGER_SUFFIX.search(text)
    return walker.literal(suffix[0], text[: suffix.start()]) if suffix else walker.literal("i32", text)


def on_float_literal(walker: RustWalker, node: Node) -> int:
    return walker.literal("f64")


def on_boolean_literal(walker: RustWalker, node: Node) -> int:
    return walker.literal("bool", walker.text(node))


def on_char_literal(walker: RustWalker, node: Node) -> int:
    return walker.literal("u8" if walker.source.startswith(b"b", node.start_byte) else "char")


def on_tuple_expression(walker: RustWalker, node: Node) -> int:
    return walker.add(ex.Tuple(tuple(values_in(walker, node)[:MAX_ITEMS])))


def on_array_expression(walker: RustWalker, node: Node) -> int:
    count = 1 if node.child_by_field_name("length") else MAX_ITEMS
    return walker.add(ex.Sequence("slice", tuple(values_in(walker, node)[:count])))
