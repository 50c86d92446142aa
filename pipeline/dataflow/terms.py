"""`Term`, the unit that the engine works on, with what can be read from one without following anything."""

from collections.abc import Iterable, Iterator
from typing import ClassVar
from weakref import WeakValueDictionary

from msgspec import Struct

from extractors import expressions as ex
from extractors.facts import VARIABLE_KINDS
from pipeline.dataflow.code import Site
from pipeline.resolve.program import Symbol, Unit


class Entry:
    """A function that was entered on the way to a term. It leads the function's parameters back to their values.

    Equal entries are one object, and so are hashed and compared by identity. Each holds a term with all the earlier
    entries, so doing that by value would take twice as long for every function entered.
    """

    __slots__ = ("__weakref__", "by", "function", "is_item")
    _interned: ClassVar["WeakValueDictionary[tuple[Symbol, Term, bool], Entry]"] = WeakValueDictionary()

    function: Symbol
    by: "Term"  # the call
    is_item: bool  # `by` is instead the item of a list that the function is mapped over

    def __new__(cls, function: Symbol, by: "Term", is_item: bool = False) -> "Entry":
        entry = cls._interned.get((function, by, is_item))
        if entry is None:
            entry = cls._interned[function, by, is_item] = super().__new__(cls)
            entry.function, entry.by, entry.is_item = function, by, is_item
        return entry


class Term(Struct, frozen=True, gc=False):
    """An expression of a file, with the functions that were entered to reach it, outermost first."""

    unit: Unit
    id: int  # the index in `unit.expressions`
    entered: tuple[Entry, ...] = ()

    @classmethod
    def at(cls, site: Site) -> "Term":
        return cls(site.unit, site.id)

    @property
    def expression(self) -> ex.Expression:
        return self.unit.expressions[self.id]

    @property
    def is_call(self) -> bool:
        return type(self.unit.expressions[self.id]) is ex.Call

    @property
    def position(self) -> tuple[int, int]:
        """The line and column of a call. Other expressions have none, and give zeros."""
        call = self.expression
        return (call.line, call.column) if type(call) is ex.Call else (0, 0)

    def part(self, index: int) -> "Term":
        """Another expression of the same file, reached by the same calls."""
        return Term(self.unit, index, self.entered)

    def parts(self, indexes: Iterable[int]) -> "list[Term]":
        return [Term(self.unit, index, self.entered) for index in indexes]

    def results(self, entry: Entry) -> "list[Term]":
        """What a function returns when it is entered from this term."""
        function, entered = entry.function, (*self.entered, entry)
        return [Term(function.unit, value, entered) for value in function.definition.values]

    # Calls

    def callee(self) -> "Term":
        """`a.b` for `a.b()`. For a term that is not a call, the unknown expression."""
        call = self.unit.expressions[self.id]
        return Term(self.unit, call.callee if type(call) is ex.Call else ex.UNKNOWN, self.entered)

    def _called(self) -> ex.Expression:
        """The expression of `callee`."""
        written = self.unit.expressions
        call = written[self.id]
        return written[call.callee if type(call) is ex.Call else ex.UNKNOWN]

    def receiver(self) -> "Term | None":
        """`a` for `a.b()`."""
        callee = self._called()
        return Term(self.unit, callee.owner, self.entered) if type(callee) is ex.Member else None

    def owner(self) -> "Term | None":
        """`a` for both `a.b()` and `a.b`, as a decorator may be written either way."""
        named = (self.callee() if self.is_call else self).expression
        return self.part(named.owner) if type(named) is ex.Member else None

    def method_name(self) -> str:
        """`b` for `a.b()`, and nothing for `b()`."""
        callee = self._called()
        return callee.name if type(callee) is ex.Member else ""

    def called_name(self) -> str:
        """`b` for both `a.b()` and `b()`."""
        callee = self._called()
        if type(callee) is ex.First:
            callee = self.unit.expressions[callee.alternatives[0]]
        return ex.name_of(callee) or ""

    def argument(self, position: int | None = None, *keywords: str) -> "Term | None":
        """A call's argument by any of the keywords, or else by position (from the end if negative)."""
        call = self.expression
        if type(call) is not ex.Call:
            return None
        count = len(call.arguments) - len(call.keywords)
        for keyword in keywords:
            if keyword in call.keywords:
                return self.part(call.arguments[count + call.keywords.index(keyword)])
        return self.part(call.positional[position]) if position is not None and -count <= position < count else None

    def arguments(self) -> "list[Term]":
        """A call's positional arguments."""
        call = self.expression
        return self.parts(call.positional) if type(call) is ex.Call else []

    def keyword_arguments(self) -> "list[tuple[str, Term]]":
        call = self.expression
        if type(call) is not ex.Call:
            return []
        return list(zip(call.keywords, self.parts(call.arguments[len(call.positional) :]), strict=True))

    def chain(self) -> "Iterator[Term]":
        """The calls that this one is chained to, nearest first: `a().b()` and `a()` for `a().b().c()`."""
        call = self
        while (receiver := call.receiver()) and receiver.is_call:
            yield (call := receiver)

    # Other expressions

    def owner_of(self, name: str) -> "Term | None":
        """`a`, if this term is `a.<name>`."""
        member = self.expression
        return self.part(member.owner) if type(member) is ex.Member and member.name == name else None

    def spelled_name(self) -> str:
        """`b` for the variable or parameter `b`, and for `a.b`. Other expressions have no name."""
        written = self.expression
        if type(written) is ex.Parameter:
            return self.unit.symbols[written.function].definition.parameters[written.position].name
        return ex.name_of(written) or ""

    def pairs(self) -> "list[tuple[Term, Term]]":
        """The keys and values of a dictionary literal."""
        table = self.expression
        if type(table) is not ex.Mapping:
            return []
        return list(zip(self.parts(table.keys), self.parts(table.values), strict=False))

    def defined(self) -> Symbol | None:
        """The lambda, function or object literal that is written here."""
        expression = self.expression
        return self.unit.symbols[expression.definition] if type(expression) is ex.Defined else None

    def object_literal(self) -> Symbol | None:
        symbol = self.defined()
        return symbol if symbol and symbol.kind == "object" else None

    def holders(self) -> list[Symbol]:
        """The variables that are assigned this very expression."""
        return [one for one in self.unit.symbols if self.id in one.definition.values and one.kind in VARIABLE_KINDS]


def values_of(symbol: Symbol) -> list[Term]:
    """What is assigned to a variable, or returned by a function."""
    return [Term(symbol.unit, value) for value in symbol.definition.values]


def decorators_of(symbol: Symbol) -> list[Term]:
    """A definition's decorators, annotations or attributes."""
    return [Term(symbol.unit, index) for index in symbol.definition.decorators]


def receiving_call(function: Symbol) -> Term | None:
    """The call that a lambda is written in as an argument."""
    expected = function.unit.expressions[function.definition.expected]
    return Term(function.unit, expected.call) if type(expected) is ex.Expected else None
