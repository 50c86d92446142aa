"""A NestJS controller's path in; its URLs out, behind the application's prefix, its version and its module's path."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from extractors.paths import nearest
from pipeline.frameworks.routes.syntax import SYNTAXES, spell_path
from pipeline.frameworks.strings import Strings
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Symbol


class Applications:
    """In a program without NestJS, a path is its own URL."""

    def __init__(self, strings: Strings) -> None:
        self.strings, self.tracer, self.code = strings, strings.tracer, strings.tracer.code
        self._is_used = self.code.mentions("@nestjs/")
        self._settings: dict[tuple[str, str], Term | None] = {}

    def urls(self, cls: Symbol, method: str, path: str, marks: list[Term], own_versions: list[Term]) -> list[str]:
        if not self._is_used:
            return [path]
        given = [term for mark in own_versions for term in mark.arguments()]
        given = given or [term for mark in marks for term in self.tracer.field(mark.argument(0), "version")]
        paths = ["/".join(filter(None, (outer, path))) for outer in self._module_paths.get(cls, [""])]
        return [
            "/".join(filter(None, (prefix, version, inner)))
            for inner in paths
            for prefix in self._global_prefixes(cls, method, inner)
            for version in self._versions(cls, given)
        ]

    def _calls(self, *names: str) -> list[Term]:
        """Calls of NestJS by how their names end. Tests set up applications of their own."""
        sites = self.code.named(name.rpartition(".")[2] for name in names)
        calls = (Term.at(site) for site in sites if not self.code.evaluator.program.is_test(site.unit.path))
        return [c for c in calls if any(n.startswith("@nestjs/") and n.endswith(names) for n in self.tracer.api(c))]

    @cached_property
    def _entry_points(self) -> list[str]:
        calls = self.code.reaching(lambda name: name.startswith("@nestjs/") and name.endswith("NestFactory.create"))
        paths = {site.unit.path for site in calls if not self.code.evaluator.program.is_test(site.unit.path)}
        return sorted(paths, key=lambda path: (path.count("/"), not path.endswith("main.ts"), path))  # scripts last

    def _application(self, path: str) -> str:
        """Of several in a repository, a file belongs to the one that is made nearest to it."""
        return next(iter(nearest(self._entry_points, path, str)), "")

    def _setting(self, cls: Symbol, name: str) -> Term | None:
        key = self._application(cls.unit.path), name
        if key not in self._settings:
            self._settings[key] = next((c for c in self._calls(name) if self._application(c.unit.path) == key[0]), None)
        return self._settings[key]

    def _texts(self, terms: list[Term]) -> list[str]:
        return [text for term in terms for item in self.strings.items(term) for text in self.strings.constants(item)]

    def _global_prefixes(self, cls: Symbol, method: str, path: str) -> list[str]:
        call = self._setting(cls, "setGlobalPrefix")
        if call is None:
            return [""]
        excluded = [
            item for term in self.tracer.field(call.argument(1), "exclude") for item in self.strings.items(term)
        ]
        for item in excluded:
            verbs = [name for term in self.tracer.field(item, "method") for name in self.tracer.external(term)]
            is_meant = not verbs or verbs[0].endswith((".ALL", f".{method}"))
            if is_meant and any(_covers(text, path) for text in self._texts(self.tracer.field(item, "path") or [item])):
                return [""]
        return self._configured(call.argument(0)) or [spell_path(text) for text in self.strings.fold(call.argument(0))]

    def _configured(self, given: Term | None) -> list[str]:
        """The default behind `config.get("app.prefix")`: its second argument, or what `registerAs("app")` gives."""
        for read in self.tracer.origins(given):
            if any(name.startswith("@nestjs/config") for name in self._reached(read)):
                space, *keys = next(iter(self._texts(read.arguments()[:1])), "").split(".")
                calls = [call for call in self._calls("registerAs") if self._texts(call.arguments()[:1]) == [space]]
                factories = [function for call in calls for function in self.tracer.functions(call.argument(1))]
                terms = [Term(made.unit, value) for made in factories for value in made.definition.values]
                for key in keys:
                    terms = [found for term in terms for found in self.tracer.field(term, key)]
                return self._texts(terms) or self._texts(read.arguments()[1:2])
        return []

    def _reached(self, call: Term) -> list[str]:
        """`app.get(ConfigService)` has no known type, so what it was asked for stands in."""
        asked = [argument for origin in self.tracer.origins(call.receiver()) for argument in origin.arguments()]
        return [name for term in (call, *asked) for name in self.tracer.api(term)]

    def _versions(self, cls: Symbol, given: list[Term]) -> list[str]:
        call = self._setting(cls, "enableVersioning")
        options = call.argument(0) if call else None
        kinds = [name for term in self.tracer.field(options, "type") for name in self.tracer.external(term)]
        if call is None or (kinds and not kinds[0].endswith(".URI")):
            return [""]
        prefix = next(iter(self._texts(self.tracer.field(options, "prefix"))), "v")
        items = [i for term in given or self.tracer.field(options, "defaultVersion") for i in self.strings.items(term)]
        versions = [[("" if prefix == "false" else prefix) + text for text in self._texts([item])] for item in items]
        return [version for texts in versions for version in texts or [""]] or [""]  # no text: VERSION_NEUTRAL

    @cached_property
    def _module_paths(self) -> dict[Symbol, list[str]]:
        """By controller."""
        found = defaultdict(list)
        for call in self._calls("RouterModule.register"):
            for module, path in self._mounted(call.arguments(), "", set()):
                options = [Term(module.unit, mark).argument(0) for mark in module.definition.decorators]
                for listed in (term for option in options for term in self.tracer.field(option, "controllers")):
                    for controller in (c for item in self.strings.items(listed) for c in self.tracer.functions(item)):
                        found[controller].append(path)
        return dict(found)

    def _mounted(self, tables: list[Term], outer: str, seen: set[Term]) -> Iterator[tuple[Symbol, str]]:
        entries = [item for table in tables for item in self.strings.items(table) if item not in seen]
        seen.update(entries)
        for entry in entries:
            path = "/".join([outer, *self._texts(self.tracer.field(entry, "path"))[:1]])
            for module in self.tracer.field(entry, "module") or [entry]:
                yield from ((cls, path) for cls in self.tracer.functions(module))
            yield from self._mounted(self.tracer.field(entry, "children"), path, seen)


def _covers(pattern: str, path: str) -> bool:
    fixed, *wildcard = re.split(r"\(\.\*\)|\{?/?\*", pattern, maxsplit=1)
    wanted, url = (SYNTAXES["nestjs"].urls((), text)[0].rstrip("/") + "/" for text in (fixed, path))
    return url.startswith(wanted) if wildcard else url == wanted
