"""React Query's hooks, which call their query function with their key."""

from extractors.facts import Role
from pipeline.dataflow.terms import Term
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.react.data_hooks import connect, default_fetchers

_PACKAGE = r"(?:@tanstack/)?react-query"


def _connect_query_functions(scan: Scan) -> None:
    flow = scan.flow
    shared = default_fetchers(flow, rf"{_PACKAGE}\.QueryClient", Role.CALL, "0.defaultOptions.queries.queryFn")
    for site in scan.code.matching(rf"{_PACKAGE}\.use(?:Suspense)?(?:Infinite)?Query"):
        connect(flow, site, flow.select(Term.at(site), "0.queryFn 1") or shared)


FRAMEWORK = Framework(packages="react-query @tanstack/react-query", prepare=_connect_query_functions)
