"""The callbacks that run around a controller's actions, such as those of `before_action`."""

from collections import defaultdict
from functools import cache

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.classes import lineage
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.program import Symbol

_WHEN = ("before", "after", "around")
_MACROS = [f"{how}{when}_action" for how in ("", "prepend_", "append_", "skip_") for when in _WHEN]


class Callbacks:
    def __init__(self, scan: Scan) -> None:
        self._flow, self._code = scan.flow, scan.code
        self._declared: dict[Symbol, list[Term]] = defaultdict(list)
        self.around = cache(self._around)
        for site in sorted(scan.code.outside_calls([*_MACROS, "rescue_from"]), key=lambda site: site.line):
            self._declared[site.enclosing.whole].append(Term.at(site))

    def _around(self, controller: Symbol, action: str) -> tuple[Symbol, ...]:
        """What runs for one action. The code in a callback's block belongs to the class that declares it."""
        flow, found = self._flow, dict[Symbol, None]()
        for cls in reversed(lineage(self._code, controller)):
            for call in (call for call in self._declared.get(cls, ()) if self._applies(call, action)):
                conditions = [term for key in ("if", "unless", "with") if (term := call.argument(None, key))]
                names = flow.listed_constants(*call.arguments(), *conditions)
                methods = dict.fromkeys(filter(None, (flow.member(controller, name) for name in names)))
                if not call.called_name().startswith("skip_"):
                    given = (*call.arguments(), *conditions, call.argument(None, "&"))
                    has_block = any(term.defined() or term.is_call for term in given if term)
                    found |= methods | ({cls: None} if has_block else {})
                elif not conditions:
                    found = {one: None for one in found if one not in methods}
        return tuple(found)

    def _applies(self, call: Term, action: str) -> bool:
        only, excepted = (self._flow.listed_constants(call.argument(None, key)) for key in ("only", "except"))
        return (not only or action in only) and action not in excepted
