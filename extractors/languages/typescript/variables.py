"""Reads TypeScript's declarations of variables and functions.

A local `const` is simply its value. A local `let` or `var` is a hidden definition that holds whatever is assigned.
"""

from functools import partial

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, VARIABLE_KINDS, Flag
from extractors.languages.typescript.classes import cast_of, read_class, receiver_locals
from extractors.languages.typescript.declarations import declare, declare_named, describe_declaration
from extractors.languages.typescript.expressions import with_declared_type
from extractors.languages.typescript.functions import own_name, read_function
from extractors.languages.typescript.jsdoc import RESULT, documented_types
from extractors.languages.typescript.narrowing import widened
from extractors.languages.typescript.objects import has_methods
from extractors.languages.typescript.patterns import set_local, unpack
from extractors.languages.typescript.syntax import FUNCTIONS, unwrapped
from extractors.languages.typescript.walker import TypeScriptWalker


def on_function_declaration(walker: TypeScriptWalker, node: Node) -> int:
    index = declare_named(walker, node, "function", Flag.OVERLOAD * (node.type == "function_signature"))
    return read_function(walker, index, node, _as_constructor(walker, index, node))


def on_lexical_declaration(walker: TypeScriptWalker, node: Node) -> int:
    declarators = [part for part in node.named_children if part.type == "variable_declarator"]
    keyword = walker.text(node.child(0))
    for declarator in declarators:
        _read_declarator(walker, declarator, node if len(declarators) == 1 else declarator, keyword)
    return UNKNOWN


def _read_declarator(walker: TypeScriptWalker, node: Node, whole: Node, keyword: str) -> None:
    target, written = node.child(0), node.child_by_field_name("value")
    assert target is not None
    at_top = walker.at_top_level()
    if at_top and (is_require(walker, written) or _is_from_package(walker, whole, written)):
        unpack(walker, target, walker.visit(written), bind_import)
    elif target.type != "identifier":
        declared, value = walker.visit_field(node, "type"), walker.visit(written)
        unpack(walker, target, declared or value, partial(_declare_destructured, whole=whole, keyword=keyword))
    elif is_definition(walker, written):
        name = walker.text(target)
        index = define_assigned(walker, name, whole, written, walker.scope, node.child_by_field_name("type"))
        if not at_top:
            walker.locals[name] = walker.add(ex.Defined(index))
    elif at_top or keyword != "const" or has_methods(walker, written):
        index = _define_variable(walker, target, whole, keyword, shown=at_top or has_methods(walker, written))
        describe_declaration(walker, index, whole, written)
        initialize(walker, index, node.child_by_field_name("type"), written)
    else:
        declared, value = walker.visit_field(node, "type"), walker.visit(written)
        walker.expect(value, declared)
        _stop_awaiting_type(walker, value)
        set_local(walker, target, with_declared_type(walker, value, walker.with_initializer(declared, value)))


def bind_import(walker: TypeScriptWalker, name: Node | None, value: int) -> None:
    walker.bind(walker.text(name), value)
    module = walker.expressions[value]
    if type(module) is ex.Module and module.specifier.startswith("."):
        walker.namespaces.add(walker.text(name))
    if type(module) is ex.Member and module.name == "default":
        module = walker.expressions[module.owner]
    if type(module) is ex.Module and not module.specifier.startswith((".", "@/", "~", "#")):
        walker.packages.add(walker.text(name))


def _is_from_package(walker: TypeScriptWalker, whole: Node, written: Node | None) -> bool:
    """Whether a declaration counts as an import, as `const join = path.join` does unless it is exported."""
    if written is not None and written.type == "member_expression":
        written = written.child(0)
    if written is None or written.type != "identifier" or walker.text(written) not in walker.packages:
        return False
    return not any(
        outer.type == "export_statement" for outer in (whole.parent, whole.parent and whole.parent.parent) if outer
    )


def _stop_awaiting_type(walker: TypeScriptWalker, value: int) -> None:
    """A literal that is stored in a variable takes no expected type from the places where the variable is used."""
    if type(held := walker.expressions[value]) is ex.Defined:
        walker.awaiting_type.pop(held.definition, None)


def is_require(walker: TypeScriptWalker, node: Node | None) -> bool:
    while node is not None and node.type in ("member_expression", "await_expression"):
        node = walker.first_part(node)
    if node is None or node.type != "call_expression":
        return False
    return walker.text(node.child(0)) in ("require", "import")


def is_definition(walker: TypeScriptWalker, written: Node | None) -> bool:
    value = unwrapped(walker, written)
    return value is not None and (value.type in FUNCTIONS or value.type == "class")


def define_assigned(
    walker: TypeScriptWalker, name: str, whole: Node, written: Node | None, parent: int, typed: Node | None = None
) -> int:
    """Define a function or class expression under the name that it is assigned to."""
    value = unwrapped(walker, written)
    assert value is not None
    index = declare(walker, name, "class" if value.type == "class" else "function", whole, parent=parent)
    describe_declaration(walker, index, whole, value.child_by_field_name("body"))
    if value.type == "class":
        read_class(walker, index, value)
    else:
        with walker.enclosed_by(index):
            expected = walker.visit(typed) or cast_of(walker, written)
        own = own_name(walker, index, value) | _as_constructor(walker, index, value)
        read_function(walker, index, value, own, expected)
    return index


def initialize(walker: TypeScriptWalker, index: int, annotation: Node | None, written: Node | None) -> int:
    """Give a variable its type and first value. At the top level, it encloses the lambdas in that value."""
    definition, outer = walker.definitions[index], walker.holder
    with walker.enclosed_by(index):
        definition.type = walker.visit(annotation) or documented_types(walker, definition.doc).get(RESULT, UNKNOWN)
    walker.holder = 0 if definition.flags & Flag.HIDDEN else index
    value = walker.visit(written)
    walker.holder = outer
    store_value(walker, index, value)
    return value


def _define_variable(walker: TypeScriptWalker, target: Node, whole: Node, keyword: str, *, shown: bool) -> int:
    name = walker.text(target)
    index = walker.declared.get((walker.scope, name)) if keyword == "var" else None
    if index is None or walker.definitions[index].kind != "variable":
        kind, hoisted = "constant" if keyword == "const" else "variable", keyword == "var"
        index = declare(walker, name if shown or hoisted else "", kind, whole, 0 if shown else Flag.HIDDEN)
    if not walker.at_top_level():
        walker.locals[name] = walker.add(ex.Defined(index))
    return index


def _declare_destructured(walker: TypeScriptWalker, target: Node, value: int, *, whole: Node, keyword: str) -> None:
    if keyword == "const" and not walker.at_top_level():
        set_local(walker, target, value)
    else:
        index = _define_variable(walker, target, whole, keyword, shown=walker.at_top_level())
        walker.definitions[index].signature = f"{keyword} {walker.text(target)}"
        store_value(walker, index, value)


def store_value(walker: TypeScriptWalker, index: int, value: int) -> None:
    definition = walker.definitions[index]
    if value and definition.kind in VARIABLE_KINDS:
        walker.expect(value, definition.type)
        _stop_awaiting_type(walker, value)
        definition.values.append(value)


def find_definition(walker: TypeScriptWalker, name: str) -> int | None:
    """The definition in this file that a name means here, if the walk has already passed it."""
    if name in walker.locals:
        held = walker.expressions[widened(walker, walker.locals[name])]
        return held.definition if type(held) is ex.Defined else None
    scope = walker.scope
    while (scope, name) not in walker.declared and scope != FILE:
        scope = walker.definitions[scope].parent
        if walker.definitions[scope].kind in ("class", "object"):
            scope = walker.definitions[scope].parent
    return walker.declared.get((scope, name))


def _as_constructor(walker: TypeScriptWalker, index: int, node: Node) -> dict[str, int]:
    """Give a function that is used as a class a prototype, which is its result. Return its `this` and `super`."""
    definition = walker.definitions[index]
    if definition.name not in walker.constructor_names or node.type == "arrow_function":
        return {}
    prototype = walker.prototypes[index] = walker.define("", "object", node, parent=index)
    field = walker.define("prototype", "field", node, Flag.HIDDEN | Flag.STATIC, index)
    walker.definitions[field].type = walker.add(ex.Defined(prototype))
    definition.values.append(walker.definitions[field].type)
    return receiver_locals(walker, prototype)
