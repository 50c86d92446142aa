"""A read-only subset of openCypher, compiled to DuckDB SQL: text -> syntax tree -> one statement -> rows."""
