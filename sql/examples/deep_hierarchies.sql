-- Which classes have the longest chains of our own base classes?
WITH RECURSIVE bases AS (
    SELECT source_hash, target_hash FROM edges JOIN nodes ON node_hash = target_hash
    WHERE edge_type = 'extends' AND kind <> 'external'
),
chains (node_hash, ancestor, depth) AS (
    SELECT source_hash, target_hash, 1 FROM bases
    UNION
    SELECT node_hash, target_hash, depth + 1 FROM chains JOIN bases ON source_hash = ancestor WHERE depth < 32
)
SELECT repo, symbol, path, max(depth) AS depth
FROM chains JOIN nodes USING (node_hash)
WHERE NOT is_test
GROUP BY ALL
ORDER BY depth DESC, repo, path, symbol
LIMIT 20;
