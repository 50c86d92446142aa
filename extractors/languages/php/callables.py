"""Reads the strings and arrays that name a class, a function or a method."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Role
from extractors.languages.php.walker import COMPUTED, PhpWalker

OWN_COMPUTED = f"$this->{COMPUTED}"  # what `unresolved` shows for a name that may be any method of the enclosing class
PARTLY_NAMED = "a computed method"  # the name of the reference to an object and the string that names its method
_RELATIVE = ("self", "static", "parent")
# As in `'App\Cart'`, `'App\Cart::add'` and `'self::add'`.
_CLASS_NAME = re.compile(r"\\?((?>[A-Z]\w*+\\)*+[A-Z]\w*+|self|static|parent)(?:(?:::|@)(\w++))?")
_METHOD_SUFFIX = re.compile(r"::(\w*+)")
_FUNCTION_NAME = re.compile(r"\\?(?>[^\W\d]\w*+\\)*+[^\W\d]\w*+")
# Functions that may be given the name of another function in a string.
TAKES_CALLBACK = re.compile(
    r"call_user_func\w*|array_(map|filter|walk\w*|reduce|u\w+)|u[ak]?sort|preg_replace_callback|ob_start"
    r"|(set|register)_\w*(handler|function|hook)|spl_autoload_register|add_(action|filter|shortcode)"
)


def refer_to_named(walker: PhpWalker, text: str, node: Node) -> None:
    """Refer to the class or method that a string spells, if it does."""
    if ("\\" in text or "::" in text) and (named := _CLASS_NAME.fullmatch(text)):
        owner = walker.class_instance(named[1]) if named[1] in _RELATIVE else walker.global_name(named[1].split("\\"))
        walker.refer(Role.NAMED, walker.member(owner, named[2], Space.CALLED) if named[2] else owner, node, text)


def refer_to_function(walker: PhpWalker, value: int, node: Node) -> None:
    """Refer to the function that a callback names, if it is a string."""
    if name := function_name(walker.expressions, value):
        walker.refer(Role.NAMED, walker.global_name(name.split("\\"), Space.CALLED), node, name)


def function_name(expressions: Sequence[ex.Expression], value: int) -> str:
    """The full name that `'render'` or `__NAMESPACE__ . '\\render'` spells. Other values have none."""
    written = expressions[value]
    parts = [expressions[part] for part in written.parts] if type(written) is ex.Template else [written]
    if not all(ex.is_literal(part, "string") for part in parts):
        return ""
    text = "".join(ex.text_of(part) or "" for part in parts)
    return text.lstrip("\\") if _FUNCTION_NAME.fullmatch(text) else ""


def refer_to_joined(walker: PhpWalker, parts: list[int], node: Node) -> None:
    """Refer to the method in `__CLASS__ . '::add'`, or note that `'self::on' . $event` computes one."""
    if type(cls := walker.expressions[parts[0]]) is ex.ClassOf and parts[1:]:
        rest = [
            *(inner.parts if type(inner := walker.expressions[parts[1]]) is ex.Template else parts[1:2]),
            *parts[2:],
        ]
        owner, suffix, is_whole = cls.instance, walker.string_text(rest[0]), len(rest) == 1
    elif (start := walker.string_text(parts[0])).startswith(("self::", "static::")):
        owner, suffix, is_whole = walker.this(), start[start.index(":") :], False
    else:
        return
    if method := _METHOD_SUFFIX.fullmatch(suffix):
        if is_whole:
            walker.refer(Role.NAMED, walker.member(owner, method[1], Space.CALLED), node, method[1])
        elif is_own(walker, owner):
            _refer_to_any_method(walker, node)


def array_callable(walker: PhpWalker, items: tuple[int, ...]) -> int:
    """The method that `[$object, 'name']` or `[Cart::class, 'name']` may stand for."""
    if len(items) != 2 or not (name := walker.string_text(items[1])).isidentifier():
        return UNKNOWN
    owner = _owner(walker, items[0])
    return walker.member(owner, name, Space.CALLED) if _is_object(walker, owner) else UNKNOWN


def refer_to_pair(walker: PhpWalker, items: tuple[int, ...], node: Node) -> None:
    """Refer to the method that an array may stand for, or note that `[$this, $name]` computes one."""
    if method := array_callable(walker, items):
        walker.refer(Role.READ, method, node, walker.string_text(items[1]))
    elif len(items) == 2 and _may_be_name(walker, items[1]):
        if is_own(walker, owner := _owner(walker, items[0])):
            _refer_to_any_method(walker, node)
        else:
            refer_to_computed(walker, owner, items[1], node)


def refer_to_computed(walker: PhpWalker, owner: int, name: int, node: Node) -> None:
    """Note a method of another object whose name is put together, as in `$cart->{'on' . $event}()`."""
    if type(walker.expressions[name]) in (ex.Template, ex.Union) and _is_object(walker, owner):
        walker.refer(Role.NAMED, walker.add(ex.Tuple((owner, name))), node, PARTLY_NAMED)


def _is_object(walker: PhpWalker, value: int) -> bool:
    return type(walker.expressions[value]) not in (ex.Literal, ex.Template, ex.Sequence, ex.Mapping)


def _owner(walker: PhpWalker, item: int) -> int:
    text = walker.string_text(item)
    if text in _RELATIVE:
        return walker.class_instance(text)
    return (walker.named_instance(item) or item) if "\\" in text else item


def _may_be_name(walker: PhpWalker, value: int) -> bool:
    match written := walker.expressions[value]:
        case ex.Parameter():  # only a class gives it a type
            return not walker.definitions[written.function].parameters[written.position].type
        case ex.Call():
            return type(walker.expressions[written.callee]) is not ex.ClassOf
    return type(written) not in (ex.Literal, ex.Sequence, ex.Mapping, ex.Defined, ex.ClassOf, ex.Instance, ex.This)


def is_own(walker: PhpWalker, value: int) -> bool:
    """Whether a value is the enclosing class or its receiver."""
    written = walker.expressions[value]
    instance = written.instance if type(written) is ex.ClassOf else value
    return bool(walker.cls.index and instance) and instance in (walker.this(), walker.class_instance("self"))


def _refer_to_any_method(walker: PhpWalker, node: Node) -> None:
    walker.refer(Role.CALL, walker.call(UNKNOWN, node, role=None), node, OWN_COMPUTED)
