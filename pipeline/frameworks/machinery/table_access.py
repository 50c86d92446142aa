"""Records that code reads or writes a table: a row of `table_access`, and a `depends_on` edge to the table's node."""

from collections.abc import Iterable

from pipeline.dataflow.code import Site
from pipeline.frameworks.machinery.framework import Scan
from pipeline.resolve.rows import nearest_node

READ, WRITE = "read", "write"


class KnownTables:
    """What the ORMs have learnt of a program's tables, for reading its SQL. Get it with `scan.shared`."""

    def __init__(self, scan: Scan) -> None:
        self.names: set[str] = set()  # in lower case
        self.entities: dict[str, list[str]] = {}  # the tables for `Pet` or `Pet:visits` in a language such as JPQL

    def named(self, name: str) -> list[str]:
        """The tables for a name in a query. One such as `Pet:visits` is a path from an alias, and no table itself."""
        return self.entities.get(name, [] if ":" in name else [name])


def record_access(scan: Scan, site: Site, tables: Iterable[str], *accesses: str) -> None:
    """Records each access to each table, unless the site is in a test. An empty name is passed over."""
    if scan.code.is_test(site):
        return
    findings, node = scan.findings, nearest_node(site.enclosing)
    place = {"path": site.unit.path, "line": site.line, "symbol": node.definition.symbol or site.unit.path}
    framework = findings.framework
    for name in filter(None, tables):
        for access in accesses:
            table = findings.shared("table", name)
            findings.edge(node, table, "depends_on", site)
            findings.row(
                "table_access", **place, table_name=name, access=access, framework=framework, node=node, target=table
            )
