"""MyBatis's annotations such as `@Select`, whose SQL names the tables that a method uses."""

import math
import re

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import decorators_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.table_access import record_access

_PACKAGE = "org.apache.ibatis.annotations"
_TAG = re.compile(r"</?(?:script|if|where|set|trim|foreach|choose|when|otherwise|bind)\b[^<>]*>")


def _link_tables(scan: Scan) -> None:
    from extractors.infra.mybatis import STATEMENTS, tables_in  # it imports sqlglot, which is slow to load

    flow, names = scan.flow, [statement.title() for statement in STATEMENTS]
    for method in dict.fromkeys(site.enclosing for site in scan.code.named(names, Role.DECORATOR)):
        for mark in decorators_of(method):
            if any(name.removeprefix(f"{_PACKAGE}.") in names for name in flow.callee_names(mark)):
                sql = " ".join(flow.listed_constants(mark.argument(0, "value")))
                for table, access in tables_in(_TAG.sub(" ", sql), math.inf):
                    record_access(scan, Site.of(method), [table], access)


FRAMEWORK = Framework(packages=_PACKAGE, find=_link_tables)
