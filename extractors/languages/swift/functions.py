"""Defines Swift's functions, initializers, subscripts, macros and closures.

A parameter's name in the facts is its argument label, or `_` if it has none.
"""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Parameter, Passing
from extractors.languages.swift.declarations import bind_self, declare, decorate, is_in_type
from extractors.languages.swift.statements import walk_body
from extractors.languages.swift.syntax import after, child_of, children_of, tokens
from extractors.languages.swift.types import declare_type_parameters, type_of
from extractors.languages.swift.walker import Overload, SwiftWalker

# What does not tell two overloads apart, or may differ between a requirement and what meets it.
_NOISE = re.compile(r"@\w+|\b(?:any|some)\s|\b_\s+\w+\s*:|[\s!]")
_BRANCH = re.compile(rb"#e(?:lse|ndif)")


def _define(walker: SwiftWalker, name: str, kind: str, node: Node, *, has_labels: bool = True) -> int:
    body = node.child_by_field_name("body") or child_of(node, "computed_property") or child_of(node, "macro_definition")
    is_requirement = walker.definitions[walker.scope].kind == "interface"
    with walker.inside(declare(walker, name, kind, node, body)) as definition:
        definition.flags |= Flag.ABSTRACT * is_requirement
        bind_self(walker)
        decorate(walker, node)
        declare_type_parameters(walker, node)
        definition.variant = _declare_parameters(walker, node, has_labels=has_labels)
        if child_of(node, "async"):
            definition.flags |= Flag.ASYNC
            definition.variant += "async"
        result = after(node, "->")
        _tell_by_result(walker, node, result)
        definition.type = type_of(walker, result) if result or kind == "constructor" else walker.builtin("Void")
        if kind != "macro":
            walker.visit(body)
    return UNKNOWN


def _tell_by_result(walker: SwiftWalker, node: Node, result: Node | None) -> None:
    """Add the result to the variants of functions that differ in nothing else, unless an `#if` parts them."""
    definition = walker.definitions[walker.scope]
    owner = walker.definitions[definition.parent]
    where = owner.name if owner.kind == "impl" or owner.parent == FILE else str(definition.parent)
    written = "Void" if result is None else _NOISE.sub("", walker.signature_text(result, *result.byte_range))
    own = Overload(definition, written, node.start_byte)
    key = (where, definition.name, str(definition.flags & (Flag.STATIC | Flag.ABSTRACT)), definition.variant)
    group = walker.overloads.setdefault(key, [])
    if group and group[-1].result != written and not _BRANCH.search(walker.source, group[-1].start, own.start):
        for one in (*(group if group[0].definition.variant == key[-1] else group[-1:]), own):
            one.definition.variant = f"{key[-1]}->{one.result}"
    group.append(own)


def _declare_parameters(walker: SwiftWalker, node: Node, *, has_labels: bool) -> str:
    """Declare the parameters of the current scope's function, and return their labels and types as written."""
    parameters, variant, names = walker.definitions[walker.scope].parameters, [], {}
    parts = tokens(node)
    for position, part in enumerate(parts):
        if part.type == "parameter" and (written := children_of(part, "simple_identifier")):
            declared = after(part, ":")
            label = walker.identifier(written[0]) if has_labels or len(written) > 1 else "_"
            parameter = Parameter(label, type_of(walker, declared))
            value = walker.add(ex.Parameter(walker.scope, len(parameters)))
            if child_of(part, "...") or (declared is not None and declared.type == "type_pack_expansion"):
                parameter.passing, value = Passing.VARIADIC, walker.builtin("Array", parameter.type)
            elif "@autoclosure" in walker.text(child_of(part, "parameter_modifiers")):
                value, closure = parameter.type, walker.expressions[parameter.type]
                parameter.type = closure.result if type(closure) is ex.Signature else UNKNOWN
            names[walker.identifier(written[-1])] = value
            parameters.append(parameter)
            spelled = "" if declared is None else walker.signature_text(part, declared.start_byte, part.end_byte)
            variant.append(f"{label}:{_NOISE.sub('', spelled)}")
        elif part.type == "=" and parameters and position + 1 < len(parts):
            parameters[-1].passing = Passing.OPTIONAL
            parameters[-1].default = walker.visit_as(parts[position + 1], parameters[-1].type)
    walker.locals |= names
    return f"({','.join(variant)})"


def on_function_declaration(walker: SwiftWalker, node: Node) -> int:
    name = walker.identifier(node.child_by_field_name("name"))
    is_operator = not (name[:1].isalnum() or name[:1] == "_")
    return _define(walker, name, "method" if is_in_type(walker) else "function", node, has_labels=not is_operator)


def on_init_declaration(walker: SwiftWalker, node: Node) -> int:
    return _define(walker, "init", "constructor", node)


def on_deinit_declaration(walker: SwiftWalker, node: Node) -> int:
    return _define(walker, "deinit", "method", node)


def on_subscript_declaration(walker: SwiftWalker, node: Node) -> int:
    return _define(walker, "subscript", "method", node, has_labels=False)


def on_macro_declaration(walker: SwiftWalker, node: Node) -> int:
    return _define(walker, walker.identifier(child_of(node, "simple_identifier")), "macro", node)


def on_function_body(walker: SwiftWalker, node: Node) -> int:
    walk_body(walker, child_of(node, "statements"))
    return UNKNOWN


def on_lambda_literal(walker: SwiftWalker, node: Node) -> int:
    """A closure. If it names no parameters, it gets one for each of `$0`, `$1` and so on when that is read."""
    captured = {}
    for item in children_of(node.child_by_field_name("captures"), "capture_list_item"):
        if (value := item.child_by_field_name("value")) is not None:
            captured[walker.identifier(item.child_by_field_name("name"))] = walker.visit(value)
    index, header = walker.define("", "lambda", node), node.child_by_field_name("type")
    with walker.inside(index) as definition:
        walker.locals |= captured
        for part in children_of(child_of(header, "lambda_function_type_parameters"), "lambda_parameter"):
            names = children_of(part, "simple_identifier")
            name = walker.identifier(names[-1]) if names else "self"
            walker.locals[name] = walker.add(ex.Parameter(index, len(definition.parameters)))
            definition.parameters.append(Parameter("_", type_of(walker, after(part, ":"))))
        definition.type = type_of(walker, after(header, "->"))
        walk_body(walker, child_of(node, "statements"))
    return walker.add(ex.Defined(index))
