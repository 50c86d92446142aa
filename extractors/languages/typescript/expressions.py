"""Expressions in; their values, calls and reads out."""

import re

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Flag, Role
from extractors.languages.lookups import may_be_environment, note_lookup
from extractors.languages.typescript.narrowing import NarrowingWriter
from extractors.writer import FactWriter

MAX_ITEMS = 200
OWN_MODULE = ""  # the specifier by which a file means itself
_SYMBOL = re.compile(r"^\$|^k[A-Z]|(?i:symbol)")  # how symbols are named; `a[kState]` is the member `[kState]`


class ExpressionWriter(NarrowingWriter):
    on_comment = on_jsx_text = on_jsx_closing_element = FactWriter.skip

    def last_name(self, node: Node) -> Node:
        """The name that a call, decorator or base is known by: `c` in `a.b.c()`."""
        while True:
            node = self.unwrapped(node) or node
            inner = node.child_by_field_name("function") or node.child_by_field_name("constructor")
            if inner is None:
                return node.child_by_field_name("property") or node
            node = inner

    # Names and members

    def on_identifier(self, node: Node) -> int:
        name = self.text(node)
        value = self.locals.get(name)
        if value is None:
            return (
                self.add(ex.Module(OWN_MODULE))
                if name == "exports"
                else self.refer(Role.READ, self.name(name), node, name)
            )
        held = self.expressions[whole := self.widened(value)]
        if type(held) is ex.Defined and not self.definitions[held.definition].flags & Flag.HIDDEN:
            self.refer(Role.READ, whole, node, name)
        return value

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> int:
        return self.locals.get("this", UNKNOWN)

    def on_super(self, node: Node) -> int:
        return self.locals.get("super", UNKNOWN)

    def on_meta_property(self, node: Node) -> int:
        return self.dotted(self.text(node))

    def on_member_expression(self, node: Node) -> int:
        name_node = node.child_by_field_name("property")
        name, owner_node = self.text(name_node), node.child(0)
        if name == "exports" and self.text(owner_node) == "module":
            return self.add(ex.Module(OWN_MODULE))
        owner = self.visit(owner_node)
        if not owner or name_node is None:
            return UNKNOWN
        if name == "constructor":
            return self.add(ex.ClassOf(owner))
        if may_be_environment(self, owner):
            note_lookup(self, node, owner, self.literal("String", name))
        value = self.refer(Role.READ, self.member(owner, name), name_node, name)
        return self.locals.get(f"narrowed {value}", value)

    def on_subscript_expression(self, node: Node) -> int:
        owner, key = self.visit(node.child(0)), self.field(node, "index")
        note_lookup(self, node, owner, key)
        if owner and type(written := self.expressions[key]) is ex.Name and _SYMBOL.search(written.name):
            named = self.add(ex.Only(UNKNOWN, self.member(owner, f"[{written.name}]")))
            return self.add(ex.First((named, self.item(owner, key))))
        return self.item(owner, key)

    # Calls

    def on_call_expression(self, node: Node) -> int:
        function, given = node.child(0), node.child_by_field_name("arguments")
        assert function is not None
        if function.type == "await_expression":  # the grammar reads `await f<T>()` as `(await f)<T>()`
            return self.awaited(self._call(node, self.first(function) or function, given))
        return self._call(node, function, given)

    def on_new_expression(self, node: Node) -> int:
        made = node.child_by_field_name("constructor")
        return self.descend(node) if made is None else self._call(node, made, node.child_by_field_name("arguments"))

    def _call(self, node: Node, function: Node, given: Node | None) -> int:
        while function.type == "non_null_expression":
            function = self.first(function) or node
        kind, owner, name = function.type, UNKNOWN, ""
        if kind == "member_expression":
            site = function.child_by_field_name("property") or function
            owner, name = self.visit(function.child(0)), self.text(site)
            callee = self.add(ex.ClassOf(owner)) if name == "constructor" else self.member(owner, name)
        elif kind in ("identifier", "import"):
            site, bare = function, self.text(function)
            if bare in ("require", "import") and (module := self.imported(self.first(given), bare)):
                return module if bare == "require" else self.add(ex.Sequence("Promise", (module,)))
            callee = self.locals[bare] if bare in self.locals else self.name(bare, Space.CALLED)
        else:
            site, callee = self.last_name(function), self.visit(function)
        if self.text(site) == "useCallback":
            self.name_callback(node, self.first(given))
        if name == "assign" and self.text(function) == "Object.assign" and (filled := self.fill(self.parts(given))):
            return filled
        arguments = self.each(given) if given is None or given.type == "arguments" else (self.visit(given),)
        if name in ("call", "apply"):
            callee = self.add(ex.First((callee, owner)))
        types = self.each(node.child_by_field_name("type_arguments"))
        if site.type not in ("identifier", "property_identifier") and type(self.expressions[callee]) is ex.Defined:
            return self.call(callee, site, arguments, (), types, None)  # a function that is called where it stands
        call = self.call(callee, site, arguments, (), types)
        self.note_guard(node, function, self.text(site), call)
        if name in ("values", "entries") and len(arguments) == 1 and self.text(function.child(0)) == "Object":
            item = self.any_member(arguments[0])
            item = self.add(ex.Tuple((self.literal("String"), item))) if name == "entries" else item
            return self.add(ex.Sequence("Array", (item,)))
        if name in ("inherits", "setPrototypeOf") and len(arguments) == 2:
            self.inherit(*self.parts(given))
        return self.add(ex.First((call, owner))) if name == "bind" else call

    def name_callback(self, call: Node, callback: Node | None) -> None:
        raise NotImplementedError

    def fill(self, arguments: list[Node]) -> int:
        raise NotImplementedError

    def inherit(self, child: Node, parent: Node) -> None:
        raise NotImplementedError

    def imported(self, source: Node | None, *form: str) -> int:
        """The module that a string names, with its `imports` edge. `form` is `require` or `import` for a call."""
        if source is None or source.type not in ("string", "template_string"):
            return UNKNOWN
        specifier = self.text(source)[1:-1]
        if not specifier or "${" in specifier:
            return UNKNOWN
        return self.refer(Role.IMPORT, self.add(ex.Module(specifier, *form)), source, specifier)

    def on_spread_element(self, node: Node) -> int:
        return self.add(ex.Spread(self.inner(node)))

    # Literals

    def on_string(self, node: Node) -> int:
        return self.literal("String", self.text(node)[1:-1])

    def on_template_string(self, node: Node) -> int:
        children = node.named_children
        if all(child.type != "template_substitution" for child in children):
            return self.on_string(node)
        parts = [
            self.inner(child) if child.type == "template_substitution" else self.literal("String", self.text(child))
            for child in children
        ]
        return self.add(ex.Template((self.literal("String", ""), *parts)))

    def on_number(self, node: Node) -> int:
        return self.literal("Number", self.text(node))

    def on_true(self, node: Node) -> int:
        return self.literal("Boolean", node.type)

    def on_null(self, node: Node) -> int:
        return self.literal("null")

    on_false, on_undefined = on_true, on_null

    def on_regex(self, node: Node) -> int:
        return self.literal("RegExp", self.text(node))

    def on_array(self, node: Node) -> int:
        items = []
        for value in self.each(node)[:MAX_ITEMS]:
            expression = self.expressions[value]
            items.append(self.element_of(expression.value) if type(expression) is ex.Spread else value)
        return self.add(ex.Sequence("Array", tuple(items)))

    # Operators

    def on_parenthesized_expression(self, node: Node) -> int:
        return self.inner(node)

    on_non_null_expression = on_instantiation_expression = on_jsx_expression = on_parenthesized_expression

    def on_sequence_expression(self, node: Node) -> int:
        return (UNKNOWN, *self.each(node))[-1]

    def on_await_expression(self, node: Node) -> int:
        return self.awaited(self.inner(node))

    def on_as_expression(self, node: Node) -> int:
        value, declared, *_ = *self.each(node), UNKNOWN, UNKNOWN
        self.expect(value, declared)
        return value if node.type == "satisfies_expression" else self.typed(value, declared)

    on_satisfies_expression = on_as_expression

    def typed(self, value: int, declared: int) -> int:
        """A value under a declared type. What is written out stays known, for overlays."""
        held = self.expressions[value]
        if not declared or (isinstance(held, (ex.Literal, ex.Template)) and value != self.literal("null")):
            return value
        is_object = type(held) is ex.Defined and self.definitions[held.definition].kind == "object"
        return self.add(ex.First((declared, value))) if is_object or type(held) is ex.Sequence else declared

    def on_type_assertion(self, node: Node) -> int:
        parts = self.parts(node)
        declared, value = (self.inner(parts[0]), self.visit(parts[-1])) if parts else (UNKNOWN, UNKNOWN)
        return declared or value

    def on_binary_expression(self, node: Node) -> int:
        chain: list[Node] = []
        left: Node | None = node
        while left is not None and left.type == "binary_expression":
            chain.append(left)
            left = left.child(0)
        value, outer = self.visit(left), self.locals
        for link in reversed(chain):
            operator = self.text(link.child_by_field_name("operator"))
            if operator in ("&&", "||") and (proven := self.narrowed(link.child(0), holds=operator == "&&", depth=1)):
                self.locals = self.locals | proven
            right = self.field(link, "right")
            if operator == "+":
                earlier = self.expressions[value]
                parts = earlier.parts if type(earlier) is ex.Template and len(earlier.parts) < MAX_ITEMS else (value,)
                value = self.add(ex.Template((*parts, right)))
            else:
                value = self.union((value, right)) if operator in ("||", "??") else right * (operator == "&&")
        self.locals = outer
        return value

    def on_ternary_expression(self, node: Node) -> int:
        condition, outer = node.child_by_field_name("condition"), self.locals
        self.visit(condition)
        values = []
        for branch, holds in (("consequence", True), ("alternative", False)):
            if proven := self.narrowed(condition, holds=holds):
                self.locals = outer | proven
            values.append(self.field(node, branch))
            self.locals = outer
        return self.union(values)
