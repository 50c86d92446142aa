"""Joins JavaScript's imports to npm packages. A specifier starts with its package's name."""

import re
from collections import defaultdict
from collections.abc import Collection, Set

from pipeline.packages.ecosystem import Basis, Match, Package, imported_prefix

# `$app/forms`, `#internal`, `@/x`, `node:fs` and URLs are no packages.
_PACKAGE = re.compile(r"(?:@[\w-][\w.-]*/)?[A-Za-z0-9][\w.-]*(?=/|\?|$)")
_NODE_MODULES = """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel
    dns domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring
    readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib bun"""
_BUILT_IN = frozenset(_NODE_MODULES.split())


class Npm:
    def __init__(self, packages: Collection[Package], imported: Set[str]) -> None:
        self._imported = imported
        self._named: dict[str, list[Package]] = defaultdict(list)
        for package in packages:
            self._named[package.name_in_code].append(package)

    def module(self, symbol: str) -> str | None:
        found = _PACKAGE.match(imported_prefix(symbol, self._imported) or "")
        return found[0] if found else None

    def providers(self, module: str) -> list[Match]:
        """A package of types alone is imported by the name of what it describes."""
        types = "" if module in _BUILT_IN else "@types/" + module.removeprefix("@").replace("/", "__")
        return [Match(package, "exact") for name in (module, types) for package in self._named.get(name, ())]

    def missing(self, module: str) -> tuple[str | None, Basis] | None:
        return None if module in _BUILT_IN else (module, "exact")
