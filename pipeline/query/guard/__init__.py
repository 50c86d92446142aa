"""Runs untrusted queries, from the MCP server, the explorer and rules: checked, limited, and in a child process."""
