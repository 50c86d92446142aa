"""Defines functions, methods and closures, with their parameters and results."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Definition, Flag, Parameter, Passing, Role
from extractors.languages.php.declarations import declaring, read_attributes
from extractors.languages.php.docblocks import Tag, TypeReader, declared_type
from extractors.languages.php.fields import define_promoted
from extractors.languages.php.laravel import define_magic_members
from extractors.languages.php.pest import test_name
from extractors.languages.php.types import may_hold_objects, type_of
from extractors.languages.php.walker import LIST, PhpWalker

_PARAMETERS = frozenset({"simple_parameter", "variadic_parameter", "property_promotion_parameter"})


def on_function_definition(walker: PhpWalker, node: Node) -> int:
    """A function belongs to the namespace, even if it is declared inside another."""
    index = walker.define(walker.field_text(node, "name"), "function", node, parent=walker.namespace_scope)
    _read_named(walker, index, node, UNKNOWN)
    return UNKNOWN


def on_method_declaration(walker: PhpWalker, node: Node) -> int:
    name, owner = node.child_by_field_name("name"), walker.definitions[walker.cls.index]
    index = walker.define(walker.text(name), "method", node, Flag.ABSTRACT * (owner.kind == "interface"))
    method = walker.definitions[index]
    overridden = UNKNOWN
    if owner.bases and method.name != "__construct":
        unknowns = (UNKNOWN,) * len(walker.parts(node.child_by_field_name("parameters")))
        overridden = walker.add(ex.Call(walker.member(walker.inherited(), method.name, Space.CALLED), unknowns))
    _read_named(walker, index, node, overridden)
    if method.visibility == "private" or not owner.name:
        method.flags |= Flag.NO_OVERRIDE
    if overridden and name is not None and not owner.name:  # the class is no node, so no later pass can tell
        with walker.inside(index):
            walker.refer(Role.OVERRIDES, overridden, name)
    if owner.bases or owner.kind == "trait":
        define_magic_members(walker, index, node)
    return UNKNOWN


def _read_named(walker: PhpWalker, index: int, node: Node, overridden: int) -> None:
    """`overridden` is a call of the inherited method, whose types stand in for those that this one leaves out."""
    body, result = node.child_by_field_name("body"), node.child_by_field_name("return_type")
    with declaring(walker, index, node, body) as tags, _entering(walker, index) as function:
        _declare_parameters(walker, node, tags, overridden)
        function.type = walker.first_of(declared_type(walker, tags, "return"), type_of(walker, result))
        for tag in tags:
            if tag.name == "throws":
                TypeReader(walker, tag, Role.THROWS).type()
            elif tag.name in ("dataProvider", "depends") and walker.cls.index:
                _refer_to_method(walker, tag)
        walker.visit(body)
    if overridden and not function.type and may_hold_objects(walker, result):
        function.type = walker.first_of(walker.union(function.values), overridden)


def _refer_to_method(walker: PhpWalker, tag: Tag) -> None:
    owner, _, name = TypeReader(walker, tag).take().rpartition("::")
    method = walker.member(walker.class_instance(owner or "static"), name, Space.CALLED)
    walker.refer_at(Role.NAMED, method, name, tag.row, 0)


def on_anonymous_function(walker: PhpWalker, node: Node) -> int:
    """An arrow function sees all the variables around it, and any other closure those that it lists after `use`."""
    name, body = test_name(walker, node), node.child_by_field_name("body")
    index = walker.define(name, "function" if name else "lambda", node, Flag.TEST * bool(name))
    around = walker.locals
    with _entering(walker, index) as function, walker.undoing():
        if node.type == "arrow_function":
            walker.locals = around
        else:
            clause = next((part for part in node.named_children if part.type == "anonymous_function_use_clause"), None)
            used = (walker.text(variable).lstrip("& ") for variable in walker.parts(clause))
            walker.locals = {variable: around.get(variable, UNKNOWN) for variable in used}
        _declare_parameters(walker, node, [], UNKNOWN)
        function.type = type_of(walker, node.child_by_field_name("return_type"))
        function.values += filter(None, [walker.visit(body)])
    return walker.add(ex.Defined(index))


def on_property_hook(walker: PhpWalker, node: Node) -> int:
    """A hook's calls count as its property's."""
    with _entering(walker, walker.define("", "lambda", node)):
        _declare_parameters(walker, node, [], UNKNOWN)
        walker.visit_field(node, "body")
    return UNKNOWN


@contextmanager
def _entering(walker: PhpWalker, index: int) -> Iterator[Definition]:
    saved, walker.function, walker.yielded = (walker.function, walker.yielded), index, []
    with walker.inside(index) as function:
        yield function
    if walker.yielded:
        function.values = [walker.built_in("Generator", UNKNOWN, walker.union(walker.yielded))]
    walker.function, walker.yielded = saved


def _declare_parameters(walker: PhpWalker, node: Node, tags: list[Tag], overridden: int) -> None:
    documented = dict(TypeReader(walker, tag).typed_variable() for tag in tags if tag.name == "param")
    parameters = walker.definitions[walker.function].parameters
    listed = node.child_by_field_name("parameters")
    # After a syntax error, the words of a default's string may be read as further parameters.
    for part in takewhile(lambda part: not part.has_error, [] if listed is None else listed.children):
        if part.type not in _PARAMETERS or (variable := part.child_by_field_name("name")) is None:
            continue
        name, written = walker.text(variable).lstrip("& "), part.child_by_field_name("type")
        declared = walker.first_of(documented.get(name, UNKNOWN), type_of(walker, written))
        if not declared and overridden and may_hold_objects(walker, written):
            declared = walker.add(ex.Expected(overridden, len(parameters)))
        default = part.child_by_field_name("default_value")
        passing = Passing.REQUIRED if default is None else Passing.OPTIONAL
        value = walker.add(ex.Parameter(walker.function, len(parameters)))
        if part.type == "variadic_parameter":
            passing = Passing.VARIADIC
        walker.set_local(name, walker.built_in(LIST, value) if passing == Passing.VARIADIC else value)
        parameters.append(Parameter(name.removeprefix("$"), declared, passing, walker.visit(default)))
        if part.type == "property_promotion_parameter" and walker.cls.index:
            define_promoted(walker, part, name, declared, value)
        else:
            read_attributes(walker, part)


def on_return_statement(walker: PhpWalker, node: Node) -> int:
    """What a file returns, as one of settings does, is the file's value."""
    walker.definitions[walker.function].values += filter(None, [walker.visit_first(node)])
    return UNKNOWN


def on_yield_expression(walker: PhpWalker, node: Node) -> int:
    part = walker.first_part(node)
    if part is not None and part.type == "array_element_initializer":
        walker.yielded += walker.visit_parts(part)[-1:]
    else:  # `yield from`
        walker.yielded.append(walker.element(walker.visit(part)))
    return UNKNOWN
