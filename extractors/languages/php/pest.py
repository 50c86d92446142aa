"""Names the closures that are Pest's tests, so that each is a node which the runner can select."""

from tree_sitter import Node

from extractors.facts import FILE
from extractors.languages.php.walker import PhpWalker
from extractors.writer import MAX_NAME

_PREFIXES = {"test": "", "it": "it "}


def test_name(walker: PhpWalker, closure: Node) -> str:
    """`it adds` for the closure in `it('adds', ...)`. Any other closure has no name."""
    if walker.enclosing != FILE or (argument := closure.parent) is None or argument.type != "argument":
        return ""
    call = argument.parent and argument.parent.parent
    prefix = None if call is None else _PREFIXES.get(walker.field_text(call, "function"))
    description = walker.first_part(walker.first_part(argument.parent))
    if prefix is None or description is None or description.type not in ("string", "encapsed_string"):
        return ""
    return prefix + walker.text(description)[1:-1].replace("\\'", "'")[: 2 * MAX_NAME]
