"""A program in, the routes that it serves out. Each reader tells one `Routers` what its frameworks declare."""

from collections.abc import Callable

from pipeline.overlays.code import Code
from pipeline.overlays.findings import Findings
from pipeline.overlays.routes.calls import read_calls
from pipeline.overlays.routes.controllers import read_controllers
from pipeline.overlays.routes.django import read_django
from pipeline.overlays.routes.nextjs import read_nextjs
from pipeline.overlays.routes.rails import read_rails
from pipeline.overlays.routes.routers import Routers
from pipeline.overlays.routes.sinatra import read_sinatra

READERS: tuple[Callable[[Code, Routers], None], ...] = (
    read_calls,
    read_controllers,
    read_django,
    read_nextjs,
    read_rails,
    read_sinatra,
)


def find_routes(code: Code, findings: Findings) -> None:
    routers = Routers()
    for read in READERS:
        read(code, routers)
    routers.report(code, findings)
