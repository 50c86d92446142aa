"""Kotlin's standard library, and what its compiler calls without code that names it."""

import re
from collections import defaultdict

from extractors.facts import Flag
from pipeline.dataflow.code import Site
from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.overrides import run_library_overrides
from pipeline.resolve.program import Symbol

_BUILD_LOGIC = re.compile(r"(?:^|/)(?:buildSrc|build-?[Ll]ogic|build-support|build-plugins?)/")

RULES = Rules(
    methods={
        Effect.SAME: "trimIndent trimMargin orEmpty",
        Effect.LOWER: "lowercase",
        Effect.UPPER: "uppercase",
        Effect.TRIM_START: "removePrefix trimStart",
        Effect.TRIM_END: "removeSuffix trimEnd",
    },
    list_functions="kotlin.arrayOf collections.listOf collections.setOf collections.mutableListOf",
)


def _has_modifier(symbol: Symbol, word: str) -> bool:
    return word in symbol.definition.signature.partition("(")[0].split()


def _link_actuals(scan: Scan, symbols: list[Symbol]) -> None:
    """Each platform's `actual` declaration `overrides` the `expect` declaration that common code uses."""
    expected = defaultdict(list)
    for symbol in symbols:
        outer = symbol
        while outer.parent and not outer.definition.flags & Flag.TWIN:
            outer = outer.parent
        if _has_modifier(outer, "expect"):
            expected[_identity(symbol)].append(symbol)
    sees = scan.code.evaluator.program.layout.sees
    for actual in (one for one in symbols if _has_modifier(one, "actual")):
        for declared in expected.get(_identity(actual), ()):
            if sees(actual.unit.path, declared.unit.path):
                scan.findings.edge(actual, declared, "overrides", Site.of(actual))


def _identity(symbol: Symbol) -> tuple[str, ...]:
    written = symbol.definition
    return written.namespace, symbol.parent.definition.symbol if symbol.parent else "", written.name, written.variant


def _is_for_build_scripts(symbol: Symbol) -> bool:
    """Whether Gradle's scripts, whose calls are not read, can use a definition."""
    is_offered = symbol.parent and symbol.parent.module and symbol.definition.visibility == "public"
    return bool(is_offered and _BUILD_LOGIC.search(symbol.unit.path))


def _find(scan: Scan) -> None:
    units = (unit for unit in scan.code.units.values() if unit.language.name == "kotlin")
    symbols = [one for unit in units for one in unit.symbols if not one.definition.flags & Flag.HIDDEN]
    _link_actuals(scan, symbols)
    run_library_overrides(scan, (one for one in symbols if _has_modifier(one, "override")))
    for symbol in symbols:  # an operator on a value of unknown type leaves no trace, so any of them may be in use
        if symbol.kind in ("function", "method") and _has_modifier(symbol, "operator"):
            scan.findings.entry_point(symbol, "hook")
        elif _is_for_build_scripts(symbol):
            scan.findings.entry_point(symbol, "convention")


FRAMEWORK = Framework(rules=RULES, find=_find)
