-- What `codelake export` writes: an edge's hash with its ends, or a node's hash alone in `source_hash`.
CREATE OR REPLACE TEMP TABLE exported AS
WITH allowed AS (
    SELECT node_hash, path, $under::VARCHAR IS NULL OR starts_with(path || '/', $under || '/') AS is_inside
    FROM nodes
    WHERE repo = coalesce($repo, repo) AND ($tests OR NOT is_test) AND ($external OR kind <> 'external')
),
chosen AS (
    SELECT source_hash, target_hash, edge_hash
    FROM edges
    JOIN allowed AS source ON source.node_hash = source_hash
    JOIN allowed AS target ON target.node_hash = target_hash
    -- A node without a file, such as an external name, comes along with the code that names it.
    WHERE coalesce(source.is_inside, target.is_inside) AND coalesce(target.is_inside, source.is_inside)
      AND confidence >= $min_confidence AND coalesce(list_contains($edge_types::VARCHAR[], edge_type), true)
)
-- A use of another repository leads to the provider if that is exported too, and else to the external name.
FROM chosen ANTI JOIN (FROM linked_edges WHERE link_hash IN (SELECT edge_hash FROM chosen)) USING (edge_hash)
UNION ALL
SELECT node_hash, NULL, NULL FROM allowed WHERE is_inside AND $edge_types::VARCHAR[] IS NULL;
