"""Methods, constructors, operators and lambdas in, their definitions out; and what all declarations share."""

import html
import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Parameter, Passing, Role
from extractors.languages.csharp.statements import StatementWriter
from extractors.writer import MAX_DOC, MAX_SIGNATURE

_FLAGS = {
    "static": Flag.STATIC,
    "const": Flag.STATIC,
    "abstract": Flag.ABSTRACT,
    "async": Flag.ASYNC,
    "new": Flag.NO_OVERRIDE,
}
_ACCESS = ("public", "protected", "internal", "private")
_TEST_ATTRIBUTE = re.compile(
    r"(\w*(Fact|Theory)|(Data)?Test(Case|CaseSource|Method|Class|Fixture)?)(Attribute)?",
)
_CROSS_REFERENCE = re.compile(r'<(?:see|seealso|paramref|typeparamref)\s+\w+="(?:\w:)?([^"<>]*)"\s*/>')
_TAG = re.compile(r"</?\w[^<>]*>")


class FunctionWriter(StatementWriter):
    receiver: Parameter | None = None  # of the `extension` block that is being walked

    def modifiers(self, node: Node) -> set[str]:
        return {self.text(child) for child in node.named_children if child.type == "modifier"}

    def declare(self, name: str, kind: str, node: Node, body: Node | None, parent: int | None = None) -> int:
        """Define a type or member, with what its modifiers, attributes and comment say."""
        modifiers, outer = self.modifiers(node), self.definitions[self.scope].kind
        index = self.define(name, kind, node, sum({_FLAGS.get(word, 0) for word in modifiers}), parent)
        definition = self.definitions[index]
        default = {"interface": "public", "enum": "public", "namespace": "internal"}.get(outer, "private")
        definition.visibility = next((word for word in _ACCESS if word in modifiers), default)
        head = next((child for child in node.children if child.type != "attribute_list" and not child.is_extra), node)
        written = self.heading(node, head.start_byte, node.end_byte if body is None else body.start_byte)
        definition.signature = written.rstrip(" ;=")[:MAX_SIGNATURE]
        definition.doc = self._doc(node)[:MAX_DOC]
        return index

    def _doc(self, node: Node) -> str:
        text = _TAG.sub("", _CROSS_REFERENCE.sub(r"\1", self.comment_above(node)))
        return html.unescape("\n".join(line for line in text.splitlines() if line.strip()))

    def decorate(self, node: Node) -> None:
        """Read the attributes of the definition that is being walked."""
        definition = self.definitions[self.scope]
        for listed in node.named_children:
            for attribute in listed.named_children if listed.type == "attribute_list" else ():
                if written := attribute.child_by_field_name("name"):
                    definition.decorators.append(self.on_attribute(attribute))
                    if _TEST_ATTRIBUTE.fullmatch(self.text(self.simple_name(written)[0])):
                        definition.flags |= Flag.TEST

    def on_attribute(self, node: Node) -> int:
        written = node.child_by_field_name("name")
        if written is None:
            return UNKNOWN
        at = self.simple_name(written)[0]
        name = self.identifier(at)
        spellings = dict.fromkeys((name.removesuffix("Attribute") + "Attribute", name))
        callee = self.add(ex.First(tuple([self.type_name(written, spelling) for spelling in spellings])))
        call = self.invoke(callee, at, child_of(node, "attribute_argument_list"), role=None)
        return self.refer(Role.DECORATOR, call, at)

    def generic(self, node: Node) -> str:
        """Declare the type parameters of the definition that is being walked, and return them as written."""
        indexes = {}
        for parameter in self.parts(child_of(node, "type_parameter_list")):
            name = self.identifier(parameter.child_by_field_name("name"))
            indexes[name] = self.define(name, "type_parameter", parameter)
            self.locals[f"<{name}>"] = self.add(ex.Defined(indexes[name]))
        self.definitions[self.scope].type_parameters = list(indexes.values())
        for clause in node.named_children if indexes else ():
            parts = self.parts(clause) if clause.type == "type_parameter_constraints_clause" else []
            if parts and (index := indexes.get(self.identifier(parts[0]))):
                limits = [self.type_of(part.child_by_field_name("type")) for part in parts[1:]]
                self.definitions[index].type = self.union(limits)
        return f"<{','.join(indexes)}>" if indexes else ""

    def parameters(self, listed: Node | None) -> str:
        """Declare the parameters of the function that is being walked, and return their types as written."""
        function, written = self.definitions[self.scope], []
        if listed is not None and listed.type == "implicit_parameter":
            self._parameter(Parameter(self.identifier(listed)))
        for node in self.parts(listed):
            if node.type != "parameter":
                continue
            self.visit(child_of(node, "attribute_list"))
            modifiers, type_node = self.modifiers(node), node.child_by_field_name("type")
            declared = self.type_of(type_node)
            parameter = Parameter(self.identifier(node.child_by_field_name("name")), declared)
            if default := self.initial(node):
                parameter.passing, parameter.default = Passing.OPTIONAL, self.visit_as(default, declared)
            if "this" in modifiers:
                function.flags |= Flag.EXTENSION
            self._parameter(parameter)
            written.append(" ".join([*sorted(modifiers & {"ref", "out", "in"}), "".join(self.text(type_node).split())]))
        if listed is not None and (rest := listed.child_by_field_name("type")):  # `params`
            name, whole = self.identifier(listed.child_by_field_name("name")), self.type_of(rest)
            items = array.type_arguments if type(array := self.expressions[whole]) is ex.Instance else ()
            function.parameters.append(Parameter(name, items[0] if items else UNKNOWN, Passing.VARIADIC))
            self.locals[name] = whole
            written.append("".join(self.text(rest).split()))
        return f"({','.join(written)})"

    def _parameter(self, parameter: Parameter) -> None:
        parameters = self.definitions[self.scope].parameters
        self.locals[parameter.name] = self.add(ex.Parameter(self.scope, len(parameters)))
        parameters.append(parameter)

    def home(self, node: Node) -> int:
        """An explicit implementation is reached only through its interface, so it gets a scope of its own."""
        return self.define("", "block", node) if child_of(node, "explicit_interface_specifier") else self.scope

    def name(self, name: str, space: int = Space.VALUE) -> int:
        """Within an explicit implementation, its own name means the type's ordinary member."""
        return self.add(ex.Name(self.locals.get(f"explicit {name}", self.scope), name, space))

    def hide_if_explicit(self, node: Node) -> None:
        if child_of(node, "explicit_interface_specifier"):
            self.locals[f"explicit {self.definitions[self.scope].name}"] = self.enclosing_type()

    def function(self, name: str, kind: str, node: Node) -> int:
        body = node.child_by_field_name("body")
        initializer = child_of(node, "constructor_initializer")
        index = self.declare(name, kind, node, initializer or body, self.home(node))
        if body is None and self.definitions[self.scope].kind == "interface":
            self.definitions[index].flags |= Flag.ABSTRACT
        with self.inside(index) as definition:
            self.decorate(node)
            definition.variant = self.generic(node)
            definition.type = self.type_of(node.child_by_field_name("returns") or node.child_by_field_name("type"))
            if self.receiver is not None and not definition.flags & Flag.STATIC and kind == "method":
                definition.flags |= Flag.EXTENSION
                self._parameter(self.receiver)
            definition.variant += self.parameters(node.child_by_field_name("parameters"))
            if kind == "constructor" and definition.flags & Flag.STATIC:
                definition.variant = "(static)"
            self.hide_if_explicit(node)
            self.visit(initializer)
            self.visit(body)
        return index

    def on_extension_declaration(self, node: Node) -> int:
        written = child_of(node, "receiver_parameter")
        if written is None:
            return UNKNOWN
        with self.inside(self.define("", "block", node)):
            self.generic(node)
            name = self.identifier(written.child_by_field_name("name"))
            self.locals[name] = self.type_of(written.child_by_field_name("type"), None)
            self.receiver = Parameter(name, self.locals[name])
            self.visit(child_of(node, "extension_body"))
            self.receiver = None
        return UNKNOWN

    def _named(self, node: Node, kind: str, prefix: str = "") -> int:
        self.function(prefix + self.identifier(node.child_by_field_name("name")), kind, node)
        return UNKNOWN

    def on_method_declaration(self, node: Node) -> int:
        return self._named(node, "method")

    def on_local_function_statement(self, node: Node) -> int:
        return self._named(node, "function")

    def on_constructor_declaration(self, node: Node) -> int:
        return self._named(node, "constructor")

    def on_destructor_declaration(self, node: Node) -> int:
        return self._named(node, "method", "~")

    def on_operator_declaration(self, node: Node) -> int:
        self.function(f"operator {self.text(node.child_by_field_name('operator'))}", "method", node)
        return UNKNOWN

    def on_conversion_operator_declaration(self, node: Node) -> int:
        self.function(f"operator {''.join(self.text(node.child_by_field_name('type')).split())}", "method", node)
        return UNKNOWN

    def on_constructor_initializer(self, node: Node) -> int:
        if at := child_of(node, "base"):
            return self.invoke(self.on_base(at), at, child_of(node, "argument_list"))
        at = child_of(node, "this") or node
        return self.invoke(self.add(ex.ClassOf(self.on_this(at))), at, child_of(node, "argument_list"))

    def on_lambda_expression(self, node: Node) -> int:
        index = self.define("", "lambda", node, Flag.ASYNC if "async" in self.modifiers(node) else 0)
        with self.inside(index) as definition:
            definition.type = self.type_of(node.child_by_field_name("type"))
            self.parameters(node.child_by_field_name("parameters"))
            body = node.child_by_field_name("body") or child_of(node, "block")
            if body is None or body.type == "block":
                self.visit(body)
            else:
                self.give(body)
        return self.add(ex.Defined(index))

    on_anonymous_method_expression = on_lambda_expression


def child_of(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)
