"""Connects the parameters of pytest's tests and fixtures to the fixtures of the same name."""

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Definition, Flag
from extractors.languages.python.walker import PythonWalker
from extractors.writer import Locals

_FIXTURE = "fixture "  # no Python name has a space, so fixtures get a namespace of their own


def link_fixtures(walker: PythonWalker, index: int, own: Locals, *, provides: bool) -> None:
    """Give each plain parameter the value of the fixture of that name. If the function `provides` one, bind it."""
    definition = walker.definitions[index]
    for parameter in definition.parameters[bool(definition.flags & Flag.RECEIVER) :]:
        if not parameter.type and not parameter.default and parameter.name != definition.name:
            fixture = walker.add(ex.Name(walker.scope, _FIXTURE + parameter.name, Space.VALUE))
            own[parameter.name] = walker.add(ex.First((fixture, own[parameter.name])))
    if provides:
        result = walker.add(ex.Call(walker.add(ex.Defined(index))))
        name = _fixture_name(walker, definition) or definition.name
        walker.bind(_FIXTURE + name, walker.add(ex.Through(result, "__next__")), exported=True)


def _fixture_name(walker: PythonWalker, definition: Definition) -> str | None:
    for decorator in map(walker.expressions.__getitem__, definition.decorators):
        if type(decorator) is ex.Call and "name" in decorator.keywords:
            given = walker.expressions[decorator.arguments[decorator.keywords.index("name") - len(decorator.keywords)]]
            return ex.text_of(given)
    return None
