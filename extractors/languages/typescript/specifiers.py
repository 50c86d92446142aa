"""Takes import specifiers apart, and matches them against the `*` patterns of `paths`, `exports` and `imports`."""

from collections.abc import Collection

NODE_MODULES = frozenset(
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns "  # noqa: SIM905
    "domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline "
    "repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib".split()
)
TEMPLATE_OWNER = "<owner>"  # the specifier by which an Angular template imports the file of its component


def template_export(file_name: str) -> str:
    """The name under which a file exports the component of a template."""
    return f"<template {file_name}>"


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def split_package(specifier: str) -> tuple[str, str]:
    """Split `@a/b/c` into the package `@a/b` and the subpath `./c`."""
    steps = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(steps[:length]), "/".join([".", *steps[length:]])


def best_pattern(patterns: Collection[str], specifier: str, *, longest: bool) -> tuple[str, str] | None:
    """The pattern that fits the specifier best, and the text that its `*` matched.

    An exact match wins, and then the longest text before the `*`. On a tie Node takes the `longest` pattern, and
    TypeScript the first.
    """
    if specifier in patterns:
        return specifier, "*"
    fitting = []
    for pattern in patterns:
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and (rest := specifier[len(before) :]).endswith(after):
            fitting.append((pattern, rest.removesuffix(after)))
    return max(fitting, key=lambda found: (found[0].index("*"), longest * len(found[0])), default=None)
