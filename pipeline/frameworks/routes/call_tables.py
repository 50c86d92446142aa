"""The rows in which a framework whose routers are values is described.

A *place* says where in a call something is, as alternatives of which the first that is present counts:

    0, -1, prefix   an argument by position, from the end, or by keyword
    1:              each positional argument from that one on
    1.prefix        a field of that argument
"""

from collections.abc import Sequence
from typing import NamedTuple

VERBS = "get post put patch delete head options trace connect"


class Maker(NamedTuple):
    """A call that makes a router."""

    pattern: str  # of its whole external name
    prefix: str = ""
    parent: str = ""  # a router that it wraps


class Group(NamedTuple):
    """A method that returns a router under its receiver."""

    names: str
    prefix: str = "0"
    is_path: bool = False  # the prefix is the whole path, so its routes give none


class Mount(NamedTuple):
    """A method that puts other routers under its receiver."""

    names: str
    child: str
    prefix: str = ""
    replaces_own: bool = False  # a prefix that is given stands in for the child's own
    through_wrappers: bool = False  # the child may be wrapped in middleware, which may strip a prefix


class Callback(NamedTuple):
    """A method that calls a function with a router under its receiver."""

    names: str
    function: str
    prefix: str = ""


class Endpoint(NamedTuple):
    """A method that declares a route. Without a place for its handler, it is a decorator."""

    names: str
    path: str = "0"  # empty where the router has the whole path
    handler: str = "-1"
    methods: str = ""
    default: str = ""  # the HTTP method where none is given; otherwise the call's name ends in it
    is_chain: bool = False  # the handler's place holds calls that pair methods with handlers: `get(a).post(b)`


class Framework(NamedTuple):
    name: str
    packages: str  # how its external names start
    types: str  # a pattern for the whole external names of its routers' types
    makers: Sequence[Maker] = ()
    rows: Sequence[Group | Mount | Callback | Endpoint] = ()
    chains: str = ""  # the methods that return their receiver, or `*` for all but the groups
    limiter: str = ""  # the method that lists a route's HTTP methods, anywhere in the chain that declares it
    attributes: str = ""  # a pattern for the external names of attributes that make a function a route
    has_queries: bool = False  # a path may go on with `?` and its query's parameters
    has_methods: bool = False  # a path may follow a method and a host, as in `GET example.com/a`

    def rows_named(self, name: str) -> list[Group | Mount | Callback | Endpoint]:
        return [row for row in self.rows if name in row.names.split()]
