"""`codelake trust`."""

from typer import Typer

from pipeline.cli.options import DEFAULT_LAKE, LakeOption


def register(app: Typer) -> None:
    app.command()(trust)


def trust(lake: LakeOption = DEFAULT_LAKE) -> None:
    """Let a lake's settings start programs. Read its codelake.toml first."""
    from pipeline.cli.output import note
    from pipeline.lake.store import Lake
    from pipeline.sources import trust

    opened = Lake.open(lake)
    settings = trust.program_settings(opened)
    trust.trust(opened)
    for setting in settings:
        note(setting)
    note(f"the lake at {opened.root} is trusted")
