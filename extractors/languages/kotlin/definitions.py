"""Reads a Kotlin file's package and imports, and defines its classes, objects and type aliases."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.kotlin.calls import construct, read_arguments
from extractors.languages.kotlin.declarations import declaring, is_stray, jvm_name, modifier_words
from extractors.languages.kotlin.expressions import on_identifier, select
from extractors.languages.kotlin.members import declare_parameters, tell_overloads_apart, variant_of
from extractors.languages.kotlin.types import TYPES, built_in, declared_type, fully_qualified, type_of
from extractors.languages.kotlin.walker import THIS, KotlinWalker

_BODIES = ("class_body", "enum_class_body")
_OVERLOADED = ("function_declaration", "secondary_constructor", "property_declaration")

# The file


def on_source_file(walker: KotlinWalker, node: Node) -> int:
    header = walker.child(node, "package_header")
    package = ".".join(map(walker.word, walker.parts(walker.child(header, "identifier"))))
    walker.scope = walker.define(package, "namespace", node)
    _walk_declarations(walker, node)
    if any(part.type in _OVERLOADED for part in node.named_children):
        _define_facade(walker, node, package)
    return UNKNOWN


def _walk_declarations(walker: KotlinWalker, node: Node | None) -> None:
    declared = []
    for part in walker.parts(node):
        first = len(walker.definitions)
        if not is_stray(part):
            walker.visit(part)
        if part.type in _OVERLOADED and first < len(walker.definitions):
            declared.append((walker.definitions[first], part))
    tell_overloads_apart(walker, declared)


def _define_facade(walker: KotlinWalker, node: Node, package: str) -> None:
    """Java finds the top-level functions and properties of `utils.kt` in a class `UtilsKt`."""
    stem = re.sub(r"\W", "_", walker.file_name.rpartition(".")[0])
    name = jvm_name(walker, walker.children(node, "file_annotation")) or f"{stem[:1].upper()}{stem[1:]}Kt"
    facade = walker.define(name, "object", node, Flag.HIDDEN)
    walker.definitions[facade].bases.append(walker.add(ex.Module(package)))


def on_import_header(walker: KotlinWalker, node: Node) -> int:
    path = walker.child(node, "identifier")
    names = [walker.word(part) for part in walker.parts(path)]
    if path is None or not names:
        return UNKNOWN
    imported = fully_qualified(walker, names)
    if walker.child(node, "wildcard_import"):
        walker.bind("*", imported)
    else:
        if len(names) > 1:  # it may be a function or a property as well as a class
            imported = walker.add(ex.Member(fully_qualified(walker, names[:-1]), names[-1]))
        walker.bind(walker.word(walker.first_part(walker.child(node, "import_alias"))) or names[-1], imported)
    walker.refer(Role.IMPORT, imported, path)
    return UNKNOWN


def on_type_alias(walker: KotlinWalker, node: Node) -> int:
    with declaring(walker, walker.word(walker.child(node, "type_identifier")), "type", node, None) as index:
        walker.definitions[index].type = declared_type(walker, node)
    return UNKNOWN


# Classes and objects


def on_class_declaration(walker: KotlinWalker, node: Node) -> int:
    """A class, interface, enum, object or companion object."""
    words, outer = modifier_words(walker, node), walker.definitions[walker.scope]
    if node.type != "class_declaration":
        kind = "object"
    else:
        kind = "interface" if walker.child(node, "interface") else "enum" if walker.child(node, "enum") else "class"
    name = walker.word(walker.child(node, "type_identifier")) or "Companion"
    with declaring(walker, name, kind, node, walker.child(node, *_BODIES)) as index:
        own = walker.instance(walker.add(ex.Defined(index)))
        if "inner" not in words and outer.kind not in ("function", "method", "constructor", "lambda", "block"):
            walker.definitions[index].flags |= Flag.STATIC
        if node.type == "companion_object":
            outer.bases.append(walker.add(ex.ClassOf(own)))
        _walk_class(walker, index, node)
        if kind == "enum":
            walker.definitions[index].bases.append(walker.instance(built_in(walker, "Enum"), [own]))
            _generate(walker, index, node, "entries", walker.instance(built_in(walker, "List", "java.util"), [own]))
        elif node.type == "object_declaration":
            _generate(walker, index, node, "INSTANCE", own)
        elif "annotation" in words:
            walker.definitions[index].bases.append(
                walker.instance(built_in(walker, "Annotation", "java.lang.annotation"))
            )
        if "data" in words and kind == "class":
            _generate(walker, index, node, "copy", walker.add(ex.ClassOf(own)))
    return UNKNOWN


def _generate(walker: KotlinWalker, cls: int, node: Node, name: str, value: int) -> None:
    """Add a member that the compiler writes. It carries a type, and is not a node."""
    walker.definitions[walker.define(name, "variable", node, Flag.HIDDEN | Flag.STATIC, cls)].values.append(value)


def on_object_literal(walker: KotlinWalker, node: Node) -> int:
    index = walker.define("", "class", node)
    _walk_class(walker, index, node)
    return walker.instance(walker.add(ex.Defined(index)))


def _walk_class(walker: KotlinWalker, index: int, node: Node) -> None:
    saved, body = (walker.enclosing_class, walker.constructor_locals), walker.child(node, *_BODIES)
    walker.constructor_locals = {}
    listed = walker.children(node, "delegation_specifier")
    delegates = [one for one in listed if walker.text(one.prev_sibling) == "b"]  # `by`, respelled as a comma
    specifiers = [one for one in listed if one not in delegates]
    holders = [walker.child(one, "constructor_invocation", "explicit_delegation") or one for one in specifiers]
    bases = [type_of(walker, walker.child(holder, *TYPES), Role.BASE) for holder in holders]
    walker.definitions[index].bases += bases
    with walker.block():
        if constructor := walker.child(node, "primary_constructor"):
            _define_primary_constructor(walker, index, constructor, is_data="data" in modifier_words(walker, node))
        for holder, base in zip(holders, bases, strict=True):
            names = walker.children(walker.child(holder, "user_type"), "type_identifier")
            if holder.type == "constructor_invocation" and names:
                construct(walker, base, names[-1], walker.child(holder, "value_arguments"))
            else:
                walker.visit(walker.after(holder, "by"))
        for delegate in delegates:
            _read_delegate(walker, walker.child(delegate, "constructor_invocation") or delegate)
    walker.enclosing_class = index
    with walker.inside(index):
        walker.locals.pop(THIS, None)
        for member in walker.children(body, "property_declaration"):  # it hides a captured variable
            walker.locals.pop(walker.word(walker.first_part(walker.child(member, "variable_declaration"))), None)
        _walk_declarations(walker, body)
    walker.enclosing_class, walker.constructor_locals = saved


def _read_delegate(walker: KotlinWalker, node: Node) -> None:
    """Read `a.b` or `a.b(c)`, which was parsed as a type."""
    names = walker.children(walker.child(node, "user_type"), "type_identifier")
    written, value = walker.child(node, "value_arguments"), UNKNOWN
    for name in names:
        is_first, word = name is names[0], walker.word(name)
        if written is not None and name is names[-1]:
            callee = walker.name(word, Space.CALLED) if is_first else walker.member(value, word, Space.CALLED)
            walker.call(callee, name, *read_arguments(walker, written))
        else:
            value = on_identifier(walker, name) if is_first else select(walker, value, name)


def _define_primary_constructor(walker: KotlinWalker, cls: int, node: Node, *, is_data: bool) -> None:
    """The class's own node stands for this constructor. The scope stays the constructor's, for the bases' arguments."""
    index = walker.define(walker.definitions[cls].name, "constructor", node, Flag.HIDDEN, cls)
    constructor = walker.definitions[index]
    constructor.variant = variant_of(walker, node)
    constructor.visibility = "private" if "private" in modifier_words(walker, node) else "public"
    walker.scope = cls
    walker.visit(walker.child(node, "modifiers"))
    declare_parameters(walker, index, node)
    written = walker.children(node, "class_parameter")
    for number, (parameter, declared) in enumerate(zip(written, constructor.parameters, strict=True), 1):
        value = walker.locals[declared.name]
        if not walker.child(parameter, "binding_pattern_kind"):
            walker.constructor_locals[declared.name] = value
            walker.visit(walker.child(parameter, "modifiers"))
            continue
        with declaring(walker, declared.name, "property", parameter, walker.child(parameter, "=")) as member:
            held = walker.definitions[member]
            held.flags |= Flag.NO_OVERRIDE * ("override" not in modifier_words(walker, parameter))
            held.type = value if type(walker.expressions[value]) is ex.Instance else declared.type
            held.values.append(value)
        if is_data:
            walker.definitions[walker.define(f"component{number}", "method", parameter, Flag.HIDDEN)].type = held.type


def on_enum_entry(walker: KotlinWalker, node: Node) -> int:
    name, written = walker.child(node, "simple_identifier"), walker.child(node, "value_arguments")
    enum, body = walker.instance(walker.add(ex.Defined(walker.scope))), walker.child(node, "class_body")
    with declaring(walker, walker.word(name), "constant", node, written or body) as index:
        walker.definitions[index].type = enum
        walker.definitions[index].flags |= Flag.STATIC
        with walker.inside(index) as constant:
            if name is not None and written is not None:
                constant.values.append(construct(walker, enum, name, written))
            if body is not None:
                walker.definitions[subclass := walker.define("", "class", body)].bases.append(enum)
                _walk_class(walker, subclass, node)
    return UNKNOWN
