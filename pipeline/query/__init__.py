"""Questions about a lake, as functions of a connection. The CLI and the servers are thin skins on these."""
