"""A program in, the routes that it serves out. Each reader tells one `Routers` what its frameworks declare."""

from collections.abc import Callable

from pipeline.frameworks.code import Code
from pipeline.frameworks.findings import Findings
from pipeline.frameworks.routes.calls import read_calls
from pipeline.frameworks.routes.controllers import read_controllers
from pipeline.frameworks.routes.django import read_django
from pipeline.frameworks.routes.nextjs import read_nextjs
from pipeline.frameworks.routes.rails import read_rails
from pipeline.frameworks.routes.routers import Routers
from pipeline.frameworks.routes.sinatra import read_sinatra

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
