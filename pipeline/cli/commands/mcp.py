"""`codelake mcp`."""

from pipeline.cli.options import DEFAULT_LAKE, LakeOption


def mcp(lake: LakeOption = DEFAULT_LAKE) -> None:
    """Serve the lake to a coding agent. It speaks the Model Context Protocol on stdin and stdout."""
    from pipeline.mcp.server import build_server

    build_server(lake).run("stdio")
