"""What a Java class declares: methods, constructors, fields and initialisers."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Definition, Flag, Parameter, Role
from extractors.languages.java.statements import StatementWriter
from extractors.languages.java.types import ANNOTATIONS
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_VISIBILITIES = ("public", "protected", "private")
_TEST_MARKS = frozenset({"@Test", "@ParameterizedTest", "@RepeatedTest", "@TestFactory", "@TestTemplate"})
_LOMBOK_GETTERS = frozenset({"@lombok.Getter", "@lombok.Data", "@lombok.Value"})
_LOMBOK_SETTERS = frozenset({"@lombok.Setter", "@lombok.Data"})


class MemberWriter(StatementWriter):
    def modifiers(self, node: Node) -> list[Node]:
        first = node.children[0] if node.child_count else None
        return [] if first is None or first.type != "modifiers" else first.children

    def marks(self, node: Node) -> set[str]:
        """A declaration's keywords, and its annotations' simple names after `@`."""
        return {
            "@" + self.text(modifier.child_by_field_name("name")).rpartition(".")[2]
            if modifier.type in ANNOTATIONS
            else modifier.type
            for modifier in self.modifiers(node)
        }

    @contextmanager
    def declaration(self, name: str, kind: str, node: Node, end: Node | None) -> Iterator[int]:
        """Define what `node` declares and act as it, still in the scope around it. Its signature stops at `end`."""
        marks, owner = self.marks(node), self.definitions[self.scope]
        flags = Flag.STATIC * ("static" in marks or kind == "constant") | Flag.ABSTRACT * ("abstract" in marks)
        index = self.define(name, kind, node, flags | Flag.TEST * bool(marks & _TEST_MARKS))
        definition = self.definitions[index]
        implied = "public" if owner.kind == "interface" or node.type == "enum_constant" else "package"
        definition.visibility = next((word for word in _VISIBILITIES if word in marks), implied)
        definition.signature, definition.doc = self._signature(node, end), self.comment_above(node)[:MAX_DOC]
        outer_actor, self.enclosing = self.enclosing, index if name else self.enclosing
        with self.block():
            annotations = [modifier for modifier in self.modifiers(node) if modifier.type in ANNOTATIONS]
            definition.decorators = [self.annotation(annotation, Role.DECORATOR) for annotation in annotations]
            self.type_parameters(index, node)
            yield index
        self.enclosing = outer_actor

    def _signature(self, node: Node, end: Node | None) -> str:
        modifiers = self.modifiers(node)
        start = modifiers[-1].end_byte if modifiers else node.start_byte
        words = [word.type for word in modifiers if not word.is_named]
        words += self.heading(node, start, node.end_byte if end is None else end.start_byte).split()
        return " ".join(words).rstrip(" ;=")[:MAX_SIGNATURE]

    # Methods and constructors

    def on_method_declaration(self, node: Node) -> int:
        self.function(node, "method", node.child_by_field_name("parameters"))
        return UNKNOWN

    on_annotation_type_element_declaration = on_method_declaration

    def on_constructor_declaration(self, node: Node) -> int:
        self.function(node, "constructor", node.child_by_field_name("parameters"))
        return UNKNOWN

    def on_compact_constructor_declaration(self, node: Node) -> int:
        record = node.parent and node.parent.parent
        self.function(node, "constructor", record and record.child_by_field_name("parameters"))
        return UNKNOWN

    def function(self, node: Node, kind: str, parameters: Node | None) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        default, owner = node.child_by_field_name("value"), self.definitions[self.scope]
        end = body if default is None else default.prev_sibling
        with self.declaration(self.text(name), kind, node, end) as index, self.inside(index) as definition:
            self.parameters(index, parameters)
            definition.type = self.array_of(self.type_of(node.child_by_field_name("type")), node)
            definition.variant = self.variant(parameters)
            if body is None and owner.kind == "interface" and not _restates_object(definition):
                definition.flags |= Flag.ABSTRACT
            if definition.flags & Flag.STATIC or definition.visibility == "private":
                definition.flags |= Flag.NO_OVERRIDE
            elif name is not None and self.scope and owner.kind == "class" and not owner.name:
                self._override_from_anonymous(index, name)
            for thrown in (one for part in node.named_children if part.type == "throws" for one in self.parts(part)):
                self.type_of(thrown, Role.THROWS)
            self.visit(default or body)

    def _override_from_anonymous(self, index: int, name: Node) -> None:
        """An anonymous class is no node and has no ancestry in the graph, so its methods ask for themselves."""
        definition = self.definitions[index]
        definition.flags |= Flag.NO_OVERRIDE
        inherited = self.member(self.on_super(name), definition.name, Space.CALLED)
        self.call(inherited, name, [parameter.type for parameter in definition.parameters], role=Role.OVERRIDES)

    def on_explicit_constructor_invocation(self, node: Node) -> int:
        keyword = node.child_by_field_name("constructor")
        self.visit(node.child_by_field_name("object"))
        arguments = self.arguments(node)
        if keyword is not None and keyword.type == "this":
            self.construct(self.on_this(keyword), keyword, arguments)
        elif keyword is not None:
            cls = node.parent and node.parent.parent and node.parent.parent.parent and node.parent.parent.parent.parent
            bases = self.definitions[self.enclosing_class].bases
            if bases and cls is not None and cls.child_by_field_name("superclass"):
                self.construct(bases[0], keyword, arguments)
        return UNKNOWN

    def on_static_initializer(self, node: Node) -> int:
        with self.inside(self.define("", "block", node)):
            return self.descend(node)

    # Fields

    def on_field_declaration(self, node: Node) -> int:
        constant = node.type == "constant_declaration" or {"static", "final"} <= self.marks(node)
        written, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
        for declarator in declarators:
            name = self.text(declarator.child_by_field_name("name"))
            with self.declaration(name, "constant" if constant else "field", node, declarators[0]) as index:
                definition = self.definitions[index]
                definition.signature += f" {name}{self.text(declarator.child_by_field_name('dimensions'))}"
                definition.type = self.array_of(self.type_of(written), declarator)
                with self.inside(index):
                    value = self.visit(declarator.child_by_field_name("value"))
                self.expect(value, definition.type)
                definition.values = [value] if value else []
        return UNKNOWN

    on_constant_declaration = on_field_declaration

    # Members that the compiler writes

    def implied_method(self, name: str, node: Node, result: int, signature: str) -> Definition:
        """A method that spans the field or record component that it is made from."""
        definition = self.definitions[self.define(name, "method", node)]
        definition.type, definition.signature, definition.variant = result, signature[:MAX_SIGNATURE], "()"
        return definition

    def lombok_accessors(self, cls: Node, field: Node, written_out: set[tuple[str, int]]) -> None:
        """The getters and setters that Lombok adds for a field, but for those in `written_out`."""
        marks = {mark.replace("@", "@lombok.") for mark in self.marks(cls) | self.marks(field)}
        own, written = self.marks(field), field.child_by_field_name("type")
        if "static" in own:
            return
        declared, type_text = self.type_of(written, None), self.text(written)
        for declarator in field.children_by_field_name("declarator"):
            name = stem = self.text(declarator.child_by_field_name("name"))
            if type_text == "boolean" and name.startswith("is") and name[2:3].isupper():
                stem = name[2:]
            stem = stem[:1].upper() + stem[1:]
            getter, setter = ("is" if type_text == "boolean" else "get") + stem, f"set{stem}"
            if marks & _LOMBOK_GETTERS and (getter, 0) not in written_out:
                self.implied_method(getter, field, declared, f"public {type_text} {getter}()")
            if marks & _LOMBOK_SETTERS and "final" not in own and (setter, 1) not in written_out:
                result = self.add(ex.This(self.scope))  # right for chained setters, and unused otherwise
                method = self.implied_method(setter, field, result, f"public void {setter}({type_text} {name})")
                method.parameters = [Parameter(name, declared)]
                method.variant = f"({type_text.partition('<')[0].rpartition('.')[2]})"


def _restates_object(method: Definition) -> bool:
    """An interface that repeats a method of `Object` can still take a lambda."""
    return method.name + method.variant in ("equals(Object)", "hashCode()", "toString()")
