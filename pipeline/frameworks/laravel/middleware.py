"""Finds the classes behind the names of middleware, in the HTTP kernel or in `bootstrap/app.php`."""

from collections import defaultdict
from collections.abc import Iterable

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.conventions import subclasses_of
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.php import classes_of, entries, listed, method_named, setting
from pipeline.resolve.program import Symbol

EVERY_ROUTE = ""
_CONFIGURATION = r"Illuminate\.Foundation\.Configuration\.Middleware\..*|Laravel\.Lumen\.Application\.\w+"
_FOR_EVERY_ROUTE = ("append", "prepend", "use", "middleware")
_TABLES, _NAMED = ("alias", "routeMiddleware"), ("group", "appendToGroup", "prependToGroup")


class Middleware:
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self._named: dict[str, list[Term]] = defaultdict(list)
        for kernel in subclasses_of(scan, r"Illuminate\.Foundation\.Http\.Kernel"):
            self._named[EVERY_ROUTE] += listed(scan, *setting(scan, kernel, "$middleware"))
            for table in ("$middlewareGroups", "$routeMiddleware", "$middlewareAliases"):
                self._add_tables(setting(scan, kernel, table))
        for site in scan.code.matching(_CONFIGURATION):
            self._configure(site)

    def _add_tables(self, tables: Iterable[Term]) -> None:
        for key, value in (entry for table in tables for entry in entries(self.scan, table)):
            for name in self.scan.flow.constants(key):
                self._named[name] += listed(self.scan, value)

    def _configure(self, site: Site) -> None:
        call = Term.at(site)
        method, given = call.method_name(), call.arguments()
        if method in _TABLES:
            self._add_tables(given)
        elif method in _FOR_EVERY_ROUTE:
            self._named[EVERY_ROUTE] += listed(self.scan, *given)
        elif method in ("web", "api"):
            self._named[method] += listed(self.scan, call.argument(0, "append"), call.argument(1, "prepend"))
        elif method in _NAMED:
            for name in self.scan.flow.constants(call.argument(0)):
                self._named[name] += listed(self.scan, *given[1:])

    def handlers(self, used: Iterable[Term | str]) -> tuple[Symbol, ...]:
        """What runs for classes, aliases and groups of middleware: each class's `handle`, or else the class."""
        pending, classes = list(dict.fromkeys(used)), []
        for one in pending:  # the list grows meanwhile
            classes += [] if isinstance(one, str) else classes_of(self.scan, one)
            for name in [one] if isinstance(one, str) else self.scan.flow.constants(one):
                pending += [inner for inner in self._named.get(name.partition(":")[0], ()) if inner not in pending]
        return tuple(dict.fromkeys(method_named(self.scan, cls, "handle") or cls for cls in classes))
