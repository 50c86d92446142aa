"""`codelake up`."""

from typing import Annotated

from typer import Option, Typer

from pipeline.cli.options import DEFAULT_LAKE, LakeOption
from pipeline.errors import UsageError


def register(app: Typer) -> None:
    app.command()(up)


def up(
    port: Annotated[int, Option(min=1, max=65535, help="The web server's port, on loopback.")] = 3000,
    lake: LakeOption = DEFAULT_LAKE,
) -> None:
    """Run Dagster's web server and daemon, with the nightly schedule on, until Ctrl-C."""
    from pipeline.cli.supervisor import serve
    from pipeline.lake.config import read_config
    from pipeline.lake.store import Lake

    opened = Lake.open(lake)
    if not read_config(opened).sources:
        raise UsageError("the lake has no source to build: add one with `codelake source add PATH|URL`")
    serve(opened, port)
