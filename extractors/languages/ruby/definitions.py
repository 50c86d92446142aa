"""Defines Ruby's classes, modules and methods."""

from tree_sitter import Node

from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Role
from extractors.languages.ruby.annotations import annotate_class, annotate_method
from extractors.languages.ruby.blocks import declare_parameters
from extractors.languages.ruby.constants import external_name, is_constant, read_constant
from extractors.languages.ruby.members import define_attribute, define_member, doc_comment
from extractors.languages.ruby.walker import RubyWalker
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_CLASS_MAKERS = {"Struct.new": "Struct", "Data.define": "Data", "Class.new": None, "Module.new": None}


# Classes and modules


def on_class(walker: RubyWalker, node: Node) -> int:
    field = node.child_by_field_name
    name, superclass = field("name"), field("superclass")
    if name is None:
        return walker.descend(node)
    index = define_constant(walker, name, "class" if node.type == "class" else "mixin", node, Flag.PARTIAL)
    definition = walker.definitions[index]
    definition.signature = walker.signature_text(node, node.start_byte, (superclass or name).end_byte)
    definition.doc = doc_comment(walker, node)[:MAX_DOC]
    if superclass is not None and (base := walker.first_part(superclass)):
        _inherit(walker, index, base)
    with walker.inside_class(index):
        walker.locals = {}
        annotate_class(walker, index, node)
        walker.visit(field("body"))
    return UNKNOWN


def define_constant(walker: RubyWalker, name: Node, kind: str, node: Node, flags: int = 0) -> int:
    """Define a constant. In `A::B`, `A` is an enclosing module of that name, or else is reopened as a hidden part."""
    *outer, last = "".join(walker.text(name).split()).split("::")
    parent = walker.owner
    while parent and not walker.definitions[parent].name:  # a block opens no scope for constants
        parent = walker.definitions[parent].parent
    around = parent
    while outer and around and walker.definitions[around].name != outer[0]:
        around = walker.definitions[around].parent
    if outer and (around or outer[0] in ("", "self")):
        parent, outer = walker.owner if outer[0] == "self" else around if outer[0] else FILE, outer[1:]
    for part in outer:
        parent = walker.define(part, "mixin", node, Flag.HIDDEN | Flag.PARTIAL, parent)
    return walker.define(last, kind, node, flags, parent)


def _inherit(walker: RubyWalker, index: int, base: Node) -> None:
    definition = walker.definitions[index]
    with walker.overriding(enclosing=index if definition.name else walker.enclosing):
        if base.type == "element_reference" and base.named_child_count:  # `Migration[7.0]`
            base = base.named_children[0]
        if is_constant(base):
            same = walker.text(base) == definition.name  # `class A < A` means the `A` further out
            with walker.overriding(scope=walker.definitions[walker.scope].parent if same else walker.scope):
                definition.bases.append(walker.instance(read_constant(walker, base, Role.EXTENDS)))
        elif class_maker(walker, base) in ("Struct.new", "Data.define"):
            fill_class(walker, index, base)
        else:
            definition.bases.append(walker.instance(walker.visit(base)))


def on_singleton_class(walker: RubyWalker, node: Node) -> int:
    if _is_own_class(walker, node.child_by_field_name("value")):
        with walker.overriding(in_singleton=True, is_static=True, visibility="public", method=FILE):
            walker.visit_field(node, "body")
    else:
        with walker.inside_class(walker.define("", "class", node)):
            walker.visit_field(node, "body")
    return UNKNOWN


def _is_own_class(walker: RubyWalker, node: Node | None) -> bool:
    return bool(walker.owner) and walker.text(node) in ("self", walker.definitions[walker.owner].name)


def class_maker(walker: RubyWalker, node: Node | None) -> str | None:
    """The name of a call that makes a class, such as `Struct.new`, if the node is one."""
    receiver = node.child_by_field_name("receiver") if node is not None and node.type == "call" else None
    if node is None or receiver is None or receiver.type != "constant":
        return None
    written = f"{walker.text(receiver)}.{walker.field_text(node, 'method')}"
    return written if written in _CLASS_MAKERS else None


def fill_class(walker: RubyWalker, index: int, call: Node) -> None:
    """Give a class the base, attributes and body of the call that makes it."""
    maker, arguments = class_maker(walker, call) or "", walker.parts(call.child_by_field_name("arguments"))
    if base := _CLASS_MAKERS[maker]:
        walker.definitions[index].bases.append(walker.instance(external_name(walker, base)))
    elif arguments:
        _inherit(walker, index, arguments[0])
    with walker.inside_class(index):
        for argument in arguments if base else ():
            if argument.type == "simple_symbol":
                define_attribute(walker, walker.text(argument)[1:], argument, reads=True, writes=base == "Struct")
        if (block := call.child_by_field_name("block")) is not None:
            declare_parameters(walker, walker.define("", "lambda", block), block.child_by_field_name("parameters"))
            walker.visit_field(block, "body")


# Methods


def on_method(walker: RubyWalker, node: Node) -> int:
    return _define_method(walker, node, static=walker.in_singleton)


def on_singleton_method(walker: RubyWalker, node: Node) -> int:
    target = node.child_by_field_name("object")
    if _is_own_class(walker, target):
        with walker.overriding(visibility="public"):
            return _define_method(walker, node, static=True)
    if target is not None and target.type == "constant":
        owner = walker.define(walker.text(target), "mixin", node, Flag.HIDDEN | Flag.PARTIAL, walker.owner)
    else:
        owner = walker.define("", "class", node)
    with walker.inside_class(owner):
        return _define_method(walker, node, static=True)


def _define_method(walker: RubyWalker, node: Node, *, static: bool) -> int:
    field = node.child_by_field_name
    name, parameters = walker.text(field("name")), field("parameters")
    kind = "method" if walker.owner else "function"
    index = define_member(walker, name, kind, node, static=static, flags=walker.method_flags)
    definition = walker.definitions[index]
    head = walker.signature_text(node, node.start_byte, (parameters or field("name") or node).end_byte)
    definition.signature = head[:MAX_SIGNATURE]
    notes = doc_comment(walker, node)
    definition.doc = notes[:MAX_DOC]
    if name == "initialize":
        definition.flags |= Flag.NO_OVERRIDE
    state = {"is_static": static, "in_singleton": False, "foreign_self": None, "extra_receivers": (), "method_flags": 0}
    with walker.inside(index), walker.overriding(method=index, **state):
        walker.locals = _visible_type_parameters(walker)
        declare_parameters(walker, index, parameters)
        annotate_method(walker, index, node, notes)
        definition.values.append(walker.visit(field("body")))
    return walker.literal("Symbol", name)


def _visible_type_parameters(walker: RubyWalker) -> dict[str, int]:
    return {name: value for name, value in walker.locals.items() if name[:1].isupper()}
