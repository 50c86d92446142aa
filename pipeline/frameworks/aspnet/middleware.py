"""What ASP.NET runs for a request besides its handler: middleware, global filters, the controller and the model."""

from pipeline.dataflow.code import Site
from pipeline.dataflow.terms import Term
from pipeline.frameworks.aspnet.services import named_types
from pipeline.frameworks.machinery.conventions import run_members, run_parameters
from pipeline.frameworks.machinery.framework import Scan
from pipeline.frameworks.machinery.types import are_deployed_together, own_classes
from pipeline.resolve.program import Symbol

_ADDERS = ("UseMiddleware", "AddExceptionHandler", "AddScheme", "AddEndpointFilter")


def link_middleware(scan: Scan) -> None:
    """Each counts for every route of its application, since branches of the pipeline are not told apart."""
    code, added = scan.code, dict[Symbol, Site]()
    adders = ["Add", "AddService"] if "aspnet" in scan.routes.frameworks() else []
    calls = ((site, Term.at(site)) for site in code.outside_calls(adders))
    filters = [site for site, call in calls if (owner := call.receiver()) and owner.owner_of("Filters")]
    for site in (*code.outside_calls(_ADDERS), *filters):
        for cls in own_classes(*named_types(scan, Term.at(site))):
            scan.findings.entry_point(cls, "middleware")
            run_members(scan, cls, "Invoke(Async)?", "middleware")
            added |= {} if code.is_test(site) else {cls: site}
    for route, url in scan.routes.served("aspnet"):
        if route.handler and route.handler.kind == "method" and route.handler.parent:
            scan.findings.runs(route.node(url), route.handler.parent, route.site)
        for cls, site in added.items():
            if are_deployed_together(code, site.enclosing, route.site.enclosing):
                scan.findings.runs(route.node(url), cls, site)
    run_parameters(scan, "aspnet")
