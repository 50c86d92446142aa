"""Jest and Vitest: members that are spied on by name, manual mocks, and the files that set every test up."""

import posixpath
import re
from collections.abc import Iterator

from extractors.expressions import Space
from extractors.facts import FILE
from extractors.languages.typescript.manifests import JEST_SETUP_KEYS
from extractors.paths import folders_above
from pipeline.dataflow.code import Code, Site
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.exports import exported_code
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.pages import package_folder
from pipeline.resolve.program import Unit
from pipeline.resolve.rows import is_node
from pipeline.resolve.values import Found

_RUNNER = r"(?:jest|vi|@jest/globals\.jest|vitest\.(?:vi|vitest))"
_CONFIG = re.compile(r"(?:^|/)(?:jest|vitest|vite)[.\w-]*\.(?:config|workspace)[.\w-]*\.[cm]?[jt]s$")
_TEST_FILE = re.compile(r"[._-](?:test|spec)\.\w+$|(?:^|/)__tests__/")
_ENDINGS = ("", *(f"{index}.{kind}" for index in ("", "/index") for kind in ("ts", "tsx", "js", "jsx", "mjs", "cjs")))


def _find(scan: Scan) -> None:
    _link_spies(scan)
    _link_mocks(scan)
    _link_setup_files(scan)


def _link_spies(scan: Scan) -> None:
    """`spyOn(cart, "add")` refers to `Cart.add`."""
    flow = scan.flow
    for site in scan.code.matching(rf"{_RUNNER}\.(?:spyOn|replaceProperty)"):
        call = Term.at(site)
        for given in call.arguments()[:1]:
            cls = given.owner_of("prototype")
            owner = flow.evaluator.instance_of(flow.value(cls), ()) if cls else flow.value(given)
            for name in flow.constants(call.argument(1)) if owner else ():
                found = flow.evaluator.members.of(owner, name, Space.VALUE, site.unit)
                if type(found) is Found and is_node(found.symbols[0]):
                    scan.findings.link(site, found.symbols[0], "references")


def _link_mocks(scan: Scan) -> None:
    """A file in `__mocks__` stands in for a module, so a test that mocks the module runs what that file exports."""
    code = scan.code
    if not any("__mocks__/" in path for path in code.units):
        return
    for site in code.matching(rf"{_RUNNER}\.(?:mock|doMock)"):
        call = Term.at(site)
        for specifier in scan.flow.constants(call.argument(0)) if len(call.arguments()) == 1 else ():
            if mock := next(_manual_mocks(code, site.unit, specifier), None):
                scan.findings.link(site, mock.symbols[FILE], "imports")
                for symbol in exported_code(scan.flow, mock):
                    scan.findings.runs(site.enclosing, symbol, site)


def _manual_mocks(code: Code, test: Unit, specifier: str) -> Iterator[Unit]:
    """The mock of a file is beside it, and that of a package is in a folder above the test."""
    program = code.evaluator.program
    modules = (program.modules.get(key) for key in program.layout.candidates(test.path, specifier, ""))
    files = [scope.unit.path for module in modules if module for scope in module.scopes if not scope.unit.is_stub]
    places = [posixpath.split(posixpath.splitext(path)[0]) for path in files]
    for folder, name in places or [(folder, specifier) for folder in folders_above(test.path)]:
        yield from _files_at(code, posixpath.join(folder, "__mocks__", name))


def _link_setup_files(scan: Scan) -> None:
    """Each test file below a configuration, and in its package, runs the setup files that the configuration names."""
    code = scan.code
    named = {path: list(_setup_paths(scan, unit)) for path, unit in code.units.items() if _CONFIG.search(path)}
    manifests = code.evaluator.program.layout.manifests
    named |= {path: manifests[path].get("setup_files", []) for path in sorted(manifests) if manifests[path]}
    for config, written in ((config, written) for config, written in named.items() if written):
        folder, package = posixpath.dirname(config), package_folder(code, config)
        paths = (posixpath.normpath(posixpath.join(folder, path)) for path in written)
        setups = [unit for path in paths for unit in _files_at(code, path)]
        below = [unit for path, unit in code.units.items() if folder in folders_above(path)] if setups else []
        tests = [one for one in below if _TEST_FILE.search(one.path) and package_folder(code, one.path) == package]
        for setup in setups:
            for symbol in (setup.symbols[FILE], *exported_code(scan.flow, setup)):
                scan.findings.entry_point(symbol, "test_setup")
                for test in (test for test in tests if test is not setup):
                    scan.findings.runs(test.symbols[FILE], symbol, Site.of(test.symbols[FILE]))


def _setup_paths(scan: Scan, config: Unit) -> Iterator[str]:
    flow = scan.flow
    options = [one for one in config.symbols if one.kind == "field" and one.definition.name in JEST_SETUP_KEYS]
    for item in (item for option in options for value in values_of(option) for item in flow.items(value)):
        for path in flow.constants(item.argument(-1) or item):  # as in `resolve(__dirname, "setup.ts")`
            yield path.removeprefix("<rootDir>").lstrip("/")


def _files_at(code: Code, path: str) -> list[Unit]:
    return [code.units[path + ending] for ending in _ENDINGS if path + ending in code.units][:1]


# The runners' functions are globals, which a test need not import.
FRAMEWORK = Framework(find=_find)
