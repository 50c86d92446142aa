"""Java's standard library."""

from extractors.facts import Flag, Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.rules import Effect, Rules
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.built_requests import BuiltRequests
from pipeline.frameworks.machinery.calls import Library, link_call, reads_env, runs_process
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.overrides import run_library_overrides

RULES = Rules(
    functions={
        Effect.SAME: """String String.valueOf URLEncoder.encode URI URI.create Objects.requireNonNull Optional.of
            Optional.ofNullable""",
        Effect.DEFAULT: "System.getProperty",
        Effect.FALLBACK: "Objects.requireNonNullElse",
        Effect.PRINTF: "String.format",
        Effect.BRACES: "MessageFormat.format",
        Effect.JOIN: "String.join",
        Effect.JOIN_PATH: "Paths.get Path.of",
        Effect.RELATIVE_URL: "URL",
    },
    methods={
        Effect.SAME: "toString intern getBytes strip trim clone",
        Effect.FALLBACK: "orElse orElseGet",
        Effect.DEFAULT: "getOrDefault",
        Effect.PRINTF: "formatted",
        Effect.CONCATENATE: "concat",
        Effect.LOWER: "toLowerCase",
        Effect.UPPER: "toUpperCase",
    },
    list_functions="List.of Set.of Arrays.asList Collections.singletonList Collections.singleton",
    settings=r".*\bSystem\.getenv\b",
)


def _find_map_reads(scan: Scan) -> None:
    """Finds `System.getenv().get("X")`. The result of `getenv()` is a plain map, so only its origin tells it apart."""
    code, flow, reads = scan.code, scan.flow, reads_env("get getOrDefault containsKey")
    for unit in dict.fromkeys(site.unit for site in code.named(["getenv"]) if not Term.at(site).arguments()):
        for site in (*code.sites(unit), *code.sites(unit, Role.IMPLIED)):
            call = Term.at(site)
            if call.method_name() in reads.names.split():
                makers = (name for origin in flow.origins(call.receiver()) for name in flow.callee_names(origin))
                if "java.lang.System.getenv" in makers:
                    link_call(scan, site, reads, call.arguments()[:1])


def _keep_generated(scan: Scan) -> None:
    """A record's accessors and Lombok's members are used through reflection, and nobody can delete them."""
    for symbol in (one for unit in scan.code.units.values() for one in unit.symbols):
        if symbol.definition.flags & Flag.GENERATED and symbol.parent and not scan.code.callers(symbol):
            scan.findings.runs(symbol.parent, symbol, Site.of(symbol))


def _find(scan: Scan) -> None:
    _find_map_reads(scan)
    _keep_generated(scan)
    run_library_overrides(
        scan, (site.enclosing for site in scan.code.matching(r"java\.lang\.Override", Role.DECORATOR))
    )


FRAMEWORK = Framework(
    rules=RULES,
    declarations=[
        Library("java.lang.ProcessBuilder", [runs_process("ProcessBuilder command")]),
        Library("java.lang.Runtime", [runs_process("exec")]),
        Library("java.lang.System.getenv", [reads_env("getenv")]),
        BuiltRequests(origin=r"java\.net\.http\.HttpRequest\b", ends="build", urls="uri newBuilder"),
    ],
    find=_find,
)
