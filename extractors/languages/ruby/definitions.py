"""Ruby's definitions: classes, modules, methods, constants and the fields that assignments make."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Facts, Flag, Parameter, Role
from extractors.languages.ruby.annotations import AnnotationWriter
from extractors.languages.ruby.constants import PREDEFINED
from extractors.languages.ruby.layout import OWN
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_CLASS_MAKERS = {"Struct.new": "Struct", "Data.define": "Data", "Class.new": None, "Module.new": None}
_MAGIC_COMMENT = re.compile(r"^(frozen_string_literal|encoding|typed|rubocop):.*\n?", re.MULTILINE)


class DefinitionWriter(AnnotationWriter):
    visibility = "public"
    sides = 0  # `Flag.BOTH_SIDES` after a bare `module_function`

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.declared: dict[tuple[int, str, bool], int] = {}  # by owner, name and whether it is static

    def write(self, root: Node) -> None:
        super().write(root)
        self.definitions[FILE].namespace = OWN
        for definition in self.definitions[1:]:
            definition.namespace = (
                "" if definition.flags & Flag.PARTIAL else self.definitions[definition.parent].namespace
            )

    def notes_above(self, node: Node) -> str:
        """Comments before a body's first statement are not within the body."""
        while (parent := node.parent) is not None and node.prev_sibling is None:
            node = parent
        if parent is not None and parent.type == "call" and node.type == "argument_list":  # `private def`
            return self.notes_above(parent)
        return _MAGIC_COMMENT.sub("", self.comment_above(node)).strip()

    # Classes and modules

    def on_class(self, node: Node) -> int:
        field = node.child_by_field_name
        name, superclass = field("name"), field("superclass")
        if name is None:
            return self.descend(node)
        index = self._define_constant(name, "class" if node.type == "class" else "mixin", node, Flag.PARTIAL)
        definition = self.definitions[index]
        definition.signature = self.heading(node, node.start_byte, (superclass or name).end_byte)
        definition.doc = self.notes_above(node)[:MAX_DOC]
        if superclass is not None and (base := next(iter(self.parts(superclass)), None)):
            self._inherit(index, base)
        with self.opened(index):
            self.locals = {}
            self.annotate_class(index, node)
            self.visit(field("body"))
        return UNKNOWN

    on_module = on_class

    def _define_constant(self, name: Node, kind: str, node: Node, flags: int = 0) -> int:
        """In `A::B`, `A` is an enclosing module of that name, or else a hidden part of the one declared here."""
        *outer, last = "".join(self.text(name).split()).split("::")
        parent = self.owner
        while parent and not self.definitions[parent].name:  # a block opens no scope for constants
            parent = self.definitions[parent].parent
        around = parent
        while outer and around and self.definitions[around].name != outer[0]:
            around = self.definitions[around].parent
        if outer and (around or outer[0] in ("", "self")):
            parent, outer = self.owner if outer[0] == "self" else around if outer[0] else FILE, outer[1:]
        for part in outer:
            parent = self.define(part, "mixin", node, Flag.HIDDEN | Flag.PARTIAL, parent)
        return self.define(last, kind, node, flags, parent)

    def _inherit(self, index: int, base: Node) -> None:
        definition = self.definitions[index]
        with self.seeing(enclosing=index if definition.name else self.enclosing):
            if base.type == "element_reference" and base.named_child_count:  # `Migration[7.0]`
                base = base.named_children[0]
            if self.is_constant(base):
                same = self.text(base) == definition.name  # then it means the one further out
                with self.seeing(scope=self.definitions[self.scope].parent if same else self.scope):
                    definition.bases.append(self.instance(self.constant(base, Role.EXTENDS)))
            elif self._maker(base) in ("Struct.new", "Data.define"):
                self._fill_class(index, base)
            else:
                definition.bases.append(self.instance(self.visit(base)))

    @contextmanager
    def opened(self, index: int) -> Iterator[None]:
        state = {"visibility": "public", "sides": 0, "in_singleton": False, "borrowed": None, "lenders": ()}
        with self.inside(index), self.seeing(owner=index, is_static=True, method=FILE, **state):
            yield

    def on_singleton_class(self, node: Node) -> int:
        if self._is_own_class(node.child_by_field_name("value")):
            with self.seeing(in_singleton=True, is_static=True, visibility="public", method=FILE):
                self.visit(node.child_by_field_name("body"))
        else:
            with self.opened(self.define("", "class", node)):
                self.visit(node.child_by_field_name("body"))
        return UNKNOWN

    def _is_own_class(self, node: Node | None) -> bool:
        return bool(self.owner) and self.text(node) in ("self", self.definitions[self.owner].name)

    def _maker(self, node: Node | None) -> str | None:
        """`Struct.new` or the like, if the node is such a call."""
        receiver = node.child_by_field_name("receiver") if node is not None and node.type == "call" else None
        if node is None or receiver is None or receiver.type != "constant":
            return None
        written = f"{self.text(receiver)}.{self.text(node.child_by_field_name('method'))}"
        return written if written in _CLASS_MAKERS else None

    def _fill_class(self, index: int, call: Node) -> None:
        maker, arguments = self._maker(call) or "", self.parts(call.child_by_field_name("arguments"))
        if base := _CLASS_MAKERS[maker]:
            self.definitions[index].bases.append(self.instance(self.external(base)))
        elif arguments:
            self._inherit(index, arguments[0])
        with self.opened(index):
            for argument in arguments if base else ():
                if argument.type == "simple_symbol":
                    self.define_attribute(self.text(argument)[1:], argument, reads=True, writes=base == "Struct")
            if (block := call.child_by_field_name("block")) is not None:
                self.parameters(self.define("", "lambda", block), block.child_by_field_name("parameters"))
                self.visit(block.child_by_field_name("body"))

    def on_call(self, node: Node) -> int:
        if not self._maker(node):
            return super().on_call(node)
        index = self.define("", "class", node)
        self._fill_class(index, node)
        return self.add(ex.Defined(index))

    # Methods

    def define_member(self, name: str, kind: str, node: Node, *, static: bool, flags: int = 0) -> int:
        index = self.define(name, kind, node, flags | (Flag.STATIC if static else 0), self.owner)
        self.definitions[index].variant = "self." if static else ""
        self.definitions[index].signature = name
        self.definitions[index].visibility = "private" if kind == "field" else self.visibility
        self.declared[self.owner, name, static] = index
        return index

    def on_method(self, node: Node) -> int:
        return self._method(node, static=self.in_singleton)

    def on_singleton_method(self, node: Node) -> int:
        target = node.child_by_field_name("object")
        if self._is_own_class(target):
            with self.seeing(visibility="public"):
                return self._method(node, static=True)
        if target is not None and target.type == "constant":
            owner = self.define(self.text(target), "mixin", node, Flag.HIDDEN | Flag.PARTIAL, self.owner)
        else:
            owner = self.define("", "class", node)
        with self.opened(owner):
            return self._method(node, static=True)

    def _method(self, node: Node, *, static: bool) -> int:
        field = node.child_by_field_name
        name, parameters = self.text(field("name")), field("parameters")
        index = self.define_member(name, "method" if self.owner else "function", node, static=static, flags=self.sides)
        definition = self.definitions[index]
        head = self.heading(node, node.start_byte, (parameters or field("name") or node).end_byte)
        definition.signature = head[:MAX_SIGNATURE]
        notes = self.notes_above(node)
        definition.doc = notes[:MAX_DOC]
        if name == "initialize":
            definition.flags |= Flag.NO_OVERRIDE
        state = {"is_static": static, "in_singleton": False, "borrowed": None, "lenders": (), "sides": 0}
        with self.inside(index), self.seeing(method=index, **state):
            self.locals = self._visible_type_parameters()
            self.parameters(index, parameters)
            self.annotate(index, node, notes)
            definition.values.append(self.visit(field("body")))
        return self.literal("Symbol", name)

    def _visible_type_parameters(self) -> dict[str, int]:
        return {name: value for name, value in self.locals.items() if name[:1].isupper()}

    def on_alias(self, node: Node) -> int:
        new, old = (self.text(node.child_by_field_name(field)).lstrip(":") for field in ("name", "alias"))
        if not new.startswith("$"):
            self.define_alias(new, old, node)
        return UNKNOWN

    def define_alias(self, new: str, old: str, node: Node) -> None:
        original = self.declared.get((self.owner, old, self.in_singleton))
        index = self.define_member(new, "method" if self.owner else "function", node, static=self.in_singleton)
        alias, receiver = self.definitions[index], self.this(on_class=self.in_singleton)
        named = self.member(receiver, old, Space.CALLED) if original is None else self.add(ex.Defined(original))
        with self.seeing(enclosing=index if new else self.enclosing):
            self.refer(Role.READ, named, node, old)
        if original is None:
            alias.values.append(self.method_result(receiver, old))
        else:
            source = self.definitions[original]
            alias.type, alias.values, alias.type_parameters = source.type, source.values, source.type_parameters
            alias.parameters = [replace(parameter) for parameter in source.parameters]
            alias.flags |= source.flags & Flag.BOTH_SIDES

    def define_attribute(self, name: str, node: Node, *, reads: bool, writes: bool, flags: int = 0) -> list[int]:
        static, defined = self.in_singleton, []
        for spelled in (name,) * reads + (f"{name}=",) * writes:
            defined.append(index := self.define_member(spelled, "method", node, static=static, flags=flags))
            field = self.member(self.this(on_class=static), f"@{name}")
            if spelled == name:
                self.definitions[index].values.append(field)
            else:
                self.definitions[index].parameters.append(Parameter(name))
            with self.seeing(enclosing=index):
                self.refer(Role.READ, field, node, f"@{name}")
        return defined

    # Constants and variables

    def assign_constant(self, node: Node, target: Node, right: Node | None) -> int:
        maker = self._maker(right)
        kind = "constant" if not maker else "mixin" if maker == "Module.new" else "class"
        index = self._define_constant(target, kind, node, Flag.PARTIAL if maker else 0)
        definition = self.definitions[index]
        definition.signature, definition.doc = definition.name, self.notes_above(node)[:MAX_DOC]
        if maker and right is not None:
            self._fill_class(index, right)
            return self.add(ex.Defined(index))
        with self.seeing(enclosing=index if definition.name else self.enclosing):
            frozen = right is not None and right.type == "call" and self.text(right.child_by_field_name("method"))
            value = self.visit(right.child_by_field_name("receiver") if right and frozen == "freeze" else right)
        definition.values.append(value)
        return value

    def assign_variable(self, target: Node, value: int) -> None:
        name = self.text(target)
        if target.type == "global_variable":
            if name[1:].isidentifier() and name not in PREDEFINED:
                with self.seeing(owner=FILE):
                    self._store(name, "variable", target, value, static=False)
        elif self.owner and self.borrowed is None:
            self.locals.pop(name, None)
            self._store(name, "field", target, value, static=self.is_static and not name.startswith("@@"))
            self.visit(target)
            if value:
                self.locals[name] = value
        else:
            self.locals[name] = value

    def store_attribute(self, name: str, value: int) -> None:
        """`self.name = value` fills the field behind an `attr_writer`."""
        writer = self.declared.get((self.owner, f"{name}=", self.is_static))
        if writer is not None and not self.definitions[writer].signature.startswith("def"):
            self.locals.pop(f"@{name}", None)
            key = (self.owner, f"@{name}", self.is_static)
            if key not in self.declared:
                self.declared[key] = len(self.definitions)
                self.definitions.append(replace(self.definitions[writer], name=f"@{name}", kind="field"))
                field = self.definitions[-1]
                field.values, field.parameters, field.signature, field.visibility = [], [], f"@{name}", "private"
            self.definitions[self.declared[key]].values.append(value)

    def _store(self, name: str, kind: str, target: Node, value: int, *, static: bool) -> None:
        index = self.declared.get((self.owner, name, static))
        if index is None:
            shared = name.startswith("@@") or self.definitions[self.method].flags & Flag.BOTH_SIDES
            flags = Flag.IMPLICIT | (Flag.BOTH_SIDES if shared else 0)
            index = self.define_member(name, kind, target, static=static, flags=flags)
        if value:
            self.definitions[index].values.append(value)
