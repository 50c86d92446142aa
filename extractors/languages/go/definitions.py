"""A Go file's tree in; its package clause, imports and declarations out."""

import re
from collections import Counter

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag, Role
from extractors.languages.go.constraints import from_plus_build
from extractors.languages.go.statements import StatementWriter
from extractors.languages.go.types import CALL, PREDECLARED_TYPES, UNDERLYING

_GO_BUILD = re.compile(r"^//go:build[ \t]+(.*\S)", re.MULTILINE)
_PLUS_BUILD = re.compile(r"^//[ \t]*\+build[ \t]+(.*\S)", re.MULTILINE)
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


class GoWriter(StatementWriter):
    arguments_pick_target = False

    def write(self, root: Node) -> None:
        self.aliases, self.fresh = set(), set()
        self._functions: Counter[str] = Counter()
        super().write(root)

    def on_package_clause(self, node: Node) -> int:
        """The layout reads the package's name and the build constraint from the file's definition."""
        file, header = self.definitions[FILE], self.source[: node.start_byte].decode(errors="replace")
        file.name = "".join(map(self.text, self.parts(node)))
        written = _GO_BUILD.search(header)
        file.variant = written[1] if written else " && ".join(map(from_plus_build, _PLUS_BUILD.findall(header)))
        self.describe(FILE, node, None, self.doc(node))
        return UNKNOWN

    def on_import_spec(self, node: Node) -> int:
        """An import without an alias is bound to the empty name, and found through `PACKAGE_CALLED`."""
        path, alias = self.text(node.child_by_field_name("path"))[1:-1], self.text(node.child_by_field_name("name"))
        if path:
            module = self.refer(Role.IMPORT, self.add(ex.Module(path)), node, path)
            self.bind("*" if alias == "." else alias, module)
            self.aliases.add(alias)
        return UNKNOWN

    # Functions

    def on_function_declaration(self, node: Node) -> int:
        name = self.text(node.child_by_field_name("name"))
        index = self._function(name, "function", node, node)
        self._functions[name] += 1
        if self._functions[name] > 1:  # a file may have any number of `init` and `_`
            self.definitions[index].variant = f"#{self._functions[name]}"
        return UNKNOWN

    def _function(self, name: str, kind: str, head: Node, node: Node) -> int:
        index = self.declare(name, kind, head)
        self.describe(index, head, node.child_by_field_name("body"), self._doc_in_group(head))
        self.function_body(index, node)
        return index

    def on_method_declaration(self, node: Node) -> int:
        receiver = next(iter(self.parts(node.child_by_field_name("receiver"))), None)
        written = receiver.child_by_field_name("type") if receiver else None
        owner = self.base_name(written)
        if receiver is None or written is None or owner is None:
            return self.on_function_declaration(node)
        index = self.define(self.text(owner), "impl", node)
        with self.inside(index) as impl:
            while written.type != "generic_type" and (inner := self.parts(written)):
                written = inner[0]
            for name in self.parts(written.child_by_field_name("type_arguments")):
                self.type_parameter(index, name)
            arguments = [self.instance(self.add(ex.Defined(found))) for found in impl.type_parameters]
            impl.type = self.instance((self.type_name(owner) or (UNKNOWN,))[0], arguments)
            for position, found in enumerate(impl.type_parameters):
                self.definitions[found].type = self.member(impl.type, _constraint_member(position))
            self.locals[self.text(receiver.child_by_field_name("name"))] = self.add(ex.This(index))
            self._function(self.text(node.child_by_field_name("name")), "method", node, node)
        return UNKNOWN

    # Types

    def on_type_spec(self, node: Node) -> int:
        name, written = self.text(node.child_by_field_name("name")), node.child_by_field_name("type")
        if written is None:
            return UNKNOWN
        kind = "type" if node.type == "type_alias" else _KINDS.get(written.type, "named_type")
        index = self.declare(name, kind, node)
        self.describe(index, node, _opening_brace(written), self._doc_in_group(node))
        self.definitions[index].signature = f"type {self.definitions[index].signature}"
        if self.scope != FILE:
            self.set_local(name, self.add(ex.Defined(index)))
        with self.inside(index) as definition:
            self.type_parameters(index, node)
            for position, found in enumerate(definition.type_parameters):
                self._hidden_field(_constraint_member(position), node, self.definitions[found].type)
            if kind == "type":
                definition.type = self.visit(written)
            elif kind != "named_type":
                self.members(index, written)
            elif written.type == "function_type":
                with self.inside(call := self.define(CALL, "method", written, Flag.HIDDEN)):
                    self.sign(call, written)
            elif not self.base_name(written):
                definition.bases.append(self.visit(written))
            elif self.text(written) not in PREDECLARED_TYPES:  # it has that type's fields, but is not its heir
                self._hidden_field(UNDERLYING, node, self.visit(written))
        return UNKNOWN

    on_type_alias = on_type_spec

    def _hidden_field(self, name: str, node: Node, declared: int) -> None:
        self.definitions[self.define(name, "field", node, Flag.HIDDEN)].type = declared

    def _doc_in_group(self, node: Node) -> str:
        """A declaration of one item has its comment above the keyword."""
        group = node.parent
        alone = group is not None and group.type != "source_file" and group.start_point[0] == node.start_point[0]
        return self.doc(group if group and alone else node) or self.comment_beside(group if group and alone else node)

    # Variables and constants

    def on_const_declaration(self, node: Node) -> int:
        """A constant without a value repeats the one before it."""
        previous: tuple[int, list[int]] = (UNKNOWN, [])
        for spec in self.parts(node):
            previous = self._variables(spec, "constant", previous)
        return UNKNOWN

    def on_var_spec(self, node: Node) -> int:
        names, values = self._declared_names(node), self.parts(node.child_by_field_name("value"))
        is_function = len(names) == len(values) == 1 and values[0].type == "func_literal"
        if is_function and self.scope == FILE and names != ["_"] and not node.child_by_field_name("type"):
            self._function(names[0], "function", node, values[0])
        else:
            self._variables(node, "variable", (UNKNOWN, []))
        return UNKNOWN

    def _declared_names(self, node: Node) -> list[str]:
        return [self.text(name) for name in node.children_by_field_name("name") if name.is_named]

    def _variables(self, node: Node, kind: str, previous: tuple[int, list[int]]) -> tuple[int, list[int]]:
        names, (written, right) = self._declared_names(node), map(node.child_by_field_name, ("type", "value"))
        declared, values = (self.visit(written), self.values_for(len(names), right)) if written or right else previous
        for name, value in zip(names, values + [UNKNOWN] * len(names), strict=False):
            if self.scope != FILE:
                is_string = self.text(written) == "string"
                typed = self.holding(declared, value) or value
                self.set_local(name, (value or self.literal("string")) if is_string else typed)
            elif name != "_":
                index = self.declare(name, kind, node)
                self.describe(index, node, right or _opening_brace(written), self._doc_in_group(node))
                self.definitions[index].type = declared
                self.definitions[index].values = [value] if value else []
        return declared, values


def _constraint_member(position: int) -> str:
    """A method's receiver renames the type's parameters, and finds their constraints by position."""
    return f"$constraint{position}"


def _opening_brace(written: Node | None) -> Node | None:
    return written.child(1) if written is not None and written.type in _KINDS and written.child_count > 1 else None
