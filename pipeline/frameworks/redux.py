"""Redux Toolkit: a slice's action runs its reducer, and an endpoint of RTK Query is run by the hooks named after it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from extractors import expressions as ex
from extractors.facts import Role
from extractors.paths import nearest
from pipeline.dataflow.budget import BUDGET
from pipeline.dataflow.code import Site
from pipeline.dataflow.engine import Dataflow
from pipeline.dataflow.terms import Term, values_of
from pipeline.dataflow.texts import Text, is_partly_known
from pipeline.frameworks.machinery.framework import Framework, Scan
from pipeline.frameworks.machinery.http_clients import Sent, report_requests, sent
from pipeline.frameworks.machinery.object_literals import functions_of, properties
from pipeline.resolve.program import Symbol, Unit
from pipeline.resolve.rows import is_node

_PACKAGE = r"@reduxjs/toolkit/query[\w/]*"
_HOOKS = ("use{}Query", "useLazy{}Query", "use{}InfiniteQuery", "use{}Mutation")


class _Endpoint(NamedTuple):
    symbol: Symbol  # the property that defines it
    api: Term  # the call of `createApi` or `injectEndpoints`


def _find(scan: Scan) -> None:
    _link_slices(scan)
    _link_endpoints(scan)


def _link_slices(scan: Scan) -> None:
    """`slice.actions.add` runs the reducer `add`, and `slice.selectors.total` the selector."""
    flow = scan.flow
    functions: dict[str, dict[tuple[Unit, int, str], list[Symbol]]] = defaultdict(dict)
    for made in map(Term.at, scan.code.matching(r"@reduxjs/toolkit(/react)?\.createSlice")):
        for option, kept_in in (("reducers", "actions"), ("selectors", "selectors")):
            for held in (one for table in flow.select(made, f"0.{option}") for one in properties(flow, table)):
                parts = [one for value in held.values for one in properties(flow, value)]  # `reducer` and `prepare`
                found = [function for one in parts or [held] for function in functions_of(flow, one)]
                functions[held.name][made.unit, made.id, kept_in] = found
    for site, name, owner in _members_named(scan, list(functions)):
        for table in dict.fromkeys([owner, *flow.origins(owner)]):
            if type(member := table.expression) is ex.Member:
                for made in flow.origins(table.part(member.owner)):
                    for function in functions[name].get((made.unit, made.id, member.name), ()):
                        for source in _users(site):
                            scan.findings.runs(source, function, site)


def _members_named(scan: Scan, names: list[str]) -> Iterator[tuple[Site, str, Term]]:
    """The reads and calls of members with these names, each with the member's name and owner."""
    for role in (Role.READ, Role.CALL):
        for site in scan.code.named(names, role):
            term = Term.at(site).callee() if role == Role.CALL else Term.at(site)
            if type(member := term.expression) is ex.Member:
                yield site, member.name, term.part(member.owner)


def _users(site: Site) -> list[Symbol]:
    """A function that is kept in a variable is run by that, and so by whatever calls the variable."""
    holders = [one for one in Term.at(site).holders() if is_node(one)] if not Term.at(site).is_call else []
    return holders or [site.enclosing]


def _link_endpoints(scan: Scan) -> None:
    flow = scan.flow
    endpoints: dict[str, list[_Endpoint]] = defaultdict(list)
    for site in scan.code.named(["createApi", "injectEndpoints"]):
        api = Term.at(site)
        if not flow.calls(api, rf"{_PACKAGE}\..*"):
            continue
        builders = (function for given in flow.select(api, "0.endpoints") for function in flow.functions(given))
        tables = (table for builder in builders for table in values_of(builder))
        bases = _bases(flow, api)
        for held in (held for table in tables for held in properties(flow, table) if is_node(held.symbol)):
            endpoints[held.name].append(_Endpoint(held.symbol, api))
            for built in (origin for value in held.values for origin in flow.origins(value) if origin.is_call):
                _read_endpoint(scan, Site(built.unit, built.id, held.symbol, *built.position), bases)
    for name, candidates in endpoints.items():
        for site, owner in _uses(scan, name):
            _link_use(scan, site, owner, candidates)
    for site in scan.code.outside_calls(["prefetch", "usePrefetch"]) if endpoints else ():
        if receiver := Term.at(site).receiver():
            for name in flow.constants(Term.at(site).argument(0)):
                _link_use(scan, site, receiver.owner_of("util") or receiver, endpoints.get(name, []))


def _read_endpoint(scan: Scan, site: Site, bases: list[Text]) -> None:
    flow = scan.flow
    for option in (option for given in Term.at(site).arguments() for option in properties(flow, given)):
        for function in functions_of(flow, option):
            scan.findings.runs(site.enclosing, function, site)
            if option.name == "query" and function.kind in ("function", "method"):
                for result in values_of(function):
                    report_requests(scan, site, partial(_sent, flow, result, bases), asks_callers=False)
            for call in _base_query_calls(scan, function) if option.name == "queryFn" else ():
                for given in Term.at(call).arguments()[:1]:
                    report_requests(scan, call, partial(_sent, flow, given, bases), asks_callers=False)


def _base_query_calls(scan: Scan, function: Symbol) -> Iterator[Site]:
    """The calls of the base query, which a `queryFn` is given as its fourth parameter."""
    for parameter in function.definition.parameters[3:4]:
        for site in scan.code.named([parameter.name]):
            if site.unit is function.unit and Term.at(site).callee().expression == ex.Parameter(function.index, 3):
                yield site


def _sent(flow: Dataflow, result: Term, bases: list[Text]) -> Sent:
    """`query` returns a URL, or an object with the URL and the method."""
    is_object = any(origin.object_literal() for origin in flow.origins(result))
    return sent(flow, flow.field(result, "url") if is_object else [result], flow.field(result, "method"), bases)


def _lineage(flow: Dataflow, api: Term) -> list[Term]:
    """The calls that made an API, back to `createApi`."""
    calls = flow.origins(api)
    for call in islice(calls, BUDGET.nesting):  # the list grows meanwhile
        calls += flow.origins(call.receiver())
    return calls


def _bases(flow: Dataflow, api: Term) -> list[Text]:
    """The `baseUrl` of the API's base query. One that is a function is taken to wrap the nearest `fetchBaseQuery`."""
    queries = [query for call in _lineage(flow, api) for query in flow.select(call, "0.baseQuery")]
    made = [call for query in queries for call in flow.shallow_origins(query) if call.is_call]
    urls = [url for call in made for url in flow.select(call, "0.baseUrl 0.baseURL 0.0.baseUrl")]
    if not urls and queries:
        sites = list(flow.code.matching(rf"{_PACKAGE}\.fetchBaseQuery"))
        near = nearest(sites, queries[0].unit.path, lambda site: site.unit.path) if sites else []
        urls = flow.select(Term.at(near[0]), "0.baseUrl") if len(near) == 1 else []
    return [text for url in urls for text in flow.texts(url) if is_partly_known(text)]


def _uses(scan: Scan, name: str) -> Iterator[tuple[Site, Term]]:
    """The places that take an endpoint's hook, or `endpoints.<name>`, from an API, each with that API."""
    hooks = [form.format(name[:1].upper() + name[1:]) for form in _HOOKS]
    for site, spelled, owner in _members_named(scan, [*hooks, name]):
        if api := owner if spelled in hooks else owner.owner_of("endpoints"):
            yield site, api


def _link_use(scan: Scan, site: Site, owner: Term, candidates: list[_Endpoint]) -> None:
    made = {(call.unit, call.id) for call in _lineage(scan.flow, owner)}
    fitting = [one for one in candidates if (one.api.unit, one.api.id) in made]
    related = (one for one in candidates if any((call.unit, call.id) in made for call in _lineage(scan.flow, one.api)))
    fitting = fitting or list(related)
    for source in _users(site) if len(fitting) == 1 else ():
        scan.findings.runs(source, fitting[0].symbol, site)


FRAMEWORK = Framework(packages="@reduxjs/toolkit", find=_find)
