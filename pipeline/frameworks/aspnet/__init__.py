"""ASP.NET Core: its routes, what runs around them, its services, and Razor's pages and views."""

from pipeline.frameworks.aspnet import conventions
from pipeline.frameworks.aspnet.middleware import link_middleware
from pipeline.frameworks.aspnet.razor import read_pages
from pipeline.frameworks.aspnet.routes import CONTROLLERS, MINIMAL_APIS
from pipeline.frameworks.aspnet.services import link_hosts, link_services
from pipeline.frameworks.machinery.framework import Framework, Scan


def _find(scan: Scan) -> None:
    """All but minimal APIs is looked for in every program, since implicit usings may hide the namespace."""
    if scan.code.mentions("Microsoft.AspNetCore", "RouteGroupBuilder"):
        MINIMAL_APIS.apply(scan)
    read_pages(scan)
    link_services(scan)
    link_hosts(scan)
    conventions.link_validators(scan)
    scan.after_routes(link_middleware)


FRAMEWORK = Framework(declarations=[CONTROLLERS, *conventions.DECLARATIONS], find=_find)
