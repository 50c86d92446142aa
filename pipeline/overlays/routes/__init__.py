"""A program in, the routes that it serves out. Each reader tells one `Routers` what its frameworks declare."""

from collections.abc import Callable

from pipeline.overlays.code import Code
from pipeline.overlays.findings import Findings
from pipeline.overlays.routes.routers import Routers

READERS: tuple[Callable[[Code, Routers], None], ...] = ()


def find_routes(code: Code, findings: Findings) -> None:
    routers = Routers()
    for read in READERS:
        read(code, routers)
    routers.report(code, findings)
