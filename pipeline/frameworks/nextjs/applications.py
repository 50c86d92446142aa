"""Finds a program's Next.js applications, with their settings and the files in their `app` and `pages` folders."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.languages.typescript.file_routes import NEXT_CONFIG
from extractors.languages.typescript.layout import TypeScriptLayout
from extractors.paths import folders_above
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.path_syntax import PathSyntax, parameters
from pipeline.resolve.program import Unit

_EXTENSIONS = ("tsx", "ts", "jsx", "js")
_NO_ROUTE = re.compile(r"\.(test|spec|stories)\.|\.d\.ts$|(^|/)__tests__/")
_UNROUTED = re.compile(r"_.*|\(\.+\).+")  # private folders and intercepting routes
_PATHLESS = re.compile(r"\(.*\)|@.*")  # groups and slots

SYNTAX = PathSyntax("nextjs", parameters(r"\[\[?(?:\.\.\.)?(?P<name>[^\[\]/]+)\]\]?"))


class Application(NamedTuple):
    root: str
    options: list[Term]  # the objects that may be its configuration, or a part of it
    base_path: str
    trailing_slash: bool
    pages: dict[str, Unit]  # by path from the `pages` folder, without the page extension
    app: dict[str, Unit]  # likewise


def find_applications(flow: Dataflow) -> Iterator[Application]:
    layout, units = flow.evaluator.program.layout, flow.code.units
    if not isinstance(layout, TypeScriptLayout) or not (roots := layout.file_routes.next_roots):
        return
    below: dict[str, dict[str, Unit]] = defaultdict(dict)
    for path in sorted(units):
        if (root := next((folder for folder in folders_above(path) if folder in roots), None)) is not None:
            below[root][path[len(root) :].lstrip("/")] = units[path]
    for root, files in below.items():
        options = [term for path, unit in files.items() if NEXT_CONFIG.fullmatch(path) for term in _options(flow, unit)]
        bases = (text for term in _setting(flow, options, "basePath") for text in flow.constants(term))
        slashes = [text for term in _setting(flow, options, "trailingSlash") for text in flow.constants(term)]
        extensions = _extensions(flow, _setting(flow, options, "pageExtensions"), files)
        pages, app = (_routed_files(files, router, extensions) for router in ("pages", "app"))
        yield Application(root, options, next(bases, ""), set(slashes) == {"true"}, pages, app)


def app_path(name: str) -> str | None:
    """The path that a file of the `app` folder is served at, if it is served."""
    folders = name.split("/")[:-1]
    if any(map(_UNROUTED.fullmatch, folders)):
        return None
    return "/" + "/".join(re.sub("%5[Ff]", "_", folder) for folder in folders if not _PATHLESS.fullmatch(folder))


def pages_path(name: str) -> str:
    """The path that a file of the `pages` folder is served at."""
    return "/" + re.sub(r"(^|/)index$", "", name)


def unwrapped(terms: list[Term]) -> list[Term]:
    """The terms, and the arguments of those that are calls of wrappers such as `withAuth(handler)`."""
    found = list(terms)
    for _ in range(BUDGET.wrappers):
        terms = [argument for term in terms for argument in term.arguments()]
        found += terms
    return found


def _options(flow: Dataflow, config: Unit) -> list[Term]:
    """The objects that may configure the application: the export, then any other, since a plugin may build it."""
    exported = [Term(config, binding.value) for binding in config.facts.bindings if binding.name == "default"]
    literals = [term for index in range(len(config.expressions)) if (term := Term(config, index)).object_literal()]
    inner = {found for term in literals for name in ("env", "publicRuntimeConfig") for found in flow.field(term, name)}
    origins = unwrapped([origin for term in exported for origin in flow.origins(term)])
    return [term for term in dict.fromkeys([*origins, *literals]) if term not in inner]


def _setting(flow: Dataflow, options: list[Term], name: str) -> list[Term]:
    """The value of an option. Objects with a `source` are redirects or the like, whose `basePath` is another thing."""
    given = (flow.field(option, name) for option in options if not flow.field(option, "source"))
    return next(filter(None, given), [])


def _extensions(flow: Dataflow, given: list[Term], files: dict[str, Unit]) -> list[str]:
    """The page extensions, longest first. If the list is computed, files such as `about.page.tsx` show what it has."""
    listed = [flow.constants(item) for term in given for item in flow.items(term)]
    found = {text for texts in listed for text in texts}
    if not listed:
        found.update(_EXTENSIONS)
    elif not all(listed):
        marks = [mark for mark in ("page.", "api.") if any(f".{mark}" in path for path in files)]
        found.update(mark + extension for mark in marks or [""] for extension in _EXTENSIONS)
    return sorted(found, key=lambda extension: (-len(extension), extension))


def _routed_files(files: dict[str, Unit], router: str, extensions: list[str]) -> dict[str, Unit]:
    """The files in the folder `app` or `pages`. That in `src` counts only if the root has none."""
    folder = f"{router}/" if any(path.startswith(f"{router}/") for path in files) else posixpath.join("src", router, "")
    found = {}
    for path, unit in files.items():
        ending = next((f".{extension}" for extension in extensions if path.endswith(f".{extension}")), None)
        if ending and path.startswith(folder) and not _NO_ROUTE.search(path):
            found[path.removeprefix(folder).removesuffix(ending)] = unit
    return found
