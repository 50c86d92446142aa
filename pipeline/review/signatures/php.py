"""PHP's signatures and calls. A function may be given more arguments than it declares."""

from tree_sitter import Node

from pipeline.review.signatures.fit import Arguments, Parameter, Signature
from pipeline.review.signatures.syntax import Syntax, Target, field_text, parts, text

_FUNCTIONS = ("function_definition", "method_declaration")
_CALLS = (
    *("function_call_expression", "member_call_expression", "nullsafe_member_call_expression"),
    *("scoped_call_expression", "object_creation_expression"),
)


def _signatures(declaration: Node) -> list[Signature] | None:
    if declaration.type not in _FUNCTIONS:
        methods = parts(declaration.child_by_field_name("body"), "method_declaration")
        own = [one for one in methods if field_text(one, "name").lower() == "__construct"]
        return _signatures(own[0]) if own else [Signature(takes_more=True, takes_any_name=True)]  # it may be inherited
    listed = declaration.child_by_field_name("parameters")
    parameters = [
        Parameter(field_text(one, "name").lstrip("&$ "), not one.child_by_field_name("default_value"), by_name=True)
        for one in parts(listed, "simple_parameter", "property_promotion_parameter")
    ]
    return [Signature(tuple(parameters), takes_more=True, takes_any_name=bool(parts(listed, "variadic_parameter")))]


def _arguments(name: Node, target: Target) -> list[Arguments]:
    callee = name
    while callee.parent and callee.parent.type in ("namespace_name", "qualified_name", "relative_name"):
        callee = callee.parent
    call, written = callee.parent, text(callee).rpartition("\\")[2].lower()
    if not call or call.has_error or call.type not in _CALLS:
        return []
    is_new = call.type == "object_creation_expression"
    if written not in ((target.owner.lower(), "self") if is_new and target.constructs else (target.name.lower(),)):
        return []
    listed = next(iter(parts(call, "arguments")), None)
    if parts(listed, "variadic_placeholder"):
        return []
    given = parts(listed, "argument")
    names = tuple(filter(None, (field_text(one, "name") for one in given)))
    spreads = sum(bool(parts(one, "variadic_unpacking")) for one in given)
    return [Arguments(len(given) - len(names) - spreads, names, may_be_more=spreads > 0, may_name_more=spreads > 0)]


SYNTAX = Syntax({*_FUNCTIONS, "class_declaration"}, _signatures, _arguments)
