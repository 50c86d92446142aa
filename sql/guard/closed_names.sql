-- DuckDB's own views, and its functions that reach the settings, the environment or its state, or bind other SQL.
SELECT view_name FROM duckdb_views() WHERE internal
UNION
SELECT function_name FROM duckdb_functions()
WHERE internal AND regexp_matches(macro_definition, 'duckdb_|pragma_|current_setting')
UNION
SELECT unnest(['current_setting', 'getenv', 'getvariable', 'json_serialize_plan', 'nextval', 'setval', 'write_log']);
