"""All reading and writing of a lake. Only `frames` and `connection` import Polars or DuckDB."""
