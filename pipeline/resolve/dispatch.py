"""Tells what a use of a member may run besides its target: an override, or any method of that name."""

from extractors import expressions as ex
from extractors.expressions import Space
from pipeline.resolve import reads
from pipeline.resolve.evaluator import Evaluator
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import External, Found, Instance, This, Value


def is_direct(evaluator: Evaluator, unit: Unit, index: int, target: object) -> bool:
    """Whether no override of a method can answer a call of it.

    That holds for `super().save()` and `Model.save(self)`. It also holds for `order.save()` if `Order` inherits the
    method and none of its own subclasses overrides it, whatever the other subclasses of the base do.
    """
    call = unit.expressions[index]
    member = unit.expressions[call.callee] if type(call) is ex.Call else None
    if type(member) is not ex.Member:
        return False
    owner = unit.expressions[member.owner]
    if type(owner) is ex.Super:
        return True
    if type(target) is not Symbol or not ((namesakes := evaluator.namesakes_of(member.name)) and namesakes.are_several):
        return False
    named = evaluator.denote(unit, member.owner) if type(owner) is ex.Name else None
    if type(named) is Found and named.symbols[0].kind == "class":
        return True
    receiver = evaluator.value(unit, member.owner)
    if not isinstance(receiver, Instance | This) or receiver.cls.kind != "class" or namesakes.are_too_many:
        return False
    if target.parent is None or receiver.cls is target.parent.whole:
        return False
    evaluator.memo.reads.add(reads.methods_named(member.name))
    owners = (method.parent.whole for method in evaluator.program.methods[member.name] if method.parent)
    return not any(evaluator.ancestry.view(Instance(cls), receiver.cls) for cls in owners)


def unknown_read(evaluator: Evaluator, unit: Unit, index: int) -> str | None:
    """If a read may run a property or take a method of an object of unknown type, the reason for `unresolved`."""
    member = unit.expressions[index]
    if unit.language.implicit_receivers and isinstance(member, ex.Name | ex.Member) and member.space == Space.CALLED:
        return _unknown_function(evaluator.denote(unit, index))
    if evaluator.language.includes_text and type(found := evaluator.denote(unit, index)) is Found:
        return _unknown_function(found)
    if type(member) is not ex.Member or not (namesakes := evaluator.namesakes_of(member.name)):
        return None
    owner = evaluator.value(unit, member.owner)
    if owner is None:
        return "unknown_receiver"
    # What a library holds or returns may be the repository's own object, as in `request.user.permissions`.
    if type(owner) is not External or owner.is_instance or not namesakes.has_property:
        return None
    package, _, last = owner.name.rpartition(".")
    return "external" if package and not last.istitle() else None


def _unknown_function(denoted: Value) -> str | None:
    """Why a reference to a function, such as `::close`, has no edge, unless it is a library's."""
    if type(denoted) is Found:
        return "ambiguous" if len(denoted.symbols) > 1 and not denoted.symbols[0].unit.is_stub else None
    return "unknown_receiver" if denoted is None else None
