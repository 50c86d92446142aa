"""Python's definitions: functions, classes, and the variables and fields that assignments make."""

import inspect
from functools import partial

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Definition, Facts, Flag, Role
from extractors.languages.python.annotations import TYPE_CONSTRUCTORS
from extractors.languages.python.statements import StatementWriter
from extractors.writer import MAX_DOC, Locals

_DECORATOR_FLAGS = {
    "staticmethod": Flag.STATIC,
    "classmethod": Flag.STATIC,
    "abstractmethod": Flag.ABSTRACT,
    "overload": Flag.OVERLOAD,
}
_ACCESSORS = ("setter", "deleter")
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_FIXTURE = "fixture "  # no Python name has a space, so fixtures get a name space of their own


class PythonWriter(StatementWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts) -> None:
        super().__init__(source, grammar, facts)
        self.bound = set()
        self._variables: dict[tuple[int, str], int] = {}
        self._declared: dict[tuple[int, str], int] = {}
        self._globals: set[tuple[int, str]] = set()
        self._redefinitions: dict[tuple[int, str], int] = {}
        self._statement: Node | None = None

    def on_module(self, node: Node) -> int:
        self.definitions[FILE].doc = self._docstring(node)[:MAX_DOC]
        return self.descend(node)

    def _docstring(self, body: Node | None) -> str:
        first = None if body is None else body.named_child(0) if body.named_child_count else None
        while first is not None and first.type == "comment":
            first = first.next_named_sibling
        if first is not None and first.type == "expression_statement":
            first = first.named_child(0)
        if first is None or first.type != "string":
            return ""
        return inspect.cleandoc("".join(map(self.text, first.named_children[1:-1])))

    # Functions and classes

    def on_decorated_definition(self, node: Node) -> int:
        inner = node.child_by_field_name("definition")
        if inner is None:
            return self.descend(node)
        define = self._class if inner.type == "class_definition" else self._function
        define(inner, node, [child for child in node.named_children if child.type == "decorator"])
        return UNKNOWN

    def on_function_definition(self, node: Node) -> int:
        self._function(node, node, [])
        return UNKNOWN

    def on_class_definition(self, node: Node) -> int:
        self._class(node, node, [])
        return UNKNOWN

    def _open(self, node: Node, whole: Node, kind: str, decorators: list[Node]) -> tuple[int, set[str]]:
        """Define a function or class and read its decorators, whose names are returned."""
        name, body = self.text(node.child_by_field_name("name")), node.child_by_field_name("body")
        index = self.define(name, kind, whole)
        definition, names = self.definitions[index], set()
        self.describe(index, node, node.child(node.child_count - 2) if body else None, self._docstring(body))
        definition.visibility = _visibility(name)
        outer_actor, self.enclosing = self.enclosing, index if name else self.enclosing
        for decorator in decorators:
            applied = decorator.named_child(0)
            name_node = self.last_name(applied)
            names.add(self.text(name_node))
            value = self.visit(applied)
            definition.decorators.append(value)
            if name_node is not None and self.text(name_node) not in _ACCESSORS:
                self.refer(Role.DECORATOR, value, name_node)
        self.enclosing = outer_actor
        if accessor := names.intersection(_ACCESSORS):
            definition.variant = f"[{accessor.pop()}]"
        elif "overload" not in names and whole.parent is not None:
            # Definitions in different branches are one thing; a second one in the same block is another.
            key = (whole.parent.id, name)
            count = self._redefinitions[key] = self._redefinitions.get(key, 0) + 1
            definition.variant = f"#{count}" if count > 1 else ""
        if self.in_function():
            self.locals[name] = self.add(ex.Defined(index))
        return index, names

    def _type_parameters(self, index: int, node: Node) -> Locals:
        own = {}
        for parameter in self.parts(node.child_by_field_name("type_parameters")):
            name, _, bound = self.text(parameter).lstrip("*").partition("=")[0].partition(":")
            variable = self.define(name.strip(), "type_parameter", parameter, parent=index)
            self.definitions[variable].type = self._quoted(bound.strip(), (0, 0), None) if bound else UNKNOWN
            self.definitions[index].type_parameters.append(variable)
            own[name.strip()] = self.add(ex.Defined(variable))
        return own

    def _function(self, node: Node, whole: Node, decorators: list[Node]) -> None:
        owner = self.scope if self.scope == self.enclosing_class else FILE
        index, names = self._open(node, whole, "method" if owner else "function", decorators)
        definition = self.definitions[index]
        outer_actor, self.enclosing = self.enclosing, index if definition.name else self.enclosing
        with self.block():
            own = self._type_parameters(index, node)
            self.locals.update(own)
            own |= self.parameters(index, node.child_by_field_name("parameters"))
            definition.type = self.type_of(node.child_by_field_name("return_type"))
        if definition.name.startswith("__") and definition.visibility == "private":
            definition.flags |= Flag.NO_OVERRIDE  # its name is mangled with its class's
        for name in names:
            definition.flags |= _DECORATOR_FLAGS.get(name, 0)
            if name.endswith("property") or name in (*_ACCESSORS, "reify"):
                definition.flags |= Flag.PROPERTY
        if owner and definition.parameters and "staticmethod" not in names:
            self._bind_receiver(definition, own, on_class="classmethod" in names)
        if "fixture" in names or definition.name.startswith("test"):
            self._use_fixtures(index, own, provides="fixture" in names)
        outer_scope, self.scope = self.scope, index
        self.defer(own, partial(self._function_body, node.child_by_field_name("body"), self.enclosing_class))
        self.scope, self.enclosing = outer_scope, outer_actor
        self.bound.add((self.scope, definition.name))

    def _bind_receiver(self, method: Definition, own: Locals, *, on_class: bool) -> None:
        receiver, first = self.add(ex.This(method.parent)), method.parameters[0]
        if on_class or method.name in _IMPLICIT_CLASS_METHODS:
            receiver = self.add(ex.ClassOf(receiver))
            method.flags |= Flag.STATIC
        if type(self.expressions[own[first.name]]) is ex.Parameter:
            method.flags |= Flag.RECEIVER
            own[first.name] = receiver
            if method.type and first.type in (method.type, self.add(ex.ClassOf(method.type))):
                method.type = self.add(ex.This(method.parent))  # `(self: T) -> T` is the older spelling of `Self`

    def _function_body(self, body: Node | None, enclosing_class: int) -> None:
        self.enclosing_class = enclosing_class
        self.visit(body)

    def _use_fixtures(self, index: int, own: Locals, *, provides: bool) -> None:
        """pytest passes each parameter the value of the fixture of that name."""
        definition = self.definitions[index]
        for parameter in definition.parameters[bool(definition.flags & Flag.RECEIVER) :]:
            if not parameter.type and not parameter.default and parameter.name != definition.name:
                fixture = self.add(ex.Name(self.scope, _FIXTURE + parameter.name, Space.VALUE))
                own[parameter.name] = self.add(ex.First((fixture, own[parameter.name])))
        if provides:
            result = self.add(ex.Call(self.add(ex.Defined(index)), (), (), (), 0, 0))
            name = self._fixture_name(definition) or definition.name
            self.bind(_FIXTURE + name, self.add(ex.Through(result, "__next__")), exported=True)

    def _fixture_name(self, definition: Definition) -> str | None:
        for decorator in map(self.expressions.__getitem__, definition.decorators):
            if type(decorator) is ex.Call and "name" in decorator.keywords:
                given = self.expressions[
                    decorator.arguments[decorator.keywords.index("name") - len(decorator.keywords)]
                ]
                return ex.text_of(given)
        return None

    def _class(self, node: Node, whole: Node, decorators: list[Node]) -> None:
        index, _ = self._open(node, whole, "class", decorators)
        definition = self.definitions[index]
        outer_actor, self.enclosing = self.enclosing, index if definition.name else self.enclosing
        with self.block():
            own = self._type_parameters(index, node)
            self.locals.update(own)
            for base in self.parts(node.child_by_field_name("superclasses")):
                if base.type in ("identifier", "attribute", "subscript"):
                    definition.bases.append(self.type_of(base, Role.BASE))
                    if self.text(self.last_name(base)) == "Protocol":
                        definition.flags |= Flag.PROTOCOL
                else:
                    self.visit(base)
        self.enclosing = outer_actor
        with self.inside(index):
            outer, self.enclosing_class = self.enclosing_class, index
            self.locals.update(own)
            self.visit(node.child_by_field_name("body"))
            self.enclosing_class = outer
        self.bound.add((self.scope, definition.name))
        if "NamedTuple" in self.text(node.child_by_field_name("superclasses")):
            self._number_fields(index, node)

    def _number_fields(self, cls: int, node: Node) -> None:
        """A named tuple's fields can also be had by position."""
        types = [field.type for field in self.definitions[cls + 1 :] if field.parent == cls and field.kind == "field"]
        for position, declared in enumerate(types):
            self.definitions[self.define(str(position), "field", node, Flag.HIDDEN, cls)].type = declared

    # Variables and fields

    def on_global_statement(self, node: Node) -> int:
        self._globals.update((self.scope, self.text(name)) for name in node.named_children)
        return UNKNOWN

    def on_assignment(self, node: Node) -> int:
        target, right = node.child(0), node.child_by_field_name("right")
        annotation = node.child_by_field_name("type")
        assert target is not None
        outer_actor, self._statement = self.enclosing, node
        if target.type == "identifier" and not self.in_function():
            if self._type_definition(node, target, annotation, right):
                return UNKNOWN
            self.enclosing = self._variable(self.scope, target) if self.scope else self.enclosing
        declared, value = self.type_of(annotation), self.visit(right)
        self.enclosing, self._statement = outer_actor, node
        self.expect(value, declared)
        if target.type == "identifier":
            self.assign_name(target, value, declared)
        elif target.type == "attribute":
            self.assign_attribute(target, value, declared)
        else:
            self.assign(target, value)
        self._statement = None
        return value

    def on_augmented_assignment(self, node: Node) -> int:
        right = node.child_by_field_name("right")
        self.visit(node.child(0))
        added, name = self.visit(right), self.text(node.child(0))
        if self.scope == FILE and name == "__all__":
            self.facts.wildcard_names = None  # computed: take every public name
        elif self.scope == FILE and right is not None and right.type == "list" and (FILE, name) in self._variables:
            self._store(self._variables[FILE, name], added, UNKNOWN)  # more items of the same list
        return UNKNOWN

    def _type_definition(self, node: Node, target: Node, annotation: Node | None, right: Node | None) -> bool:
        """Define a type variable or alias, if the assignment makes one."""
        if right is None or (annotation is None and right.type not in ("call", "subscript")):
            return False
        head, name = self.text(self.last_name(right)), self.text(target)
        if right.type == "call" and head == "TypeVar":
            index = self.define(name, "type_parameter", node)
            for argument in self.parts(right.child_by_field_name("arguments")):
                if argument.type == "keyword_argument" and self.text(argument.child(0)) == "bound":
                    self.definitions[index].type = self.type_of(argument.child_by_field_name("value"), None)
            return True
        if self.text(annotation).endswith("TypeAlias") or (right.type == "subscript" and head in TYPE_CONSTRUCTORS):
            self._alias(name, node, right)
            return True
        return False

    def on_type_alias_statement(self, node: Node) -> int:
        parts = self.parts(node)
        if len(parts) == 2:
            self._alias(self.text(parts[0]).partition("[")[0].strip(), node, parts[1])
        return UNKNOWN

    def _alias(self, name: str, node: Node, target: Node) -> None:
        index = self.define(name, "type", node)
        self.describe(index, node, None)
        outer_actor, self.enclosing = self.enclosing, index if name else self.enclosing
        self.definitions[index].type = self.type_of(target)
        self.bound.add((self.scope, name))
        self.enclosing = outer_actor

    def assign_name(self, target: Node, value: int, declared: int = UNKNOWN) -> None:
        name, scope = self.text(target), self.scope
        if (scope, name) in self._globals:
            scope = FILE
        elif self.in_function():
            if declared:
                self._declared[scope, name] = declared
            self.locals[name] = self.holding(self._declared.get((scope, name), UNKNOWN), value) or value
            return
        self.locals.pop(name, None)
        self._store(self._variable(scope, target), value, declared)
        if not self._statement or self._statement.child_by_field_name("right"):  # an annotation alone binds nothing
            self.bound.add((scope, name))
        if name == "__all__" and isinstance(listed := self.expressions[value], (ex.Sequence, ex.Tuple)):
            names = [text for item in listed.items if (text := ex.text_of(self.expressions[item]))]
            if len(names) == len(listed.items) < 200:
                self.facts.wildcard_names = names

    def assign_attribute(self, target: Node, value: int, declared: int = UNKNOWN) -> None:
        receiver = self.expressions[self.locals.get(self.text(target.child(0)), UNKNOWN)]
        if type(receiver) is ex.ClassOf:
            receiver = self.expressions[receiver.instance]
        name = target.child_by_field_name("attribute")
        if type(receiver) is ex.This and name is not None:
            self._store(self._variable(receiver.cls, name, 0 if declared else Flag.IMPLICIT), value, declared)
        if key := self.place(target):
            self.locals.pop(key, None)
        self.visit(target)

    def _variable(self, scope: int, target: Node, flags: int = 0) -> int:
        name = self.text(target)
        index = self._variables.get((scope, name))
        if index is None:
            kind = "field" if scope else "constant" if name.isupper() else "variable"
            statement = self._statement or target
            index = self._variables[scope, name] = self.define(name, kind, statement, flags, scope)
            self.definitions[index].visibility = _visibility(name)
            annotation = statement.child_by_field_name("type")
            written = f": {self.heading(statement, *annotation.byte_range)}" if annotation else ""
            self.definitions[index].signature = name + written
        return index

    def _store(self, variable: int, value: int, declared: int) -> None:
        definition = self.definitions[variable]
        definition.type = definition.type or declared
        if value:
            definition.values.append(value)


def _visibility(name: str) -> str:
    return "private" if name.startswith("_") and not name.endswith("__") else "public"
