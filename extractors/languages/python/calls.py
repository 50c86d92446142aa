"""Reads Python's calls, including those that stand for something else: `super()`, `type(x)` and `cast(T, x)`."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.facts import Role
from extractors.languages.python.annotations import last_name, type_of
from extractors.languages.python.expressions import on_list_splat
from extractors.languages.python.imports import imported_by_call
from extractors.languages.python.registrations import note_addition
from extractors.languages.python.relations import RELATIONS, read_relation
from extractors.languages.python.walker import PythonWalker


def on_call(walker: PythonWalker, node: Node) -> int:
    function, argument_list = node.child(0), node.child_by_field_name("arguments")
    assert function is not None
    kind, name_node = function.type, function
    if kind == "attribute":
        name_node = function.child_by_field_name("attribute") or function
        name = walker.text(name_node)
        owner = walker.visit(function.child(0))
        callee = walker.add(ex.ClassOf(owner) if name == "__class__" else ex.Member(owner, name))
    elif kind == "identifier":
        name = walker.text(function)
        callee = walker.lookup(name)
    else:
        name, callee = "", walker.visit(function)
        name_node = function if kind == "call" else last_name(function) or function
    arguments, keywords = _read_arguments(walker, argument_list)
    if name in RELATIONS:
        read_relation(walker, node, name, arguments, keywords)
    call = walker.call(callee, name_node, arguments, keywords)
    if arguments and (module := imported_by_call(walker, callee, arguments, keywords, name_node)):
        return module
    if name == "super" and walker.enclosing_class:
        return walker.add(ex.Super(walker.add(ex.This(walker.enclosing_class)), walker.enclosing_class))
    if name == "type" and len(arguments) == 1 and kind == "identifier":
        return walker.add(ex.ClassOf(arguments[0]))
    if name in ("append", "add", "setdefault") and arguments and kind == "attribute":
        note_addition(walker, name_node, owner, arguments[-1])
    if name == "getattr" and len(arguments) > 1 and (member := ex.text_of(walker.expressions[arguments[1]])):
        walker.refer(Role.READ, walker.member(arguments[0], member), name_node, member)
    if name == "cast" and len(arguments) == 2 and not keywords:
        return type_of(walker, walker.parts(argument_list)[0], None) or call
    return call


def _read_arguments(walker: PythonWalker, node: Node | None) -> tuple[list[int], list[str]]:
    """The values of a call's arguments, and the keywords of the last ones."""
    if node is None or node.type != "argument_list":
        return [walker.visit(node)], []
    positional: list[int] = []
    named: dict[str, int] = {}
    for child in node.named_children:
        kind = child.type
        if kind == "keyword_argument":
            keyword, *_, value = child.named_children
            named[walker.text(keyword)] = walker.handlers[value.kind_id](walker, value)
        elif kind == "dictionary_splat":
            named["**"] = on_list_splat(walker, child)
        elif not child.is_extra:
            positional.append(walker.handlers[child.kind_id](walker, child))
    return ([*positional, *named.values()], list(named)) if named else (positional, [])
