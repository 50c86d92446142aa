"""Reads Python's assignments, which set local variables and define fields, variables and type aliases."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag
from extractors.languages.python.annotations import TYPE_CONSTRUCTORS, last_name, type_of
from extractors.languages.python.narrowing import local_key
from extractors.languages.python.registrations import note_registration
from extractors.languages.python.walker import PythonWalker
from extractors.writer import MAX_ITEMS

SPLATS = ("list_splat_pattern", "list_splat", "dictionary_splat_pattern")
_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})


def on_assignment(walker: PythonWalker, node: Node) -> int:
    target, right = node.child(0), node.child_by_field_name("right")
    annotation = node.child_by_field_name("type")
    assert target is not None
    outer_enclosing, walker.assignment = walker.enclosing, node
    if target.type == "identifier" and not walker.in_function():
        if _define_type(walker, node, target, annotation, right):
            return UNKNOWN
        walker.enclosing = _variable_for(walker, walker.scope, target) if walker.scope else walker.enclosing
    declared, value = type_of(walker, annotation), walker.visit(right)
    walker.enclosing, walker.assignment = outer_enclosing, node
    walker.expect(value, declared)
    if target.type == "identifier":
        _assign_name(walker, target, value, declared)
    elif target.type == "attribute":
        _assign_attribute(walker, target, value, declared)
    else:
        assign(walker, target, value)
        note_registration(walker, target, value)
    walker.assignment = None
    return value


def on_augmented_assignment(walker: PythonWalker, node: Node) -> int:
    right = node.child_by_field_name("right")
    walker.visit(node.child(0))
    added, name = walker.visit(right), walker.text(node.child(0))
    if walker.scope == FILE and name == "__all__":
        walker.facts.wildcard_names = None  # `__all__` is computed, so `import *` takes every public name
    elif walker.scope == FILE and right is not None and right.type == "list" and (FILE, name) in walker.variables:
        _store(walker, walker.variables[FILE, name], added, UNKNOWN)  # more items of the same list
    return UNKNOWN


def on_named_expression(walker: PythonWalker, node: Node) -> int:
    value = walker.visit_field(node, "value")
    assign(walker, node.child(0), value)
    return value


def on_global_statement(walker: PythonWalker, node: Node) -> int:
    walker.globals.update((walker.scope, walker.text(name)) for name in node.named_children)
    return UNKNOWN


# Targets


def assign(walker: PythonWalker, target: Node | None, value: int, *, local: bool = False) -> None:
    """Assign to a name, an attribute or a pattern. With `local`, a name is never made a definition."""
    if target is None:
        return
    kind = target.type
    if kind == "identifier":
        if local:
            walker.locals[walker.text(target)] = value
        else:
            _assign_name(walker, target, value)
    elif kind == "attribute":
        _assign_attribute(walker, target, value)
    elif kind in _PATTERNS:
        for position, item in enumerate(walker.parts(target)):
            if item.type in SPLATS:
                assign(walker, item.named_child(0), walker.add(ex.Sequence("list", ())), local=local)
                value = UNKNOWN
            else:
                key = walker.literal("int", str(position))
                assign(walker, item, value and walker.add(ex.Index(value, key)), local=local)
    elif kind in ("as_pattern_target", "parenthesized_expression"):
        assign(walker, target.named_child(0), value, local=local)
    else:
        walker.visit(target)


def _assign_name(walker: PythonWalker, target: Node, value: int, declared: int = UNKNOWN) -> None:
    name, scope = walker.text(target), walker.scope
    if (scope, name) in walker.globals:
        scope = FILE
    elif walker.in_function():
        if declared:
            walker.declared_types[scope, name] = declared
        walker.locals[name] = walker.with_initializer(walker.declared_types.get((scope, name), UNKNOWN), value) or value
        return
    walker.locals.pop(name, None)
    _store(walker, _variable_for(walker, scope, target), value, declared)
    if not walker.assignment or walker.assignment.child_by_field_name("right"):  # an annotation alone binds nothing
        walker.bound.add((scope, name))
    if name == "__all__" and isinstance(listed := walker.expressions[value], (ex.Sequence, ex.Tuple)):
        names = [text for item in listed.items if (text := ex.text_of(walker.expressions[item]))]
        if len(names) == len(listed.items) < MAX_ITEMS:
            walker.facts.wildcard_names = names


def _assign_attribute(walker: PythonWalker, target: Node, value: int, declared: int = UNKNOWN) -> None:
    receiver = walker.expressions[walker.locals.get(walker.text(target.child(0)), UNKNOWN)]
    if type(receiver) is ex.ClassOf:
        receiver = walker.expressions[receiver.instance]
    name = target.child_by_field_name("attribute")
    if type(receiver) is ex.This and name is not None:
        _store(walker, _variable_for(walker, receiver.cls, name, 0 if declared else Flag.IMPLICIT), value, declared)
    if key := local_key(walker, target):
        walker.locals.pop(key, None)
    walker.visit(target)


def _variable_for(walker: PythonWalker, scope: int, target: Node, flags: int = 0) -> int:
    """The definition of a variable or field. The first assignment to it adds one."""
    name = walker.text(target)
    index = walker.variables.get((scope, name))
    if index is None:
        kind = "field" if scope else "constant" if name.isupper() else "variable"
        statement = walker.assignment or target
        index = walker.variables[scope, name] = walker.define(name, kind, statement, flags, scope)
        walker.definitions[index].visibility = visibility_of(name)
        annotation = statement.child_by_field_name("type")
        written = f": {walker.signature_text(statement, *annotation.byte_range)}" if annotation else ""
        walker.definitions[index].signature = name + written
    return index


def _store(walker: PythonWalker, variable: int, value: int, declared: int) -> None:
    definition = walker.definitions[variable]
    definition.type = definition.type or declared
    if value:
        definition.values.append(value)


def visibility_of(name: str) -> str:
    return "private" if name.startswith("_") and not name.endswith("__") else "public"


# Type aliases and type variables


def _define_type(walker: PythonWalker, node: Node, target: Node, annotation: Node | None, right: Node | None) -> bool:
    """Define a type variable or alias, if the assignment makes one."""
    if right is None or (annotation is None and right.type not in ("call", "subscript")):
        return False
    head, name = walker.text(last_name(right)), walker.text(target)
    if right.type == "call" and head == "TypeVar":
        index = walker.define(name, "type_parameter", node)
        for argument in walker.parts(right.child_by_field_name("arguments")):
            if argument.type == "keyword_argument" and walker.text(argument.child(0)) == "bound":
                walker.definitions[index].type = type_of(walker, argument.child_by_field_name("value"), None)
        return True
    if walker.text(annotation).endswith("TypeAlias") or (right.type == "subscript" and head in TYPE_CONSTRUCTORS):
        _define_alias(walker, name, node, right)
        return True
    return False


def on_type_alias_statement(walker: PythonWalker, node: Node) -> int:
    parts = walker.parts(node)
    if len(parts) == 2:
        _define_alias(walker, walker.text(parts[0]).partition("[")[0].strip(), node, parts[1])
    return UNKNOWN


def _define_alias(walker: PythonWalker, name: str, node: Node, target: Node) -> None:
    index = walker.define(name, "type", node)
    walker.describe(index, node, None)
    outer_enclosing, walker.enclosing = walker.enclosing, index if name else walker.enclosing
    walker.definitions[index].type = type_of(walker, target)
    walker.bound.add((walker.scope, name))
    walker.enclosing = outer_enclosing
