"""Object literals and JSX in, hidden `object` definitions out. Their functions are nodes."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN
from extractors.facts import Flag, Role
from extractors.languages.typescript.classes import ClassWriter
from extractors.languages.typescript.expressions import MAX_ITEMS
from extractors.languages.typescript.functions import FUNCTIONS

ANCHOR = "<a href>"  # the name under which a link's address is read


class ObjectWriter(ClassWriter):
    def has_methods(self, node: Node | None, depth: int = 3) -> bool:
        node = self.unwrapped(node)
        for part in node.named_children if node is not None and node.type == "object" and depth else ():
            value = part.child_by_field_name("value")
            if part.type == "method_definition" or (value and value.type in FUNCTIONS):
                return True
            if self.has_methods(value, depth - 1):
                return True
        return False

    def on_object(self, node: Node) -> int:
        holder = self.definitions[self.holder]
        held = self.holder and holder.kind != "type"
        index = self.define("", "object", node, parent=self.holder if held else None)
        self.awaiting[index] = self.properties(index, node, visible=holder.kind in ("constant", "variable"))
        return self.add(ex.Defined(index))

    def properties(self, owner: int, node: Node, *, visible: bool = False) -> list[tuple[str, int]]:
        """Define a literal's members, and return those that a context could give types to."""
        typed: list[tuple[str, int]] = []
        parts = self.parts(node)
        visible = visible and len(parts) <= MAX_ITEMS and self.unwrapped_parent(node) == "variable_declarator"
        for part in parts:
            kind, written = part.type, part.child_by_field_name("value")
            function = self.unwrapped(written)
            if kind == "spread_element":
                self.definitions[owner].bases.insert(0, self.inner(part))
                continue
            if kind == "method_definition":
                index = self.member_of(owner, part, 0, {}, [])
                name, value = self.definitions[index].name, self.add(ex.Defined(index))
                self.awaiting[index] = []
            elif function is not None and function.type in FUNCTIONS:
                name = self.key(part.child(0))
                value = self.method(owner, name, part, function)
            else:
                name = self.key(part.child_by_field_name("key") or part)
                shown = visible or self.has_methods(written)
                value = self._property(owner, name, part, written or part, 0 if shown else Flag.HIDDEN)
            if isinstance(self.expressions[value], (ex.Defined, ex.Sequence)):
                typed.append((name, value))
        return typed

    def unwrapped_parent(self, node: Node) -> str:
        parent = node.parent
        while parent is not None and parent.type in ("as_expression", "satisfies_expression"):
            parent = parent.parent
        return parent.type if parent else ""

    def method(self, owner: int, name: str, whole: Node, function: Node, flags: int = 0) -> int:
        index = self.declare(name, "method", whole, flags, owner)
        self.sign(index, whole, function.child_by_field_name("body"))
        own = self.own_name(index, function)
        if self.definitions[owner].kind in ("function", "method"):
            own["this"] = self.add(ex.Defined(owner))
        elif function.type != "arrow_function":
            own |= self.receiver(owner, static=bool(flags & Flag.STATIC))
        self.awaiting[index] = []
        return self.function(index, function, own)

    def _property(self, owner: int, name: str, whole: Node, written: Node | None, flags: int) -> int:
        index, outer = self.declare(name, "field", whole, flags, owner), self.holder
        if not flags:
            self.sign(index, whole, None if written == whole else written)
            self.holder = index
        value = self.visit(written)
        self.holder = outer
        self.definitions[index].values.append(value)
        return value

    # JSX

    def on_jsx_element(self, node: Node) -> int:
        """A component is called with one object: its attributes and its `children`."""
        tag = node.child_by_field_name("open_tag") or node
        name_node = tag.child_by_field_name("name")
        name = self.text(name_node)
        attributes = tag.children_by_field_name("attribute")
        content = [] if tag == node else self.parts(node)[1:]
        if name_node is None or ("." not in name and (name[:1].islower() or ":" in name)):
            return self._markup(name, attributes, content)
        props, typed = self.define("", "object", node), []
        for attribute in attributes:
            parts = self.parts(attribute)
            if attribute.type == "jsx_attribute" and parts:
                key = self.text(parts[0])
                value = self._property(props, key, attribute, parts[1] if len(parts) > 1 else None, Flag.HIDDEN)
                typed.append((key, value))
            elif parts:
                self.definitions[props].bases.insert(0, self.inner(parts[0]))
        if children := [value for part in content if (value := self.visit(part))]:
            index = self.define("children", "field", node, Flag.HIDDEN, props)
            self.definitions[index].values = children[:MAX_ITEMS]
            typed.append(("children", children[0]))
        self.awaiting[props] = [
            pair for pair in typed if isinstance(self.expressions[pair[1]], (ex.Defined, ex.Sequence))
        ]
        return self.call(self.dotted(name), self.last_name(name_node), [self.add(ex.Defined(props))], role=Role.RENDERS)

    on_jsx_self_closing_element = on_jsx_element

    def _markup(self, tag: str, attributes: list[Node], content: list[Node]) -> int:
        """An HTML element or a fragment stands for what it holds."""
        for attribute in attributes:
            if tag == "a" and len(parts := self.parts(attribute)) == 2 and self.text(parts[0]) == "href":
                self.refer(Role.READ, self.add(ex.Template((self.visit(parts[1]),))), attribute, ANCHOR)
            else:
                self.visit(attribute)
        children = [value for part in content if (value := self.visit(part))]
        is_empty = not tag and all(part.type == "jsx_closing_element" for part in content)
        return UNKNOWN if is_empty else self.add(ex.Tuple(tuple(children[:MAX_ITEMS])))
