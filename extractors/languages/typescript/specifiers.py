"""Takes import specifiers apart, and matches them against the `*` patterns of `paths`, `exports` and `imports`."""

from collections.abc import Collection

NODE_MODULES = frozenset(
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns "  # noqa: SIM905
    "domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline "
    "repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib".split()
)


def is_relative(specifier: str) -> bool:
    return specifier.partition("/")[0] in (".", "..")


def split_package(specifier: str) -> tuple[str, str]:
    """A package's name, and the subpath as `exports` spells it."""
    steps = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(steps[:length]), "/".join([".", *steps[length:]])


def best_pattern(patterns: Collection[str], specifier: str, *, longest: bool) -> tuple[str, str] | None:
    """The exact pattern or else that with the most text before its `*`, and what the `*` stands for.

    Of equals, Node takes the `longest` and TypeScript the first.
    """
    if specifier in patterns:
        return specifier, "*"
    fitting = []
    for pattern in patterns:
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and (rest := specifier[len(before) :]).endswith(after):
            fitting.append((pattern, rest.removesuffix(after)))
    return max(fitting, key=lambda found: (found[0].index("*"), longest * len(found[0])), default=None)
