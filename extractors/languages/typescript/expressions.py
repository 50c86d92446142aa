"""Reads TypeScript's names, members, literals and operators."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.lookups import may_be_environment, note_lookup
from extractors.languages.typescript.narrowing import narrowed, widened
from extractors.languages.typescript.walker import TypeScriptWalker
from extractors.writer import MAX_ITEMS

OWN_MODULE = ""  # the specifier for the file's own module, as in `module.exports`
WHOLE_MODULE = "<module>"  # the name of the reference that records a use of a namespace as a value
# Names that usually hold a symbol. For these, `a[kState]` is the member `[kState]`.
_SYMBOL = re.compile(r"^\$|^k[A-Z]|(?i:symbol)")


# Names and members


def on_identifier(walker: TypeScriptWalker, node: Node) -> int:
    name = walker.text(node)
    value = walker.locals.get(name)
    if value is None:
        if name == "exports":
            return walker.add(ex.Module(OWN_MODULE))
        if name in walker.namespaces and node.parent is not None and node.parent.type != "member_expression":
            walker.refer(Role.READ, walker.add(ex.Tuple((walker.name(name),))), node, WHOLE_MODULE)
        return walker.refer(Role.READ, walker.name(name), node, name)
    held = walker.expressions[whole := widened(walker, value)]
    if type(held) is ex.Defined and not walker.definitions[held.definition].flags & Flag.HIDDEN:
        walker.refer(Role.READ, whole, node, name)
    return value


def on_this(walker: TypeScriptWalker, node: Node) -> int:
    return walker.locals.get("this", UNKNOWN)


def on_super(walker: TypeScriptWalker, node: Node) -> int:
    return walker.locals.get("super", UNKNOWN)


def on_meta_property(walker: TypeScriptWalker, node: Node) -> int:
    return walker.dotted(walker.text(node))


def on_member_expression(walker: TypeScriptWalker, node: Node) -> int:
    name_node = node.child_by_field_name("property")
    name, owner_node = walker.text(name_node), node.child(0)
    if name == "exports" and walker.text(owner_node) == "module":
        return walker.add(ex.Module(OWN_MODULE))
    owner = walker.visit(owner_node)
    if not owner or name_node is None:
        return UNKNOWN
    if name == "constructor":
        return walker.add(ex.ClassOf(owner))
    if may_be_environment(walker, owner):
        note_lookup(walker, node, owner, walker.literal("String", name))
    value = walker.refer(Role.READ, walker.member(owner, name), name_node, name)
    return walker.locals.get(f"narrowed {value}", value)


def on_subscript_expression(walker: TypeScriptWalker, node: Node) -> int:
    owner, key = walker.visit(node.child(0)), walker.visit_field(node, "index")
    note_lookup(walker, node, owner, key)
    if owner and type(written := walker.expressions[key]) is ex.Name and _SYMBOL.search(written.name):
        named = walker.add(ex.Only(UNKNOWN, walker.member(owner, f"[{written.name}]")))
        return walker.add(ex.First((named, walker.item(owner, key))))
    return walker.item(owner, key)


# Literals


def on_string(walker: TypeScriptWalker, node: Node) -> int:
    return walker.literal("String", walker.text(node)[1:-1])


def on_template_string(walker: TypeScriptWalker, node: Node) -> int:
    children = node.named_children
    if all(child.type != "template_substitution" for child in children):
        return on_string(walker, node)
    parts = [
        walker.visit_first(child)
        if child.type == "template_substitution"
        else walker.literal("String", walker.text(child))
        for child in children
    ]
    return walker.add(ex.Template((walker.literal("String", ""), *parts)))


def on_number(walker: TypeScriptWalker, node: Node) -> int:
    return walker.literal("Number", walker.text(node))


def on_boolean(walker: TypeScriptWalker, node: Node) -> int:
    return walker.literal("Boolean", node.type)


def on_null(walker: TypeScriptWalker, node: Node) -> int:
    return walker.literal("null")


def on_regex(walker: TypeScriptWalker, node: Node) -> int:
    return walker.literal("RegExp", walker.text(node))


def on_array(walker: TypeScriptWalker, node: Node) -> int:
    items = []
    for value in walker.visit_parts(node)[:MAX_ITEMS]:
        expression = walker.expressions[value]
        items.append(walker.element_of(expression.value) if type(expression) is ex.Spread else value)
    return walker.add(ex.Sequence("Array", tuple(items)))


def on_spread_element(walker: TypeScriptWalker, node: Node) -> int:
    return walker.add(ex.Spread(walker.visit_first(node)))


# Operators


def on_sequence_expression(walker: TypeScriptWalker, node: Node) -> int:
    return (UNKNOWN, *walker.visit_parts(node))[-1]


def on_await_expression(walker: TypeScriptWalker, node: Node) -> int:
    return walker.awaited(walker.visit_first(node))


def on_as_expression(walker: TypeScriptWalker, node: Node) -> int:
    value, declared, *_ = *walker.visit_parts(node), UNKNOWN, UNKNOWN
    walker.expect(value, declared)
    return value if node.type == "satisfies_expression" else with_declared_type(walker, value, declared)


def with_declared_type(walker: TypeScriptWalker, value: int, declared: int) -> int:
    """A value that has a declared type. Literals stay visible through the type, so that dataflow can read them."""
    held = walker.expressions[value]
    if not declared or (isinstance(held, (ex.Literal, ex.Template)) and value != walker.literal("null")):
        return value
    is_object = type(held) is ex.Defined and walker.definitions[held.definition].kind == "object"
    return walker.add(ex.First((declared, value))) if is_object or type(held) is ex.Sequence else declared


def on_type_assertion(walker: TypeScriptWalker, node: Node) -> int:
    parts = walker.parts(node)
    declared, value = (walker.visit_first(parts[0]), walker.visit(parts[-1])) if parts else (UNKNOWN, UNKNOWN)
    return declared or value


def on_binary_expression(walker: TypeScriptWalker, node: Node) -> int:
    chain: list[Node] = []
    left: Node | None = node
    while left is not None and left.type == "binary_expression":
        chain.append(left)
        left = left.child(0)
    value, outer = walker.visit(left), walker.locals
    for link in reversed(chain):
        operator = walker.field_text(link, "operator")
        if operator in ("&&", "||") and (proven := narrowed(walker, link.child(0), holds=operator == "&&", depth=1)):
            walker.locals = walker.locals | proven
        right = walker.visit_field(link, "right")
        if operator == "+":
            earlier = walker.expressions[value]
            parts = earlier.parts if type(earlier) is ex.Template and len(earlier.parts) < MAX_ITEMS else (value,)
            value = walker.add(ex.Template((*parts, right)))
        else:
            value = walker.union((value, right)) if operator in ("||", "??") else right * (operator == "&&")
    walker.locals = outer
    return value


def on_ternary_expression(walker: TypeScriptWalker, node: Node) -> int:
    condition, outer = node.child_by_field_name("condition"), walker.locals
    walker.visit(condition)
    values = []
    for branch, holds in (("consequence", True), ("alternative", False)):
        if proven := narrowed(walker, condition, holds=holds):
            walker.locals = outer | proven
        values.append(walker.visit_field(node, branch))
        walker.locals = outer
    return walker.union(values)
