"""The state of a walk over one Kotlin file."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Language as Grammar
from tree_sitter import Node

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import FILE, Facts, Flag, Parameter
from extractors.writer import Dispatch, FactWriter, Locals

THIS = "this"  # its key in `locals`
NARROWED = "."  # starts the key in `locals` of a property that a smart cast has narrowed


class KotlinWalker(FactWriter):
    def __init__(self, source: bytes, grammar: Grammar, facts: Facts, handlers: Dispatch) -> None:
        super().__init__(source, grammar, facts, handlers)
        self.enclosing_class = FILE
        self.labels: dict[int, str] = {}  # by lambda: the name after `this@` that means its receiver
        self.casts: dict[int, tuple[Locals, Locals]] = {}  # by a condition's id: the smart casts if true, and if false
        self.constructor_locals: Locals = {}  # the class's parameters that are not properties, which initialisers see

    def member(self, owner: int, name: str, space: int = Space.VALUE) -> int:
        return self.add(ex.Member(owner, name, space, FILE if space == Space.TYPE else self.scope))

    def word(self, node: Node | None) -> str:
        """An identifier's text, without backticks."""
        return self.text(node).strip("`")

    def child(self, node: Node | None, *kinds: str) -> Node | None:
        """The first child of one of these types. The grammar has almost no fields."""
        for child in node.children if node else ():  # a loop, since this is the walker's most frequent call
            if child.type in kinds:
                return child
        return None

    def children(self, node: Node | None, *kinds: str) -> list[Node]:
        return [] if node is None else [one for one in node.named_children if one.type in kinds]

    def after(self, node: Node, token: str) -> Node | None:
        """The first part that follows a token such as `=`."""
        found = self.child(node, token)
        while found is not None and (found := found.next_named_sibling) is not None and found.is_extra:
            pass
        return found

    def is_text(self, value: int) -> bool:
        """Whether a value is a string literal or a string template."""
        return type(self.expressions[value]) is ex.Template or ex.is_literal(self.expressions[value], "String")

    def expect(self, value: int, declared: int) -> None:
        """Also pass the expected type on to the branches of an `if` or `when`."""
        expression = self.expressions[value]
        for branch in expression.alternatives if type(expression) is ex.Union else (value,):
            super().expect(branch, declared)

    def cast(self, casts: Locals, at: Node) -> None:
        """Apply smart casts until the block ends. A narrowed `this` is one more implicit receiver."""
        self.locals.update(casts)
        if THIS in casts:
            self.scope = self.define("", "block", at, Flag.EXTENSION)
            self.definitions[self.scope].parameters = [Parameter(THIS, casts[THIS])]

    @contextmanager
    def block(self) -> Iterator[None]:
        outer = self.scope, self.locals
        self.locals = self.locals.copy()
        yield
        self.scope, self.locals = outer
