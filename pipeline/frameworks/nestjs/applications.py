"""Puts a NestJS controller's path behind its application's prefix, its version and its module's path."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from extractors.paths import nearest
from pipeline.dataflow.terms import Term, decorators_of, values_of
from pipeline.frameworks.express import express_paths
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax, spell_path
from pipeline.resolve.program import Symbol

SYNTAX = PathSyntax("nestjs", express_paths, drops_last_slash=True)


class Applications:
    def __init__(self, scan: Scan) -> None:
        self.flow, self.code = scan.flow, scan.code
        self._settings: dict[tuple[str, str], Term | None] = {}
        self.of = cache(self._find_application)

    def urls(self, cls: Symbol, method: str, path: str, versions: list[Term]) -> list[str]:
        """The URLs of a controller's path, for an HTTP method and the versions that its annotations give."""
        paths = ["/".join(filter(None, (outer, path))) for outer in self._module_paths.get(cls, [""])]
        return [
            "/".join(filter(None, (prefix, version, inner)))
            for inner in paths
            for prefix in self._global_prefixes(cls, method, inner)
            for version in self._versions(cls, versions)
        ]

    def without_prefix(self, cls: Symbol, url: str) -> str:
        """One of a controller's `urls` without the global prefix and the version, as middleware names it."""
        for prefix in self._global_prefixes(cls, "", ""):
            url = url.lstrip("/").removeprefix(prefix.strip("/"))
        return re.sub(r"^/?v\d+\b", "", url) if self._setting(cls, "enableVersioning") else url

    def _calls(self, *names: str) -> list[Term]:
        """The calls of NestJS whose names end like these. Tests set up their own applications, and are left out."""
        sites = self.code.named(name.rpartition(".")[2] for name in names)
        calls = (Term.at(site) for site in sites if not self.code.evaluator.program.is_test(site.unit.path))
        return [
            c for c in calls if any(n.startswith("@nestjs/") and n.endswith(names) for n in self.flow.callee_names(c))
        ]

    @cached_property
    def _entry_points(self) -> list[str]:
        calls = self.code.reaching(lambda name: name.startswith("@nestjs/") and name.endswith("NestFactory.create"))
        paths = {site.unit.path for site in calls if not self.code.evaluator.program.is_test(site.unit.path)}
        return sorted(paths, key=lambda path: (path.count("/"), not path.endswith("main.ts"), path))  # scripts last

    def _find_application(self, path: str) -> str:
        """The application that a file belongs to, which is the one whose entry point is nearest."""
        return next(iter(nearest(self._entry_points, path, str)), "")

    def _setting(self, cls: Symbol, name: str) -> Term | None:
        """The call of a method such as `setGlobalPrefix` on the application that a controller belongs to."""
        key = self.of(cls.unit.path), name
        if key not in self._settings:
            self._settings[key] = next((c for c in self._calls(name) if self.of(c.unit.path) == key[0]), None)
        return self._settings[key]

    def _texts(self, terms: list[Term]) -> list[str]:
        return self.flow.listed_constants(*terms)

    def _global_prefixes(self, cls: Symbol, method: str, path: str) -> list[str]:
        call = self._setting(cls, "setGlobalPrefix")
        if call is None:
            return [""]
        excluded = [item for term in self.flow.select(call, "1.exclude") for item in self.flow.items(term)]
        for item in excluded:
            verbs = [name for term in self.flow.field(item, "method") for name in self.flow.external_names(term)]
            is_meant = not verbs or verbs[0].endswith((".ALL", f".{method}"))
            if is_meant and any(covers(text, path) for text in self._texts(self.flow.field(item, "path") or [item])):
                return [""]
        return self._configured(call.argument(0)) or [spell_path(text) for text in self.flow.texts(call.argument(0))]

    def _configured(self, given: Term | None) -> list[str]:
        """The default behind `config.get("app.prefix")`: its second argument, or what `registerAs("app")` gives."""
        for read in self.flow.origins(given):
            if any(name.startswith("@nestjs/config") for name in self._reached(read)):
                space, *keys = next(iter(self._texts(read.arguments()[:1])), "").split(".")
                calls = [call for call in self._calls("registerAs") if self._texts(call.arguments()[:1]) == [space]]
                factories = [function for call in calls for function in self.flow.functions(call.argument(1))]
                terms = [value for factory in factories for value in values_of(factory)]
                for key in keys:
                    terms = [found for term in terms for found in self.flow.field(term, key)]
                return self._texts(terms) or self._texts(read.arguments()[1:2])
        return []

    def _reached(self, call: Term) -> list[str]:
        """The external names of a call. `app.get(ConfigService)` has no known type, so its argument counts too."""
        asked = [argument for origin in self.flow.origins(call.receiver()) for argument in origin.arguments()]
        return [name for term in (call, *asked) for name in self.flow.callee_names(term)]

    def _versions(self, cls: Symbol, given: list[Term]) -> list[str]:
        call = self._setting(cls, "enableVersioning")
        options = call.argument(0) if call else None
        kinds = [name for term in self.flow.field(options, "type") for name in self.flow.external_names(term)]
        if call is None or (kinds and not kinds[0].endswith(".URI")):
            return [""]
        prefix = next(iter(self._texts(self.flow.field(options, "prefix"))), "v")
        items = [i for term in given or self.flow.field(options, "defaultVersion") for i in self.flow.items(term)]
        versions = [[("" if prefix == "false" else prefix) + text for text in self._texts([item])] for item in items]
        return [version for texts in versions for version in texts or [""]] or [""]  # no text: VERSION_NEUTRAL

    @cached_property
    def _module_paths(self) -> dict[Symbol, list[str]]:
        """The paths that `RouterModule` gives to each controller's module."""
        found = defaultdict(list)
        for call in self._calls("RouterModule.register"):
            for module, path in self._mounted(call.arguments(), "", set()):
                options = [mark.argument(0) for mark in decorators_of(module)]
                for listed in (term for option in options for term in self.flow.field(option, "controllers")):
                    for controller in (c for item in self.flow.items(listed) for c in self.flow.functions(item)):
                        found[controller].append(path)
        return dict(found)

    def _mounted(self, tables: list[Term], outer: str, seen: set[Term]) -> Iterator[tuple[Symbol, str]]:
        entries = [item for table in tables for item in self.flow.items(table) if item not in seen]
        seen.update(entries)
        for entry in entries:
            path = "/".join([outer, *self._texts(self.flow.field(entry, "path"))[:1]])
            for module in self.flow.field(entry, "module") or [entry]:
                yield from ((cls, path) for cls in self.flow.functions(module))
            yield from self._mounted(self.flow.field(entry, "children"), path, seen)


def covers(pattern: str, path: str) -> bool:
    """Whether a pattern of `exclude` or `forRoutes` matches a path."""
    fixed, *wildcard = re.split(r"\(\.\*\)|\{?/?\*", pattern, maxsplit=1)
    wanted, url = (SYNTAX.urls((), text)[0].rstrip("/") + "/" for text in (fixed, path))
    return url.startswith(wanted) if wildcard else url == wanted
