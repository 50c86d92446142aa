"""What pytest and unittest run around a test: fixtures, and the set-up methods of its class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Passing, Role
from extractors.paths import folders_above
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, decorators_of
from pipeline.frameworks.machinery.conventions import Loaded, members_named
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Found, Instance

_FIXTURE = r"(_?pytest(_asyncio)?|pytest_cases)\.(\w+\.)?(yield_)?fixture"
_SET_UP = re.compile(r"(async)?([sS]etUp|[tT]earDown)\w*|(setup|teardown)(_method|_class)?")
_MODULE_SET_UP = re.compile(r"(setUp|tearDown)Module|(setup|teardown)_(module|function)")


class _Fixtures:
    def __init__(self, scan: Scan, tests: list[Unit]) -> None:
        self.flow, self.code, self.findings = scan.flow, scan.code, scan.findings
        self.tests = tests
        self.named: dict[str, list[Symbol]] = defaultdict(list)
        self.automatic: dict[Symbol, bool] = {}  # with whether it runs only once for many files
        self.requested: set[Symbol] = set()
        self.offers = cache(self._offers)
        for site in scan.code.matching(_FIXTURE, Role.DECORATOR):
            mark, fixture = Term.at(site), site.enclosing
            self.findings.entry_point(fixture, "fixture")
            for name in self.flow.constants(mark.argument(None, "name")) or [fixture.definition.name]:
                self.named[name].append(fixture)
            if self.flow.constants(mark.argument(None, "autouse")) == ["true"]:
                scopes = self.flow.constants(mark.argument(None, "scope"))
                self.automatic[fixture] = scopes in (["session"], ["package"])

    def link(self) -> None:
        fixtures = [fixture for found in self.named.values() for fixture in found]
        tests = (one for unit in self.tests for one in unit.symbols if one.definition.name.startswith("test"))
        for user in (*fixtures, *tests) if fixtures else ():
            for parameter in user.definition.parameters:
                if parameter.passing == Passing.REQUIRED:
                    self._use(Site.of(user), parameter.name)
        for site in self.code.outside_calls(["usefixtures", "getfixturevalue", "lazy_fixture", "lf"]):
            for name in self.flow.listed_constants(*Term.at(site).arguments()):
                self._use(site, name)
        for fixture, runs_once in self.automatic.items():
            if fixture.parent and fixture.parent.kind == "class":
                self.findings.runs(fixture.parent, fixture, Site.of(fixture))
            elif runs_once and fixture in self.requested:
                # It is not run for each test, and those that use its result say so. `affected` adds a note.
                self.findings.entry_point(fixture, "shared_fixture")
            else:
                self._use_everywhere(fixture)

    def _use_everywhere(self, fixture: Symbol) -> None:
        is_plugin = not any(self.offers(unit, fixture) for unit in self.tests if _is_collected(unit.path))
        for unit in filter(_has_tests, self.tests):
            if is_plugin or any(self.offers(scope, fixture) for scope in self._scopes(unit)):
                self.findings.runs(unit.symbols[0], fixture, Site.of(unit.symbols[0]))

    def _use(self, site: Site, name: str) -> None:
        """Links the nearest fixture of a name: of the class, the file, a `conftest.py` above it, or else a plug-in."""
        user = site.enclosing
        candidates = [fixture for fixture in self.named.get(name, ()) if fixture is not user]
        if not candidates:
            return
        cls = user if user.kind == "class" else user.parent
        ancestors = self.code.evaluator.ancestry.ancestors(cls) if cls and cls.kind == "class" else ()
        nearest = [[one for one in candidates if type(up) is Instance and one.parent is up.cls] for up in ancestors]
        nearest += [[one for one in candidates if self.offers(scope, one)] for scope in self._scopes(site.unit)]
        nearest.append([one for one in candidates if not _is_collected(one.unit.path)])
        for fixture in next(filter(None, nearest), []):
            self.findings.runs(user, fixture, site)
            self.requested.add(fixture)
        if not _has_tests(site.unit) or (cls and cls.kind == "class"):
            self._use_overrides(site, candidates)

    def _use_overrides(self, site: Site, candidates: list[Symbol]) -> None:
        """A shared fixture or an inherited test gets the fixture that the running test's own file or class defines."""
        for fixture in candidates:
            owner, scope = fixture.parent, site.enclosing.parent
            if owner and owner.kind == "class":
                is_below = bool(scope and self.code.evaluator.ancestry.view(Instance(owner), scope))
            else:
                is_below = not _has_tests(site.unit) and site.unit in self._scopes(fixture.unit)
            if owner and is_below and owner is not scope:
                self.findings.runs(owner, fixture, Site.of(fixture))

    def _scopes(self, unit: Unit) -> Iterator[Unit]:
        yield unit
        for folder in folders_above(unit.path):
            if conftest := self.code.units.get(f"{folder}/conftest.py".lstrip("/")):
                yield conftest

    def _offers(self, unit: Unit, fixture: Symbol) -> bool:
        """Whether a file defines or imports a fixture."""
        found = self.code.evaluator.modules.member(unit.module, fixture.definition.name, Space.VALUE, unit)
        return type(found) is Found and fixture in found.symbols


def cases_of(flow: Dataflow, term: Term) -> list[Term]:
    """The values that `parametrize` gives a test's parameter. Any other term is its own only case."""
    written = term.expression
    parameter = term.part(written.alternatives[-1]).expression if type(written) is ex.First else written
    if type(parameter) is ex.Parameter:
        test = term.unit.symbols[parameter.function]
        wanted = test.definition.parameters[parameter.position].name
        for mark in (mark for mark in decorators_of(test) if mark.called_name() == "parametrize"):
            names = re.findall(r"\w+", " ".join(flow.listed_constants(mark.argument(0, "argnames"))))
            if wanted in names:
                cases = flow.items(mark.argument(1, "argvalues"))
                rows = (one.arguments() if one.called_name() == "param" else flow.items(one) for one in cases)
                return [value for row in rows for value in row[names.index(wanted) :][:1]] or [term]
    return [term]


def _is_collected(path: str) -> bool:
    """Whether pytest reads the file by itself. Any other file with fixtures is imported, or is a plug-in."""
    return bool(re.search(r"(^|/)(conftest|test_[^/]*|[^/]*_test)\.py$", path))


def _has_tests(unit: Unit) -> bool:
    return any(one.name.startswith("test") and one.kind in ("function", "method") for one in unit.facts.definitions)


def _link_set_up(scan: Scan, tests: list[Unit]) -> None:
    """A class or file runs its set-up functions, and a class runs the tests that it inherits."""
    suites: dict[Symbol, None] = {}
    for symbol in (one for unit in tests for one in unit.symbols if one.kind in ("function", "method")):
        name, holder = symbol.definition.name, symbol.parent
        if holder and name.startswith("test"):
            suites[holder] = None
        elif holder and (_SET_UP if symbol.kind == "method" else _MODULE_SET_UP).fullmatch(name):
            scan.findings.runs(holder, symbol, Site.of(symbol))
    for cls in scan.code.descendants(suites):
        for test in members_named(scan, cls, r"test\w*"):
            if test.parent is not cls:
                scan.findings.runs(cls, test, Site.of(cls))


def _find(scan: Scan) -> None:
    tests = [unit for path, unit in scan.code.units.items() if scan.code.evaluator.program.is_test(path)]
    _link_set_up(scan, tests)
    if scan.code.mentions("pytest", "_pytest"):
        _Fixtures(scan, tests).link()


FRAMEWORK = Framework(declarations=[Loaded(r"conftest\.py|\w*plugin\w*\.py", r"pytest_\w+", "hook")], find=_find)
