-- Each column of each view, and each macro, with its comment.
SELECT kind, name, description, "column", type, meaning FROM (
    SELECT 'view' AS kind, view_name AS name, views.comment AS description,
           column_name AS "column", data_type AS type, columns.comment AS meaning, column_index
    FROM duckdb_views() AS views JOIN duckdb_columns() AS columns ON table_oid = view_oid
    WHERE NOT views.internal
    UNION BY NAME
    SELECT 'macro' AS kind, function_name AS name, comment AS description FROM duckdb_functions() WHERE NOT internal
)
ORDER BY kind DESC, name, column_index;
