"""Puts the pages of React Router, wouter and TanStack Router under the base path that their router is given."""

from collections import defaultdict

from extractors.facts import Role
from pipeline.frameworks.frontends.nextjs import package_folder
from pipeline.frameworks.frontends.pages import Page
from pipeline.frameworks.frontends.react_router import PACKAGE
from pipeline.frameworks.frontends.tanstack_router import PACKAGE as TANSTACK
from pipeline.frameworks.frontends.tracing import ComponentTracer
from pipeline.frameworks.strings import Strings
from pipeline.frameworks.tracing import Term

_SETTINGS = (  # what makes the router, how it is used, the argument with the options, and the option
    (rf"{PACKAGE}\.(?:Browser|Hash)Router", Role.RENDERS, 0, "basename"),
    (rf"{PACKAGE}\.create(?:Browser|Hash)Router", Role.CALL, 1, "basename"),
    (r"wouter\.Router", Role.RENDERS, 0, "base"),
    (rf"{TANSTACK}\.createRouter", Role.CALL, 0, "basepath"),
)


def under_base_paths(tracer: ComponentTracer, pages: list[Page]) -> list[Page]:
    """A base path counts where all routers of a package agree on it."""
    strings = Strings(tracer)
    bases: dict[str, set[str]] = defaultdict(set)
    for names, role, position, option in _SETTINGS if pages else ():
        for site in tracer.reaching(names, role):
            if not tracer.is_test(site):
                given = tracer.field(Term.at(site).argument(position), option)
                texts = [text.strip("/") for term in given for text in strings.constants(term)]
                bases[package_folder(tracer.code, site.unit.path)].update(texts or [""])
    agreed = {folder: texts.pop() for folder, texts in bases.items() if len(texts) == 1}
    return [page._replace(base=agreed.get(package_folder(tracer.code, page.site.unit.path), "")) for page in pages]
