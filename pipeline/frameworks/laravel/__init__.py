"""Laravel and Lumen: routes, Eloquent, jobs and events, Blade's views, and what they run by convention."""

from pipeline.dataflow.rules import Effect, Rules
from pipeline.frameworks.laravel import conventions, eloquent, messages, requests
from pipeline.frameworks.laravel.routes import read_routes
from pipeline.frameworks.laravel.views import link_views
from pipeline.frameworks.machinery.conventions import run_parameters
from pipeline.frameworks.machinery.framework import Framework, Scan


def _find(scan: Scan) -> None:
    read_routes(scan)
    conventions.link_conventions(scan)
    messages.link_messages(scan)
    scan.after_routes(lambda scan: run_parameters(scan, "laravel"))
    scan.after_routes(link_views)
    scan.after_routes(requests.link_requests)


FRAMEWORK = Framework(
    packages="Illuminate. Laravel. Route.",
    rules=Rules(functions={Effect.SAME: "base_path url secure_url", Effect.FALLBACK: "module_path"}),
    declarations=[*conventions.DECLARATIONS, eloquent.MODELS, requests.HTTP],
    find=_find,
)
