"""What is passed as a callback in; the functions that get the router out, each with a prefix of its own."""

import posixpath
from typing import NamedTuple

from extractors import expressions as ex
from extractors.expressions import Space
from extractors.facts import Op
from pipeline.frameworks.routes.call_arguments import Arguments
from pipeline.frameworks.strings import is_constant, spell
from pipeline.frameworks.tracing import Term
from pipeline.resolve.program import Module, Symbol, Unit
from pipeline.resolve.values import Found

_AUTOLOAD = ("@fastify/autoload", "fastify-autoload")


class Plugin(NamedTuple):
    function: Symbol
    prefix: str = ""
    keeps_prefix: bool = True  # `fastify-plugin` makes a plugin share its parent's scope
    is_autoloaded: bool = False


def _folder_prefix(folder: str) -> str:
    """`_id` is `:id`, and `__from-__to` is `:from-:to`."""
    if "__" in folder:
        return folder.replace("__", ":")
    return f":{folder[1:]}" if folder.startswith("_") else folder


class Plugins:
    def __init__(self, arguments: Arguments) -> None:
        self.arguments, self.tracer = arguments, arguments.tracer
        self.evaluator = self.tracer.evaluator

    def of(self, call: Term, given: Term) -> list[Plugin]:
        if any(name.startswith(_AUTOLOAD) for name in self.tracer.external(given)):
            return self._autoloaded(call)
        return self._functions(given)

    def _functions(self, given: Term) -> list[Plugin]:
        found = [Plugin(function) for function in self.tracer.functions(given)]
        for origin in () if found else self.tracer.origins(given):
            value = self.evaluator.value(origin.unit, origin.id)
            modules = [item for item in (value, *getattr(value, "arguments", ())) if type(item) is Module]
            if modules and modules[0].scopes:  # also the promise that `import()` gives
                found += self._exported(modules[0].scopes[0].unit)
            elif any(name.startswith("fastify-plugin") for name in self.tracer.api(origin)):
                found += [Plugin(inner, keeps_prefix=False) for inner in self.tracer.functions(origin.argument(0))]
        return found

    def _exported(self, unit: Unit) -> list[Plugin]:
        exported = self.evaluator.modules.as_value(unit.module, unit)
        if type(exported) is not Found:
            return []
        if (symbol := exported.symbols[0]).definition.parameters:
            return [Plugin(symbol)]
        values = (Term(symbol.unit, value) for value in symbol.definition.values)
        return [
            plugin for value in values if type(value.expression) is not ex.Module for plugin in self._functions(value)
        ]

    def _autoloaded(self, call: Term) -> list[Plugin]:
        """Each file under the folder is a plugin whose prefix is its own folder, or its `autoPrefix`."""
        found = []
        prefixes = self.arguments.texts(call, "1.options.prefix")
        shared = [spell(text) for text in prefixes if is_constant(text)][:1]
        flags = self.arguments.find(call, "1.dirNameRoutePrefix")
        by_folder = not any(flag.expression[::2] == (Op.LITERAL, "false") for flag in flags)
        for text in self.arguments.texts(call, "1.dir"):
            below = spell(text).rpartition("}")[2].strip("/")  # the hole is the folder of the file
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(call.unit.path), below)) + "/"
            for unit in self._loaded(folder) if below else ():
                steps = unit.path.removeprefix(folder).split("/")[:-1] if by_folder else []
                own = self._auto_prefix(unit) or list(map(_folder_prefix, steps))
                prefix = "/".join([*shared, *own])
                found += [plugin._replace(prefix=prefix, is_autoloaded=True) for plugin in self._exported(unit)]
        return found

    def _loaded(self, folder: str) -> list[Unit]:
        """An index file stands for the other files of its folder."""
        units = self.tracer.code.units
        paths = [path for path in units if path.startswith(folder) and not self.evaluator.program.is_test(path)]
        indexes = {posixpath.dirname(path): path for path in paths if posixpath.basename(path).startswith("index.")}
        return [units[path] for path in paths if indexes.get(posixpath.dirname(path), path) == path]

    def _auto_prefix(self, unit: Unit) -> list[str]:
        found = self.evaluator.modules.member(unit.module, "autoPrefix", Space.VALUE, unit)
        values = found.symbols[0].definition.values if type(found) is Found else []
        return [unit.expressions[value][2] or "" for value in values[:1] if type(unit.expressions[value]) is ex.Literal]
