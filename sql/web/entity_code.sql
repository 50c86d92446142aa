SELECT node_hash, nodes.repo, symbol, kind, path, start_line AS line, is_test
FROM entity_nodes JOIN nodes USING (node_hash)
WHERE entity_id = $entity_id
ORDER BY nodes.repo, node_id
LIMIT $limit;
