SELECT repo, node_id, kind, d.path, d.start_line, d.end_line
FROM (FROM definitions WHERE list_contains($paths, path)) AS d JOIN nodes USING (repo, node_hash)
ORDER BY ALL;
