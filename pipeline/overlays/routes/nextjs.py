"""The files of Next.js applications in; the routes of `pages/api` and of each `app/**/route.ts` out."""

import posixpath
import re

from extractors.facts import FUNCTION_KINDS, Op, Space
from extractors.paths import folders_above
from pipeline.overlays.code import Code, Site
from pipeline.overlays.routes.routers import ANY, Route, Routers
from pipeline.overlays.strings import Strings
from pipeline.overlays.tracing import Term, Tracer
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.values import Found

MAX_WRAPPERS = 4

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ROUTE_FILE = re.compile(r"(?:src/)?(?:pages/(?P<page>api(?:/.+)?)(?<!\.d)|app/(?P<folder>(?:.+/)?)route)\.[jt]sx?")
_CONFIG = re.compile(r"next\.config\.[cm]?[jt]s")


def read_nextjs(code: Code, routers: Routers) -> None:
    if code.language != "typescript":
        return
    configs = {posixpath.dirname(p): unit for p, unit in code.units.items() if _CONFIG.fullmatch(posixpath.basename(p))}
    roots = set(configs)
    if "next" in code.external_names or code.mentions("next/", "next."):
        roots |= {"", *(posixpath.dirname(path) for path in code.outlines if path.endswith("package.json"))}
    tracer = Tracer(code)
    for root, config in configs.items():
        routers.prefix(("nextjs", root), _base_path(tracer, config))
    for path, unit in code.units.items() if roots else ():
        root = next((folder for folder in folders_above(path) if folder in roots), "")
        found = _ROUTE_FILE.fullmatch(path.removeprefix(f"{root}/")) if root in roots else None
        if found is None or (url := _url(found)) is None:
            continue
        for name in ("default",) if found["page"] else _METHODS:
            exported = code.evaluator.modules.exported(unit.module, name, Space.VALUE, unit, set())
            if exported is not None or name in unit.module.names:
                handler = _handler(tracer, exported.symbols[0]) if type(exported) is Found else None
                line = handler.definition.start_line if handler and handler.unit is unit else 1
                site = Site(unit, 0, unit.symbols[0], line, 1)
                routers.routes.append(
                    Route("nextjs", ("nextjs", root), ANY if found["page"] else name, url, handler, site)
                )


def _url(found: re.Match[str]) -> str | None:
    if found["page"]:
        return found["page"].removesuffix("/index")
    folders = found["folder"].split("/")[:-1]
    if any(folder.startswith("_") for folder in folders):  # private
        return None
    return "/".join(folder.replace("%5F", "_") for folder in folders if not folder.startswith(("(", "@")))


def _unwrapped(terms: list[Term]) -> list[Term]:
    """The terms and, as in `withAuth(handler)`, what they are made of."""
    found = list(terms)
    for _ in range(MAX_WRAPPERS):
        terms = [argument for term in terms for argument in term.arguments()]
        found += terms
    return found


def _handler(tracer: Tracer, exported: Symbol) -> Symbol:
    if exported.kind in FUNCTION_KINDS:
        return exported
    terms = _unwrapped([Term(exported.unit, value) for value in exported.definition.values])
    named = [f for term in terms if term.expression[0] in (Op.NAME, Op.MEMBER) for f in tracer.functions(term)]
    is_inline = any(term.expression[0] == Op.DEFINITION and tracer.functions(term) for term in terms)
    return named[0] if len(named) == 1 and named[0].kind == "function" and not is_inline else exported


def _base_path(tracer: Tracer, config: Unit) -> str:
    exported = [Term(config, binding.value) for binding in config.facts.bindings if binding.name == "default"]
    options = _unwrapped([origin for term in exported for origin in tracer.origins(term)])
    given = [term for option in options for term in tracer.field(option, "basePath")]
    return next((text for term in given for text in Strings(tracer).constants(term)), "")
