-- What `codelake export` writes: an edge's hash with its ends, or a node's hash alone in `source_hash`.
CREATE OR REPLACE TEMP TABLE exported AS
WITH allowed AS (
    SELECT node_hash, path, $under::VARCHAR IS NULL OR starts_with(path || '/', $under || '/') AS is_inside
    FROM nodes
    WHERE repo = coalesce($repo, repo) AND ($tests OR NOT is_test) AND ($external OR kind <> 'external')
),
inside AS (SELECT node_hash FROM allowed WHERE is_inside),
-- A node without a file, such as an external name, comes along with the code that names it.
ends AS (SELECT node_hash FROM allowed WHERE is_inside IS NOT FALSE),
chosen AS (
    SELECT source_hash, target_hash, edge_hash
    FROM edges
    WHERE source_hash IN (FROM ends) AND target_hash IN (FROM ends) AND (source_hash IN (FROM inside) OR target_hash IN (FROM inside))
      AND confidence >= $min_confidence AND coalesce(list_contains($edge_types::VARCHAR[], edge_type), true)
)
-- A use of another repository leads to the provider if that is exported too, and else to the external name.
FROM chosen ANTI JOIN (FROM linked_edges WHERE link_hash IN (SELECT edge_hash FROM chosen)) USING (edge_hash)
UNION ALL
SELECT node_hash, NULL, NULL FROM inside WHERE $edge_types::VARCHAR[] IS NULL;
