SELECT node_hash, repo, symbol, kind, nodes.path, line, is_test
FROM search($text, max_rows := $limit) AS found JOIN nodes USING (repo, symbol, kind)
WHERE found.path IS NOT DISTINCT FROM nodes.path
ORDER BY score DESC, repo, node_id;
