"""`codelake serve`."""

from typing import Annotated

from typer import Option

from pipeline import logs
from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.cli.output import note


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="The port; 0 takes a free one.")] = 8765,
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs --token.")] = "127.0.0.1",
    token: Annotated[str | None, Option(envvar="CODELAKE_TOKEN", help="A secret that every visitor must give.")] = None,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Explore the lake in a browser, and serve it to agents over HTTP. It only reads, and runs until Ctrl-C."""
    from pipeline.lake.lake import Lake
    from pipeline.web.access import Access
    from pipeline.web.server import address_of, listen, run

    access, opened = Access(host, token), Lake.open(lake)
    with listen(host, port) as listener:
        address = address_of(listener, host)
        note(f"The explorer is at {address}{'?token=YOUR_TOKEN' if token else ''} until Ctrl-C.")
        note(f"Coding agents can connect to {address}mcp")
        from pipeline.mcp.http import build_http_app  # slow to load, so mistakes in the options are reported first

        logs.keep_from_root()
        run(opened, access, listener, build_http_app(opened.location))
