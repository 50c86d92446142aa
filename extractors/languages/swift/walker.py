"""The state of a walk over one Swift file."""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import UNKNOWN, Space
from extractors.facts import Definition, Facts, Parameter
from extractors.writer import Dispatch, FactWriter


class Context(NamedTuple):
    """What the syntax around an expression tells its handler."""

    node: Node | None = None
    expected: int = UNKNOWN  # its type, in which `.name` is looked up
    suffixes: Sequence[Node] = ()  # calls and members that belong to its last operand; see `postfix`


class Overload(NamedTuple):
    """A function, for telling it from those that differ only in their result."""

    definition: Definition
    result: str
    start: int


_NO_CONTEXT = Context()


class SwiftWalker(FactWriter):
    """Besides variables, `locals` holds `self`, and as `<T>` the type parameters, `<Self>` and `<where Self>`."""

    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self._context = _NO_CONTEXT
        self.awaiting: int | None = None  # the scope whose calls are after an `await`; a closure's own are not
        self.overloads: dict[tuple[str, ...], list[Overload]] = {}  # by owner, name, side and parameters
        self.default_visibility: dict[int, str] = {}  # of the members of a protocol or extension, by its index
        self.stored_properties: dict[int, list[Parameter]] = {}  # as a memberwise initializer takes them, by struct

    def visit_as(self, node: Node | None, expected: int, suffixes: Sequence[Node] = ()) -> int:
        """Visit an expression whose type is known from where it stands."""
        self._context = Context(node, expected, suffixes)
        value = self.visit(node)
        if expected:
            self.expect(value, expected)
        return value

    def context(self, node: Node) -> Context:
        """A handler must ask before it visits any child."""
        return self._context if self._context.node is node else _NO_CONTEXT

    def identifier(self, node: Node | None) -> str:
        """A name's text, without the backticks that let a keyword be a name."""
        return self.text(node).strip("`")

    def builtin(self, name: str, *arguments: int) -> int:
        """An instance of a type of the standard library."""
        return self.instance(self.member(self.add(ex.Module("Swift")), name, Space.TYPE), arguments)

    def class_of(self, instance: int) -> int:
        return instance and self.add(ex.ClassOf(instance))

    def optional(self, wrapped: int) -> int:
        return wrapped and self.add(ex.Union((wrapped, self.literal("nil"))))

    def unwrapped(self, value: int) -> int:
        """The value after `?`, `!` or `if let`, on which the members of `Optional` no longer come first."""
        written = self.expressions[value]
        if type(written) is ex.Union and ex.is_literal(self.expressions[written.alternatives[-1]], "nil"):
            return self.union(written.alternatives[:-1])
        may_be_optional = isinstance(written, ex.Parameter | ex.Name | ex.Member | ex.Call)
        return self.add(ex.Without(value, self.literal("nil"))) if may_be_optional else value

    def item(self, owner: int, position: int) -> int:
        """An item of a tuple."""
        return owner and self.add(ex.Index(owner, self.literal("Int", str(position))))
