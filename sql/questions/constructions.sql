WITH seed AS (SELECT unnest($seeds, recursive := true)),
held AS MATERIALIZED (
    SELECT repo, source_id, target_id FROM adjacency
    WHERE edge_type = 'contains' AND ((repo, source_id) IN (FROM seed) OR (repo, target_id) IN (FROM seed))
)
SELECT repo, source_id, target_id
FROM held SEMI JOIN (
    SELECT repo, node_id AS target_id FROM nodes
    WHERE node_id IN (SELECT target_id FROM held)
      AND (kind = 'constructor' OR kind = 'method' AND list_contains($names, language || ' ' || name))
) USING (repo, target_id);
