"""TanStack Query, which calls the functions in the options of a query or mutation."""

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.object_literals import functions_of, properties
from pipeline.frameworks.react.data_hooks import connect, default_fetchers
from pipeline.resolve.rows import is_node

_PACKAGE = r"(?:react-query|@tanstack/(?:\w+-query[\w-]*|query-core))"


def _connect_query_functions(scan: Scan) -> None:
    flow = scan.flow
    shared = default_fetchers(flow, rf"{_PACKAGE}\.QueryClient", Role.CALL, "0.defaultOptions.queries.queryFn")
    for site in scan.code.matching(rf"{_PACKAGE}\.use(?:Suspense)?(?:Infinite)?Query"):
        connect(flow, site, flow.select(Term.at(site), "0.queryFn 1") or shared)


def _run_shared_options(scan: Scan) -> None:
    """Options that are kept in a variable, as in `const carts = queryOptions({ queryFn })`, run when that is used."""
    for site in scan.code.matching(rf"{_PACKAGE}\.(?:query|infiniteQuery|mutation)Options"):
        call = Term.at(site)
        options = [one for given in call.arguments() for one in properties(scan.flow, given)]
        for holder in filter(is_node, call.holders()):
            for function in (function for option in options for function in functions_of(scan.flow, option)):
                scan.findings.runs(holder, function, site)


FRAMEWORK = Framework(packages="react-query @tanstack/", prepare=_connect_query_functions, find=_run_shared_options)
