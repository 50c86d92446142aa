"""`codelake trust`."""

from pipeline.cli.options import DEFAULT_LAKE, LakeOption


def trust(lake: LakeOption = DEFAULT_LAKE) -> None:
    """Allow a lake's settings to start programs. Read its codelake.toml before you run this."""
    from pipeline.cli.output import note
    from pipeline.lake.lake import Lake
    from pipeline.sources import trust

    opened = Lake.open(lake)
    settings = trust.program_settings(opened)
    trust.trust(opened)
    for setting in settings:
        note(setting)
    note(f"the lake at {opened.location} is trusted")
