"""The JSON routes, one module a view."""
