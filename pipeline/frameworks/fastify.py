"""Fastify's routes and plugins, with those that `@fastify/autoload` finds in a folder."""

import posixpath

from extractors import expressions as ex
from extractors.expressions import Space
from pipeline.dataflow.code import Code
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.dataflow.texts import is_constant, spell
from pipeline.frameworks.machinery.framework import Framework
from pipeline.frameworks.machinery.path_syntax import IN_PARENTHESES, PathSyntax, overlapped, parameters, with_slash
from pipeline.frameworks.machinery.route_table import ANY
from pipeline.frameworks.machinery.routers.api import RouterApi
from pipeline.frameworks.machinery.routers.arguments import paths_at
from pipeline.frameworks.machinery.routers.declarations import VERBS, Callback, Endpoint, Maker, Plugin
from pipeline.resolve.program import Module, Unit
from pipeline.resolve.values import External, Found, Instance

_AUTOLOAD = ("@fastify/autoload", "fastify-autoload")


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

FRAMEWORK = Framework(packages="fastify @fastify/", declarations=[ROUTERS])
