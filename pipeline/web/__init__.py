"""The explorer: a read-only page and its JSON routes, over `pipeline.query`."""
