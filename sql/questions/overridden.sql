SELECT symbol FROM nodes
WHERE repo = $repo AND node_id IN (
    SELECT target_id FROM adjacency WHERE repo = $repo AND source_id = $node_id AND edge_type = 'overrides'
)
ORDER BY symbol;
