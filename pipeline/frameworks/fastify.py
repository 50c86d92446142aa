"""Fastify's routes, hooks and test client, and its plugins, with those that `@fastify/autoload` finds in a folder."""

import posixpath
from collections.abc import Hashable

from extractors import expressions as ex
from extractors.expressions import Space
from pipeline.dataflow.code import Code
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.dataflow.texts import is_constant, spell
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import VERB, HttpClient, Request
from pipeline.frameworks.machinery.object_literals import functions_of, properties
from pipeline.frameworks.machinery.path_syntax import IN_PARENTHESES, PathSyntax, overlapped, parameters, with_slash
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import paths_at
from pipeline.frameworks.machinery.routers.declarations import VERBS, Callback, Endpoint, Maker, Plugin
from pipeline.frameworks.machinery.routers.handlers import Handlers
from pipeline.frameworks.machinery.routers.reader import RouteReader
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.values import External, Found, Instance

_AUTOLOAD = ("@fastify/autoload", "fastify-autoload")
_ROUTE_HOOKS = frozenset(
    {"onRequest", "preParsing", "preValidation", "preHandler", "preSerialization", "onSend", "onResponse"}
    | {"onError", "onTimeout", "errorHandler"}
)


def _registered(flow: Dataflow, call: Term, given: Term) -> list[Plugin]:
    """The plugins of a call of `register`. `register(plugin, options)` calls `plugin(router, options)`."""
    if any(name.startswith(_AUTOLOAD) for name in flow.external_names(given)):
        return _autoloaded(flow, call)
    return [plugin._replace(takes_arguments=True) for plugin in _plugins(flow, given)]


def _plugins(flow: Dataflow, given: Term) -> list[Plugin]:
    """A function, a module's default export, or a function in `fastify-plugin`, which shares its parent's scope."""
    found = [Plugin(function) for function in flow.functions(given)]
    for origin in () if found else flow.origins(given):
        value = flow.value(origin)
        promised = value.arguments if isinstance(value, Instance | External) else ()  # by `import()`
        modules = [item for item in (value, *promised) if type(item) is Module]
        if modules and modules[0].scopes:
            found += _exported(flow, modules[0].scopes[0].unit)
        elif any(name.startswith("fastify-plugin") for name in flow.callee_names(origin)):
            found += [Plugin(inner, keeps_prefix=False) for inner in flow.functions(origin.argument(0))]
    return found


def _exported(flow: Dataflow, unit: Unit) -> list[Plugin]:
    exported = flow.evaluator.modules.as_value(unit.module, unit)
    if type(exported) is not Found:
        return []
    if (symbol := exported.symbols[0]).definition.parameters:
        return [Plugin(symbol)]
    values = (value for value in values_of(symbol) if type(value.expression) is not ex.Module)
    return [plugin for value in values for plugin in _plugins(flow, value)]


def _autoloaded(flow: Dataflow, call: Term) -> list[Plugin]:
    """Each file under the folder is a plugin, whose prefix is its `autoPrefix` or else its own folder."""
    found = []
    shared = [spell(text) for text in paths_at(flow, call, "1.options.prefix") if is_constant(text)][:1]
    by_folder = not any(ex.text_of(flag.expression) == "false" for flag in flow.select(call, "1.dirNameRoutePrefix"))
    for text in paths_at(flow, call, "1.dir"):
        below = spell(text).rpartition("}")[2].strip("/")  # the hole before it is `__dirname`
        folder = posixpath.normpath(posixpath.join(posixpath.dirname(call.unit.path), below)) + "/"
        for unit in _loaded(flow.code, folder) if below else ():
            steps = unit.path.removeprefix(folder).split("/")[:-1] if by_folder else []
            prefix = "/".join([*shared, *(_auto_prefix(flow, unit) or map(_folder_prefix, steps))])
            # Fastify's command line may be what makes the application, so the receiver need not be known.
            found += [plugin._replace(prefix=prefix, is_certain=True) for plugin in _exported(flow, unit)]
    return found


def _loaded(code: Code, folder: str) -> list[Unit]:
    """The files under a folder that are loaded. An index file takes the place of the others beside it."""
    paths = [path for path in code.units if path.startswith(folder) and not code.evaluator.program.is_test(path)]
    indexes = {posixpath.dirname(path): path for path in paths if posixpath.basename(path).startswith("index.")}
    return [code.units[path] for path in paths if indexes.get(posixpath.dirname(path), path) == path]


def _auto_prefix(flow: Dataflow, unit: Unit) -> list[str]:
    found = flow.evaluator.modules.member(unit.module, "autoPrefix", Space.VALUE, unit)
    values = [value.expression for value in values_of(found.symbols[0])] if type(found) is Found else []
    return [value.text or "" for value in values[:1] if type(value) is ex.Literal]


def _folder_prefix(folder: str) -> str:
    """`_id` is `:id`, and `__from-__to` is `:from-:to`."""
    if "__" in folder:
        return folder.replace("__", ":")
    return f":{folder[1:]}" if folder.startswith("_") else folder


SYNTAX = PathSyntax(
    "fastify", parameters(rf"(?P<text>:):|:(?P<name>\w+)(?:{IN_PARENTHESES})?\??"), overlapped, with_slash
)
ROUTERS = RouterApi(
    syntax=SYNTAX,
    types=r"fastify\.FastifyInstance",
    makers=[Maker(r"fastify(\.[fF]astify)?")],
    methods=[
        Endpoint(VERBS, handler="-1.handler -1"),
        Endpoint("all", handler="-1.handler -1", default=ANY),
        Endpoint("route", path="0.url 0.path", handler="0.handler", methods="0.method", default=ANY),
        Callback("register", function="0", prefix="1.prefix", plugins=_registered, trusts_type=True),
    ],
    chains="*",
    handler_makers="bind",
)

_INJECT = r"(?:fastify|@nestjs/platform-fastify|@nestjs/core)\.(?:.*\.)?inject"
TEST_CLIENT = HttpClient(
    [
        Request(rf"{_INJECT}\.{VERB}", untyped="get post put patch delete head options"),
        Request(_INJECT, url="0.url 0.path 0", method="0.method", untyped="inject"),
    ]
)


def _add_hooks(scan: Scan) -> None:
    """A hook runs for the routes of its plugin. That of a plugin in `fastify-plugin` also runs for its parent's."""
    flow, routers = scan.flow, scan.shared(RouteReader).routers
    wrappers = scan.code.matching(r"fastify-plugin(\.\w+)?")
    unscoped = {function for site in wrappers for function in flow.functions(Term.at(site).argument(0))}
    for site in scan.code.outside_calls(["addHook", "setErrorHandler", "setNotFoundHandler"]):
        call = Term.at(site)
        for router in (router for router in routers.held(call.receiver()) if router.api is ROUTERS):
            above = scan.routes.routers_above(router.key)
            scope = next((key for key in above if _plugin_of(key) not in unscoped), None) or SYNTAX
            for function in Handlers(flow, ROUTERS).middleware(call.arguments()[-1:]):
                scan.routes.use(scope, function, site)
    scan.later(_add_route_hooks)


def _plugin_of(router: Hashable) -> Symbol | None:
    return router[0] if isinstance(router, tuple) and type(router[0]) is Symbol else None


def _add_route_hooks(scan: Scan) -> None:
    """The hooks among a route's options, such as `{ preHandler: [authenticate] }`."""
    for route, url in scan.routes.served(SYNTAX.framework):
        options = (one for given in Term.at(route.site).arguments() for one in properties(scan.flow, given))
        for function in (f for one in options if one.name in _ROUTE_HOOKS for f in functions_of(scan.flow, one)):
            scan.findings.runs(route.node(url), function, route.site)
            scan.findings.entry_point(function, "middleware")


FRAMEWORK = Framework(
    packages="fastify @fastify/ @nestjs/platform-fastify",
    declarations=[ROUTERS, TEST_CLIENT],
    find=lambda scan: scan.later(_add_hooks),
)
