"""ASP.NET's conventional routes in; the templates that an action without a path of its own is served at out."""

import re
from collections import defaultdict
from functools import cached_property

from extractors import expressions as ex
from pipeline.frameworks.strings import Strings
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Module, Symbol

_BY_DEFAULT = "MapDefaultControllerRoute"
MAPPERS = (_BY_DEFAULT, "MapControllerRoute")

_TOKEN = re.compile(r"\{(controller|action|area)\b[^{}]*\}", re.IGNORECASE)
_OPTIONAL = re.compile(r"/\{(\w+)[^{}]*\?\}")


class Conventions:
    def __init__(self, strings: Strings) -> None:
        self.strings = strings

    def templates(self, controller: Symbol, action: Symbol, *, in_area: bool) -> list[str]:
        """Those of the controller's project. An optional segment stays only if the action takes it."""
        taken = {parameter.name.lower() for parameter in action.definition.parameters}
        return [
            _OPTIONAL.sub(lambda segment: segment[0] if segment[1].lower() in taken else "", template)
            for template in dict.fromkeys(self._by_project.get(controller.unit.module, ()))
            if ("[area]" in template) == in_area
        ]

    @cached_property
    def _by_project(self) -> dict[Module, list[str]]:
        found = defaultdict(list)
        tracer = self.strings.tracer
        for name in MAPPERS:
            for call in map(Term.at, tracer.code.named([name])):
                if type(call.expression) is ex.Call and not tracer.is_own(call):
                    written = self.strings.constants(call.argument(1, "pattern"))
                    for pattern in ["{controller}/{action}/{id?}"] if name == _BY_DEFAULT else written:
                        template = _TOKEN.sub(lambda token: f"[{token[1].lower()}]", pattern)
                        if "[controller]" in template and "[action]" in template:
                            found[call.unit.module].append(template)
        return found
