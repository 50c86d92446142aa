"""Serves the MCP tools over streamable HTTP. The explorer mounts it behind its own checks."""

from pathlib import Path

from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette

from pipeline.mcp.server import build_server


def build_http_app(lake: str | Path) -> Starlette:
    """An app with the one route `/mcp`. It keeps no sessions, so callers cannot make it hold anything."""
    # The SDK's own check of the Host knows only loopback; the explorer's comes first, and knows the server's name.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = build_server(lake, is_remote=True)
    return server.streamable_http_app(stateless_http=True, json_response=True, transport_security=unchecked)
