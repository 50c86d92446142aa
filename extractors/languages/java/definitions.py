"""A Java file's outline: its package, its imports, and its named and anonymous types."""

from collections import defaultdict

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Definition, Facts, Flag, Role
from extractors.languages.java.members import MemberWriter
from extractors.writer import MAX_DOC

_KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
}
_BASES = {"superclass": Role.EXTENDS, "extends_interfaces": Role.EXTENDS, "super_interfaces": Role.IMPLEMENTS}
_FUNCTIONS = ("method_declaration", "constructor_declaration")


class JavaWriter(MemberWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self._uses_lombok = False

    # The file

    def on_package_declaration(self, node: Node) -> int:
        parts = self.bare_parts(node)
        if parts and self.scope == FILE:
            self.definitions[FILE].doc = self._package_doc(node)
            self.scope = self.define(".".join(map(self.text, self.segments(parts[0]))), "namespace", node)
        return UNKNOWN

    def _package_doc(self, node: Node) -> str:
        """A comment above `package` is a licence, unless it is Javadoc in a file that declares no type."""
        following = self.parts(node.parent)
        documents = self.text(node.prev_sibling).startswith("/**") and not any(n.type in _KINDS for n in following)
        return self.comment_above(node)[:MAX_DOC] if documents else ""

    def on_import_declaration(self, node: Node) -> int:
        parts = self.parts(node)
        names = [self.text(segment) for segment in self.segments(parts[0])] if parts else []
        if not names:
            return UNKNOWN
        self._uses_lombok |= names[0] == "lombok"
        wildcard = parts[-1].type == "asterisk"
        if not wildcard and len(names) > 1 and node.children[1].type == "static":
            imported = self.member(owner := self.qualified(names[:-1]), names[-1])
        else:
            imported = owner = self.qualified(names)
        self.bind("*" if wildcard else names[-1], imported)
        self.refer(Role.IMPORT, owner, parts[0])
        return UNKNOWN

    def on_module_declaration(self, node: Node) -> int:
        """Modules and packages are no definitions; the services that a module uses and provides are."""
        for directive in self.parts(node.child_by_field_name("body")):
            if directive.type in ("uses_module_directive", "provides_module_directive"):
                for name in self.parts(directive):
                    self.type_of(name, Role.READ)
        return UNKNOWN

    # Named types

    def on_class_declaration(self, node: Node) -> int:
        kind, body = _KINDS[node.type], node.child_by_field_name("body")
        with self.declaration(self.text(node.child_by_field_name("name")), kind, node, body) as index:
            bases = self.definitions[index].bases
            if kind == "enum":
                bases.append(self.instance(self.built_in("Enum"), [self.instance(self.add(ex.Defined(index)))]))
            for clause in node.named_children:
                if clause.type in _BASES:
                    listed = self.parts(clause)
                    listed = self.parts(listed[0]) if listed and listed[0].type == "type_list" else listed
                    bases += [self.type_of(base, _BASES[clause.type]) for base in listed]
            self._body(index, node, body)
        return UNKNOWN

    on_interface_declaration = on_annotation_type_declaration = on_class_declaration
    on_enum_declaration = on_record_declaration = on_class_declaration

    def _body(self, index: int, node: Node, body: Node | None) -> None:
        members = self.parts(body)
        if members and members[-1].type == "enum_body_declarations":
            members[-1:] = self.parts(members[-1])
        fields = [member for member in members if member.type == "field_declaration"]
        outer, self.enclosing_class = self.enclosing_class, index
        with self.inside(index):
            for declarator in (one for field in fields for one in field.children_by_field_name("declarator")):
                self.locals.pop(self.text(declarator.child_by_field_name("name")), None)  # it hides a captured one
            functions = self._members(members)
            written_out = {(function.name, len(function.parameters)) for function, _ in functions}
            if node.type == "record_declaration":
                self._components(node, written_out)
                self._canonical_constructor(node, functions)
            for field in fields if self._uses_lombok else ():
                self.lombok_accessors(node, field, written_out)
        self.enclosing_class = outer

    def _members(self, members: list[Node]) -> list[tuple[Definition, Node]]:
        """Walk the members, and return the functions among them."""
        functions = []
        for member in members:
            first = len(self.definitions)
            if member.type == "block":
                self.on_static_initializer(member)
            else:
                self.visit(member)
            if member.type in _FUNCTIONS or member.type == "compact_constructor_declaration":
                functions.append((self.definitions[first], member))
        self._tell_overloads_apart(functions)
        return functions

    def _tell_overloads_apart(self, functions: list[tuple[Definition, Node]]) -> None:
        """Where simple names do not, packages or the bounds of type parameters do."""
        namesakes = defaultdict(list)
        for function, node in functions:
            namesakes[function.name, function.variant].append((function, node))
        for function, node in (one for group in namesakes.values() if len(group) > 1 for one in group):
            bounds = " ".join(self.text(node.child_by_field_name("type_parameters")).split())
            function.variant = bounds + self.variant(node.child_by_field_name("parameters"), qualified=True)

    def _components(self, record: Node, written_out: set[tuple[str, int]]) -> None:
        for component in self.formal_parameters(record.child_by_field_name("parameters")):
            written, holder = self.declared(component)
            name = self.text(holder.child_by_field_name("name"))
            with self.declaration(name, "field", component, None) as index:
                field, declared = self.definitions[index], self.type_of(written)
                field.type = self.array(declared) if component.type == "spread_parameter" else declared
                field.visibility = "private"
            if (name, 0) not in written_out:
                self.implied_method(name, component, field.type, f"public {field.signature}()")

    def _canonical_constructor(self, record: Node, functions: list[tuple[Definition, Node]]) -> None:
        """One that is not written is hidden, so a call of it reaches the record."""
        parameters = record.child_by_field_name("parameters")
        variant = self.variant(parameters)
        if not any(function.kind == "constructor" and function.variant == variant for function, _ in functions):
            index = self.define(self.definitions[self.scope].name, "constructor", record, Flag.HIDDEN)
            with self.inside(index) as constructor:
                self.parameters(index, parameters, None)
                constructor.variant = variant

    def on_enum_constant(self, node: Node) -> int:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        enum, written = self.instance(self.add(ex.Defined(self.scope))), node.child_by_field_name("arguments")
        with self.declaration(self.text(name), "constant", node, written or body) as index:
            self.definitions[index].type = enum
            with self.inside(index) as constant:
                if name is not None and written is not None:
                    constant.values.append(self.construct(enum, name, self.arguments(node)))
                if body is not None:
                    self._anonymous(enum, body)
        return UNKNOWN

    # Anonymous types

    def on_object_creation_expression(self, node: Node) -> int:
        written, last = node.child_by_field_name("type"), node.children[-1]
        if written is None:
            return self.descend(node)
        name = self.simple_name(written)
        if node.children[0].type == "new":
            made = self.type_of(written, None)
        else:  # `outer.new Inner()`
            made = self.instance(self.member(self.visit(node.children[0]), self.text(name), Space.TYPE))
        call = self.construct(made, name, self.arguments(node))
        return self._anonymous(made, last) if last.type == "class_body" else call

    def _anonymous(self, base: int, body: Node) -> int:
        index = self.define("", "class", body)
        self.definitions[index].bases.append(base)
        self._body(index, body, body)
        return self.instance(self.add(ex.Defined(index)))
