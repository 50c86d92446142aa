"""Compiles a read-only subset of openCypher to DuckDB SQL: `parser` makes a syntax tree, and `compiler` one SELECT."""
