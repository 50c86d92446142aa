"""`Orm`, with which a framework declares its models and the methods that read and write them."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.orm.calls import link_calls
from pipeline.frameworks.machinery.orm.generic_code import settle_open_uses
from pipeline.frameworks.machinery.orm.held import Held
from pipeline.frameworks.machinery.orm.mapping import Mapping


class Orm(Struct, frozen=True, kw_only=True):
    """Declares an ORM. Lists of methods are strings with spaces between the names."""

    define: Callable[[Mapping], None]  # adds the models and their relations
    reads: str = ""  # methods of a query
    writes: str = ""  # likewise; a method may be in both
    row_reads: str = ""  # methods of an instance
    row_writes: str = ""
    gives_row: str = ""  # methods of a query that return an instance
    links: str = ""  # methods of a many-to-many relation that write only the join table
    holders: str = ""  # a pattern for generic types that are a query of their first argument
    class_is_query: bool = False  # as in `Post.where(...)`
    # What the library's own forms hold, such as `getRepository(User)`. It is asked first.
    special: Callable[[Mapping, Term], Held | None] | None = None
    # The paths of relations that a query's call names, such as `["author", "team"]`.
    joins: Callable[[Mapping, Term], Iterable[list[str]]] | None = None
    find: Callable[[Mapping], None] | None = None  # finds further uses

    def apply(self, scan: Scan) -> None:
        mapping = Mapping(scan, self)
        self.define(mapping)
        if mapping.tables:
            link_calls(mapping)
            if self.find:
                self.find(mapping)
            settle_open_uses(mapping)
