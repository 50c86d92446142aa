"""Narrows the types of variables and fields by `instanceof`, `typeof` and type guards."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.languages.typescript.annotations import PRIMITIVES
from extractors.languages.typescript.syntax import unwrapped
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.writer import Locals

_PATH = re.compile(r"[\w$#.?!]+")
# Only calls with names like these are treated as type guards, which saves resolving all other conditions.
_GUARD_PREFIXES = ("is", "has", "can", "check", "assert", "instanceOf")
_ASSERTIONS = frozenset({"assert", "ok", "invariant"})
_EQUALITY = {"===": True, "==": True, "!==": False, "!=": False}
_OF_ARGUMENT, _OF_RECEIVER = "[argument]", "[receiver]"  # members of the stubs' Boolean


def on_type_predicate(walker: TypeScriptWalker, node: Node) -> int:
    """`x is T` is a `Boolean` whose type arguments say what it proves of the first argument or of the receiver."""
    name, proven = walker.field_text(node, "name"), walker.visit_field(node, "type")
    function = node.parent
    while function is not None and function.type in ("asserts", "asserts_annotation", "type_predicate_annotation"):
        function = function.parent
    first = walker.first_part(function and function.child_by_field_name("parameters"))
    is_first = walker.text(first and first.child_by_field_name("pattern")) == name
    carried = (UNKNOWN, proven) if name == "this" else (proven,) if is_first else ()
    return walker.instance(walker.dotted("Boolean"), carried)


def note_guard(walker: TypeScriptWalker, node: Node, function: Node, name: str, call: int) -> None:
    """Remember a call that may be a type guard. If it is a statement, it is an assertion and holds from here on."""
    if name not in _ASSERTIONS and not name.lstrip("_").startswith(_GUARD_PREFIXES):
        return
    tested = walker.first_part(node.child_by_field_name("arguments"))
    if tested is not None:
        walker.guards[node.id] = tested, walker.member(call, _OF_ARGUMENT)
    else:
        walker.guards[node.id] = function.child_by_field_name("object"), walker.member(call, _OF_RECEIVER)
    if node.parent is not None and node.parent.type == "expression_statement":
        walker.locals.update(narrowed(walker, tested if name in _ASSERTIONS else node, holds=True))


def narrowed(walker: TypeScriptWalker, condition: Node | None, *, holds: bool, depth: int = 6) -> Locals:
    """The new values of the variables and fields that a condition narrows when it holds, or when it fails."""
    condition = unwrapped(walker, condition)
    if condition is None or depth < 0:
        return {}
    if condition.id in walker.guards:
        return _proven(walker, *walker.guards[condition.id], holds=holds)
    operator = walker.field_text(condition, "operator")
    left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
    if operator == "!":
        return narrowed(walker, condition.child_by_field_name("argument"), holds=not holds, depth=depth)
    if operator in ("&&", "||"):
        first = narrowed(walker, left, holds=holds, depth=depth - 1)
        if holds != (operator == "&&"):  # either side may have decided
            second = narrowed(walker, right, holds=holds, depth=0) if first else {}
            return {key: walker.union((first[key], second[key])) for key in first if key in second}
        outer, walker.locals = walker.locals, walker.locals | first if first else walker.locals
        second, walker.locals = narrowed(walker, right, holds=holds, depth=depth - 1), outer
        return first | second
    if operator == "instanceof" and _PATH.fullmatch(walker.text(right)):
        return _proven(walker, left, walker.instance(walker.dotted(walker.text(right))), holds=holds)
    if operator in _EQUALITY and left is not None and walker.field_text(left, "operator") == "typeof":
        name = PRIMITIVES.get(walker.text(right)[1:-1], "null")
        if name != "null":
            tested = left.child_by_field_name("argument")
            return _proven(walker, tested, walker.literal(name), holds=holds == _EQUALITY[operator])
    return {}


def _proven(walker: TypeScriptWalker, tested: Node | None, of_type: int, *, holds: bool) -> Locals:
    if tested is None or tested.type not in ("identifier", "member_expression", "this"):
        return {}
    if not _PATH.fullmatch(path := walker.text(tested)):
        return {}
    key, *names = path.replace("?", "").replace("!", "").split(".")
    value = walker.locals[key] if key in walker.locals else walker.name(key)
    for name in names:
        value = walker.member(value, name)
        value = walker.locals.get(key := f"narrowed {value}", value)
    if key == "this" or isinstance(walker.expressions[value], (ex.Literal, ex.Template)):
        return {}
    proves_class = holds and type(walker.expressions[of_type]) is ex.Instance
    if type(walker.expressions[value]) is ex.Name and not proves_class:
        return {}  # as a local variable, a constant would lose its `references` edges
    return {key: walker.add((ex.Only if holds else ex.Without)(value, of_type))}


def widened(walker: TypeScriptWalker, value: int) -> int:
    """What a variable held before conditions narrowed it."""
    while isinstance(held := walker.expressions[value], (ex.Only, ex.Without)):
        value = held.value
    return value
