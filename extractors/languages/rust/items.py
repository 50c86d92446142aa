"""Defines Rust's items: modules, types, traits, `impl` blocks, functions, constants and macros.

An item needs the attributes above it, so `walk_statements` finds its reader in `_ITEMS` and not in `HANDLERS`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Binding, Definition, Flag, Parameter, Passing, Role
from extractors.languages.rust.attributes import (
    Preamble,
    cfg_condition,
    decorate,
    doc_of,
    find_attribute,
    flags_of,
    is_for_other_platform,
    module_paths,
    procedural_macro_name,
)
from extractors.languages.rust.conditions import all_of, is_foreign
from extractors.languages.rust.expressions import declare_parameter
from extractors.languages.rust.modules import extern_crate
from extractors.languages.rust.named_functions import refer_to_named
from extractors.languages.rust.patterns import payload
from extractors.languages.rust.types import (
    associated_order,
    bounds_in,
    declare_generics,
    declare_type_parameter,
    future_of,
    last_name,
    named_type,
    type_of,
    type_with_bounds,
)
from extractors.languages.rust.walker import RustWalker
from extractors.writer import MAX_DOC

_COMMENTS = ("line_comment", "block_comment")


def on_source_file(walker: RustWalker, node: Node) -> int:
    comments = [child for child in node.named_children if child.type in _COMMENTS]
    walker.definitions[FILE].doc = doc_of(walker, comments, "inner")[:MAX_DOC]
    return walk_statements(walker, node)


def on_block(walker: RustWalker, node: Node) -> int:
    with walker.block():
        return walk_statements(walker, node)


def walk_statements(walker: RustWalker, node: Node | None) -> int:
    """Walk a list of items and statements, and return the value of the last statement."""
    value = UNKNOWN
    for child, preamble in sorted(_entries(walker, node), key=lambda entry: _walk_order(walker, *entry)):
        if reader := _ITEMS.get(child.type):
            reader(walker, child, preamble)
        else:
            value = walk_statements(walker, child) if child.is_error else walker.visit(child)
    return value


def _walk_order(walker: RustWalker, node: Node, preamble: Preamble) -> int:
    """Sort so that the right binding of a name comes first: `mod` before `use`, and Linux before other platforms."""
    if node.type == "use_declaration":
        return 2 + is_for_other_platform(walker, preamble)
    if node.type == "mod_item" and not node.child_by_field_name("body"):
        return int(is_for_other_platform(walker, preamble))
    return 4


def _entries(walker: RustWalker, node: Node | None) -> Iterator[tuple[Node, Preamble]]:
    """Each child with the attributes and comments above it."""
    preamble = Preamble([], [])
    for child in node.named_children if node else ():
        if child.type == "attribute_item":
            preamble.attributes.extend(part for part in walker.parts(child) if part.child_count)
        elif child.type in _COMMENTS:
            preamble.comments.append(child)
        else:
            yield child, preamble
            preamble = Preamble([], [])


@contextmanager
def _defining(
    walker: RustWalker, node: Node, preamble: Preamble, kind: str, end: str = "body"
) -> Iterator[tuple[int, Definition]]:
    """Define an item and walk within it. `end` is the field at which its signature stops."""
    parent = walker.definitions[walker.scope]
    index = walker.define(walker.field_text(node, "name"), kind, node, flags_of(walker, preamble))
    walker.describe(index, node, node.child_by_field_name(end), doc_of(walker, preamble.comments))
    with walker.inside(index) as definition:
        if parent.kind not in ("impl", "trait", "struct", "enum"):
            walker.locals = {}  # an item sees nothing of the function around it
        written = walker.text(node.child(0)) if node.child_count else ""
        if written.startswith("pub"):
            definition.visibility = "public" if written == "pub" else "internal"
        elif parent.kind not in ("trait", "enum") and not (parent.kind == "impl" and parent.bases):
            definition.visibility = "private"
        if parent.kind == "impl":
            definition.variant = parent.variant
        if kind in ("struct", "enum", "trait"):
            walker.locals["Self"] = walker.add(ex.ClassOf(walker.add(ex.This(index))))
            if find_attribute(walker, preamble, "cfg"):  # the forms for different platforms are one type
                definition.flags |= Flag.PARTIAL
        decorate(walker, index, preamble)
        refer_to_named(walker, preamble.attributes)
        declare_generics(walker, index, node)
        yield index, definition


# Modules and macros


def _define_module(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    name, body = walker.field_text(node, "name"), node.child_by_field_name("body")
    if body is None:
        _import_module_file(walker, node, preamble, name)
        return
    with _defining(walker, node, preamble, "module") as (index, _):
        walker.modules.append(index)
        walk_statements(walker, body)
        walker.modules.pop()


def _import_module_file(walker: RustWalker, node: Node, preamble: Preamble, name: str) -> None:
    """Read `mod name;`. It imports every file that it may have, and binds the one that a default build takes."""
    inline = [walker.definitions[index].name for index in walker.modules[1:]]
    place, paths = "/".join([".", *inline, name.removeprefix("r#")]), module_paths(walker, preamble)
    built, any_build = [], []
    for path, predicate in paths:
        condition = all_of(cfg_condition(walker, preamble), predicate)
        specifier = "=".join(filter(None, (place, path))) + "?" * is_foreign(condition)
        any_build.append(walker.add(ex.Module(specifier)))
        built.append(walker.add(ex.Module(specifier, condition)) if condition else any_build[-1])
        walker.refer(Role.IMPORT if path or len(paths) == 1 else Role.SUBMODULE, any_build[-1], node, name)
    if built != any_build:  # the first binding of a name wins
        walker.facts.bindings.insert(0, Binding(walker.scope, name, walker.first_of(*built), exported=True))
    if cfg_condition(walker, preamble) or len(paths) <= 2:
        walker.bind(name, walker.first_of(*reversed(any_build)), exported=True)


def _read_extern_crate(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    extern_crate(walker, node, with_macros=find_attribute(walker, preamble, "macro_use") is not None)


def _define_macro(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    """Define a `macro_rules!` macro. It is visible beyond its module, so a hidden module lets the layout find it."""
    with _defining(walker, node, preamble, "macro") as (index, definition):
        definition.signature = f"macro_rules! {definition.name}"
        definition.visibility = "public" if find_attribute(walker, preamble, "macro_export") else "private"
    name, macro = f"{definition.name}!", walker.add(ex.Defined(index))
    if walker.scope != FILE:
        walker.bind(name, macro, exported=True)
    if walker.scope == walker.modules[-1]:
        with walker.inside(walker.define(name, "module", node, Flag.HIDDEN, FILE)):
            walker.bind("!", macro, exported=True)


# Types


def _define_struct(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    with _defining(walker, node, preamble, "struct") as (index, definition):
        fields = _define_fields(walker, node.child_by_field_name("body"), "")
        constructor = walker.define(definition.name, "constructor", node, Flag.HIDDEN, index)
        walker.definitions[constructor].parameters = fields


def _define_fields(walker: RustWalker, body: Node | None, variant: str) -> list[Parameter]:
    """Define the fields of a struct or variant. Only a struct's named fields are nodes."""
    fields: list[Parameter] = []
    for node, preamble in _entries(walker, body):
        named = node.type == "field_declaration"
        if named and not variant:
            with _defining(walker, node, preamble, "field") as (_, field):
                name, field.type = field.name, type_of(walker, node.child_by_field_name("type"))
        elif node.type != "visibility_modifier":
            name = walker.field_text(node, "name") if named else str(len(fields))
            index = walker.define(payload(variant, name) if variant else name, "field", node, Flag.HIDDEN)
            field = walker.definitions[index]
            refer_to_named(walker, preamble.attributes)
            field.type = type_of(walker, node.child_by_field_name("type") if named else node)
        else:
            continue
        fields.append(Parameter(name, field.type, Passing.OPTIONAL))
    return fields


def _define_enum(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    with _defining(walker, node, preamble, "enum") as (index, _):
        itself = walker.instance(walker.add(ex.Defined(index)))
        for variant, above in _entries(walker, node.child_by_field_name("body")):
            if variant.type != "enum_variant":
                continue
            with _defining(walker, variant, above, "constant", "value") as (_, definition):
                walker.visit_field(variant, "value")
                walker.scope, body = index, variant.child_by_field_name("body")
                types = tuple(field.type for field in _define_fields(walker, body, definition.name or "_"))
                definition.type = walker.add(ex.Signature(types, itself)) if body else itself
                definition.flags |= Flag.STATIC


def _define_alias(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    associated = walker.locals.get(f"Self::{walker.field_text(node, 'name')}", UNKNOWN)
    with _defining(walker, node, preamble, "type") as (_, definition):
        if node.type == "associated_type":
            definition.type = walker.instance(associated)
        else:
            definition.type = type_of(walker, node.child_by_field_name("type"))


def _associated_types(walker: RustWalker, body: Node | None) -> list[tuple[str, Node]]:
    found = [child for child in walker.parts(body) if child.type in ("associated_type", "type_item")]
    named = {walker.field_text(child, "name"): child for child in found}
    return [(name, named[name]) for name in sorted(named, key=associated_order)]


def _define_trait(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    """Define a trait. Its associated types are treated as its last type parameters."""
    body = node.child_by_field_name("body")
    with _defining(walker, node, preamble, "trait") as (index, definition):
        declared = [
            (declare_type_parameter(walker, index, f"Self::{name}", at), at)
            for name, at in _associated_types(walker, body)
        ]
        for parameter, at in declared:
            bounds = list(bounds_in(walker, at.child_by_field_name("bounds")))
            walker.definitions[parameter].type = type_with_bounds(walker, bounds, Role.TYPE_HINT)
        for base in bounds_in(walker, node.child_by_field_name("bounds")):
            definition.bases.append(type_of(walker, base, Role.EXTENDS))
        walk_statements(walker, body)


def _define_impl(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    target, trait, body = (node.child_by_field_name(field) for field in ("type", "trait", "body"))
    named = target
    while named is not None and named.type in ("reference_type", "pointer_type", "dynamic_type"):
        named = named.child_by_field_name("type") or named.child_by_field_name("trait")
    name = _compact_text(walker, named and last_name(named))
    index = walker.define(name, "impl", node, flags_of(walker, preamble))
    with walker.inside(index) as definition:
        # The resolver moves an `impl`'s edges to its type.
        outer_enclosing, walker.enclosing, walker.locals = walker.enclosing, index, {}
        walker.locals["Self"] = walker.add(ex.ClassOf(walker.add(ex.This(index))))
        declare_generics(walker, index, node)
        definition.type = type_of(walker, target, None)
        associated = []
        for alias, at in _associated_types(walker, body):
            associated.append(type_of(walker, at.child_by_field_name("type"), None))
            walker.locals[f"Self::{alias}"] = walker.add(ex.ClassOf(associated[-1]))
        if trait is not None and all(child.type != "!" for child in node.children):
            definition.bases.append(named_type(walker, trait, Role.IMPLEMENTS, tuple(associated)))
        definition.variant = _variant_of(walker, target, trait)
        decorate(walker, index, preamble)
        walker.enclosing = outer_enclosing
        walk_statements(walker, body)


def _compact_text(walker: RustWalker, node: Node | None) -> str:
    return " ".join(walker.text(node)[:200].split()).replace(", ", ",")


def _variant_of(walker: RustWalker, target: Node | None, trait: Node | None) -> str:
    """The suffix that tells same-named members of one type apart: `[From<u8>]`, `[Add for &Sum]` or `<u8>`."""
    arguments = target.child_by_field_name("type_arguments") if target else None
    special = any(
        part.type != "lifetime" and walker.text(part) not in walker.locals for part in walker.parts(arguments)
    )
    if trait is None:
        return _compact_text(walker, arguments) if special else ""
    name = walker.text(last_name(trait)) + _compact_text(walker, trait.child_by_field_name("type_arguments"))
    special = special or (target is not None and target.type in ("reference_type", "pointer_type"))
    return f"[{name} for {_compact_text(walker, target)}]" if special else f"[{name}]"


# Functions and constants


def _define_function(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    owner, body = walker.scope, node.child_by_field_name("body")
    container = walker.definitions[owner]
    is_method = container.kind in ("impl", "trait")
    with _defining(walker, node, preamble, "method" if is_method else "function") as (index, definition):
        for parameter, _ in _entries(walker, node.child_by_field_name("parameters")):
            if parameter.type == "self_parameter" or walker.field_text(parameter, "pattern") == "self":
                walker.locals["self"] = receiver = walker.add(ex.This(owner)) if is_method else UNKNOWN
                definition.parameters.append(Parameter("self", receiver))
                definition.flags |= Flag.RECEIVER
            elif parameter.type == "parameter":
                declare_parameter(walker, index, parameter)
        if is_method and not definition.flags & Flag.RECEIVER:
            definition.flags |= Flag.STATIC
        if container.kind == "trait" and body is None:
            definition.flags |= Flag.ABSTRACT
        if container.kind == "impl" and not container.bases:
            definition.flags |= Flag.NO_OVERRIDE
        result = _result_type(walker, node.child_by_field_name("return_type"))
        modifiers = [walker.text(child) for child in node.named_children[:2] if child.type == "function_modifiers"]
        definition.type = future_of(walker, result) if any("async" in text for text in modifiers) else result
        if returned := walk_statements(walker, body):
            walker.expect(returned, result)
            definition.values += [returned] if definition.type else []
    if macro := procedural_macro_name(walker, preamble, definition.name):
        walker.bind(f"{macro}!", walker.add(ex.Defined(index)), local=False, exported=True)


def _result_type(walker: RustWalker, node: Node | None) -> int:
    """A function's result type. The error type of a `Result` is recorded as thrown."""
    arguments = walker.parts(node.child_by_field_name("type_arguments")) if node else []
    if node is not None and len(arguments) == 2 and walker.text(last_name(node)) == "Result":
        error = arguments[1]
        if error.type.endswith("type_identifier") and walker.text(error).partition("::")[0] not in walker.locals:
            walker.refer(Role.THROWS, type_of(walker, error, None), last_name(error))
    return type_of(walker, node)


def _define_constant(walker: RustWalker, node: Node, preamble: Preamble) -> None:
    kind = "constant" if node.type == "const_item" else "variable"
    with _defining(walker, node, preamble, kind, "value") as (_, definition):
        if walker.definitions[definition.parent].kind in ("impl", "trait"):
            definition.flags |= Flag.STATIC
        definition.type = type_of(walker, node.child_by_field_name("type"))
        if value := walker.visit_field(node, "value"):
            walker.expect(value, definition.type)
            definition.values.append(value)


_ITEMS = {
    "associated_type": _define_alias,
    "const_item": _define_constant,
    "enum_item": _define_enum,
    "extern_crate_declaration": _read_extern_crate,
    "function_item": _define_function,
    "function_signature_item": _define_function,
    "impl_item": _define_impl,
    "macro_definition": _define_macro,
    "mod_item": _define_module,
    "static_item": _define_constant,
    "struct_item": _define_struct,
    "trait_item": _define_trait,
    "type_item": _define_alias,
    "union_item": _define_struct,
}
