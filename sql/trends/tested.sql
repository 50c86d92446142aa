-- The functions that `untested_symbols` judges, and whether it lists them.
SELECT repo, path, language, start_line AS line, symbol AS name, node_hash, end_line - start_line + 1 AS weight,
       coalesce(owners, []) AS owners, node_hash IN (SELECT node_hash FROM untested_symbols) AS is_untested
FROM nodes LEFT JOIN (SELECT repo, path, owners FROM ownership) USING (repo, path)
WHERE kind IN ('function', 'method', 'constructor') AND NOT is_test AND NOT is_outline(language)
ORDER BY weight DESC, path, line, name;
