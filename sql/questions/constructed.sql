WITH made AS (SELECT repo, node_id AS target_id FROM nodes WHERE kind = 'constructor')
SELECT repo, source_id AS node_id
FROM adjacency
SEMI JOIN (SELECT unnest($seeds, recursive := true)) AS seed ON adjacency.repo = seed.repo AND target_id = node_id
SEMI JOIN made USING (repo, target_id)
WHERE edge_type = 'contains';
