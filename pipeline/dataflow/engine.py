"""`Dataflow`, through which frameworks read the values of one program."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import TypeVar

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, VARIABLE_KINDS
from pipeline.dataflow import names, selectors
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.callers import Callers
from pipeline.dataflow.code import Code, Site, plain_name
from pipeline.dataflow.loops import Iteration
from pipeline.dataflow.memo import Context
from pipeline.dataflow.origins import Origins
from pipeline.dataflow.receivers import is_on_same_this
from pipeline.dataflow.rules import RuleBook, Rules
from pipeline.dataflow.strings import Strings
from pipeline.dataflow.terms import Term
from pipeline.dataflow.texts import Text, is_constant, spell
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Instance, Value, own_symbol

T = TypeVar("T")

_RECENT_CALLS = 1000  # a site that is read once for each caller asks about the same calls each time


class Dataflow:
    """Most methods accept None for a term and then find nothing, so that a missing argument needs no check."""

    def __init__(self, code: Code, rules: Sequence[Rules] = ()) -> None:
        self.code, self.evaluator = code, code.evaluator
        self.rules, self.context = RuleBook(rules), Context()
        self.callers = Callers(code, self.rules)
        self._deep = Origins(code, self.rules, self.callers, self.context, enters_calls=True)
        self._shallow = Origins(code, self.rules, self.callers, self.context, enters_calls=False)
        self._strings = Strings(self)
        self._resolved_names = lru_cache(_RECENT_CALLS)(self._find_resolved_names)

    # Where a value comes from

    def select(self, call: Term, selector: str, iteration: Iteration | None = None) -> list[Term]:
        """The parts of a call that a selector names. `selectors.py` gives the syntax."""
        return selectors.select(self, call, selector, iteration)

    def origins(self, term: Term | None) -> list[Term]:
        """Where the value may come from. A term that cannot be followed is its own origin."""
        return list(self._deep.of(term)) if term else []

    def field(self, owner: Term | None, name: str) -> list[Term]:
        """The origins of a key of a literal, of an item by its index, or of a constructor's named argument."""
        return list(self._deep.field(owner, name)) if owner else []

    def shallow_origins(self, term: Term) -> list[Term]:
        """Like `origins`, but stops at a call instead of going on to what the function returns."""
        return list(self._shallow.of(term))

    def shallow_fields(self, owner: Term | None, *keys: str) -> list[Term]:
        """Like `field` for each of the keys, but stops at calls."""
        return [value for key in keys for value in self._shallow.field(owner, key)] if owner else []

    def functions(self, term: Term | None) -> list[Symbol]:
        """The repository's functions, lambdas and classes that a value may be."""
        return self._deep.functions(term) if term else []

    # Lists

    def items(self, term: Term | None) -> list[Term]:
        """The items of a list as they are written. Any other value is its own single item."""
        lists = [items for origin in self.origins(term) if (items := self._listed(origin)) is not None]
        return [item for items in lists for item in items] if lists or term is None else [term]

    def elements(self, term: Term) -> list[Term]:
        """The origins of a list's items, flattened through nested lists, spreads and calls such as `map`."""
        return self._deep.elements(term)

    def mapping_call(self, function: Symbol) -> Term | None:
        """The call such as `rows.map(...)` that a lambda is written in."""
        return self._deep.mapping_call(function)

    def mapped_item(self, element: Term) -> Term | None:
        """The item that a `map` callback was given to make one of the `elements`."""
        entries = reversed(element.entered)
        return next((entry.by for entry in entries if entry.is_item and self.mapping_call(entry.function)), None)

    def _listed(self, origin: Term) -> list[Term] | None:
        match expression := origin.expression:
            case ex.First():  # a typed literal: the type, then the items
                return self._listed(origin.part(expression.alternatives[-1]))
            case ex.Sequence() | ex.Tuple():
                return origin.parts(expression.items[: BUDGET.items])
            case ex.Call() if makers := self.rules.list_functions:
                return origin.arguments() if any(name.endswith(makers) for name in self.callee_names(origin)) else None
        return None

    # Strings

    def texts(self, term: Term | None) -> list[Text]:
        """The strings that a value may be, with holes for what is unknown. A setting counts as its default."""
        return self._strings.fold(term)

    def constants(self, term: Term | None) -> list[str]:
        """Those of the `texts` that have no hole."""
        return [spell(text) for text in self.texts(term) if is_constant(text)]

    def listed_constants(self, *terms: Term | None) -> list[str]:
        """The `constants` of values that may each be one string or a list of them."""
        return [text for term in terms for item in self.items(term) for text in self.constants(item)]

    # What a value is

    def value(self, term: Term) -> Value:
        """What the resolver knows of a term, which is mostly its type."""
        return self.evaluator.value(term.unit, term.id)

    def definition(self, term: Term) -> Symbol | None:
        """The repository's definition that a name denotes."""
        return own_symbol(self.evaluator.denote(term.unit, term.id))

    def member(self, cls: Symbol, name: str, space: int = Space.CALLED) -> Symbol | None:
        """A member that a class defines, or inherits from another class of the repository."""
        return own_symbol(self.evaluator.members.of(Instance(cls), name, space, cls.unit))

    def external_names(self, term: Term) -> list[str]:
        """The names of a library's value: that of its type, or of the chain that made it, with `()` for each call."""
        if own := names.name_of_value(self.value(term)):
            return [own]
        found = (names.name_of_value(self.value(origin)) for origin in self._deep.of(term))
        return list(dict.fromkeys(filter(None, found)))

    def written_names(self, term: Term) -> list[str]:
        """The dotted names that a value was made or declared with, even where that code is not indexed.

        For the result of `pb.NewCartClient(conn)`, one is `pb.NewCartClient`. The repository's own types have none.
        """
        return names.written_names(self, term)

    def callee_names(self, call: Term) -> list[str]:
        """The external names that a call may reach, such as `redis.Redis.get`. For other terms, `external_names`."""
        if not call.is_call:
            return self.external_names(call)
        if (found := self._resolved_names(call.unit, call.id)) is not None:
            return [*found]
        if receiver := call.receiver():  # its type is unknown, as an unannotated parameter's is, so follow its value
            return [f"{name}.{call.method_name()}" for name in self.external_names(receiver)]
        return self.external_names(call.callee())

    def _find_resolved_names(self, unit: Unit, call: int) -> list[str] | None:
        """The external names among a call's targets. None if the resolver leads it nowhere, or only to a variable."""
        targets = names.targets(self.evaluator, Term(unit, call))
        found = [name for target in targets if (name := names.name_of_value(target))]
        is_known = found or any(type(target) is Symbol and target.kind not in VARIABLE_KINDS for target in targets)
        return found if is_known else None

    def calls(self, call: Term, pattern: str) -> bool:
        """Whether a regular expression matches the `plain_name` of something that a call reaches."""
        return any(re.fullmatch(pattern, plain_name(name)) for name in self.callee_names(call))

    def own_callees(self, call: Term) -> list[Symbol]:
        """The repository's definitions that a call reaches."""
        return [one for one in names.targets(self.evaluator, call) if type(one) is Symbol and not one.unit.is_stub]

    # Values that depend on the caller

    def for_each_caller(
        self, read: Callable[[], T], is_settled: Callable[[T], bool], within: Symbol | None = None
    ) -> Iterator[tuple[T, list[Site]]]:
        """Calls `read`. While its result is not settled and depends on a parameter, calls it again for each caller.

        Yields each final result with the calls that were assumed for it, innermost first. If there are too many
        callers, it also yields the unsettled result, so that the site is reported as unresolved.

        Given the definition that is being read, `within`, it also tries each receiver on which the result depends.
        """
        pending: list[dict[Symbol, Site]] = [{}]
        for assumed in pending:  # the list grows meanwhile
            with self.context.assuming(assumed) as unbound:
                result = read()
            choices: list[dict[Symbol, Site]] = []
            room = BUDGET.contexts - len(pending)
            has_receiver = any(one.kind in CLASS_KINDS for one in assumed)
            if len(assumed) < (BUDGET.assumptions if has_receiver else BUDGET.wrappers):
                choices = self._with_receivers(assumed, unbound, within) if within else []
                if not choices and (not is_settled(result) or not assumed.keys().isdisjoint(unbound)):
                    each = ([{one: caller} for caller in self.callers.of(one)] for one in _functions(unbound))
                    choices = next(filter(None, each), [])
            pending += [assumed | choice for choice in choices[:room]]
            if not choices or len(choices) > room:
                yield result, list(dict.fromkeys(assumed.values()))

    def _with_receivers(
        self, assumed: dict[Symbol, Site], unbound: list[Symbol], within: Symbol
    ) -> list[dict[Symbol, Site]]:
        """The calls of the method that is being read, if a member of its `this` depends on the receiver."""
        cls = next((one for one in unbound if one.kind in CLASS_KINDS), None)
        method = _credited(assumed, Site.of(within)).enclosing
        while method.parent and method.parent.kind not in CLASS_KINDS - {"object"}:
            method = method.parent
        if cls is None or cls in assumed or method.kind != "method" or method in assumed:
            return []
        return [
            {method: caller} | ({} if is_on_same_this(caller, cls) else {cls: caller})
            for caller in self.callers.of(method)
        ]

    def credited(self, site: Site, read: Callable[[], T], is_settled: Callable[[T], bool]) -> Iterator[tuple[T, Site]]:
        """Like `for_each_caller`, but yields with each result the one site to credit it to.

        The caller of a wrapper around `site` takes the credit, also if the site is in a callback of the wrapper. The
        caller of a constructor or of a top-level factory that only supplied a value does not.
        """

        def read_and_credit() -> tuple[T, Site]:
            return read(), _credited(self.context.assumed, site)

        each = self.for_each_caller(read_and_credit, lambda found: is_settled(found[0]), site.enclosing)
        return (found for found, _ in each)

    def needs_caller(self, read: Callable[[], T]) -> tuple[T, bool]:
        """The result of `read`, and whether it met a parameter whose value only a caller can give."""
        before = len(self.context.unbound)
        return read(), len(self.context.unbound) > before

    def needs_receiver(self, read: Callable[[], T]) -> tuple[T, bool]:
        """The result of `read`, and whether it met a member of `this` that depends on a receiver which is unknown."""
        before = len(self.context.unbound)
        return read(), any(one.kind in CLASS_KINDS for one in self.context.unbound[before:])


def _functions(unbound: list[Symbol]) -> list[Symbol]:
    return [one for one in dict.fromkeys(unbound) if one.kind not in CLASS_KINDS]


def _credited(assumed: Mapping[Symbol, Site], at: Site) -> Site:
    """Steps outwards from a site: to the caller of its own function, or else to that of a function around it."""
    left = {function: caller for function, caller in assumed.items() if function.kind not in CLASS_KINDS}
    while left:
        own = (one for one in left if _is_within(one, at.enclosing))
        around = (one for one in left if left[one].enclosing.kind in FUNCTION_KINDS and _is_within(at.enclosing, one))
        if (function := next(chain(own, around), None)) is None:
            break
        at = left.pop(function)
    return at


def _is_within(function: Symbol, enclosing: Symbol) -> bool:
    inner, outer = function.definition, enclosing.definition
    return function.unit is enclosing.unit and outer.start_line <= inner.start_line and inner.end_line <= outer.end_line
