"""Imports, exports and namespaces in, of ES modules and CommonJS; bindings out."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import FILE, Flag
from extractors.languages.typescript.statements import StatementWriter
from extractors.writer import MAX_DOC

DEFAULT = "default"  # `module.exports = x` and `export = x` are default exports too
GLOBAL = "<global>"  # the binding that marks a file without imports or exports
_EXPORTS = ("exports", "module.exports")


class TypeScriptWriter(StatementWriter):
    def on_program(self, node: Node) -> int:
        children = node.named_children
        opening = next((child for child in children if child.type != "hash_bang_line"), None)
        if opening is not None and self.text(opening).startswith("/**"):
            following = opening.next_named_sibling
            if following is None or following.start_point[0] > opening.end_point[0] + 1 or "import" in following.type:
                lines = self.text(opening).removesuffix("*/").splitlines()
                self.definitions[FILE].doc = "\n".join(line.strip(" \t/*") for line in lines).strip()[:MAX_DOC]
        self.descend(node)
        kinds = {child.type for child in children}
        declares = kinds & {"ambient_declaration", "interface_declaration", "type_alias_declaration"}
        if declares and not kinds & {"import_statement", "export_statement"}:
            self.bind(GLOBAL, UNKNOWN, local=False)
            self._export_since(1)
        self._mark_private()
        return UNKNOWN

    def _mark_private(self) -> None:
        """A top-level definition that is not exported is private to its file."""
        values = [self.expressions[binding.value] for binding in self.facts.bindings if binding.exported]
        objects = {value.definition for value in values if type(value) is ex.Defined}
        for definition in self.definitions:
            if definition.parent in objects and definition.kind == "field":
                values += [self.expressions[value] for value in definition.values]
        exported = {value.name for value in values if type(value) is ex.Name}
        for index, definition in enumerate(self.definitions[1:], 1):
            if definition.parent == FILE and definition.name not in exported and index not in objects:
                definition.visibility = "private"

    # Imports

    def on_import_statement(self, node: Node) -> int:
        clause = self.first(node)
        if clause is not None and clause.type == "import_require_clause":
            self.bind(self.text(self.first(clause)), self.imported(clause.child_by_field_name("source"), "require"))
            return UNKNOWN
        module = self.imported(node.child_by_field_name("source"))
        for part in self.parts(clause) if clause is not None and clause.type == "import_clause" else ():
            if part.type == "identifier":
                self.bind_import(part, self.member(module, DEFAULT))
            elif part.type == "namespace_import":
                self.bind_import(self.first(part), module)
            else:
                for name, alias in self._specifiers(part):
                    self.bind(alias, self.member(module, name))
        return UNKNOWN

    def _specifiers(self, clause: Node) -> list[tuple[str, str]]:
        pairs = [(part.child_by_field_name("name"), part.child_by_field_name("alias")) for part in self.parts(clause)]
        return [(self.key(name), self.key(alias or name)) for name, alias in pairs if name is not None]

    def on_import_alias(self, node: Node) -> int:
        if len(parts := self.parts(node)) == 2:
            exported = node.parent is not None and node.parent.type == "export_statement"
            self.bind(self.text(parts[0]), self.dotted(self.text(parts[1])), exported=exported)
        return UNKNOWN

    # Exports

    def _export(self, name: str, value: int) -> None:
        self.bind(name, value, local=False, exported=True)

    def _export_since(self, mark: int) -> None:
        names = [found.name for found in self.definitions[mark:] if found.parent == self.scope and found.name]
        for name in dict.fromkeys(names):
            self._export(name, self.name(name))

    def on_export_statement(self, node: Node) -> int:
        words = {child.type: child for child in node.children}
        module = self.imported(node.child_by_field_name("source"))
        if (declaration := node.child_by_field_name("declaration")) is not None:
            mark = len(self.definitions)
            self.visit(declaration)
            if DEFAULT in words:
                self._export(DEFAULT, self.name(self.text(declaration.child_by_field_name("name"))))
            else:
                self._export_since(mark)
        elif DEFAULT in words or "=" in words:
            self._export_value(DEFAULT, node, node.child_by_field_name("value") or self.first(node))
        elif "export_clause" in words:
            for name, alias in self._specifiers(words["export_clause"]):
                self._export(alias, self.member(module, name) if module else self.name(name))
        elif "namespace_export" in words:
            self._export(self.text(words["namespace_export"].children[-1]), module)
        elif module:
            self._export("*", module)
        return UNKNOWN

    def _export_value(self, name: str, whole: Node, written: Node | None) -> int:
        """What is defined by exporting it gets a block of its own, since no bare name can mean it."""
        inner = self.unwrapped(written)
        if inner is None or self.text(inner) in ("undefined", "void 0"):
            return UNKNOWN
        if self.is_definition(inner):
            own = self.text(inner.child_by_field_name("name")) if name == DEFAULT else ""
            value = self.add(ex.Defined(self.definition(own or name, whole, written, self.define("", "block", whole))))
        elif (
            inner.type in ("identifier", "member_expression", "assignment_expression")
            or self.is_require(inner)
            or (inner.type == "object" and name == DEFAULT and whole.type != "export_statement")
            or whole.parent is None
            or whole.parent.type in ("variable_declarator", "assignment_expression")
        ):
            value = self.visit(inner)
        else:
            index = self.declare(name, "constant", whole, parent=self.define("", "block", whole))
            self.sign(index, whole, written)
            self.hold(index, None, written)
            value = self.add(ex.Defined(index))
        scope, self.scope = self.scope, self.scope if whole.type == "export_statement" else FILE
        self._export(name, value)
        if name == DEFAULT and type(self.expressions[value]) is ex.Module:
            self._export("*", value)
        self.scope = scope
        return value

    def on_assignment_expression(self, node: Node) -> int:
        target, written = self.text(node.child(0)), node.child_by_field_name("right")
        owner, _, name = target.rpartition(".")
        if target == "module.exports":
            return self._export_value(DEFAULT, node, written)
        if owner in _EXPORTS and "exports" not in self.locals:
            return self._export_value(name, node, written)
        return super().on_assignment_expression(node)

    # Namespaces

    def on_internal_module(self, node: Node) -> int:
        name = node.child_by_field_name("name")
        if name is not None:
            written = self.text(name)
            self._namespace(node, [written] if name.type == "string" else written.split("."))
        return UNKNOWN

    on_module = on_internal_module

    def _namespace(self, node: Node, names: list[str]) -> None:
        namesake, mark = self.declared.get((self.scope, names[0].strip())), len(self.facts.bindings)
        index = self.declare(names[0].strip(), "module", node)
        body = node.child_by_field_name("body")
        self.sign(index, node, body)
        with self.inside(index), self.body():
            if names[1:]:
                self._namespace(node, names[1:])
            elif body is not None:
                self.descend(body)
            if names[1:] or (node.parent is not None and node.parent.type == "ambient_declaration"):
                self._export_since(index + 1)
        if namesake and self.definitions[namesake].kind in ("class", "enum", "function"):
            for binding in self.facts.bindings[mark:]:  # its exports become static members of its namesake
                if binding.scope == index and binding.exported:
                    member = self.define(binding.name, "field", node, Flag.HIDDEN | Flag.STATIC, namesake)
                    self.definitions[member].values.append(binding.value)

    def on_ambient_declaration(self, node: Node) -> int:
        inner = self.first(node)
        if inner is None or inner.type != "statement_block":
            return self.descend(node)
        with self.inside(self.define("", "block", node)):  # `declare global` adds to types; it does not hide them
            return self.visit(inner)
