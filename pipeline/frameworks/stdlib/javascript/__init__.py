"""What JavaScript's runtimes provide: the language itself, browsers, Node, Deno and Bun."""

import posixpath
import re

from extractors.facts import Role
from extractors.languages.typescript.objects import ANCHOR
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.calls import Library, Lookups, reads_env, runs_process, sets_env
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request
from pipeline.frameworks.machinery.links import Links, report_link
from pipeline.frameworks.machinery.pages import package_folder
from pipeline.frameworks.stdlib.javascript.dispatch_tables import link_computed_members, link_registries
from pipeline.frameworks.stdlib.javascript.emitters import link_listeners
from pipeline.frameworks.stdlib.javascript.loaded_files import link_loaded_files
from pipeline.frameworks.stdlib.javascript.typed_literals import link_function_properties, link_typed_literals
from pipeline.frameworks.stdlib.javascript.whole_modules import link_whole_modules

_FETCH = (
    r"(?:(?:window|globalThis|global|self|undici|cross-fetch)\.)?fetch"
    r"|node-fetch|cross-fetch|isomorphic-fetch|(?:isomorphic-)?unfetch"
)
_CONFIGURATION = re.compile(r"\.conf(?:ig)?(?:\.\w+)?\.[cm]?[jt]s$")

RULES = Rules(
    functions={
        Effect.SAME: "String encodeURIComponent encodeURI",
        Effect.PRINTF: "util.format",
        Effect.JOIN_PATH: "path.join path.posix.join url-join url-join.default",
        Effect.RELATIVE_URL: "URL",
    },
    methods={
        Effect.SAME: "toString trim clone",
        Effect.CONCATENATE: "concat",
        Effect.JOIN: "join",
        Effect.REPLACE: "replace replaceAll",
        Effect.LOWER: "toLowerCase",
        Effect.UPPER: "toUpperCase",
    },
    mapping_methods="map flatMap forEach",
    keeping_methods="filter sort slice flat reverse toSorted",
    extending_methods="concat",
    settings=r"((node:)?process|import\.meta)\.env\b",
)


def _is_bundled_file(flow: Dataflow, url: Term) -> bool:
    """Whether a URL is that of a file beside the code, as `new URL("./font.ttf", import.meta.url)` is."""
    base = url.argument(1) if flow.calls(url, "URL") else None
    return base is not None and "import.meta.url" in flow.external_names(base)


def _link_anchors(scan: Scan) -> None:
    """The site of an `<a href>` is the value of its `href`."""
    for site in scan.code.named([ANCHOR], Role.READ) if scan.pages.all else ():
        report_link(scan, site, Term.at(site), includes_base=True)


def _add_configurations(scan: Scan) -> None:
    """A tool calls the function that its configuration file exports."""
    for unit in (unit for path, unit in scan.code.units.items() if _CONFIGURATION.search(path)):
        for binding in (one for one in unit.facts.bindings if one.exported and one.name == "default"):
            for function in scan.flow.functions(Term(unit, binding.value)):
                if function.unit is unit and package_folder(scan.code, unit.path) == posixpath.dirname(unit.path):
                    scan.findings.entry_point(function, "convention")


def _find(scan: Scan) -> None:
    link_whole_modules(scan)
    link_loaded_files(scan)
    link_computed_members(scan)
    link_registries(scan)
    link_typed_literals(scan)
    link_function_properties(scan)
    link_listeners(scan)
    _add_configurations(scan)
    scan.later(_link_anchors)


FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Lookups(r"(node:)?process(\.default)?\.env|(import\.meta|Bun)\.env", reads_env(), sets_env()),
        Library(
            "child_process node:child_process",
            [runs_process("exec execSync execFile execFileSync spawn spawnSync fork")],
        ),
        Library("Bun.spawn Deno.Command", [runs_process("spawn spawnSync Command", "0.cmd 0")]),
        Library("Deno.env.", [reads_env("get has"), sets_env("set")]),
        HttpClient([Request(_FETCH, method="1.method")], request_class="Request", is_local=_is_bundled_file),
        Links(r"(?:window\.)?location\.(?:assign|replace)", includes_base=True),
    ],
    find=_find,
)
