"""C's signatures and calls. Those of C++ are not checked, since a header may add overloads and default arguments."""

from tree_sitter import Node

from extractors.languages.cpp.types import declarator
from pipeline.review.signatures.fit import Arguments, Parameter, Signature
from pipeline.review.signatures.syntax import Syntax, Target, parts, text


def _name(declaration: Node) -> str:
    return text(declarator(declaration.child_by_field_name("declarator")).name)


def _signatures(declaration: Node) -> list[Signature] | None:
    function = declarator(declaration.child_by_field_name("declarator")).function
    listed = parts(function.child_by_field_name("parameters")) if function else []
    named = [one for one in listed if one.type == "parameter_declaration" and text(one) != "void"]
    # `f()` takes any arguments, and a parameter without a name may be a macro for several.
    if not listed or any(one.type == "identifier" for one in listed) or not all(map(_name, named)):
        return None
    return [Signature(tuple(Parameter(_name(one)) for one in named), listed[-1].type == "variadic_parameter")]


def _arguments(name: Node, target: Target) -> list[Arguments]:
    call = name.parent
    if not call or call.type != "call_expression" or call.has_error or text(name) != target.name:
        return []
    given = parts(call.child_by_field_name("arguments"))
    # A macro may stand for several arguments.
    return [Arguments(len(given), may_be_more=any(text(one).partition("(")[0].isupper() for one in given))]


SYNTAX = Syntax({"function_definition"}, _signatures, _arguments, _name)
