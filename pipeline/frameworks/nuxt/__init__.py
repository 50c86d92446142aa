"""Nuxt 2, 3 and 4: pages, server routes, what is loaded by its folder, and the built-in HTTP clients.

Auto-imports are resolved like other names; see `auto_imports.py` in the TypeScript extractor.
"""

import posixpath
import re
from functools import partial

from extractors.languages.typescript.layout import TypeScriptLayout
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.components import top_of
from pipeline.frameworks.machinery.exports import exported
from pipeline.frameworks.machinery.file_routes import add_endpoint, mark_exports
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import HttpClient, Request, report_requests, sent
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.nuxt.pages import SYNTAX, Application, add_pages, without_groups

_APP = r"(?:nuxt/app\.|globalThis\.|(?:nuxt/app\.)?useNuxtApp\.)?"
_HOOKS = rf"{_APP}use(?:Lazy)?Fetch"
CLIENT = HttpClient(
    [Request(rf"{_HOOKS}|{_APP}(?:\$fetch(?:\.raw|\.create)?|useRequestFetch)", method="1.method")],
    makers=(".create", "useRequestFetch"),
    base_url="0.baseURL",
    own_base_url="1.baseURL",
)

_ENDPOINT = re.compile(r"server/(?:routes|(?=api/))(.*?)(?:\.(get|post|put|patch|delete|head|options))?")
_LOADED = re.compile(r"(?:server/)?(?:plugins|middleware|tasks|modules)/.*|(?:nuxt|app)\.config|app/router\.options")


def _find(scan: Scan) -> None:
    layout = scan.flow.evaluator.program.layout
    if not isinstance(layout, TypeScriptLayout) or not layout.nuxt_sources:
        return
    CLIENT.apply(scan)
    _report_computed_urls(scan)
    for root, source in layout.nuxt_sources.items():
        application = Application(root, {}, _is_nuxt_2(layout, root))
        for folder in dict.fromkeys((root, source)):
            for path, unit in scan.code.units.items():
                if path.startswith(prefix := posixpath.join(folder, "")) and not scan.code.is_test(top_of(unit)):
                    application.files[posixpath.splitext(path[len(prefix) :])[0]] = unit
        add_pages(scan, application)
        _add_server(scan, application)


def _is_nuxt_2(layout: TypeScriptLayout, root: str) -> bool:
    manifest = layout.manifests.get(posixpath.join(root, "package.json"))
    uses = manifest["package"]["dependencies"] if manifest else {}
    return "nuxt-edge" in uses or bool(re.match(r"\D{0,2}[12]\b", uses.get("nuxt", "")))


def _add_server(scan: Scan, application: Application) -> None:
    for name, unit in application.files.items():
        if found := _ENDPOINT.fullmatch(name):
            path = without_groups(re.sub(r"(^|/)index$", "", found[1]))
            add_endpoint(scan, SYNTAX, application.root, path, unit, {"default": (found[2] or ANY).upper()})
        elif _LOADED.fullmatch(name):
            mark_exports(scan, unit, "convention", "default")
        for middleware in exported(scan.flow, unit, "default") if name.startswith("server/middleware/") else ():
            scan.routes.use((SYNTAX.framework, application.root), middleware, top_of(unit))


def _report_computed_urls(scan: Scan) -> None:
    """Finds `useFetch(() => url)`, which fetches again whenever the URL changes."""
    flow = scan.flow
    for site in scan.code.matching(_HOOKS):
        call = Term.at(site)
        given = [one for origin in flow.origins(call.argument(0)) for one in (origin, *origin.arguments()[:1])]
        if urls := [url for term in given if (getter := term.defined()) for url in values_of(getter)]:
            report_requests(scan, site, partial(sent, flow, urls, flow.select(call, "1.method"), []))


# An application is known by its configuration file, and need not import anything.
FRAMEWORK = Framework(find=_find)
