"""MyBatis's annotations such as `@Select`, whose SQL names the tables that a method uses."""

import math

from extractors.facts import Role
from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import decorators_of
from pipeline.frameworks.machinery.framework import Framework, Scan

_PACKAGE = "org.apache.ibatis.annotations"


def _link_tables(scan: Scan) -> None:
    from extractors.infra.mybatis import STATEMENTS, tables_in  # it imports sqlglot, which is slow to load

    flow, findings, names = scan.flow, scan.findings, [statement.title() for statement in STATEMENTS]
    for method in dict.fromkeys(site.enclosing for site in scan.code.named(names, Role.DECORATOR)):
        for mark in decorators_of(method):
            if any(name.removeprefix(f"{_PACKAGE}.") in names for name in flow.callee_names(mark)):
                for table in tables_in(" ".join(flow.listed_constants(mark.argument(0, "value"))), math.inf):
                    findings.edge(method, findings.shared("table", table), "depends_on", Site.of(method))


FRAMEWORK = Framework(packages=_PACKAGE, find=_link_tables)
