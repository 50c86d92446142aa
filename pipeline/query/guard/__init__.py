"""Runs untrusted queries, from the MCP server and the explorer: checked, limited, and in a child process."""
