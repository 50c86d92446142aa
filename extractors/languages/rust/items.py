"""Rust's items in, definitions out: modules, types, traits, `impl` blocks, functions, constants and macros."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Binding, Definition, Flag, Parameter, Passing, Role
from extractors.languages.rust.attributes import AttributeWriter, Preamble
from extractors.languages.rust.conditions import all_of, is_foreign
from extractors.languages.rust.patterns import payload
from extractors.languages.rust.types import associated_order
from extractors.writer import MAX_DOC

_COMMENTS = ("line_comment", "block_comment")
_ITEMS = {
    "function_item": "_function",
    "function_signature_item": "_function",
    "struct_item": "_struct",
    "union_item": "_struct",
    "enum_item": "_enum",
    "trait_item": "_trait",
    "impl_item": "_impl",
    "mod_item": "_module",
    "type_item": "_alias",
    "associated_type": "_alias",
    "const_item": "_constant",
    "static_item": "_constant",
    "macro_definition": "_macro",
    "extern_crate_declaration": "_extern_crate",
}


class RustWriter(AttributeWriter):
    on_attribute_item = on_inner_attribute_item = on_token_tree = AttributeWriter.skip

    def on_source_file(self, node: Node) -> int:
        comments = [child for child in node.named_children if child.type in _COMMENTS]
        self.definitions[FILE].doc = self.doc_of(comments, "inner")[:MAX_DOC]
        return self.statements(node)

    def on_declaration_list(self, node: Node) -> int:
        return self.statements(node)

    def statements(self, node: Node | None) -> int:
        value = UNKNOWN
        for child, preamble in sorted(self._entries(node), key=self._turn):
            if reader := _ITEMS.get(child.type):
                getattr(self, reader)(child, preamble)
            else:
                value = self.statements(child) if child.is_error else self.visit(child)
        return value

    def _turn(self, entry: tuple[Node, Preamble]) -> int:
        """The first binding of a name wins: `mod` before `use name::name`, and Linux's before another platform's."""
        node, preamble = entry
        if node.type == "use_declaration":
            return 2 + self.is_foreign(preamble)
        return int(self.is_foreign(preamble)) if node.type == "mod_item" and not node.child_by_field_name("body") else 4

    def _entries(self, node: Node | None) -> Iterator[tuple[Node, Preamble]]:
        preamble = Preamble([], [])
        for child in node.named_children if node else ():
            if child.type == "attribute_item":
                preamble.attributes.extend(part for part in self.parts(child) if part.child_count)
            elif child.type in _COMMENTS:
                preamble.comments.append(child)
            else:
                yield child, preamble
                preamble = Preamble([], [])

    @contextmanager
    def _item(self, node: Node, preamble: Preamble, kind: str, end: str = "body") -> Iterator[tuple[int, Definition]]:
        """Define an item and walk within it. `end` is the field at which its signature stops."""
        parent = self.definitions[self.scope]
        index = self.define(self.text(node.child_by_field_name("name")), kind, node, self.flags_of(preamble))
        self.describe(index, node, node.child_by_field_name(end), self.doc_of(preamble.comments))
        with self.inside(index) as definition:
            if parent.kind not in ("impl", "trait", "struct", "enum"):
                self.locals = {}  # an item sees nothing of the function around it
            written = self.text(node.child(0)) if node.child_count else ""
            if written.startswith("pub"):
                definition.visibility = "public" if written == "pub" else "internal"
            elif parent.kind not in ("trait", "enum") and not (parent.kind == "impl" and parent.bases):
                definition.visibility = "private"
            if parent.kind == "impl":
                definition.variant = parent.variant
            if kind in ("struct", "enum", "trait"):
                self.locals["Self"] = self.add(ex.ClassOf(self.add(ex.This(index))))
                if self.attribute(preamble, "cfg"):  # the forms for different platforms are one type
                    definition.flags |= Flag.PARTIAL
            self.decorate(index, preamble)
            self.generics(index, node)
            yield index, definition

    # Modules and macros

    def _module(self, node: Node, preamble: Preamble) -> None:
        name, body = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        if body is None:
            self._module_in_file(node, preamble, name)
            return
        with self._item(node, preamble, "module") as (index, _):
            self.modules.append(index)
            self.statements(body)
            self.modules.pop()

    def _module_in_file(self, node: Node, preamble: Preamble, name: str) -> None:
        """Every file that it may have is imported. The name stands for the one that a default build takes."""
        inline = [self.definitions[index].name for index in self.modules[1:]]
        place, paths = "/".join([".", *inline, name.removeprefix("r#")]), self.paths_of(preamble)
        built, any_build = [], []
        for path, predicate in paths:
            condition = all_of(self.condition(preamble), predicate)
            specifier = "=".join(filter(None, (place, path))) + "?" * is_foreign(condition)
            any_build.append(self.add(ex.Module(specifier)))
            built.append(self.add(ex.Module(specifier, condition)) if condition else any_build[-1])
            self.refer(Role.IMPORT if path or len(paths) == 1 else Role.SUBMODULE, any_build[-1], node, name)
        if built != any_build:  # the first binding of a name wins
            self.facts.bindings.insert(0, Binding(self.scope, name, self.first(*built), exported=True))
        if self.condition(preamble) or len(paths) <= 2:
            self.bind(name, self.first(*reversed(any_build)), exported=True)

    def _extern_crate(self, node: Node, preamble: Preamble) -> None:
        self.extern_crate(node, with_macros=self.attribute(preamble, "macro_use") is not None)

    def _macro(self, node: Node, preamble: Preamble) -> None:
        """A macro is seen beyond its module, so the layout finds it: as a hidden module that stands for it."""
        with self._item(node, preamble, "macro") as (index, definition):
            definition.signature = f"macro_rules! {definition.name}"
            definition.visibility = "public" if self.attribute(preamble, "macro_export") else "private"
        name, macro = f"{definition.name}!", self.add(ex.Defined(index))
        if self.scope != FILE:
            self.bind(name, macro, exported=True)
        if self.scope == self.modules[-1]:
            with self.inside(self.define(name, "module", node, Flag.HIDDEN, FILE)):
                self.bind("!", macro, exported=True)

    # Types

    def _struct(self, node: Node, preamble: Preamble) -> None:
        with self._item(node, preamble, "struct") as (index, definition):
            fields = self._fields(node.child_by_field_name("body"), "")
            constructor = self.define(definition.name, "constructor", node, Flag.HIDDEN, index)
            self.definitions[constructor].parameters = fields

    def _fields(self, body: Node | None, variant: str) -> list[Parameter]:
        """Only a struct's named fields are nodes."""
        fields: list[Parameter] = []
        for node, preamble in self._entries(body):
            named = node.type == "field_declaration"
            if named and not variant:
                with self._item(node, preamble, "field") as (_, field):
                    name, field.type = field.name, self.type_of(node.child_by_field_name("type"))
            elif node.type != "visibility_modifier":
                name = self.text(node.child_by_field_name("name")) if named else str(len(fields))
                index = self.define(payload(variant, name) if variant else name, "field", node, Flag.HIDDEN)
                field = self.definitions[index]
                field.type = self.type_of(node.child_by_field_name("type") if named else node)
            else:
                continue
            fields.append(Parameter(name, field.type, Passing.OPTIONAL))
        return fields

    def _enum(self, node: Node, preamble: Preamble) -> None:
        with self._item(node, preamble, "enum") as (index, _):
            itself = self.instance(self.add(ex.Defined(index)))
            for variant, above in self._entries(node.child_by_field_name("body")):
                if variant.type != "enum_variant":
                    continue
                with self._item(variant, above, "constant", "value") as (_, definition):
                    self.visit(variant.child_by_field_name("value"))
                    self.scope, body = index, variant.child_by_field_name("body")
                    types = tuple(field.type for field in self._fields(body, definition.name or "_"))
                    definition.type = self.add(ex.Signature(types, itself)) if body else itself
                    definition.flags |= Flag.STATIC

    def _alias(self, node: Node, preamble: Preamble) -> None:
        associated = self.locals.get(f"Self::{self.text(node.child_by_field_name('name'))}", UNKNOWN)
        with self._item(node, preamble, "type") as (_, definition):
            if node.type == "associated_type":
                definition.type = self.instance(associated)
            else:
                definition.type = self.type_of(node.child_by_field_name("type"))

    def _associated(self, body: Node | None) -> list[tuple[str, Node]]:
        found = [child for child in self.parts(body) if child.type in ("associated_type", "type_item")]
        named = {self.text(child.child_by_field_name("name")): child for child in found}
        return [(name, named[name]) for name in sorted(named, key=associated_order)]

    def _trait(self, node: Node, preamble: Preamble) -> None:
        """Associated types are the trait's last type parameters."""
        body = node.child_by_field_name("body")
        with self._item(node, preamble, "trait") as (index, definition):
            declared = [(self.type_parameter(index, f"Self::{name}", at), at) for name, at in self._associated(body)]
            for parameter, at in declared:
                bounds = list(self.bounds_in(at.child_by_field_name("bounds")))
                self.definitions[parameter].type = self.all_of(bounds, Role.TYPE_HINT)
            for base in self.bounds_in(node.child_by_field_name("bounds")):
                definition.bases.append(self.type_of(base, Role.EXTENDS))
            self.statements(body)

    def _impl(self, node: Node, preamble: Preamble) -> None:
        target, trait, body = (node.child_by_field_name(field) for field in ("type", "trait", "body"))
        named = target
        while named is not None and named.type in ("reference_type", "pointer_type", "dynamic_type"):
            named = named.child_by_field_name("type") or named.child_by_field_name("trait")
        name = self._spelling(named and self.last_name(named))
        index = self.define(name, "impl", node, self.flags_of(preamble))
        with self.inside(index) as definition:
            outer_actor, self.enclosing, self.locals = self.enclosing, index, {}  # the resolver credits the type
            self.locals["Self"] = self.add(ex.ClassOf(self.add(ex.This(index))))
            self.generics(index, node)
            definition.type = self.type_of(target, None)
            associated = []
            for alias, at in self._associated(body):
                associated.append(self.type_of(at.child_by_field_name("type"), None))
                self.locals[f"Self::{alias}"] = self.add(ex.ClassOf(associated[-1]))
            if trait is not None and all(child.type != "!" for child in node.children):
                definition.bases.append(self.named_type(trait, Role.IMPLEMENTS, tuple(associated)))
            definition.variant = self._variant(target, trait)
            self.enclosing = outer_actor
            self.statements(body)

    def _spelling(self, node: Node | None) -> str:
        return " ".join(self.text(node)[:200].split()).replace(", ", ",")

    def _variant(self, target: Node | None, trait: Node | None) -> str:
        """What tells same-named members of one type apart: `[From<u8>]`, `[Add for &Sum]`, `<u8>`."""
        arguments = target.child_by_field_name("type_arguments") if target else None
        special = any(part.type != "lifetime" and self.text(part) not in self.locals for part in self.parts(arguments))
        if trait is None:
            return self._spelling(arguments) if special else ""
        name = self.text(self.last_name(trait)) + self._spelling(trait.child_by_field_name("type_arguments"))
        special = special or (target is not None and target.type in ("reference_type", "pointer_type"))
        return f"[{name} for {self._spelling(target)}]" if special else f"[{name}]"

    # Functions and constants

    def _function(self, node: Node, preamble: Preamble) -> None:
        owner, body = self.scope, node.child_by_field_name("body")
        container = self.definitions[owner]
        is_method = container.kind in ("impl", "trait")
        with self._item(node, preamble, "method" if is_method else "function") as (index, definition):
            for parameter, _ in self._entries(node.child_by_field_name("parameters")):
                if parameter.type == "self_parameter" or self.text(parameter.child_by_field_name("pattern")) == "self":
                    self.locals["self"] = receiver = self.add(ex.This(owner)) if is_method else UNKNOWN
                    definition.parameters.append(Parameter("self", receiver))
                    definition.flags |= Flag.RECEIVER
                elif parameter.type == "parameter":
                    self.parameter(index, parameter)
            if is_method and not definition.flags & Flag.RECEIVER:
                definition.flags |= Flag.STATIC
            if container.kind == "trait" and body is None:
                definition.flags |= Flag.ABSTRACT
            if container.kind == "impl" and not container.bases:
                definition.flags |= Flag.NO_OVERRIDE
            result = self._result(node.child_by_field_name("return_type"))
            modifiers = [self.text(child) for child in node.named_children[:2] if child.type == "function_modifiers"]
            definition.type = self.future(result) if any("async" in text for text in modifiers) else result
            if returned := self.statements(body):
                self.expect(returned, result)
                definition.values += [returned] if definition.type else []
        if macro := self.macro_exported(preamble, definition.name):
            self.bind(f"{macro}!", self.add(ex.Defined(index)), local=False, exported=True)

    def _result(self, node: Node | None) -> int:
        """A function throws the error type of the `Result` that it returns."""
        arguments = self.parts(node.child_by_field_name("type_arguments")) if node else []
        if node is not None and len(arguments) == 2 and self.text(self.last_name(node)) == "Result":
            error = arguments[1]
            if error.type.endswith("type_identifier") and self.text(error).partition("::")[0] not in self.locals:
                self.refer(Role.THROWS, self.type_of(error, None), self.last_name(error))
        return self.type_of(node)

    def _constant(self, node: Node, preamble: Preamble) -> None:
        kind = "constant" if node.type == "const_item" else "variable"
        with self._item(node, preamble, kind, "value") as (_, definition):
            if self.definitions[definition.parent].kind in ("impl", "trait"):
                definition.flags |= Flag.STATIC
            definition.type = self.type_of(node.child_by_field_name("type"))
            if value := self.visit(node.child_by_field_name("value")):
                self.expect(value, definition.type)
                definition.values.append(value)
