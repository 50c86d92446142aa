"""Ruby's constants in; expressions out that reach the repository's definition, or else the external name."""

from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import FILE, Role
from extractors.languages.ruby.layout import CONSTANT
from extractors.writer import FactWriter

CONSTANT_NODES = ("constant", "scope_resolution")
BLOCK = "&"  # the keyword of a block argument, and the name of the parameter that takes it
# Ruby's own variables, which a file that assigns one does not define.
PREDEFINED = frozenset({"$stdin", "$stdout", "$stderr", "$VERBOSE", "$DEBUG", "$LOAD_PATH", "$PROGRAM_NAME"})


class ConstantWriter(FactWriter):
    owner = FILE  # the class that `def` adds to
    is_static = False  # whether `self` is that class rather than an instance of it

    def this(self, *, on_class: bool) -> int:
        if not self.owner:
            return UNKNOWN
        instance = self.add(ex.This(self.owner))
        return self.add(ex.ClassOf(instance)) if on_class else instance

    def external(self, dotted: str) -> int:
        return self.add(ex.Module(CONSTANT + dotted))

    def constant_named(self, path: str, space: int = Space.VALUE) -> int:
        """What the repository defines under a name such as `A::B`, or else the external thing."""
        names = path.removeprefix("::").split("::")
        scope = FILE if path.startswith("::") else self.scope
        while scope and self.definitions[scope].kind not in ("class", "mixin"):
            scope = self.definitions[scope].parent
        value = self.add(ex.Name(scope, names[0], space))
        for name in names[1:]:
            value = self.member(value, name, space)
        return self.add(ex.First((value, self.external(".".join(names)))))

    def is_constant(self, node: Node | None) -> bool:
        while node is not None and node.type == "scope_resolution":
            if (node := node.child_by_field_name("scope")) is None:
                return True
        return node is not None and node.type == "constant"

    def constant(self, node: Node, role: int | None = Role.READ, space: int = Space.VALUE) -> int:
        name = node.child_by_field_name("name") or node
        if self.is_constant(node):
            value = self.constant_named("".join(self.text(node).split()), space)
        else:
            value = self.member(self.visit(node.child_by_field_name("scope")), self.text(name))
        return value if role is None else self.refer(role, value, name)

    def on_constant(self, node: Node) -> int:
        return self.constant(node)

    on_scope_resolution = on_constant
