"""Chooses what a name or call means, by trying each group of its candidates in turn."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import CLASS_KINDS, FUNCTION_KINDS, Flag
from pipeline.resolve.arguments import Arguments, pair, receiver_count, takes_count
from pipeline.resolve.calls import Callee
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.tower.candidates import Candidates, Group, top_level
from pipeline.resolve.values import OUTSIDE, ClassOf, External, Found, Instance, Signature, This, Value

if TYPE_CHECKING:
    from pipeline.resolve.evaluator import Evaluator

Named = ex.Name | ex.Member


class Tower:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.candidates = Candidates(evaluator)

    def denote(self, unit: Unit, named: Named) -> Value:
        """What a name or member denotes where it is not called."""
        doubtful = []
        for found, is_certain in self._groups(unit, named):
            if is_certain:
                return found
            doubtful.append(found)
        if len(doubtful) == 1 and self._may_be_extension(unit, named):
            return doubtful[0]
        return self._unbound(unit, named) or self._otherwise(unit, named)

    def callee(self, unit: Unit, call: ex.Call, arguments: Arguments) -> Callee:
        evaluator, named = self.evaluator, unit.expressions[call.callee]
        if type(named) is ex.First and type(name := unit.expressions[named.alternatives[0]]) is ex.Name:
            local = evaluator.value(unit, named.alternatives[1])  # a local variable that has a function's name
            chosen = self._invoked(local, unit.symbols[name.scope], arguments) or self._choose(name, arguments)
            return chosen or evaluator.calls.invoke(local, arguments)
        if isinstance(named, Named):
            return self._choose(named, arguments) or evaluator.calls.invoke(self._otherwise(unit, named), arguments)
        return evaluator.calls.invoke(evaluator.denote(unit, call.callee), arguments)

    def _groups(self, unit: Unit, named: Named) -> Iterator[Group]:
        start = unit.symbols[named.scope]
        if isinstance(named, ex.Name):
            return self.candidates.of_name(start, named.name, named.space)
        return self.candidates.of_member(start, self.evaluator.value(unit, named.owner), named.name, named.space)

    # Calls

    def _choose(self, named: Named, arguments: Arguments) -> Callee | None:
        unit, unfit, doubtful = arguments.unit, [], []
        for found, is_certain in self._groups(unit, named):
            if isinstance(found, External):
                return self.evaluator.calls.invoke(found, arguments)
            if not is_certain:
                doubtful.append(found)
            elif chosen := self._fitting(found, unit.symbols[named.scope], arguments):
                return self._unless_hidden(chosen, found, named, unit)
            elif not _is_being_defined(found, unit.symbols[named.scope]):
                unfit.append(found)
        if doubtful and self._may_be_extension(unit, named) and (chosen := self._among(doubtful, arguments)):
            return chosen
        nearly = next(filter(None, (self._nearly_fitting(found, arguments) for found in unfit)), None)
        return self.evaluator.calls.invoke(nearly, arguments) if nearly else None

    def _unless_hidden(self, chosen: Callee, found: Found, named: Named, unit: Unit) -> Callee:
        """In `with(file) { close() }`, an outer `close` is only one of two candidates, as the file may have its own.

        A library is not likely to have a name of several words, or a method that takes the repository's types.
        """
        if type(named) is not ex.Name or not named.name.islower() or found.receiver is None or not chosen.functions:
            return chosen
        function = chosen.functions.symbols[0]
        taken = self.evaluator.values(function.unit, [one.type for one in function.definition.parameters])
        is_particular = function.unit.is_stub or any(
            type(one) is Instance and not one.cls.unit.is_stub for one in taken
        )
        rival = None if is_particular else self.candidates.hiding(unit.symbols[named.scope], found, named.name)
        return Callee((*chosen.targets, rival)) if rival else chosen

    def _fitting(self, found: Found, start: Symbol, arguments: Arguments) -> Callee | None:
        """The call of a group's best candidate, unless none takes these arguments."""
        calls = self.evaluator.calls
        if found.symbols[0].kind in FUNCTION_KINDS:
            chosen = tuple(self.evaluator.overloads.choose(found, arguments))
            return calls.invoke(Found(chosen, found.receiver, found.bound), arguments) if chosen else None
        if _is_being_defined(found, start):
            return None
        value = self.evaluator.read(found)
        if type(value) is ClassOf and self._constructs(value.instance, arguments):
            return calls.invoke(found, arguments)
        invoked = self._invoked(value, start, arguments)
        return calls.invoke(found, arguments) if invoked and isinstance(value, Signature | Found) else invoked

    def _constructs(self, made: Value, arguments: Arguments) -> bool:
        if type(made) is not Instance or made.cls.unit.is_stub:
            return True
        if constructors := self.evaluator.calls.constructors(made.cls):
            return bool(self.evaluator.overloads.choose(Found(constructors), arguments))
        return len(arguments.items) == (made.cls.kind == "interface")  # which takes a lambda for its one method

    def _invoked(self, value: Value, start: Symbol, arguments: Arguments) -> Callee | None:
        """Calls a value, if it is a function or has an operator for calls that takes these arguments."""
        if type(value) is Signature and not self._takes(value, arguments):
            return None
        if isinstance(value, Signature | Found):
            return self.evaluator.calls.invoke(value, arguments)
        operator = arguments.unit.language.call_member
        if operator and isinstance(value, Instance | This | ClassOf):
            for found, is_certain in self.candidates.of_member(start, value, operator, Space.CALLED):
                is_function = is_certain and type(found) is Found and found.symbols[0].kind in FUNCTION_KINDS
                if is_function and isinstance(found, Found) and (chosen := self._fitting(found, start, arguments)):
                    return chosen
        return None

    def _takes(self, signature: Signature, arguments: Arguments) -> bool:
        """A function type has no names for its parameters. Its receiver may be implicit."""
        spare = len(signature.parameters) - len(arguments.items)
        if not 0 <= spare <= signature.has_receiver or set(arguments.keywords) - {ex.TRAILING}:
            return False
        given = self.evaluator.values(arguments.unit, arguments.items)
        return None not in map(self.evaluator.overloads.cost, given, signature.parameters[spare:])

    def _among(self, doubtful: list[Found], arguments: Arguments) -> Callee | None:
        """Chooses among extensions by the arguments alone, so those of different types are ambiguous."""
        evaluator = self.evaluator
        types: list[Value] = []
        by_type: dict[int, list[Symbol]] = {}
        for one in dict.fromkeys(one for found in doubtful for one in found.symbols if one.kind in FUNCTION_KINDS):
            types.append(extended := evaluator.value(one.unit, one.definition.parameters[0].type))
            by_type.setdefault(types.index(extended), []).append(one)
        receiver, bound = doubtful[0].receiver, doubtful[0].bound
        offered = (Found(tuple(same), receiver, bound) for same in by_type.values())
        chosen = tuple([one for found in offered for one in evaluator.overloads.choose(found, arguments)])
        return Callee(chosen, Found(chosen, receiver, bound)) if chosen else None

    def _nearly_fitting(self, found: Found, arguments: Arguments) -> Found | None:
        """The candidates for which only an argument's type is amiss, which may be a flaw of inference.

        If their class extends a library's, the call may rather mean one of that library's overloads.
        """
        evaluator, first = self.evaluator, found.symbols[0]
        if first.kind not in FUNCTION_KINDS:
            return found if isinstance(evaluator.read(found), ClassOf | Signature | External) else None
        kept = [one for one in found.symbols if self._has_defaults_for(one, found, arguments)]
        receiver = found.receiver if not first.definition.flags & Flag.EXTENSION else None
        if not (isinstance(receiver, Instance | This) and evaluator.ancestry.bases_outside(receiver.cls)):
            kept += [one for one in found.symbols if takes_count(one, found, arguments)]
        kept = evaluator.overloads.choose(Found(tuple(kept), found.receiver), arguments) or kept  # as if unbound
        return Found(tuple(kept), found.receiver, found.bound) if kept else None

    def _has_defaults_for(self, function: Symbol, found: Found, arguments: Arguments) -> bool:
        """Whether the missing arguments may have defaults, which an override or an `actual` does not repeat."""
        written = function.definition
        if written.flags & Flag.NO_OVERRIDE or takes_count(function, found, arguments) or function.parent is None:
            return False
        if written.flags & Flag.TWIN:
            return None not in pair(written.parameters[receiver_count(function, found) :], arguments)
        above = (one.cls for one in self.evaluator.ancestry.ancestors(function.parent)[1:] if type(one) is Instance)
        declared = (
            one for cls in above for one in self.evaluator.members.own(cls, (written.name, Space.CALLED, None, None))
        )
        return any(
            len(one.definition.parameters) == len(written.parameters) and takes_count(one, found, arguments)
            for one in declared
        )

    # Where no candidate is certain

    def _may_be_extension(self, unit: Unit, named: Named) -> bool:
        """Whether a name on a receiver of uncertain type means an extension in scope, and not one of its members.

        Any class may have a member of one word, such as `add`, so the file must import or declare such an extension.
        """
        evaluator, start = self.evaluator, unit.symbols[named.scope]
        if isinstance(named, ex.Name):
            return not (evaluator.receivers.has_unknown(start) and evaluator.namesakes_of(named.name))
        if evaluator.value(unit, named.owner) is None and evaluator.namesakes_of(named.name):
            return False
        return not named.name.islower() or bool(evaluator.entries(top_level(start), named.name))

    def _unbound(self, unit: Unit, named: Named) -> Found | None:
        """What a reference such as `Cart::add` means: a member of the class's instances."""
        owner = self.evaluator.value(unit, named.owner) if type(named) is ex.Member else None
        if named.space != Space.CALLED or not isinstance(owner, ClassOf | External):
            return None
        instance = self.evaluator.instance_of(owner, ())
        instance = Instance(instance.cls) if type(instance) is Instance else instance  # without an alias's parameters
        for found, is_certain in self.candidates.of_member(
            unit.symbols[named.scope], instance, named.name, named.space
        ):
            if is_certain and type(found) is Found:
                return Found(found.symbols, found.receiver, found.bound, on_class=True)
        return None

    def _otherwise(self, unit: Unit, named: Named) -> Value:
        """What no candidate explains is a library's, unless it may be a member of a receiver that is unknown."""
        evaluator, start = self.evaluator, unit.symbols[named.scope]
        space = Space.VALUE if named.space == Space.ASSIGNED else named.space
        if isinstance(named, ex.Name):
            may_be_ours = evaluator.namesakes_of(named.name) or self._is_extension(named.name)
            is_open = may_be_ours and evaluator.receivers.may_be_incomplete(start)
            found = None if is_open else evaluator.scopes.lookup(start, named.name, space)
            if found is None or type(found) is Found:
                found = evaluator.scopes.undefined(start, top_level(start), named.name, space)
            if found != External(named.name):
                return found
            receivers = (one for _, added in evaluator.receivers.around(start) for one in added)
            if not is_open and named.name[:1].islower() and type(nearest := next(receivers, None)) is External:
                return evaluator.members.of(nearest, named.name, space, unit)
            return None if may_be_ours else found
        owner = evaluator.value(unit, named.owner)
        if owner is None and evaluator.namesakes_of(named.name):
            return None
        found = None if owner is None else evaluator.members.of(owner, named.name, space, unit)
        if type(found) is Found:
            return found if found.symbols[0].unit.is_stub or space != Space.CALLED else OUTSIDE
        if named.name[:1].islower() and isinstance(found, External | None):
            imported = self.candidates.imported(start, named.name, space)
            return imported or (None if self.candidates.has_extension(start, named.name, space) else found)
        return found

    def _is_extension(self, name: str) -> bool:
        self.evaluator.memo.reads.add(name)
        return any(not one.unit.is_stub for one in self.evaluator.program.extensions.get(name, ()))


def _is_being_defined(found: Found, scope: Symbol) -> bool:
    """Whether code names a function like the property that it stands in, as `val option by option()` does."""
    while scope.kind in ("lambda", "block") and scope.parent:
        scope = scope.parent
    return found.symbols[0] is scope and scope.kind not in FUNCTION_KINDS | CLASS_KINDS
