"""TanStack Query, which calls the functions in the options of a query or mutation."""

from collections import defaultdict

from extractors.facts import Role
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.object_literals import functions_of, properties
from pipeline.frameworks.react.data_hooks import connect, default_fetchers
from pipeline.resolve.program import Symbol
from pipeline.resolve.rows import is_node

_PACKAGE = r"(?:react-query|@tanstack/(?:\w+-query[\w-]*|query-core))"
_TRIGGERS = ("mutate", "mutateAsync")


def _connect_query_functions(scan: Scan) -> None:
    flow = scan.flow
    shared = default_fetchers(flow, rf"{_PACKAGE}\.QueryClient", Role.CALL, "0.defaultOptions.queries.queryFn")
    for site in scan.code.matching(rf"{_PACKAGE}\.use(?:Suspense)?(?:Infinite)?Query"):
        connect(flow, site, flow.select(Term.at(site), "0.queryFn 1") or shared)


def _option_functions(flow: Dataflow, call: Term) -> list[Symbol]:
    options = (one for given in call.arguments() for one in properties(flow, given))
    return [function for option in options for function in functions_of(flow, option)]


def _run_shared_options(scan: Scan) -> None:
    """Options that are kept in a variable, as in `const carts = queryOptions({ queryFn })`, run when that is used."""
    for site in scan.code.matching(rf"{_PACKAGE}\.(?:query|infiniteQuery|mutation)Options"):
        call = Term.at(site)
        for holder in filter(is_node, call.holders()):
            for function in _option_functions(scan.flow, call):
                scan.findings.runs(holder, function, site)


def _run_returned_mutations(scan: Scan) -> None:
    """A hook may return several mutations, as in `return { logIn, signUp }`. Each runs for the code that takes it."""
    flow, returned = scan.flow, defaultdict(list)
    for site in scan.code.matching(rf"{_PACKAGE}\.useMutation"):
        results = (held for result in values_of(site.enclosing) for held in properties(flow, result))
        for held in (held for held in results if any(value.id == site.id for value in held.values)):
            returned[site.unit, site.id].append(held.name)
    names = {name for names in returned.values() for name in names}
    sites = (site for role in (Role.READ, Role.CALL) for site in scan.code.named({*names, *_TRIGGERS}, role))
    for site in sites if returned else ():
        term = Term.at(site).callee() if Term.at(site).is_call else Term.at(site)
        owner = next(filter(None, map(term.owner_of, _TRIGGERS)), term)
        for call in (origin for origin in flow.origins(owner) if (origin.unit, origin.id) in returned):
            for function in _option_functions(flow, call):
                scan.findings.runs(site.enclosing, function, site)


def _find(scan: Scan) -> None:
    _run_shared_options(scan)
    _run_returned_mutations(scan)


FRAMEWORK = Framework(packages="react-query @tanstack/", prepare=_connect_query_functions, find=_find)
