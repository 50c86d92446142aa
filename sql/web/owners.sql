-- The owners of its file, and its own author.
SELECT DISTINCT if(edge_type = 'owned_by', symbol, name) AS name, if(edge_type = 'owned_by', 'owner', 'author') AS role
FROM adjacency JOIN nodes ON nodes.repo = adjacency.repo AND node_id = target_id
WHERE adjacency.repo = $repo AND (
    edge_type = 'authored_by' AND source_id = $node_id
    OR edge_type = 'owned_by'
       AND source_id IN (SELECT node_id FROM nodes WHERE repo = $repo AND kind = 'file' AND path = $path)
)
ORDER BY role DESC, name;
