"""Defines classes, interfaces, traits and enums, with the members that only their docblocks declare."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.php.calls import read_arguments
from extractors.languages.php.declarations import declaring, define_alias
from extractors.languages.php.docblocks import Tag, TypeReader, docblock_above, tags_of
from extractors.languages.php.doctrine import note_repository
from extractors.languages.php.types import NAMES, class_named
from extractors.languages.php.walker import ClassContext, PhpWalker

_BUILT_IN = "__builtin_"  # starts the name of a stub for a type such as `array`, which no edge leads to
_BASE_TAGS = frozenset({"extends", "implements", "use", "template-extends", "template-implements", "template-use"})
_METHOD_NAME = re.compile(r"(?<![\w\\])(?!callable\(|Closure\()([^\W\d]\w*+) ?\(")


def on_class_declaration(walker: PhpWalker, node: Node) -> int:
    name, kind = walker.field_text(node, "name"), node.type.removesuffix("_declaration")
    flags = Flag.HIDDEN * name.startswith(_BUILT_IN)
    _read_class(walker, walker.define(name.removeprefix(_BUILT_IN), kind, node, flags, walker.namespace_scope), node)
    return UNKNOWN


def on_object_creation_expression(walker: PhpWalker, node: Node) -> int:
    parts = walker.parts(node)
    if not parts:
        return UNKNOWN
    written = parts[0]
    listed = walker.parts(written) if written.type == "anonymous_class" else parts
    arguments = read_arguments(walker, next((part for part in listed if part.type == "arguments"), None))
    if written.type != "anonymous_class":
        cls = walker.class_of(class_named(walker, written, None)) if written.type in NAMES else walker.visit(written)
        return walker.call(cls, written, *arguments)
    index = walker.define("", "class", written)
    _read_class(walker, index, written)
    return walker.instance(walker.add(ex.Defined(index)))


def _read_class(walker: PhpWalker, index: int, node: Node) -> None:
    body = node.child_by_field_name("body")
    members, first_expression = walker.parts(body), len(walker.expressions)
    outer, walker.cls = walker.cls, ClassContext(index)
    with declaring(walker, index, node, body) as tags, walker.inside(index):
        _read_bases(walker, node, members, tags)
        # Properties come first, so that a method's assignment to one finds it.
        for member in sorted(members, key=_order):
            walker.visit(member)
        _define_documented_members(walker, node, members, tags)
        note_repository(walker, node, first_expression)
    walker.cls = outer


def _order(member: Node) -> int:
    if member.type != "method_declaration":
        return 0
    name = member.child_by_field_name("name")
    return 1 if name is not None and name.text == b"__construct" else 2


def _read_bases(walker: PhpWalker, node: Node, members: list[Node], tags: list[Tag]) -> None:
    """The bases stand in the order of lookup: traits, the parent, and then interfaces."""
    definition = walker.definitions[walker.cls.index]
    uses = [member for member in members if member.type == "use_declaration"]
    tags = [*tags, *(tag for use in uses for tag in tags_of(walker, docblock_above(walker, use)))]
    generic = {}  # each base with its type arguments, by the same without them
    for tag in tags:
        base = TypeReader(walker, tag, None).type() if tag.name in _BASE_TAGS else UNKNOWN
        if type(written := walker.expressions[base]) is ex.Instance:
            generic[walker.instance(written.cls)] = base
    clauses = [part for part in node.named_children if part.type in ("base_clause", "class_interface_clause")]
    for clause in (*uses, *clauses):
        role = Role.EXTENDS if clause.type == "base_clause" else Role.IMPLEMENTS
        for name in (part for part in clause.named_children if part.type in NAMES):
            base = class_named(walker, name, role)
            definition.bases.append(generic.get(base, base))
            if role == Role.EXTENDS and definition.kind == "class":
                walker.cls.parent = definition.bases[-1]
                if definition.name.endswith(("Test", "Spec")) and _is_test_base(walker.text(name)):
                    definition.flags |= Flag.TEST
    walker.cls.uses_traits = bool(uses)
    if definition.kind == "enum":
        definition.bases.append(walker.built_in("BackedEnum"))


def _is_test_base(name: str) -> bool:
    return name.endswith(("TestCase", "ObjectBehavior"))


def on_use_declaration(walker: PhpWalker, node: Node) -> int:
    """Read the rules that pick among the methods of a class's traits, or give one another name."""
    parts = walker.parts(node)
    traits = [class_named(walker, part, None) for part in parts if part.type in NAMES]
    for rule in walker.parts(parts[-1]) if parts and parts[-1].type == "use_list" else ():
        method, *rest = walker.parts(rule) or [rule]
        names = walker.parts(method)
        owners = [class_named(walker, names[0], None)] if names[1:] else traits
        name = walker.text(names[-1] if names else method)
        value = walker.first_of(*(walker.member(owner, name, Space.CALLED) for owner in owners))
        if rule.type == "use_instead_of_clause":
            define_alias(walker, name, rule, value)
        elif rest and rest[-1].type == "name":
            define_alias(walker, walker.text(rest[-1]), rule, value)
    return UNKNOWN


def _define_documented_members(walker: PhpWalker, node: Node, members: list[Node], tags: list[Tag]) -> None:
    """Read `@property`, `@method` and `@mixin`, which describe what `__get` and `__call` provide."""
    methods = {walker.field_text(member, "name") for member in members} if tags else set()
    for tag in reversed(tags):
        if tag.name in ("property", "property-read", "property-write"):
            name, declared = TypeReader(walker, tag).typed_variable()
            if name and name not in walker.cls.fields:
                walker.cls.fields[name] = _define_at(walker, name, "field", node, tag)
            if name and not (field := walker.definitions[walker.cls.fields[name]]).type:
                field.type = declared
        elif tag.name == "method" and (found := _METHOD_NAME.search(tag.text)) and found[1] not in methods:
            methods.add(found[1])
            method = walker.definitions[_define_at(walker, found[1], "method", node, tag)]
            result = tag.text[: found.start()].strip()
            method.flags |= Flag.IMPLICIT | Flag.NO_OVERRIDE | Flag.STATIC * result.startswith("static ")
            method.type = TypeReader(walker, tag._replace(text=result.removeprefix("static "))).type()
        elif tag.name == "mixin":
            mixed = TypeReader(walker, tag).type()
            walker.definitions[walker.define("__forwards_to__", "method", node, Flag.HIDDEN)].type = mixed
            walker.definitions[walker.cls.index].bases.append(walker.class_of(mixed))


def _define_at(walker: PhpWalker, name: str, kind: str, node: Node, tag: Tag) -> int:
    """Define a member on the line of its tag."""
    index = walker.define(name, kind, node.child_by_field_name("name") or node, Flag.GENERATED)
    definition = walker.definitions[index]
    definition.start_line = definition.end_line = tag.row + 1
    definition.signature = f"@{tag.name} {name}"
    return index
