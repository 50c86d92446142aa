CREATE OR REPLACE VIEW crossings AS
SELECT s.repo AS source_repo, s.node_id AS source_id, t.repo AS target_repo, t.node_id AS target_id,
       edge_type, confidence, e.repo, e.path, e.line
FROM (FROM $visible('cross_repo_edges') UNION ALL FROM $visible('project_edges')) AS e
JOIN nodes s ON s.node_hash = source_hash JOIN nodes t ON t.node_hash = target_hash;
COMMENT ON VIEW crossings IS 'What `adjacency` lacks: the edges between repositories and those of projects, by `node_id`.';
COMMENT ON COLUMN crossings.source_repo IS 'The repository of the node that the edge starts from.';
COMMENT ON COLUMN crossings.source_id IS 'The `node_id` that the edge starts from.';
COMMENT ON COLUMN crossings.target_repo IS 'The repository of the node that the edge leads to.';
COMMENT ON COLUMN crossings.target_id IS 'The `node_id` that the edge leads to.';
COMMENT ON COLUMN crossings.edge_type IS 'The relation, read from source to target, such as `calls`.';
COMMENT ON COLUMN crossings.confidence IS 'How sure the evidence is, from 0 to 1.';
COMMENT ON COLUMN crossings.repo IS 'The repository in which the edge is written.';
COMMENT ON COLUMN crossings.path IS 'The file of its first site.';
COMMENT ON COLUMN crossings.line IS 'The line of that site.';
