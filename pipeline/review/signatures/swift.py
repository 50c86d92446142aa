"""Swift's signatures and calls. A parameter with a label is passed only by that name."""

from tree_sitter import Node

from pipeline.review.signatures.fit import Arguments, Parameter, Signature
from pipeline.review.signatures.syntax import Syntax, Target, ending_in, field_text, parts, text


def _signatures(declaration: Node) -> list[Signature] | None:
    parameters: list[Parameter] = []
    for part in declaration.children:
        if part.type == "parameter":
            if any(token.type == "..." for token in part.children):
                return None
            names = [text(name).strip("`") for name in parts(part, "simple_identifier")]
            has_label = names[0] != "_"
            parameters.append(Parameter(names[0 if has_label else -1], by_position=not has_label, by_name=has_label))
        elif part.type == "=" and parameters:
            parameters[-1] = parameters[-1]._replace(required=False)
    return [Signature(tuple(parameters))]


def _arguments(name: Node, target: Target) -> list[Arguments]:
    callee = ending_in(name, "navigation_suffix", "navigation_expression", "prefix_expression")
    suffix = callee.next_named_sibling
    is_meant = text(name).strip("`") == target.name or (target.constructs and text(name) == target.owner)
    if not is_meant or suffix is None or suffix.type != "call_suffix" or suffix.has_error:
        return []
    written = [one for listed in parts(suffix, "value_arguments") for one in parts(listed, "value_argument")]
    if any(one.child_by_field_name("value") is None for one in written):  # `add(_:to:)` only names the function
        return []
    labels = tuple(filter(None, (field_text(one, "name").strip("`") for one in written)))
    following = suffix.parent and suffix.parent.next_named_sibling
    # A trailing closure may be for any parameter, with a label or without.
    trails = bool(parts(suffix, "lambda_literal")) or (following is not None and following.type == "call_suffix")
    return [Arguments(len(written) - len(labels), labels, may_be_more=trails, may_name_more=trails)]


SYNTAX = Syntax(
    {"function_declaration", "protocol_function_declaration", "init_declaration"},
    _signatures,
    _arguments,
    name=lambda declaration: field_text(declaration, "name").strip("`"),
    has_overloads=True,
)
