"""Kotlin's signatures and calls."""

from tree_sitter import Node

from pipeline.review.signatures.fit import Arguments, Parameter, Signature
from pipeline.review.signatures.syntax import Syntax, Target, members, parts, text

_CONSTRUCTORS = ("primary_constructor", "secondary_constructor")


def _name(declaration: Node) -> str:
    names = parts(declaration, "simple_identifier", "type_identifier")
    cls = declaration.parent and declaration.parent.parent
    return text(names[0]).strip("`") if names else _name(cls) if cls else ""


def _signatures(declaration: Node) -> list[Signature] | None:
    if declaration.type == "function_declaration":
        words = {text(one) for modifiers in parts(declaration, "modifiers") for one in parts(modifiers)}
        return None if words & {"override", "actual"} else [_signature(declaration)]  # those inherit their defaults
    cls = declaration if declaration.type == "class_declaration" else declaration.parent and declaration.parent.parent
    body = next(iter(parts(cls, "class_body")), None)
    if any(one.type == "companion_object" and "invoke" in text(one) for one in members(body)):
        return None
    return [_signature(one) for one in (*parts(cls), *members(body)) if one.type in _CONSTRUCTORS] or [Signature()]


def _signature(declaration: Node) -> Signature:
    """The parameters after a `vararg` can only be given by name."""
    listed = next(iter(parts(declaration, "function_value_parameters")), declaration)
    receiver = [Parameter("this")] * len(parts(declaration, "receiver_type"))
    parameters, takes_more = list(receiver), False
    for written in parts(listed, "parameter", "class_parameter"):
        modifiers = [*parts(written, "modifiers"), *filter(None, [written.prev_named_sibling])]
        is_variadic = any(one.type.endswith("modifiers") and "vararg" in text(one).split() for one in modifiers)
        has_default = any(one and one.type == "=" for one in (*written.children, written.next_sibling))
        takes_more |= is_variadic
        parameters.append(Parameter(_name(written), not (has_default or is_variadic), not takes_more, by_name=True))
    return Signature(tuple(parameters), takes_more, has_receiver=bool(receiver))


def _arguments(name: Node, target: Target) -> list[Arguments]:
    named = name.parent.parent if name.parent and name.parent.type == "navigation_suffix" else name
    call = named.parent if named else None
    if call and call.type == "user_type" and call.parent:
        call = call.parent
    if not call or call.has_error or text(name).strip("`") != (target.owner if target.constructs else target.name):
        return []
    if call.type not in ("call_expression", "constructor_invocation"):
        return []
    outer = call.parent if call.parent and call.parent.type == "call_expression" else None
    suffixes = [call, *parts(call, "call_suffix")]
    written = [one for suffix in suffixes for listed in parts(suffix, "value_arguments") for one in parts(listed)]
    names = [text(parts(one)[0]) if any(part.type == "=" for part in one.children) else "" for one in written]
    count = max((at + 1 for at, keyword in enumerate(names) if not keyword), default=0)
    has_lambda = any(parts(one, "annotated_lambda") for one in (*suffixes, *parts(outer, "call_suffix")))
    spreads = any(parts(one, "spread_expression") for one in written)
    return [Arguments(count - spreads * bool(count), tuple(names[count:]), spreads, may_name_more=has_lambda)]


SYNTAX = Syntax(
    {"class_declaration", "function_declaration", "secondary_constructor"},
    _signatures,
    _arguments,
    name=_name,
    has_overloads=True,
)
