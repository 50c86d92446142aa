"""Python expressions in; their values, calls and reads out."""

from functools import cached_property

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Parameter, Passing, Role
from extractors.languages.lookups import note_lookup
from extractors.languages.python.annotations import AnnotationWriter
from extractors.writer import MAX_LITERAL, FactWriter

_MAX_ITEMS = 200
_COMPREHENSIONS = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "list"}
_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"})
_SPLATS = ("list_splat_pattern", "list_splat", "dictionary_splat_pattern")


class ExpressionWriter(AnnotationWriter):
    arguments_pick_target = False
    on_comment = on_ellipsis = FactWriter.skip

    # Names and members

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        value = self.locals.get(name)
        if value is None:
            return self.refer(Role.READ, self.lookup(name), node, name)
        held = self.expressions[value]
        if type(held) is ex.Defined or (type(held) is ex.Member and type(self.expressions[held.owner]) is ex.Module):
            self.refer(Role.READ, value, node, name)  # defined or imported in this function
        return value

    def on_attribute(self, node: Node) -> int:
        owner, name_node = self.visit(node.child(0)), node.child_by_field_name("attribute")
        if not owner or name_node is None:
            return UNKNOWN
        name = self.text(name_node)
        if name == "__class__":
            return self.add(ex.ClassOf(owner))
        value = self.refer(Role.READ, self.add(ex.Member(owner, name, Space.VALUE)), name_node, name)
        return self.locals.get(f"{owner}.{name}", value)

    def on_subscript(self, node: Node) -> int:
        owner, *keys = node.named_children
        value, key_values = self.visit(owner), [self.visit(key) for key in keys]
        if not value or not keys or keys[0].type == "slice":
            return value
        note_lookup(self, node, value, key_values[0])
        return self.add(ex.Index(value, key_values[0]))

    def on_comparison_operator(self, node: Node) -> int:
        values = self._items(node)
        if len(values) == 2 and node.children[1].type in ("in", "not in"):
            note_lookup(self, node, values[1], values[0])
        return UNKNOWN

    # Calls

    def on_call(self, node: Node) -> int:
        function, argument_list = node.child(0), node.child_by_field_name("arguments")
        assert function is not None
        kind, name_node = function.type, function
        if kind == "attribute":
            name_node = function.child_by_field_name("attribute") or function
            name = self.text(name_node)
            owner = self.visit(function.child(0))
            callee = (
                self.add(ex.ClassOf(owner)) if name == "__class__" else self.add(ex.Member(owner, name, Space.VALUE))
            )
        elif kind == "identifier":
            name = self.text(function)
            callee = self.lookup(name)
        else:
            name, callee = "", self.visit(function)
            name_node = function if kind == "call" else self.last_name(function) or function
        arguments, keywords = self.arguments(argument_list)
        call = self.call(callee, name_node, arguments, keywords)
        if arguments and (module := self._imported_by_call(callee, arguments, keywords, name_node)):
            return module
        if name == "super" and self.enclosing_class:
            return self.add(ex.Super(self.add(ex.This(self.enclosing_class)), self.enclosing_class))
        if name == "type" and len(arguments) == 1 and kind == "identifier":
            return self.add(ex.ClassOf(arguments[0]))
        if name == "cast" and len(arguments) == 2 and not keywords:
            return self.type_of(self.parts(argument_list)[0], None) or call
        return call

    def _imported_by_call(self, callee: int, arguments: list[int], keywords: list[str], at: Node) -> int:
        """The module that `importlib.import_module` or `__import__` returns for a fixed name."""
        function = self.expressions[callee]
        if not isinstance(function, (ex.Name, ex.Member)) or function.name not in self.importing_names:
            return UNKNOWN
        is_builtin = type(function) is ex.Name and function.name == "__import__"
        if not is_builtin and self._imported_name(callee) != "importlib.import_module":
            return UNKNOWN
        count = len(arguments) - len(keywords)
        given = dict(zip(("name", "package"), arguments[:count], strict=False))
        given |= dict(zip(keywords, arguments[count:], strict=True))
        name, package = (self.expressions[given.get(key, UNKNOWN)] for key in ("name", "package"))
        specifier = ex.text_of(name) if ex.is_literal(name, "str") else None
        if not specifier or (is_builtin and len(arguments) > 1):
            return UNKNOWN
        written: tuple[str, ...] = (specifier,)
        if dots := len(specifier) - len(specifier.lstrip(".")):
            anchor = ex.text_of(package) if ex.is_literal(package, "str") else None
            if anchor and anchor.count(".") >= dots - 1:
                written = (f"{anchor.rsplit('.', dots - 1)[0]}.{specifier[dots:]}".rstrip("."),)
            elif type(package) is ex.Name and package.name in ("__package__", "__name__"):
                written = (specifier, package.name)
            else:
                return UNKNOWN
        module = self.refer(Role.IMPORT, self.add(ex.Module(*written)), at, specifier)
        return self.add(ex.Module(specifier.partition(".")[0])) if is_builtin else module

    def _imported_name(self, index: int) -> str:
        """The dotted name of an imported thing, whatever the file calls it."""
        expression = self.expressions[index]
        if type(expression) is ex.Name:
            expression = self.expressions[self.imports.get(expression.name, UNKNOWN)]
        if type(expression) is ex.Member:
            return f"{self._imported_name(expression.owner)}.{expression.name}"
        return expression.specifier if type(expression) is ex.Module else ""

    @cached_property
    def imports(self) -> dict[str, int]:
        """What the file's own imports have bound so far."""
        return {}

    @cached_property
    def importing_names(self) -> set[str]:
        return {"import_module", "__import__"}

    def arguments(self, node: Node | None) -> tuple[list[int], list[str]]:
        if node is None or node.type != "argument_list":
            return [self.visit(node)], []
        positional: list[int] = []
        named: dict[str, int] = {}
        for child in node.named_children:
            kind = child.type
            if kind == "keyword_argument":
                keyword, *_, value = child.named_children
                named[self.text(keyword)] = self.handlers[value.kind_id](self, value)
            elif kind == "dictionary_splat":
                named["**"] = self.on_list_splat(child)
            elif not child.is_extra:
                positional.append(self.handlers[child.kind_id](self, child))
        return ([*positional, *named.values()], list(named)) if named else (positional, [])

    def on_list_splat(self, node: Node) -> int:
        return self.add(ex.Spread(self.on_parenthesized_expression(node)))

    def on_lambda(self, node: Node) -> int:
        index = self.define("", "lambda", node)
        own = self.parameters(index, node.child_by_field_name("parameters"))
        with self.inside(index) as definition:
            self.locals.update(own)
            definition.values.append(self.visit(node.child_by_field_name("body")))
        return self.add(ex.Defined(index))

    def parameters(self, function: int, node: Node | None) -> dict[str, int]:
        """Record a function's parameters, and return them as its first local variables."""
        own, declared = {}, self.definitions[function].parameters
        for child in self.parts(node):
            if child.type.endswith("_separator"):
                continue
            target = child if child.type == "identifier" or child.type in _SPLATS else child.child(0)
            name, default = self.text(target), child.child_by_field_name("value")
            stars = len(name) - len(name.lstrip("*"))
            passing = (Passing.OPTIONAL if default else Passing.REQUIRED, Passing.VARIADIC, Passing.KEYWORDS)
            name, annotated = name[stars:], self.type_of(child.child_by_field_name("type"))
            value = self.add(ex.Parameter(function, len(declared)))
            if stars == 1:
                value = self.add(ex.Sequence("tuple", (annotated,)))
            elif stars:
                value = self.add(ex.Mapping("dict", (self.literal("str"),), (annotated,)))
            own[name] = value
            declared.append(Parameter(name, annotated, passing[min(stars, 2)], self.visit(default)))
        return own

    # Literals

    def on_string(self, node: Node) -> int:
        text = self.text(node)
        if text[:1] in "'\"" and text[1:2] != text[:1]:  # no prefix and single quotes: most strings
            return self.add(ex.Literal("str", text[1:-1] if len(text) < MAX_LITERAL else None))
        children = node.named_children
        if len(children) == 3 and children[1].type == "string_content":
            return self.literal("str", self.text(children[1]))
        empty = self.literal("str", "")
        parts = [
            self.literal("str", self.text(child)) if child.type == "string_content" else self._interpolated(child)
            for child in children[1:-1]
        ]
        return self.add(ex.Template((empty, *parts))) if parts else empty

    def _interpolated(self, node: Node) -> int:
        values = [self.visit(child) for child in node.named_children]
        return values[0] if values else UNKNOWN

    def on_concatenated_string(self, node: Node) -> int:
        return self.add(ex.Template(self._items(node)))

    def on_integer(self, node: Node) -> int:
        return self.add(ex.Literal("int", self.text(node)[:20]))

    def on_float(self, node: Node) -> int:
        return self.literal("float")

    def on_true(self, node: Node) -> int:
        return self.literal("bool", node.type)

    on_false = on_true

    def on_none(self, node: Node) -> int:
        return self.literal("None")

    def _items(self, node: Node) -> tuple[int, ...]:
        handlers = self.handlers
        items = [handlers[child.kind_id](self, child) for child in node.named_children if not child.is_extra]
        return tuple(items[:_MAX_ITEMS])

    def on_list(self, node: Node) -> int:
        return self.add(ex.Sequence(node.type, self._items(node)))

    on_set = on_list

    def on_tuple(self, node: Node) -> int:
        return self.add(ex.Tuple(self._items(node)))

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> int:
        keys, values = [], []
        for child in node.named_children:
            if child.type == "pair":
                keys.append(self.visit(child.child(0)))
                values.append(self.visit(child.child_by_field_name("value")))
            else:
                self.visit(child)
        return self.add(ex.Mapping("dict", tuple(keys[:_MAX_ITEMS]), tuple(values[:_MAX_ITEMS])))

    def on_list_comprehension(self, node: Node) -> int:
        body = node.child_by_field_name("body")
        with self.block():
            for clause in node.named_children:
                if clause.type == "for_in_clause":
                    items = self.element_of(self.visit(clause.child_by_field_name("right")))
                    self.assign(clause.child_by_field_name("left"), items, local=True)
                elif clause.type == "if_clause":
                    self.descend(clause)
                    self.narrow(clause.named_child(0), holds=True)
            if body is not None and body.type == "pair":
                key, value = self.visit(body.child(0)), self.visit(body.child_by_field_name("value"))
                return self.add(ex.Mapping("dict", (key,), (value,)))
            return self.add(ex.Sequence(_COMPREHENSIONS.get(node.type, "list"), (self.visit(body),)))

    on_set_comprehension = on_generator_expression = on_dictionary_comprehension = on_list_comprehension

    # Operators

    def on_parenthesized_expression(self, node: Node) -> int:
        items = self._items(node)
        return items[0] if items else UNKNOWN

    on_await = on_parenthesized_expression  # a coroutine has the type of its result

    def on_binary_operator(self, node: Node) -> int:
        left, right = self.visit(node.child(0)), self.visit(node.child_by_field_name("right"))
        operator = self.text(node.child_by_field_name("operator"))
        if operator == "+":
            return self.add(ex.Template((left, right)))
        if operator == "/":
            return self.method_result(left, "__truediv__", right)
        if operator == "%" and isinstance(self.expressions[left], (ex.Literal, ex.Name, ex.Member)):
            return self.method_result(left, "__mod__", right)
        return self.literal("str") if ex.is_literal(self.expressions[left], "str") else UNKNOWN

    def on_boolean_operator(self, node: Node) -> int:
        left = self.visit(node.child(0))
        conjunction = self.text(node.child_by_field_name("operator")) == "and"
        restore = self.narrow(node.child(0), holds=conjunction)
        right = self.visit(node.child_by_field_name("right"))
        self.widen(restore)
        return right if conjunction else self.union((left, right))

    def on_conditional_expression(self, node: Node) -> int:
        parts = self.parts(node)
        if len(parts) != 3:
            return self.descend(node)
        self.visit(parts[1])
        restore = self.narrow(parts[1], holds=True)
        chosen = self.visit(parts[0])
        self.widen(restore)
        restore = self.narrow(parts[1], holds=False)
        otherwise = self.visit(parts[2])
        self.widen(restore)
        return self.union((chosen, otherwise))

    def on_named_expression(self, node: Node) -> int:
        value = self.visit(node.child_by_field_name("value"))
        self.assign(node.child(0), value)
        return value

    def element_of(self, iterable: int) -> int:
        return self.method_result(self.method_result(iterable, "__iter__"), "__next__")

    # Assignment and narrowing

    def assign(self, target: Node | None, value: int, *, local: bool = False) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            if local:
                self.locals[self.text(target)] = value
            else:
                self.assign_name(target, value)
        elif kind == "attribute":
            self.assign_attribute(target, value)
        elif kind in _PATTERNS:
            for position, item in enumerate(self.parts(target)):
                if item.type in _SPLATS:
                    self.assign(item.named_child(0), self.add(ex.Sequence("list", ())), local=local)
                    value = UNKNOWN
                else:
                    key = self.literal("int", str(position))
                    self.assign(item, value and self.add(ex.Index(value, key)), local=local)
        elif kind in ("as_pattern_target", "parenthesized_expression"):
            self.assign(target.named_child(0), value, local=local)
        else:
            self.visit(target)

    def assign_name(self, target: Node, value: int, declared: int = UNKNOWN) -> None:
        raise NotImplementedError

    def assign_attribute(self, target: Node, value: int, declared: int = UNKNOWN) -> None:
        raise NotImplementedError

    def narrow(self, condition: Node | None, *, holds: bool) -> dict[str, int | None]:
        """Apply what `isinstance` tests say when the condition holds or fails; return what they hid."""
        if condition is None:
            return {}
        kind = condition.type
        if kind in ("not_operator", "parenthesized_expression"):
            return self.narrow(condition.named_child(0), holds=holds != (kind == "not_operator"))
        if kind == "boolean_operator":
            if (self.text(condition.child_by_field_name("operator")) == "and") != holds:
                return {}
            first = self.narrow(condition.child(0), holds=holds)
            return self.narrow(condition.child_by_field_name("right"), holds=holds) | first
        if kind != "call" or self.text(condition.child(0)) != "isinstance":
            return {}
        arguments = self.parts(condition.child_by_field_name("arguments"))
        key = self.place(arguments[0]) if len(arguments) == 2 else None
        if key is None:
            return {}
        classes = self.parts(arguments[1]) if arguments[1].type == "tuple" else arguments[1:]
        hidden, tested = {key: self.locals.get(key)}, self.union(self.type_of(found, None) for found in classes)
        self.locals[key] = tested if holds else self.add(ex.Without(self._held_by(arguments[0], key), tested))
        return hidden

    def _held_by(self, place: Node, key: str) -> int:
        if place.type == "identifier" or key in self.locals:
            return self.lookup(key)
        owner, _, name = key.partition(".")
        return self.member(int(owner), name)

    def widen(self, hidden: dict[str, int | None]) -> None:
        for key, value in hidden.items():
            if value is None:
                self.locals.pop(key, None)
            else:
                self.locals[key] = value

    def place(self, node: Node) -> str | None:
        """The key in `locals` of a variable, or of an attribute of one."""
        if node.type == "identifier":
            return self.text(node) if self.scope != FILE else None
        owner = self.locals.get(self.text(node.child(0))) if node.type == "attribute" else None
        return f"{owner}.{self.text(node.child_by_field_name('attribute'))}" if owner else None
