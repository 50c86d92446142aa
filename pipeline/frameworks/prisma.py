"""Prisma's client. It is generated, with a member for each model, so `prisma.user.findMany()` uses the table `User`."""

import re

from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan

_METHODS = """findMany findUnique findUniqueOrThrow findFirst findFirstOrThrow create createMany createManyAndReturn
    update updateMany updateManyAndReturn upsert delete deleteMany count aggregate groupBy"""
_MODEL_METHOD = re.compile(r"\.?@?prisma/client.*(?:PrismaClient|TransactionClient).*\.([a-z]\w*)\.\w+")


def _link_tables(scan: Scan) -> None:
    for site in scan.code.named(_METHODS.split()):
        for name in scan.flow.callee_names(Term.at(site)):
            if found := _MODEL_METHOD.fullmatch(name):
                table = scan.findings.shared("table", found[1][0].upper() + found[1][1:])
                scan.findings.edge(site.enclosing, table, "depends_on", site)


FRAMEWORK = Framework(packages="@prisma/client .prisma/client", find=_link_tables)
