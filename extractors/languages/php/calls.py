"""Reads calls, and the reads of properties and constants."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Role
from extractors.languages.php.arrays import array_result
from extractors.languages.php.callables import (
    OWN_COMPUTED,
    TAKES_CALLBACK,
    array_callable,
    is_own,
    refer_to_computed,
    refer_to_function,
)
from extractors.languages.php.doctrine import REPOSITORY
from extractors.languages.php.narrowing import narrow, narrow_to_class, narrowed
from extractors.languages.php.types import NAMES, class_named
from extractors.languages.php.walker import MAP, PhpWalker
from extractors.writer import MAX_NAME

_CONSTRUCTS = frozenset({"isset", "empty", "eval", "exit", "die"})  # written like calls, but part of the language
# `$container->get(Cart::class)` gives a `Cart`, whichever library the container is from.
_LOCATORS = frozenset({"get", "make", "makeWith"})
_CONTAINER = re.compile(r"(?:container|\bapp)(?:\(\))?$", re.IGNORECASE)


def read_arguments(walker: PhpWalker, node: Node | None) -> tuple[list[int], list[str]]:
    """The values of a call's arguments, and the names of those that have one."""
    positional, named = [], {}
    for argument in walker.parts(node):
        if parts := walker.parts(argument):
            value = walker.visit(parts[-1])
            if keyword := walker.field_text(argument, "name"):
                named[keyword] = value
            else:
                positional.append(value)
    return [*positional, *named.values()], list(named)


def _call(walker: PhpWalker, callee: int, name: Node, node: Node) -> int:
    """`f(...)` makes a closure of the function, and does not call it."""
    arguments = node.child_by_field_name("arguments")
    first = walker.first_part(arguments)
    if first is not None and first.type == "variadic_placeholder":
        return walker.refer(Role.READ, callee, name)
    values, keywords = read_arguments(walker, arguments)
    call, written = walker.call(callee, name, values, keywords), walker.text(name)
    if written == "assertInstanceOf" and values[1:]:
        narrow_to_class(walker, walker.first_part(walker.parts(arguments)[1]), values[0])
    elif written == "getRepository" and values and (entity := walker.named_instance(values[0])):
        return walker.first_of(walker.member(entity, REPOSITORY), call)
    elif written in _LOCATORS and values and type(wanted := walker.expressions[values[0]]) is ex.ClassOf:
        owner = walker.field_text(node, "object") or walker.field_text(node, "scope")
        if _CONTAINER.search(owner[-MAX_NAME:]):
            return walker.with_initializer(wanted.instance, call)
    return call


def _arguments_of(walker: PhpWalker, call: int) -> tuple[int, ...]:
    written = walker.expressions[call]
    return written.arguments if type(written) is ex.Call else ()


def on_function_call_expression(walker: PhpWalker, node: Node) -> int:
    function, arguments = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function is None:
        return walker.descend(node)
    if function.type not in NAMES:
        refer_to_function(walker, value := walker.visit(function), function)
        return _call(walker, _callable(walker, value), function, node)
    written = walker.text(function)
    name = written.lstrip("\\").lower()
    if name in _CONSTRUCTS:
        read_arguments(walker, arguments)
        return UNKNOWN
    call = _call(walker, walker.function_or_constant(written, Space.CALLED), function, node)
    given = _arguments_of(walker, call)
    if name == "assert":
        narrow(walker, walker.first_part(walker.first_part(arguments)), holds=True)
    elif name == "define" and given[1:] and (constant := walker.string_text(given[0])).isidentifier():
        walker.definitions[walker.define(constant, "constant", node, parent=FILE)].values = [given[1]]
    elif name == "compact":
        return _compacted(walker, given)
    elif TAKES_CALLBACK.fullmatch(name):
        for value in given[name.startswith("add_") :]:  # there the first is the name of a hook
            refer_to_function(walker, value, function)
    return array_result(walker, name, given) or call


def _compacted(walker: PhpWalker, names: tuple[int, ...]) -> int:
    values = tuple(walker.locals.get(f"${walker.string_text(name)}", UNKNOWN) for name in names)
    return walker.add(ex.Mapping(MAP, names, values))


def _callable(walker: PhpWalker, value: int) -> int:
    written = walker.expressions[value]
    return array_callable(walker, written.items) if type(written) is ex.Sequence else value


def _member(walker: PhpWalker, owner: int, name: str, space: int) -> int:
    """After `instanceof`, a value has the members of that class and still those of its own type."""
    member, tested = walker.member(owner, name, space), walker.expressions[owner]
    return walker.first_of(member, walker.member(tested.value, name, space)) if type(tested) is ex.Only else member


def _scope(walker: PhpWalker, node: Node | None) -> int:
    """What stands before `::`."""
    if node is None or (node.type not in NAMES and node.type != "relative_scope"):
        return walker.visit(node)
    match walker.text(node).lower():
        case "self" | "static":
            return walker.this()
        case "parent" if walker.cls.index:  # a class's traits come before its parent, and `parent::` skips them
            return walker.cls.parent if walker.cls.uses_traits else walker.inherited()
    return walker.refer(Role.READ, walker.global_name(walker.full_name(walker.text(node))), node)


def on_member_call_expression(walker: PhpWalker, node: Node) -> int:
    """Both `$a->b()` and `A::b()`."""
    scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
    owner = walker.visit_field(node, "object") if scope is None else _scope(walker, scope)
    if name is None:
        return UNKNOWN
    if name.type == "name":
        return _call(walker, _member(walker, owner, walker.text(name), Space.CALLED), name, node)
    computed = walker.visit(name)
    if (text := walker.string_text(computed)).isidentifier():
        return _call(walker, walker.member(owner, text, Space.CALLED), name, node)
    call = walker.call(UNKNOWN, name, *read_arguments(walker, node.child_by_field_name("arguments")), role=None)
    if is_own(walker, owner):
        return walker.refer(Role.CALL, call, name, OWN_COMPUTED)
    refer_to_computed(walker, owner, computed, name)
    return walker.refer(Role.CALL, call, name)


def read_property(walker: PhpWalker, node: Node) -> int:
    """Both `$a->b` and `A::$b`, whether it is read or assigned."""
    scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
    owner = walker.visit_field(node, "object") if scope is None else _scope(walker, scope)
    if name is None or name.type != ("name" if scope is None else "variable_name"):
        walker.visit(name)
        return UNKNOWN
    written = "$" + walker.text(name).lstrip("$")
    return walker.refer(Role.READ, _member(walker, owner, written, Space.VALUE), name, written)


def on_member_access_expression(walker: PhpWalker, node: Node) -> int:
    value = read_property(walker, node)
    return narrowed(walker, node) or value


def on_class_constant_access_expression(walker: PhpWalker, node: Node) -> int:
    parts = walker.parts(node)
    if len(parts) < 2:
        return walker.descend(node)
    scope, name = parts[0], parts[-1]
    if walker.source.startswith(b"{", name.start_byte) or name.named_child_count:  # `Cart::{$name}`
        _scope(walker, scope)
        return walker.descend(name)
    if walker.text(name).lower() != "class":
        return walker.refer(Role.READ, walker.member(_scope(walker, scope), walker.text(name)), name)
    is_named = scope.type in NAMES or scope.type == "relative_scope"
    return walker.class_of(class_named(walker, scope, Role.READ) if is_named else walker.visit(scope))
