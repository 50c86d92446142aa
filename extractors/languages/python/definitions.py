"""Defines Python's functions, lambdas and classes."""

import inspect
from functools import partial

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Definition, Flag, Parameter, Passing, Role
from extractors.languages.python.annotations import last_name, type_of, type_of_text
from extractors.languages.python.assignments import SPLATS, visibility_of
from extractors.languages.python.fixtures import link_fixtures
from extractors.languages.python.relations import offer_model
from extractors.languages.python.walker import PythonWalker
from extractors.writer import MAX_DOC, Locals

_DECORATOR_FLAGS = {
    "staticmethod": Flag.STATIC,
    "classmethod": Flag.STATIC,
    "abstractmethod": Flag.ABSTRACT,
    "overload": Flag.OVERLOAD,
}
_ACCESSORS = ("setter", "deleter")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def on_module(walker: PythonWalker, node: Node) -> int:
    walker.definitions[FILE].doc = _docstring(walker, node)[:MAX_DOC]
    return walker.descend(node)


def _docstring(walker: PythonWalker, body: Node | None) -> str:
    first = None if body is None else body.named_child(0) if body.named_child_count else None
    while first is not None and first.type == "comment":
        first = first.next_named_sibling
    if first is not None and first.type == "expression_statement":
        first = first.named_child(0)
    if first is None or first.type != "string":
        return ""
    return inspect.cleandoc("".join(map(walker.text, first.named_children[1:-1])))


def on_decorated_definition(walker: PythonWalker, node: Node) -> int:
    inner = node.child_by_field_name("definition")
    if inner is None:
        return walker.descend(node)
    define = _define_class if inner.type == "class_definition" else _define_function
    define(walker, inner, node, [child for child in node.named_children if child.type == "decorator"])
    return UNKNOWN


def _define_decorated(
    walker: PythonWalker, node: Node, whole: Node, kind: str, decorators: list[Node]
) -> tuple[int, set[str]]:
    """Define a function or class and read its decorators. Return its index and the decorators' names."""
    name, body = walker.field_text(node, "name"), node.child_by_field_name("body")
    index = walker.define(name, kind, whole)
    definition, names = walker.definitions[index], set()
    walker.describe(index, node, node.child(node.child_count - 2) if body else None, _docstring(walker, body))
    definition.visibility = visibility_of(name)
    outer_enclosing, walker.enclosing = walker.enclosing, index if name else walker.enclosing
    for decorator in decorators:
        applied = decorator.named_child(0)
        name_node = last_name(applied)
        names.add(walker.text(name_node))
        value = walker.visit(applied)
        definition.decorators.append(value)
        if name_node is not None and walker.text(name_node) not in _ACCESSORS:
            walker.refer(Role.DECORATOR, value, name_node)
    walker.enclosing = outer_enclosing
    if accessor := names.intersection(_ACCESSORS):
        definition.variant = f"[{accessor.pop()}]"
    elif "overload" not in names and whole.parent is not None:
        # Definitions in different branches share a node. A second one in the same block gets its own.
        key = (whole.parent.id, name)
        count = walker.redefinitions[key] = walker.redefinitions.get(key, 0) + 1
        definition.variant = f"#{count}" if count > 1 else ""
    if walker.in_function():
        walker.locals[name] = walker.add(ex.Defined(index))
    return index, names


def _declare_type_parameters(walker: PythonWalker, index: int, node: Node) -> Locals:
    own = {}
    for parameter in walker.parts(node.child_by_field_name("type_parameters")):
        name, _, bound = walker.text(parameter).lstrip("*").partition("=")[0].partition(":")
        variable = walker.define(name.strip(), "type_parameter", parameter, parent=index)
        walker.definitions[variable].type = type_of_text(walker, bound.strip(), (0, 0), None) if bound else UNKNOWN
        walker.definitions[index].type_parameters.append(variable)
        own[name.strip()] = walker.add(ex.Defined(variable))
    return own


# Functions


def on_function_definition(walker: PythonWalker, node: Node) -> int:
    _define_function(walker, node, node, [])
    return UNKNOWN


def _define_function(walker: PythonWalker, node: Node, whole: Node, decorators: list[Node]) -> None:
    owner = walker.scope if walker.scope == walker.enclosing_class else FILE
    index, names = _define_decorated(walker, node, whole, "method" if owner else "function", decorators)
    definition = walker.definitions[index]
    outer_enclosing, walker.enclosing = walker.enclosing, index if definition.name else walker.enclosing
    with walker.block():
        own = _declare_type_parameters(walker, index, node)
        walker.locals.update(own)
        own |= _read_parameters(walker, index, node.child_by_field_name("parameters"))
        definition.type = type_of(walker, node.child_by_field_name("return_type"))
    if definition.name.startswith("__") and definition.visibility == "private":
        definition.flags |= Flag.NO_OVERRIDE  # its name is mangled with its class's
    for name in names:
        definition.flags |= _DECORATOR_FLAGS.get(name, 0)
        if name.endswith("property") or name in (*_ACCESSORS, "reify"):
            definition.flags |= Flag.PROPERTY
    if owner and definition.parameters and "staticmethod" not in names:
        _bind_receiver(walker, definition, own, on_class="classmethod" in names)
    if "fixture" in names or definition.name.startswith("test"):
        link_fixtures(walker, index, own, provides="fixture" in names)
    outer_scope, walker.scope = walker.scope, index
    walker.defer(own, partial(_walk_body, walker, node.child_by_field_name("body"), walker.enclosing_class))
    walker.scope, walker.enclosing = outer_scope, outer_enclosing
    walker.bound.add((walker.scope, definition.name))


def _bind_receiver(walker: PythonWalker, method: Definition, own: Locals, *, on_class: bool) -> None:
    """Make a method's first parameter stand for the instance, or for the class."""
    receiver, first = walker.add(ex.This(method.parent)), method.parameters[0]
    if on_class or method.name in _IMPLICIT_CLASS_METHODS:
        receiver = walker.add(ex.ClassOf(receiver))
        method.flags |= Flag.STATIC
    if type(walker.expressions[own[first.name]]) is ex.Parameter:
        method.flags |= Flag.RECEIVER
        own[first.name] = receiver
        if method.type and first.type in (method.type, walker.add(ex.ClassOf(method.type))):
            method.type = walker.add(ex.This(method.parent))  # `(self: T) -> T` is the older spelling of `Self`


def _walk_body(walker: PythonWalker, body: Node | None, enclosing_class: int) -> None:
    walker.enclosing_class = enclosing_class
    walker.visit(body)


def on_lambda(walker: PythonWalker, node: Node) -> int:
    index = walker.define("", "lambda", node)
    own = _read_parameters(walker, index, node.child_by_field_name("parameters"))
    with walker.inside(index) as definition:
        walker.locals.update(own)
        definition.values.append(walker.visit_field(node, "body"))
    return walker.add(ex.Defined(index))


def _read_parameters(walker: PythonWalker, function: int, node: Node | None) -> dict[str, int]:
    """Record a function's parameters, and return them as its first local variables."""
    own, declared = {}, walker.definitions[function].parameters
    for child in walker.parts(node):
        if child.type.endswith("_separator"):
            continue
        target = child if child.type == "identifier" or child.type in SPLATS else child.child(0)
        name, default = walker.text(target), child.child_by_field_name("value")
        stars = len(name) - len(name.lstrip("*"))
        passing = (Passing.OPTIONAL if default else Passing.REQUIRED, Passing.VARIADIC, Passing.KEYWORDS)
        name, annotated = name[stars:], type_of(walker, child.child_by_field_name("type"))
        value = walker.add(ex.Parameter(function, len(declared)))
        if stars == 1:
            value = walker.add(ex.Sequence("tuple", (annotated,)))
        elif stars:
            value = walker.add(ex.Mapping("dict", (walker.literal("str"),), (annotated,)))
        own[name] = value
        declared.append(Parameter(name, annotated, passing[min(stars, 2)], walker.visit(default)))
    return own


# Classes


def on_class_definition(walker: PythonWalker, node: Node) -> int:
    _define_class(walker, node, node, [])
    return UNKNOWN


def _define_class(walker: PythonWalker, node: Node, whole: Node, decorators: list[Node]) -> None:
    index, _ = _define_decorated(walker, node, whole, "class", decorators)
    definition = walker.definitions[index]
    outer_enclosing, walker.enclosing = walker.enclosing, index if definition.name else walker.enclosing
    with walker.block():
        own = _declare_type_parameters(walker, index, node)
        walker.locals.update(own)
        for base in walker.parts(node.child_by_field_name("superclasses")):
            if base.type in ("identifier", "attribute", "subscript"):
                definition.bases.append(type_of(walker, base, Role.BASE))
                if walker.text(last_name(base)) == "Protocol":
                    definition.flags |= Flag.PROTOCOL
            else:
                walker.visit(base)
    walker.enclosing = outer_enclosing
    with walker.inside(index):
        outer, walker.enclosing_class = walker.enclosing_class, index
        walker.locals.update(own)
        walker.visit_field(node, "body")
        walker.enclosing_class = outer
    walker.bound.add((walker.scope, definition.name))
    offer_model(walker, index, node)
    if "NamedTuple" in walker.field_text(node, "superclasses"):
        _number_fields(walker, index, node)


def _number_fields(walker: PythonWalker, cls: int, node: Node) -> None:
    """Add hidden fields `0`, `1` and so on to a named tuple, so that its items can be read by position."""
    types = [field.type for field in walker.definitions[cls + 1 :] if field.parent == cls and field.kind == "field"]
    for position, declared in enumerate(types):
        walker.definitions[walker.define(str(position), "field", node, Flag.HIDDEN, cls)].type = declared
