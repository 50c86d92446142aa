"""Links and calls that change the page in; `navigates_to` edges, and the links that lead nowhere, out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from extractors import expressions as ex
from extractors.facts import Op, Role
from extractors.languages.typescript.objects import ANCHOR
from pipeline.frameworks.code import Site
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.frontends.addresses import Address, read_address
from pipeline.frameworks.frontends.nextjs import package_folder
from pipeline.frameworks.frontends.pages import Page
from pipeline.frameworks.frontends.react_router import PACKAGE
from pipeline.frameworks.frontends.tanstack_router import PACKAGE as TANSTACK
from pipeline.frameworks.frontends.tracing import ComponentTracer
from pipeline.frameworks.strings import Strings, spell
from pipeline.frameworks.tracing import Term

_LINK = rf"(?:{PACKAGE}|{TANSTACK})\.(?:Link|NavLink|Navigate|Redirect)|next/link|react-router-bootstrap\.LinkContainer"
_GOES_BY_OPTIONS = rf"{TANSTACK}\.(?:useNavigate|redirect|useRouter\.navigate|createFileRoute\.useNavigate)"
_LOADS = r"(?:window\.)?location\.(?:assign|replace)"
_GOES = (
    rf"{PACKAGE}\.(?:useNavigate|redirect|redirectDocument|replace)|next/navigation\.(?:redirect|permanentRedirect)"
    rf"|(?:{PACKAGE}\.(?:useHistory|browserHistory|hashHistory)|next/(?:router|navigation)(?:\.useRouter|\.NextRouter)?"
    r"|history(?:\.create\w+History|/create\w+History)|react-router-redux|connected-react-router)\.(?:push|replace)"
    rf"|{_LOADS}"
)
_SERVED_OTHERWISE = re.compile(r"^/api(/|$)|\.\w{2,5}$")  # by a route, or as a file


def find_links(tracer: ComponentTracer, pages: Sequence[Page], findings: Findings) -> None:
    apps: dict[str, list[tuple[re.Pattern[str], Page]]] = defaultdict(list)
    for page in pages:
        apps[package_folder(tracer.code, page.site.unit.path)].append((page.matcher(), page))
    strings = Strings(tracer)
    for site, target in _links(tracer):
        is_props = tracer.is_element(Term.at(site)) or tracer.reaches(Term.at(site), _GOES_BY_OPTIONS)
        has_base = type(site.expression) is not ex.Call or tracer.reaches(Term.at(site), _LOADS)  # no router adds it
        read = partial(_addresses, strings, target, is_props)
        for addresses, at in tracer.credited(site, read, lambda found: not any(one.is_open for one in found)):
            own = apps.get(package_folder(tracer.code, at.unit.path))
            # A library of components links to the pages of the only application; of several, it is not known which.
            served = own or (next(iter(apps.values())) if len(apps) == 1 else [])
            for address in addresses if served and not tracer.is_test(at) else ():
                url = _link_path(address.url)
                base = f"/{served[0][1].base.strip('/')}".rstrip("/") if has_base else ""
                if address.url and not address.is_relative and f"{url}/".startswith(f"{base}/"):
                    _report(url.removeprefix(base), served, at, findings)


def _link_path(url: str) -> str:
    """A link may spell its page's parameters, as `/posts/[id]` and `/posts/:id` do."""
    return re.sub(r"(?<=/):(\w+)|\[+(?:\.\.\.)?([\w-]+)\]+", lambda found: f"{{{found[1] or found[2]}}}", url).rstrip(
        "/"
    )


def _links(tracer: ComponentTracer) -> Iterator[tuple[Site, Term]]:
    code = tracer.code
    yield from ((site, Term.at(site)) for site in code.named([ANCHOR], Role.READ))
    # React Router also hands `history` to a page as a prop, which has no type.
    pushes = code.named(["push", "replace"]) if code.mentions("react-router") else ()
    handed = [site for site in pushes if _is_history_prop(Term.at(site).receiver())]
    calls = tracer.reaching(f"{_GOES}|{_GOES_BY_OPTIONS}")
    for site in dict.fromkeys([*tracer.reaching(_LINK, Role.RENDERS), *calls, *handed]):
        if target := Term.at(site).argument(0):
            yield site, target


def _is_history_prop(receiver: Term | None) -> bool:
    if receiver is None or receiver.expression[:3:2] != (Op.MEMBER, "history"):
        return False
    owner = receiver.unit.expressions[receiver.expression[1]]
    return bool(type(owner) is ex.Parameter or owner[:3:2] == (Op.MEMBER, "props"))


def _addresses(strings: Strings, target: Term, is_props: bool) -> list[Address]:
    field = strings.tracer.field
    given, awaits = [target], False
    if is_props:
        given = field(target, "to") or field(target, "href")
        awaits = not given  # they may be spread from the wrapper's own
    terms = [one for term in given for one in field(term, "pathname") or [term]]
    texts = [text for term in terms for text in strings.fold(term) if not re.match(r"\w+:|//|\{\w+\}.", spell(text))]
    return [Address("")] if awaits else list(filter(None, map(read_address, texts)))


def _report(url: str, served: list[tuple[re.Pattern[str], Page]], at: Site, findings: Findings) -> None:
    """A page for every URL is what a dead link shows."""
    matching = [page for pattern, page in served if pattern.fullmatch(url) and not page.matches_everything]
    best = max((page.precedence() for page in matching), default=None)
    for page in matching:
        if page.precedence() == best and not page.is_redirect:
            findings.edge(at.enclosing, page.identity, "navigates_to", at)
    if not matching and not _SERVED_OTHERWISE.search(url):
        possible = re.compile("[^/]+".join(map(re.escape, re.split(r"\{\w+\}", url)[:8])))
        candidates = {page.url for _, page in served if "{" in url and possible.fullmatch(page._replace(base="").url)}
        reason = "dynamic_value" if candidates else "no_such_page"
        findings.unresolved(at, url or "/", "navigates_to", reason, sorted(candidates))
