"""Reads and writes a lake. Polars and DuckDB are slow to import, so the modules that every command needs avoid them."""
