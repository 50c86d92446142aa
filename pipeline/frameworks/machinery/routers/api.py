"""`RouterApi`, which declares how a framework's routers are made and used. Its entries are in `declarations`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from pipeline.dataflow.engine import Dataflow
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.path_syntax import PathSyntax
from pipeline.frameworks.machinery.routers.declarations import Callback, Endpoint, Group, Maker, Middleware, Mount
from pipeline.resolve.program import Symbol

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.routers.handlers import Operation


def _only_a_path(pattern: str) -> tuple[str | None, str]:
    return None, pattern


class RouterApi(Struct, frozen=True, eq=False, kw_only=True):
    """Declares how a framework's routers are made and used."""

    syntax: PathSyntax
    types: str  # a pattern for the whole external names of the routers' types
    makers: Sequence[Maker] = ()
    methods: Sequence[Group | Mount | Callback | Endpoint] = ()  # of those with one name, the first that fits counts
    middleware: Sequence[Middleware] = ()
    chains: str = ""  # the methods that return their receiver, or `*` for all but the groups
    limiter: str = ""  # the method that lists a route's HTTP methods, anywhere in the chain that declares the route
    attributes: str = ""  # a pattern for the external names of attributes that make a function a route
    split: Callable[[str], tuple[str | None, str]] = _only_a_path  # a route's pattern into its HTTP method and path
    handler_makers: str = ""  # methods that make a handler of their receiver, as `f.bind(this)` does
    handler_method: str = ""  # the method that is called on a handler that is an object
    # Reads a handler that is a class, given the HTTP methods that the route allows.
    class_operations: "Callable[[Dataflow, Symbol, list[str]], list[Operation]] | None" = None

    def methods_named(self, name: str) -> list[Group | Mount | Callback | Endpoint]:
        return [method for method in self.methods if name in method.names.split()]

    def apply(self, scan: Scan) -> None:
        """Routers of several frameworks may be mounted on each other, so all are made known before any is read."""
        from pipeline.frameworks.machinery.routers.reader import RouteReader  # loaded only if a program needs it

        reader = scan.shared(RouteReader)
        reader.register(self)
        scan.later(lambda _: reader.read(self))
