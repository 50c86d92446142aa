"""Chooses among overloads, by the number of a call's arguments and then by their types."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from extractors import expressions as ex
from extractors.facts import INTERFACE_KINDS, Flag, Passing
from pipeline.resolve.ancestry import outside_name
from pipeline.resolve.arguments import Arguments, pair, receiver_count, required_count
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import (
    ClassOf,
    External,
    Found,
    Instance,
    Signature,
    This,
    Tuple,
    TypeVariable,
    Union,
    Value,
    type_name,
)

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

# What it costs to pass an argument to a parameter. An ancestor costs its distance.
_EXACT = 0
_POSSIBLE = 300  # two external types, whose relation is not known
_GENERIC = 400
_ANYTHING = 500
_UNKNOWN = -1


class _Candidate(NamedTuple):
    function: Symbol
    types: list[Value]  # of the parameter that takes each argument
    given: list[Value]
    costs: list[int]
    tiebreak: tuple[bool, bool, int]  # is variadic, is generic, defaults used; the lowest wins


class Overloads:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.language = evaluator.language

    def choose(self, found: Found, arguments: Arguments) -> list[Symbol]:
        """The best overloads: none if nothing fits, and several if the known argument types do not decide."""
        spreads = any(type(arguments.unit.expressions[item]) is ex.Spread for item in arguments.items)
        fitting = [one for function in found.symbols if (one := self._fit(function, found, arguments, spreads))]
        if len(fitting) > 1:
            fitting = [one for one in fitting if self._is_accessible(one.function, arguments.unit)] or fitting
            beats = partial(self._beats, variadic_last=arguments.unit.language.variadic_last)
            fitting = [one for one in fitting if not any(beats(other, one) for other in fitting)] or fitting
            fitting = self._by_external_constants(fitting, arguments) if len(fitting) > 1 else fitting
            if self.language.overloads and all(one.types == fitting[0].types for one in fitting):
                owners = {one.function.parent and self.evaluator.whole(one.function.parent) for one in fitting}
                inherited = len(owners) == len(fitting) and found.receiver is not None
                fitting = fitting[:1] if inherited else fitting
        return [candidate.function for candidate in fitting]

    def _is_accessible(self, function: Symbol, unit: Unit) -> bool:
        if function.definition.visibility != "private" or function.unit.is_stub or function.parent is None:
            return True
        owner = self.evaluator.whole(function.parent)
        return any(part.unit is unit for part in (owner, *owner.parts))

    def referred(self, found: Found, wanted: Signature | None) -> Found:
        """The overloads that a method reference such as `Cart::add` can mean, given the function type it must have."""
        fitting = []
        for function in found.symbols if wanted and len(found.symbols) > 1 else ():
            assert wanted
            given = wanted.parameters[found.on_class and not function.definition.flags & Flag.STATIC :]
            taken = self.evaluator.values(function.unit, [one.type for one in function.definition.parameters])
            costs = [self.cost(*both) for both in zip(given, taken, strict=False)]
            if len(given) == len(taken) and None not in costs:
                fitting.append((function, all(cost == _EXACT for cost in costs)))
        chosen = [function for function, exact in fitting if exact] or [function for function, _ in fitting]
        return Found(tuple(chosen), found.receiver, found.bound, found.on_class) if chosen else found

    def _by_external_constants(self, fitting: list[_Candidate], arguments: Arguments) -> list[_Candidate]:
        """An argument such as `Color.Red`, where `Color` is external, picks the overloads that take a `Color`."""
        unit = arguments.unit
        for position, item in enumerate(arguments.items):
            member = unit.expressions[item]
            member = unit.expressions[member.callee] if type(member) is ex.Call else member
            if type(member) is ex.Member and type(named := unit.expressions[member.owner]) is ex.Name:
                owner = self.evaluator.denote(unit, member.owner)
                if type(owner) is External and not owner.is_instance:
                    fitting = [one for one in fitting if type_name(one.types[position]) == named.name] or fitting
        return fitting

    def _fit(self, function: Symbol, found: Found, arguments: Arguments, spreads: bool) -> _Candidate | None:
        """The cost of each argument for one overload, or None if the call cannot mean it.

        A call that `spreads` a list may have any number of arguments.
        """
        definition, unit = function.definition, arguments.unit
        if arguments.type_count and len(definition.type_parameters) != arguments.type_count:
            return None
        parameters = definition.parameters[receiver_count(function, found) :]
        if not spreads and required_count(parameters) > len(arguments.items):
            return None
        taken = pair(parameters, arguments)
        used = set(map(id, taken))
        unused = [parameter for parameter in parameters if id(parameter) not in used]
        if not spreads and (id(None) in used or required_count(unused)):
            return None
        types, costs, values = [], [], []
        variadic = any(parameter.passing == Passing.VARIADIC for parameter in parameters)
        for item, parameter in zip(arguments.items, taken, strict=True):
            declared = self.evaluator.value(function.unit, parameter.type) if parameter else None
            wanted = self.evaluator.generics.substitute(declared, found.bound, found.receiver, erase=False)
            given = self.evaluator.value(unit, item)
            cost = self.cost(given, wanted) if given else self._implicit_member_cost(unit.expressions[item], wanted)
            if parameter and parameter.passing == Passing.VARIADIC and self._is_array(given):
                packed = self.cost(next(iter(getattr(given, "arguments", ())), None), wanted)
                if packed is not None and self.language.array:
                    cost, variadic = packed, False
            if not (unit.language.widens or ex.text_of(unit.expressions[item]) or self.is_as_wide(given, wanted)):
                return None
            if cost is None and not self._may_be_made_from(unit.expressions[item], wanted):
                return None
            cost = _POSSIBLE if cost is None else cost
            types.append(wanted)
            costs.append(cost)
            values.append(given)
        generic = bool(definition.type_parameters)
        order = (generic, variadic) if self.language.generics_fit_exactly else (variadic, generic)
        return _Candidate(function, types, values, costs, (*order, len(unused)))

    def is_as_wide(self, given: Value, wanted: Value) -> bool:
        """False for two different primitive types."""
        names = {type_name(given), type_name(wanted)}
        return len(names) == 1 or not names <= self.language.not_nullable

    def _implicit_member_cost(self, argument: ex.Expression, wanted: Value) -> int | None:
        """With labels, a member without an owner is `.name`, which fits the types that have such a static member."""
        if not self.language.argument_labels or type(argument) is not ex.Member or argument.owner:
            return _UNKNOWN
        if type(self.evaluator.members.of(ClassOf(wanted), argument.name, argument.space, None)) is Found:
            return _EXACT
        is_own = type(wanted) is Instance and not wanted.cls.unit.is_stub
        return None if is_own and argument.name not in ("init", "none", "some") else _POSSIBLE

    def _may_be_made_from(self, argument: ex.Expression, wanted: Value) -> bool:
        """With open types, a library's protocol may let a literal stand for a type that conforms to it."""
        is_literal = self.language.open_types and isinstance(
            argument, ex.Literal | ex.Sequence | ex.Mapping | ex.Template
        )
        if not is_literal or type(wanted) is not Instance:
            return False
        return wanted.cls.kind not in INTERFACE_KINDS and bool(self.evaluator.ancestry.bases_outside(wanted.cls))

    def _is_array(self, given: Value) -> bool:
        name = type_name(given)
        return name == self.language.array or (name in self.language.target_typed and name not in self.language.nulls)

    def _beats(self, one: _Candidate, other: _Candidate, *, variadic_last: bool) -> bool:
        """Whether `one` fits every argument at least as well as `other`, and is better in some way."""
        if one.tiebreak[0] and not other.tiebreak[0] and variadic_last:
            return False
        if other.tiebreak[0] and not one.tiebreak[0] and variadic_last:
            certain = zip(one.costs, one.types, other.types, strict=True)
            return all(cost not in (_UNKNOWN, _POSSIBLE) or self._takes_all(a, b) for cost, a, b in certain)
        better = False
        for mine, theirs, my_type, their_type in zip(one.costs, other.costs, one.types, other.types, strict=True):
            inferred = type(my_type) is TypeVariable or type(their_type) is TypeVariable
            if my_type == their_type or (inferred and mine == theirs == _EXACT and self.language.generics_fit_exactly):
                continue
            if mine == _UNKNOWN or mine > theirs:
                return False
            if mine < theirs or self.cost(my_type, their_type) not in (None, _UNKNOWN, _POSSIBLE, _EXACT):
                better = True
            elif mine != _GENERIC and type_name(my_type) != type_name(their_type):
                return False
        return (
            better
            or one.tiebreak < other.tiebreak
            or (one.tiebreak == other.tiebreak and self._is_more_specific(one, other))
        )

    def _is_more_specific(self, one: _Candidate, other: _Candidate) -> bool:
        """Of two generic methods that fit equally, whether `one` names a type where `other` has a type parameter."""
        if not self.language.generics_fit_exactly or _UNKNOWN in one.costs:
            return False
        leads = [set(specificity(*both)) for both in zip(one.types, other.types, strict=True)]
        proven = any(lead and _is_known(given) for lead, given in zip(leads, one.given, strict=True))
        return proven and not any(-1 in lead for lead in leads)

    def _takes_all(self, wide: Value, narrow: Value) -> bool:
        return wide == narrow or type(wide) is TypeVariable or type_name(wide) == self.language.root_class

    def cost(self, given: Value, wanted: Value) -> int | None:
        """How well a value fits a parameter's type; lower is better. None if it cannot be passed."""
        language, ancestry = self.language, self.evaluator.ancestry
        given_name, wanted_name = type_name(given), type_name(wanted)
        if given is None or (type(given) is External and not given.is_instance):
            return _UNKNOWN
        if given_name in language.target_typed and type(wanted) is TypeVariable:
            return _ANYTHING + 1
        if given_name in language.nulls:
            return None if wanted_name in language.not_nullable else _GENERIC
        if type(given) is Union:
            costs = [self.cost(item, wanted) for item in given.items]
            return max((cost for cost in costs if cost is not None), default=None)
        if type(wanted) is Union:
            costs = [self.cost(given, item) for item in wanted.items]
            return min((cost for cost in costs if cost is not None), default=None)
        if wanted is None or (wanted_name and wanted_name == language.root_class):
            return _EXACT if wanted_name and given_name == wanted_name else _ANYTHING
        if type(wanted) is TypeVariable:
            limit = ancestry.concrete(wanted)
            if given == wanted:
                return _EXACT
            cost = _GENERIC if limit is None else self.cost(given, _raw(limit))
            return _EXACT if cost is not None and language.generics_fit_exactly else cost
        if isinstance(given, Found | Signature):
            return self._function_cost(given, wanted)
        if type(given) is TypeVariable:
            limit = ancestry.concrete(given)
            return None if limit is None or (type(wanted) is Tuple and language.overloads) else self.cost(limit, wanted)
        if type(given) is ClassOf and type(wanted) is ClassOf:
            return self.cost(given.instance, wanted.instance)
        if type(wanted) is Instance and not wanted.cls.definition.name and language.open_types:  # several bounds
            costs = [self.cost(given, base) for base in ancestry.bases(wanted.cls)]
            return None if None in costs else max((cost for cost in costs if cost is not None), default=_ANYTHING)
        if isinstance(wanted, Instance | This) and (seen := ancestry.view(given, wanted.cls)):
            inner = zip(seen[0].arguments, getattr(wanted, "arguments", ()), strict=False)
            costs = [self.cost(a, b) for a, b in inner if type(a) is not Union]
            return None if None in costs else seen[1] + any(cost and cost > 0 for cost in costs)
        return self._unrelated_cost(given, wanted)

    def _unrelated_cost(self, given: Value, wanted: Value) -> int | None:
        """The cost between types that no known ancestry relates: by implicit conversion, or by what is possible."""
        conversions = self.language.conversions
        given_name, wanted_name = type_name(given), type_name(wanted)
        if given_name is None or wanted_name is None:
            return None if given_name in conversions or wanted_name in conversions else _POSSIBLE
        if isinstance(wanted, Instance | This) and not wanted.cls.unit.is_stub:
            by_shape = wanted.cls.kind in INTERFACE_KINDS or wanted.cls.kind == "object"
            return _POSSIBLE if by_shape and not self.language.overloads else None
        if isinstance(given, Instance | This) and not given.cls.unit.is_stub:
            if self.language.open_types and type(wanted) is Instance and wanted.cls.kind in INTERFACE_KINDS:
                return _POSSIBLE if self.evaluator.ancestry.bases_outside(given.cls) else None
            bases = self.evaluator.ancestry.bases_outside(given.cls)
            if wanted_name in map(type_name, bases):
                return _POSSIBLE - 1
            if type(wanted) is Instance:  # the stubs say which of their interfaces extend each other
                bases = [base for base in bases if type(base) is not Instance or base.cls.kind not in INTERFACE_KINDS]
            return _POSSIBLE if bases and wanted_name not in conversions else None
        if given_name == wanted_name:  # two stubs of one name differ in their number of type parameters
            if type(given) is Instance and type(wanted) is Instance:
                return None
            return _POSSIBLE if self.language.functional_interfaces and _are_namesakes(given, wanted) else _EXACT
        if given_name in conversions:
            accepted = conversions[given_name]
            if wanted_name not in accepted:
                return None
            place = accepted.index(wanted_name)  # conversions after the root class, such as unboxing, lose to it
            return place + 1 + _ANYTHING * (self.language.root_class in accepted[:place])
        if given_name == self.language.root_class or wanted_name in conversions:
            return None
        return _POSSIBLE - (wanted_name == f"I{given_name}")  # by convention, the interface of that class

    def _function_cost(self, given: Found | Signature, wanted: Value) -> int | None:
        """The cost of passing a function or lambda."""
        shape = self.evaluator.results.signature_of(wanted)
        if shape is None:
            unknown = type(wanted) is External and type_name(wanted) not in self.language.conversions
            return _POSSIBLE if unknown else None
        if type(given) is not Found or not self.language.overloads:
            return _EXACT
        if self.language.spreads_tuples and len(shape.parameters) == 1 and given.symbols[0].definition.parameters:
            return _EXACT + (len(given.symbols[0].definition.parameters) > 1)
        if given.symbols[0].kind != "lambda" and (self.language.functional_interfaces or not self.language.void):
            return _EXACT  # a method reference may take its receiver as an argument
        if given.symbols[0].unit.language.implicit_receivers:  # its body cannot be read before its type is known
            written, count = given.symbols[0].definition.parameters, len(shape.parameters) - shape.has_receiver
            return (
                _EXACT + (type(wanted) is not Signature) if required_count(written) <= count <= len(written) else None
            )
        fitting = [one for one in given.symbols if len(one.definition.parameters) == len(shape.parameters)]
        if len(fitting) == 1 and self.language.void:
            return self._shape_cost(fitting[0], shape)
        return _EXACT if fitting else None

    def _shape_cost(self, function: Symbol, shape: Signature) -> int | None:
        """The cost of a lambda, by its declared parameter types and by its result, if that is known without the
        overload.
        """
        definition, void = function.definition, self.language.void
        written = self.evaluator.values(function.unit, [parameter.type for parameter in definition.parameters])
        for passed, taken in zip(shape.parameters, written, strict=True):
            if type(passed) is not TypeVariable and self.cost(passed, taken) is None:
                return None
        wants_nothing = type_name(shape.result) == void
        if not (definition.type or definition.values or definition.flags & Flag.ASYNC):
            return _EXACT if wants_nothing else _ANYTHING
        if definition.values and all(type(function.unit.expressions[value]) is ex.Tuple for value in definition.values):
            return _EXACT + (type(shape.result) is not Tuple)
        result = self.evaluator.held(function) if all(parameter.type for parameter in definition.parameters) else None
        if result is None and definition.flags & Flag.ASYNC and self.language.future:
            result = self.evaluator.builtin(self.language.future, (None,) * bool(definition.values))
        if result is None or (type(result) is External and not result.is_instance):
            calls = any(type(function.unit.expressions[value]) is ex.Call for value in definition.values)
            return _ANYTHING if wants_nothing and not calls else _EXACT
        if wants_nothing or type_name(result) == void:
            return _EXACT if wants_nothing and type_name(result) == void else _ANYTHING
        if type(shape.result) is TypeVariable:
            return _EXACT + (type_name(result) == self.language.future)  # an overload for futures comes first
        cost = self.cost(result, shape.result)
        return _ANYTHING + 1 if cost is None else max(cost, _EXACT)


def is_doubtful(cost: int) -> bool:
    """Whether a cost says only that the types are too little known to rule the value out."""
    return cost in (_UNKNOWN, _POSSIBLE)


def specificity(one: Value, other: Value) -> Iterator[int]:
    """Yields 1 wherever only `other` has a type parameter, and -1 wherever only `one` has."""
    if lead := (type(other) is TypeVariable) - (type(one) is TypeVariable):
        yield lead
    elif type(one) is Instance and type(other) is Instance and one.cls is other.cls:
        for both in zip(one.arguments, other.arguments, strict=False):
            yield from specificity(*both)


def _are_namesakes(one: Value, other: Value) -> bool:
    """Whether two types of one simple name are known to be of different packages."""
    names = {outside_name(value) for value in (one, other) if isinstance(value, Instance | External)}
    return len(names) == 2 and all("." in name for name in names)


def _is_known(value: Value) -> bool:
    """Whether the value's type and all its type arguments have names."""
    if isinstance(value, Instance | External):
        return type_name(value) is not None and all(map(_is_known, value.arguments))
    return isinstance(value, This | TypeVariable)


def _raw(value: Value) -> Value:
    if type(value) is Union:
        return Union(tuple(map(_raw, value.items)))
    return Instance(value.cls) if type(value) is Instance else value
