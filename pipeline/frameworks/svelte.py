"""SvelteKit: the pages and endpoints in `routes`, their `load` functions and actions, hooks, links and requests."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.components import entries, function_of, link_component_values, top_of
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.file_routes import (
    BY_METHOD,
    add_endpoint,
    bracket_paths,
    mark_exports,
    with_optional_rest,
)
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests, sent
from pipeline.frameworks.machinery.links import Links
from pipeline.frameworks.machinery.pages import Page
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node

SYNTAX = PathSyntax("sveltekit", bracket_paths, drops_last_slash=True)
LINKS = (Links(r"\$app/navigation\.goto"), Links(r"@sveltejs/kit\.redirect", argument=1))

_ROUTE_FILE = re.compile(
    r"(?P<source>(?:.*?/)?src/|(?:.*?/)??)routes(?P<folder>(?:/.*)?)/\+(?P<kind>page|layout|error|server)"
    r"(?:@(?P<reset>[^/]*?))?(?:\.server)?\.(?:svelte|[jt]s)"
)
_ESCAPE = re.compile(r"\[[xu]\+([\da-fA-F]{2,5})\]")

_Files = dict[tuple[str, str], list[Unit]]  # by folder and kind


def _find(scan: Scan) -> None:
    units = scan.code.units
    for unit in (unit for path, unit in units.items() if path.endswith(".svelte")):
        link_component_values(scan, unit)
    applications: dict[str, _Files] = defaultdict(lambda: defaultdict(list))
    for path, unit in units.items():
        if "/+" in path and (found := _ROUTE_FILE.fullmatch(path)) and not scan.code.is_test(top_of(unit)):
            applications[found["source"]][found["folder"], found["kind"]].append(unit)
    for source, files in applications.items():
        _read_application(scan, source, dict(files))
    if applications:
        _report_given_fetch(scan)
        for links in LINKS:
            links.apply(scan)


def _read_application(scan: Scan, source: str, files: _Files) -> None:
    flow, hooks = scan.flow, list[Symbol]()
    is_loaded = re.compile(
        rf"{re.escape(source)}(?:hooks(?:\.server|\.client)?(?:/index)?|params/[^/]+)\.[jt]s"
    ).fullmatch
    for unit in (unit for path, unit in scan.code.units.items() if is_loaded(path)):
        mark_exports(scan, unit, "hook")
        hooks += exported(flow, unit, "handle")
    for hook in hooks:
        scan.routes.use((SYNTAX.framework, source), hook, top_of(hook.unit))
    for (folder, kind), units in files.items():
        for unit in units:
            mark_exports(scan, unit, "convention")
            for action in _actions(scan, unit):
                scan.findings.entry_point(action, "convention")
            if kind == "server":
                add_endpoint(scan, SYNTAX, source, _path(folder), unit, BY_METHOD | {"fallback": ANY})
        if kind == "page":
            markup = next((unit for unit in units if unit.path.endswith(".svelte")), None)
            shown = [symbol for unit in (*units, *_around(files, folder, markup)) for symbol in _content(scan, unit)]
            path = with_optional_rest(_path(folder))
            scan.pages.add([Page(SYNTAX, path, top_of(markup or units[0]), shown, markup is None, runs=hooks)])


def _path(folder: str) -> str:
    """The URL's pattern, without groups and the names of matchers."""
    steps = (re.sub(r"=\w+(?=\])", "", step) for step in folder.split("/") if step and not step.startswith("("))
    path = "/" + _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), "/".join(steps))
    return path.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # two escapes may be one character


def _around(files: _Files, folder: str, inner: Unit | None) -> Iterator[Unit]:
    """The layouts and error pages above a page. A name with `@app` skips the layouts below the folder `app`."""
    skips_to = _reset(inner)
    for above in (folder.rsplit("/", steps)[0] for steps in range(folder.count("/") + 1)):
        if skips_to in (None, posixpath.basename(above)):
            layouts = files.get((above, "layout"), [])
            yield from (*layouts, *files.get((above, "error"), ()))
            skips_to = next((reset for unit in layouts if (reset := _reset(unit)) is not None), None)


def _reset(unit: Unit | None) -> str | None:
    found = _ROUTE_FILE.fullmatch(unit.path) if unit else None
    return found["reset"] if found else None


def _content(scan: Scan, unit: Unit) -> list[Symbol]:
    if unit.path.endswith(".svelte"):
        return [unit.symbols[0]]
    return [*exported(scan.flow, unit, "load"), *_actions(scan, unit)]


def _actions(scan: Scan, unit: Unit) -> list[Symbol]:
    tables = (value for actions in exported(scan.flow, unit, "actions") for value in values_of(actions))
    found = (function_of(scan.flow, member) for table in tables for member in entries(scan.flow, table))
    return list(filter(is_node, found))


def _report_given_fetch(scan: Scan) -> None:
    """Finds the calls of the `fetch` that SvelteKit passes to `load`, and that code passes on."""
    flow = scan.flow
    for site in scan.code.outside_calls(["fetch"]):
        call = Term.at(site)
        names = flow.callee_names(call)
        if call.arguments() and (not names or flow.calls(call, r"@sveltejs/kit\..*\.fetch")):
            report_requests(scan, site, partial(_sent_by, flow, call))


def _sent_by(flow: Dataflow, call: Term) -> Sent:
    return sent(flow, call.arguments()[:1], flow.select(call, "1.method"), [])


# An application is known by its files, and need not import anything.
FRAMEWORK = Framework(rules=Rules(functions={Effect.SAME: "$app.paths.resolve $app.paths.resolveRoute"}), find=_find)
