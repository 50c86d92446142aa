"""Reads assignments. In JavaScript these also define members and exports, as `A.prototype.f = ...` does."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.typescript.declarations import declare
from extractors.languages.typescript.modules import DEFAULT, export_value
from extractors.languages.typescript.narrowing import widened
from extractors.languages.typescript.objects import define_method, define_properties
from extractors.languages.typescript.patterns import unpack
from extractors.languages.typescript.syntax import FUNCTIONS, unwrapped
from extractors.languages.typescript.variables import find_definition, store_value
from extractors.languages.typescript.walker import TypeScriptWalker

_EXPORTS = ("exports", "module.exports")


def on_assignment_expression(walker: TypeScriptWalker, node: Node) -> int:
    target, written = walker.text(node.child(0)), node.child_by_field_name("right")
    owner, _, name = target.rpartition(".")
    if target == "module.exports":
        return export_value(walker, DEFAULT, node, written)
    if owner in _EXPORTS and "exports" not in walker.locals:
        return export_value(walker, name, node, written)
    return _plain_assignment(walker, node)


def _plain_assignment(walker: TypeScriptWalker, node: Node) -> int:
    target, written = node.child(0), node.child_by_field_name("right")
    assert target is not None
    _note_entry(walker, target, written)
    if target.type == "member_expression":
        return _assign_member(walker, node, target, written)
    value = walker.visit(written)
    unpack(walker, target, value, _assign_name)
    return value


def _note_entry(walker: TypeScriptWalker, target: Node, written: Node | None) -> None:
    """A top-level `table[key] = name` makes the table refer to the name, as if its literal listed it."""
    if target.type != "subscript_expression" or written is None or written.type != "identifier":
        return
    table = find_definition(walker, walker.text(target.child(0))) if walker.at_top_level() else None
    if table is not None:
        with walker.enclosed_by(table):
            walker.visit(written)


def on_augmented_assignment_expression(walker: TypeScriptWalker, node: Node) -> int:
    if walker.field_text(node, "operator") not in ("||=", "??="):
        return walker.descend(node)
    target = node.child(0)
    assert target is not None
    if target.type == "identifier" or (target.type == "member_expression" and target.children[0].type == "this"):
        return walker.union((walker.visit(target), on_assignment_expression(walker, node)))
    return walker.union((walker.visit(target), walker.visit_field(node, "right")))


def _assign_name(walker: TypeScriptWalker, target: Node, value: int) -> None:
    if (name := walker.text(target)) in walker.locals:
        walker.locals[name] = widened(walker, walker.locals[name])
    if (index := find_definition(walker, name)) is not None:
        store_value(walker, index, value)


def _assign_member(walker: TypeScriptWalker, node: Node, target: Node, written: Node | None) -> int:
    name, holder = walker.field_text(target, "property"), target.child(0)
    function = unwrapped(walker, written)
    is_function = function is not None and function.type in FUNCTIONS
    if name == "prototype" and function is not None and (owner := _member_owner(walker, target)[0]):
        return _assign_prototype(walker, owner, function)
    on_this = holder is not None and holder.type == "this"
    owner, flags = _member_owner(walker, holder, create=is_function)
    known = walker.declared.get((owner, name)) if owner else None
    may_add = owner and known is None and (walker.is_javascript or walker.definitions[owner].kind == "function")
    if may_add and is_function and function is not None:
        return define_method(walker, owner, name, node, function, flags)
    if may_add:
        owner_is_hidden = walker.definitions[_named_owner(walker, owner)].flags & Flag.HIDDEN
        shown = (on_this or walker.at_top_level()) and not owner_is_hidden
        known = declare(walker, name, "field", node, flags | Flag.IMPLICIT | (0 if shown else Flag.HIDDEN), owner)
        walker.definitions[known].signature = name
    place, value = walker.visit(target), walker.visit(written)
    if not may_add:
        walker.expect(value, place)
    if known is not None:
        store_value(walker, known, value)
    return value


def _named_owner(walker: TypeScriptWalker, owner: int) -> int:
    definition = walker.definitions[owner]
    return definition.parent if definition.kind == "object" else owner


def _member_owner(walker: TypeScriptWalker, node: Node | None, *, create: bool = False) -> tuple[int, int]:
    """The definition that gets the members which are assigned to an expression, and the flags for such members."""
    if node is None:
        return 0, 0
    if node.type == "this":
        this = walker.expressions[walker.locals.get("this", UNKNOWN)]
        static = type(this) is ex.ClassOf
        this = walker.expressions[this.instance] if type(this) is ex.ClassOf else this
        return (this.cls, Flag.STATIC * static) if type(this) is ex.This else (0, 0)
    name, _, rest = walker.text(node).partition(".") if node.end_byte - node.start_byte < 200 else ("", "", "")
    index = find_definition(walker, name) if name and rest in ("", "prototype") else None
    if index is None:
        return 0, 0
    kind = walker.definitions[index].kind
    if kind in ("class", "function"):
        return (index if kind == "class" else walker.prototypes.get(index, 0), 0) if rest else (index, Flag.STATIC)
    if rest or kind not in ("constant", "variable", "object") or not walker.is_javascript:
        return 0, 0
    if kind == "object":
        return index, 0
    return _object_of(walker, index, node, create=create and walker.definitions[index].parent == walker.scope), 0


def _object_of(walker: TypeScriptWalker, variable: int, node: Node, *, create: bool) -> int:
    """The object that a variable holds. With `create`, one is defined for `Object.create(base)`."""
    definition = walker.definitions[variable]
    held = walker.expressions[definition.values[0] if len(definition.values) == 1 else UNKNOWN]
    if type(held) is ex.Defined and walker.definitions[held.definition].kind == "object":
        return held.definition
    if not create or type(held) is not ex.Call:
        return 0
    if type(callee := walker.expressions[held.callee]) is ex.Member and callee.name == "create":
        index = walker.define("", "object", node, parent=variable)
        walker.definitions[index].bases = list(held.arguments[:1])
        definition.values = [walker.add(ex.Defined(index))]
        return index
    return 0


# Prototypes


def _assign_prototype(walker: TypeScriptWalker, prototype: int, written: Node) -> int:
    if written.type == "object":
        define_properties(walker, prototype, written)
    else:
        walker.definitions[prototype].bases.append(walker.visit(written))
    return walker.add(ex.Defined(prototype))


def assign_to_prototype(walker: TypeScriptWalker, arguments: list[Node]) -> int:
    """Define the methods of `Object.assign(A.prototype, { ... })`. For other arguments the result is unknown."""
    if len(arguments) != 2 or arguments[1].type != "object" or not walker.text(arguments[0]).endswith(".prototype"):
        return UNKNOWN
    owner = _member_owner(walker, arguments[0])[0]
    return owner and _assign_prototype(walker, owner, arguments[1])


def inherit(walker: TypeScriptWalker, child: Node, parent: Node) -> None:
    """Record `inherits(Child, Parent)` or `Object.setPrototypeOf(Child.prototype, Parent.prototype)`."""
    name, base = (walker.text(node).removesuffix(".prototype") for node in (child, parent))
    index = find_definition(walker, name)
    if index in walker.prototypes and index is not None and "(" not in base:
        walker.definitions[walker.prototypes[index]].bases.append(walker.member(walker.dotted(base), "prototype"))
        with walker.enclosed_by(index):
            walker.refer(Role.EXTENDS, walker.dotted(base), parent, base)
