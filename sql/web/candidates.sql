SELECT node_hash, repo, symbol, kind, path, start_line AS line, is_test
FROM nodes SEMI JOIN (SELECT unnest($seeds, recursive := true)) USING (repo, node_id)
ORDER BY is_test, repo, node_id;
