SELECT lower(view_name) FROM duckdb_views() WHERE NOT internal
UNION SELECT lower(function_name) FROM duckdb_functions() WHERE NOT internal;
