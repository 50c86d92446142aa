"""`Framework`, which describes one framework or library, and `Scan`, which its declarations and hooks work on."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from pipeline.dataflow.code import Code
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.rules import Rules
from pipeline.frameworks.machinery.findings import Findings
from pipeline.frameworks.machinery.pages import PageTable
from pipeline.frameworks.machinery.route_table import RouteTable

T = TypeVar("T")
Hook = Callable[["Scan"], None]


class Declaration(Protocol):
    """A description of something that a framework does, with the means to find it in a program."""

    def apply(self, scan: "Scan") -> None: ...


class Framework(Struct, frozen=True, kw_only=True):
    """Each module in `pipeline/frameworks` has one, called `FRAMEWORK`."""

    # How its external names start, with spaces between them. A program that uses none is not searched.
    # Without any, every program is.
    packages: str = ""
    rules: Rules = Rules()  # what its functions do to values
    declarations: Sequence[Declaration] = ()
    prepare: Hook | None = None  # runs before any framework's search, to add callers to the engine
    find: Hook | None = None  # finds whatever no declaration describes

    def is_used(self, code: Code) -> bool:
        return not self.packages or code.mentions(*self.packages.split())


class Scan:
    """One search of one program by all the frameworks that it uses."""

    def __init__(self, code: Code, frameworks: Sequence[Framework]) -> None:
        self.code = code
        self.flow = Dataflow(code, [framework.rules for framework in frameworks])
        self.findings, self.routes, self.pages = Findings(), RouteTable(), PageTable(code)
        self.deferred: list[Hook] = []
        self._declarations = [one for framework in frameworks for one in framework.declarations]
        self._shared: dict[Callable[[Scan], Any], Any] = {}

    def later(self, hook: Hook) -> None:
        """Runs a hook once every framework has searched, for work that needs what the others found."""
        self.deferred.append(hook)

    def after_routes(self, hook: Hook) -> None:
        """Runs a hook once all routes have their URLs. That is after `later`, whose hooks read the routers."""
        self.later(lambda scan: scan.later(hook))

    def shared(self, make: "Callable[[Scan], T]") -> T:
        """The result of `make(scan)`, which is computed once. It holds what a framework learns of the whole program."""
        if make not in self._shared:
            self._shared[make] = make(self)
        made: T = self._shared[make]
        return made

    def declared(self, kind: type[T]) -> list[T]:
        """The declarations of one kind, from all the frameworks that the program uses."""
        return [one for one in self._declarations if isinstance(one, kind)]
