"""Garbage collection: removes what the retention in codelake.toml no longer keeps. Start at `collect`."""
