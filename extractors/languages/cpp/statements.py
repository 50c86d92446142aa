"""Handles the statements and local variables of C and C++."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.cpp.expressions import construct, initialize, type_name_node
from extractors.languages.cpp.macros import read_hidden
from extractors.languages.cpp.types import Declarator, declarator, declared_type, parameters_of, type_of
from extractors.languages.cpp.walker import CppWalker


def on_compound_statement(walker: CppWalker, node: Node) -> int:
    with walker.block():
        on_case_statement(walker, node)
        read_hidden(walker, node.end_byte)
    return UNKNOWN


def on_case_statement(walker: CppWalker, node: Node) -> int:
    """Visit statements. Those in an unlikely branch get a scope that says so, since they may use other definitions."""
    scope, blocks = walker.scope, dict[int, int]()
    own = walker.definitions[scope].flags & (Flag.INACTIVE | Flag.UNLIKELY)
    for child in node.named_children:
        if walker.hidden:
            read_hidden(walker, child.start_byte)
        if (flags := walker.branch_flags(child.start_byte)) != own:
            walker.scope = blocks[flags] = blocks.get(flags) or walker.define("", "block", child)
        walker.visit(child)
        walker.scope = scope
    return UNKNOWN


def on_if_statement(walker: CppWalker, node: Node) -> int:
    """Any statement whose head may declare variables."""
    if walker.is_c and node.type != "for_statement":
        return walker.descend(node)
    with walker.block():
        return walker.descend(node)


def declare_locals(walker: CppWalker, node: Node) -> int:
    written = node.child_by_field_name("type")
    base = type_of(walker, written)
    is_extern = walker.text(node.children[0]) == "extern"
    for part in node.children_by_field_name("declarator"):
        found = declarator(part)
        if found.function is None and not is_extern:
            declared = base and declared_type(walker, base, found)
            value = part.child_by_field_name("value") or node.child_by_field_name("value")
            is_reference = (part.child_by_field_name("declarator") or part).type == "reference_declarator"
            held = initial_value(walker, declared, value, None if is_reference else written)
            _bind(walker, found, _typed(walker, declared, held))
    return UNKNOWN


def initial_value(walker: CppWalker, declared: int, value: Node | None, written: Node | None) -> int:
    """Read a variable's initialiser. `written` is its type, if the declaration constructs an object."""
    if value is None:
        if written is not None and not walker.is_c:
            construct(walker, declared, type_name_node(written), ())
        return UNKNOWN
    if declared and value.type in ("argument_list", "initializer_list"):
        initialize(walker, declared, value, type_name_node(written or value))
        return UNKNOWN
    is_listed = value.type in ("argument_list", "initializer_list")
    held = next(iter(walker.visit_parts(value)), UNKNOWN) if is_listed else walker.visit(value)
    walker.expect(held, declared)
    return held


def _typed(walker: CppWalker, declared: int, held: int) -> int:
    """What a local variable stands for. A pointer to a string literal keeps the text, for dataflow."""
    is_text = ex.is_literal(walker.expressions[held], "string") and walker.pointee(declared) is not None
    return held if is_text or not declared else walker.with_initializer(declared, held)


def _bind(walker: CppWalker, found: Declarator, value: int) -> None:
    if found.name is None or found.name.type != "structured_binding_declarator":
        walker.locals[walker.text(found.name)] = value
        return
    names = walker.parts(found.name)
    members = ("first", "second") if len(names) == 2 else ()
    walker.locals |= dict.fromkeys(map(walker.text, names), UNKNOWN)
    walker.locals |= {walker.text(name): walker.member(value, one) for name, one in zip(names, members, strict=False)}


def on_for_range_loop(walker: CppWalker, node: Node) -> int:
    with walker.block():
        walker.visit_field(node, "initializer")
        base, found = (
            type_of(walker, node.child_by_field_name("type")),
            declarator(node.child_by_field_name("declarator")),
        )
        item = walker.behind(walker.method_result(walker.visit_field(node, "right"), "begin"), "operator*")
        _bind(walker, found, declared_type(walker, base, found) if base else item)
        return walker.visit_field(node, "body")


def on_catch_clause(walker: CppWalker, node: Node) -> int:
    with walker.block():
        for parameter in parameters_of(walker, node):
            found = declarator(parameter.child_by_field_name("declarator"))
            _bind(walker, found, declared_type(walker, type_of(walker, parameter.child_by_field_name("type")), found))
        return walker.visit_field(node, "body")


def on_return_statement(walker: CppWalker, node: Node) -> int:
    value, function = walker.visit_first(node), walker.definitions[walker.function]
    is_text = type(walker.expressions[value]) is ex.Template or ex.is_literal(walker.expressions[value], "string")
    if value and walker.function and (not function.type or is_text):
        function.values.append(value)
    return UNKNOWN


def on_throw_statement(walker: CppWalker, node: Node) -> int:
    thrown = walker.first_part(node)
    value = walker.visit(thrown)
    if thrown is not None and thrown.type in ("call_expression", "compound_literal_expression"):
        walker.refer(Role.THROWS, value, type_name_node(thrown.named_children[0]))
    return UNKNOWN
