"""The entries with which a `RouterApi` describes a router's methods.

`names` are method names with spaces between them. Every field that says where an argument is holds a selector.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term
from pipeline.resolve.program import Symbol

if TYPE_CHECKING:
    from pipeline.frameworks.machinery.routers.handlers import Handlers, Operation

VERBS = "get post put patch delete head options trace connect"


def verb_ending(name: str) -> str | None:
    """The HTTP method that a name ends in: `GET` for `get`, `MapGet` and `MethodGet`."""
    return next((verb.upper() for verb in VERBS.split() if name.lower().endswith(verb)), None)


class Maker(Struct, frozen=True):
    """A call that makes a router."""

    pattern: str  # for its whole external name
    prefix: str = ""  # where the call gives a prefix for all of the router's paths
    parent: str = ""  # a router that the new one is put under
    middleware: str = ""  # where it gives functions that run for each of its routes


class Group(Struct, frozen=True):
    """A method that returns a new router under its receiver."""

    names: str
    prefix: str = "0"  # where the call gives the new router's prefix
    is_path: bool = False  # the prefix is the whole path, so the routes of the group give none
    middleware: str = ""  # where it gives functions that run for each route of the group


class Mount(Struct, frozen=True):
    """A method that puts other routers under its receiver."""

    names: str
    child: str  # where the call gives the routers
    prefix: str = ""  # where it gives the prefix that they are put under
    replaces_own: bool = False  # a prefix that is given takes the place of the child's own
    middleware: str = ""  # where it gives functions that run for each of the child's routes
    # The external name of middleware that takes a prefix off the path. In `mux.Handle("/api/", r)`, the routes of `r`
    # must spell `/api` themselves. With `http.StripPrefix("/api", r)` they need not. If this is set, the child is also
    # looked for inside any other middleware.
    prefix_stripper: str = ""


class Middleware(Struct, frozen=True):
    """A method that adds functions which run for every route on or under its receiver.

    Without a selector for the functions, it is a decorator. A method may be both this and another entry.
    """

    names: str
    functions: str = "0:"
    path: str = ""  # where the call may give a path, to which the functions are then limited


class Plugin(NamedTuple):
    """A function that a `Callback` calls with a router as its first argument."""

    function: Symbol
    prefix: str = ""  # added to the callback's
    keeps_prefix: bool = True  # otherwise it gets the receiver itself, whatever prefix the call gives
    takes_arguments: bool = False  # its further parameters get the further arguments of the call
    is_certain: bool = False  # it gets a router even if nothing is known of the receiver


def _plain_plugins(flow: Dataflow, call: Term, given: Term) -> list[Plugin]:
    return [Plugin(function) for function in flow.functions(given)]


class Callback(Struct, frozen=True):
    """A method that calls a function with a router under its receiver."""

    names: str
    function: str  # where the call gives the function
    prefix: str = ""  # where it gives the new router's prefix
    plugins: Callable[[Dataflow, Term, Term], list[Plugin]] = _plain_plugins  # given the call and that argument
    trusts_type: bool = False  # a function whose parameter has a router's type gets one even from an unknown receiver


class Endpoint(Struct, frozen=True):
    """A method that declares a route. Without a selector for the handler, it is a decorator."""

    names: str
    path: str = "0"  # empty if the router has the whole path
    handler: str = "-1"  # the last argument, unless the method is a decorator
    methods: str = ""  # where the call lists its HTTP methods
    default: str = ""  # the HTTP method if the call lists none; if empty, the name gives it, as `MapGet` gives GET
    middleware: str = ""  # where it gives functions that run before the handler, besides its positional arguments
    name: str = ""  # where it names the route; a route without a name gets its handler's
    # Reads a handler argument that gives the HTTP methods too, such as `get(a).post(b)`.
    operations: "Callable[[Handlers, Term], list[Operation]] | None" = None
