"""Reads and assigns Ruby's local, instance, class and global variables."""

from msgspec.structs import replace
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Flag, Role
from extractors.languages.ruby.layout import CONSTANT
from extractors.languages.ruby.members import define_member
from extractors.languages.ruby.walker import RubyWalker

# Ruby's own global variables. Assigning one does not define it.
_PREDEFINED = frozenset({"$stdin", "$stdout", "$stderr", "$VERBOSE", "$DEBUG", "$LOAD_PATH", "$PROGRAM_NAME"})
_DESTRUCTURING = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


def on_instance_variable(walker: RubyWalker, node: Node) -> int:
    name = walker.text(node)
    if not walker.owner:
        return walker.locals.get(name, UNKNOWN)
    field = walker.refer(Role.READ, walker.member(walker.this(on_class=walker.is_static), name), node, name)
    return walker.locals.get(name) or field


def on_global_variable(walker: RubyWalker, node: Node) -> int:
    if (name := walker.text(node)) in _PREDEFINED:
        return walker.add(ex.Module(CONSTANT + name))
    return walker.refer(Role.READ, walker.add(ex.Name(FILE, name, Space.VALUE)), node)


def assign(walker: RubyWalker, target: Node | None, value: int) -> None:
    if target is None:
        return
    if target.type == "identifier":
        walker.locals[walker.text(target)] = value
    elif target.type in _DESTRUCTURING:
        for position, item in enumerate(walker.parts(target)):
            if item.type in ("rest_assignment", "splat_parameter"):
                assign(walker, walker.first_part(item), walker.add(ex.Sequence("Array", ())))
                value = UNKNOWN
            else:
                assign(walker, item, value and walker.add(ex.Index(value, walker.literal("Integer", str(position)))))
    elif target.type.endswith("_variable"):
        _assign_variable(walker, target, value)
    elif target.type == "call":
        _assign_attribute(walker, target, value)
    else:
        walker.visit(target)


def _assign_variable(walker: RubyWalker, target: Node, value: int) -> None:
    name = walker.text(target)
    if target.type == "global_variable":
        if name[1:].isidentifier() and name not in _PREDEFINED:
            with walker.overriding(owner=FILE):
                _store(walker, name, "variable", target, value, static=False)
    elif walker.owner and walker.foreign_self is None:
        walker.locals.pop(name, None)
        _store(walker, name, "field", target, value, static=walker.is_static and not name.startswith("@@"))
        walker.visit(target)
        if value:
            walker.locals[name] = value
    else:
        walker.locals[name] = value


def _store(walker: RubyWalker, name: str, kind: str, target: Node, value: int, *, static: bool) -> None:
    index = walker.declared.get((walker.owner, name, static))
    if index is None:
        shared = name.startswith("@@") or walker.definitions[walker.method].flags & Flag.BOTH_SIDES
        flags = Flag.IMPLICIT | (Flag.BOTH_SIDES if shared else 0)
        index = define_member(walker, name, kind, target, static=static, flags=flags)
    if value:
        walker.definitions[index].values.append(value)


def _assign_attribute(walker: RubyWalker, target: Node, value: int) -> None:
    name, receiver = target.child_by_field_name("method"), walker.visit_field(target, "receiver")
    if name is not None:
        walker.call(walker.member(receiver, f"{walker.text(name)}=", Space.CALLED), name, [value])
        if receiver and receiver == walker.this(on_class=walker.is_static):
            _store_attribute(walker, walker.text(name), value)


def _store_attribute(walker: RubyWalker, name: str, value: int) -> None:
    """Store the value of `self.name = value` in the field behind an `attr_writer`."""
    writer = walker.declared.get((walker.owner, f"{name}=", walker.is_static))
    if writer is not None and not walker.definitions[writer].signature.startswith("def"):
        walker.locals.pop(f"@{name}", None)
        key = (walker.owner, f"@{name}", walker.is_static)
        if key not in walker.declared:
            walker.declared[key] = len(walker.definitions)
            walker.definitions.append(replace(walker.definitions[writer], name=f"@{name}", kind="field"))
            field = walker.definitions[-1]
            field.values, field.parameters, field.signature, field.visibility = [], [], f"@{name}", "private"
        walker.definitions[walker.declared[key]].values.append(value)
