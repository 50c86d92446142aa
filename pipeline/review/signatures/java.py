"""Java's signatures and calls."""

import re

from tree_sitter import Node

from pipeline.review.signatures.fit import Arguments, Parameter, Signature
from pipeline.review.signatures.syntax import Syntax, Target, ancestors, ending_in, field_text, members, parts, text

_CLASSES = ("class_declaration", "record_declaration", "enum_declaration")
_LOMBOK = re.compile(r"@(?:lombok\.)?(\w+ArgsConstructor|Data|Value|SuperBuilder|Builder|StandardException)\b")


def _signatures(declaration: Node) -> list[Signature] | None:
    if declaration.type == "method_declaration":
        return [_signature(declaration)]
    cls = next((one for one in (declaration, *ancestors(declaration)) if one.type in _CLASSES), None)
    if not cls:
        return None
    own = [one for one in members(cls.child_by_field_name("body")) if one.type == "constructor_declaration"]
    own += [cls] * (cls.type == "record_declaration")
    marks = {mark for one in parts(cls, "modifiers") for mark in _LOMBOK.findall(text(one))}
    # The last three write a constructor only for a class that has none.
    if marks - {"NoArgsConstructor", *(("Data", "Value", "Builder") if own else ())}:
        return None
    return [*map(_signature, own), *[Signature()] * (not own or "NoArgsConstructor" in marks)]


def _signature(declaration: Node) -> Signature:
    listed = declaration.child_by_field_name("parameters")
    parameters = tuple(Parameter(field_text(one, "name")) for one in parts(listed, "formal_parameter"))
    return Signature(parameters, takes_more=bool(parts(listed, "spread_parameter")))


def _arguments(name: Node, target: Target) -> list[Arguments]:
    call = ending_in(name, "scoped_type_identifier", "generic_type").parent
    if not call or call.has_error:
        return []
    if call.type == "method_invocation":
        is_meant = not target.constructs and name == call.child_by_field_name("name") and text(name) == target.name
    elif call.type == "object_creation_expression":
        is_meant = target.constructs and text(name) == target.owner
    else:
        is_meant = target.constructs and call.type in ("explicit_constructor_invocation", "enum_constant")
    count = len(parts(call.child_by_field_name("arguments")))
    return [Arguments(count, on_object=False)] if is_meant else []  # Java passes a Kotlin extension's receiver


SYNTAX = Syntax(
    {*_CLASSES, "method_declaration", "constructor_declaration", "compact_constructor_declaration"},
    _signatures,
    _arguments,
    has_overloads=True,
)
