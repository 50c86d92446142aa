"""Builds the explorer's ASGI application."""

import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field
from starlette.applications import Starlette

from pipeline.errors import CodelakeError, InputError, LimitError, UsageError
from pipeline.logs import describe_failure
from pipeline.query.guard.slots import BusyError
from pipeline.query.reader import Reader
from pipeline.trends.measurer import Measurer
from pipeline.web.access import Access
from pipeline.web.highlight import highlight
from pipeline.web.layout import lay_out
from pipeline.web.routes import (
    charts,
    console,
    dependencies,
    documents,
    files,
    flows,
    history,
    hotspots,
    maps,
    neighbourhood,
    overview,
    rules,
    search,
    symbols,
    trends,
)

_STATIC = Path(__file__).with_name("static")
_ROUTES = (
    *(overview, maps, search, symbols, neighbourhood, files, documents, flows),
    *(history, trends, charts, dependencies, hotspots, rules, console),
)
_STATUS = {UsageError: 400, InputError: 409, BusyError: 429, LimitError: 422}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}


class Problem(BaseModel):
    detail: str
    candidates: list[symbols.Candidate] = Field(default=[], description="The symbols that a name may mean.")


def build_app(lake: str | Path, access: Access, agents: Starlette | None = None) -> FastAPI:
    """The routes of `agents`, the MCP server, are served behind the same checks as the explorer's own."""
    app = FastAPI(title="codelake", version=version("codelake"), docs_url=None, redoc_url=None, lifespan=_warming)
    app.state.reader, app.state.access, app.state.measurer = Reader(lake), access, Measurer()
    for view in _ROUTES:
        app.include_router(view.router, prefix="/api", responses={"4XX": {"model": Problem}})
    if agents:
        app.include_router(APIRouter(routes=agents.routes, lifespan=agents.router.lifespan_context))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.get("/", include_in_schema=False)(_page)
    app.middleware("http")(_guard)
    for kind in (CodelakeError, RequestValidationError, OSError):
        app.add_exception_handler(kind, _problem)
    return app


@asynccontextmanager
async def _warming(app: FastAPI) -> AsyncIterator[None]:
    """Does the slow first-time work in a thread, while the user opens the browser."""

    def warm() -> None:
        with suppress(CodelakeError, OSError), app.state.reader.current() as connection:  # requests report these
            connection.define()
        lay_out([], [])  # compiles Graphviz's WebAssembly
        highlight("a.py", [], [""])
        for module in (
            "pipeline.query.history.diff",
            "pipeline.query.history.versions",
            "pipeline.rules.layer",
            "pygal",
        ):
            import_module(module)
        for prepare in (trends.compute_saved, console.reference, search.load_model):
            with suppress(CodelakeError, OSError):
                prepare(app.state.reader)

    warming = threading.Thread(target=warm)
    warming.start()
    yield
    app.state.measurer.close()
    warming.join()


def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    access: Access = request.app.state.access
    is_page = request.scope["path"] == "/"
    cookie = f"codelake-{request.scope['server'][1]}"  # browsers share a host's cookies among its ports
    in_url = request.query_params.get("token") if is_page else None
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    token = in_url or (bearer if scheme.lower() == "bearer" else request.cookies.get(cookie, ""))
    response: Response
    if refusal := access.refusal(request.headers, token, is_page=is_page):
        status, reason = refusal
        response = PlainTextResponse(reason, status) if is_page else JSONResponse({"detail": reason}, status)
    elif in_url and access.token:
        response = RedirectResponse("./", 303)  # so that the address can be shared without the token
        response.set_cookie(cookie, access.token, httponly=True, samesite="lax")
    else:
        response = await answer(request)
    response.headers.update(_HEADERS)
    return response


def _problem(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]!a}: {first['msg']}"}, 400)
    detail = describe_failure(error)
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 409)
    candidates = error.candidates if isinstance(error, symbols.NoSuchSymbolError) else []
    problem = Problem(detail=detail.encode(errors="replace").decode(), candidates=candidates)
    return JSONResponse(problem.model_dump(mode="json", exclude_defaults=True), status)
