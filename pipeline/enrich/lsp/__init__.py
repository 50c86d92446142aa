"""The client for language servers: their settings, the connection to one, and the requests for definitions."""
