"""Queries on a lake, as functions of a connection. The CLI, the explorer and the MCP server are thin layers
over them.
"""
